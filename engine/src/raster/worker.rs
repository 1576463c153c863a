//! The memory that each thread draws its tiles with.

use std::time::Duration;

use super::gather::Gather;
use super::instances::Instances;
use super::shade::Shader;
use super::visibility::{Rasterizer, TileJob, Visibility};
use crate::simd::dispatch;
use crate::workers::Workers;

/// What one thread works with.
#[derive(Default)]
pub(super) struct Worker {
    pub rasterizer: Rasterizer,
    pub shader: Shader,
    pub seen: Visibility,
    /// Time spent in the two stages that take turns, tile by tile.
    pub busy: [Duration; 2],
}

impl Worker {
    /// Finds what each sample of a tile sees, into `seen` or else into the worker's own.
    pub fn find_visible(
        &mut self,
        job: &TileJob<'_>,
        gather: &Gather,
        seen: Option<&mut Visibility>,
        workers: &Workers,
    ) {
        let (seen, stencil) = (seen.unwrap_or(&mut self.seen), &mut self.shader);
        dispatch!(workers.simd, simd => self.rasterizer.draw_tile(simd, job, gather, seen, stencil));
    }

    /// Readies each worker for a pass.
    pub fn prepare(crew: &mut Vec<Self>, instances: Instances<'_>, workers: &Workers) {
        crew.resize_with(workers.count(), Self::default);
        for worker in crew {
            worker.rasterizer.drawn.reset(instances);
            worker.busy = Default::default();
        }
    }

    /// Leaves each worker with the room that the busiest needed.
    pub fn level(crew: &mut [Self]) {
        Rasterizer::level(crew, |worker| &mut worker.rasterizer);
        Shader::level(crew, |worker| &mut worker.shader);
        Visibility::level(crew, |worker| &mut worker.seen);
    }
}
