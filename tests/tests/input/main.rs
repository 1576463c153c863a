//! Input as a game sees it: devices, actions, the bindings file and the camera controls.

mod actions;
mod bindings;
mod camera_limits;
mod cameras;
mod gestures;
mod touch;

use cubelet::prelude::*;

const FRAME: f32 = 1.0 / 60.0;

/// An app whose frames cost next to nothing to draw.
fn small_app<S: 'static>(state: S) -> App<S> {
    let mut app = App::with_state(state);
    app.resize(8, 8).unwrap();
    app
}
