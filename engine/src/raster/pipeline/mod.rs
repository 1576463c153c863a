//! The driver: one view, stage by stage.
//!
//! With no shadows, a worker takes a tile from its bin to its pixels while it is in cache. With shadows,
//! all tiles are rasterized first, then the shadow pages under them are drawn, and only then is any shaded.

mod inputs;
mod scheduler;
mod scratch;
mod shadow_pass;
mod stats;

use std::mem::take;

pub use self::inputs::ViewInputs;
use self::scheduler::{Scheduler, slices};
use self::shadow_pass::ShadowPass;
pub use self::stats::{FrameStats, StageTimes};
use super::bit_set::BitSet;
use super::light::environment::prefilter::Prefiltered;
use super::light::indirect::IndirectLight;
use super::light::lists::LightLists;
use super::light::shadow::ShadowMaps;
use super::material::maps::Bakes;
use super::output::bloom::Bloom;
use super::output::target::{Output, Target};
use super::pass::Pass;
use super::shade::sprite_bins::SpriteBins;
use super::shade::tile::Shading;
use crate::workers::Workers;

/// The memory that is kept between frames.
#[derive(Default)]
pub struct Pipeline {
    scheduler: Scheduler,
    lights: LightLists,
    shadows: ShadowMaps,
    shadow_pass: ShadowPass,
    panorama: Option<Prefiltered>,
    bakes: Bakes,
    sprites: SpriteBins,
    bloom: Bloom,
    output: Output<'static>,
    /// What survived culling through [`ViewInputs::culling_projection`].
    allowed: BitSet,
}

impl Pipeline {
    /// To be called before the views of each frame.
    pub fn start_frame(&mut self) {
        self.shadows.cache.start_frame();
        self.shadow_pass.start_frame();
        self.bakes.start_frame();
    }

    pub fn draw(
        &mut self,
        inputs: &ViewInputs<'_>,
        target: Target<'_>,
        workers: &Workers,
    ) -> FrameStats {
        let Self {
            scheduler,
            lights,
            shadows,
            shadow_pass,
            panorama,
            bakes,
            sprites,
            bloom,
            allowed,
            ..
        } = self;
        let view = inputs.view(target.size);
        let uniforms = &inputs.uniforms_for(&view, &target);
        let output = take(&mut self.output).lend(target, &view.grid);
        let frozen = inputs.culling_pass(&view, |pass| scheduler.cull(pass, allowed, workers));
        let camera = inputs.pass(&view, if frozen.is_some() { &allowed.0 } else { &[] });

        lights.cull_to_view(&view, uniforms.suns, uniforms.lamps);
        shadows.start(&view, lights);
        let indirect = IndirectLight::new(&inputs.uniforms, panorama, workers);
        let mut bloom = bloom.start(&view.grid, &uniforms.tone);
        scheduler.start(inputs.instances, workers);
        for slice in slices(&view) {
            let pass = &Pass { views: &[slice.view], ..camera };
            sprites.fill(uniforms.particles, &slice.view, uniforms, workers);
            scheduler.bin(pass, workers);
            if !shadows.is_empty() {
                scheduler.rasterize_and_request(pass, shadows, lights, workers);
                shadow_pass.draw(shadows, pass, scheduler, workers);
            }
            let first_row = slice.first_row;
            let shading = Shading {
                uniforms,
                lights,
                indirect,
                shadows,
                bakes,
                sprites,
                bloom: bloom.as_deref(),
                output: &output,
                first_row,
            };
            scheduler.shade(pass, &shading, workers);
            shadows.table.clear();
        }
        if let Some(bloom) = &mut bloom {
            bloom.spread(&view.grid, workers);
            scheduler.finish_bloom(bloom, &view.grid, uniforms.tone, &output, workers);
        }
        self.output = output.release();
        scheduler.finish(workers).culled_as(frozen)
    }
}
