//! Stage 3: draw depth from the sun, where the camera will look it up.
//!
//! The shadow map is far too large to draw whole, so it is cut into *pages* of one tile each. Every
//! sample that the camera sees asks for its page, and only those are drawn, by the same gathering
//! and visibility stages as the picture. They see every instance, so one that the camera cannot see
//! still casts its shadow.

mod cascade;

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use glam::IVec2;

pub(super) use self::cascade::Cascade;
use self::cascade::{Located, Locator};
use super::gather::Gather;
use super::grid::TILE;
use super::pass::Pass;
use super::view::View;
use super::visibility::assemble::Window;
use super::visibility::covered::Covered;
use super::visibility::samples::{BACKGROUND, STRIDE, Spots};
use super::visibility::{Rasterizer, TileJob, Visibility};
use super::worker::Worker;
use crate::simd::*;
use crate::workers::Workers;

const PAGE: usize = (TILE * TILE) as usize;
/// In texels. A coarse step makes a request change seldom, so every core can keep it in its cache.
const STEP: f32 = 8.0;
const UNASKED: i32 = i32::MAX;

/// Where eight points read the map.
pub(super) struct Probes<S: Simd> {
    /// The first of the four nearest texels.
    pub first: I32s<S>,
    /// The shares of the right two, and of the lower two.
    pub shares: [F32s<S>; 2],
    /// A texel that is closer to the sun than this casts a shadow on the point.
    pub threshold: F32s<S>,
}

/// The shadow map, and its memory between frames.
#[derive(Default)]
pub(super) struct Shadows {
    cascade: Cascade,
    /// For each page of each level, the least closeness of a sample that has asked for it, in
    /// [`STEP`]s. Nothing behind that needs drawing.
    requests: Vec<AtomicI32>,
    /// For each page of each level, where it starts in `texels`.
    starts: Vec<i32>,
    /// The closeness to the sun of what it sees. The first page is empty, and serves for all such.
    texels: Vec<f32>,
    views: Vec<View>,
    /// For each tile of the views, whether it was asked for.
    wanted: Vec<bool>,
    /// The tiles to draw, each with its page.
    tiles: Vec<(usize, usize)>,
    gather: Gather,
}

impl Shadows {
    pub fn reset(&mut self, cascade: Cascade) {
        self.cascade = cascade;
        self.requests.clear();
        self.requests
            .resize_with(cascade.levels * cascade.pages_a_level(), || AtomicI32::new(UNASKED));
    }

    /// Asks for the pages under everything that a tile shows.
    #[simd]
    pub fn request<S: Simd>(
        &self,
        simd: S,
        job: &TileJob<'_>,
        rasterizer: &mut Rasterizer,
        covered: &mut Covered,
        seen: &mut Visibility,
    ) {
        if seen.sources.packs.len() > 1 {
            covered.count = 0;
            seen.samples.for_each_distinct(
                simd,
                #[inline(always)]
                |first, ids| {
                    if covered.is_full() {
                        self.request_covered(simd, &job.window, covered);
                    }
                    let closeness = load_floats(simd, &seen.samples.closeness, first.place());
                    covered.push_spots(first.run(ids), closeness, ids.simd_gt(BACKGROUND));
                },
            );
            self.request_covered(simd, &job.window, covered);
        }
        for index in 0..seen.blended.len() {
            let ((record, _), packs_before) = (seen.blended[index], seen.sources.packs.len());
            rasterizer.set_up_record(simd, job, seen, &record);
            seen.sources.packs.truncate(packs_before);
            for part in rasterizer.parts.drain(..) {
                covered.find(simd, &part, &seen.samples);
                self.request_covered(simd, &job.window, covered);
            }
        }
    }

    /// Asks for the pages under some spots, and forgets the spots.
    #[inline(never)]
    #[simd]
    fn request_covered<S: Simd>(&self, simd: S, window: &Window<'_>, covered: &mut Covered) {
        let count = std::mem::take(&mut covered.count);
        // The lists are reused for each spot's page and request.
        let (pages, closeness) = (&mut covered.spots[..], &mut covered.at_spots[..]);
        let locator = self.cascade.locator(window);
        for at in (0..count).step_by(LANES) {
            let spots = Spots(load_ints(simd, pages, at));
            let located = locator.locate(spots, load_floats(simd, closeness, at));
            let steps = located.closeness * located.texels_a_unit * (1.0 / STEP);
            let steps: I32s<S> = steps.at_least(-1e9).at_most(1e9).to_int();
            located.page.store_slice(&mut pages[at..at + LANES]);
            steps.bitcast::<F32s<S>>().store_slice(&mut closeness[at..at + LANES]);
        }
        let steps: &[i32] = bytemuck::cast_slice(closeness);
        for at in (0..count).step_by(LANES) {
            let known = self.requests[pages[at] as usize].load(Relaxed);
            let is_known = load_ints(simd, pages, at).simd_eq(pages[at])
                & load_ints(simd, steps, at).simd_ge(known);
            if is_known.all_true() {
                continue;
            }
            for (&page, &steps) in pages[at..count].iter().zip(&steps[at..at + LANES]) {
                let request = &self.requests[page as usize];
                if steps < request.load(Relaxed) {
                    request.fetch_min(steps, Relaxed);
                }
            }
        }
    }

    /// Draws the pages that were asked for, with the instances and culling of the camera's pass.
    pub fn draw(&mut self, camera: &Pass<'_>, crew: &mut [Worker], workers: &Workers) {
        self.plan();
        let pass = Pass { views: &self.views, wanted: &self.wanted, allowed: &[], ..*camera };
        let pass = Pass { culling: super::Culling { frustum: true, ..pass.culling }, ..pass };
        self.gather.run(&pass, workers);
        self.tiles.retain(|&(tile, _)| self.gather.count(tile) > 0);

        self.starts.clear();
        self.starts.resize(self.requests.len(), 0);
        // Lookups count texels in 32 bits, which is some 8 GB of them.
        self.tiles.truncate(i32::MAX as usize / PAGE - 2);
        for (slot, &(_, page)) in self.tiles.iter().enumerate() {
            self.starts[page] = ((slot + 1) * PAGE) as i32;
        }
        let needed = (self.tiles.len() + 1) * PAGE;
        if self.texels.len() < needed {
            self.texels.resize(needed + needed / 2 / PAGE * PAGE, f32::NEG_INFINITY);
        }

        workers.for_each_with(
            crew,
            self.tiles.iter().zip(self.texels[PAGE..].chunks_mut(PAGE)),
            |worker, (&(tile, page), texels)| {
                let job = TileJob::new(&pass, tile);
                let far = (self.requests[page].load(Relaxed) - 1) as f32 * STEP
                    / job.window.view.lens.focal;
                worker.find_visible(
                    &TileJob { far, depth_only: true, ..job },
                    &self.gather,
                    None,
                    workers,
                );
                for (row, drawn) in texels
                    .chunks_exact_mut(TILE as usize)
                    .zip(worker.seen.samples.closeness.chunks(STRIDE))
                {
                    row.copy_from_slice(&drawn[..TILE as usize]);
                }
            },
        );
    }

    /// Makes a view of the box around each level's requests.
    fn plan(&mut self) {
        let side = self.cascade.side;
        self.views.clear();
        self.views.reserve(self.cascade.levels);
        self.wanted.clear();
        self.wanted.reserve(self.requests.len());
        self.tiles.clear();
        self.tiles.reserve(self.requests.len());
        for (level, requests) in self.requests.chunks(self.cascade.pages_a_level()).enumerate() {
            let asked =
                requests.iter().zip(0..).filter(|(request, _)| request.load(Relaxed) != UNASKED);
            let places = asked.map(|(_, index)| IVec2::new(index % side, index / side));
            let (first, last) = places
                .fold((IVec2::MAX, IVec2::MIN), |(first, last), at| (first.min(at), last.max(at)));
            if first.x > last.x {
                continue;
            }
            self.views.push(self.cascade.view(level, first, last, self.wanted.len()));
            for index in (first.y..=last.y)
                .flat_map(|y| (first.x..=last.x).map(move |x| (y * side + x) as usize))
            {
                let wanted = requests[index].load(Relaxed) != UNASKED;
                if wanted {
                    self.tiles.push((self.wanted.len(), level * requests.len() + index));
                }
                self.wanted.push(wanted);
            }
        }
    }

    /// The sun's eye space, from the world's axes.
    #[inline(always)]
    pub fn turned<S: Simd>(&self, normal: Vec3s<S>) -> Vec3s<S> {
        normal.turned(&self.cascade.rotation)
    }

    pub fn locator(&self, window: &Window<'_>) -> Locator<'_> {
        self.cascade.locator(window)
    }

    /// Finds where points read the map. Their surfaces' `slope` is their [`Shadows::turned`] normal.
    #[inline(always)]
    pub fn aim<S: Simd>(&self, located: &Located<S>, slope: Vec3s<S>) -> Probes<S> {
        // A surface must not shadow itself, and its own texels are up to one away along its slope.
        let climb = (slope.x.abs() + slope.y.abs()) / (-slope.z).at_least(0.02);
        let threshold = located.closeness + (climb * 1.25 + 1.0) / located.texels_a_unit;

        let last = (TILE - 1) as f32;
        let at = each!(axis in 2 => (located.within[axis] - 0.5).at_least(0.0).at_most(last - 1.0 / 256.0));
        let texel: [I32s<S>; 2] = each!(axis in 2 => at[axis].to_int());
        let first = look_up_alike(&self.starts, located.page) + texel[1] * TILE + texel[0];
        for lane in [0, LANES - 1] {
            prefetch(self.texels.get(first[lane] as usize));
        }
        Probes {
            first,
            shares: each!(axis in 2 => at[axis] - texel[axis].to_float::<F32s<S>>()),
            threshold,
        }
    }

    /// How much of the sun reaches the points: the four nearest texels' verdicts, blended.
    #[inline(always)]
    pub fn sunlight<S: Simd>(
        &self,
        &Probes { first, shares: [right, down], threshold }: &Probes<S>,
    ) -> F32s<S> {
        let simd = first.simd;
        let texels = look_up_squares::<S, { TILE as usize }>(simd, &self.texels, &first.to_array());
        let (dark, bright) = (floats(simd, 0.0), floats(simd, 1.0));
        let [a, b, c, d] = each!(k in 4 => texels[k].simd_gt(threshold).select(dark, bright));
        let (above, below) = (a + (b - a) * right, c + (d - c) * right);
        above + (below - above) * down
    }
}
