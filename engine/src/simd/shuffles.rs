//! Operations that AVX2 has instructions for, and that the portable ones express only slowly.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::lanes::{F32s, I32s, LANES, U16Pairs, each};

/// For each lane, the lane of `values` that the low three bits of `lanes` name.
#[inline(always)]
pub(crate) fn permute<S: Simd>(values: F32s<S>, lanes: I32s<S>) -> F32s<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = values.simd.level().as_avx2() {
        return F32s::load_array(
            values.simd,
            permute_avx2(avx2, values.to_array(), lanes.to_array()),
        );
    }
    F32s::load_array(values.simd, each!(lane in LANES => values[lanes[lane] as usize % LANES]))
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn permute_avx2(_avx2: Avx2, values: [f32; 8], lanes: [i32; 8]) -> [f32; 8] {
        use bytemuck::cast;
        cast(std::arch::x86_64::_mm256_permutevar8x32_ps(cast(values), cast(lanes)))
    }
);

/// The upper 16 bits of each product: a multiplication by a fraction of 65536.
#[inline(always)]
pub(crate) fn high_product<S: Simd>(a: U16Pairs<S>, b: U16Pairs<S>) -> U16Pairs<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        return U16Pairs::load_array(a.simd, high_product_avx2(avx2, a.to_array(), b.to_array()));
    }
    U16Pairs::from_fn(a.simd, |lane| ((u32::from(a[lane]) * u32::from(b[lane])) >> 16) as u16)
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn high_product_avx2(_avx2: Avx2, a: [u16; 16], b: [u16; 16]) -> [u16; 16] {
        use bytemuck::cast;
        cast(std::arch::x86_64::_mm256_mulhi_epu16(cast(a), cast(b)))
    }
);

/// Transposes the 4x4 matrix in the low halves of the vectors, and the one in the high halves.
#[inline(always)]
pub(super) fn transpose_halves<S: Simd>(vectors: [F32s<S>; 4]) -> [F32s<S>; 4] {
    let simd = vectors[0].simd;
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let turned = transpose_halves_avx2(avx2, each!(k in 4 => vectors[k].to_array()));
        return each!(k in 4 => F32s::load_array(simd, turned[k]));
    }
    let low = transpose(each!(k in 4 => vectors[k].split().0));
    let high = transpose(each!(k in 4 => vectors[k].split().1));
    each!(k in 4 => simd.combine_f32x4(low[k], high[k]))
}

#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
    let ((x, y), (z, w)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
    [x, y, z, w]
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn transpose_halves_avx2(_avx2: Avx2, vectors: [[f32; 8]; 4]) -> [[f32; 8]; 4] {
        use std::arch::x86_64::{__m256, _mm256_unpackhi_ps as high, _mm256_unpacklo_ps as low};
        let [a, b, c, d]: [__m256; 4] = bytemuck::cast(vectors);
        let (ac, bd) = ([low(a, c), high(a, c)], [low(b, d), high(b, d)]);
        bytemuck::cast([
            low(ac[0], bd[0]),
            high(ac[0], bd[0]),
            low(ac[1], bd[1]),
            high(ac[1], bd[1]),
        ])
    }
);
