//! The words of [`Plane::Motion`](crate::raster::Plane::Motion): the way from a point's place on the screen
//! to its place in the last picture. The high half goes across, and the low half down.

use crate::simd::*;

/// The bits after the point.
const STEP_BITS: u32 = 6;
const STEPS: f32 = (1 << STEP_BITS) as f32;

#[inline(always)]
pub fn pack<S: Simd>(pixels: [F32s<S>; 2]) -> I32s<S> {
    let [across, down] =
        each!(k in 2 => rounded_low_bits((pixels[k] * STEPS).at_least(-32767.0).at_most(32767.0)));
    across << 16 | down & 0xffff
}

#[inline(always)]
pub fn unpack<S: Simd>(words: I32s<S>) -> [F32s<S>; 2] {
    each!(k in 2 => [words >> 16, words << 16 >> 16][k].to_float::<F32s<S>>() * (1.0 / STEPS))
}

/// Rounded down.
#[inline(always)]
pub fn whole_pixels<S: Simd>(words: I32s<S>) -> [I32s<S>; 2] {
    [words >> (16 + STEP_BITS), words << 16 >> (16 + STEP_BITS)]
}

/// What that leaves in each half, in Q15.
#[inline(always)]
pub fn fractions<S: Simd>(words: I32s<S>) -> I16Pairs<S> {
    words.bitcast::<I16Pairs<S>>() << (15 - STEP_BITS) & i16::MAX
}
