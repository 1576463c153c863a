//! A texture's alpha alone, as the alpha test reads it.
//!
//! Averaging draws alpha towards its mean, so with plain mip levels a mask thins out or fills in with
//! distance. Each level therefore has its own cutoff, at which it covers as much as level 0 does:
//! Castaño, "Computing Alpha Mipmaps" (2010).

use glam::UVec2;

use super::layout::{self, level_size};
use super::quads::{corners, quad};
use crate::simd::*;

/// The last level is no longer than this. Fewer texels could only cover all or nothing.
const SMALLEST_SIDE: u32 = 4;
/// Filtered alpha is counted in sixteenths of a byte's step.
const BINS: usize = 255 * 16 + 1;
/// Coverage is estimated from at most this many texels.
const MOST_COUNTED: u64 = 1 << 14;

/// One mip level of a texture's alpha.
#[derive(Default)]
pub(crate) struct AlphaLevel {
    /// Row after row, four alphas for each texel: its own, the one below it, and the two to their right.
    /// One load is then all that a bilinear lookup needs.
    pub quads: Vec<i32>,
    /// For each cutoff as a byte, the one from 0 to 1 that stands in for it. Level 0 has none.
    pub cutoffs: Vec<f32>,
}

/// The number of the last level that the alpha test reads.
#[inline]
pub(crate) fn last_level(size: UVec2) -> usize {
    (0..).take_while(|&level| level_size(size, level).max_element() > SMALLEST_SIDE).count()
}

impl AlphaLevel {
    /// Packs the alphas of a tiled picture. `dither` breaks up even greys, which no cutoff could split.
    #[inline(never)]
    #[simd]
    pub(super) fn pack<S: Simd>(&mut self, simd: S, size: UVec2, tiled: &[u32], dither: bool) {
        let width = size.x as usize;
        self.quads.resize(width * size.y as usize + LANES, 0);
        for y in 0..size.y {
            for x in (0..size.x).step_by(LANES) {
                let first = UVec2::new(x, y);
                let texels = corners(simd, size, tiled, first);
                let quads = quad(each!(corner in 4 => {
                    let step = UVec2::new(corner as u32 / 2, corner as u32 % 2);
                    let alpha = texels[corner] >> 24 & 255;
                    if dither { dithered(alpha, first + step) } else { alpha }
                }));
                store_ints(quads, &mut self.quads, y as usize * width + x as usize);
            }
        }
    }

    /// Finds the cutoffs at which this level, of this `size`, covers as much as level 0 does.
    pub(super) fn match_coverage(&mut self, size: UVec2, base_size: UVec2, base: &[u32]) {
        let base_alpha = |at: UVec2| 16 * (base[layout::index(base_size, at.x, at.y)] >> 24);
        let wanted = coverage(counted_texels(base_size).map(base_alpha));
        let quad = |at: UVec2| self.quads[at.y as usize * size.x as usize + at.x as usize];
        let found = coverage(counted_texels(size).flat_map(|at| filtered(quad(at))));
        let cutoff = |bin| matching_cutoff(&found, wanted[bin], bin) as f32 / (BINS - 1) as f32;
        self.cutoffs.clear();
        self.cutoffs.push(0.0);
        self.cutoffs.extend((1..256).map(|byte| cutoff(16 * byte)));
    }
}

/// Moves the alphas of the eight texels from `first` by up to 2, unless they are clear or solid.
#[inline(always)]
fn dithered<S: Simd>(alpha: I32s<S>, first: UVec2) -> I32s<S> {
    let number = lane_numbers(alpha.simd) + (first.y << 14 | first.x) as i32;
    let mixed = (number * 0x9e37_79b9_u32 as i32).cast_unsigned();
    let hash = (mixed ^ mixed >> 15) * 0x85eb_ca6b;
    let noise = (((hash >> 16) * 5) >> 16).cast_signed() - 2;
    let is_grey = alpha.simd_gt(0) & alpha.simd_lt(255);
    is_grey.select((alpha + noise).max(1).min(254), alpha)
}

/// Every texel of a small picture, and an even spread over a large one.
fn counted_texels(size: UVec2) -> impl Iterator<Item = UVec2> {
    // The R2 sequence in fixed point, which keeps step with no pattern in the picture: Roberts, "The
    // Unreasonable Effectiveness of Quasirandom Sequences" (2018).
    const STEP: UVec2 = UVec2::new(0xc13f_a9a9, 0x91e1_0da6);
    let count = u64::from(size.x) * u64::from(size.y);
    (0..count.min(MOST_COUNTED) as u32).map(move |number| match count <= MOST_COUNTED {
        true => UVec2::new(number % size.x, number / size.x),
        false => ((STEP.wrapping_mul(UVec2::splat(number)) >> 16) * size) >> 16,
    })
}

/// The bilinear alpha at four points spread evenly between the texels of a quad.
fn filtered(quad: i32) -> [u32; 4] {
    let [a, b, c, d] = quad.to_le_bytes().map(u32::from);
    [(a, b + c, d), (b, a + d, c), (c, a + d, b), (d, b + c, a)]
        .map(|(nearest, sides, furthest)| 9 * nearest + 3 * sides + furthest)
}

/// For each cutoff, the fraction of `alphas` that reach it.
fn coverage(alphas: impl Iterator<Item = u32>) -> [f32; BINS] {
    let mut counts = [0_u32; BINS];
    alphas.for_each(|alpha| counts[alpha as usize] += 1);
    (1..BINS).rev().for_each(|bin| counts[bin - 1] += counts[bin]);
    counts.map(|count| count as f32 / counts[0] as f32)
}

/// Of the cutoffs whose coverage is closest to `wanted`, the one nearest to `usual`.
fn matching_cutoff(coverage: &[f32], wanted: f32, usual: usize) -> usize {
    // The cutoff after the last covers nothing, and a cutoff of 0 would cover clear texels too.
    let at = |cutoff: usize| coverage.get(cutoff).copied().unwrap_or(0.0);
    let under = coverage.partition_point(|&fraction| fraction > wanted).max(1);
    let over = (under - 1).max(1);
    let closest = if at(over) - wanted < wanted - at(under) { at(over) } else { at(under) };
    let first = coverage.partition_point(|&fraction| fraction > closest).max(1);
    let last = coverage.partition_point(|&fraction| fraction >= closest).saturating_sub(1);
    usual.min(last).max(first)
}
