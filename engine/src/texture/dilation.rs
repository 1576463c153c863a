//! Dilation: clear texels take the colour of those that show. Filtering then cannot bring a clear texel's
//! own colour, which is often black, into the edge of what is visible.

use glam::UVec2;

use super::layout::{self, STRIP, repeat_borders};
use crate::simd::*;

const COLOR_BITS: i32 = 0xff_ffff;

/// Gives each clear texel of a tiled picture the colour of its most opaque neighbour. Those with only
/// clear neighbours count for less, and take the `mean` colour.
#[inline(never)]
#[simd]
pub(super) fn dilate<S: Simd>(simd: S, size: UVec2, tiled: &mut [u32], mean: u32) {
    for x in (0..size.x).step_by(LANES) {
        let texels: &mut [i32] = bytemuck::cast_slice_mut(tiled);
        let mut above = most_opaque_across(simd, size, texels, x, size.y - 1);
        let mut level = most_opaque_across(simd, size, texels, x, 0);
        for y in 0..size.y {
            let below = most_opaque_across(simd, size, texels, x, y + 1);
            let neighbour = most_opaque(above, most_opaque(level, below));
            let color = is_clear(neighbour).select(ints(simd, mean as i32), neighbour) & COLOR_BITS;
            let at = layout::index(size, x, y);
            let own = load_ints(simd, texels, at);
            store_ints(is_clear(own).select(color, own), texels, at);
            above = level;
            level = below;
        }
    }
    repeat_borders(size, tiled);
}

/// For the eight texels from `(x, y)`, the most opaque of each and its neighbours to the left and right.
#[inline(always)]
fn most_opaque_across<S: Simd>(simd: S, size: UVec2, texels: &[i32], x: u32, y: u32) -> I32s<S> {
    let at = layout::index(size, x, y);
    let own = load_ints(simd, texels, at);
    let right = load_ints(simd, texels, at + 1);
    let left = if (x as usize).is_multiple_of(STRIP) {
        let before = texels[layout::index(size, x.checked_sub(1).unwrap_or(size.x - 1), y)];
        let shifted: I32s<S> = permute(own.bitcast(), lane_numbers(simd) - 1).bitcast();
        lane_numbers(simd).simd_eq(0).select(ints(simd, before), shifted)
    } else {
        load_ints(simd, texels, at - 1)
    };
    most_opaque(left, most_opaque(own, right))
}

/// Alpha is a texel's highest byte, so the greater number is the more opaque.
#[inline(always)]
fn most_opaque<S: Simd>(a: I32s<S>, b: I32s<S>) -> I32s<S> {
    a.cast_unsigned().max(b.cast_unsigned()).cast_signed()
}

#[inline(always)]
fn is_clear<S: Simd>(texels: I32s<S>) -> Mask<S> {
    (texels >> 24).simd_eq(0)
}

/// The mean colour of the texels that are not clear.
#[inline(never)]
#[simd]
pub(super) fn mean_color<S: Simd>(simd: S, size: UVec2, tiled: &[u32]) -> u32 {
    // Red, green and blue, and the number of texels.
    let mut totals = [0_u64; 4];
    for x in (0..size.x).step_by(LANES) {
        let is_inside = lane_numbers(simd).simd_lt((size.x - x) as i32);
        let mut sums = [ints(simd, 0); 4];
        for y in 0..size.y {
            let texels = load_ints(simd, bytemuck::cast_slice(tiled), layout::index(size, x, y));
            let counted = (is_inside & !is_clear(texels))
                .select(texels & COLOR_BITS | 1 << 24, ints(simd, 0));
            each!(k in 4 => sums[k] += (counted >> (8 * k as u32)) & 255);
        }
        each!(k in 4 => totals[k] += sums[k].as_slice().iter().map(|&sum| sum as u64).sum::<u64>());
    }
    u32::from_le_bytes(totals.map(|total| (total / totals[3].max(1)) as u8))
}
