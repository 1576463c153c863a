//! Windows, macOS, X11 and Wayland, through winit and softbuffer, and gamepads through gilrs.

mod connection;
mod damage;
mod event_loop;
mod speakers;
#[cfg(target_os = "linux")]
mod weston;
mod window;
#[cfg(target_os = "linux")]
mod xlib;

pub(super) use connection::Connection;
pub(super) use event_loop::play;
