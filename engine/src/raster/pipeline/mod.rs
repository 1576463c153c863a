//! The driver: one view, stage by stage.
//!
//! In the plain case, a worker takes a tile from its bin to its pixels while it is in cache. With shadows or
//! ambient occlusion, all tiles are rasterized first, then those are worked out, and only then is any shaded.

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
use self::scheduler::{Scheduler, Slice, slices};
use self::shadow_pass::ShadowPass;
pub use self::stats::{FrameStats, StageTimes};
use super::bit_set::BitSet;
use super::grid::Grid;
use super::light::ambient_occlusion::OcclusionMap;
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
use super::uniforms::FrameUniforms;
use super::view::View;
use crate::workers::Workers;

/// What one view remembers from frame to frame.
#[derive(Default)]
pub struct ViewMemory {
    pub kept: KeptTiles,
    bloom: Bloom,
    occlusion: OcclusionMap,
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

/// One slice of a view, and what it is drawn with.
struct SliceJob<'a> {
    slice: &'a Slice,
    pass: &'a Pass<'a>,
    inputs: &'a ViewInputs<'a>,
    uniforms: &'a FrameUniforms<'a>,
    workers: &'a Workers,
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
        memory: &mut ViewMemory,
        workers: &Workers,
    ) -> bool {
        let view = inputs.view(target.size);
        let uniforms = &inputs.uniforms_for(&view, &target);
        let output = take(&mut self.output).lend(target, &view.grid);
        let mut allowed = take(&mut self.allowed);
        let frozen =
            inputs.culling_pass(&view, |pass| self.scheduler.cull(pass, &mut allowed, workers));
        let camera = inputs.pass(&view, if frozen.is_some() { &allowed.0 } else { &[] });

        self.lights.cull_to_view(&view, uniforms.suns, uniforms.lamps);
        self.shadows.start(&view, camera.footprint, &mut self.lights);
        self.scheduler.start(inputs.instances, workers);
        for slice in slices(&view, uniforms.ambient_occlusion.is_some()) {
            let pass = &Pass { views: &[slice.view], ..camera };
            let job = &SliceJob { slice: &slice, pass, inputs, uniforms, workers };
            self.bin(job, &mut memory.kept);
            self.find_what_blocks_light(job, memory);
            self.shade(job, memory, &view.grid, &output);
        }
        let has_drawn = memory.kept.finish();
        if let Some(bloom) = memory.bloom.start(&view.grid, &uniforms.tone).filter(|_| has_drawn) {
            bloom.spread(&view.grid, workers);
            self.scheduler.finish_bloom(bloom, &view.grid, uniforms.tone, &output, workers);
        }

        self.output = output.release();
        self.allowed = allowed;
        memory.kept.stats = self.scheduler.finish(workers).culled_as(frozen);
        memory.note_drawn(&self.scheduler.counted, inputs, &view);
        has_drawn
    }

    /// Bins the instances and the particles, and leaves out the tiles that are kept.
    fn bin(&mut self, job: &SliceJob<'_>, kept: &mut KeptTiles) {
        let SliceJob { slice, pass, inputs, uniforms, workers } = *job;
        let Self { scheduler, sprites, lights, shadows, .. } = self;
        sprites.fill(uniforms.particles, &slice.view, uniforms, workers);
        scheduler.bin(pass, workers);
        if !kept.is_keeping() {
            return;
        }
        let reach = match uniforms.ambient_occlusion {
            // A kept tile's motion would be that of an earlier frame.
            _ if inputs.jittered.is_some() => i32::MAX,
            Some(_) => OcclusionMap::reach(&slice.view),
            None => 0,
        };
        let first_tile = slice.first_tile();
        let tiles = SliceInputs {
            view: &slice.view,
            first_tile,
            bins: &scheduler.bins,
            sprites,
            lights,
            shadows,
        };
        kept.find_stale(&tiles, reach, workers);
        scheduler.skip_kept(kept, first_tile);
    }

    /// If there are shadows or ambient occlusion, rasterizes the tiles and works those out for what they show.
    fn find_what_blocks_light(&mut self, job: &SliceJob<'_>, memory: &mut ViewMemory) {
        let SliceJob { slice, pass, uniforms, workers, .. } = *job;
        let Self { scheduler, lights, shadows, shadow_pass, .. } = self;
        if scheduler.is_idle() || (shadows.is_empty() && uniforms.ambient_occlusion.is_none()) {
            return;
        }
        scheduler.rasterize_and_request(pass, shadows, lights, workers);
        scheduler.note_receivers(&mut memory.kept, slice.first_tile());
        if !shadows.is_empty() {
            shadow_pass.draw(shadows, pass, scheduler, workers);
        }
        if let Some(occlusion) = uniforms.ambient_occlusion {
            scheduler.occlude(&mut memory.occlusion, &slice.view, occlusion, workers);
        }
    }

    /// Rasterizes the tiles, unless that has been done, and shades them. The `grid` is that of the whole view.
    fn shade(
        &mut self,
        job: &SliceJob<'_>,
        memory: &mut ViewMemory,
        grid: &Grid,
        output: &Output<'_>,
    ) {
        let SliceJob { slice, pass, inputs, uniforms, workers } = *job;
        let shading = Shading {
            uniforms,
            lights: &self.lights,
            indirect: IndirectLight::new(&inputs.uniforms, &mut self.panorama, workers),
            shadows: &self.shadows,
            occlusion: uniforms.ambient_occlusion.map(|_| &memory.occlusion),
            bakes: &self.bakes,
            sprites: &self.sprites,
            bloom: memory.bloom.start(grid, &uniforms.tone).map(|bloom| &*bloom),
            output,
            past: &memory.past,
            first_row: slice.first_row,
        };
        self.scheduler.shade(pass, &shading, workers);
        self.shadows.table.clear();
    }
}

impl ViewMemory {
    /// Notes which instances are in the picture, and for a temporal one where they are.
    fn note_drawn(&mut self, drawn: &BitSet, inputs: &ViewInputs<'_>, view: &View) {
        self.kept.drawn.0.clone_from(&drawn.0);
        match inputs.jittered {
            Some(_) => self.past.record(
                view.projection,
                view.grid.pixels().as_uvec2(),
                inputs.instances,
                drawn,
            ),
            None => self.past = PastPlaces::default(),
        }
    }
}
