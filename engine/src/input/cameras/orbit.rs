//! A camera that swings round a point, and can slide that point over the ground.

use std::ops::RangeInclusive;

use glam::{Vec2, Vec3};
use hecs::World;

use super::steering::{
    DISTANCES, STEEPEST_PITCH, Steering, TURN_SPEED, along_ground, toward, turn, zoom,
};
use crate::geometry::Aabb;
use crate::input::state::Input;
use crate::scene::{Camera, Projection, Transform, Viewport};

/// Keeps a camera looking at a point. The look actions of [`FlyControl`](crate::FlyControl) swing it round
/// the point, and `zoom` brings it nearer. It starts from wherever its [`Transform`] puts it.
///
/// ```
/// # use cubelet::prelude::*;
/// let map = Aabb { min: vec3(-50.0, 0.0, -50.0), max: vec3(50.0, 0.0, 50.0) };
/// let over_a_city = OrbitControl::around(Vec3::ZERO)
///     .with_panning(1.0)
///     .with_bounds(map)
///     .with_pitch_limits(-1.4..=-0.3)
///     .with_distance_limits(5.0..=80.0)
///     .with_lag(0.1);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OrbitControl {
    /// The point, in the same space as the camera's position. The default is the origin.
    pub center: Vec3,
    /// As in [`FlyControl`](crate::FlyControl).
    pub turn_speed: f32,
    /// As in [`FlyControl`](crate::FlyControl).
    pub player: Option<u8>,
    /// The least pitch that the player can turn it to, where a negative one looks down. The default is
    /// nearly straight down.
    pub min_pitch: f32,
    /// The greatest. The default is nearly straight up.
    pub max_pitch: f32,
    /// The least distance that the player can zoom to, or the least height of an orthographic view.
    pub min_distance: f32,
    /// The greatest.
    pub max_distance: f32,
    /// Above 0, the move actions slide the point by this many heights of the view a second, and `pan_drag`,
    /// the middle mouse button, drags the ground. The default is 0.
    pub pan_speed: f32,
    /// The box that panning keeps the point in, if any.
    pub bounds: Option<Aabb>,
    /// Seconds by which it trails the player's input. The default of 0 follows at once.
    pub lag: f32,
    /// What the player has asked for and the lag still holds back.
    pending: Motion,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Motion {
    angles: Vec2,
    zoom: f32,
    pan: Vec3,
}

impl OrbitControl {
    /// Orbiting `center`.
    pub fn around(center: Vec3) -> Self {
        Self {
            center,
            turn_speed: TURN_SPEED,
            player: None,
            min_pitch: -STEEPEST_PITCH,
            max_pitch: STEEPEST_PITCH,
            min_distance: *DISTANCES.start(),
            max_distance: *DISTANCES.end(),
            pan_speed: 0.0,
            bounds: None,
            lag: 0.0,
            pending: Motion::default(),
        }
    }

    /// Leaves the steering to one player.
    #[must_use]
    pub fn with_player(self, player: u8) -> Self {
        Self { player: Some(player), ..self }
    }

    /// Sets the least and the greatest pitch.
    #[must_use]
    pub fn with_pitch_limits(self, pitches: RangeInclusive<f32>) -> Self {
        Self { min_pitch: *pitches.start(), max_pitch: *pitches.end(), ..self }
    }

    /// Sets the least and the greatest distance.
    #[must_use]
    pub fn with_distance_limits(self, distances: RangeInclusive<f32>) -> Self {
        Self { min_distance: *distances.start(), max_distance: *distances.end(), ..self }
    }

    /// Sets [`OrbitControl::pan_speed`].
    #[must_use]
    pub fn with_panning(self, pan_speed: f32) -> Self {
        Self { pan_speed, ..self }
    }

    /// Sets [`OrbitControl::bounds`].
    #[must_use]
    pub fn with_bounds(self, bounds: Aabb) -> Self {
        Self { bounds: Some(bounds), ..self }
    }

    /// Sets [`OrbitControl::lag`].
    #[must_use]
    pub fn with_lag(self, lag: f32) -> Self {
        Self { lag, ..self }
    }

    /// Adds what is `wanted` to what is pending, and returns the part that is due. A fraction is `left`.
    fn delay(&mut self, wanted: Motion, left: f32) -> Motion {
        /// A rest this small is made at once, so that the camera comes to stand quite still.
        const NEGLIGIBLE: f32 = 1e-4;
        let angles = self.pending.angles + wanted.angles;
        let zoom = self.pending.zoom + wanted.zoom;
        let pan = self.pending.pan + wanted.pan;
        let size = angles.length() + zoom.abs() + pan.length();
        if left == 0.0 || size < NEGLIGIBLE || !size.is_finite() {
            self.pending = Motion::default();
            return Motion { angles, zoom, pan };
        }
        let part = |it: f32| Motion { angles: angles * it, zoom: zoom * it, pan: pan * it };
        self.pending = part(left);
        part(1.0 - left)
    }

    /// How far the player slid the point, in a view that is `pixels` high.
    fn pan(
        &self,
        steering: Steering<'_>,
        transform: &Transform,
        lens: &Camera,
        pixels: f32,
    ) -> Vec3 {
        /// Seen more flatly than this sine, the ground would fly by at the least movement of the mouse.
        const FLATTEST: f32 = 0.25;
        if self.pan_speed <= 0.0 {
            return Vec3::ZERO;
        }
        let mut heights = steering.push() * (self.pan_speed * steering.seconds);
        if let Some(drag) = steering.input.drag(steering.action("pan_drag")) {
            let foreshortening = lens.forward(transform).y.abs().max(FLATTEST);
            heights += Vec2::new(-drag.delta.x, drag.delta.y / foreshortening) / pixels;
        }
        let depth =
            if lens.is_perspective() { transform.position.distance(self.center) } else { 1.0 };
        along_ground(lens, transform.right(), heights * (2.0 * depth / lens.zoom()))
    }

    fn move_center(&mut self, by: Vec3) {
        let Aabb { min, max } = self.bounds.unwrap_or(Aabb { min: Vec3::MIN, max: Vec3::MAX });
        for axis in (0..3).filter(|&axis| by[axis] != 0.0 && by[axis].is_finite()) {
            let now = self.center[axis];
            self.center[axis] = toward(now, now + by[axis], min[axis]..=max[axis]);
        }
    }
}

impl Default for OrbitControl {
    fn default() -> Self {
        Self::around(Vec3::ZERO)
    }
}

/// Moves every [`OrbitControl`], in a frame of this height.
pub(crate) fn orbit(world: &mut World, input: &Input, seconds: f32, frame_height: u32) {
    type Orbiter<'a> =
        (&'a mut OrbitControl, &'a mut Transform, Option<&'a mut Camera>, Option<&'a Viewport>);
    for (control, transform, camera, viewport) in world.query_mut::<Orbiter<'_>>() {
        let steering = Steering { input, player: control.player, seconds };
        let lens = camera.as_deref().copied().unwrap_or_default();
        lens.look_at(transform, control.center);
        let pixels = frame_height as f32 * viewport.map_or(1.0, |viewport| viewport.size.y);
        let wanted = Motion {
            angles: steering.look() * control.turn_speed,
            zoom: steering.zoom(),
            pan: control.pan(steering, transform, &lens, pixels),
        };
        let motion = control.delay(wanted, steering.left_after(control.lag));

        let before = transform.position.distance(control.center);
        let mut distance = before;
        let distances = control.min_distance.max(*DISTANCES.start())..=control.max_distance;
        match camera.map(|camera| &mut camera.projection) {
            Some(Projection::Orthographic { height }) => zoom(height, motion.zoom, distances),
            _ => zoom(&mut distance, motion.zoom, distances),
        }
        if motion.angles != Vec2::ZERO || motion.pan != Vec3::ZERO || distance != before {
            control.move_center(motion.pan);
            turn(transform, &lens, motion.angles, control.min_pitch..=control.max_pitch);
            transform.position = control.center - lens.forward(transform) * distance;
        }
    }
}
