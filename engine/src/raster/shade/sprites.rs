//! Blending a tile's sprites, from far to near. Each fades where it meets a surface, which is known as soft
//! particles.

use glam::{UVec2, Vec3};

use super::sprite_bins::{Sprite, SpriteBins};
use crate::raster::cull::bins::{BinEntry, Rect};
use crate::raster::grid::{SPAN, STRIDE};
use crate::raster::material::addressing::Addressing;
use crate::raster::material::even_sampler::{EvenSampler, least_detail};
use crate::raster::material::mip_level::Detail;
use crate::raster::output::blend::Source;
use crate::raster::output::light_buffer::LightBuffer;
use crate::raster::particles::{ParticleLook, ParticleRun, SpriteSheet};
use crate::raster::rasterize::buffer::VisibilityBuffer;
use crate::raster::rasterize::job::TileJob;
use crate::simd::*;
use crate::texture::{SheetCell, Wrap};

#[derive(Clone, Copy)]
pub struct SortedSprite {
    /// Far comes before near, and at one depth the older comes first.
    key: u64,
    entry: BinEntry,
}

/// The sprites of a tile that have yet to be blended.
pub struct TileSprites<'a> {
    bins: &'a SpriteBins,
    runs: &'a [ParticleRun<'a>],
    waiting: &'a [SortedSprite],
}

impl<'a> TileSprites<'a> {
    /// Puts a tile's sprites in order, in `list`.
    pub fn sort(
        bins: &'a SpriteBins,
        runs: &'a [ParticleRun<'a>],
        tile: usize,
        list: &'a mut Vec<SortedSprite>,
    ) -> Self {
        list.clear();
        for entries in bins.entries(tile) {
            list.extend(entries.iter().map(|&entry| {
                // The bits of negative floats rise as they fall. Flipping those of the rest does the same for them.
                let bits = entry.nearest.to_bits();
                let falling =
                    if entry.nearest.is_sign_negative() { bits } else { bits ^ i32::MAX as u32 };
                SortedSprite { key: u64::from(falling) << 32 | u64::from(entry.instance), entry }
            }));
        }
        list.sort_unstable_by_key(|sprite| sprite.key);
        Self { bins, runs, waiting: list }
    }

    #[inline(always)]
    pub fn any_behind(&self, depth: f32) -> bool {
        self.waiting.first().is_some_and(|sprite| sprite.entry.nearest > depth)
    }

    /// Blends those that are further away than `depth`.
    #[inline(never)]
    #[simd]
    pub fn blend_behind<S: Simd>(
        &mut self,
        simd: S,
        depth: f32,
        job: &TileJob<'_>,
        buffer: &VisibilityBuffer,
        light: &mut LightBuffer,
    ) {
        while self.any_behind(depth) {
            let entry = &self.waiting[0].entry;
            prefetch(self.waiting.get(4).map(|later| self.bins.sprite(&later.entry)));
            self.waiting = &self.waiting[1..];
            let look = &self.runs[SpriteBins::run_of(entry)].look;
            let sprite = SpriteInTile { sprite: self.bins.sprite(entry), entry, look, job, buffer };
            match look.sheet {
                Some(sheet) => sprite.blend_textured(simd, sheet, light),
                None => sprite.blend(
                    simd,
                    light,
                    #[inline(always)]
                    |[u, v]| {
                        let inside = (1.0 - u * u - v * v).at_least(0.0);
                        Vec3s::splat(simd, Vec3::ONE).extend(inside * inside)
                    },
                ),
            }
        }
    }
}

struct SpriteInTile<'a> {
    sprite: &'a Sprite,
    entry: &'a BinEntry,
    look: &'a ParticleLook<'a>,
    job: &'a TileJob<'a>,
    buffer: &'a VisibilityBuffer,
}

impl SpriteInTile<'_> {
    #[inline(never)]
    #[simd]
    fn blend_textured<S: Simd>(
        &self,
        simd: S,
        SpriteSheet { texture, size }: SpriteSheet<'_>,
        light: &mut LightBuffer,
    ) {
        let whole = texture.current();
        let frames = size.element_product();
        let frame = ((self.sprite.life * frames as f32) as u32).min(frames - 1);
        let data = if size == UVec2::ONE {
            &**whole
        } else {
            whole.cell(SheetCell { sheet: size, frame })
        };
        let addressing = Addressing { wrap: [Wrap::Clamp; 2], ..Addressing::default() };
        let footprint = data.size.max_element() as f32 * 0.5 * self.sprite.per_radius;
        let detail = Detail::of_footprint(floats(simd, footprint * footprint));
        let detail = Detail(detail.0.at_least(least_detail(data)));
        let sampler = EvenSampler::new(addressing, data, detail);
        self.blend(
            simd,
            light,
            #[inline(always)]
            |offset| {
                let texels = sampler.sample::<false>(each!(k in 2 => offset[k] * 0.5 + 0.5));
                texels.color(Vec3s::splat(simd, Vec3::ONE)).extend(texels.alpha(floats(simd, 1.0)))
            },
        );
    }

    /// `picture` gives the colour and the alpha at offsets from the centre, which reach from -1 to 1.
    #[inline(always)]
    fn blend<S: Simd>(
        &self,
        simd: S,
        light: &mut LightBuffer,
        picture: impl Fn([F32s<S>; 2]) -> [F32s<S>; 4],
    ) {
        let Self { sprite, entry, look, job, buffer } = *self;
        let Rect { left, top, right, bottom } = entry.rect;
        let first = job.viewport.first_pixel - sprite.center;
        let color = Vec3s::splat(simd, Vec3::from_slice(&sprite.color));
        // With four samples, spans start at multiples of their length, to stay inside their quarter of the slots.
        let start = if buffer.multisampled { usize::from(left) / SPAN * SPAN } else { left.into() };
        for x in (start..usize::from(right) + 1).step_by(SPAN) {
            let columns = lane_numbers(simd) + x as i32;
            let is_inside = columns.simd_ge(i32::from(left)) & columns.simd_le(i32::from(right));
            let opacity = is_inside.select(floats(simd, sprite.color[3]), floats(simd, 0.0));
            let u = (columns.to_float::<F32s<S>>() + first.x) * sprite.per_radius;
            for y in usize::from(top)..usize::from(bottom) + 1 {
                let texels = picture([u, floats(simd, (y as f32 + first.y) * sprite.per_radius)]);
                let source = Source::new(Vec3s::truncate(texels) * color, look.is_additive);
                let alpha = texels[3] * opacity;
                let behind = buffer.inv_depths_at(simd, x, y);
                if buffer.multisampled {
                    light.blend_samples(
                        x,
                        y,
                        &source,
                        each!(sample in 4 => alpha * self.fade(behind[sample])),
                    );
                } else {
                    light.blend(y * STRIDE + x, &source, alpha * self.fade(behind[0]));
                }
            }
        }
    }

    /// How much of it shows in front of surfaces with these inverse depths.
    #[inline(always)]
    fn fade<S: Simd>(&self, behind: F32s<S>) -> F32s<S> {
        let view = self.job.viewport.view;
        let fade =
            (view.inv_depths(behind) - self.entry.nearest) * (1.0 / self.look.softness.max(1e-20));
        let has_surface = behind.simd_gt(view.inv_depth(view.projection.far));
        has_surface.select(fade.saturate(), floats(behind.simd, 1.0))
    }
}
