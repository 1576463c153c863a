//! Stage 2: find the triangle that each sample of a tile sees.
//!
//! The tile's records are drawn from near to far. Each is first held against the depth buffer as it
//! stands, and dropped if all of its rectangle is already closer: that is occlusion culling. Only
//! depth and an ID are written, so a pixel is shaded once however often it is covered.

pub(super) mod assemble;
mod clip;
pub(super) mod covered;
mod flock;
pub(super) mod large;
mod openings;
pub(super) mod samples;
mod slabs;
mod small;
pub(super) mod sources;
mod triangle;
mod wave;

use std::mem::take;

use self::assemble::Window;
use self::flock::Projected;
use self::large::Part;
use self::openings::Openings;
use self::samples::Samples;
use self::slabs::{Shortlist, Slabs};
use self::small::Queue;
use self::sources::Sources;
use self::wave::FETCH_AHEAD;
use super::gather::Gather;
use super::gather::bins::Record;
use super::pass::Pass;
use super::tally::Marks;
use crate::recycle;
use crate::simd::*;

/// Once this many records have been found hidden one by one, the openings are worth finding anew.
const PATIENCE: usize = 32;

/// What the stage finds out about one tile.
#[derive(Default)]
pub(super) struct Visibility {
    pub samples: Samples,
    pub sources: Sources,
    /// Records of blended instances that were not hidden, each with the view depth of its origin.
    /// They come after shading.
    pub blended: Vec<(Record, f32)>,
}

impl Visibility {
    /// See [`recycle::level`].
    pub fn level<O>(owners: &mut [O], part: impl Fn(&mut O) -> &mut Self) {
        recycle::level(owners, |owner| &mut part(owner).sources.packs);
        recycle::level(owners, |owner| &mut part(owner).samples.closeness);
        recycle::level(owners, |owner| &mut part(owner).samples.ids);
        recycle::level(owners, |owner| &mut part(owner).samples.won);
        recycle::level(owners, |owner| &mut part(owner).blended);
    }
}

/// Draws masked triangles, whose holes only shading can find.
pub(super) trait Stencil<S: Simd> {
    fn draw(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        seen: &mut Visibility,
        parts: &[Part],
        cutoff: f32,
    );
}

/// One tile of a pass.
#[derive(Clone, Copy)]
pub(super) struct TileJob<'a> {
    pub pass: &'a Pass<'a>,
    pub window: Window<'a>,
    /// Only what is closer than this is drawn.
    pub far: f32,
    pub depth_only: bool,
}

impl<'a> TileJob<'a> {
    pub fn new(pass: &'a Pass<'a>, tile: usize) -> Self {
        let view = pass.view_of(tile);
        Self {
            pass,
            window: Window::new(view, view.grid.tile(tile)),
            far: view.closeness(view.lens.far),
            depth_only: false,
        }
    }
}

/// One worker's memory for the stage.
#[derive(Default)]
pub(super) struct Rasterizer {
    /// The instances that survived occlusion culling in some tile.
    pub drawn: Marks,
    slabs: Slabs,
    /// The records that pass the first test for occlusion, and those that pass the second.
    shortlists: [Shortlist; 2],
    openings: Box<Openings>,
    cage: Box<Projected>,
    queue: Box<Queue>,
    /// Triangles that were set up singly.
    pub parts: Vec<Part>,
}

impl Rasterizer {
    /// See [`recycle::level`].
    pub fn level<O>(owners: &mut [O], part: impl Fn(&mut O) -> &mut Self) {
        recycle::level(owners, |owner| &mut part(owner).slabs.records);
        recycle::level(owners, |owner| &mut part(owner).slabs.ends);
        for list in 0..2 {
            recycle::level(owners, |owner| &mut part(owner).shortlists[list].room);
        }
        recycle::level(owners, |owner| &mut part(owner).parts);
    }

    /// Draws the tile's slabs from near to far, until nothing further back can show.
    #[simd]
    pub fn draw_tile<S: Simd>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        gather: &Gather,
        seen: &mut Visibility,
        stencil: &mut dyn Stencil<S>,
    ) {
        let Window { view, tile, .. } = job.window;
        seen.samples.clear(simd, tile.size, view.grid.samples(), job.far);
        seen.samples.depth_only = job.depth_only;
        seen.sources.clear();
        seen.blended.clear();
        if gather.count(tile.number) == 0 {
            return;
        }

        let (mut slabs, [mut open, mut wave]) = (take(&mut self.slabs), take(&mut self.shortlists));
        slabs.sort(gather, tile.number, view);
        let (mut area, mut refused, mut has_openings) = (0, 0, false);
        for mut slab in slabs.iter().filter(|slab| !slab.is_empty()) {
            if refused >= PATIENCE {
                let nearest = slab.iter().map(|each| each.nearest).fold(f32::MIN, f32::max);
                self.openings.find(simd, &seen.samples, nearest);
                (refused, has_openings) = (0, true);
                if self.openings.are_none() {
                    break;
                }
            }
            if has_openings {
                open.clear();
                slab = open.add(slab, |each| self.openings.touch(each.rect));
            }
            let (before, can_hide) = (wave.all().len(), job.pass.culling.occlusion);
            let showing = wave.add(
                slab,
                #[inline(always)]
                |each| !(can_hide && seen.samples.hide(simd, each.rect, each.nearest)),
            );
            job.prefetch(&showing[..showing.len().min(FETCH_AHEAD.saturating_sub(before))]);
            refused += slab.len() - showing.len();
            area += showing.iter().map(|each| each.rect.area()).sum::<u32>();
            if is_worth_drawing(wave.all().len(), area) {
                self.draw_wave(simd, job, seen, wave.all(), stencil);
                wave.clear();
                area = 0;
            }
        }
        self.draw_wave(simd, job, seen, wave.all(), stencil);
        wave.clear();
        (self.slabs, self.shortlists) = (slabs, [open, wave]);
    }

    /// Draws the triangles that are waiting.
    #[inline(always)]
    fn flush<S: Simd>(&mut self, simd: S, job: &TileJob<'_>, seen: &mut Visibility) {
        seen.samples.expect_packs(seen.sources.packs.len());
        match job.window.view.grid.multisampled {
            true => self.flush_samples::<S, 4>(simd, job, seen),
            false => self.flush_samples::<S, 1>(simd, job, seen),
        }
    }

    #[inline(never)]
    #[simd]
    fn flush_samples<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        seen: &mut Visibility,
    ) {
        let wins_tie = seen.sources.tie_breaker(job.pass.instances);
        self.queue.draw(simd, &job.window, &mut seen.samples, &wins_tie);
        for part in self.parts.drain(..) {
            seen.samples.draw_triangle::<S, N>(simd, &part.triangle, part.id, &wins_tie);
        }
    }
}

/// Whether a wave of this many records, whose rectangles add up to `area` pixels, should wait no
/// longer. Drawing sooner would hide a little more, but would leave lanes idle.
fn is_worth_drawing(records: usize, area: u32) -> bool {
    let (fills_lanes, hides_much) = (records >= 2 * LANES, area >= records as u32 * 256);
    area >= 1024 && (fills_lanes || hides_much)
}
