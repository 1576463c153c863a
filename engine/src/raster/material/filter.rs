//! Bilinear interpolation of texels, in 16-bit fixed point. Texels are mixed as they are stored, and sRGB
//! is decoded once, afterwards.
//!
//! Weights and results are negated throughout, because a signed number holds -1 in fixed point but not 1.

use crate::simd::*;
use crate::texture::layout::{FRACTION_BITS, LevelSize, ROW_STRIDE, STRIP, STRIP_BITS, TEXEL};

/// What a channel of 255 comes out as.
const FULL: f32 = -255.0 * TEXEL as f32;

/// Eight filtered texels, with 16 bits a channel: red with green, and blue with alpha.
#[derive(Clone, Copy)]
pub struct Texels<S: Simd>([I16Pairs<S>; 2]);

#[derive(Clone, Copy, Default)]
pub struct StoredTexels([Stored<i32>; 2]);

impl StoredTexels {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S) -> Texels<S> {
        Texels(each!(k in 2 => self.0[k].get(simd).bitcast()))
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, texels: Texels<S>) {
        each!(k in 2 => self.0[k].set(texels.0[k].bitcast::<I32s<S>>()));
    }
}

/// How far to go from some texels towards others.
#[derive(Clone, Copy)]
pub struct MixWeight<S: Simd>(I16Pairs<S>);

impl<S: Simd> MixWeight<S> {
    /// From 0 to 1.
    #[inline(always)]
    pub fn new(weight: F32s<S>) -> Self {
        let negated: I32s<S> = (weight * -32_768.0).to_int();
        Self(repeat_low_halves(negated))
    }
}

impl<S: Simd> Texels<S> {
    #[inline(always)]
    pub fn mix(self, other: Self, weight: MixWeight<S>) -> Self {
        Self(each!(k in 2 => self.0[k] + multiply_q15(self.0[k] - other.0[k], weight.0)))
    }

    #[inline(always)]
    pub fn simd(self) -> S {
        self.0[0].simd
    }

    /// Red, green, blue or alpha as a plain number from 0 to 1.
    #[inline(always)]
    pub fn number(self, channel: usize) -> F32s<S> {
        self.raw(channel) * (1.0 / FULL)
    }

    /// Red, green or blue as linear light.
    #[inline(always)]
    pub fn light(self, channel: usize) -> F32s<S> {
        srgb::decode(self.raw(channel), FULL)
    }

    #[inline(always)]
    pub fn color(self) -> Vec3s<S> {
        Vec3s::new(each!(k in 3 => self.light(k)))
    }

    #[inline(always)]
    pub fn alpha(self) -> F32s<S> {
        self.number(3)
    }

    #[inline(always)]
    fn raw(self, channel: usize) -> F32s<S> {
        let pair = self.0[channel / 2];
        let only_first: I16Pairs<S> = ints(pair.simd, 1).bitcast();
        match channel.is_multiple_of(2) {
            true => pair.pairwise_dot_product(only_first).to_float(),
            false => (pair.bitcast::<I32s<S>>() >> 16).to_float(),
        }
    }
}

/// A bilinear tap: the four texels around each of eight positions, and their weights.
#[derive(Clone, Copy)]
pub struct Tap<S: Simd> {
    /// Where the top left texel is in its level.
    first: I32s<S>,
    vertical: I16Pairs<S>,
    horizontal: MixWeight<S>,
}

#[derive(Clone, Copy, Default)]
pub struct StoredTap([Stored<i32>; 3]);

impl StoredTap {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S) -> Tap<S> {
        let [first, vertical, horizontal] = each!(k in 3 => self.0[k].get(simd));
        Tap { first, vertical: vertical.bitcast(), horizontal: MixWeight(horizontal.bitcast()) }
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, Tap { first, vertical, horizontal }: Tap<S>) {
        each!(k in 3 => self.0[k].set([first, vertical.bitcast(), horizontal.0.bitcast()][k]));
    }
}

impl<S: Simd> Tap<S> {
    #[inline(always)]
    pub fn new([x, y]: [I32s<S>; 2], size: &LevelSize) -> Self {
        let strip = x >> (FRACTION_BITS + STRIP_BITS);
        let column = x >> FRACTION_BITS & (STRIP as i32 - 1);
        let row = y >> FRACTION_BITS;
        Self {
            first: strip * size.strip_stride + row * ROW_STRIDE as i32 + column,
            vertical: vertical_weights(y),
            horizontal: MixWeight(fractions(x) * -(1 << (15 - FRACTION_BITS))),
        }
    }

    /// The weighted mean of the four texels.
    #[inline(always)]
    pub fn read(&self, level: &[u32]) -> Texels<S> {
        let simd = self.first.simd;
        // Four texels are loaded from each row, of which the first two are wanted.
        let quads = Runs::<f32, { ROW_STRIDE + 4 }>::new(bytemuck::cast_slice(level), self.first);
        let [upper, lower] = each!(row in 2 => {
            paired_rows(simd, each!(lane in LANES => quads.get(lane)[row * ROW_STRIDE..].as_chunks().0[0]))
        });
        // Each channel of an upper texel now lies beside the same channel of the texel below it.
        let pairs = transpose_halves(each!(k in 4 => zip_low_bytes(upper[k], lower[k])));
        let mixed = each!(k in 4 => dot_byte_pairs(pairs[k].bitcast(), self.vertical));
        Texels([mixed[0], mixed[1]]).mix(Texels([mixed[2], mixed[3]]), self.horizontal)
    }
}

/// What a [`QuadTap`] gives for bytes of 255.
pub const OPAQUE: f32 = (255 * TEXEL * TEXEL) as f32;

/// A bilinear tap of a level that holds the four texels around each point together.
#[derive(Clone, Copy)]
pub struct QuadTap<S: Simd> {
    /// Which quad each position is in.
    pub index: I32s<S>,
    vertical: I16Pairs<S>,
    horizontal: I16Pairs<S>,
}

impl<S: Simd> QuadTap<S> {
    #[inline(always)]
    pub fn new([x, y]: [I32s<S>; 2], size: &LevelSize) -> Self {
        let all_left: I16Pairs<S> = ints(x.simd, -TEXEL & 0xffff).bitcast();
        let left_to_right: I16Pairs<S> = ints(x.simd, 1 | -1 << 16).bitcast();
        Self {
            index: (y >> FRACTION_BITS) * size.width + (x >> FRACTION_BITS),
            vertical: vertical_weights(y),
            horizontal: all_left + fractions(x) * left_to_right,
        }
    }

    /// The weighted sum of each quad's four bytes.
    #[inline(always)]
    pub fn mix(&self, quads: I32s<S>) -> F32s<S> {
        dot_byte_pairs(quads.bitcast(), self.vertical)
            .pairwise_dot_product(self.horizontal)
            .to_float()
    }
}

/// In each 16 bits, the weight of the upper texel and then that of the lower, a byte each.
#[inline(always)]
fn vertical_weights<S: Simd>(y: I32s<S>) -> I16Pairs<S> {
    // The low byte is `fraction - 128`, which has the bits of `fraction + 128`. The high one is `-fraction`.
    fractions(y) * (1 - 256) + TEXEL as i16
}

/// How far each position is past the centre of a texel, in both halves of its lane.
#[inline(always)]
fn fractions<S: Simd>(positions: I32s<S>) -> I16Pairs<S> {
    repeat_low_halves(positions) & (TEXEL - 1) as i16
}
