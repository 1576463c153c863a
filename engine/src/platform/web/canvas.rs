//! The page's canvas and its pixels.

use wasm_bindgen::JsCast;
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::platform::web::WindowAttributesExtWebSys;
use winit::window::Window;

use crate::error::{Error, Result};
use crate::platform::runner::Screen;
use crate::raster::Change;

/// A page draws on one thread, so on a larger screen each of the frame's pixels covers several.
const MOST_PIXELS: u64 = 1920 * 1200;

#[wasm_bindgen(js_namespace = cubelet)]
extern "C" {
    fn canvas() -> JsValue;
    fn present(rgba: &[u8], width: u32, height: u32);
    #[wasm_bindgen(js_name = setTitle)]
    fn set_title(title: &str);
    /// Returns `wanted`, unless the player has just left fullscreen.
    #[wasm_bindgen(js_name = fillScreen)]
    pub(super) fn fill_screen(wanted: bool) -> bool;
}

pub(super) struct Canvas {
    pub window: Window,
    /// The size that the page gives it, in the screen's own pixels. It comes with the first event.
    pub outer_size: PhysicalSize<u32>,
    /// A replay's size, which the page scales to fit.
    fixed_size: Option<(u32, u32)>,
    /// These are turned to RGBA where they lie. softbuffer would allocate a copy for each frame.
    pixels: Vec<u32>,
    title: String,
}

impl Canvas {
    pub fn open(event_loop: &ActiveEventLoop, fixed_size: Option<(u32, u32)>) -> Result<Self> {
        let attributes = Window::default_attributes().with_canvas(Some(canvas().unchecked_into()));
        let window = event_loop.create_window(attributes).map_err(Error::new)?;
        let (outer_size, pixels, title) = Default::default();
        Ok(Self { window, outer_size, fixed_size, pixels, title })
    }

    /// How many of the screen's pixels one of the frame's covers, along each side.
    pub fn pixel_size(&self) -> u32 {
        let pixels = u64::from(self.outer_size.width) * u64::from(self.outer_size.height);
        (pixels.saturating_sub(1) / MOST_PIXELS).isqrt() as u32 + 1
    }

    pub fn set_title(&mut self, title: &str) {
        if self.title != title {
            title.clone_into(&mut self.title);
            set_title(title);
        }
    }
}

impl Screen for Canvas {
    fn size(&self) -> Option<(u32, u32)> {
        let PhysicalSize { width, height } = self.outer_size;
        let size = (width / self.pixel_size(), height / self.pixel_size());
        self.fixed_size.or((size.0 > 0 && size.1 > 0).then_some(size))
    }

    fn request_size(&mut self, size: (u32, u32)) {
        self.fixed_size = Some(size);
    }

    fn present(&mut self, draw: &mut dyn FnMut(&mut [u32]) -> Result<Change>) -> Result {
        let Some((width, height)) = self.size() else { return Ok(()) };
        self.pixels.resize(width as usize * height as usize, 0);
        if draw(&mut self.pixels)? == Change::Nothing {
            return Ok(());
        }
        for pixel in &mut self.pixels {
            *pixel = (*pixel << 8 | 0xff).to_be();
        }
        present(bytemuck::cast_slice(&self.pixels), width, height);
        Ok(())
    }
}
