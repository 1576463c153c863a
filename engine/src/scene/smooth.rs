//! Drawing between fixed steps.

use hecs::World;

use crate::transform::Transform;

/// Draws an entity that moves in [`Stage::FixedUpdate`](crate::Stage::FixedUpdate) between its
/// last two steps, so that it glides at any frame rate. It is seen up to one step late.
///
/// Its [`Transform`] holds the interpolated value during the last two stages, and the true one at
/// all other times. A position, rotation or scale that is set outside the fixed stage is shown at
/// once, so teleporting leaves no trail.
#[derive(Clone, Debug, Default)]
pub struct Smooth {
    /// Before and after the last fixed step.
    step: Option<(Transform, Transform)>,
    /// What is being drawn instead of the true transform.
    shown: Option<Transform>,
}

impl Smooth {
    /// The entity's transform without the blending that it has in a frame's last stages.
    pub(crate) fn true_transform(&self, now: Transform) -> Transform {
        match (self.shown, self.step) {
            (Some(shown), Some((_, after))) => now.swap_unchanged(shown, after),
            _ => now,
        }
    }
}

type Smoothed<'a> = (&'a mut Transform, &'a mut Smooth);

pub(crate) fn before_step(world: &mut World) {
    for (transform, smooth) in world.query_mut::<Smoothed>() {
        smooth.step = Some((*transform, *transform));
    }
}

pub(crate) fn after_step(world: &mut World) {
    for (transform, smooth) in world.query_mut::<Smoothed>() {
        if let Some((_, after)) = &mut smooth.step {
            *after = *transform;
        }
    }
}

/// Moves entities back to `fraction` of the way through their last step.
pub(crate) fn blend(world: &mut World, fraction: f32) {
    for (transform, smooth) in world.query_mut::<Smoothed>() {
        let Some((before, after)) = smooth.step else { continue };
        let before = transform.swap_unchanged(after, before);
        let after = *transform;
        transform.position += (before.position - after.position) * (1.0 - fraction);
        transform.scale += (before.scale - after.scale) * (1.0 - fraction);
        if before.rotation != after.rotation {
            transform.rotation = before.rotation.slerp(after.rotation, fraction);
        }
        *smooth = Smooth { step: Some((before, after)), shown: Some(*transform) };
    }
}

/// Undoes [`blend`].
pub(crate) fn restore(world: &mut World) {
    for (transform, smooth) in world.query_mut::<Smoothed>() {
        *transform = smooth.true_transform(*transform);
        smooth.shown = None;
    }
}
