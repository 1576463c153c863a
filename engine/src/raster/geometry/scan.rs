//! Scan conversion: in each row of a triangle's box, exactly the points that it covers.

use glam::IVec2;

use super::triangle::{Ranges, Triangle};
use crate::simd::*;

/// Goes down a grid of points, eight rows at a time.
pub struct RowScanner<S: Simd> {
    edges: [ScannedEdge<S>; 3],
    /// The number of the last point in a row.
    last: F32s<S>,
}

struct ScannedEdge<S: Simd> {
    /// The edge function at the first point of each row, and what it changes by on the way to the next
    /// point and to the next eight rows.
    values: I32s<S>,
    across: I32s<S>,
    down: I32s<S>,
    /// A value times the first, plus the second, rounds down to the point that is nearest to the edge.
    to_crossing: [F32s<S>; 2],
    /// All bits are set for an edge on the triangle's left. Any other ends the rows.
    starts_rows: I32s<S>,
}

impl<S: Simd> RowScanner<S> {
    /// The grid starts `offset` steps from the triangle's first sample. Its points are `pitch` steps apart,
    /// and a row has `count` of them.
    #[inline(always)]
    pub fn new(simd: S, triangle: &Triangle, offset: IVec2, pitch: i32, count: i32) -> Self {
        /// A level edge never crosses a row. With these, a row that is inside it runs to its end, and one that
        /// is outside ends at once.
        const LEVEL: [f32; 2] = [1e6, 1e3];
        let edges = each!(k in 3 => {
            let edge = triangle.edges[k];
            let across = ints(simd, edge.slope.x * pitch);
            let is_level = across.simd_eq(0);
            ScannedEdge {
                values: lane_numbers(simd) * (edge.slope.y * pitch) + edge.value.wrapping_add(edge.slope.dot(offset)),
                across,
                down: ints(simd, edge.slope.y * pitch) * LANES as i32,
                to_crossing: [
                    is_level.select(floats(simd, LEVEL[0]), -1.0 / across.to_float::<F32s<S>>()),
                    is_level.select(floats(simd, LEVEL[1]), floats(simd, 0.5)),
                ],
                starts_rows: across.simd_gt(0).to_vector(),
            }
        });
        Self { edges, last: floats(simd, (count - 1) as f32) }
    }

    /// The covered points of the next eight rows.
    #[inline(always)]
    pub fn next_rows(&mut self) -> Ranges<S> {
        let simd = self.last.simd;
        let mut start = ints(simd, 0);
        let mut last: I32s<S> = self.last.to_int();
        each!(k in 3 => {
            let edge = &mut self.edges[k];
            // Floats find the point nearest to the edge, and the exact function says which side it is on.
            let crossing = edge.values.to_float::<F32s<S>>() * edge.to_crossing[0] + edge.to_crossing[1];
            let nearest: I32s<S> = crossing.at_least(0.0).at_most(self.last).to_int();
            let minus_one_if_outside = (edge.values + nearest * edge.across) >> 31;
            start = start.max((nearest - minus_one_if_outside) & edge.starts_rows);
            last = last.min(nearest + minus_one_if_outside + (edge.starts_rows & i32::from(i16::MAX)));
            edge.values += edge.down;
        });
        Ranges { start, end: last + 1 }
    }
}
