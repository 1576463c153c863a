//! A picture with one texel for every 2x2 pixels of a view.

use glam::IVec2;

use crate::simd::*;

/// Its rows and columns go on for a margin on all sides, so that no filter has to look for an edge.
#[derive(Default)]
pub struct HalfImage {
    size: IVec2,
    margin: usize,
    pub stride: usize,
    pub texels: Vec<f32>,
}

impl HalfImage {
    /// Makes it fit a view of these `pixels`. If that changes it, it is all `blank`.
    pub fn fit(&mut self, pixels: IVec2, margin: usize, blank: f32) {
        let size = (pixels + 1) / 2;
        if size != self.size || margin != self.margin {
            self.size = size;
            self.margin = margin;
            self.stride = (size.x as usize).next_multiple_of(LANES) + 2 * margin;
            self.texels.clear();
            self.texels.resize(self.stride * (size.y as usize + 2 * margin), blank);
        }
    }

    #[inline(always)]
    pub fn index(&self, x: usize, y: usize) -> usize {
        (y + self.margin) * self.stride + x + self.margin
    }

    /// Its rows in bands of this many. Each band starts at its first texel.
    pub fn bands(&mut self, rows: usize) -> impl Iterator<Item = &mut [f32]> + Send {
        let inside = self.index(0, 0)..self.index(0, self.size.y as usize);
        self.texels[inside].chunks_mut(rows * self.stride)
    }
}
