//! The model viewer. The engine lights the model and orbits it; this adds the help and a choice of clips.

use std::path::{Path, PathBuf};

use cubelet::prelude::*;

/// How far a pixel of dragging turns the model, against an arrow key that is held for a second.
const TURN_A_PIXEL: f32 = 0.004;
const SECONDS_TO_FADE: f32 = 0.2;
/// The rows of the list of clips. A model with fewer clips needs no list.
const LIST_ROWS: usize = 6;

struct Viewer {
    has_panel: bool,
    shows_list: bool,
}

pub fn is_model(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["glb", "gltf", "obj"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

pub fn launch(mut options: Options) -> Result {
    // A recording keeps the flag, so that it replays alike with a window and without.
    if !options.headless && options.replay.is_none() {
        options.flags.entry("menus".into()).or_insert("true".into());
    }
    let has_menus = options.flag("menus")? == Some(true);
    let mut app = App::with_options(Viewer { has_panel: has_menus, shows_list: false }, options)?;
    bind(&mut app.input);
    if let Some(file) = app.options().flag::<PathBuf>("bindings")? {
        app.input.load_bindings(file)?;
    }
    if let Some(file) = app.options().flag::<PathBuf>("save-bindings")? {
        return app.input.save_bindings(file);
    }
    app.add_system(Stage::Update, choose_clip);
    app.add_system(Stage::Update, crate::title::system());
    // In a browser, the page around the viewer names the controls.
    if has_menus && !cfg!(target_family = "wasm") {
        app.add_system(Stage::Update, show_help);
    }
    app.launch()
}

fn bind(input: &mut Input) {
    let right = Key::ArrowRight | -Key::ArrowLeft | PadAxis::RightX | PadAxis::LeftX;
    let up = Key::ArrowUp | -Key::ArrowDown | PadAxis::RightY | PadAxis::LeftY;
    input.bind("look_right", right | (MouseAxis::X * TURN_A_PIXEL));
    input.bind("look_up", up | (MouseAxis::Y * -TURN_A_PIXEL));
    input.bind("reset_view", Key::H | Key::Home | PadButton::Start);
    input.bind("next_clip", Key::N | PadButton::North);
}

fn choose_clip(ctx: &mut Context<Viewer>) -> Result {
    let Some(player) = ctx.world.query_mut::<&mut AnimationPlayer>().into_iter().next() else {
        return Ok(());
    };
    let clips = Vec::from_iter(player.animations().map(str::to_owned));
    if clips.len() < 2 {
        return Ok(());
    }
    let playing = clips.iter().position(|clip| Some(clip.as_str()) == player.current());
    let mut chosen = playing.unwrap_or(0);
    if ctx.input.pressed("next_clip") {
        chosen = (chosen + 1) % clips.len();
    }
    if ctx.state.has_panel {
        ctx.ui.panel("").anchor(Anchor::Bottom).width(560.0);
        if clips.len() > LIST_ROWS {
            if ctx.state.shows_list {
                ctx.ui.list(&mut chosen, &clips, LIST_ROWS);
            }
            ctx.ui.checkbox("List all clips", &mut ctx.state.shows_list);
        }
        ctx.ui.choice(format_args!("Clip {}/{}", chosen + 1, clips.len()), &mut chosen, &clips);
    }
    player.cross_fade(&clips[chosen], SECONDS_TO_FADE)
}

fn show_help(ctx: &mut Context<Viewer>) {
    let Context { hud, input, .. } = ctx;
    let [reset, next] = ["reset_view", "next_clip"].map(|action| input.hint(action));
    let help = format_args!("Drag turns · Wheel zooms · {reset} resets · {next} next clip");
    let width = hud.size().x - 32.0;
    let text = hud.text(vec2(0.0, 12.0), help).wrap(width).anchor(Anchor::Top);
    text.background(Color::BLACK.with_alpha(0.6));
}
