//! What the engine asks of the page that it runs in. The other side is `web/page/page.js`.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(js_namespace = cubelet)]
extern "C" {
    /// The game's command line.
    pub(crate) fn flags() -> Vec<String>;
    /// Sets the page's state, which is `running`, `ended` or `failed`, and the text that it shows.
    pub(crate) fn show(state: &str, text: &str);
    /// Sets the text that is shown if `main` returns without having launched a game.
    #[wasm_bindgen(js_name = noteError)]
    pub(crate) fn note_error(text: &str);
    /// Writes to the console.
    pub(crate) fn warn(text: &str);
}

/// The page calls this before `main`, because a browser has no standard error for a panic's message.
#[wasm_bindgen(js_name = showPanics)]
pub fn show_panics() {
    std::panic::set_hook(Box::new(|panic| show("failed", &panic.to_string())));
}
