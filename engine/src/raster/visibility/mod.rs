//! Stage 2: find the triangle that each sample of a tile sees.
//!
//! The tile's records are drawn from near to far. Each is first held against the depth buffer as it
//! stands, and dropped if all of its rectangle is already closer: that is occlusion culling. Only
//! depth and an ID are written, so a pixel is shaded once however often it is covered.

pub(super) mod assemble;
mod clip;
pub(super) mod covered;
pub(super) mod large;
pub(super) mod samples;
mod slabs;
mod small;
pub(super) mod sources;
mod triangle;

use glam::IVec2;

use self::assemble::Window;
use self::large::Part;
use self::samples::Samples;
use self::slabs::Slabs;
use self::small::Queue;
use self::sources::{Draw, DrawnPack, Sources};
use super::gather::Gather;
use super::gather::bins::{Record, Rect};
use super::gather::footprint::MeshletCuller;
use super::pass::{Pass, Pose};
use super::tally::Marks;
use crate::material::AlphaMode;
use crate::mesh::Shape;
use crate::recycle;
use crate::simd::*;

/// Records are tested until their rectangles add up to this many pixels, and then drawn together.
/// Less would hide a little more, but would leave lanes idle and memory loads waiting in turn.
const WAVE_AREA: u32 = 1024;

/// What the stage finds out about one tile.
#[derive(Default)]
pub(super) struct Visibility {
    pub samples: Samples,
    pub sources: Sources,
    /// Records of blended instances that were not hidden, each with its draw. They come after shading.
    pub blended: Vec<(Record, usize)>,
}

impl Visibility {
    /// See [`recycle::level`].
    pub fn level<O>(owners: &mut [O], part: impl Fn(&mut O) -> &mut Self) {
        recycle::level(owners, |owner| &mut part(owner).sources.draws);
        recycle::level(owners, |owner| &mut part(owner).sources.packs);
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
}

impl<'a> TileJob<'a> {
    pub fn new(pass: &'a Pass<'a>, tile: usize) -> Self {
        let view = pass.view_of(tile);
        Self { pass, window: Window::new(view, view.grid.tile(tile)) }
    }
}

/// One worker's memory for the stage.
#[derive(Default)]
pub(super) struct Rasterizer {
    /// The instances that survived occlusion culling in some tile.
    pub drawn: Marks,
    slabs: Slabs,
    wave: Vec<Record>,
    queue: Box<Queue>,
    /// Triangles that were set up singly.
    pub parts: Vec<Part>,
}

impl Rasterizer {
    /// See [`recycle::level`].
    pub fn level<O>(owners: &mut [O], part: impl Fn(&mut O) -> &mut Self) {
        recycle::level(owners, |owner| &mut part(owner).slabs.records);
        recycle::level(owners, |owner| &mut part(owner).slabs.ends);
        recycle::level(owners, |owner| &mut part(owner).wave);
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
        let far = view.closeness(view.lens.far);
        seen.samples.clear(simd, tile.size, view.grid.samples(), far);
        seen.sources.clear();
        seen.blended.clear();

        let mut slabs = std::mem::take(&mut self.slabs);
        slabs.sort(gather, tile.number, view);
        self.wave.clear();
        self.wave.reserve(slabs.records.len());
        let (mut area, mut refused) = (0, 0);
        // Nothing behind this can show anywhere in the tile.
        let mut furthest = f32::NEG_INFINITY;
        for slab in slabs.iter() {
            if slab.first().is_some_and(|first| first.nearest < furthest)
                && slab.iter().all(|each| each.nearest < furthest)
            {
                break;
            }
            for record in slab {
                if job.pass.culling.occlusion
                    && seen.samples.hide(simd, record.rect, record.nearest)
                {
                    refused += record.rect.area();
                } else {
                    area += record.rect.area();
                    self.wave.push(*record);
                }
            }
            if area >= WAVE_AREA {
                self.draw_wave(simd, job, seen, stencil);
                (area, refused) = (0, 0);
            } else if refused >= 4 * WAVE_AREA {
                furthest = seen.samples.furthest(simd);
                refused = 0;
            }
        }
        self.draw_wave(simd, job, seen, stencil);
        self.slabs = slabs;
    }

    #[inline(never)]
    #[simd]
    fn draw_wave<S: Simd>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        seen: &mut Visibility,
        stencil: &mut dyn Stencil<S>,
    ) {
        // Fetching all the instances first lets their cache misses overlap.
        let first_draw = seen.sources.draws.len();
        for record in &self.wave {
            self.drawn.set_if(record.instance, true);
            seen.sources.draws.push(job.fetch(record));
        }
        for index in 0..self.wave.len() {
            let (record, draw) = (self.wave[index], first_draw + index);
            match job.pass.instances.get(record.instance).surface().alpha_mode {
                AlphaMode::Opaque => self.draw_record(simd, job, seen, &record, draw, false),
                AlphaMode::Mask(cutoff) => {
                    self.set_up_record(simd, job, seen, &record, draw);
                    stencil.draw(simd, job, seen, &self.parts, cutoff);
                    self.parts.clear();
                }
                AlphaMode::Blend => seen.blended.push((record, draw)),
            }
        }
        self.wave.clear();
        self.flush(simd, job, seen);
    }

    /// Adds a record's triangles to [`Rasterizer::parts`], and draws none.
    #[inline(never)]
    #[simd]
    pub fn set_up_record<S: Simd>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        seen: &mut Visibility,
        record: &Record,
        draw: usize,
    ) {
        self.draw_record(simd, job, seen, record, draw, true);
    }

    #[inline(always)]
    fn draw_record<S: Simd>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        seen: &mut Visibility,
        record: &Record,
        draw: usize,
        only_set_up: bool,
    ) {
        let (pose, shape) =
            (seen.sources.draws[draw].pose, job.pass.instances.get(record.instance).shape());
        let meshlets = &shape.meshlets;
        let is_whole = record.meshlet == Record::WHOLE;
        let must_cull = is_whole && meshlets.count > 1;
        for group in 0..if is_whole { meshlets.bounds.len() } else { 1 } {
            let (first, chosen) = match must_cull {
                true => {
                    (group * LANES, job.meshlets_showing(simd, &seen.samples, &pose, shape, group))
                }
                false => (if is_whole { 0 } else { record.meshlet as usize }, 1),
            };
            for meshlet in set_bits(chosen) {
                for index in meshlets.packs_of(first + meshlet) {
                    let (pack, first_id) = (&meshlets.packs[index], seen.sources.next_id());
                    let assembled = job.window.assemble(simd, &pose, pack);
                    let (mut singles, mut back) =
                        (assembled.large.to_bitmask(), assembled.back.to_bitmask());
                    let small = assembled.small.to_bitmask();
                    if only_set_up {
                        singles |= small;
                    } else {
                        self.queue.push(simd, &assembled, first_id);
                    }
                    if singles != 0 {
                        back |= job.window.set_up_singly(
                            simd,
                            (&pose, pack),
                            singles,
                            first_id,
                            &mut self.parts,
                        );
                    }
                    // Pushing and perhaps popping costs less than a branch that cannot be predicted.
                    let packs = &mut seen.sources.packs;
                    packs.push(DrawnPack {
                        draw: draw as u32,
                        pack: index as u32,
                        back: back as u8,
                    });
                    packs.truncate(packs.len() - usize::from(small | singles == 0));
                    if !only_set_up && (singles != 0 || self.queue.is_full()) {
                        self.flush(simd, job, seen);
                    }
                }
            }
        }
    }

    /// Draws the triangles that are waiting.
    #[inline(always)]
    fn flush<S: Simd>(&mut self, simd: S, job: &TileJob<'_>, seen: &mut Visibility) {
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
        self.queue.draw::<S, N>(simd, &job.window, &mut seen.samples, &wins_tie);
        for part in self.parts.drain(..) {
            part.triangle.walk::<S, N>(
                simd,
                #[inline(always)]
                |at, covered| seen.samples.draw_pixels(at, covered, part.id, &wins_tie),
            );
        }
    }
}

impl TileJob<'_> {
    #[inline(always)]
    pub fn fetch(&self, record: &Record) -> Draw {
        let instance = self.pass.instances.get(record.instance);
        Draw {
            pose: Pose::new(self.pass, self.window.view, instance),
            instance: record.instance,
            color: instance.color(),
        }
    }

    /// A bit for each meshlet of a group that faces the eye, touches the tile and is not hidden.
    #[inline(never)]
    #[simd]
    fn meshlets_showing<S: Simd>(
        &self,
        simd: S,
        samples: &Samples,
        pose: &Pose,
        shape: &Shape,
        group: usize,
    ) -> u64 {
        let Window { view, tile, .. } = self.window;
        let culled = MeshletCuller::new(view, pose, shape).cull(simd, shape, group);
        let ([left, top], [right, bottom]) = (culled.footprints.first, culled.footprints.last);
        let end = tile.origin + tile.size;
        let across = left.simd_lt(end.x) & right.simd_ge(tile.origin.x);
        let down = top.simd_lt(end.y) & bottom.simd_ge(tile.origin.y);
        let mut showing = (culled.showing & across & down).to_bitmask();
        if self.pass.culling.occlusion {
            for lane in set_bits(showing) {
                let rect = Rect::within(
                    tile.origin,
                    IVec2::new(left[lane], top[lane]),
                    IVec2::new(right[lane], bottom[lane]),
                );
                showing ^=
                    u64::from(samples.hide(simd, rect, culled.footprints.nearest[lane])) << lane;
            }
        }
        showing
    }
}
