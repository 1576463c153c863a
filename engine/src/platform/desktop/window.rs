//! A window and its pixels.

use std::fmt::Display;
use std::num::NonZero;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use softbuffer::Surface;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{CursorGrabMode, Fullscreen, Window as NativeWindow, WindowId};

use super::damage::Damage;
use crate::error::{Error, Result};
use crate::limits;
use crate::platform::runner::Screen;
use crate::raster::Change;

/// For a display that does not give its refresh rate, in thousandths of a hertz.
const USUAL_REFRESH: u32 = 60_000;
/// How often a redraw is requested on Windows.
const REDRAW_INTERVAL: Duration = Duration::from_millis(8);

pub(super) struct Window {
    native: Arc<NativeWindow>,
    surface: Surface<Arc<NativeWindow>, Arc<NativeWindow>>,
    /// Kept from events, because asking X11 about a window that is gone makes winit panic.
    size: (u32, u32),
    requested_size: (u32, u32),
    /// The time from one picture of the display to the next.
    pub refresh: Duration,
    title: String,
    focused: bool,
    fullscreen: bool,
    allows_input_method: bool,
    occluded: bool,
    grabbing: bool,
    /// Whether the window system has asked for all its pixels again.
    is_exposed: bool,
    damage: Damage,
}

impl Window {
    pub fn open(event_loop: &ActiveEventLoop, title: &str, size: (u32, u32)) -> Result<Self> {
        let attributes = NativeWindow::default_attributes()
            .with_title(printable(title))
            .with_inner_size(PhysicalSize::<u32>::from(size));
        #[cfg(target_os = "linux")]
        let attributes = attributes.with_decorations(!super::weston::is_desktop_shell(event_loop));
        let native = Arc::new(event_loop.create_window(attributes).map_err(window_error)?);
        if cfg!(windows) {
            keep_requesting_redraws(&native)?;
        }
        let context = softbuffer::Context::new(native.clone()).map_err(window_error)?;
        Ok(Self {
            surface: Surface::new(&context, native.clone()).map_err(window_error)?,
            size: within_limit(native.inner_size()),
            requested_size: size,
            refresh: refresh_interval(&native),
            title: title.to_owned(),
            focused: false,
            fullscreen: false,
            allows_input_method: false,
            occluded: false,
            grabbing: false,
            is_exposed: true,
            damage: Damage::default(),
            native,
        })
    }

    pub fn id(&self) -> WindowId {
        self.native.id()
    }

    pub fn is_focused(&self) -> bool {
        self.focused
    }

    pub fn is_hidden(&self) -> bool {
        // X11 sends no event when a window is minimized, so one that has lost the focus is asked.
        self.occluded
            || self.size().is_none()
            || !self.focused && self.native.is_minimized() == Some(true)
    }

    /// Follows what the window system does to the window.
    pub fn update(&mut self, event: WindowEvent) {
        self.is_exposed |= match event {
            WindowEvent::Resized(_)
            | WindowEvent::Occluded(_)
            | WindowEvent::ScaleFactorChanged { .. } => true,
            // Windows keeps a window's pixels, and is asked for redraws all the time.
            WindowEvent::RedrawRequested => !cfg!(windows),
            _ => false,
        };
        match event {
            WindowEvent::Resized(size) => self.size = within_limit(size),
            // The window may be on another display now.
            WindowEvent::Moved(_) => self.refresh = refresh_interval(&self.native),
            WindowEvent::ScaleFactorChanged { mut inner_size_writer, .. } => {
                self.refresh = refresh_interval(&self.native);
                // Sizes are in real pixels. Wayland may tell the scale only once the window shows,
                // and would multiply the size by it.
                if self.size == self.requested_size {
                    _ = inner_size_writer.request_inner_size(self.size.into());
                }
            }
            WindowEvent::Focused(focused) => self.focused = focused,
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            _ => {}
        }
    }

    pub fn set_title(&mut self, title: &str) {
        if self.title != title {
            title.clone_into(&mut self.title);
            self.native.set_title(&printable(title));
        }
    }

    pub fn set_fullscreen(&mut self, wanted: bool) {
        if std::mem::replace(&mut self.fullscreen, wanted) != wanted {
            self.native.set_fullscreen(wanted.then_some(Fullscreen::Borderless(None)));
        }
    }

    /// An input method swallows the keys that it turns into text, so it is off during play.
    pub fn allow_input_method(&mut self, wanted: bool) {
        if std::mem::replace(&mut self.allows_input_method, wanted) != wanted {
            self.native.set_ime_allowed(wanted);
        }
    }

    /// Hides the cursor and keeps it in the window, or lets it go. A grab fails while another
    /// program has one, so it is tried again each time.
    pub fn grab_cursor(&mut self, wanted: bool) {
        let wanted = wanted && self.focused;
        if wanted == self.grabbing {
            return;
        }
        // X11 can only confine the cursor, and macOS can only lock it.
        let modes: &[_] = match wanted {
            true => &[CursorGrabMode::Locked, CursorGrabMode::Confined],
            false => &[CursorGrabMode::None],
        };
        self.grabbing =
            modes.iter().any(|&mode| self.native.set_cursor_grab(mode).is_ok()) && wanted;
        self.native.set_cursor_visible(!self.grabbing);
    }
}

impl Screen for Window {
    fn size(&self) -> Option<(u32, u32)> {
        (self.size.0 > 0 && self.size.1 > 0).then_some(self.size)
    }

    fn request_size(&mut self, size: (u32, u32)) {
        self.requested_size = size;
        if let Some(size) = self.native.request_inner_size(PhysicalSize::<u32>::from(size)) {
            self.size = within_limit(size);
        }
    }

    fn take_exposure(&mut self) -> bool {
        if self.is_exposed {
            self.damage.forget();
        }
        std::mem::take(&mut self.is_exposed)
    }

    fn present(&mut self, draw: &mut dyn FnMut(&mut [u32]) -> Result<Change>) -> Result {
        let Some((width, height)) = NonZero::new(self.size.0).zip(NonZero::new(self.size.1)) else {
            return Ok(());
        };
        self.surface.resize(width, height).map_err(window_error)?;
        let mut pixels = self.surface.buffer_mut().map_err(window_error)?;
        match draw(&mut pixels)? {
            Change::Nothing => Ok(()),
            Change::Some => match self.damage.find(&pixels, width.get() as usize) {
                Some([]) => Ok(()),
                Some(rects) => pixels.present_with_damage(rects).map_err(window_error),
                None => pixels.present().map_err(window_error),
            },
            Change::All => {
                self.damage.forget();
                pixels.present().map_err(window_error)
            }
        }
    }
}

/// While a window is dragged or resized, Windows runs an event loop of its own, in which winit's
/// timers stand still. Redraws are still delivered, so a thread asks for them until the window goes.
fn keep_requesting_redraws(window: &Arc<NativeWindow>) -> Result {
    let window = Arc::downgrade(window);
    let request = move || {
        while window.upgrade().inspect(|window| window.request_redraw()).is_some() {
            thread::sleep(REDRAW_INTERVAL);
        }
    };
    thread::Builder::new().spawn(request).map(drop).map_err(window_error)
}

fn within_limit(size: PhysicalSize<u32>) -> (u32, u32) {
    let longest = limits::FRAME_SIDE as u32;
    (size.width.min(longest), size.height.min(longest))
}

fn refresh_interval(window: &NativeWindow) -> Duration {
    let rate = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
    Duration::from_secs(1000) / rate.filter(|&rate| rate > 0).unwrap_or(USUAL_REFRESH)
}

fn window_error(cause: impl Display) -> Error {
    Error::new(cause).at("window")
}

/// A NUL in a title makes winit panic.
fn printable(title: &str) -> String {
    title.replace(char::is_control, " ")
}
