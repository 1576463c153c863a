//! The smallest triangles are sampled one in each lane, as in Fatahalian et al., "Data-Parallel
//! Rasterization of Micropolygons with Defocus and Motion Blur" (2009). There is no multisampling here.

use super::queue::CHUNK;
use super::setup::Triangles;
use crate::raster::geometry::triangle::DepthPlane;
use crate::raster::grid::STRIDE;
use crate::raster::rasterize::buffer::VisibilityBuffer;
use crate::raster::rasterize::primitives::TieBreaker;
use crate::simd::*;

/// The box of a tiny triangle is at most this many samples a side.
const SIDE: usize = 4;
/// With fewer tiny triangles than this among eight, blocks are faster.
pub const FEWEST: usize = 5;
/// Room for all the samples of a chunk.
const ROOM: usize = CHUNK * SIDE * SIDE + LANES;

/// Samples that tiny triangles cover, on their way to the depth test.
pub struct TinyHits {
    indices: [i32; ROOM],
    inv_depth: [f32; ROOM],
    ids: [i32; ROOM],
    count: usize,
}

impl Default for TinyHits {
    fn default() -> Self {
        Self { indices: [0; ROOM], inv_depth: [0.0; ROOM], ids: [0; ROOM], count: 0 }
    }
}

impl TinyHits {
    /// Lists the samples that the `chosen` triangles cover.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, triangles: &Triangles<S>, ids: I32s<S>, chosen: Mask<S>) {
        let DepthPlane { at_first, across, down, nearest } = triangles.depth;
        let first_index = triangles.indices();
        let mut remaining = triangles.coverage() & chosen.to_vector();
        let mut count = self.count;
        // Each round takes one sample from every lane that has any left.
        loop {
            let busy = remaining.simd_gt(0);
            if !busy.any_true() {
                break;
            }
            let lowest_bit = remaining & -remaining;
            remaining ^= lowest_bit;
            let sample = floor_log2(lowest_bit.to_float());
            let x = sample & (SIDE as i32 - 1);
            let y = sample >> SIDE.ilog2();
            let inv_depth =
                (x.to_float::<F32s<S>>() * across + at_first) + y.to_float::<F32s<S>>() * down;

            let compress = Compress::new(ids.simd, busy);
            compress.ints(first_index + y * STRIDE as i32 + x, &mut self.indices, count);
            compress.floats(inv_depth.at_most(nearest), &mut self.inv_depth, count);
            compress.ints(ids, &mut self.ids, count);
            count += compress.count;
        }
        self.count = count;
    }

    /// Draws and forgets them.
    #[inline(always)]
    pub fn draw(&mut self, buffer: &mut VisibilityBuffer, wins_tie: TieBreaker<'_>) {
        for hit in 0..std::mem::take(&mut self.count).min(ROOM) {
            let index = self.indices[hit] as u32 as usize;
            buffer.draw_sample(index, self.inv_depth[hit], self.ids[hit], wins_tie);
        }
    }
}

impl<S: Simd> Triangles<S> {
    #[inline(always)]
    pub fn are_tiny(&self) -> Mask<S> {
        self.last[0].max(self.last[1]).simd_lt(SIDE as i32)
    }

    /// A bit for each sample of the square from the first, row by row, that is covered.
    #[inline(always)]
    fn coverage(&self) -> I32s<S> {
        let mut row = self.values;
        let mut outside = ints(row[0].simd, 0).cast_unsigned();
        for _ in 0..SIDE {
            let mut values = row;
            for _ in 0..SIDE {
                // Each sample's sign comes in at the top, and pushes the earlier ones down.
                let sign = (values[0] | values[1] | values[2]) & i32::MIN;
                outside = outside >> 1 | sign.cast_unsigned();
                values = each!(k in 3 => values[k] + self.slopes[k][0]);
            }
            row = each!(k in 3 => row[k] + self.slopes[k][1]);
        }
        (!outside >> (32 - (SIDE * SIDE) as u32)).cast_signed()
    }
}
