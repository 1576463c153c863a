//! The component that makes an entity walk, where it would otherwise only slide.

use std::f32::consts::FRAC_PI_4;

use glam::{Affine3, Vec3};
use hecs::Entity;

/// The steepest ground, unless a [`Character`] says otherwise.
pub(super) const USUAL_SLOPE: f32 = FRAC_PI_4;

/// Makes [`Context::move_and_slide`](crate::Context::move_and_slide) climb steps, follow the ground
/// down them, and ride what the entity stands on.
///
/// ```
/// use cubelet::Character;
/// # use cubelet::prelude::*;
/// # let mut world = World::new();
/// let body = Collider::capsule(0.4, 1.8).with_offset(Vec3::Y * 0.9);
/// let legs = Character::default().with_step_height(0.4).with_max_slope(50f32.to_radians());
/// world.spawn((Transform::IDENTITY, body, legs));
/// ```
#[derive(Clone, Debug)]
pub struct Character {
    /// The highest step that it climbs, or walks down without falling, in world units. The default
    /// is 0.3.
    pub step_height: f32,
    /// The steepest slope that it stands on, in radians. The default is 45°. It is kept between 10°
    /// and 80°.
    pub max_slope: f32,
    pub(super) foothold: Option<Foothold>,
}

/// Where a character stood at the end of its last move.
#[derive(Clone, Copy, Debug)]
pub(super) struct Foothold {
    pub ground: Entity,
    /// Where the ground was, and the character's parent, and the centre of its collider.
    pub ground_frame: Affine3,
    pub parent_frame: Affine3,
    pub center: Vec3,
    /// How far the ground was above the collider's lowest point, as it is on an edge or a slope.
    pub depth: f32,
}

impl Character {
    /// Sets [`Character::step_height`].
    #[must_use]
    pub fn with_step_height(self, step_height: f32) -> Self {
        Self { step_height, ..self }
    }

    /// Sets [`Character::max_slope`].
    #[must_use]
    pub fn with_max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }
}

impl Default for Character {
    fn default() -> Self {
        Self { step_height: 0.3, max_slope: USUAL_SLOPE, foothold: None }
    }
}
