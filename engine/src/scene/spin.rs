//! Steady turning.

use glam::{Quat, Vec3};
use hecs::World;

use crate::simd::*;
use crate::transform::Transform;
use crate::workers::{BATCH, Workers};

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
    if seconds == 0.0 {
        return;
    }
    for archetype in world.archetypes() {
        let Some(spins) = archetype.get::<&Spin>() else { continue };
        let Some(mut transforms) = archetype.get::<&mut Transform>() else { continue };
        workers.for_each(
            transforms.chunks_mut(BATCH).zip(spins.chunks(BATCH)),
            |(transforms, spins)| {
                dispatch!(workers.simd, simd => turn_batch(simd, transforms, spins, seconds));
            },
        );
    }
}

#[simd]
fn turn_batch<S: Simd>(simd: S, transforms: &mut [Transform], spins: &[Spin], seconds: f32) {
    let ((transforms, last_transforms), (spins, last_spins)) =
        (transforms.as_chunks_mut(), spins.as_chunks());
    for (transforms, spins) in transforms.iter_mut().zip(spins) {
        turn(simd, transforms, spins, seconds);
    }
    for (transform, &spin) in last_transforms.iter_mut().zip(last_spins) {
        let mut copies = [*transform; LANES];
        turn(simd, &mut copies, &[spin; LANES], seconds);
        *transform = copies[0];
    }
}

#[inline(always)]
fn turn<S: Simd>(
    simd: S,
    transforms: &mut [Transform; LANES],
    spins: &[Spin; LANES],
    seconds: f32,
) {
    let half = Vec3s::from_lanes(simd, each!(lane in LANES => spins[lane].0))
        * floats(simd, seconds / 2.0);
    let (axis, cosine) = step(half);
    let old = columns(simd, each!(lane in LANES => transforms[lane].rotation.to_array()));
    let (old_axis, old_cosine) = (Vec3s::truncate(old), old[3]);

    let new_axis = old_axis * cosine + axis * old_cosine + axis.cross(old_axis);
    let new_cosine = cosine * old_cosine - axis.dot(old_axis);
    // Normalizing at every step keeps rounding from adding up to a change of size.
    let unit = 1.0 / (new_axis.dot(new_axis) + new_cosine * new_cosine).sqrt();
    for (transform, row) in
        transforms.iter_mut().zip(&rows((new_axis * unit).extend(new_cosine * unit)))
    {
        transform.rotation = Quat::from_array(*row);
    }
}

/// The quaternion that turns about `half` by twice its length: its vector part and its scalar part.
#[inline(always)]
fn step<S: Simd>(half: Vec3s<S>) -> (Vec3s<S>, F32s<S>) {
    let square = half.dot(half);
    let mut sinc = quartic(square, [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0]);
    let mut cosine = quartic(square, [1.0, -1.0 / 2.0, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0]);
    // The series are exact to the last bit up to a radian a step.
    for lane in true_lanes(square.simd_gt(0.25)) {
        let angle = square[lane].sqrt();
        (sinc[lane], cosine[lane]) = (libm::sinf(angle) / angle, libm::cosf(angle));
    }
    (half * sinc, cosine)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slow_and_fast_spins_turn_about_the_parents_axis() {
        let start = Transform::IDENTITY.with_yaw_pitch_roll(0.4, 0.5, 0.6);
        let mut world = World::new();
        world.extend(
            (0..21).map(|speed| (start, Spin::about(Vec3::new(1.0, 2.0, 3.0), speed as f32))),
        );
        advance(&world, 0.25, &Workers::new(None, Default::default()).unwrap());
        for (transform, spin) in world.query_mut::<(&Transform, &Spin)>() {
            let expected = Quat::from_scaled_axis(spin.0 * 0.25) * start.rotation;
            assert!(transform.rotation.abs_diff_eq(expected, 1e-6));
        }
    }
}
