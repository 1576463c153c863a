//! What all camera controls share: looking, turning and zooming.

use std::ops::RangeInclusive;

use glam::{Quat, Vec2, Vec3};

use crate::input::actions::Signal;
use crate::input::state::Input;
use crate::scene::{Camera, Handedness, Transform};

/// Radians a second, with a stick pushed all the way.
pub(super) const TURN_SPEED: f32 = 2.0;
/// Just short of straight up, where left and right would swap.
pub(super) const STEEPEST_PITCH: f32 = 1.55;
pub(super) const DISTANCES: RangeInclusive<f32> = 1e-3..=1e6;

/// What one control's player does in a frame.
#[derive(Clone, Copy)]
pub(super) struct Steering<'a> {
    pub input: &'a Input,
    pub player: Option<u8>,
    pub seconds: f32,
}

impl Steering<'_> {
    pub fn action(self, name: &str) -> Signal<'_> {
        Signal::of_player(name, self.player)
    }

    /// How far the player looked right and up. A free cursor must be able to cross the window without
    /// turning the view.
    pub fn look(self) -> Vec2 {
        let Self { input, seconds, .. } = self;
        let with_mouse = input.cursor_captured() || input.held(self.action("look_drag"));
        let read =
            |it| if with_mouse { input.delta(it, seconds) } else { input.axis(it) * seconds };
        Vec2::new(read(self.action("look_right")), read(self.action("look_up")))
    }

    /// How far the player zoomed in: the natural logarithm of the factor.
    pub fn zoom(self) -> f32 {
        self.input.delta(self.action("zoom"), self.seconds)
    }

    /// How far the player pushes right and forward.
    pub fn push(self) -> Vec2 {
        self.input.stick(self.action("move_right"), self.action("move_forward"))
    }

    /// The fraction of a gap that is left after this frame, for something that trails by `lag` seconds.
    pub fn left_after(self, lag: f32) -> f32 {
        if lag > 0.0 { libm::expf(-self.seconds / lag) } else { 0.0 }
    }
}

/// Turns the view right and up by these angles, within the `pitches` and never over the top.
pub(super) fn turn(
    transform: &mut Transform,
    camera: &Camera,
    angles: Vec2,
    pitches: RangeInclusive<f32>,
) {
    if angles == Vec2::ZERO || !angles.is_finite() {
        return;
    }
    let pitch = libm::asinf(camera.forward(transform).y.clamp(-1.0, 1.0));
    let pitches = pitches.start().max(-STEEPEST_PITCH)..=pitches.end().min(STEEPEST_PITCH);
    let rise = toward(pitch, pitch + angles.y, pitches) - pitch;
    let sense = sense(camera);
    transform.rotation *= Quat::from_rotation_x(rise * sense);
    transform.rotate(Quat::from_rotation_y(-angles.x * sense));
}

pub(super) fn zoom(size: &mut f32, amount: f32, range: RangeInclusive<f32>) {
    *size = toward(*size, *size * libm::expf(-amount), range);
}

/// `goal`, kept in `range`. A value that a scene put outside the range does not jump into it.
pub(super) fn toward(now: f32, goal: f32, range: RangeInclusive<f32>) -> f32 {
    goal.max(range.start().min(now)).min(range.end().max(now))
}

/// The level direction that is `push.x` to the right and `push.y` ahead, for a camera whose own +X is `right`.
pub(crate) fn along_ground(camera: &Camera, right: Vec3, push: Vec2) -> Vec3 {
    let right = right.with_y(0.0).normalize_or_zero();
    right * push.x + Vec3::Y.cross(right) * (push.y * sense(camera))
}

fn sense(camera: &Camera) -> f32 {
    if camera.handedness == Handedness::Right { 1.0 } else { -1.0 }
}
