//! Operations that some machines have instructions for, and that the portable ones express only slowly.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, u8x16};

use super::lanes::{F32s, I16Pairs, I32s, LANES, Mask, each, ints, lane_numbers};

/// For each lane, the lane of `values` that the low three bits of `lanes` name.
#[inline(always)]
pub(crate) fn permute<S: Simd>(values: F32s<S>, lanes: I32s<S>) -> F32s<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = values.simd.level().as_avx2() {
        return F32s::load_array(
            values.simd,
            super::avx2::permute(avx2, values.to_array(), lanes.to_array()),
        );
    }
    if cfg!(any(target_arch = "aarch64", target_feature = "simd128")) {
        // These look bytes up in a table, so each lane names the four bytes of another.
        let bytes = (lanes & (LANES as i32 - 1)) * 0x0404_0404 + 0x0302_0100;
        return values.swizzle_dyn(bytes.to_bytes());
    }
    F32s::load_array(values.simd, each!(lane in LANES => values[lanes[lane] as usize % LANES]))
}

/// For each byte, the positions of its set bits, lowest first.
const SET_BITS: [i32; 256] = {
    let mut table = [0; 256];
    let mut byte = 1_usize;
    while byte < table.len() {
        table[byte] = table[byte & (byte - 1)] << 3 | byte.trailing_zeros() as i32;
        byte += 1;
    }
    table
};

/// Moves the chosen lanes of vectors to the front, so that they can be appended to a list.
#[derive(Clone, Copy)]
pub(crate) struct Compress<S: Simd> {
    lanes: I32s<S>,
    pub count: usize,
}

impl<S: Simd> Compress<S> {
    #[inline(always)]
    pub fn new(simd: S, chosen: Mask<S>) -> Self {
        Self::of_bits(simd, chosen.to_bitmask())
    }

    /// From a bit for each lane.
    #[inline(always)]
    pub fn of_bits(simd: S, chosen: u64) -> Self {
        let bits = chosen as u8;
        // Three bits for each lane keep the table small enough to stay in cache.
        let packed = ints(simd, SET_BITS[usize::from(bits)]);
        let lanes = match cfg!(target_family = "wasm") {
            // WebAssembly cannot shift each lane by a number of its own.
            true => {
                (packed * I32s::load_array(simd, each!(lane in LANES => 1 << (21 - 3 * lane))))
                    >> 21
            }
            false => packed >> (lane_numbers(simd) * 3),
        };
        Self { lanes, count: bits.count_ones() as usize }
    }

    /// Writes eight numbers from `at`, of which the first [`Compress::count`] are the chosen ones.
    #[inline(always)]
    pub fn floats(self, values: F32s<S>, list: &mut [f32], at: usize) {
        permute(values, self.lanes).store_slice(&mut list[at..at + LANES]);
    }

    #[inline(always)]
    pub fn ints(self, values: I32s<S>, list: &mut [i32], at: usize) {
        self.floats(values.bitcast(), bytemuck::cast_slice_mut(list), at);
    }
}

/// Multiplies in Q15 fixed point, where 32768 stands for 1, and rounds. One factor must be above -1.
#[inline(always)]
pub(crate) fn multiply_q15<S: Simd>(a: I16Pairs<S>, b: I16Pairs<S>) -> I16Pairs<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        return I16Pairs::load_array(
            a.simd,
            super::avx2::multiply_q15(avx2, a.to_array(), b.to_array()),
        );
    }
    #[cfg(target_arch = "aarch64")]
    if let Some(neon) = a.simd.level().as_neon() {
        return I16Pairs::load_array(
            a.simd,
            super::neon::multiply_q15(neon, a.to_array(), b.to_array()),
        );
    }
    #[cfg(target_feature = "simd128")]
    if a.simd.level().as_wasm_simd128().is_some() {
        return super::wasm::multiply_q15(a, b);
    }
    I16Pairs::from_fn(a.simd, |lane| {
        ((i32::from(a[lane]) * i32::from(b[lane]) + 0x4000) >> 15) as i16
    })
}

/// In each 16 bits, the sum of two unsigned bytes times their signed weights. It must fit 16 bits.
#[inline(always)]
pub(crate) fn dot_byte_pairs<S: Simd>(bytes: I16Pairs<S>, weights: I16Pairs<S>) -> I16Pairs<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = bytes.simd.level().as_avx2() {
        let sums = super::avx2::dot_byte_pairs(avx2, bytes.to_array(), weights.to_array());
        return I16Pairs::load_array(bytes.simd, sums);
    }
    let low = (bytes & 255) * ((weights << 8) >> 8);
    let high = (bytes.cast_unsigned() >> 8).cast_signed() * (weights >> 8);
    low + high
}

/// The low 16 bits of each lane, in both of its halves.
#[inline(always)]
pub(crate) fn repeat_low_halves<S: Simd>(values: I32s<S>) -> I16Pairs<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = values.simd.level().as_avx2() {
        return I16Pairs::load_array(
            values.simd,
            super::avx2::repeat_low_halves(avx2, values.to_array()),
        );
    }
    (values & 0xffff | values << 16).bitcast()
}

/// In each half of two vectors, takes the first eight bytes of one and of the other in turns.
#[inline(always)]
pub(crate) fn zip_low_bytes<S: Simd>(a: F32s<S>, b: F32s<S>) -> F32s<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        return F32s::load_array(
            a.simd,
            super::avx2::zip_low_bytes(avx2, a.to_array(), b.to_array()),
        );
    }
    let a_halves: [f32x4<S>; 2] = a.split().into();
    let b_halves: [f32x4<S>; 2] = b.split().into();
    let [low, high]: [f32x4<S>; 2] = each!(half in 2 => {
        a_halves[half].bitcast::<u8x16<S>>().zip_low(b_halves[half].bitcast::<u8x16<S>>()).bitcast()
    });
    low.combine(high)
}

/// Transposes the 4x4 matrix in the low halves of the vectors, and the one in the high halves.
#[inline(always)]
pub(crate) fn transpose_halves<S: Simd>(vectors: [F32s<S>; 4]) -> [F32s<S>; 4] {
    let simd = vectors[0].simd;
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let turned = super::avx2::transpose_halves(avx2, each!(k in 4 => vectors[k].to_array()));
        return each!(k in 4 => F32s::load_array(simd, turned[k]));
    }
    let low = transpose(each!(k in 4 => vectors[k].split().0));
    let high = transpose(each!(k in 4 => vectors[k].split().1));
    each!(k in 4 => simd.combine_f32x4(low[k], high[k]))
}

#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let (ac_low, ac_high) = a.interleave(c);
    let (bd_low, bd_high) = b.interleave(d);
    let (x, y) = ac_low.interleave(bd_low);
    let (z, w) = ac_high.interleave(bd_high);
    [x, y, z, w]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{SimdLevel, dispatch, gather};

    fn check<S: Simd>(simd: S) {
        let values = F32s::from_fn(simd, |lane| lane as f32);
        let places = [7, 0, 9, 3, 3, 22, 1, 4];
        let permuted = permute(values, I32s::load_array(simd, places));
        assert_eq!(permuted.to_array(), places.map(|at| (at % 8) as f32));
        let zipped = zip_low_bytes::<S>(lane_numbers(simd).bitcast(), ints(simd, 9).bitcast());
        assert_eq!(
            zipped.bitcast::<I32s<S>>().to_array(),
            [0x900, 0, 0x901, 0, 0x904, 0, 0x905, 0]
        );
        let [bytes, weights] = [[200, 3], [-100_i8 as u8, -28_i8 as u8]]
            .map(|pair| I16Pairs::splat(simd, i16::from_le_bytes(pair)));
        assert_eq!(dot_byte_pairs(bytes, weights).to_array(), [-20_084; 16]);
        let gathered = gather(&[5, 6, 7], I32s::load_array(simd, [0, 1, 2, 3, -1, i32::MIN, 1, 0]));
        assert_eq!(gathered.to_array(), [5, 6, 7, 7, 7, 7, 6, 5]);
        let compress = Compress::new(simd, Mask::from_bitmask(simd, 0b1001_0110));
        let mut list = [0; LANES];
        compress.ints(lane_numbers(simd), &mut list, 0);
        assert_eq!(list[..compress.count], [1, 2, 4, 7]);
        assert_eq!(repeat_low_halves(ints(simd, 0x7_fffe)).to_array(), [-2; 16]);
        let product = multiply_q15(I16Pairs::splat(simd, -301), I16Pairs::splat(simd, -16384));
        assert_eq!(product.to_array(), [151; 16]);
    }

    #[test]
    fn every_level_shuffles_and_multiplies_alike() {
        for level in SimdLevel::available() {
            dispatch!(level, simd => check(simd));
        }
    }
}
