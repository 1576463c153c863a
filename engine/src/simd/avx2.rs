//! The instructions of AVX2 that [`shuffles`](super::shuffles) asks for by name.

use std::arch::x86_64::*;

use bytemuck::cast;

fearless_simd::kernel!(
    #[inline(always)]
    pub(super) fn permute(_avx2: Avx2, values: [f32; 8], lanes: [i32; 8]) -> [f32; 8] {
        cast(_mm256_permutevar8x32_ps(cast(values), cast(lanes)))
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    pub(super) fn multiply_q15(_avx2: Avx2, a: [i16; 16], b: [i16; 16]) -> [i16; 16] {
        cast(_mm256_mulhrs_epi16(cast(a), cast(b)))
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    pub(super) fn dot_byte_pairs(_avx2: Avx2, bytes: [i16; 16], weights: [i16; 16]) -> [i16; 16] {
        cast(_mm256_maddubs_epi16(cast(bytes), cast(weights)))
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    pub(super) fn zip_low_bytes(_avx2: Avx2, a: [f32; 8], b: [f32; 8]) -> [f32; 8] {
        cast(_mm256_unpacklo_epi8(cast(a), cast(b)))
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    pub(super) fn transpose_halves(_avx2: Avx2, vectors: [[f32; 8]; 4]) -> [[f32; 8]; 4] {
        let [a, b, c, d]: [__m256; 4] = cast(vectors);
        let ac = [_mm256_unpacklo_ps(a, c), _mm256_unpackhi_ps(a, c)];
        let bd = [_mm256_unpacklo_ps(b, d), _mm256_unpackhi_ps(b, d)];
        cast([
            _mm256_unpacklo_ps(ac[0], bd[0]),
            _mm256_unpackhi_ps(ac[0], bd[0]),
            _mm256_unpacklo_ps(ac[1], bd[1]),
            _mm256_unpackhi_ps(ac[1], bd[1]),
        ])
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    pub(super) fn repeat_low_halves(_avx2: Avx2, values: [i32; 8]) -> [i16; 16] {
        // Each lane names its own first two bytes, twice.
        const BYTES: [u32; 4] = [0x0100_0100, 0x0504_0504, 0x0908_0908, 0x0d0c_0d0c];
        cast(_mm256_shuffle_epi8(cast(values), cast([BYTES; 2])))
    }
);
