//! Naming the samples of a tile by pixel and number.
//!
//! The rasterizer keeps a pixel's four samples side by side. Shading wants the same sample of eight
//! pixels in a row, so its buffers give each of the four a quarter of their rows and columns:
//!
//! ```text
//!     index:  a b a b      slot:  a a b b
//!             c d c d             a a b b
//!             a b a b             c c d d
//!             c d c d             c c d d
//! ```

use crate::raster::grid::{FOUR_SAMPLES, STRIDE, SUBPIXELS, TILE, TILE_BITS};
use crate::simd::*;

/// The side of a quarter.
const HALF: usize = TILE as usize / 2;

/// The slot of each sample of a tile's first pixel.
pub const SAMPLE_SLOTS: [usize; 4] = [0, HALF, HALF * STRIDE, HALF * STRIDE + HALF];

/// Eight samples. Each has its slot's column in its lowest byte, and its slot's row in the next.
#[derive(Clone, Copy)]
pub struct SampleCoords<S: Simd>(pub I32s<S>);

/// One of [`SampleCoords`].
#[inline(always)]
pub fn coord(x: usize, y: usize, sample: usize) -> i32 {
    ((x + sample % 2 * HALF) | (y + sample / 2 * HALF) << 8) as i32
}

/// The slot of one of [`SampleCoords`].
#[inline(always)]
pub fn slot_of(coord: i32) -> usize {
    let [column, row, ..] = coord.to_le_bytes();
    usize::from(row) * STRIDE + usize::from(column)
}

impl<S: Simd> SampleCoords<S> {
    /// The span that starts at `first`.
    #[inline(always)]
    pub fn span(simd: S, first: i32) -> Self {
        Self(lane_numbers(simd) + first)
    }

    /// Moves the first samples of pixels to the samples with these numbers.
    #[inline(always)]
    pub fn with_samples(self, samples: I32s<S>) -> Self {
        Self(self.0 + ((samples & 1) | (samples >> 1) << 8) * HALF as i32)
    }

    #[inline(always)]
    pub fn slots(self) -> I32s<S> {
        let [column, row] = self.columns_and_rows();
        row * STRIDE as i32 + column
    }

    /// The slot of the first sample of each one's pixel.
    #[inline(always)]
    pub fn first_samples(self, multisampled: bool) -> Self {
        let within_quarter = (HALF as i32 - 1) * 0x101;
        if multisampled { Self(self.0 & within_quarter) } else { self }
    }

    /// The columns and the rows of their pixels.
    #[inline(always)]
    pub fn pixels(self, multisampled: bool) -> [F32s<S>; 2] {
        let pixels = self.first_samples(multisampled).columns_and_rows();
        each!(axis in 2 => pixels[axis].to_float())
    }

    /// Pixels from the centre of the tile's first pixel to each sample.
    #[inline(always)]
    pub fn positions(self, multisampled: bool) -> [F32s<S>; 2] {
        let pixels = self.pixels(multisampled);
        if !multisampled {
            return pixels;
        }
        let [column, row] = self.columns_and_rows();
        let samples = column >> (TILE_BITS - 1) | (row >> (TILE_BITS - 1)) << 1;
        each!(axis in 2 => {
            let offsets = each!(lane in LANES => FOUR_SAMPLES[lane % 4][axis] as f32 / SUBPIXELS as f32);
            pixels[axis] + permute(F32s::load_array(self.0.simd, offsets), samples)
        })
    }

    #[inline(always)]
    fn columns_and_rows(self) -> [I32s<S>; 2] {
        [self.0 & 255, self.0 >> 8]
    }
}
