//! Steady turning.

use glam::{Quat, Vec3};
use hecs::World;

use super::transform::Transform;
use crate::workers::Workers;

/// Keeps an entity's [`Transform`] turning. The vector is the axis, in the parent's frame, and its
/// length is the speed in radians a second.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spin(pub Vec3);

impl Spin {
    /// Turning counter-clockwise about `axis`, at `speed` radians a second.
    pub fn about(axis: Vec3, speed: f32) -> Self {
        Self(axis.normalize_or_zero() * speed)
    }
}

/// Turns every spinning entity by what `seconds` add.
pub(crate) fn advance(world: &World, seconds: f32, workers: &Workers) {
    if seconds != 0.0 {
        workers.query::<(&mut Transform, &Spin)>(world, |(transform, spin)| {
            transform.rotate(Quat::from_scaled_axis(spin.0 * seconds));
        });
    }
}
