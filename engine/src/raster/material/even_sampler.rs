//! Reading one texture at one level of detail, as a small blended triangle or a sprite can. Its levels are
//! then found once, and not for every span.

use super::addressing::{Addressing, nearest_centers};
use super::filter::{OPAQUE, QuadTap};
use super::mip_level::Detail;
use crate::simd::*;
use crate::texture::TextureData;
use crate::texture::layout::{LevelSize, MOST_LEVELS};
use crate::texture::quads::QuadLevel;

/// A level takes 16 bytes a texel, so none with more than this many is read.
const MOST_TEXELS: u32 = 1 << 20;

/// The least level of detail at which an [`EvenSampler`] may read a texture.
#[inline(always)]
pub fn least_detail(texture: &TextureData) -> f32 {
    let excess = texture.size.element_product().div_ceil(MOST_TEXELS);
    excess.next_power_of_two().ilog2().div_ceil(2) as f32
}

#[derive(Clone, Copy)]
pub struct EvenSampler<'a, S: Simd> {
    addressing: Addressing,
    finer: Level<'a>,
    /// It has no quads unless two levels are mixed.
    coarser: Level<'a>,
    /// That of the coarser level.
    weight: F32s<S>,
    snaps: bool,
}

#[derive(Clone, Copy)]
struct Level<'a> {
    quads: &'a [[f32; 4]],
    size: LevelSize,
    reach: [f32; 4],
}

/// Eight filtered texels, as [`QuadTap`] gives each channel.
#[derive(Clone, Copy)]
pub struct Filtered<S: Simd>([F32s<S>; 4]);

impl<'a> Level<'a> {
    #[inline(always)]
    fn of(data: &'a TextureData, level: usize) -> Self {
        let QuadLevel { ref quads, reach } = *data.quad_level(level);
        Self { quads, size: data.level_sizes[level % MOST_LEVELS], reach }
    }

    #[inline(always)]
    fn read<S: Simd>(&self, positions: [I32s<S>; 2]) -> [F32s<S>; 4] {
        let tap = QuadTap::new(positions, &self.size);
        let quads = Runs::<f32, 4>::new(self.quads.as_flattened(), tap.index << 2);
        let channels = columns(tap.index.simd, each!(lane in LANES => *quads.get(lane)));
        each!(k in 4 => tap.mix(channels[k].bitcast()))
    }
}

impl<'a, S: Simd> EvenSampler<'a, S> {
    /// The level of detail is that of the first lane.
    #[inline(always)]
    pub fn new(addressing: Addressing, data: &'a TextureData, detail: Detail<S>) -> Self {
        let last_level = addressing.last_level(data.size) as f32;
        let level = Detail(floats(detail.0.simd, detail.0[0])).brilinear(last_level);
        let [finer, coarser] = each!(k in 2 => level.levels()[k][0] as usize);
        let first = Level::of(data, finer);
        Self {
            addressing,
            finer: first,
            coarser: if coarser > finer {
                Level::of(data, coarser)
            } else {
                Level { quads: &[], ..first }
            },
            weight: level.weight_of(coarser),
            snaps: addressing.is_crisp() && level.is_magnified().any_true(),
        }
    }

    /// See [`QuadLevel::reach`].
    #[inline(always)]
    pub fn reach(&self) -> [f32; 4] {
        each!(k in 4 => self.finer.reach[k].max(self.coarser.reach[k]))
    }

    /// The coordinates must have been transformed. `PLAIN` may be true if the addressing
    /// [is plain](Addressing::is_plain), and those that matter are from 0 to 1.
    #[inline(always)]
    pub fn sample<const PLAIN: bool>(&self, uv: [F32s<S>; 2]) -> Filtered<S> {
        let Self { addressing, finer, coarser, .. } = self;
        let uv = if PLAIN { uv } else { addressing.wrapped::<S, false>(uv) };
        let near = finer.read(match !PLAIN && self.snaps {
            true => nearest_centers(uv, &finer.size),
            false => addressing.positions::<S, PLAIN>(uv, &finer.size),
        });
        if coarser.quads.is_empty() {
            return Filtered(near);
        }
        let far = coarser.read(addressing.positions::<S, PLAIN>(uv, &coarser.size));
        Filtered(each!(k in 4 => near[k] + (far[k] - near[k]) * self.weight))
    }
}

impl<S: Simd> Filtered<S> {
    #[inline(always)]
    pub fn have_alpha(&self) -> Mask<S> {
        self.0[3].simd_gt(0.0)
    }

    /// Their light, times a `factor`.
    #[inline(always)]
    pub fn color(&self, factor: Vec3s<S>) -> Vec3s<S> {
        let roots = Vec3s::truncate(self.0);
        roots * roots * (factor * floats(roots.x.simd, 1.0 / (OPAQUE * OPAQUE)))
    }

    /// Their alpha, times a `factor`.
    #[inline(always)]
    pub fn alpha(&self, factor: F32s<S>) -> F32s<S> {
        self.0[3] * (factor * (1.0 / OPAQUE))
    }
}
