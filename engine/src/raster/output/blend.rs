//! Blending: the "over" of Porter and Duff, "Compositing Digital Images" (1984), in linear light.

use super::light_buffer::LightBuffer;
use crate::raster::grid::STRIDE;
use crate::raster::rasterize::coords::{SAMPLE_SLOTS, SampleCoords};
use crate::simd::*;

/// Eight fragments that are about to be blended in.
#[derive(Clone, Copy)]
pub struct Source<S: Simd> {
    /// What an alpha of 1 adds to each of [`LightBuffer::planes`].
    adds: [F32s<S>; 4],
    /// The fraction of what is there that it takes away.
    hides: [F32s<S>; 4],
}

impl<S: Simd> Source<S> {
    /// `light` must be within the buffer's headroom.
    #[inline(always)]
    pub fn new(light: Vec3s<S>, is_additive: bool) -> Self {
        let simd = light.x.simd;
        Self {
            adds: light.extend(floats(simd, 1.0)),
            hides: [floats(simd, f32::from(!is_additive)); 4],
        }
    }

    /// Lets a fraction of each channel through, as glass does. Where a picture has an alpha plane, the mean
    /// of those comes off its opacity.
    #[inline(always)]
    pub fn transmitting(mut self, transmittance: Vec3s<S>, has_alpha: bool) -> Self {
        let transmittance = transmittance.saturate();
        each!(k in 3 => self.hides[k] -= transmittance.axis(k));
        if has_alpha {
            self.hides[3] = (self.hides[0] + self.hides[1] + self.hides[2]) * (1.0 / 3.0);
            self.adds[3] = self.hides[3];
        }
        self
    }

    /// The blend equation, for one plane. An alpha of 0 changes nothing.
    #[inline(always)]
    fn over(&self, plane: usize, behind: F32s<S>, alpha: F32s<S>) -> F32s<S> {
        behind * (1.0 - self.hides[plane] * alpha) + self.adds[plane] * alpha
    }
}

impl LightBuffer {
    /// Blends into the eight slots from `slot`.
    #[inline(always)]
    pub fn blend<S: Simd>(&mut self, slot: usize, source: &Source<S>, alpha: F32s<S>) {
        let planes = self.planes();
        each!(k in 4 => {
            let behind = load_floats(alpha.simd, planes[k], slot);
            store_floats(source.over(k, behind, alpha), planes[k], slot);
        });
    }

    /// Blends into a multisampled span, with an alpha for each sample.
    #[inline(always)]
    pub fn blend_samples<S: Simd>(
        &mut self,
        x: usize,
        y: usize,
        source: &Source<S>,
        alphas: [F32s<S>; 4],
    ) {
        let [a, b, c, d] = alphas;
        if !(a.simd_eq(b) & a.simd_eq(c) & a.simd_eq(d)).all_true() {
            self.split(a.simd, x, y);
        }
        let samples = if self.light.split.contains(x, y) { 4 } else { 1 };
        for (alpha, offset) in alphas.into_iter().zip(SAMPLE_SLOTS).take(samples) {
            self.blend(y * STRIDE + x + offset, source, alpha);
        }
    }

    /// Blends into any eight pixels, in the order of the lanes. `coverage` has a bit for each sample.
    #[inline(always)]
    pub fn blend_scattered<S: Simd>(
        &mut self,
        pixels: SampleCoords<S>,
        coverage: I32s<S>,
        multisampled: bool,
        source: &Source<S>,
        alpha: F32s<S>,
    ) {
        let simd = alpha.simd;
        let slots = pixels.slots();
        // The equation is linear, so what it makes of 0 and of 1 says it all.
        let added = rows(each!(k in 4 => source.over(k, floats(simd, 0.0), alpha)));
        let unlit = Source { adds: [floats(simd, 0.0); 4], ..*source };
        let kept = rows(each!(k in 4 => unlit.over(k, floats(simd, 1.0), alpha)));
        for lane in true_lanes(coverage.simd_gt(0)) {
            let pixel = slots[lane] as usize;
            if multisampled {
                self.split(simd, pixel % STRIDE, pixel / STRIDE);
            }
            let planes = self.planes();
            for slot in
                set_bits(coverage[lane] as u64).map(|sample| pixel + SAMPLE_SLOTS[sample % 4])
            {
                each!(k in 4 => planes[k][slot] = planes[k][slot] * kept[lane][k] + added[lane][k]);
            }
        }
    }
}
