//! The memory that each thread draws its tiles with.

use super::stats::StageTimes;
use crate::raster::cull::TileBins;
use crate::raster::rasterize::Rasterizer;
use crate::raster::rasterize::job::{TileJob, TileVisibility};
use crate::raster::shade::tile::TileShader;
use crate::simd::*;
use crate::workers::Workers;

#[derive(Default)]
pub struct WorkerScratch {
    pub rasterizer: Rasterizer,
    pub shader: TileShader,
    pub visibility: TileVisibility,
    /// How long it has been busy with each stage, where stages take turns tile by tile.
    pub busy: StageTimes,
}

impl WorkerScratch {
    /// Finds what each sample of a tile sees, into `visibility` or else into the worker's own.
    pub fn rasterize(
        &mut self,
        job: &TileJob<'_>,
        bins: &TileBins,
        visibility: Option<&mut TileVisibility>,
        workers: &Workers,
    ) {
        let visibility = visibility.unwrap_or(&mut self.visibility);
        dispatch!(workers.simd, simd => {
            self.rasterizer.draw_tile(simd, job, bins, visibility, &mut |job, visibility, masked| {
                self.shader.draw_with_holes(simd, job, visibility, masked)
            })
        });
    }

    /// Leaves each worker with the room that the busiest needed.
    pub fn equalize_capacity(scratch: &mut [Self]) {
        Rasterizer::equalize_capacity(scratch, |worker| &mut worker.rasterizer);
        TileShader::equalize_capacity(scratch, |worker| &mut worker.shader);
        TileVisibility::equalize_capacity(scratch, |worker| &mut worker.visibility);
    }
}
