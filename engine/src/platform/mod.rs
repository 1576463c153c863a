//! The window, gamepads and the headless run.
