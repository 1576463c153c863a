//! Sharing the tiles of a pass out among the workers, and timing the stages.

use std::cmp::Reverse;
use std::mem::take;
use std::time::Duration;

use glam::IVec2;

use super::kept::KeptTiles;
use super::scratch::WorkerScratch;
use super::stats::{FrameStats, StageTimes};
use crate::clock::Instant;
use crate::raster::bit_set::BitSet;
use crate::raster::cull::TileBins;
use crate::raster::grid::{Grid, TILE};
use crate::raster::instances::Instances;
use crate::raster::light::ambient_occlusion::OcclusionMap;
use crate::raster::light::lists::LightLists;
use crate::raster::light::shadow::ShadowMaps;
use crate::raster::light::shadow::requests::ReceiverDepths;
use crate::raster::output::bloom::Bloom;
use crate::raster::output::target::{Output, PixelRect};
use crate::raster::pass::Pass;
use crate::raster::rasterize::job::{TileJob, TileVisibility};
use crate::raster::shade::blended::BlendedTile;
use crate::raster::shade::tile::Shading;
use crate::raster::uniforms::{OcclusionUniforms, ToneUniforms};
use crate::raster::view::View;
use crate::simd::*;
use crate::workers::Workers;

/// A view of more tiles than this is drawn in slices, which bounds the memory of tiles that wait.
const SLICE_TILES: i32 = 2048;

/// Some rows of a view's tiles.
pub struct Slice {
    pub first_row: i32,
    pub view: View,
}

impl Slice {
    /// The number that its first tile has in the whole view.
    pub fn first_tile(&self) -> usize {
        (self.first_row * self.view.grid.tiles.x) as usize
    }
}

/// The slices of a view, from the top down. There is one if it must be drawn `whole`.
pub fn slices(view: &View, whole: bool) -> impl Iterator<Item = Slice> + use<> {
    let view = *view;
    let grid = view.grid;
    let rows = if whole { grid.tiles.y } else { SLICE_TILES / grid.tiles.x };
    (0..grid.tiles.y).step_by(rows as usize).map(move |first_row| {
        let top = IVec2::Y * first_row * TILE;
        let size = (grid.size - top).min(IVec2::new(grid.size.x, rows * TILE)) >> grid.pixel_bits();
        let axis = view.axis - (top << grid.sample_bits());
        Slice {
            first_row,
            view: View::new(view.projection, Grid::of_pixels(size, grid.multisampled), axis),
        }
    })
}

/// A tile, as it is sorted. The heaviest comes first, so that no thread is left with a long one at the end.
/// Among equals the order goes down the columns, since neighbours in a row would queue for their band.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct QueuedTile {
    entries: Reverse<usize>,
    column: i32,
    number: usize,
}

/// Measures one stretch of time after another.
struct Stopwatch(Instant);

impl Default for Stopwatch {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Stopwatch {
    /// The time since the last lap.
    fn lap(&mut self) -> Duration {
        let before = take(self).0;
        self.0 - before
    }
}

/// The tiles of a pass, and the workers' memory for them.
#[derive(Default)]
pub struct Scheduler {
    pub bins: TileBins,
    pub scratch: Vec<WorkerScratch>,
    order: Vec<QueuedTile>,
    /// In that order, the visibility of the tiles that wait for their shadows or their ambient occlusion.
    waiting: Vec<TileVisibility>,
    /// Whether this slice's tiles do.
    are_waiting: bool,
    /// By tile number, where in that order each is.
    places: Vec<Option<usize>>,
    /// Where those read shadow maps.
    receivers: Vec<ReceiverDepths>,
    /// What each worker drew, taken out of its scratch so that all threads can read it.
    drawn: Vec<BitSet>,
    /// After [`Scheduler::finish`], the instances that were drawn.
    pub counted: BitSet,
    stopwatch: Stopwatch,
    times: StageTimes,
}

impl Scheduler {
    /// Starts counting and timing a view.
    pub fn start(&mut self, instances: Instances<'_>, workers: &Workers) {
        self.stopwatch.lap();
        self.bins.start_counting(instances, workers);
        self.scratch.resize_with(workers.count(), WorkerScratch::default);
        self.scratch.iter_mut().for_each(|worker| worker.rasterizer.drawn.reset(instances));
    }

    pub fn bin(&mut self, pass: &Pass<'_>, workers: &Workers) {
        self.bins.fill(pass, workers);
        self.order.clear();
        self.order.extend((0..pass.tile_count()).map(|number| QueuedTile {
            entries: Reverse(self.bins.count(number)),
            column: pass.views[0].grid.tile(number).origin.x,
            number,
        }));
        self.order.sort_unstable();
        self.are_waiting = false;
        self.times.gather += self.stopwatch.lap();
    }

    /// Leaves out the tiles of a slice that are kept. The instances in them count as drawn if they were before.
    pub fn skip_kept(&mut self, kept: &KeptTiles, first_tile: usize) {
        let drawn = &mut self.scratch[0].rasterizer.drawn;
        self.order.retain(|tile| {
            let is_stale = kept.is_stale(first_tile + tile.number);
            if !is_stale {
                self.bins.for_each_entry(tile.number, |it| {
                    drawn.set_if(it.instance, kept.drawn.contains(it.instance))
                });
            }
            is_stale
        });
        self.times.gather += self.stopwatch.lap();
    }

    /// Whether no tile is to be drawn.
    pub fn is_idle(&self) -> bool {
        self.order.is_empty()
    }

    /// Tells the tiles of a slice where they have read shadow maps.
    pub fn note_receivers(&self, kept: &mut KeptTiles, first_tile: usize) {
        for (tile, &receivers) in self.order.iter().zip(&self.receivers) {
            kept.set_receivers(first_tile + tile.number, receivers);
        }
    }

    /// Finds which instances a pass would draw, and shades none.
    pub fn cull(&mut self, pass: &Pass<'_>, drawn: &mut BitSet, workers: &Workers) -> FrameStats {
        self.start(pass.instances, workers);
        for slice in slices(&pass.views[0], false) {
            let pass = &Pass { views: &[slice.view], ..*pass };
            self.bin(pass, workers);
            workers.for_each_with(&mut self.scratch, self.order.iter(), |worker, tile| {
                worker.rasterize(&TileJob::new(pass, tile.number), &self.bins, None, workers);
            });
        }
        let stats = self.finish(workers);
        drawn.unite(self.drawn.iter(), workers);
        stats
    }

    /// Rasterizes every tile, and requests the shadow pages under what it shows.
    pub fn rasterize_and_request(
        &mut self,
        pass: &Pass<'_>,
        shadows: &ShadowMaps,
        lights: &LightLists,
        workers: &Workers,
    ) {
        self.waiting
            .resize_with(self.waiting.len().max(pass.tile_count()), TileVisibility::default);
        self.are_waiting = true;
        self.receivers.resize(pass.tile_count(), ReceiverDepths::NONE);
        let tiles = self.order.iter().zip(&mut self.waiting).zip(&mut self.receivers);
        workers.for_each_with(&mut self.scratch, tiles, |worker, ((tile, visibility), receivers)| {
            let job = &TileJob::new(pass, tile.number);
            let mut stopwatch = Stopwatch::default();
            worker.rasterize(job, &self.bins, Some(visibility), workers);
            worker.busy.visibility += stopwatch.lap();
            let tile = BlendedTile { job, drawer: &mut worker.rasterizer.drawer, visibility };
            *receivers = dispatch!(workers.simd, simd => worker.shader.request_shadows(simd, tile, shadows, lights));
            worker.busy.shadows += stopwatch.lap();
        });
        self.book_busy_time();
    }

    /// Works out the ambient occlusion of the tiles that wait, which are those of a whole view.
    pub fn occlude(
        &mut self,
        map: &mut OcclusionMap,
        view: &View,
        uniforms: OcclusionUniforms,
        workers: &Workers,
    ) {
        self.places.clear();
        self.places.resize(view.grid.end_tile(), None);
        for (place, tile) in self.order.iter().enumerate() {
            self.places[tile.number] = Some(place);
        }
        let Self { places, waiting, .. } = &*self;
        map.update(view, uniforms, &|tile| Some(&*waiting[places[tile]?].buffer), workers);
        self.times.shade += self.stopwatch.lap();
    }

    /// Counts the time since the last stage as that of the shadow pass.
    pub fn book_shadow_pass(&mut self) {
        self.times.shadows += self.stopwatch.lap();
    }

    /// Shades every tile, and first rasterizes those that were not waiting.
    pub fn shade(&mut self, pass: &Pass<'_>, shading: &Shading<'_, '_>, workers: &Workers) {
        let waiting = if self.are_waiting { &mut self.waiting[..] } else { &mut [] };
        let visibilities = waiting.iter_mut().map(Some).chain(std::iter::repeat_with(|| None));
        workers.for_each_with(
            &mut self.scratch,
            self.order.iter().zip(visibilities),
            |worker, (tile, waiting)| {
                let job = &TileJob::new(pass, tile.number);
                let mut stopwatch = Stopwatch::default();
                if waiting.is_none() {
                    worker.rasterize(job, &self.bins, None, workers);
                    worker.busy.visibility += stopwatch.lap();
                }
                let WorkerScratch { rasterizer, shader, visibility, busy } = worker;
                let tile = BlendedTile {
                    job,
                    drawer: &mut rasterizer.drawer,
                    visibility: waiting.unwrap_or(visibility),
                };
                dispatch!(workers.simd, simd => shader.shade_tile(simd, tile, shading));
                busy.shade += stopwatch.lap();
            },
        );
        TileVisibility::equalize_capacity(waiting, |visibility| visibility);
        for WorkerScratch { shader, busy, .. } in &mut self.scratch {
            let lookups = shader.take_shadow_time().min(busy.shade);
            busy.shade -= lookups;
            busy.shadows += lookups;
        }
        self.book_busy_time();
    }

    /// Finishes the tiles whose light `bloom` has kept and spread.
    pub fn finish_bloom(
        &mut self,
        bloom: &Bloom,
        grid: &Grid,
        tone: ToneUniforms,
        output: &Output<'_>,
        workers: &Workers,
    ) {
        let by_columns = (0..grid.tiles.x)
            .flat_map(|column| (0..grid.tiles.y).map(move |row| grid.tile_number(column, row)));
        workers.for_each_with(&mut self.scratch, by_columns, |worker, number| {
            let tile = grid.tile(number);
            let rect = PixelRect { origin: tile.origin >> grid.pixel_bits(), size: tile.size >> grid.pixel_bits() };
            dispatch!(workers.simd, simd => worker.shader.finish_bloom(simd, bloom, number, rect, tone, output));
        });
        self.times.shade += self.stopwatch.lap();
    }

    /// Shares the time since the last stage out by what the workers were busy with.
    fn book_busy_time(&mut self) {
        let mut busy = StageTimes::default();
        self.scratch.iter_mut().for_each(|worker| busy += take(&mut worker.busy));
        self.times += busy.scaled_to(self.stopwatch.lap());
    }

    /// Ends a view, and says what it found and cost.
    pub fn finish(&mut self, workers: &Workers) -> FrameStats {
        WorkerScratch::equalize_capacity(&mut self.scratch);
        self.drawn.resize_with(self.scratch.len(), BitSet::default);
        for (drawn, worker) in self.drawn.iter_mut().zip(&mut self.scratch) {
            let spare = &mut worker.rasterizer.drawn;
            std::mem::swap(drawn, spare);
            spare.0.reserve(drawn.0.len().saturating_sub(spare.0.len()));
        }
        let binners = self.bins.binners.iter();
        let in_frustum =
            self.counted.unite(binners.clone().map(|binner| &binner.in_frustum), workers);
        let binned = self.counted.unite(binners.clone().map(|binner| &binner.binned), workers);
        let drawn = self.counted.unite(self.drawn.iter(), workers);
        let triangles = binners.map(|binner| binner.triangles).sum();
        FrameStats { triangles, in_frustum, hidden: binned - drawn, times: take(&mut self.times) }
    }
}
