//! [`Triangle::new`], for eight triangles that are small enough for 32 bits.

use glam::IVec2;

use crate::raster::geometry::assemble::{Boxes, double_area};
use crate::raster::geometry::triangle::{DepthPlane, Edge, Triangle, step_bits};
use crate::raster::geometry::viewport::TileViewport;
use crate::raster::grid::{STAGGER, STRIDE, SUBPIXEL_BITS};
use crate::raster::view::ScreenVertices;
use crate::simd::*;

/// Eight of [`Triangle`].
pub struct Triangles<S: Simd> {
    pub first: [I32s<S>; 2],
    /// The last column and row of each box, counted from its first.
    pub last: [I32s<S>; 2],
    /// Each edge function at the first sample.
    pub values: [I32s<S>; 3],
    /// What each changes by with a step to the right, and with one down.
    pub slopes: [[I32s<S>; 2]; 3],
    pub depth: DepthPlane<F32s<S>>,
}

impl<S: Simd> Triangles<S> {
    /// The corners may go either way round.
    #[inline(always)]
    pub fn new<const MULTISAMPLED: bool>(
        viewport: &TileViewport<'_>,
        corners: &[ScreenVertices<S>; 3],
    ) -> Self {
        let samples = Boxes::around(corners).samples(viewport);
        let pixel_bits = u32::from(MULTISAMPLED);
        let first = each!(axis in 2 => samples.first[axis] >> pixel_bits << pixel_bits);
        let stagger = if MULTISAMPLED { IVec2::new(STAGGER, -STAGGER) } else { IVec2::ZERO };
        let start = each!(axis in 2 => {
            (first[axis] << (SUBPIXEL_BITS - pixel_bits)) + (viewport.origin + stagger)[axis]
        });
        let x = each!(k in 3 => corners[k].x - start[0]);
        let y = each!(k in 3 => corners[k].y - start[1]);

        let area = double_area(corners);
        let slopes = each!(k in 3 => {
            let next = (k + 1) % 3;
            [negated_if_negative(area, y[k] - y[next]), negated_if_negative(area, x[next] - x[k])]
        });
        let values = each!(k in 3 => {
            let [across, down] = slopes[k];
            // The top-left rule: -1 unless the slope is positive across, or zero across and positive down.
            let bias = (across - down.simd_gt(0).to_vector() - 1) >> 31;
            (bias - across * x[k] - down * y[k]) >> step_bits(MULTISAMPLED)
        });

        // A corner's barycentric weight is the edge function opposite it, over the area.
        let [a, b, c] = each!(k in 3 => corners[k].inv_depth);
        let per_area = 1.0 / area.abs().to_float::<F32s<S>>();
        let to_b = (b - a) * per_area;
        let to_c = (c - a) * per_area;
        let [across, down] = each!(axis in 2 => {
            slopes[2][axis].to_float::<F32s<S>>() * to_b + slopes[0][axis].to_float::<F32s<S>>() * to_c
        });
        let step = (1 << step_bits(MULTISAMPLED)) as f32;
        let depth = DepthPlane {
            at_first: a - (across * x[0].to_float::<F32s<S>>() + down * y[0].to_float::<F32s<S>>()),
            across: across * step,
            down: down * step,
            nearest: a.max(b).max(c),
        };
        let last = each!(axis in 2 => samples.last[axis] - first[axis]);
        Self { first, last, values, slopes, depth }
    }

    /// Where the first sample of each box is in the tile's buffer.
    #[inline(always)]
    pub fn indices(&self) -> I32s<S> {
        self.first[1] * STRIDE as i32 + self.first[0]
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Triangle {
        let pair = |[x, y]: &[I32s<S>; 2]| IVec2::new(x[lane], y[lane]);
        Triangle {
            first: pair(&self.first),
            size: pair(&self.last) + 1,
            edges: each!(k in 3 => Edge { value: self.values[k][lane], slope: pair(&self.slopes[k]) }),
            depth: DepthPlane {
                at_first: self.depth.at_first[lane],
                across: self.depth.across[lane],
                down: self.depth.down[lane],
                nearest: self.depth.nearest[lane],
            },
        }
    }
}

#[inline(always)]
fn negated_if_negative<S: Simd>(test: I32s<S>, value: I32s<S>) -> I32s<S> {
    // In two's complement, flipping every bit and adding 1 negates.
    let all_bits_if_negative = test >> 31;
    (value ^ all_bits_if_negative) - all_bits_if_negative
}
