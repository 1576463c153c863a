//! Stage 3: draw depth from the sun, where the camera will look it up.
//!
//! The shadow map is far too large to draw whole, so it is cut into *pages* of one tile each. Every
//! sample that the camera sees asks for its page, and only those are drawn, by the same gathering
//! and visibility stages as the picture. They see every instance, so one that the camera cannot see
//! still casts its shadow.

mod cascade;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::IVec2;

pub(super) use self::cascade::Cascade;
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

/// The shadow map, and its memory between frames.
#[derive(Default)]
pub(super) struct Shadows {
    cascade: Cascade,
    /// For each page of each level, whether a sample has asked for it.
    requests: Vec<AtomicBool>,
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
        self.requests.resize_with(cascade.levels * cascade.pages_a_level(), AtomicBool::default);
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
        seen.samples.for_each_distinct(
            simd,
            #[inline(always)]
            |first, ids| {
                let closeness = load_floats(simd, &seen.samples.closeness, first.place());
                self.request_eight(&job.window, first.run(ids), closeness, ids.simd_gt(BACKGROUND));
            },
        );
        for index in 0..seen.blended.len() {
            let ((record, draw), packs_before) = (seen.blended[index], seen.sources.packs.len());
            rasterizer.set_up_record(simd, job, seen, &record, draw);
            seen.sources.packs.truncate(packs_before);
            for part in rasterizer.parts.drain(..) {
                covered.find(simd, &part, &seen.samples);
                for at in (0..covered.count).step_by(LANES) {
                    let present = lane_numbers(simd).simd_lt((covered.count - at) as i32);
                    let spots = Spots(load_ints(simd, &covered.spots, at));
                    self.request_eight(
                        &job.window,
                        spots,
                        load_floats(simd, &covered.at_spots, at),
                        present,
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn request_eight<S: Simd>(
        &self,
        window: &Window<'_>,
        spots: Spots<S>,
        closeness: F32s<S>,
        chosen: Mask<S>,
    ) {
        if !chosen.any_true() {
            return;
        }
        let pages = self.cascade.locate(window, spots, closeness).page;
        let mut left = chosen.to_bitmask();
        while left != 0 {
            let page = pages[left.trailing_zeros() as usize % LANES];
            // Writing only once lets every core keep the flag in its cache.
            let request = &self.requests[page as usize];
            if !request.load(Relaxed) {
                request.store(true, Relaxed);
            }
            left &= !pages.simd_eq(page).to_bitmask();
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
            |worker, (&(tile, _), page)| {
                worker.find_visible(&TileJob::new(&pass, tile), &self.gather, None, workers);
                for (row, drawn) in page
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
            let asked = requests.iter().zip(0..).filter(|(request, _)| request.load(Relaxed));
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
                let wanted = requests[index].load(Relaxed);
                if wanted {
                    self.tiles.push((self.wanted.len(), level * requests.len() + index));
                }
                self.wanted.push(wanted);
            }
        }
    }

    /// How much of the sun reaches the surfaces at these samples: the four nearest texels' verdicts,
    /// blended.
    #[inline(always)]
    pub fn sunlight<S: Simd>(
        &self,
        window: &Window<'_>,
        spots: Spots<S>,
        closeness: F32s<S>,
        normal: Vec3s<S>,
    ) -> F32s<S> {
        let (simd, slope) = (closeness.simd, normal.turned(&self.cascade.rotation));
        let (dark, bright) = (floats(simd, 0.0), floats(simd, 1.0));
        let facing = slope.z.simd_lt(0.0);
        if !facing.any_true() {
            return dark;
        }
        let located = self.cascade.locate(window, spots, closeness);
        // A surface must not shadow itself, and its own texels are up to one away along its slope.
        let climb = (slope.x.abs() + slope.y.abs()) / (-slope.z).at_least(0.02);
        let threshold = located.closeness + (climb * 1.25 + 1.0) / located.texels_a_unit;

        let last = (TILE - 1) as f32;
        let at = each!(axis in 2 => (located.within[axis] - 0.5).at_least(0.0).at_most(last - 1.0 / 256.0));
        let [x, y]: [I32s<S>; 2] = each!(axis in 2 => at[axis].to_int());
        let upper = look_up(&self.starts, located.page) + y * TILE + x;
        let texels = columns(
            simd,
            each!(lane in LANES => {
                let square = &self.texels[upper[lane] as u32 as usize..][..TILE as usize + 2];
                [square[0], square[1], square[TILE as usize], square[TILE as usize + 1]]
            }),
        );
        let [a, b, c, d] = each!(k in 4 => texels[k].simd_gt(threshold).select(dark, bright));
        let (right, down) = (at[0] - x.to_float::<F32s<S>>(), at[1] - y.to_float::<F32s<S>>());
        let (above, below) = (a + (b - a) * right, c + (d - c) * right);
        facing.select(above + (below - above) * down, dark)
    }
}
