//! Moving a sphere along a ray until it touches a collider.
//!
//! The gap to a convex shape is a convex function of the distance travelled, so Newton's method
//! closes it from the near side and never overshoots.

use glam::Vec3;
use hecs::Entity;

use super::convex::{Convex, Gap};
use super::ray::{Hit, Ray, nearer};
use super::triangle::Triangle;
use super::triangle_mesh::TriangleMesh;
use crate::geometry::bvh::BoxSweep;

/// Grazing takes the most steps, each of which halves the distance that is left.
const STEPS: usize = 48;
/// A gap is closed once it is this share of the coordinates.
const TOLERANCE: f32 = 5e-7;
/// A sphere that nears a surface more slowly than this moves along it.
const GRAZING: f32 = 1e-5;

/// Where a sphere whose centre follows `ray` first touches the shape of `entity`.
pub(super) fn at_convex(entity: Entity, shape: &Convex, ray: &Ray, radius: f32) -> Option<Hit> {
    let cast = SphereCast { entity, ray: *ray, radius };
    let is_outside = Convex::sphere(ray.at(ray.near), 0.0).gap(shape).width >= 0.0;
    is_outside.then(|| cast.advance(|sphere| sphere.gap(shape)))?
}

/// The same for a mesh.
pub(super) fn at_mesh(entity: Entity, mesh: &TriangleMesh, ray: &Ray, radius: f32) -> Option<Hit> {
    let mut cast = SphereCast { entity, ray: *ray, radius };
    let (Ray { origin, direction, near, far, .. }, mut first) = (*ray, None);
    let half_size = Vec3::splat(radius);
    mesh.sweep(BoxSweep { origin, direction, half_size, range: near..far }, |triangle| {
        first = nearer(first, triangle.and_then(|it| cast.at_triangle(&it)));
        cast.ray.far = first.map_or(far, |hit| hit.distance);
        cast.ray.far
    });
    first
}

struct SphereCast {
    entity: Entity,
    ray: Ray,
    radius: f32,
}

impl SphereCast {
    fn at_triangle(&self, triangle: &Triangle) -> Option<Hit> {
        // A sphere that rolls over a flat floor would otherwise graze each edge in it.
        let plane = triangle.gap_to_plane(&self.sphere_at(self.ray.near));
        let stays_clear = plane.width >= -self.tolerance(0.0) && self.closing(plane).is_none();
        (!stays_clear).then(|| self.advance(|sphere| triangle.gap_to(sphere)))?
    }

    fn advance(&self, gap_to: impl Fn(&Convex) -> Gap) -> Option<Hit> {
        let mut distance = self.ray.near;
        for steps_left in (0..STEPS).rev() {
            let gap = gap_to(&self.sphere_at(distance));
            let speed = self.closing(gap).filter(|_| distance <= self.ray.far)?;
            // The rounding of a huge shape can keep the gap from ever closing that far.
            if gap.width <= self.tolerance(distance) || steps_left == 0 {
                let hit = self.ray.hit(self.entity, distance, gap.normal)?;
                return Some(Hit {
                    point: hit.point - gap.normal * (self.radius + gap.width),
                    ..hit
                });
            }
            distance += gap.width / speed;
        }
        None
    }

    fn sphere_at(&self, distance: f32) -> Convex {
        Convex::sphere(self.ray.at(distance), self.radius)
    }

    fn closing(&self, gap: Gap) -> Option<f32> {
        Some(-self.ray.direction.dot(gap.normal)).filter(|&speed| speed > GRAZING)
    }

    fn tolerance(&self, distance: f32) -> f32 {
        (self.ray.origin.abs().max_element() + distance + self.radius) * TOLERANCE
    }
}
