//! Turning particles into point sprites: squares on the screen, which need no triangles. They are binned
//! like instances.

use glam::{IVec2, Vec2};

use crate::raster::cull::bins::{BinEntry, Bins, Rect};
use crate::raster::grid::{SUBPIXELS, TILE};
use crate::raster::light::fog::Fog;
use crate::raster::particles::{ParticleRun, ParticlesNow};
use crate::raster::uniforms::FrameUniforms;
use crate::raster::view::View;
use crate::simd::*;
use crate::workers::Workers;

/// A sprite's radius is at least this many pixels. A smaller particle is drawn fainter, or it would flicker.
const SMALLEST: f32 = 1.0;
/// The numbers of one run's sprites are this far from the next one's.
const RUN_LEN: usize = ParticleRun::GROUPS * LANES;

/// A particle on the screen.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Sprite {
    /// In pixels from the view's axis.
    pub center: Vec2,
    pub per_radius: f32,
    /// The fraction of its life that has passed.
    pub life: f32,
    /// Its light, fog included, and its alpha.
    pub color: Row,
}

/// The sprites of a view, and the tiles that they touch.
#[derive(Default)]
pub struct SpriteBins {
    /// By run.
    sprites: Vec<Vec<Sprite>>,
    /// By worker. An entry's instance is a sprite's number, its `nearest` a view depth, and its rectangle pixels.
    bins: Vec<Bins>,
    has_any: bool,
}

impl SpriteBins {
    pub fn fill(
        &mut self,
        runs: &[ParticleRun<'_>],
        view: &View,
        uniforms: &FrameUniforms<'_>,
        workers: &Workers,
    ) {
        self.has_any = !runs.is_empty();
        if !self.has_any {
            return;
        }
        let tiles = view.grid.end_tile();
        let blocks = Bins::blocks_for(self.bins.iter(), tiles);
        self.bins.resize_with(workers.count(), Bins::default);
        self.bins.iter_mut().for_each(|bins| bins.reset(tiles, blocks));
        self.sprites.resize_with(self.sprites.len().max(runs.len()), Vec::new);
        let jobs = runs.iter().zip(&mut self.sprites).enumerate();
        workers.for_each_with(&mut self.bins, jobs, |bins, (number, (run, sprites))| {
            let room = (run.groups.len() * LANES).next_power_of_two();
            sprites.resize(sprites.len().max(room), Sprite::default());
            dispatch!(workers.simd, simd => project(simd, run, number * RUN_LEN, view, uniforms, sprites, bins));
        });
    }

    #[inline(always)]
    pub fn touch(&self, tile: usize) -> bool {
        self.has_any && self.bins.iter().any(|bins| bins.count(tile) > 0)
    }

    /// A tile's entries, in runs and in no fixed order.
    pub fn entries(&self, tile: usize) -> impl Iterator<Item = &[BinEntry]> {
        self.bins.iter().filter(|_| self.has_any).flat_map(move |bins| bins.blocks(tile))
    }

    #[inline(always)]
    pub fn sprite(&self, entry: &BinEntry) -> &Sprite {
        &self.sprites[Self::run_of(entry)][entry.instance as usize % RUN_LEN]
    }

    /// The index of the run that an entry came from.
    #[inline(always)]
    pub fn run_of(entry: &BinEntry) -> usize {
        entry.instance as usize / RUN_LEN
    }
}

/// Turns the live particles of a run into sprites, and bins those that are in view.
#[simd]
fn project<S: Simd>(
    simd: S,
    ParticleRun { groups, look }: &ParticleRun<'_>,
    first_number: usize,
    view: &View,
    uniforms: &FrameUniforms<'_>,
    sprites: &mut [Sprite],
    bins: &mut Bins,
) {
    let projection = &view.projection;
    let axis = view.axis.as_vec2() / SUBPIXELS as f32 - 0.5;
    let size = view.grid.pixels().as_vec2();
    let fog = uniforms.fog.map(|fog| Fog::new(fog, look.is_additive));
    for (index, group) in groups.iter().enumerate() {
        let ParticlesNow { position, life } = group.now(simd, look);
        let eye =
            (position - Vec3s::splat(simd, projection.position)).transformed(&projection.rotation);
        let scale = view.perspective_or_one(1.0 / eye.z) * projection.focal;
        let center = [eye.x * scale, eye.y * scale];
        let exact_radius = look.size.at(life) * scale * 0.5;
        let radius = exact_radius.at_least(SMALLEST);
        let first: [I32s<S>; 2] = each!(k in 2 => (center[k] + axis[k] - radius).at_least(0.0).at_most(size[k]).ceil().to_int());
        let last: [I32s<S>; 2] = each!(k in 2 => (center[k] + axis[k] + radius).at_least(-1.0).at_most(size[k] - 1.0).floor().to_int());
        let is_in_view = eye.z.simd_ge(projection.near)
            & eye.z.simd_lt(projection.far)
            & first[0].simd_le(last[0])
            & first[1].simd_le(last[1]);
        let shows = life.simd_lt(1.0) & exact_radius.simd_gt(0.0) & is_in_view;
        if !shows.any_true() {
            continue;
        }

        let color = each!(k in 4 => look.color[k].at(life) * look.tint[k]);
        let mut light = Vec3s::truncate(color);
        if let Some(fog) = &fog {
            light = fog.apply(light, eye.z);
        }
        let shrinkage = exact_radius / radius;
        let alpha = color[3].saturate() * shrinkage * shrinkage;
        let colors = rows(light.clamp_to(uniforms.tone.headroom()).extend(alpha));
        let shapes = rows([center[0], center[1], 1.0 / radius, life]);
        for lane in true_lanes(shows) {
            let [x, y, per_radius, life] = shapes[lane];
            sprites[index * LANES + lane] =
                Sprite { center: Vec2::new(x, y), per_radius, life, color: colors[lane] };
            let instance = (first_number + index * LANES + lane) as u32;
            let entry =
                BinEntry { instance, meshlet: 0, nearest: eye.z[lane], rect: Rect::default() };
            let [first, last] =
                each!(end in 2 => IVec2::from(each!(k in 2 => [first, last][end][k][lane])));
            bin(view, entry, first, last, bins);
        }
    }
}

/// Adds an entry to each tile that the pixels from `first` to `last` touch.
#[inline(always)]
fn bin(view: &View, entry: BinEntry, first: IVec2, last: IVec2, bins: &mut Bins) {
    let side = TILE >> view.grid.pixel_bits();
    let bits = side.ilog2();
    for row in first.y >> bits..(last.y >> bits) + 1 {
        for column in first.x >> bits..(last.x >> bits) + 1 {
            let origin = IVec2::new(column, row) * side;
            let rect = Rect::within(origin, first, last.min(origin + side - 1));
            bins.push(view.grid.tile_number(column, row), &[], BinEntry { rect, ..entry });
        }
    }
}
