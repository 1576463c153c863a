//! Rays, and what they hit.

use glam::Vec3;
use hecs::Entity;

use crate::geometry::Aabb;
use crate::scene::Layers;

/// A straight line that starts at a point. One with no direction, or with NaN in it, hits nothing.
///
/// ```
/// # use cubelet::prelude::*;
/// let down = Ray::new(vec3(0.0, 5.0, 0.0), vec3(0.0, -2.0, 0.0)).with_range(10.0);
/// assert_eq!(down.at(5.0), Vec3::ZERO);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub(super) origin: Vec3,
    pub(super) direction: Vec3,
    /// The distances between which it hits.
    pub(super) near: f32,
    pub(super) far: f32,
    pub(super) layers: Layers,
    /// The root of a tree that it passes through.
    pub(super) ignored: Option<Entity>,
}

impl Ray {
    /// A ray without end. The direction may have any length.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        let direction = direction.as_dvec3().normalize_or_zero().as_vec3();
        Self {
            origin,
            direction,
            near: 0.0,
            far: f32::INFINITY,
            layers: Layers::ALL,
            ignored: None,
        }
    }

    /// Makes the ray end at this distance from its origin.
    #[must_use]
    pub fn with_range(self, range: f32) -> Self {
        Self { far: range, ..self }
    }

    /// Makes the ray pass through all that is on none of these layers.
    #[must_use]
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// Makes the ray pass through this entity and all below it, such as a character and its sword.
    #[must_use]
    pub fn ignoring(self, root: Entity) -> Self {
        Self { ignored: Some(root), ..self }
    }

    /// Where the ray meets the plane through `point` that faces along `normal`, from either side.
    ///
    /// ```
    /// # use cubelet::prelude::*;
    /// let ray = Ray::new(vec3(1.0, 5.0, 0.0), Vec3::NEG_Y);
    /// assert_eq!(ray.intersect_plane(Vec3::ZERO, Vec3::Y), Some(Vec3::X));
    /// ```
    pub fn intersect_plane(&self, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let distance = (point - self.origin).dot(normal) / self.direction.dot(normal);
        self.hit(Entity::DANGLING, distance, normal).map(|hit| hit.point)
    }

    /// Where it starts.
    pub fn origin(&self) -> Vec3 {
        self.origin
    }

    /// The way it goes, of length 1.
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// The point at this distance from the origin.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    pub(super) fn is_sound(&self) -> bool {
        self.origin.is_finite() && self.direction != Vec3::ZERO && self.near <= self.far
    }

    /// Whether the ray may meet something inside `bounds`.
    pub(super) fn crosses(&self, bounds: &Aabb) -> bool {
        // Wider than rounding can move a surface, so that the shape of a BVH changes no result.
        let slack = (bounds.min.abs().max(bounds.max.abs()) + self.origin.abs()) * 1e-5;
        through_box((self.origin, self.direction), (bounds.min - slack, bounds.max + slack))
            .is_some_and(|(enter, leave, _)| enter <= self.far && leave >= self.near)
    }

    /// A hit at this distance, if the ray reaches it.
    pub(super) fn hit(&self, entity: Entity, distance: f32, normal: Vec3) -> Option<Hit> {
        let is_reached = distance.is_finite() && (self.near..=self.far).contains(&distance);
        is_reached.then(|| Hit { entity, point: self.at(distance), normal, distance })
    }
}

/// Where a [`Ray`] meets a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Whose surface it is.
    pub entity: Entity,
    /// The place, in the world.
    pub point: Vec3,
    /// The way the surface faces there, of length 1, on the side that the ray came from.
    pub normal: Vec3,
    /// From the ray's origin to the point.
    pub distance: f32,
}

/// The nearer hit. The lower entity id wins a tie, so that the order of the search does not matter.
pub(super) fn nearer(a: Option<Hit>, b: Option<Hit>) -> Option<Hit> {
    match (a, b) {
        (Some(a), Some(b)) if (b.distance, b.entity.id()) < (a.distance, a.entity.id()) => Some(b),
        _ => a.or(b),
    }
}

/// The slab test: the distances at which a line enters and leaves a box, and the axis of the side
/// that it enters.
pub(super) fn through_box(
    (origin, direction): (Vec3, Vec3),
    (min, max): (Vec3, Vec3),
) -> Option<(f32, f32, usize)> {
    let (mut enter, mut leave, mut side) = (f32::NEG_INFINITY, f32::INFINITY, 0);
    for axis in 0..3 {
        if direction[axis] != 0.0 {
            let [a, b] = [min, max].map(|corner| (corner[axis] - origin[axis]) / direction[axis]);
            if a.min(b) > enter {
                (enter, side) = (a.min(b), axis);
            }
            leave = leave.min(a.max(b));
        } else if !(min[axis]..=max[axis]).contains(&origin[axis]) {
            return None;
        }
    }
    (enter <= leave).then_some((enter, leave, side))
}
