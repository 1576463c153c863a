//! The words of [`Plane::Trace`](crate::raster::Plane::Trace). From the top bits down they hold a point's
//! depth, its depth in the last picture, and its *reactivity*: how little its history is to be trusted.
//!
//! Depths are *codes*, which grow by 128 with each doubling.

use crate::simd::*;

const CODE_BITS: u32 = 13;
const LOW_BITS: u32 = 5;
/// The code of the background, and a mask for any code.
pub const FURTHEST: i32 = (1 << CODE_BITS) - 1;
/// The greatest number in the low bits, and a mask for them.
pub const LOW_MOST: i32 = (1 << LOW_BITS) - 1;

#[inline(always)]
pub fn depth_code<S: Simd>(depth: F32s<S>) -> I32s<S> {
    /// The depth whose code is 0.
    const NEAREST: f32 = 1.0 / (1 << 24) as f32;
    // A float's bits approximate its logarithm.
    ((depth.at_least(NEAREST).bitcast::<I32s<S>>() - NEAREST.to_bits() as i32) >> 16).min(FURTHEST)
}

#[inline(always)]
pub fn join<S: Simd>(first: I32s<S>, second: I32s<S>, low: I32s<S>) -> I32s<S> {
    (first << CODE_BITS | second) << LOW_BITS | low
}

#[inline(always)]
pub fn first_code<S: Simd>(words: I32s<S>) -> I32s<S> {
    words >> (CODE_BITS + LOW_BITS)
}

#[inline(always)]
pub fn second_code<S: Simd>(words: I32s<S>) -> I32s<S> {
    words >> LOW_BITS & FURTHEST
}
