//! Edge functions, the depth plane, and the walk over the samples that a triangle covers: Pineda, "A
//! Parallel Algorithm for Polygon Rasterization" (1988).
//!
//! An edge function is twice the area between an edge and a point: linear in the point, and positive
//! on the triangle's side. With snapped corners it is an exact integer, so two triangles that share
//! an edge agree about every sample.
//!
//! Distances here are counted in *steps*, the largest unit in which every sample has whole
//! coordinates: a pixel, or a quarter of one with multisampling.

use glam::{I64Vec2, IVec2};

use super::viewport::TileViewport;
use crate::raster::grid::{STAGGER, STRIDE, SUBPIXEL_BITS};
use crate::simd::*;

/// The samples across and down a *block*, which is what the depth test takes at once. A row is a vector.
pub const BLOCK_WIDTH: usize = LANES;
pub const BLOCK_HEIGHT: usize = 4;

/// A step is `1 << step_bits` subpixels.
pub const fn step_bits(multisampled: bool) -> u32 {
    if multisampled { (2 * STAGGER).ilog2() } else { SUBPIXEL_BITS }
}

/// The steps from the first sample of a triangle's box to the one in this column and row of it. With
/// multisampling, odd rows lie a step to the left, and odd columns a step down.
#[inline(always)]
pub const fn steps_to(multisampled: bool, column: i32, row: i32) -> IVec2 {
    match multisampled {
        true => IVec2::new(2 * column - (row & 1), 2 * row + (column & 1)),
        false => IVec2::new(column, row),
    }
}

/// One edge function, divided by the subpixels in a step. From sample to sample it changes by whole
/// multiples of that, so the quotient keeps its sign and needs fewer bits.
#[derive(Clone, Copy, Default)]
pub struct Edge {
    /// At the first sample. A sample is covered where this is not negative.
    pub value: i32,
    /// The change for each step to the right and down.
    pub slope: IVec2,
}

/// A triangle's inverse depth, in one lane or in eight.
#[derive(Clone, Copy, Default)]
pub struct DepthPlane<T> {
    pub at_first: T,
    /// The change for each step to the right and down.
    pub across: T,
    pub down: T,
    /// The closest corner's inverse depth. Rounding must not take a sample past it, or a bound that
    /// occlusion culling trusts would be wrong.
    pub nearest: T,
}

impl DepthPlane<f32> {
    /// The inverse depths this many steps from the first sample.
    #[inline(always)]
    pub fn at<S: Simd>(&self, x: F32s<S>, y: F32s<S>) -> F32s<S> {
        ((x * self.across + self.at_first) + y * self.down).at_most(self.nearest)
    }
}

/// A triangle, ready to be drawn in one tile.
#[derive(Clone, Copy, Default)]
pub struct Triangle {
    /// The column and the row of the first sample of its box, which is the first of a pixel.
    pub first: IVec2,
    /// The size of the box, in samples.
    pub size: IVec2,
    pub edges: [Edge; 3],
    pub depth: DepthPlane<f32>,
}

/// A triangle's inverse depths in one block.
#[derive(Clone, Copy)]
pub struct Block<S: Simd> {
    /// Where its first sample is in the tile's buffer.
    pub index: usize,
    /// Where a sample is not covered it is NaN, which fails every depth test.
    pub rows: [F32s<S>; BLOCK_HEIGHT],
}

/// `inv_depth` where no edge function is negative, and NaN elsewhere.
#[inline(always)]
pub fn where_covered<S: Simd>([a, b, c]: [I32s<S>; 3], inv_depth: F32s<S>) -> F32s<S> {
    (a | b | c).simd_lt(0).select(floats(a.simd, f32::NAN), inv_depth)
}

/// The top-left rule: a sample exactly on an edge belongs to the triangle to its right, or below it
/// if it is level. Other edges lose 1, which turns zero negative.
#[inline(always)]
fn is_top_left(slope: I64Vec2) -> bool {
    slope.x > 0 || (slope.x == 0 && slope.y > 0)
}

/// In each lane, the whole numbers from `start` up to but not including `end`.
#[derive(Clone, Copy)]
pub struct Ranges<S: Simd> {
    pub start: I32s<S>,
    pub end: I32s<S>,
}

impl Triangle {
    /// Triangle setup for any size, from snapped corners that go clockwise. `None` if the triangle
    /// misses the tile's samples.
    pub fn new(
        viewport: &TileViewport<'_>,
        corners: [IVec2; 3],
        inv_depth: [f32; 3],
    ) -> Option<Self> {
        let TileViewport { sample_bits, stagger, .. } = *viewport;
        let grid = &viewport.view.grid;
        let [a, b, c] = corners.map(|corner| corner - viewport.origin);
        let round_up = (1 << sample_bits) - 1;
        let first = ((a.min(b).min(c) - stagger + round_up) >> sample_bits).max(IVec2::ZERO);
        let end = (((a.max(b).max(c) + stagger) >> sample_bits) + 1).min(viewport.tile.size);
        if (end - first).min_element() <= 0 {
            return None;
        }
        let first = first >> grid.pixel_bits() << grid.pixel_bits();
        let size = end - first;
        let start = (first << sample_bits) + IVec2::new(stagger, -stagger);
        let [a, b, c] = [a, b, c].map(|corner| (corner - start).as_i64vec2());

        // The least and the greatest coordinates of the box's samples, in steps.
        let step_bits = step_bits(grid.multisampled);
        let sway = i64::from(grid.multisampled);
        let low = I64Vec2::new(-sway, 0);
        let high = ((size - 1) << grid.pixel_bits()).as_i64vec2() + I64Vec2::new(0, sway);
        let mut edges = [Edge::default(); 3];
        for (edge, [from, to]) in edges.iter_mut().zip([[a, b], [b, c], [c, a]]) {
            let slope = (to - from).perp();
            let value = (-slope.dot(from) - i64::from(!is_top_left(slope))) >> step_bits;
            if value + (slope * low).max(slope * high).element_sum() < 0 {
                return None;
            }
            // An edge that crosses the box is near enough to fit 32 bits. Any other only has to stay
            // positive, and end the box where a block reaches past it.
            let room = (slope.abs().element_sum() * BLOCK_WIDTH as i64) << sway;
            if value + (slope * low).min(slope * high).element_sum() < room {
                *edge = Edge { value: value as i32, slope: slope.as_ivec2() };
            }
        }

        let [at_a, at_b, at_c] = inv_depth.map(f64::from);
        let ab = (b - a).as_dvec2();
        let ac = (c - a).as_dvec2();
        let slope = (ab.perp() * (at_c - at_a) - ac.perp() * (at_b - at_a)) / ab.perp_dot(ac);
        let step = slope * f64::from(1 << step_bits);
        let depth = DepthPlane {
            at_first: (at_a - slope.dot(a.as_dvec2())) as f32,
            across: step.x as f32,
            down: step.y as f32,
            nearest: at_a.max(at_b).max(at_c) as f32,
        };
        Some(Self { first, size, edges, depth })
    }

    /// Whether no edge comes near its box, so that it covers all of that.
    #[inline(always)]
    pub fn fills_box(&self) -> bool {
        self.edges.iter().all(|edge| edge.slope == IVec2::ZERO)
    }

    /// Walks the blocks of the triangle's box, strip by upright strip, less those that an edge rules out.
    #[inline(always)]
    pub fn walk<S: Simd, const MULTISAMPLED: bool>(
        &self,
        simd: S,
        mut visit: impl FnMut(Block<S>),
    ) {
        let Self { first, size, edges, depth } = *self;
        let strips = (size.x as usize).div_ceil(BLOCK_WIDTH).min(LANES);
        let rows = match strips > 2 {
            true => self.rows_of_strips::<S, MULTISAMPLED>(simd),
            false => Ranges { start: ints(simd, 0), end: ints(simd, size.y) },
        };
        let pitch = 1 + i32::from(MULTISAMPLED);
        // What the edge functions change by on the way down from an even row, and from an odd one.
        let down = each!(row in 2 => {
            let step = steps_to(MULTISAMPLED, 0, row as i32 + 1) - steps_to(MULTISAMPLED, 0, row as i32);
            each!(k in 3 => ints(simd, edges[k].slope.dot(step)))
        });
        for strip in 0..strips {
            let corner = IVec2::new((strip * BLOCK_WIDTH) as i32, rows.start[strip]);
            let [x, y] = each!(axis in 2 => {
                let steps = each!(lane in LANES => steps_to(MULTISAMPLED, lane as i32, 0)[axis]);
                I32s::load_array(simd, steps) + corner[axis] * pitch
            });
            let mut values =
                each!(k in 3 => x * edges[k].slope.x + y * edges[k].slope.y + edges[k].value);
            let x: [F32s<S>; 2] =
                each!(row in 2 => (x + steps_to(MULTISAMPLED, 0, row as i32).x).to_float());
            let mut y: F32s<S> = y.to_float();
            let mut index = (first.y + corner.y) as usize * STRIDE + (first.x + corner.x) as usize;
            for _ in (corner.y..rows.end[strip]).step_by(BLOCK_HEIGHT) {
                let rows = each!(row in 4 => {
                    let inv_depth = where_covered(values, depth.at(x[row % 2], y));
                    values = each!(k in 3 => values[k] + down[row % 2][k]);
                    y += pitch as f32;
                    inv_depth
                });
                visit(Block { index, rows });
                index += BLOCK_HEIGHT * STRIDE;
            }
        }
    }

    /// For each upright strip of blocks, the rows in which it may have coverage.
    #[inline(always)]
    fn rows_of_strips<S: Simd, const MULTISAMPLED: bool>(&self, simd: S) -> Ranges<S> {
        let height = self.size.y as f32;
        let bits = u32::from(MULTISAMPLED);
        let mut top = floats(simd, 0.0);
        let mut bottom = floats(simd, height);
        for Edge { value, slope } in self.edges {
            // The edge is most generous in the strip's first or last column.
            let side = if slope.x > 0 { BLOCK_WIDTH as i32 - 1 } else { 0 };
            let column = lane_numbers(simd) * BLOCK_WIDTH as i32 + side;
            let slack = 1 + if MULTISAMPLED { slope.x.abs() + slope.y.abs() } else { 0 };
            let most: F32s<S> = ((column << bits) * slope.x + value + slack).to_float();
            let crossing = most / -((slope.y << bits) as f32);
            match slope.y.signum() {
                1 => top = top.at_least(crossing - 0.5),
                -1 => bottom = bottom.at_most(crossing + 1.5),
                _ => bottom = most.simd_lt(0.0).select(floats(simd, 0.0), bottom),
            }
        }
        let top: I32s<S> = top.at_most(height).to_int();
        Ranges { start: top >> bits << bits, end: bottom.at_least(0.0).to_int() }
    }
}
