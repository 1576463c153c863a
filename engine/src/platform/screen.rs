//! A window and its pixels.

use std::fmt::Display;
use std::num::NonZero;
use std::rc::Rc;
use std::time::Duration;

use softbuffer::Surface;
use winit::dpi::PhysicalSize;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{CursorGrabMode, Window};

use crate::error::{Error, Result};
use crate::limits;

/// For a display that does not give its refresh rate, in thousandths of a hertz.
const USUAL_REFRESH: u32 = 60_000;

/// Connects to the window system, or says in a few words what is missing.
pub(super) fn connect() -> Result<EventLoop<()>> {
    #[cfg(target_os = "linux")]
    check_linux()?;
    EventLoop::new().map_err(|error| {
        // winit's errors have no kinds, and start with a place in its own source.
        let text = error.to_string();
        let cause = text.split_once(": ").map_or(&*text, |(_, cause)| cause);
        if cause.contains("xlib's shared libraries") {
            missing("an X11 library", "libx11-6 libx11-xcb1 libxcursor1 libxi6")
        } else if cause.contains("wayland library") {
            missing("the Wayland library", "libwayland-client0")
        } else {
            Error::new(cause).at("no display")
        }
    })
}

/// Finds what would make winit panic.
#[cfg(target_os = "linux")]
fn check_linux() -> Result {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let wayland = is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET");
    if !wayland && !is_set("DISPLAY") {
        Err("no display".into())
    } else if xkbcommon_dl::xkbcommon_option().is_none() {
        Err(missing("libxkbcommon", "libxkbcommon0"))
    } else if !wayland && xkbcommon_dl::x11::xkbcommon_x11_option().is_none() {
        Err(missing("libxkbcommon-x11", "libxkbcommon-x11-0"))
    } else {
        Ok(())
    }
}

fn missing(library: &str, packages: &str) -> Error {
    Error::new(format_args!("no window: {library} is missing (Debian: apt install {packages})"))
}

pub(super) fn window_error(cause: impl Display) -> Error {
    Error::new(cause).at("window")
}

pub(super) struct Screen {
    window: Rc<Window>,
    surface: Surface<Rc<Window>, Rc<Window>>,
    /// Kept from events, because asking X11 about a window that is gone makes winit panic.
    size: (u32, u32),
    refresh: Duration,
    title: String,
    grabbing: bool,
}

impl Screen {
    pub fn open(display: &ActiveEventLoop, title: &str, size: (u32, u32)) -> Result<Self> {
        let wishes = Window::default_attributes()
            .with_title(printable(title))
            .with_inner_size(PhysicalSize::<u32>::from(size));
        let window = Rc::new(display.create_window(wishes).map_err(window_error)?);
        let context = softbuffer::Context::new(window.clone()).map_err(window_error)?;
        let surface = Surface::new(&context, window.clone()).map_err(window_error)?;
        let (refresh, title) = (Duration::ZERO, title.to_owned());
        let mut screen = Self { window, surface, size, refresh, title, grabbing: false };
        screen.resized(screen.window.inner_size());
        screen.moved();
        Ok(screen)
    }

    pub fn resized(&mut self, size: PhysicalSize<u32>) {
        let longest = limits::FRAME_SIDE as u32;
        self.size = (size.width.min(longest), size.height.min(longest));
    }

    /// The window may be on another display now.
    pub fn moved(&mut self) {
        let rate = self.window.current_monitor().and_then(|it| it.refresh_rate_millihertz());
        let rate = rate.filter(|&rate| rate > 0).unwrap_or(USUAL_REFRESH);
        self.refresh = Duration::from_secs(1000) / rate;
    }

    /// The size in pixels, or `None` while it has no pixels, as when it is minimized.
    pub fn size(&self) -> Option<(u32, u32)> {
        (self.size.0 > 0 && self.size.1 > 0).then_some(self.size)
    }

    /// The time from one picture of the display to the next.
    pub fn refresh(&self) -> Duration {
        self.refresh
    }

    /// The window system is free to refuse.
    pub fn ask_for_size(&mut self, size: (u32, u32)) {
        if let Some(size) = self.window.request_inner_size(PhysicalSize::<u32>::from(size)) {
            self.resized(size);
        }
    }

    /// Shows what `draw` writes to the window's own pixels, unless it has none.
    pub fn present(&mut self, draw: impl FnOnce(&mut [u32]) -> Result) -> Result {
        let Some((width, height)) = NonZero::new(self.size.0).zip(NonZero::new(self.size.1)) else {
            return Ok(());
        };
        self.surface.resize(width, height).map_err(window_error)?;
        let mut pixels = self.surface.buffer_mut().map_err(window_error)?;
        draw(&mut pixels)?;
        pixels.present().map_err(window_error)
    }

    pub fn set_title(&mut self, title: &str) {
        if self.title != title {
            title.clone_into(&mut self.title);
            self.window.set_title(&printable(title));
        }
    }

    /// Hides the cursor and keeps it in the window, or lets it go. A grab fails while another
    /// program has one, so it is tried again each time.
    pub fn grab_cursor(&mut self, wanted: bool) {
        if wanted == self.grabbing {
            return;
        }
        // X11 can only confine the cursor, and macOS can only lock it.
        let modes: &[_] = match wanted {
            true => &[CursorGrabMode::Locked, CursorGrabMode::Confined],
            false => &[CursorGrabMode::None],
        };
        self.grabbing =
            modes.iter().any(|&mode| self.window.set_cursor_grab(mode).is_ok()) && wanted;
        self.window.set_cursor_visible(!self.grabbing);
    }
}

/// A NUL in a title makes winit panic.
fn printable(title: &str) -> String {
    title.replace(char::is_control, " ")
}
