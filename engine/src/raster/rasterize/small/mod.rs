//! Triangle setup and rasterization for small triangles, eight at a time.
//!
//! Culling leaves few triangles in a packet, so the survivors of many packets [`queue`] up to fill the
//! lanes. The queue is then drawn in a few long loops, since a short loop for each triangle would end
//! where the processor cannot predict: [`setup`] finds their edge functions, and either [`blocks`] or
//! [`tiny`] their samples.

mod blocks;
mod queue;
mod setup;
mod tiny;

use self::blocks::BlockList;
use self::queue::CHUNK;
pub use self::queue::{BackFaces, Chunk, FrontFaces};
use self::setup::Triangles;
use self::tiny::TinyHits;
use super::buffer::VisibilityBuffer;
use super::primitives::TieBreaker;
use crate::raster::geometry::setup::SetUpTriangle;
use crate::raster::geometry::viewport::TileViewport;
use crate::raster::view::ScreenVertices;
use crate::simd::*;

/// One worker's memory for drawing chunks.
#[derive(Default)]
pub struct SmallRasterizer {
    blocks: BlockList,
    hits: TinyHits,
}

impl SmallRasterizer {
    /// Draws a chunk. If it is `mostly_hidden`, each block is first held against the depth buffer.
    #[inline(never)]
    #[simd]
    pub fn draw<S: Simd, const MULTISAMPLED: bool>(
        &mut self,
        simd: S,
        viewport: &TileViewport<'_>,
        chunk: &Chunk<'_>,
        mostly_hidden: bool,
        buffer: &mut VisibilityBuffer,
        wins_tie: TieBreaker<'_>,
    ) {
        for group in 0..chunk.count.min(CHUNK).div_ceil(LANES) {
            let start = group * LANES;
            let corners = each!(corner in 3 => ScreenVertices {
                x: load_ints(simd, chunk.x[corner], start),
                y: load_ints(simd, chunk.y[corner], start),
                inv_depth: load_floats(simd, chunk.inv_depth[corner], start),
            });
            let triangles = Triangles::new::<MULTISAMPLED>(viewport, &corners);
            let ids = load_ints(simd, chunk.ids, start);
            let mut remaining = lane_numbers(simd).simd_lt((chunk.count - start) as i32);
            // Both ways give the same bits. Lanes pay only when enough of them are busy.
            let tiny = remaining & triangles.are_tiny();
            if !MULTISAMPLED && count_true(tiny) >= tiny::FEWEST {
                self.hits.add(&triangles, ids, tiny);
                remaining &= !tiny;
            }
            if remaining.any_true() {
                self.blocks.add::<S, MULTISAMPLED>(&triangles, ids, start, remaining);
            }
        }
        self.hits.draw(buffer, wins_tie);
        self.blocks.draw::<S, MULTISAMPLED>(simd, mostly_hidden, buffer, wins_tie);
    }
}

/// Adds the `chosen` triangles to `list`, with IDs from `first_id`.
#[inline(always)]
pub fn set_up<S: Simd>(
    viewport: &TileViewport<'_>,
    corners: &[ScreenVertices<S>; 3],
    chosen: Mask<S>,
    first_id: i32,
    list: &mut Vec<SetUpTriangle>,
) {
    let triangles = match viewport.view.grid.multisampled {
        true => Triangles::new::<true>(viewport, corners),
        false => Triangles::new::<false>(viewport, corners),
    };
    for lane in true_lanes(chosen) {
        list.push(SetUpTriangle { triangle: triangles.lane(lane), id: first_id + lane as i32 });
    }
}
