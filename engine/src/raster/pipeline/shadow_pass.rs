//! The shadow pass: drawing the pages that were requested and are not in the cache. It sees every
//! instance, so one that the camera cannot see still casts its shadow.

use std::mem::take;

use super::scheduler::Scheduler;
use crate::raster::cull::TileBins;
use crate::raster::light::shadow::ShadowMaps;
use crate::raster::light::shadow::plan::{PlannedPage, ShadowPlan, ShadowRound};
use crate::raster::light::shadow::signature::Casters;
use crate::raster::pass::Pass;
use crate::raster::rasterize::buffer::TileDepths;
use crate::raster::rasterize::job::TileJob;
use crate::recycle::recycle;
use crate::simd::*;
use crate::workers::Workers;

#[derive(Default)]
pub struct ShadowPass {
    plan: ShadowPlan,
    /// By [`Casters`].
    bins: [TileBins; 2],
    jobs: Vec<PageJob<'static>>,
    /// By slot of the cache, the pages that are not being drawn.
    finished: Vec<Option<&'static TileDepths>>,
}

struct PageJob<'a> {
    page: PlannedPage,
    texels: &'a mut TileDepths,
}

impl ShadowPass {
    pub fn start_frame(&mut self) {
        self.plan.start_frame();
    }

    pub fn draw(
        &mut self,
        maps: &mut ShadowMaps,
        camera: &Pass<'_>,
        scheduler: &mut Scheduler,
        workers: &Workers,
    ) {
        self.plan.update(maps, camera, workers);
        for casters in [Casters::Still, Casters::Moving] {
            let bins = &mut self.bins[casters as usize];
            bins.start_counting(camera.instances, workers);
            let Some(ShadowRound { pass, pages }) = self.plan.round(casters, maps, camera) else {
                continue;
            };
            bins.fill(&pass, workers);

            let slots = maps.cache.pages_mut();
            let mut jobs: Vec<PageJob<'_>> = recycle(take(&mut self.jobs));
            let mut finished: Vec<Option<&TileDepths>> = recycle(take(&mut self.finished));
            jobs.reserve(slots.len().next_power_of_two());
            finished.reserve(slots.len().next_power_of_two());
            let mut pages = pages.iter().peekable();
            for (slot, texels) in slots.iter_mut().enumerate() {
                match pages.next_if(|page| page.slot == slot) {
                    Some(&page) => {
                        jobs.push(PageJob { page, texels });
                        finished.push(None);
                    }
                    None => finished.push(Some(texels)),
                }
            }
            workers.for_each_with(&mut scheduler.scratch, jobs.drain(..), |worker, PageJob { page, texels }| {
                let base = finished[page.base].expect("a base was drawn in an earlier round");
                let job = TileJob { drawn: Some(base), ..TileJob::new(&pass, page.tile) };
                worker.rasterize(&job, bins, None, workers);
                dispatch!(workers.simd, simd => worker.visibility.buffer.store_depths(simd, texels));
            });
            self.jobs = recycle(jobs);
            self.finished = recycle(finished);
        }
        scheduler.book_shadow_pass();
    }
}
