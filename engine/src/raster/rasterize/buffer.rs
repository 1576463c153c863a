//! The depth test, and a tile's visibility buffer: Burns and Hunt, "The Visibility Buffer: A
//! Cache-Friendly Approach to Deferred Shading" (2013). Each sample holds an inverse depth and the ID of
//! the triangle that is seen there.

use glam::IVec2;

use super::primitives::{BACKGROUND, TieBreaker};
use crate::raster::cull::bins::Rect;
use crate::raster::geometry::triangle::{BLOCK_HEIGHT, BLOCK_WIDTH, Block, Triangle};
use crate::raster::geometry::viewport::TileViewport;
use crate::raster::grid::{BUFFER_LEN, SPAN, STRIDE, TILE};
use crate::simd::*;

/// From a block's first sample to just past its last.
const BLOCK_LEN: usize = (BLOCK_HEIGHT - 1) * STRIDE + BLOCK_WIDTH;

/// The inverse depths of a whole tile, row after row.
pub type TileDepths = [f32; (TILE * TILE) as usize];

#[repr(C, align(64))]
pub struct VisibilityBuffer {
    /// Outside the tile this is infinite, so nothing is ever drawn there.
    pub inv_depth: [f32; BUFFER_LEN],
    pub ids: [i32; BUFFER_LEN],
    /// In samples.
    pub size: IVec2,
    pub multisampled: bool,
    /// Whether IDs are left as they are, as for a shadow map.
    pub depth_only: bool,
}

impl Default for VisibilityBuffer {
    fn default() -> Self {
        Self {
            inv_depth: [f32::INFINITY; _],
            ids: [BACKGROUND; _],
            size: IVec2::ZERO,
            multisampled: false,
            depth_only: false,
        }
    }
}

impl VisibilityBuffer {
    /// Starts a tile. Clearing to the far plane's inverse depth is all that far clipping takes.
    #[inline(always)]
    pub fn clear<S: Simd>(&mut self, simd: S, viewport: &TileViewport<'_>, depth_only: bool) {
        let TileViewport { view, tile, .. } = *viewport;
        let rows = self.size.y.max(tile.size.y) as usize;
        let far = floats(simd, view.inv_depth(view.projection.far));
        let outside = floats(simd, f32::INFINITY);
        let row = each!(span in LANES => {
            (lane_numbers(simd) + (span * SPAN) as i32).simd_lt(tile.size.x).select(far, outside)
        });
        for (y, depths) in self.inv_depth.as_chunks_mut::<STRIDE>().0[..rows].iter_mut().enumerate()
        {
            let row = if y < tile.size.y as usize { row } else { [outside; LANES] };
            each!(span in LANES => store_floats(row[span], depths, span * SPAN));
        }
        if !depth_only {
            for ids in &mut self.ids.as_chunks_mut::<STRIDE>().0[..rows] {
                each!(span in LANES => store_ints(ints(simd, BACKGROUND), ids, span * SPAN));
            }
        }
        const { assert!(LANES * SPAN == TILE as usize) };
        self.size = tile.size;
        self.multisampled = view.grid.multisampled;
        self.depth_only = depth_only;
    }

    /// Starts a whole tile that holds depth alone, with something drawn in it already.
    #[inline(always)]
    pub fn load_depths<S: Simd>(
        &mut self,
        simd: S,
        viewport: &TileViewport<'_>,
        depths: &TileDepths,
    ) {
        let far = viewport.view.inv_depth(viewport.view.projection.far);
        let rows = self.inv_depth.as_chunks_mut::<STRIDE>().0;
        for (to, from) in rows.iter_mut().zip(depths.as_chunks::<{ TILE as usize }>().0) {
            each!(span in LANES => store_floats(load_floats(simd, from, span * SPAN).at_least(far), to, span * SPAN));
        }
        self.size = IVec2::splat(TILE);
        self.multisampled = false;
        self.depth_only = true;
    }

    /// Copies the depths of a whole tile.
    #[simd]
    pub fn store_depths<S: Simd>(&self, simd: S, depths: &mut TileDepths) {
        let rows = self.inv_depth.as_chunks::<STRIDE>().0;
        for (to, from) in depths.as_chunks_mut::<{ TILE as usize }>().0.iter_mut().zip(rows) {
            each!(span in LANES => store_floats(load_floats(simd, from, span * SPAN), to, span * SPAN));
        }
    }

    /// Samples in each pixel.
    #[inline(always)]
    pub fn sample_count(&self) -> usize {
        if self.multisampled { 4 } else { 1 }
    }

    /// The tile's size in pixels.
    #[inline(always)]
    pub fn pixels(&self) -> IVec2 {
        self.size >> u32::from(self.multisampled)
    }

    /// The ID at the first sample of a pixel.
    #[inline(always)]
    pub fn first_id_at(&self, x: usize, y: usize) -> i32 {
        self.ids[(y * STRIDE + x) << u32::from(self.multisampled)]
    }

    /// Whether every sample of the span from `(x, y)` has this ID.
    #[inline(always)]
    pub fn shows_only<S: Simd>(&self, simd: S, x: usize, y: usize, id: i32) -> bool {
        if !self.multisampled {
            return load_ints(simd, &self.ids, y * STRIDE + x).simd_eq(id).all_true();
        }
        let rows = &self.ids[2 * (y * STRIDE + x)..][..STRIDE + 2 * SPAN];
        let [a, b, c, d] =
            each!(k in 4 => load_ints(simd, rows, k / 2 * STRIDE + k % 2 * SPAN).simd_eq(id));
        (a & b & c & d).all_true()
    }

    /// The IDs at each sample of the span from `(x, y)`. A lone sample is given four times.
    #[inline(always)]
    pub fn ids_at<S: Simd>(&self, simd: S, x: usize, y: usize) -> [I32s<S>; 4] {
        if !self.multisampled {
            return [load_ints(simd, &self.ids, y * STRIDE + x); 4];
        }
        by_sample(simd, &self.ids, x, y)
    }

    /// The inverse depths at each sample of the span from `(x, y)`. A lone sample is given four times.
    #[inline(always)]
    pub fn inv_depths_at<S: Simd>(&self, simd: S, x: usize, y: usize) -> [F32s<S>; 4] {
        if !self.multisampled {
            return [load_floats(simd, &self.inv_depth, y * STRIDE + x); 4];
        }
        let bits = by_sample(simd, bytemuck::cast_slice(&self.inv_depth), x, y);
        each!(sample in 4 => bits[sample].bitcast())
    }

    /// The occlusion test: whether every sample in `rect` is already closer than `nearest`. A tie is
    /// not hidden, because it might win.
    #[inline(always)]
    pub fn hides<S: Simd>(&self, simd: S, rect: Rect, nearest: f32) -> bool {
        let corner = usize::from(rect.top) * STRIDE + usize::from(rect.left);
        let last_column = usize::from(rect.right - rect.left);
        let last_row = usize::from(rect.bottom - rect.top);
        if last_column < LANES && last_row < LANES {
            return self.hides_square(simd, corner, last_column, last_row, nearest);
        }
        for y in (0..last_row + 1).step_by(LANES) {
            for x in (0..last_column + 1).step_by(LANES) {
                let columns = (last_column - x).min(LANES - 1);
                if !self.hides_square(simd, corner + y * STRIDE + x, columns, last_row - y, nearest)
                {
                    return false;
                }
            }
        }
        true
    }

    /// The occlusion test for up to eight by eight samples.
    #[inline(always)]
    fn hides_square<S: Simd>(
        &self,
        simd: S,
        corner: usize,
        last_column: usize,
        last_row: usize,
        nearest: f32,
    ) -> bool {
        // Two blocks, or three rows, cover it all. They may overlap.
        let furthest = if last_row >= BLOCK_HEIGHT - 1 {
            let lower = corner + (last_row.min(LANES - 1) - (BLOCK_HEIGHT - 1)) * STRIDE;
            self.furthest_in_block(simd, corner).at_most(self.furthest_in_block(simd, lower))
        } else {
            let [a, b, c] = each!(k in 3 => load_floats(simd, &self.inv_depth, corner + k * last_row / 2 * STRIDE));
            a.at_most(b).at_most(c)
        };
        furthest.simd_le(nearest).to_bitmask().trailing_zeros() as usize > last_column
    }

    /// The inverse depths of the block at `index`.
    #[inline(always)]
    fn block<S: Simd>(&self, simd: S, index: usize) -> [F32s<S>; BLOCK_HEIGHT] {
        let depths = &self.inv_depth[index..index + BLOCK_LEN];
        each!(row in 4 => load_floats(simd, depths, row * STRIDE))
    }

    /// The least inverse depth in each column of the block at `index`.
    #[inline(always)]
    pub fn furthest_in_block<S: Simd>(&self, simd: S, index: usize) -> F32s<S> {
        let [a, b, c, d] = self.block(simd, index);
        a.at_most(b).at_most(c).at_most(d)
    }

    /// Whether the blocks over a triangle's box are all closer than any of it.
    #[inline(always)]
    pub fn hides_triangle<S: Simd>(
        &self,
        simd: S,
        &Triangle { first, size, depth, .. }: &Triangle,
    ) -> bool {
        let corner = first.y as usize * STRIDE + first.x as usize;
        for y in (0..size.y as usize).step_by(BLOCK_HEIGHT) {
            for x in (0..size.x as usize).step_by(BLOCK_WIDTH) {
                if self
                    .furthest_in_block(simd, corner + y * STRIDE + x)
                    .simd_le(depth.nearest)
                    .any_true()
                {
                    return false;
                }
            }
        }
        true
    }

    /// For each row of a block, where it is at least as close as what is there.
    #[inline(always)]
    pub fn in_front<S: Simd>(&self, block: &Block<S>) -> [Mask<S>; BLOCK_HEIGHT] {
        let old = self.block(block.rows[0].simd, block.index);
        each!(row in 4 => block.rows[row].simd_ge(old[row]))
    }

    #[inline(always)]
    pub fn draw_triangle<S: Simd, const MULTISAMPLED: bool>(
        &mut self,
        simd: S,
        triangle: &Triangle,
        id: i32,
        wins_tie: TieBreaker<'_>,
    ) {
        if triangle.fills_box() {
            // The compiler sees that these edges change nothing, and leaves them out.
            let whole = Triangle { edges: Default::default(), ..*triangle };
            return whole.walk::<S, MULTISAMPLED>(
                simd,
                #[inline(always)]
                |block| self.draw_rows(block.index, block.rows, id, wins_tie),
            );
        }
        triangle.walk::<S, MULTISAMPLED>(
            simd,
            #[inline(always)]
            |block| self.draw_rows(block.index, block.rows, id, wins_tie),
        );
    }

    /// The depth test, for rows of a block that lie under each other from `index`.
    #[inline(always)]
    pub fn draw_rows<S: Simd, const ROWS: usize>(
        &mut self,
        index: usize,
        new: [F32s<S>; ROWS],
        id: i32,
        wins_tie: TieBreaker<'_>,
    ) {
        let simd = new[0].simd;
        let area = index..index + (ROWS - 1) * STRIDE + BLOCK_WIDTH;
        let depths = &mut self.inv_depth[area.clone()];
        let mut old = new;
        for row in 0..ROWS {
            old[row] = load_floats(simd, depths, row * STRIDE);
            store_floats(new[row].at_least(old[row]), depths, row * STRIDE);
        }
        if self.depth_only {
            return;
        }
        let ids = &mut self.ids[area];
        let mut any_tie = Mask::splat(simd, false);
        for row in 0..ROWS {
            let wins = new[row].simd_gt(old[row]);
            let winners = wins.select(ints(simd, id), load_ints(simd, ids, row * STRIDE));
            store_ints(winners, ids, row * STRIDE);
            any_tie |= new[row].simd_eq(old[row]);
        }
        if any_tie.any_true() {
            // Where the triangle won outright it now ties with itself, which changes nothing.
            for row in 0..ROWS {
                let ties = new[row].simd_eq(load_floats(simd, depths, row * STRIDE));
                break_ties(&mut ids[row * STRIDE..], ties.to_bitmask(), id, wins_tie);
            }
        }
    }

    /// The depth test for one sample.
    #[inline(always)]
    pub fn draw_sample(&mut self, index: usize, inv_depth: f32, id: i32, wins_tie: TieBreaker<'_>) {
        let old = self.inv_depth[index];
        let winner = &mut self.ids[index];
        self.inv_depth[index] = if inv_depth > old { inv_depth } else { old };
        *winner = std::hint::select_unpredictable(inv_depth > old, id, *winner);
        if inv_depth.to_bits() == old.to_bits() {
            break_ties(std::slice::from_mut(winner), u64::from(!self.depth_only), id, wins_tie);
        }
    }
}

/// Given the IDs at each sample of eight pixels: where each shows a triangle that no earlier one does. A
/// triangle is shaded once in a pixel, for that sample.
#[inline(always)]
pub fn first_of_their_triangles<S: Simd>(ids: [I32s<S>; 4]) -> [Mask<S>; 4] {
    each!(sample in 4 => {
        let mut is_known = ids[sample].simd_eq(BACKGROUND);
        for earlier in 0..sample {
            is_known |= ids[sample].simd_eq(ids[earlier]);
        }
        !is_known
    })
}

/// What each of the four samples of the span from `(x, y)` holds.
#[inline(always)]
fn by_sample<S: Simd>(simd: S, list: &[i32], x: usize, y: usize) -> [I32s<S>; 4] {
    let rows = &list[2 * (y * STRIDE + x)..][..STRIDE + 2 * SPAN];
    let (a, b) = load_ints(simd, rows, 0).deinterleave(load_ints(simd, rows, SPAN));
    let (c, d) = load_ints(simd, rows, STRIDE).deinterleave(load_ints(simd, rows, STRIDE + SPAN));
    [a, b, c, d]
}

#[cold]
#[inline(never)]
fn break_ties(ids: &mut [i32], ties: u64, id: i32, wins_tie: TieBreaker<'_>) {
    for lane in set_bits(ties) {
        if ids[lane] != id && wins_tie(id, ids[lane]) {
            ids[lane] = id;
        }
    }
}
