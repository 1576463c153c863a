//! One frame, stage by stage.

use std::cmp::Reverse;
use std::mem::take;
use std::time::{Duration, Instant};

use glam::IVec2;

use super::gather::Gather;
use super::grid::{Grid, SUBPIXELS};
use super::instances::Instances;
use super::output::{Output, Target};
use super::pass::{Culling, Pass};
use super::scenery::{Scenery, Style};
use super::shade::Shading;
use super::shadow::{Cascade, Shadows};
use super::tally::Marks;
use super::view::{Lens, View};
use super::visibility::{TileJob, Visibility};
use super::worker::Worker;
use crate::simd::dispatch;
use crate::workers::Workers;

/// Everything that a frame is drawn from.
pub(crate) struct Shot<'a> {
    pub instances: Instances<'a>,
    pub scenery: Scenery<'a>,
    /// It must be sound.
    pub lens: Lens,
    /// If given, only what survives culling through this lens is drawn. It must be sound.
    pub culling_lens: Option<Lens>,
    pub culling: Culling,
    pub multisampled: bool,
}

/// What drawing a frame found and cost.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outcome {
    pub triangles: u64,
    /// Instances inside the frustum.
    pub in_frustum: u64,
    /// Those of them that occlusion culling dropped from every tile.
    pub hidden: u64,
    pub gather: Duration,
    pub visibility: Duration,
    pub shadows: Duration,
    pub shade: Duration,
}

/// The memory that is kept between frames.
#[derive(Default)]
pub(crate) struct Pipeline {
    gather: Gather,
    crew: Vec<Worker>,
    /// The tiles, heaviest first, so that no thread is left with a long one at the end.
    order: Vec<(Reverse<usize>, i32, usize)>,
    /// With shadows, every tile's visibility is needed before any is shaded.
    waiting: Vec<Visibility>,
    shadows: Shadows,
    output: Output<'static>,
    marks: Marks,
    allowed: Marks,
}

impl Pipeline {
    pub fn draw(&mut self, shot: &Shot<'_>, target: Target<'_>, workers: &Workers) -> Outcome {
        let size = IVec2::new(target.width as i32, target.height as i32);
        let grid = Grid { size, multisampled: shot.multisampled, first_tile: 0 };
        let views = |lens| [View::new(lens, grid, size * (SUBPIXELS / 2))];
        let pass = Pass {
            instances: shot.instances,
            views: &views(shot.lens),
            culling: shot.culling,
            wanted: &[],
            allowed: &[],
        };
        let output = take(&mut self.output).lend(target);

        let outcome = match shot.culling_lens {
            None => self.draw_pass(&pass, &shot.scenery, &output, workers),
            Some(lens) => {
                let mut allowed = take(&mut self.allowed);
                let Outcome { in_frustum, hidden, .. } =
                    self.cull(&Pass { views: &views(lens), ..pass }, &mut allowed, workers);
                let outcome = self.draw_pass(
                    &Pass { allowed: &allowed.0, ..pass },
                    &shot.scenery,
                    &output,
                    workers,
                );
                self.allowed = allowed;
                Outcome { in_frustum, hidden, ..outcome }
            }
        };

        self.output = output.release();
        Worker::level(&mut self.crew);
        outcome
    }

    fn draw_pass(
        &mut self,
        pass: &Pass<'_>,
        scenery: &Scenery<'_>,
        output: &Output<'_>,
        workers: &Workers,
    ) -> Outcome {
        let start = Instant::now();
        self.gather(pass, workers);
        let mut outcome = Outcome { gather: start.elapsed(), ..Outcome::default() };
        let caster =
            scenery.beams.iter().find(|beam| beam.casts_shadows && scenery.style == Style::Shaded);
        match caster {
            None => self.draw_tiles(pass, scenery, output, workers, &mut outcome),
            Some(beam) => {
                let cascade = Cascade::new(&pass.views[0], beam.toward);
                self.draw_tiles_with_shadows(pass, scenery, cascade, output, workers, &mut outcome);
            }
        }
        outcome
    }

    /// Finds which instances a pass would draw, and shades none.
    fn cull(&mut self, pass: &Pass<'_>, drawn: &mut Marks, workers: &Workers) -> Outcome {
        self.gather(pass, workers);
        workers.for_each_with(&mut self.crew, self.order.iter(), |worker, &(.., tile)| {
            worker.find_visible(&TileJob::new(pass, tile), &self.gather, None, workers);
        });
        let mut outcome = Outcome::default();
        self.count(workers, &mut outcome);
        drawn.unite(self.crew.iter().map(|worker| &worker.rasterizer.drawn), workers);
        outcome
    }

    fn gather(&mut self, pass: &Pass<'_>, workers: &Workers) {
        self.gather.run(pass, workers);
        Worker::prepare(&mut self.crew, pass.instances, workers);
        // Among equals, go down the columns: neighbours in a row would queue for their band.
        let weigh =
            |tile| (Reverse(self.gather.count(tile)), pass.views[0].grid.tile(tile).origin.x, tile);
        self.order.clear();
        self.order.extend((0..pass.tile_count()).map(weigh));
        self.order.sort_unstable();
    }

    /// Takes each tile from records to pixels while it is in cache.
    fn draw_tiles(
        &mut self,
        pass: &Pass<'_>,
        scenery: &Scenery<'_>,
        output: &Output<'_>,
        workers: &Workers,
        outcome: &mut Outcome,
    ) {
        let start = Instant::now();
        workers.for_each_with(&mut self.crew, self.order.iter(), |worker, &(.., tile)| {
            let (job, begun) = (TileJob::new(pass, tile), Instant::now());
            worker.find_visible(&job, &self.gather, None, workers);
            let (shading, found) = (Shading { job: &job, scenery, shadows: None }, Instant::now());
            let Worker { rasterizer, shader, seen, busy } = worker;
            dispatch!(workers.simd, simd => shader.shade_tile(simd, &shading, rasterizer, seen, output));
            *busy = [busy[0] + (found - begun), busy[1] + found.elapsed()];
        });
        self.count(workers, outcome);

        let [finding, shading] = [0, 1].map(|stage| {
            self.crew.iter().map(|worker| worker.busy[stage].as_secs_f64()).sum::<f64>()
        });
        let wall = start.elapsed();
        outcome.shade = wall.mul_f64(shading / (finding + shading).max(f64::MIN_POSITIVE));
        outcome.visibility = wall.saturating_sub(outcome.shade);
    }

    /// Finds what the camera sees, draws the shadows that fall on it, and only then shades.
    fn draw_tiles_with_shadows(
        &mut self,
        pass: &Pass<'_>,
        scenery: &Scenery<'_>,
        cascade: Cascade,
        output: &Output<'_>,
        workers: &Workers,
        outcome: &mut Outcome,
    ) {
        let start = Instant::now();
        self.shadows.reset(cascade);
        self.waiting.resize_with(pass.tile_count(), Visibility::default);
        let tiles = self.order.iter().zip(&mut self.waiting);
        workers.for_each_with(&mut self.crew, tiles, |worker, (&(.., tile), seen)| {
            let job = TileJob::new(pass, tile);
            worker.find_visible(&job, &self.gather, Some(seen), workers);
            let Worker { rasterizer, shader, .. } = worker;
            dispatch!(workers.simd, simd => {
                self.shadows.request(simd, &job, rasterizer, &mut shader.covered, seen)
            });
        });
        self.count(workers, outcome);
        outcome.visibility = start.elapsed();

        self.shadows.draw(pass, &mut self.crew, workers);
        outcome.shadows = start.elapsed() - outcome.visibility;

        let (tiles, shadows) = (self.order.iter().zip(&mut self.waiting), Some(&self.shadows));
        workers.for_each_with(&mut self.crew, tiles, |worker, (&(.., tile), seen)| {
            let shading = Shading { job: &TileJob::new(pass, tile), scenery, shadows };
            let Worker { rasterizer, shader, .. } = worker;
            dispatch!(workers.simd, simd => shader.shade_tile(simd, &shading, rasterizer, seen, output));
        });
        Visibility::level(&mut self.waiting, |seen| seen);
        outcome.shade = start.elapsed() - outcome.visibility - outcome.shadows;
    }

    fn count(&mut self, workers: &Workers, outcome: &mut Outcome) {
        let gatherers = self.gather.gatherers.iter();
        outcome.triangles = gatherers.clone().map(|gatherer| gatherer.triangles).sum();
        outcome.in_frustum =
            self.marks.unite(gatherers.clone().map(|gatherer| &gatherer.in_frustum), workers);
        let drawn =
            self.marks.unite(self.crew.iter().map(|worker| &worker.rasterizer.drawn), workers);
        outcome.hidden =
            self.marks.unite(gatherers.map(|gatherer| &gatherer.binned), workers) - drawn;
    }
}
