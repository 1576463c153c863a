//! Shading batches of blended fragments, and blending them into a tile's light.

use super::batch::Batch;
use super::context::{TileContext, TileLights};
use super::fragments::Surface;
use super::plan::Plan;
use super::queue::{Layout, OrderedQueue, SampleGroup};
use crate::material::AlphaMode;
use crate::raster::grid::STRIDE;
use crate::raster::output::blend::Source;
use crate::raster::output::light_buffer::LightBuffer;
use crate::raster::rasterize::coords::slot_of;
use crate::simd::*;

/// Where blended fragments go.
pub struct BlendTarget<'a> {
    pub context: &'a TileContext<'a>,
    pub lights: &'a TileLights<'a>,
    pub batch: &'a mut Batch,
    pub light: &'a mut LightBuffer,
    /// Whether the picture has an alpha plane, which light that comes through must lower.
    pub has_alpha: bool,
}

impl BlendTarget<'_> {
    /// Blends in all that waits in a queue.
    #[inline(always)]
    pub fn blend_all<S: Simd>(&mut self, simd: S, plan: &Plan<'_>, queue: &mut OrderedQueue) {
        queue.close_strays(simd);
        let samples = queue.take();
        if !samples.is_empty() {
            self.blend(simd, plan, samples);
        }
    }

    /// Shades one batch, and blends it in.
    #[inline(never)]
    #[simd]
    pub fn blend<S: Simd>(&mut self, simd: S, plan: &Plan<'_>, samples: &[SampleGroup]) {
        let multisampled = self.context.needs.multisampled;
        let zero = floats(simd, 0.0);
        self.batch.shade(simd, self.context, self.lights, plan, samples);
        for (group, fragments) in samples.iter().zip(&self.batch.groups.fragments) {
            let samples = group.get(simd);
            let alpha =
                samples.coverage.simd_gt(0).select(alpha_of(simd, plan, &fragments.surface), zero);
            if !alpha.simd_gt(0.0).any_true() {
                continue;
            }
            let mut source = Source::new(
                fragments.outgoing(plan).get(simd).clamp_to(self.light.headroom),
                plan.is_additive(),
            );
            if plan.transmission > 0.0 {
                source =
                    source.transmitting(fragments.surface.transmittance.get(simd), self.has_alpha);
            }
            let pixels = samples.coords.first_samples(multisampled);
            let slot = slot_of(pixels.0[0]);
            if group.layout == Layout::Scattered {
                self.light.blend_scattered(pixels, samples.coverage, multisampled, &source, alpha);
            } else if multisampled {
                let alphas = each!(sample in 4 => (samples.coverage & 1 << sample).simd_gt(0).select(alpha, zero));
                self.light.blend_samples(slot % STRIDE, slot / STRIDE, &source, alphas);
            } else {
                self.light.blend(slot, &source, alpha);
            }
        }
    }
}

/// How much of what is behind it a surface covers. One that is opaque or a mask is here because it is faded.
#[inline(always)]
fn alpha_of<S: Simd>(simd: S, plan: &Plan<'_>, surface: &Surface) -> F32s<S> {
    let own = surface.alpha.get(simd);
    let cutoff = match plan.alpha_mode {
        AlphaMode::Blend | AlphaMode::Add => return own.saturate() * plan.opacity,
        AlphaMode::Mask(cutoff) => cutoff,
        // A discarded pixel's alpha is NaN.
        AlphaMode::Opaque => f32::NEG_INFINITY,
    };
    own.simd_ge(cutoff).select(floats(simd, plan.opacity), floats(simd, 0.0))
}
