//! A camera that flies and looks freely.

use std::ops::RangeInclusive;

use glam::Vec3;
use hecs::World;

use super::steering::{DISTANCES, STEEPEST_PITCH, Steering, TURN_SPEED, turn, zoom};
use crate::input::state::Input;
use crate::scene::{Camera, Projection, Transform};

const BOOST: f32 = 4.0;
const FIELDS_OF_VIEW: RangeInclusive<f32> = 0.1..=2.2;

/// Flies an entity, usually a [`Camera`], with no further set-up.
///
/// | action | keyboard and mouse | pad |
/// |---|---|---|
/// | `move_right`, `move_forward` | W, A, S, D | left stick |
/// | `move_up` | Q sinks, E rises | triggers |
/// | `boost` | left Shift | left stick pushed in |
/// | `look_right`, `look_up` | the mouse, arrows | right stick |
/// | `zoom` (the field of view) | the wheel | bumpers |
///
/// The mouse looks while the cursor is [captured](Input::capture_cursor), and otherwise while
/// `look_drag`, its left or right button, is held.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FlyControl {
    /// World units a second, and four times that with `boost`. The default is 5.
    pub speed: f32,
    /// Radians a second with a stick pushed all the way; it scales the mouse too. The default is 2.
    pub turn_speed: f32,
    /// The one player who steers, as in [`Signal`](crate::Signal). With the default, `None`, anyone does.
    pub player: Option<u8>,
}

impl FlyControl {
    /// Flying at `speed` world units a second.
    pub fn new(speed: f32) -> Self {
        Self { speed, turn_speed: TURN_SPEED, player: None }
    }

    /// Leaves the steering to one player.
    #[must_use]
    pub fn with_player(self, player: u8) -> Self {
        Self { player: Some(player), ..self }
    }
}

impl Default for FlyControl {
    fn default() -> Self {
        Self::new(5.0)
    }
}

/// Moves every [`FlyControl`]. With no input it changes no bit.
pub(crate) fn fly(world: &mut World, input: &Input, seconds: f32) {
    let fliers = world.query_mut::<(&FlyControl, &mut Transform, Option<&mut Camera>)>();
    for (control, transform, camera) in fliers {
        let steering = Steering { input, player: control.player, seconds };
        let lens = camera.as_deref().copied().unwrap_or_default();
        turn(
            transform,
            &lens,
            steering.look() * control.turn_speed,
            -STEEPEST_PITCH..=STEEPEST_PITCH,
        );

        let push = steering.push();
        let way = transform.right() * push.x
            + lens.forward(transform) * push.y
            + Vec3::Y * input.axis(steering.action("move_up"));
        if way != Vec3::ZERO {
            let boost = if input.held(steering.action("boost")) { BOOST } else { 1.0 };
            transform.position += way * (control.speed * boost * seconds);
        }

        match camera.map(|camera| &mut camera.projection) {
            Some(Projection::Perspective { fov }) => zoom(fov, steering.zoom(), FIELDS_OF_VIEW),
            Some(Projection::Orthographic { height }) => zoom(height, steering.zoom(), DISTANCES),
            None => {}
        }
    }
}
