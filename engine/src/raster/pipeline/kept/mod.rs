//! Kept tiles: a view that stands still draws only the tiles in which something has changed.
//!
//! Nothing is marked as changed. Each tile has a *signature*, the sum of the fingerprints of all that is binned
//! to it and of its lamps, and is kept while that stays the same and no changed caster can shade it.

mod receivers;
mod seen;
mod view_hash;

use std::mem::replace;

use glam::{IVec2, UVec2};

use self::receivers::ShadedTile;
use self::seen::SeenInstances;
use self::view_hash::{add_lamp, hash_particles, hash_projection, hash_view};
use super::inputs::ViewInputs;
use super::stats::FrameStats;
use crate::raster::bit_set::BitSet;
use crate::raster::cull::TileBins;
use crate::raster::geometry::viewport::TileViewport;
use crate::raster::grid::{Grid, TILE};
use crate::raster::light::lists::LightLists;
use crate::raster::light::shadow::ShadowMaps;
use crate::raster::light::shadow::requests::ReceiverDepths;
use crate::raster::output::target::Planes;
use crate::raster::shade::sprite_bins::SpriteBins;
use crate::raster::uniforms::Background;
use crate::raster::view::View;
use crate::simd::*;
use crate::stamp::Fingerprint;
use crate::texture::Panorama;
use crate::workers::Workers;

/// After this many frames in a row that kept under a quarter of their tiles, keeping takes a rest.
const MOST_WASTED: u32 = 3;
/// The frames of that rest, in which nothing is compared.
const REST: u32 = 45;
/// Tiles in one job.
const TILES_PER_JOB: usize = 16;

/// How much of a view differs from its last picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    Nothing,
    /// The view must be drawn over that picture.
    Some,
    /// The view can be drawn anywhere.
    #[default]
    All,
}

#[derive(Clone, Copy)]
struct KeptTile {
    /// `None` until it has been drawn.
    signature: Option<u64>,
    receivers: ReceiverDepths,
    has_changed: bool,
    /// Whether it is to be drawn, for its own change or for a neighbour's.
    is_stale: bool,
}

/// What one view's picture was drawn from.
#[derive(Default)]
pub struct KeptTiles {
    projection: u64,
    view: u64,
    kind: (UVec2, Planes),
    /// The fingerprint of all lamps and particles, and those of the particles by run.
    lamps_and_particles: u64,
    runs: Vec<u64>,
    /// It is held so that no other can take its address, which is what the view's fingerprint has.
    panorama: Option<Panorama>,
    instances: SeenInstances,
    /// Empty unless tiles are being kept.
    tiles: Vec<KeptTile>,
    /// By worker.
    lights: Vec<LightLists>,
    /// The instances that were drawn into the picture.
    pub(super) drawn: BitSet,
    /// What drawing that found.
    pub stats: FrameStats,
    /// Whether the camera has changed since the last comparison.
    pub has_moved: bool,
    wasted: u32,
    rest: u32,
}

/// What the tiles of one slice are about to be drawn from.
pub struct SliceInputs<'a> {
    pub view: &'a View,
    /// The number of its first tile in the whole view.
    pub first_tile: usize,
    pub bins: &'a TileBins,
    pub sprites: &'a SpriteBins,
    pub lights: &'a LightLists,
    pub shadows: &'a ShadowMaps,
}

impl KeptTiles {
    /// Compares a view with the last one. Unless nothing has changed, it must then be drawn.
    pub fn compare(
        &mut self,
        inputs: &ViewInputs<'_>,
        size: UVec2,
        planes: Planes,
        may_keep: bool,
        workers: &Workers,
    ) -> Change {
        let projection = hash_projection(&inputs.projection);
        let view = hash_view(inputs, size, planes);
        self.has_moved = replace(&mut self.projection, projection) != projection;
        self.panorama = match inputs.uniforms.background {
            Background::Panorama(panorama) => Some(panorama.clone()),
            _ => None,
        };
        // A picture of another kind is tried at once, so that its memory is not asked for in a later, steady frame.
        let is_same_kind = replace(&mut self.kind, (size, planes)) == (size, planes);
        self.rest = if is_same_kind { self.rest.saturating_sub(1) } else { 0 };
        let is_same_view = replace(&mut self.view, view) == view;
        if !is_same_view || !may_keep || self.rest > 0 || inputs.culling_projection.is_some() {
            self.tiles.clear();
            return Change::All;
        }

        self.runs.clear();
        self.runs.resize(inputs.uniforms.particles.len(), 0);
        let runs = self.runs.iter_mut().zip(inputs.uniforms.particles);
        workers.for_each(runs, |(hash, run)| *hash = hash_particles(run));
        let print = &mut Fingerprint::new();
        inputs.uniforms.lamps.iter().for_each(|lamp| add_lamp(print, lamp));
        let others = print.add(&self.runs).finish();
        let have_others_changed = replace(&mut self.lamps_and_particles, others) != others;
        let have_instances_changed = self.instances.update(inputs, workers);
        if self.tiles.is_empty() {
            let new = KeptTile {
                signature: None,
                receivers: ReceiverDepths::NONE,
                has_changed: true,
                is_stale: true,
            };
            self.tiles.resize(inputs.view(size).grid.end_tile(), new);
        } else if !have_others_changed && !have_instances_changed {
            self.wasted = 0;
            return Change::Nothing;
        }
        Change::Some
    }

    /// Makes the next comparison find that all has changed.
    pub fn forget(&mut self) {
        self.view = 0;
    }

    pub(super) fn is_keeping(&self) -> bool {
        !self.tiles.is_empty()
    }

    /// Finds the tiles of a slice that have changed, and those that are up to `reach` tiles from one.
    pub(super) fn find_stale(&mut self, slice: &SliceInputs<'_>, reach: i32, workers: &Workers) {
        let Self { tiles, lights, instances, runs, .. } = self;
        let grid = &slice.view.grid;
        let tiles = &mut tiles[slice.first_tile..][..grid.end_tile()];
        let casters = instances.changed_casters();
        lights.resize_with(workers.count(), LightLists::default);
        let jobs = tiles.chunks_mut(TILES_PER_JOB).enumerate();
        workers.for_each_with(lights, jobs, |lights, (job, tiles)| {
            for (number, tile) in (job * TILES_PER_JOB..).zip(tiles) {
                let viewport = &TileViewport::new(slice.view, grid.tile(number));
                lights.cull_to_tile(viewport, slice.lights);
                let signature = Some(signature(slice, number, lights, instances, runs));
                let reads_shadows = tile.receivers.nearest >= tile.receivers.furthest;
                let shaded =
                    ShadedTile { viewport, depths: tile.receivers, lights, maps: slice.shadows };
                let is_shaded_by =
                    |casters| dispatch!(workers.simd, simd => shaded.may_be_shaded(simd, casters));
                tile.has_changed = tile.signature != signature
                    || reads_shadows && casters.is_none_or(is_shaded_by);
                tile.signature = signature;
            }
        });
        LightLists::equalize_capacity(lights, |it| it);
        spread_staleness(tiles, grid, reach);
    }

    pub(super) fn is_stale(&self, tile: usize) -> bool {
        self.tiles.get(tile).is_none_or(|tile| tile.is_stale)
    }

    /// Notes where a tile that is being drawn reads shadow maps.
    pub(super) fn set_receivers(&mut self, tile: usize, receivers: ReceiverDepths) {
        if let Some(tile) = self.tiles.get_mut(tile) {
            tile.receivers = receivers;
        }
    }

    /// Ends a view that was drawn, and returns whether any tile was.
    pub(super) fn finish(&mut self) -> bool {
        if !self.is_keeping() {
            return true;
        }
        let stale = self.tiles.iter().filter(|tile| tile.is_stale).count();
        self.wasted = if 4 * stale > 3 * self.tiles.len() { self.wasted + 1 } else { 0 };
        if self.wasted >= MOST_WASTED {
            self.wasted = MOST_WASTED - 2;
            self.rest = REST;
        }
        stale > 0
    }
}

/// Has every tile drawn that is no more than `reach` rows and columns from one that has changed.
fn spread_staleness(tiles: &mut [KeptTile], grid: &Grid, reach: i32) {
    if reach >= grid.tiles.max_element() {
        let has_any_changed = tiles.iter().any(|tile| tile.has_changed);
        return tiles.iter_mut().for_each(|tile| tile.is_stale = has_any_changed);
    }
    tiles.iter_mut().for_each(|tile| tile.is_stale = false);
    for number in 0..tiles.len() {
        if !tiles[number].has_changed {
            continue;
        }
        let at = grid.tile(number).origin / TILE;
        let first = (at - reach).max(IVec2::ZERO);
        let last = (at + reach).min(grid.tiles - 1);
        for row in first.y..=last.y {
            let run = grid.tile_number(first.x, row)..=grid.tile_number(last.x, row);
            tiles[run].iter_mut().for_each(|tile| tile.is_stale = true);
        }
    }
}

/// A sum does not depend on the order of its terms, which the bins do not keep.
fn signature(
    slice: &SliceInputs<'_>,
    tile: usize,
    lights: &LightLists,
    instances: &SeenInstances,
    runs: &[u64],
) -> u64 {
    let print = &mut Fingerprint::new();
    for lamp in &lights.lamps {
        add_lamp(print.add(lamp.shadow_map.is_some()), &lamp.light);
    }
    let mut sum = print.finish();
    slice.bins.for_each_entry(tile, |entry| sum = sum.wrapping_add(instances.hash(entry.instance)));
    for entry in slice.sprites.entries(tile).flatten() {
        let sprite = (runs[SpriteBins::run_of(entry)], entry.instance);
        sum = sum.wrapping_add(Fingerprint::new().add(sprite).finish());
    }
    sum
}
