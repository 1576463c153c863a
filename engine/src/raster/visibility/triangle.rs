//! A triangle's edge functions and depth plane, and the walk over the pixels that it covers.
//!
//! An edge function is twice the area between an edge and a point: linear in the point, and positive
//! on the triangle's side. With snapped corners it is an exact integer, so two triangles that share
//! an edge agree about every sample.

use glam::{I64Vec2, IVec2};

use super::assemble::Window;
use super::samples::STRIDE;
use crate::raster::grid::{FOUR_SAMPLES, SUBPIXEL_BITS, SUBPIXELS};
use crate::simd::*;

/// One edge function, divided by [`SUBPIXELS`]: from pixel to pixel it changes by whole multiples of
/// that, so the quotient keeps its sign and needs eight bits less.
#[derive(Clone, Copy, Default)]
pub(super) struct Edge {
    /// At the first pixel's centre. A sample is covered where this is not negative.
    pub value: i32,
    /// What the division dropped, which matters between pixel centres.
    pub remainder: i32,
    /// The change for each pixel to the right and down.
    pub step: IVec2,
}

/// A triangle, ready to be drawn in one tile.
#[derive(Clone, Copy, Default)]
pub(in crate::raster) struct Triangle {
    /// The first pixel of its box, in the tile.
    pub(super) first: IVec2,
    /// The size of the box.
    pub(super) size: IVec2,
    pub(super) edges: [Edge; 3],
    /// The closeness at the first pixel's centre, and its change for each pixel right and down.
    pub(super) plane: [f32; 3],
    /// The closest corner's closeness. Rounding must not take a sample past it, or a bound that
    /// occlusion culling trusts would be wrong.
    pub(super) nearest: f32,
}

/// The top-left rule: a sample exactly on an edge belongs to the triangle to its right, or below it
/// if it is level. Other edges lose 1, which turns zero negative.
#[inline(always)]
fn owns_its_samples(step: I64Vec2) -> bool {
    step.x > 0 || (step.x == 0 && step.y > 0)
}

impl Triangle {
    /// Sets up a triangle of any size, from snapped corners that go clockwise. `None` if it misses
    /// the tile's samples.
    pub(super) fn new(
        window: &Window<'_>,
        corners: [IVec2; 3],
        closeness: [f32; 3],
    ) -> Option<Self> {
        let ([a, b, c], reach) =
            (corners.map(|corner| corner - window.origin), window.view.grid.sample_reach());
        let first = ((a.min(b).min(c) - reach + (SUBPIXELS - 1)) >> SUBPIXEL_BITS).max(IVec2::ZERO);
        let size = (((a.max(b).max(c) + reach) >> SUBPIXEL_BITS) + 1).min(window.tile.size) - first;
        if size.min_element() <= 0 {
            return None;
        }
        let [a, b, c] = [a, b, c].map(|corner| (corner - first * SUBPIXELS).as_i64vec2());

        let mut edges = [Edge::default(); 3];
        for (edge, (from, to)) in edges.iter_mut().zip([(a, b), (b, c), (c, a)]) {
            let step = (to - from).perp();
            let value = -step.dot(from) - i64::from(!owns_its_samples(step));
            // So far from zero that no pixel of the tile can cross it, its size no longer matters.
            let quotient = (value >> SUBPIXEL_BITS).clamp(-1 << 30, 1 << 30);
            let most = quotient
                + step.max(I64Vec2::ZERO).dot(size.as_i64vec2())
                + step.abs().element_sum();
            if most < 0 {
                return None;
            }
            *edge = Edge {
                value: quotient as i32,
                remainder: value as i32 & (SUBPIXELS - 1),
                step: step.as_ivec2(),
            };
        }

        let [at_a, at_b, at_c] = closeness.map(f64::from);
        let (ab, ac) = ((b - a).as_dvec2(), (c - a).as_dvec2());
        let slope = (ab.perp() * (at_c - at_a) - ac.perp() * (at_b - at_a)) / ab.perp_dot(ac);
        let (at_first, step) = (at_a - slope.dot(a.as_dvec2()), slope * f64::from(SUBPIXELS));
        let plane = [at_first as f32, step.x as f32, step.y as f32];
        Some(Self { first, size, edges, plane, nearest: at_a.max(at_b).max(at_c) as f32 })
    }

    /// Walks the triangle's box eight pixels at a time. `visit` gets their place in a plane, and for
    /// each of the `N` samples, which of the pixels are covered and their closeness.
    #[inline(always)]
    pub(in crate::raster) fn walk<S: Simd, const N: usize>(
        &self,
        simd: S,
        mut visit: impl FnMut(usize, [(Mask<S>, F32s<S>); N]),
    ) {
        let strips = (self.size.x as usize).div_ceil(LANES).min(LANES);
        let (tops, bottoms) = match strips > 2 {
            true => self.rows_of_strips(simd),
            false => (ints(simd, 0), ints(simd, self.size.y)),
        };
        let (mut edge_shifts, mut plane_shifts) = ([[0; 3]; N], [0.0; N]);
        if N > 1 {
            for (sample, offset) in FOUR_SAMPLES.into_iter().enumerate().take(N) {
                edge_shifts[sample] = each!(k in 3 => (self.edges[k].remainder + self.edges[k].step.dot(offset)) >> SUBPIXEL_BITS);
                let offset = offset.as_vec2() / SUBPIXELS as f32;
                plane_shifts[sample] = self.plane[1] * offset.x + self.plane[2] * offset.y;
            }
        }

        for strip in 0..strips {
            let (x, top) = (lane_numbers(simd) + (strip * LANES) as i32, tops[strip]);
            let mut values = each!(k in 3 => x * self.edges[k].step.x + (self.edges[k].value + self.edges[k].step.y * top));
            let across = x.to_float::<F32s<S>>() * self.plane[1] + self.plane[0];
            let (mut y, mut at) =
                (floats(simd, top as f32), self.place() + top as usize * STRIDE + strip * LANES);
            for _ in top..bottoms[strip] {
                let center = across + y * self.plane[2];
                let mut samples = [(Mask::splat(simd, false), center); N];
                for (sample, result) in samples.iter_mut().enumerate() {
                    let [a, b, c] = each!(k in 3 => values[k] + edge_shifts[sample][k]);
                    let closeness = if N > 1 { center + plane_shifts[sample] } else { center };
                    *result = ((a | b | c).simd_gt(-1), closeness.at_most(self.nearest));
                }
                visit(at, samples);
                values = each!(k in 3 => values[k] + self.edges[k].step.y);
                (y, at) = (y + 1.0, at + STRIDE);
            }
        }
    }

    #[inline(always)]
    fn place(&self) -> usize {
        self.first.y as usize * STRIDE + self.first.x as usize
    }

    /// For each strip of eight columns, the rows from which and before which it may have coverage.
    #[inline(always)]
    fn rows_of_strips<S: Simd>(&self, simd: S) -> (I32s<S>, I32s<S>) {
        let height = self.size.y as f32;
        let (mut top, mut bottom) = (floats(simd, 0.0), floats(simd, height));
        for Edge { value, step, .. } in self.edges {
            // The edge is most generous just outside the strip's first or last column.
            let column =
                lane_numbers(simd) * LANES as i32 + if step.x > 0 { LANES as i32 } else { -1 };
            let most: F32s<S> = (column * step.x + (value + 1)).to_float();
            let crossing = most / -(step.y as f32);
            match step.y.signum() {
                1 => top = top.at_least(crossing - 0.5),
                -1 => bottom = bottom.at_most(crossing + 1.5),
                _ => bottom = most.simd_lt(0.0).select(floats(simd, 0.0), bottom),
            }
        }
        (top.at_most(height).to_int(), bottom.at_least(0.0).to_int())
    }
}
