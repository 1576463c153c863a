//! Reading textures. Neighbouring texels are blended in 16-bit fixed point, and decoded from sRGB
//! once, afterwards.

use super::fragments::Fragments;
use super::srgb::decode_channel;
use crate::material::{AlphaMode, Surface};
use crate::simd::*;
use crate::texture::mips::Mips;
use crate::texture::{Filter, Wrap};

/// Places between texels are counted in 1/256.
const FRACTION_BITS: u32 = 8;
const TEXEL: f32 = (1 << FRACTION_BITS) as f32;

/// Eight colours with 16 bits a channel: red with blue, and green with alpha.
type Channels<S> = [U16Pairs<S>; 2];

/// Multiplies the fragments' colours by the surface's texture, if it has one.
#[inline(never)]
#[simd]
pub(super) fn apply<S: Simd>(simd: S, fragments: &mut Fragments, surface: &Surface) {
    let Some(texture) = &surface.texture else { return };
    let (mips, wrap) = (texture.mips(), surface.wrap);
    for at in fragments.eights() {
        let uv = each!(axis in 2 => wrapped(fragments.uv[axis].get(simd, at), wrap[axis]));
        let channels = match surface.filter {
            Filter::Nearest => nearest(mips, uv),
            Filter::Linear => trilinear(mips, uv, wrap, fragments.footprint.get(simd, at)),
        };
        let [red_blue, green_alpha]: [I32s<S>; 2] = each!(k in 2 => channels[k].bitcast());
        let rgb = [red_blue & 0xffff, green_alpha & 0xffff, red_blue >> 16 & 0xffff];
        let texel = Vec3s::new(each!(k in 3 => decode_channel(unit(rgb[k]))));
        fragments.set_rgb(at, fragments.rgb(simd, at) * texel);
        if surface.alpha_mode != AlphaMode::Opaque {
            // Blending rounds down a little, and a solid texel must still pass a cutoff of 1.
            let alpha = unit((green_alpha >> 16 & 0xffff) + 16 & !31);
            fragments.color[3].set(at, fragments.color[3].get(simd, at) * alpha);
        }
    }
}

#[inline(always)]
fn unit<S: Simd>(channel: I32s<S>) -> F32s<S> {
    channel.to_float::<F32s<S>>() * (1.0 / f32::from(0xff00_u16))
}

/// The place from 0 to 1 that a coordinate shows. NaN shows 0.
#[inline(always)]
fn wrapped<S: Simd>(at: F32s<S>, wrap: Wrap) -> F32s<S> {
    match wrap {
        Wrap::Repeat => at - at.floor(),
        Wrap::Clamp => at,
        Wrap::Mirror => (at - (at * 0.5 + 0.5).floor() * 2.0).abs(),
    }
    .saturate()
}

#[inline(always)]
fn split<S: Simd>(texels: I32s<S>) -> Channels<S> {
    let bytes: U16Pairs<S> = texels.bitcast();
    [bytes << 8, bytes & 0xff00]
}

#[inline(always)]
fn nearest<S: Simd>(mips: &Mips, uv: [F32s<S>; 2]) -> Channels<S> {
    let (size, stride) = (mips.layouts[0], mips.levels[0].width as i32 + 1);
    let [x, y]: [I32s<S>; 2] =
        each!(axis in 2 => (uv[axis] * size[axis]).at_most(size[axis] - 1.0).to_int());
    split(look_up(bytemuck::cast_slice(&mips.texels), y * stride + x))
}

/// Blends the two levels whose texels are nearest in size to the pixel.
#[inline(always)]
fn trilinear<S: Simd>(
    mips: &Mips,
    uv: [F32s<S>; 2],
    wrap: [Wrap; 2],
    footprint: F32s<S>,
) -> Channels<S> {
    let (simd, last) = (footprint.simd, mips.layouts.len() as i32 - 1);
    // A float's bits are its logarithm, near enough. Halving that takes the root, and leaves 24 bits
    // of fraction.
    let level =
        (footprint.at_least(1.0).bitcast::<I32s<S>>() - 1f32.to_bits() as i32).min(last << 24);
    let coarse_share = both_halves(level >> 8 & 0xffff);
    let fine = bilinear(mips, level >> 24, uv, wrap, !coarse_share);
    if coarse_share.bitcast::<I32s<S>>().simd_eq(0).all_true() {
        return fine;
    }
    let coarse = bilinear(mips, ((level >> 24) + 1).min(ints(simd, last)), uv, wrap, coarse_share);
    [fine[0] + coarse[0], fine[1] + coarse[1]]
}

/// The four texels around each place, blended, times `share`.
#[inline(always)]
fn bilinear<S: Simd>(
    mips: &Mips,
    level: I32s<S>,
    uv: [F32s<S>; 2],
    wrap: [Wrap; 2],
    share: U16Pairs<S>,
) -> Channels<S> {
    let layout = look_up_rows(&mips.layouts, level);
    let [x, y]: [I32s<S>; 2] = each!(axis in 2 => {
        // Counted from the first texel's centre. Before it, repeating reads the border after the last.
        let size = layout[axis] * TEXEL;
        let at = uv[axis] * size - TEXEL / 2.0;
        match wrap[axis] {
            Wrap::Repeat => at.simd_lt(0.0).select((at + size).at_most(size - 1.0), at),
            Wrap::Clamp | Wrap::Mirror => at.at_least(0.0).at_most(size - TEXEL),
        }
        .to_int()
    });
    let (stride, start): (I32s<S>, I32s<S>) = (layout[2].bitcast(), layout[3].bitcast());
    let upper = start + (y >> FRACTION_BITS) * stride + (x >> FRACTION_BITS);
    let lower = upper + stride;
    let texels: &[f32] = bytemuck::cast_slice(&mips.texels);
    let corners = columns(
        level.simd,
        each!(lane in LANES => {
            let (upper, lower) = (upper[lane] as u32 as usize, lower[lane] as u32 as usize);
            let (upper, lower) = (&texels[upper..upper + 2], &texels[lower..lower + 2]);
            [upper[0], upper[1], lower[0], lower[1]]
        }),
    );

    let (right, down) = (both_halves((x & 255) << 8), both_halves((y & 255) << 8));
    let below = high_product(share, down);
    let above = share - below;
    let (above_right, below_right) = (high_product(above, right), high_product(below, right));
    let weights = [above - above_right, above_right, below - below_right, below_right];
    let corners = each!(k in 4 => split(corners[k].bitcast()));
    each!(half in 2 => {
        let [a, b, c, d] = each!(k in 4 => high_product(corners[k][half], weights[k]));
        (a + b) + (c + d)
    })
}

/// A 16-bit number, in both halves of its lane.
#[inline(always)]
fn both_halves<S: Simd>(number: I32s<S>) -> U16Pairs<S> {
    (number | number << 16).bitcast()
}
