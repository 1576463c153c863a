//! The occlusion mask: a bit for each sample of a tile where something further back could still show.
//! It is a kind of hierarchical Z with one depth, as in Hasselgren, Andersson and Akenine-Möller, "Masked
//! Software Occlusion Culling" (2016).

use super::buffer::VisibilityBuffer;
use crate::raster::cull::bins::Rect;
use crate::raster::grid::{STRIDE, TILE, TILE_BITS};
use crate::simd::*;

const SIDE: usize = TILE as usize;

/// A quick first test for occlusion. Going out of date only makes it let more through.
pub struct OcclusionMask {
    /// At `[k][y]`, the unoccluded columns of the 2ᵏ rows from `y`. Two entries cover any run of rows.
    rows: [[u64; SIDE]; TILE_BITS as usize + 1],
}

impl Default for OcclusionMask {
    fn default() -> Self {
        Self { rows: [[0; SIDE]; TILE_BITS as usize + 1] }
    }
}

impl OcclusionMask {
    /// Finds the samples that are no closer than `nearest`.
    #[inline(never)]
    #[simd]
    pub fn update<S: Simd>(&mut self, simd: S, buffer: &VisibilityBuffer, nearest: f32) {
        self.rows[0] = [0; SIDE];
        for (y, bits) in self.rows[0].iter_mut().enumerate().take(buffer.size.y as usize) {
            let row = &buffer.inv_depth[y * STRIDE..][..SIDE];
            *bits = u64::from_le_bytes(each!(strip in LANES => {
                load_floats(simd, row, strip * LANES).simd_le(nearest).to_bitmask() as u8
            }));
        }
        for level in 0..TILE_BITS as usize {
            for y in 0..SIDE + 1 - (2 << level) {
                self.rows[level + 1][y] = self.rows[level][y] | self.rows[level][y + (1 << level)];
            }
        }
    }

    pub fn hides_all(&self) -> bool {
        self.rows[TILE_BITS as usize][0] == 0
    }

    #[inline(always)]
    pub fn hides(&self, Rect { left, top, right, bottom }: Rect) -> bool {
        let top = usize::from(top);
        let end = usize::from(bottom) + 1;
        let level = ((end - top) | 1).ilog2().min(TILE_BITS) as usize;
        let bits = self.rows[level][top % SIDE] | self.rows[level][(end - (1 << level)) % SIDE];
        (bits >> left).trailing_zeros() > u32::from(right - left)
    }
}
