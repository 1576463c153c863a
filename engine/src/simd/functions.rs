//! Elementary functions for eight numbers, built from operations that round alike on every machine.

use fearless_simd::prelude::*;

use super::lanes::*;

/// `terms[0] + terms[1] x + terms[2] x² + terms[3] x³ + terms[4] x⁴`.
#[inline(always)]
pub(crate) fn quartic<S: Simd>(x: F32s<S>, terms: [f32; 5]) -> F32s<S> {
    let square = x * x;
    (x * terms[1] + terms[0]) + square * ((x * terms[3] + terms[2]) + square * terms[4])
}

/// The exponent of the least power of two that is no less than each of these positive numbers.
#[inline(always)]
pub(crate) fn ceil_log2<S: Simd>(values: F32s<S>) -> I32s<S> {
    ((values.bitcast::<I32s<S>>() + ((1 << 23) - 1)) >> 23) - 127
}

/// The exponent of the greatest power of two that is no more than each of these positive numbers.
#[inline(always)]
pub(crate) fn floor_log2<S: Simd>(values: F32s<S>) -> I32s<S> {
    (values.bitcast::<I32s<S>>() >> 23) - 127
}

/// Two to each of these powers, from 0 to 30.
#[inline(always)]
pub(crate) fn two_to_the<S: Simd>(exponents: I32s<S>) -> I32s<S> {
    ((exponents + 127) << 23).bitcast::<F32s<S>>().to_int()
}

/// What [`rounded_low_bits`] gives for 0.
pub(crate) const ROUNDED_ZERO: i32 = ((3 << 22) as f32).to_bits() as i32;

/// [`ROUNDED_ZERO`] plus the nearest whole number to each, which must be within 2²² of 0. A float that large
/// has no bits after the point, so adding it rounds, and its bits then count.
#[inline(always)]
pub(crate) fn rounded_low_bits<S: Simd>(values: F32s<S>) -> I32s<S> {
    (values + f32::from_bits(ROUNDED_ZERO as u32)).bitcast()
}

/// The greatest power of two that is no more than each of these positive numbers.
#[inline(always)]
pub(crate) fn floor_power_of_two<S: Simd>(values: F32s<S>) -> F32s<S> {
    const MANTISSA: i32 = (1 << 23) - 1;
    (values.bitcast::<I32s<S>>() & !MANTISSA).bitcast()
}

/// The angle of the point `(x, y)` in turns, from -1/2 to 1/2, to within a few millionths.
#[inline(always)]
pub(crate) fn atan2_turns<S: Simd>(y: F32s<S>, x: F32s<S>) -> F32s<S> {
    // Abramowitz and Stegun, formula 4.4.47, for the first eighth of the circle.
    const ARCTANGENT: [f32; 5] = [0.999_866, -0.330_299_5, 0.180_141, -0.085_133, 0.020_835_1];
    let across = x.abs();
    let up = y.abs();
    let ratio = across.at_most(up) / across.at_least(up).at_least(f32::MIN_POSITIVE);
    let angle = ratio * quartic(ratio * ratio, ARCTANGENT) * (1.0 / std::f32::consts::TAU);
    let angle = up.simd_gt(across).select(0.25 - angle, angle);
    x.simd_lt(0.0).select(0.5 - angle, angle).copysign(y)
}

/// `base` to the `exponent`, for a base from 0 to 1, to within about 0.01 where it is over a half.
#[inline(always)]
pub(crate) fn power<S: Simd>(base: F32s<S>, exponent: f32) -> F32s<S> {
    let base = base.saturate();
    let ratio = (1.0 - base) / (1.0 + base);
    let minus_log = ratio * (ratio * ratio * (2.0 / 3.0) + 2.0);
    // exp(-x) is exp(-x / 64)^64. The limit keeps it clear of denormals, which are slow.
    let small = (minus_log * (exponent / 64.0)).at_most(0.25).at_least(0.0);
    let mut result = 1.0 - small * (1.0 - small * 0.5);
    for _ in 0..6 {
        result = result * result;
    }
    result
}

/// The sine of an angle in turns, to within a few millionths.
#[inline(always)]
pub(crate) fn sin_turns<S: Simd>(turns: F32s<S>) -> F32s<S> {
    const TAYLOR: [f32; 5] = [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0];
    let turns = turns - (turns + 0.5).floor();
    // The sine is mirrored about a quarter turn, either way.
    let angle = turns.at_most(0.5 - turns).at_least(-0.5 - turns) * std::f32::consts::TAU;
    angle * quartic(angle * angle, TAYLOR)
}

/// Two to a power from -126 to 127, to within a few millionths of itself.
#[inline(always)]
pub(crate) fn exp2<S: Simd>(exponent: F32s<S>) -> F32s<S> {
    let exponent = exponent.at_least(-126.0).at_most(127.0);
    let whole = (exponent + 0.5).floor();
    let rest = (exponent - whole) * std::f32::consts::LN_2;
    let scale: F32s<S> = ((whole.to_int::<I32s<S>>() + 127) << 23).bitcast();
    (rest * quartic(rest, [1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0]) + 1.0) * scale
}

/// The logarithm to base 2, to within a millionth. It is -126 for what is not positive.
#[inline(always)]
pub(crate) fn log2<S: Simd>(value: F32s<S>) -> F32s<S> {
    let bits: I32s<S> = value.at_least(f32::MIN_POSITIVE).bitcast();
    // This leaves a mantissa between √½ and √2, where the series of the inverse tanh is quick.
    let exponent = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa: F32s<S> = (bits - (exponent << 23)).bitcast();
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = quartic(ratio * ratio, [1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0, 1.0 / 9.0]);
    ratio * series * (2.0 * std::f32::consts::LOG2_E) + exponent.to_float::<F32s<S>>()
}

/// Value noise from 0 to 1: a hash at each corner of a grid, eased in between. Ebert et al.,
/// "Texturing and Modeling: A Procedural Approach" (2003).
#[inline(always)]
pub(crate) fn value_noise<S: Simd>(point: [F32s<S>; 3]) -> F32s<S> {
    const PRIMES: [i32; 3] = [73_856_093, 19_349_663, 83_492_791];
    let point = each!(k in 3 => point[k].at_least(-1e9).at_most(1e9));
    let ease = each!(k in 3 => {
        let share = point[k] - point[k].floor();
        share * share * (3.0 - share * 2.0)
    });
    let [x, y, z] = each!(k in 3 => point[k].floor().to_int::<I32s<S>>() * PRIMES[k]);
    let corners = each!(corner in LANES => {
        let step: i32 = (0..3).map(|k| (corner >> k & 1) as i32 * PRIMES[k]).sum();
        let seed = x + y + z + step;
        let mixed = (seed ^ (seed >> 15 & 0x1_ffff)) * 0x2c1b_3c6d;
        let mixed = (mixed ^ (mixed >> 12 & 0xf_ffff)) * 0x297a_2d39;
        (mixed >> 16 & 0xffff).to_float::<F32s<S>>()
    });
    let edges = each!(k in 4 => corners[2 * k] + (corners[2 * k + 1] - corners[2 * k]) * ease[0]);
    let [near, far] = each!(k in 2 => edges[2 * k] + (edges[2 * k + 1] - edges[2 * k]) * ease[1]);
    (near + (far - near) * ease[2]) * (1.0 / 65_535.0)
}
