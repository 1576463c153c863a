//! Stage 1: frustum culling, and binning what is left to the tiles that it may touch. That makes this a
//! sort-middle renderer: Molnar, Cox, Ellsworth and Fuchs, "A Sorting Classification of Parallel
//! Rendering" (1994).
//!
//! Most instances are small on the screen. Their bounding spheres are culled and projected eight at a
//! time, with no matrix built, because at a million instances memory traffic is the cost. Large ones
//! are split into meshlets, whose boxes fit much closer.

pub mod bins;
pub mod bounds;
pub mod meshlets;
mod slab;
#[cfg(test)]
mod tests;

use std::ops::Range;

use glam::IVec2;

use self::bins::{BinEntry, Bins, Rect};
use self::bounds::{OrientedBoxes, Rects, ScreenBounds, Spheres};
use self::meshlets::MeshletCuller;
use super::bit_set::BitSet;
use super::instances::Instances;
use super::pass::{ModelViews, Pass};
use super::view::View;
use crate::recycle;
use crate::simd::*;
use crate::workers::{BATCH, Workers};

/// An instance whose sphere is wider than this many samples is binned meshlet by meshlet.
const LARGE: f32 = 64.0;
/// Groups of eight meshlets in one job, for a mesh that has enough of them to share out.
const GROUPS_PER_JOB: usize = 64;

/// Some of a large instance's meshlets, left for whichever worker is free.
#[derive(Clone)]
struct MeshletJob {
    view: usize,
    instance: u32,
    groups: Range<usize>,
}

/// Eight instances or meshlets, on their way into the bins.
struct Volumes<'a, S: Simd> {
    instances: I32s<S>,
    /// As [`BinEntry::meshlet`] has them.
    meshlets: I32s<S>,
    bounds: ScreenBounds<S>,
    /// Where they are known, they keep a long diagonal volume out of the tiles that it passes by.
    boxes: Option<&'a OrientedBoxes<S>>,
}

impl<S: Simd> Volumes<'_, S> {
    #[inline(always)]
    fn entry(&self, lane: usize, rect: Rect) -> BinEntry {
        BinEntry {
            instance: self.instances[lane] as u32,
            meshlet: self.meshlets[lane] as u32,
            nearest: self.bounds.nearest[lane],
            rect,
        }
    }
}

/// What one worker binned.
#[derive(Default)]
pub struct Binner {
    pub bins: Bins,
    pub in_frustum: BitSet,
    /// The instances that some tile has an entry of.
    pub binned: BitSet,
    pub triangles: u64,
    jobs: Vec<MeshletJob>,
}

/// The stage's result, and its memory between frames.
#[derive(Default)]
pub struct TileBins {
    pub binners: Vec<Binner>,
    jobs: Vec<MeshletJob>,
}

impl TileBins {
    /// Forgets which instances were seen. Until the next call, those of every pass add up.
    pub fn start_counting(&mut self, instances: Instances<'_>, workers: &Workers) {
        self.binners.resize_with(workers.count(), Binner::default);
        for binner in &mut self.binners {
            binner.in_frustum.reset(instances);
            binner.binned.reset(instances);
        }
    }

    /// Culls and bins every instance.
    pub fn fill(&mut self, pass: &Pass<'_>, workers: &Workers) {
        let Self { binners, jobs } = self;
        // One worker may get every job, so each has room for what all needed last time.
        let blocks = Bins::blocks_for(binners.iter().map(|each| &each.bins), pass.tile_count());
        for binner in binners.iter_mut() {
            binner.bins.reset(pass.tile_count(), blocks);
            binner.triangles = 0;
        }

        workers.for_each_with(binners, 0..pass.instances.0.len(), |binner, chunk| {
            dispatch!(workers.simd, simd => binner.add_chunk(simd, pass, chunk));
        });

        jobs.clear();
        for binner in binners.iter_mut() {
            jobs.append(&mut binner.jobs);
        }
        binners[0].jobs.reserve(jobs.len());
        recycle::equalize_capacity(binners, |binner| &mut binner.jobs);
        workers.for_each_with(binners, jobs.iter(), |binner, job| {
            dispatch!(workers.simd, simd => binner.add_meshlets(simd, pass, job));
        });
    }

    /// How many entries a tile has.
    pub fn count(&self, tile: usize) -> usize {
        self.binners.iter().map(|binner| binner.bins.count(tile)).sum()
    }

    /// Shows `visit` a tile's entries, in no fixed order.
    #[inline(always)]
    pub fn for_each_entry(&self, tile: usize, mut visit: impl FnMut(&BinEntry)) {
        for binner in &self.binners {
            for block in binner.bins.blocks(tile) {
                block.iter().for_each(&mut visit);
            }
        }
    }
}

impl Binner {
    #[simd]
    fn add_chunk<S: Simd>(&mut self, simd: S, pass: &Pass<'_>, number: usize) {
        let chunk = &pass.instances.0[number];
        if !pass.depth_only {
            self.triangles += chunk.triangles();
        }
        for row in (0..chunk.ids.len()).step_by(LANES) {
            let first = (number * BATCH + row) as u32;
            let allowed =
                pass.allowed.get(first as usize / LANES).map_or(u64::MAX, |&it| it.into());
            let present = chunk.shown(row, pass.layers) & allowed;
            if present == 0 {
                continue;
            }
            let present = Mask::from_bitmask(simd, present);
            let in_world = chunk.bounding_spheres(simd, row);
            for (index, view) in pass.views.iter().enumerate() {
                let spheres = Spheres::new(view, in_world);
                let valid = present & spheres.are_valid();
                let inside = valid & spheres.in_frustum(view);
                if !pass.culling.frustum {
                    self.add_unseen(
                        view,
                        first,
                        valid.to_bitmask(),
                        (valid & !inside).to_bitmask(),
                    );
                }
                if !inside.any_true() {
                    continue;
                }
                let bounds = spheres.screen_bounds(view);
                let small = inside & spheres.clear_near_plane(view) & bounds.extent.simd_le(LARGE);
                let showing = small & bounds.hold_samples();
                self.in_frustum.set_eight(first, small.to_bitmask());
                self.binned.set_eight(first, showing.to_bitmask());
                let volumes = Volumes {
                    instances: lane_numbers(simd) + first as i32,
                    meshlets: ints(simd, BinEntry::WHOLE as i32),
                    bounds,
                    boxes: None,
                };
                self.bin(pass, view, &volumes, showing);
                for lane in true_lanes(inside & !small) {
                    self.add_large(simd, pass, index, first + lane as u32);
                }
            }
        }
    }

    /// With frustum culling off, what is out of sight goes to the first tile, where each of its
    /// triangles is transformed and rejected.
    fn add_unseen(&mut self, view: &View, first: u32, all: u64, unseen: u64) {
        self.in_frustum.set_eight(first, all);
        self.binned.set_eight(first, unseen);
        for instance in set_bits(unseen).map(|lane| first + lane as u32) {
            let nearest = view.inv_depth(view.projection.near);
            let entry =
                BinEntry { instance, meshlet: BinEntry::WHOLE, nearest, rect: Rect::default() };
            self.bins.push(view.grid.first_tile, &[], entry);
        }
    }

    #[inline(always)]
    fn add_large<S: Simd>(&mut self, simd: S, pass: &Pass<'_>, view: usize, instance: u32) {
        let groups = pass.instances.get(instance).mesh().meshlets.bounds.len();
        for start in (0..groups).step_by(GROUPS_PER_JOB) {
            let job =
                MeshletJob { view, instance, groups: start..groups.min(start + GROUPS_PER_JOB) };
            if start == 0 { self.add_meshlets(simd, pass, &job) } else { self.jobs.push(job) }
        }
    }

    #[inline(never)]
    #[simd]
    fn add_meshlets<S: Simd>(&mut self, simd: S, pass: &Pass<'_>, job: &MeshletJob) {
        let view = &pass.views[job.view];
        let instance = pass.instances.get(job.instance);
        let model_view = ModelViews::new(simd, pass, view, &[instance; LANES]).lane(0);
        let culler = MeshletCuller::new(view, &model_view);
        for group in job.groups.clone() {
            let culled = culler.cull(simd, instance.mesh(), group);
            self.in_frustum.set_if(job.instance, culled.in_frustum.any_true());
            let volumes = Volumes {
                instances: ints(simd, job.instance as i32),
                meshlets: lane_numbers(simd) + (group * LANES) as i32,
                bounds: culled.bounds,
                boxes: Some(&culled.boxes),
            };
            let is_binned = self.bin(pass, view, &volumes, culled.showing);
            self.binned.set_if(job.instance, is_binned);
        }
    }

    /// Makes entries for the `chosen` volumes. Returns whether any of them touches a tile.
    #[inline(always)]
    fn bin<S: Simd>(
        &mut self,
        pass: &Pass<'_>,
        view: &View,
        volumes: &Volumes<'_, S>,
        chosen: Mask<S>,
    ) -> bool {
        let grid = &view.grid;
        let samples = &volumes.bounds.samples;
        let tiles = volumes.bounds.tiles(grid);

        // Most lie in one tile, and their entries can be made eight at a time.
        let alone = tiles.first[0].simd_eq(tiles.last[0]) & tiles.first[1].simd_eq(tiles.last[1]);
        let numbers = tiles.first[1] * grid.tiles.x + tiles.first[0] + grid.first_tile as i32;
        let origin = each!(axis in 2 => tiles.first[axis] * grid.pitch);
        let rects = Rect::pack(&Rects {
            first: each!(axis in 2 => samples.first[axis] - origin[axis]),
            last: each!(axis in 2 => samples.last[axis] - origin[axis]),
        });
        for lane in true_lanes(chosen & alone) {
            let entry = volumes.entry(lane, Rect::unpack(rects[lane]));
            self.bins.push(numbers[lane] as usize, pass.wanted, entry);
        }

        let mut is_binned = (chosen & alone).any_true();
        for lane in true_lanes(chosen & !alone) {
            let first = tiles.first_of(lane);
            let last = tiles.last_of(lane);
            let boxes = volumes.boxes.filter(|_| (last - first).min_element() >= 2);
            let slab = boxes.and_then(|boxes| boxes.slab(rects.simd, view, lane));
            for row in first.y..last.y + 1 {
                for column in first.x..last.x + 1 {
                    let origin = IVec2::new(column, row) * grid.pitch;
                    if !slab.as_ref().is_some_and(|slab| slab.misses(origin)) {
                        let rect =
                            Rect::within(origin, samples.first_of(lane), samples.last_of(lane));
                        let tile = grid.tile_number(column, row);
                        self.bins.push(tile, pass.wanted, volumes.entry(lane, rect));
                        is_binned = true;
                    }
                }
            }
        }
        is_binned
    }
}
