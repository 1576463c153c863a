//! The driver: one view, stage by stage.
//!
//! With no shadows, a worker takes a tile from its bin to its pixels while it is in cache. With shadows,
//! all tiles are rasterized first, then the shadow pages under them are drawn, and only then is any shaded.

mod inputs;
mod kept;
mod scheduler;
mod scratch;
mod shadow_pass;
mod stats;

use std::mem::take;

pub use self::inputs::ViewInputs;
pub(crate) use self::kept::Change;
use self::kept::{KeptTiles, SliceInputs};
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
use super::past::PastPlaces;
use super::shade::sprite_bins::SpriteBins;
use super::shade::tile::Shading;
use crate::workers::Workers;

/// What one view remembers from frame to frame.
#[derive(Default)]
pub struct ViewMemory {
    pub kept: KeptTiles,
    bloom: Bloom,
    past: PastPlaces,
}

/// The memory that all views share.
#[derive(Default)]
pub struct Pipeline {
    scheduler: Scheduler,
    lights: LightLists,
    shadows: ShadowMaps,
    shadow_pass: ShadowPass,
    panorama: Option<Prefiltered>,
    bakes: Bakes,
    sprites: SpriteBins,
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

    /// Draws a view that [`KeptTiles::compare`] has been shown, and returns whether any tile was drawn. What it
    /// found and cost is then in [`KeptTiles::stats`].
    pub fn draw(
        &mut self,
        inputs: &ViewInputs<'_>,
        target: Target<'_>,
        ViewMemory { kept, bloom, past }: &mut ViewMemory,
        workers: &Workers,
    ) -> bool {
        let Self {
            scheduler, lights, shadows, shadow_pass, panorama, bakes, sprites, allowed, ..
        } = self;
        let size = target.size;
        let view = inputs.view(size);
        let uniforms = &inputs.uniforms_for(&view, &target);
        let output = take(&mut self.output).lend(target, &view.grid);
        let frozen = inputs.culling_pass(&view, |pass| scheduler.cull(pass, allowed, workers));
        let camera = inputs.pass(&view, if frozen.is_some() { &allowed.0 } else { &[] });

        lights.cull_to_view(&view, uniforms.suns, uniforms.lamps);
        shadows.start(&view, camera.footprint, lights);
        let indirect = IndirectLight::new(&inputs.uniforms, panorama, workers);
        let mut bloom = bloom.start(&view.grid, &uniforms.tone);
        scheduler.start(inputs.instances, workers);
        for slice in slices(&view) {
            let pass = &Pass { views: &[slice.view], ..camera };
            let first_tile = slice.first_tile();
            sprites.fill(uniforms.particles, &slice.view, uniforms, workers);
            scheduler.bin(pass, workers);
            if kept.is_keeping() {
                let bins = &scheduler.bins;
                let slice =
                    SliceInputs { view: &slice.view, first_tile, bins, sprites, lights, shadows };
                // A kept tile's motion would be that of an earlier frame.
                kept.find_stale(&slice, inputs.jittered.is_some(), workers);
                scheduler.skip_kept(kept, first_tile);
            }
            if !shadows.is_empty() && !scheduler.is_idle() {
                scheduler.rasterize_and_request(pass, shadows, lights, workers);
                scheduler.note_receivers(kept, first_tile);
                shadow_pass.draw(shadows, pass, scheduler, workers);
            }
            let first_row = slice.first_row;
            let bloom = bloom.as_deref();
            let output = &output;
            let shading = Shading {
                uniforms,
                lights,
                indirect,
                shadows,
                bakes,
                sprites,
                bloom,
                output,
                past,
                first_row,
            };
            scheduler.shade(pass, &shading, workers);
            shadows.table.clear();
        }
        let has_drawn = kept.finish();
        if let Some(bloom) = bloom.as_mut().filter(|_| has_drawn) {
            bloom.spread(&view.grid, workers);
            scheduler.finish_bloom(bloom, &view.grid, uniforms.tone, &output, workers);
        }
        self.output = output.release();
        kept.stats = scheduler.finish(workers).culled_as(frozen);
        kept.drawn.0.clone_from(&scheduler.counted.0);
        match inputs.jittered {
            Some(_) => past.record(inputs.projection, size, inputs.instances, &kept.drawn),
            None => *past = PastPlaces::default(),
        }
        has_drawn
    }
}
