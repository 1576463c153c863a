//! Signatures: for each page, the sum of the hashes of the casters that may touch it.
//!
//! A sum does not depend on the order of its terms, and a rectangle of pages can be added to at its four
//! corners alone, as in Crow, "Summed-Area Tables for Texture Mapping" (1984).

use std::ops::Range;

use super::caster_hash::hash_caster;
use crate::raster::cull::bounds::{OrientedBoxes, Spheres};
use crate::raster::grid::Grid;
use crate::raster::instances::{BoundingSpheres, Instance};
use crate::raster::pass::Pass;
use crate::raster::view::View;
use crate::simd::*;
use crate::workers::{BATCH, Workers};

/// A caster counts as moving until it has not changed for this many frames.
const SETTLING_FRAMES: u32 = 30;

/// The two kinds of caster, in the order in which they are drawn.
#[derive(Clone, Copy)]
pub enum Casters {
    Still,
    Moving,
}

/// The sums for one page. Each is 0 where there is no such caster.
#[derive(Clone, Copy, Default)]
pub struct Signature {
    pub still: u64,
    pub moving: u64,
}

impl Signature {
    #[inline(always)]
    fn add(&mut self, other: Self) {
        self.still = self.still.wrapping_add(other.still);
        self.moving = self.moving.wrapping_add(other.moving);
    }

    #[inline(always)]
    fn negated(self) -> Self {
        Self { still: self.still.wrapping_neg(), moving: self.moving.wrapping_neg() }
    }
}

/// What is remembered of an instance. A wrong guess about its motion costs only time.
#[derive(Clone, Copy, Default)]
struct History {
    /// A part of its last hash. It is 0 until it has been seen.
    hash: u32,
    /// The frame from which it counts as still.
    settles_at: u32,
}

#[derive(Default)]
pub struct Signatures {
    /// Each worker's sums, by tile number. The first ends up with the totals.
    sums: Vec<Vec<Signature>>,
    /// The runs of views that look from one position.
    runs: Vec<Range<usize>>,
    /// By [`Casters`], a bit for each instance that is in some signature.
    casters: [Vec<u8>; 2],
    /// By instance.
    histories: Vec<History>,
    frame: u32,
}

/// One chunk of instances, and what is written for it.
struct ChunkJob<'a> {
    number: usize,
    still: &'a mut [u8],
    moving: &'a mut [u8],
    histories: &'a mut [History],
}

/// What all chunks are held against.
struct LightViews<'a> {
    camera: &'a Pass<'a>,
    views: &'a [View],
    runs: &'a [Range<usize>],
    frame: u32,
}

impl Signatures {
    pub fn start_frame(&mut self) {
        self.frame = self.frame.wrapping_add(1);
    }

    pub fn casters(&self, which: Casters) -> &[u8] {
        &self.casters[which as usize]
    }

    /// The signature of each tile of these views.
    pub fn find(&mut self, camera: &Pass<'_>, views: &[View], workers: &Workers) -> &[Signature] {
        let Self { sums, runs, casters, histories, frame } = self;
        let tiles = views.last().map_or(0, |view| view.grid.end_tile());
        sums.resize_with(workers.count(), Vec::new);
        for sums in sums.iter_mut() {
            sums.clear();
            sums.reserve((tiles + 4096).next_power_of_two());
            sums.resize(tiles, Signature::default());
        }
        runs.clear();
        runs.reserve(views.len().max(64));
        let look_alike = |a: &View, b: &View| {
            a.projection.position == b.projection.position && a.projection.far == b.projection.far
        };
        for run in views.chunk_by(look_alike) {
            let start = runs.last().map_or(0, |last| last.end);
            runs.push(start..start + run.len());
        }
        let instances = camera.instances.0.len() * BATCH;
        histories.resize(instances, History::default());
        for bits in casters.iter_mut() {
            bits.clear();
            bits.resize(instances / LANES, 0);
        }

        let [still, moving] = casters.each_mut().map(|bits| bits.chunks_mut(BATCH / LANES));
        let jobs = still.zip(moving).zip(histories.chunks_mut(BATCH)).enumerate();
        let lights = LightViews { camera, views, runs, frame: *frame };
        workers.for_each_with(sums, jobs, |sums, (number, ((still, moving), histories))| {
            let job = ChunkJob { number, still, moving, histories };
            dispatch!(workers.simd, simd => add_chunk(simd, &lights, job, sums));
        });

        let (totals, others) = sums.split_first_mut().expect("there is a worker");
        for other in others {
            totals.iter_mut().zip(other).for_each(|(total, sum)| total.add(*sum));
        }
        views.iter().for_each(|view| integrate(&view.grid, totals));
        totals
    }
}

#[simd]
fn add_chunk<S: Simd>(simd: S, lights: &LightViews<'_>, job: ChunkJob<'_>, sums: &mut [Signature]) {
    let Pass { instances, layers, .. } = *lights.camera;
    let chunk = &instances.0[job.number];
    let rows = if chunk.casts_shadows { chunk.ids.len() } else { 0 };
    for row in (0..rows).step_by(LANES) {
        let in_world = chunk.bounding_spheres(simd, row);
        let shown = chunk.shown(row, layers);
        // Most groups are in no view, and need no more than their spheres.
        let mut group = None;
        for views in lights.runs.iter().map(|run| &lights.views[run.clone()]) {
            if is_out_of_range(&views[0], in_world) {
                continue;
            }
            for view in views {
                let spheres = Spheres::new(view, in_world);
                let inside = (spheres.are_valid() & spheres.in_frustum(view)).to_bitmask() & shown;
                if inside == 0 {
                    continue;
                }
                if group.is_none() {
                    let first = job.number * BATCH;
                    let eight = each!(lane in LANES => instances.get((first + (row + lane).min(rows - 1)) as u32));
                    group = Some(CasterGroup::new(simd, &eight, lights, &mut job.histories[row..]));
                }
                let Some(group) = &group else { continue };
                let touching = group.add(view, inside, sums);
                job.still[row / LANES] |= (touching & !group.moving) as u8;
                job.moving[row / LANES] |= (touching & group.moving) as u8;
            }
        }
    }
}

/// Whether all of eight spheres are outside the cube that a lamp's views fill.
#[inline(always)]
fn is_out_of_range<S: Simd>(
    view: &View,
    BoundingSpheres { center, radius }: BoundingSpheres<S>,
) -> bool {
    let light = &view.projection;
    let distance = (center - Vec3s::splat(radius.simd, light.position)).abs().max_element();
    light.perspective && !(distance - radius * 1.001).simd_le(light.far * 1.001).any_true()
}

/// Eight instances, as shadow maps see them.
struct CasterGroup<S: Simd> {
    world: Affines<S>,
    /// The centre and the half size of each mesh's box, and its radius.
    center: Vec3s<S>,
    half_size: Vec3s<S>,
    radius: F32s<S>,
    terms: [Signature; LANES],
    /// A bit for each that casts a shadow, and for each that has lately changed.
    casting: u64,
    moving: u64,
}

impl<S: Simd> CasterGroup<S> {
    #[inline(always)]
    fn new(
        simd: S,
        eight: &[Instance<'_>; LANES],
        lights: &LightViews<'_>,
        histories: &mut [History],
    ) -> Self {
        let world = Instance::matrices(simd, eight);
        let meshes = each!(lane in LANES => eight[lane].mesh());
        let mut terms = [Signature::default(); LANES];
        let mut moving = 0;
        for (lane, history) in histories[..LANES].iter_mut().enumerate() {
            let hash = hash_caster(eight[lane], &world.lane(lane), lights.camera);
            if history.is_moving(hash, lights.frame) {
                terms[lane].moving = hash;
                moving |= 1 << lane;
            } else {
                terms[lane].still = hash;
            }
        }
        Self {
            world,
            center: Vec3s::from_lanes(simd, each!(lane in LANES => meshes[lane].bounds.center())),
            half_size: Vec3s::from_lanes(
                simd,
                each!(lane in LANES => meshes[lane].bounds.size() * 0.5),
            ),
            radius: F32s::load_array(simd, each!(lane in LANES => meshes[lane].radius)),
            terms,
            casting: bits_of(each!(lane in LANES => eight[lane].casts_shadows())),
            moving,
        }
    }

    /// Adds the `chosen` ones to the tiles of a view that they may touch. Returns which touch any.
    #[inline(always)]
    fn add(&self, view: &View, chosen: u64, sums: &mut [Signature]) -> u64 {
        let grid = &view.grid;
        let boxes = OrientedBoxes::new(
            &view.eye_matrices(&self.world),
            self.center,
            self.half_size,
            self.radius,
        );
        let projected = boxes.project(view);
        let touching = (projected.in_frustum & projected.bounds.hold_samples()).to_bitmask()
            & chosen
            & self.casting;
        let tiles = projected.bounds.tiles(grid);
        for lane in set_bits(touching).map(|lane| lane % LANES) {
            let ends = [tiles.first_of(lane), tiles.last_of(lane) + 1];
            each!(corner in 4 => {
                let column = ends[corner % 2].x;
                let row = ends[corner / 2].y;
                let term = if corner % 2 == corner / 2 { self.terms[lane] } else { self.terms[lane].negated() };
                if column < grid.tiles.x && row < grid.tiles.y {
                    sums[grid.tile_number(column, row)].add(term);
                }
            });
        }
        touching
    }
}

impl History {
    /// Notes the instance's hash in this frame.
    #[inline(always)]
    fn is_moving(&mut self, hash: u64, frame: u32) -> bool {
        let before = std::mem::replace(&mut self.hash, hash as u32);
        if before != self.hash && before != 0 {
            self.settles_at = frame.wrapping_add(SETTLING_FRAMES);
        }
        (1..=SETTLING_FRAMES).contains(&self.settles_at.wrapping_sub(frame))
    }
}

/// Turns the terms at the corners of rectangles into the sum at each tile.
fn integrate(grid: &Grid, sums: &mut [Signature]) {
    let sums = &mut sums[grid.first_tile..grid.end_tile()];
    let width = grid.tiles.x as usize;
    for row in sums.chunks_mut(width) {
        for x in 1..width {
            let left = row[x - 1];
            row[x].add(left);
        }
    }
    for tile in width..sums.len() {
        let above = sums[tile - width];
        sums[tile].add(above);
    }
}
