//! Small triangles, block by block. Each triangle's box is cut into *bands* as high as a block. The edges
//! trim each band to the columns that it may cover, and blocks are laid along what is left:
//!
//! ```text
//!     [######..]              A long diagonal triangle
//!         [.######.]          takes one block in each band,
//!              [..#####.]     however wide its box is.
//! ```

use super::queue::CHUNK;
use super::setup::Triangles;
use crate::raster::geometry::triangle::{
    BLOCK_HEIGHT, BLOCK_WIDTH, Block, DepthPlane, steps_to, where_covered,
};
use crate::raster::grid::{STRIDE, TILE};
use crate::raster::rasterize::buffer::VisibilityBuffer;
use crate::raster::rasterize::primitives::TieBreaker;
use crate::simd::*;

/// Room for the blocks of a chunk whose every triangle covers the tile.
const ROOM: usize = CHUNK * (TILE * TILE) as usize / (BLOCK_WIDTH * BLOCK_HEIGHT) + 2 * LANES;
/// In columns. Far more than the rounding of where an edge crosses a band.
const MARGIN: f32 = 0.01;

/// A number for each triangle of a chunk. A byte can name none that is out of range.
type ByTriangle<T> = [T; 256];

/// The triangles of a chunk once they are set up, and the blocks that they may cover.
pub struct BlockList {
    values: [ByTriangle<i32>; 3],
    /// Each edge's slope to the right in the low 16 bits, and its slope down in the high ones.
    slopes: [ByTriangle<i32>; 3],
    depth: DepthPlane<ByTriangle<f32>>,
    /// What the depth changes by from a block's first row to each of the others.
    to_rows: [ByTriangle<f32>; BLOCK_HEIGHT - 1],
    ids: ByTriangle<i32>,
    /// Four bytes each. From the lowest: the block's first column in its triangle's box, its band's
    /// last column, its first row, and its triangle.
    blocks: [i32; ROOM],
    /// Where each block's first sample is in the tile's buffer.
    indices: [i32; ROOM],
    count: usize,
}

impl Default for BlockList {
    fn default() -> Self {
        let zeros = [0.0; _];
        Self {
            values: [[0; _]; 3],
            slopes: [[0; _]; 3],
            depth: DepthPlane { at_first: zeros, across: zeros, down: zeros, nearest: zeros },
            to_rows: [zeros; _],
            ids: [0; _],
            blocks: [0; _],
            indices: [0; _],
            count: 0,
        }
    }
}

impl BlockList {
    /// Keeps eight triangles under the numbers from `first`, and lists the first block in each band of
    /// the `chosen` ones.
    #[inline(always)]
    pub fn add<S: Simd, const MULTISAMPLED: bool>(
        &mut self,
        triangles: &Triangles<S>,
        ids: I32s<S>,
        first: usize,
        chosen: Mask<S>,
    ) {
        let simd = ids.simd;
        self.keep::<S, MULTISAMPLED>(triangles, ids, first);
        let [last_column, last_row] = triangles.last;
        let is_wide = (chosen & last_column.simd_ge(BLOCK_WIDTH as i32)).any_true();
        let mut bands = if is_wide { Some(Bands::new::<MULTISAMPLED>(triangles)) } else { None };
        let mut row_and_triangle = (lane_numbers(simd) + first as i32) << 24;
        let mut row_index = triangles.indices();
        let mut rows_left = chosen.select(last_row + 1, ints(simd, 0));
        let mut count = self.count;
        loop {
            let has_band = rows_left.simd_gt(0);
            if !has_band.any_true() {
                break;
            }
            let [left, right] = match &mut bands {
                Some(bands) => bands.next_columns(),
                None => [ints(simd, 0), last_column],
            };
            let compress = Compress::new(simd, has_band & left.simd_le(right));
            compress.ints(left | right << 8 | row_and_triangle, &mut self.blocks, count);
            compress.ints(row_index + left, &mut self.indices, count);
            count += compress.count;
            row_index += (BLOCK_HEIGHT * STRIDE) as i32;
            row_and_triangle += (BLOCK_HEIGHT as i32) << 16;
            rows_left -= BLOCK_HEIGHT as i32;
        }
        self.count = count;
    }

    #[inline(always)]
    fn keep<S: Simd, const MULTISAMPLED: bool>(
        &mut self,
        triangles: &Triangles<S>,
        ids: I32s<S>,
        at: usize,
    ) {
        store_ints(ids, &mut self.ids, at);
        each!(k in 3 => {
            let [across, down] = triangles.slopes[k];
            store_ints(triangles.values[k], &mut self.values[k], at);
            store_ints((across & 0xffff) | down << 16, &mut self.slopes[k], at);
        });
        store_floats(triangles.depth.at_first, &mut self.depth.at_first, at);
        store_floats(triangles.depth.across, &mut self.depth.across, at);
        store_floats(triangles.depth.down, &mut self.depth.down, at);
        store_floats(triangles.depth.nearest, &mut self.depth.nearest, at);
        each!(k in 3 => {
            let offset = steps_to(MULTISAMPLED, 0, k as i32 + 1).as_vec2();
            let down = triangles.depth.down * offset.y;
            let change = if MULTISAMPLED { down + triangles.depth.across * offset.x } else { down };
            store_floats(change, &mut self.to_rows[k], at);
        });
    }

    /// Draws and forgets the blocks.
    #[inline(never)]
    #[simd]
    pub fn draw<S: Simd, const MULTISAMPLED: bool>(
        &mut self,
        simd: S,
        mostly_hidden: bool,
        buffer: &mut VisibilityBuffer,
        wins_tie: TieBreaker<'_>,
    ) {
        self.fill_bands(simd);
        // With four samples a pixel there are so many blocks that the quick test pays for front faces too.
        if mostly_hidden || MULTISAMPLED {
            self.drop_plainly_hidden(simd, buffer);
        }
        if mostly_hidden {
            self.drop_hidden::<S, MULTISAMPLED>(simd, buffer);
        }
        let count = std::mem::take(&mut self.count).min(ROOM);
        for (&block, &index) in self.blocks[..count].iter().zip(&self.indices) {
            let rows = self.rasterize::<S, MULTISAMPLED>(simd, block);
            buffer.draw_rows(index as u32 as usize, rows, self.ids[triangle_of(block)], wins_tie);
        }
    }

    /// After each block that does not reach the end of its band, lists the next.
    #[inline(always)]
    fn fill_bands<S: Simd>(&mut self, simd: S) {
        let mut count = self.count;
        let mut at = 0;
        while at < count {
            let present = (count - at).min(LANES);
            let next = load_ints(simd, &self.blocks, at) + BLOCK_WIDTH as i32;
            let is_in_band = (next & 255).simd_le(next >> 8 & 255);
            let compress =
                Compress::new(simd, is_in_band & lane_numbers(simd).simd_lt(present as i32));
            compress.ints(
                load_ints(simd, &self.indices, at) + BLOCK_WIDTH as i32,
                &mut self.indices,
                count,
            );
            compress.ints(next, &mut self.blocks, count);
            count += compress.count;
            at += present;
        }
        self.count = count;
    }

    /// Drops the blocks in which every sample is closer than all of the triangle, which is quick to see.
    #[inline(always)]
    fn drop_plainly_hidden<S: Simd>(&mut self, simd: S, buffer: &VisibilityBuffer) {
        self.keep_if(
            #[inline(always)]
            |list, block, index| {
                buffer
                    .furthest_in_block(simd, index)
                    .simd_le(list.depth.nearest[triangle_of(block)])
                    .any_true()
            },
        );
    }

    /// Drops the blocks in which every sample fails the depth test.
    #[inline(always)]
    fn drop_hidden<S: Simd, const MULTISAMPLED: bool>(
        &mut self,
        simd: S,
        buffer: &VisibilityBuffer,
    ) {
        self.keep_if(
            #[inline(always)]
            |list, block, index| {
                let [a, b, c, d] = buffer.in_front(&Block {
                    index,
                    rows: list.rasterize::<S, MULTISAMPLED>(simd, block),
                });
                (a | b | c | d).any_true()
            },
        );
    }

    /// Keeps the blocks that pass a test, which is given each one and its index in the tile's buffer.
    #[inline(always)]
    fn keep_if(&mut self, passes: impl Fn(&Self, i32, usize) -> bool) {
        let mut kept = 0;
        for at in 0..self.count.min(ROOM) {
            let block = self.blocks[at];
            let index = self.indices[at];
            // Each is written, and kept only by being counted.
            self.blocks[kept] = block;
            self.indices[kept] = index;
            kept += usize::from(passes(self, block, index as u32 as usize));
        }
        self.count = kept;
    }

    /// The inverse depths of a block's rows, as [`Block`] has them.
    #[inline(always)]
    fn rasterize<S: Simd, const MULTISAMPLED: bool>(
        &self,
        simd: S,
        block: i32,
    ) -> [F32s<S>; BLOCK_HEIGHT] {
        let triangle = triangle_of(block);
        // Points and slopes are both pairs of 16 bits, so one instruction gives their dot product.
        let pair = |step: glam::IVec2| (step.x & 0xffff) | step.y << 16;
        let along_row = each!(lane in LANES => pair(steps_to(MULTISAMPLED, lane as i32, 0)));
        let corner = (ints(simd, block) & 0x00ff_00ff) << u32::from(MULTISAMPLED);
        let points = corner + I32s::load_array(simd, along_row);
        let slopes: [I16Pairs<S>; 3] =
            each!(k in 3 => ints(simd, self.slopes[k][triangle]).bitcast());
        let mut values = each!(k in 3 => {
            slopes[k].pairwise_dot_product(points.bitcast::<I16Pairs<S>>()) + self.values[k][triangle]
        });

        let across = floats(simd, self.depth.across[triangle]);
        let down = floats(simd, self.depth.down[triangle]);
        let x: F32s<S> = (points & 0xffff).to_float();
        let y: F32s<S> = (points >> 16).to_float();
        let first_row = (x * across + self.depth.at_first[triangle]) + y * down;
        each!(row in 4 => {
            let offset = steps_to(MULTISAMPLED, 0, row as i32);
            let mut inv_depth = first_row;
            if row > 0 {
                let step = offset - steps_to(MULTISAMPLED, 0, row as i32 - 1);
                let step: I16Pairs<S> = ints(simd, pair(step)).bitcast();
                values = each!(k in 3 => values[k] + slopes[k].pairwise_dot_product(step));
                inv_depth += self.to_rows[row.saturating_sub(1)][triangle];
            }
            where_covered(values, inv_depth.at_most(self.depth.nearest[triangle]))
        })
    }
}

#[inline(always)]
fn triangle_of(block: i32) -> usize {
    usize::from(block.to_le_bytes()[3])
}

/// Goes down the bands of eight triangles, and finds the columns that each may cover.
struct Bands<S: Simd> {
    /// Each edge function in the box's first column, in the band's row where it is greatest.
    values: [I32s<S>; 3],
    /// What they change by from one band to the next.
    down: [I32s<S>; 3],
    /// Turns a value into the column where the edge crosses, for an edge on the triangle's left and
    /// for one on its right. For any other it is NaN, which sets no limit.
    to_left_limit: [F32s<S>; 3],
    to_right_limit: [F32s<S>; 3],
    last_column: F32s<S>,
    /// Blocks start at the first sample of a pixel.
    pixel_bits: u32,
}

impl<S: Simd> Bands<S> {
    #[inline(always)]
    fn new<const MULTISAMPLED: bool>(triangles: &Triangles<S>) -> Self {
        let Triangles { values, slopes, last, .. } = triangles;
        let pixel_bits = u32::from(MULTISAMPLED);
        let lowest = steps_to(MULTISAMPLED, 1, BLOCK_HEIGHT as i32 - 1).y;
        let leftmost = steps_to(MULTISAMPLED, 0, 1).x;
        let no_limit = floats(last[0].simd, f32::NAN);
        let per_value = each!(k in 3 => -1.0 / (slopes[k][0] << pixel_bits).to_float::<F32s<S>>());
        Self {
            values: each!(k in 3 => {
                values[k] + slopes[k][1].max(0) * lowest + slopes[k][0].min(0) * leftmost
            }),
            down: each!(k in 3 => slopes[k][1] << (BLOCK_HEIGHT.ilog2() + pixel_bits)),
            to_left_limit: each!(k in 3 => slopes[k][0].simd_gt(0).select(per_value[k], no_limit)),
            to_right_limit: each!(k in 3 => slopes[k][0].simd_lt(0).select(per_value[k], no_limit)),
            last_column: last[0].to_float(),
            pixel_bits,
        }
    }

    /// The first and the last column of the next band.
    #[inline(always)]
    fn next_columns(&mut self) -> [I32s<S>; 2] {
        let mut left = floats(self.last_column.simd, 0.0);
        let mut right = self.last_column;
        each!(k in 3 => {
            let value: F32s<S> = self.values[k].to_float();
            left = (value * self.to_left_limit[k]).at_least(left);
            right = (value * self.to_right_limit[k]).at_most(right);
            self.values[k] += self.down[k];
        });
        let left: I32s<S> = (left.at_most(TILE as f32) + (1.0 - MARGIN)).to_int();
        let past_right: I32s<S> = (right.at_least(-1.0) + (1.0 + MARGIN)).to_int();
        [left >> self.pixel_bits << self.pixel_bits, past_right - 1]
    }
}
