//! Cutting polygons into triangles.

use earcut::Earcut;
use glam::{DVec2, DVec3};

use crate::error::Result;
use crate::limits;

/// The normal of a polygon, of twice its area in length. It need be neither flat nor convex.
pub(super) fn area_normal(corners: &[DVec3]) -> DVec3 {
    corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0])).sum()
}

/// Keeps its memory from one polygon to the next.
#[derive(Default)]
pub(super) struct Triangulator {
    earcut: Earcut<f64>,
    outline: Vec<DVec2>,
    indices: Vec<u32>,
}

impl Triangulator {
    /// Three indices into `corners` for each triangle. All face the way that the polygon does.
    pub fn cut(&mut self, corners: &[DVec3]) -> Result<&[u32]> {
        self.indices.clear();
        if corners.len() > 3 && self.flatten(corners) && !self.is_convex() {
            // Cutting ears takes more than quadratic time on an outline that crosses itself.
            let count = corners.len() as u64;
            limits::check("corners in a concave face", count, limits::CONCAVE_CORNERS)?;
            let outline = self.outline.iter().map(|point| point.to_array());
            self.earcut.earcut(outline, &[], &mut self.indices);
            for triangle in self.indices.as_chunks_mut::<3>().0 {
                let [a, b, c] = triangle.map(|corner| self.outline[corner as usize]);
                if (b - a).perp_dot(c - a) < 0.0 {
                    triangle.swap(1, 2);
                }
            }
        }
        if self.indices.is_empty() {
            self.indices.extend((2..corners.len() as u32).flat_map(|last| [0, last - 1, last]));
        }
        Ok(&self.indices)
    }

    /// Lays the polygon in its plane, counter-clockwise. Fails if it has no area.
    fn flatten(&mut self, corners: &[DVec3]) -> bool {
        let normal = area_normal(corners);
        // Dropping an axis, unlike turning, keeps points that are in line exactly so.
        let dropped = normal.abs().max_position();
        let (u, v, sign) = ((dropped + 1) % 3, (dropped + 2) % 3, normal[dropped].signum());
        self.outline.clear();
        self.outline.extend(corners.iter().map(|point| DVec2::new(point[u] * sign, point[v])));
        normal != DVec3::ZERO
    }

    fn is_convex(&self) -> bool {
        let count = self.outline.len();
        let edges = (0..count).map(|at| self.outline[(at + 1) % count] - self.outline[at]);
        // A repeated corner would hide the turn that is made there.
        let edges = edges.filter(|&edge| edge != DVec2::ZERO);
        edges.clone().zip(edges.cycle().skip(1)).all(|(edge, next)| {
            let turn = edge.perp_dot(next);
            turn > 0.0 || (turn == 0.0 && edge.dot(next) > 0.0)
        })
    }
}
