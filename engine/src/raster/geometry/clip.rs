//! Clipping a triangle to the near plane and the guard band, one plane at a time: Sutherland and
//! Hodgman, "Reentrant Polygon Clipping" (1974).
//!
//! The far plane needs no clipping, because the depth buffer is cleared to it.

use glam::{DVec3, Vec3};

use crate::raster::view::{GUARD_BAND, View};

/// Each of five planes adds at most one corner to a triangle's three.
const MOST_CORNERS: usize = 8;

/// A convex polygon in eye space.
pub struct Polygon<Corner = Vec3> {
    pub corners: [Corner; MOST_CORNERS],
    pub count: usize,
}

/// What is left of a triangle beyond the near plane and inside the guard band.
pub fn clip(view: &View, triangle: [Vec3; 3]) -> Polygon {
    let mut polygon = Polygon { corners: [triangle[0]; MOST_CORNERS], count: 0 };
    if !triangle.iter().all(|corner| corner.is_finite()) {
        return polygon;
    }
    let mut exact = Polygon { corners: [DVec3::ZERO; MOST_CORNERS], count: 3 };
    exact.corners[..3].copy_from_slice(&triangle.map(|corner| corner.as_dvec3()));

    let near = f64::from(view.projection.near);
    exact.cut(|corner| corner.z - near);
    // A pixel further out than where clipping becomes needed, so that an edge shared with an
    // unclipped triangle is never cut.
    let guard = f64::from((GUARD_BAND + 1.0) / view.projection.focal);
    let reach = |corner: DVec3| if view.projection.perspective { guard * corner.z } else { guard };
    for side in [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y] {
        exact.cut(|corner| corner.dot(side) + reach(corner));
    }

    for (rounded, corner) in polygon.corners.iter_mut().zip(&exact.corners[..exact.count]) {
        *rounded = corner.with_z(corner.z.max(near)).as_vec3();
    }
    polygon.count = exact.count;
    polygon
}

impl Polygon<DVec3> {
    /// Keeps the part where `distance` is not negative.
    fn cut(&mut self, distance: impl Fn(DVec3) -> f64) {
        if self.corners[..self.count].iter().all(|&corner| distance(corner) >= 0.0) {
            return;
        }
        let before = self.corners;
        let before = &before[..std::mem::take(&mut self.count)];
        for (index, &from) in before.iter().enumerate() {
            let to = before[(index + 1) % before.len()];
            let starts_inside = distance(from) >= 0.0;
            if starts_inside {
                self.push(from);
            }
            if starts_inside != (distance(to) >= 0.0) {
                // Always from the inside out, so both triangles along an edge get the same point.
                let [inner, outer] = if starts_inside { [from, to] } else { [to, from] };
                let fraction = distance(inner) / (distance(inner) - distance(outer));
                self.push(inner + (outer - inner) * fraction);
            }
        }
    }

    /// Rounding can bend a polygon with no area, which then crosses a plane more than twice. The corners
    /// that this adds are dropped.
    fn push(&mut self, corner: DVec3) {
        if let Some(slot) = self.corners.get_mut(self.count) {
            *slot = corner;
            self.count += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raster::test_scene::view;

    #[test]
    fn the_near_plane_leaves_a_triangle_a_quad_or_nothing() {
        let clipped = |[a, b, c]: [f32; 3]| {
            let polygon = clip(
                &view(8, 8, false),
                [Vec3::new(0.0, 0.0, a), Vec3::new(4.0, 0.0, b), Vec3::new(0.0, 4.0, c)],
            );
            Vec::from_iter(
                polygon.corners[..polygon.count].iter().map(|corner| [corner.x, corner.y]),
            )
        };
        assert_eq!(clipped([1.0, -1.0, -1.0]), [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0]]);
        assert_eq!(clipped([-1.0, 1.0, 3.0]), [[2.0, 0.0], [4.0, 0.0], [0.0, 4.0], [0.0, 1.0]]);
        assert!(clipped([-1.0; 3]).is_empty());
    }
}
