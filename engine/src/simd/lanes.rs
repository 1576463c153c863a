//! Vectors of eight numbers, and moving data in and out of them.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i16x16, i32x8, mask32x8};

pub(crate) const LANES: usize = 8;

pub(crate) type F32s<S> = f32x8<S>;
pub(crate) type I32s<S> = i32x8<S>;
/// Two 16-bit numbers in each lane.
pub(crate) type I16Pairs<S> = i16x16<S>;
pub(crate) type Mask<S> = mask32x8<S>;

/// Four numbers that belong to one lane. Tables hold rows, and kernels want columns.
pub(crate) type Row = [f32; 4];

/// An array of 2, 3, 4 or 8 values, written out so that no closure can fail to be inlined.
macro_rules! each {
    ($i:ident in 2 => $value:expr) => { each!(@ $i, $value, 0 1) };
    ($i:ident in 3 => $value:expr) => { each!(@ $i, $value, 0 1 2) };
    ($i:ident in 4 => $value:expr) => { each!(@ $i, $value, 0 1 2 3) };
    ($i:ident in LANES => $value:expr) => { each!(@ $i, $value, 0 1 2 3 4 5 6 7) };
    (@ $i:ident, $value:expr, $($index:literal)*) => {
        [$({ let $i = std::convert::identity::<usize>($index); $value }),*]
    };
}
pub(crate) use each;

/// `value` in every lane.
#[inline(always)]
pub(crate) fn floats<S: Simd>(simd: S, value: f32) -> F32s<S> {
    F32s::splat(simd, value)
}

/// `value` in every lane.
#[inline(always)]
pub(crate) fn ints<S: Simd>(simd: S, value: i32) -> I32s<S> {
    I32s::splat(simd, value)
}

/// 0, 1, 2 and so on.
#[inline(always)]
pub(crate) fn lane_numbers<S: Simd>(simd: S) -> I32s<S> {
    I32s::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7])
}

/// `first`, one more, and so on.
#[inline(always)]
pub(crate) fn counting_from<S: Simd>(simd: S, first: f32) -> F32s<S> {
    lane_numbers(simd).to_float::<F32s<S>>() + first
}

/// Whether all lanes are equal.
#[inline(always)]
pub(crate) fn is_uniform<S: Simd>(values: I32s<S>) -> bool {
    values.simd_eq(values[0]).all_true()
}

/// The bits that are set in any lane.
#[inline(always)]
pub(crate) fn union_of_lanes<S: Simd>(values: I32s<S>) -> i32 {
    let (low, high) = values.split();
    let [first, second]: [u64; 2] = bytemuck::cast((low | high).to_array());
    let both = first | second;
    (both | both >> 32) as i32
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if bits == 0 {
            return None;
        }
        let position = bits.trailing_zeros() as usize;
        bits &= bits - 1;
        Some(position)
    })
}

/// The lanes of `mask` that are true, lowest first.
#[inline(always)]
pub(crate) fn true_lanes<S: Simd>(mask: Mask<S>) -> impl Iterator<Item = usize> {
    set_bits(mask.to_bitmask()).map(|lane| lane % LANES)
}

/// The lowest `count` bits, or eight.
#[inline(always)]
pub(crate) fn first_lanes(count: usize) -> u64 {
    (1 << count.min(LANES)) - 1
}

/// A bit for each lane that is true.
#[inline(always)]
pub(crate) fn bits_of(lanes: [bool; LANES]) -> u64 {
    let [a, b, c, d, e, f, g, h] = each!(lane in LANES => u64::from(lanes[lane]) << lane);
    a | b | c | d | e | f | g | h
}

/// The items from `start`. Lanes past the end of the list repeat its last.
#[inline(always)]
pub(crate) fn eight<T>(list: &[T], start: usize) -> [&T; LANES] {
    let rest = &list[start..];
    let last = rest.len() - 1;
    match rest.first_chunk::<LANES>() {
        Some(whole) => each!(lane in LANES => &whole[lane]),
        None => each!(lane in LANES => &rest[lane.min(last)]),
    }
}

#[inline(always)]
pub(crate) fn count_true<S: Simd>(mask: Mask<S>) -> usize {
    mask.to_bitmask().count_ones() as usize
}

/// Limits that send NaN to the limit on every machine, which `min` and `max` do not promise.
pub(crate) trait Limit<S: Simd>: Sized {
    fn at_least(self, low: impl SimdInto<F32s<S>, S>) -> Self;
    fn at_most(self, high: impl SimdInto<F32s<S>, S>) -> Self;

    /// Within 0 to 1; NaN is 0.
    #[inline(always)]
    fn saturate(self) -> Self {
        self.at_least(0.0).at_most(1.0)
    }
}

impl<S: Simd> Limit<S> for F32s<S> {
    #[inline(always)]
    fn at_least(self, low: impl SimdInto<Self, S>) -> Self {
        let low = low.simd_into(self.simd);
        #[cfg(target_feature = "simd128")]
        if self.simd.level().as_wasm_simd128().is_some() {
            return super::wasm::at_least(self, low);
        }
        // The instructions of x86 mean exactly this.
        if cfg!(target_arch = "x86_64") {
            self.max(low)
        } else {
            self.simd_gt(low).select(self, low)
        }
    }

    #[inline(always)]
    fn at_most(self, high: impl SimdInto<Self, S>) -> Self {
        let high = high.simd_into(self.simd);
        #[cfg(target_feature = "simd128")]
        if self.simd.level().as_wasm_simd128().is_some() {
            return super::wasm::at_most(self, high);
        }
        if cfg!(target_arch = "x86_64") {
            self.min(high)
        } else {
            self.simd_lt(high).select(self, high)
        }
    }
}

/// The eight numbers from `at`.
#[inline(always)]
pub(crate) fn load_ints<S: Simd>(simd: S, list: &[i32], at: usize) -> I32s<S> {
    I32s::from_slice(simd, &list[at..at + LANES])
}

/// The eight numbers from `at`.
#[inline(always)]
pub(crate) fn load_floats<S: Simd>(simd: S, list: &[f32], at: usize) -> F32s<S> {
    F32s::from_slice(simd, &list[at..at + LANES])
}

/// Writes eight numbers from `at`.
#[inline(always)]
pub(crate) fn store_ints<S: Simd>(values: I32s<S>, list: &mut [i32], at: usize) {
    values.store_slice(&mut list[at..at + LANES]);
}

/// Writes eight numbers from `at`.
#[inline(always)]
pub(crate) fn store_floats<S: Simd>(values: F32s<S>, list: &mut [f32], at: usize) {
    values.store_slice(&mut list[at..at + LANES]);
}

/// Fills a run of up to eight words.
#[inline(always)]
pub(crate) fn store_words<S: Simd>(words: I32s<S>, run: &mut [u32]) {
    let words: [u32; LANES] = bytemuck::cast(words.to_array());
    match run.first_chunk_mut() {
        Some(whole) => *whole = words,
        None => run.copy_from_slice(&words[..run.len()]),
    }
}

/// -1 for each bit that is set, and 1 for the rest.
#[inline(always)]
pub(crate) fn signs<S: Simd>(simd: S, bits: u64) -> F32s<S> {
    Mask::from_bitmask(simd, bits).select(floats(simd, -1.0), floats(simd, 1.0))
}
