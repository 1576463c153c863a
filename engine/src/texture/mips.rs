//! Mipmaps: a texture at every size down to one texel, after Williams, "Pyramidal Parametrics" (1983).

use glam::UVec2;

use super::layout::{self, ROW_STRIDE, STRIP, level_size, repeat_borders, tiled_len};
use crate::simd::*;

/// How texels are averaged, which depends on what a material reads them as.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MipKind {
    /// The bytes are plain numbers, such as normals or roughness.
    Linear,
    /// The bytes are sRGB, and are averaged as light.
    Srgb,
    /// Like `Srgb`, but each texel counts by its alpha, so that the colour of a clear one never shows.
    AlphaWeighted,
}

/// Halves a tiled picture of this `size` with a box filter.
#[inline(never)]
#[simd]
pub(super) fn downsample<S: Simd>(
    simd: S,
    size: UVec2,
    texels: &[u32],
    kind: MipKind,
    halved: &mut Vec<u32>,
) {
    let half = level_size(size, 1);
    halved.resize(tiled_len(half), 0);
    let texels: &[i32] = bytemuck::cast_slice(texels);
    // Eight texels of the next level lie over one row of a strip.
    const { assert!(2 * LANES == STRIP) };
    for x in (0..half.x).step_by(LANES) {
        let across = box_weights(counting_from(simd, x as f32), size.x);
        for y in 0..half.y {
            let down = box_weights(floats(simd, y as f32), size.y);
            let mut mean = [floats(simd, 0.0); 4];
            for (row, down) in (2 * y..).zip(&down[..box_width(size.y)]) {
                let run = &texels[layout::index(size, 2 * x, row)..][..ROW_STRIDE];
                let (even, odd) = load_ints(simd, run, 0).deinterleave(load_ints(simd, run, LANES));
                add_weighted(&mut mean, even, across[0] * *down, kind);
                add_weighted(&mut mean, odd, across[1] * *down, kind);
                if box_width(size.x) == 3 {
                    let next = load_ints(simd, run, 1).unzip_high(load_ints(simd, run, LANES + 1));
                    add_weighted(&mut mean, next, across[2] * *down, kind);
                }
            }
            store_ints(
                pack(mean, kind),
                bytemuck::cast_slice_mut(halved),
                layout::index(half, x, y),
            );
        }
    }
    repeat_borders(half, halved);
}

/// How many texels along a side of `size` lie under one of the next level. A lone texel is followed by
/// a copy of itself, so it counts as two.
#[inline(always)]
fn box_width(size: u32) -> usize {
    if size.is_multiple_of(2) || size == 1 { 2 } else { 3 }
}

/// The weights of the texels that lie under those numbered `index` in the next level.
#[inline(always)]
fn box_weights<S: Simd>(index: F32s<S>, size: u32) -> [F32s<S>; 3] {
    if box_width(size) == 2 {
        return [floats(index.simd, 0.5); 3];
    }
    let half = floats(index.simd, (size / 2) as f32);
    each!(k in 3 => [half - index, half, index + 1.0][k] / size as f32)
}

/// Adds texels to a sum, as numbers that can be averaged.
#[inline(always)]
fn add_weighted<S: Simd>(sum: &mut [F32s<S>; 4], texels: I32s<S>, weight: F32s<S>, kind: MipKind) {
    let bytes: [F32s<S>; 4] = each!(k in 4 => (texels >> (8 * k as u32) & 255).to_float());
    let alpha = bytes[3] * weight;
    let weight = if kind == MipKind::AlphaWeighted { alpha } else { weight };
    let color = match kind {
        MipKind::Linear => Vec3s::truncate(bytes),
        _ => Vec3s::new(each!(k in 3 => srgb::decode(bytes[k], 255.0))),
    };
    *sum = (Vec3s::truncate(*sum) + color * weight).extend(sum[3] + alpha);
}

/// A sum of [`add_weighted`], as texels.
#[inline(always)]
fn pack<S: Simd>(sum: [F32s<S>; 4], kind: MipKind) -> I32s<S> {
    let color = Vec3s::truncate(sum);
    let mut alpha: I32s<S> = (sum[3] + 0.5).to_int();
    let levels = match kind {
        MipKind::Linear => color,
        MipKind::Srgb => srgb::levels(color.saturate()),
        MipKind::AlphaWeighted => {
            // Rounding must not make a texel clear, or the next level would lose its colour.
            alpha = alpha.max(-sum[3].simd_gt(0.0).to_vector());
            srgb::levels((color * (1.0 / sum[3])).saturate())
        }
    };
    // A texel has red in its lowest byte, where a pixel has blue.
    srgb::pack(Vec3s::new([levels.z, levels.y, levels.x])) | alpha << 24
}
