//! The shadow pass: drawing the pages that were requested and are not in the cache. It sees every
//! instance, so one that the camera cannot see still casts its shadow.

use std::mem::take;

use super::scheduler::Scheduler;
use crate::raster::cull::TileBins;
use crate::raster::grid::{SPAN, STRIDE, TILE};
use crate::raster::light::shadow::ShadowMaps;
use crate::raster::light::shadow::cache::PAGE_LEN;
use crate::raster::light::shadow::plan::{PlannedPage, ShadowPlan, ShadowRound};
use crate::raster::light::shadow::signature::Casters;
use crate::raster::pass::Pass;
use crate::raster::rasterize::buffer::VisibilityBuffer;
use crate::raster::rasterize::job::TileJob;
use crate::recycle::recycle;
use crate::simd::*;
use crate::workers::Workers;

type Page = [f32; PAGE_LEN];

#[derive(Default)]
pub struct ShadowPass {
    plan: ShadowPlan,
    /// By [`Casters`].
    bins: [TileBins; 2],
    jobs: Vec<PageJob<'static>>,
    /// By slot of the cache, the pages that are not being drawn.
    finished: Vec<Option<&'static Page>>,
}

struct PageJob<'a> {
    page: PlannedPage,
    texels: &'a mut Page,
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
            let mut finished: Vec<Option<&Page>> = recycle(take(&mut self.finished));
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
                worker.rasterize(&TileJob::new(&pass, page.tile), bins, None, workers);
                let base = finished[page.base].expect("a base was drawn in an earlier round");
                dispatch!(workers.simd, simd => lay_over(simd, &worker.visibility.buffer, base, texels));
            });
            self.jobs = recycle(jobs);
            self.finished = recycle(finished);
        }
        scheduler.book_shadow_pass();
    }
}

/// Fills a page with whichever is nearer to the light, what was just drawn or what `base` has.
#[simd]
fn lay_over<S: Simd>(simd: S, drawn: &VisibilityBuffer, base: &Page, page: &mut Page) {
    for y in 0..TILE as usize {
        each!(span in LANES => {
            let texel = y * TILE as usize + span * SPAN;
            let drawn = load_floats(simd, &drawn.inv_depth, y * STRIDE + span * SPAN);
            store_floats(drawn.at_least(load_floats(simd, base, texel)), page, texel);
        });
    }
}
