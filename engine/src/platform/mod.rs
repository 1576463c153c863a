//! The window, gamepads and the headless run.

#[cfg(feature = "gamepad")]
mod pads;
