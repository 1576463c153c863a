//! The sRGB transfer function of IEC 61966-2-1, both ways, as minimax fits that round alike on every
//! machine. They are the eight-lane form of the exact functions in `color`.

use fearless_simd::prelude::*;

use super::functions::{ROUNDED_ZERO, rounded_low_bits};
use super::lanes::*;
use super::vec3s::Vec3s;

/// Near black the function is a line of this slope.
const SLOPE: f32 = 12.92;

/// Linear light as `0x00RRGGBB`. NaN is black.
#[inline(always)]
pub fn encode<S: Simd>(light: Vec3s<S>) -> I32s<S> {
    pack(levels(light.saturate()))
}

/// Linear light from 0 to 1 as levels from 0 to 255, to within 0.04.
#[inline(always)]
pub fn levels<S: Simd>(light: Vec3s<S>) -> Vec3s<S> {
    /// The level at which the line ends.
    const KNEE: f32 = 0.003_130_8 * SLOPE * 255.0;
    Vec3s::new(each!(k in 3 => {
        let light = light.axis(k);
        let root = light.sqrt();
        let curve = (root * 252.160_89 + 27.739_538) - (light * 17.466_725 + 9.246_168 / (root + 0.238_067_23));
        // The curve lies under the line everywhere.
        curve.at_least(KNEE).at_most(light * (SLOPE * 255.0))
    }))
}

/// Levels as `0x00RRGGBB`, each rounded to the nearest.
#[inline(always)]
pub fn pack<S: Simd>(levels: Vec3s<S>) -> I32s<S> {
    let [red, green, blue] = each!(k in 3 => rounded_low_bits(levels.axis(k)));
    (red << 16) + (green << 8) + (blue - ROUNDED_ZERO.wrapping_mul(0x01_01_01))
}

/// sRGB values as linear light, within a third of a level. `white` is the value that stands for 1.
#[inline(always)]
pub fn decode<S: Simd>(value: F32s<S>, white: f32) -> F32s<S> {
    /// The light over the value is a cubic, and near black a constant.
    const CUBIC: [f32; 4] = [0.050_195_91, 0.445_029_14, 0.723_691_1, -0.218_916_18];
    const LEAST: f32 = 1.03 / SLOPE;
    // `white` is a constant wherever this is inlined, so dividing the terms by it costs nothing.
    let powers = [white, white * white, white * white * white, (white * white) * (white * white)];
    let mut ratio = floats(value.simd, CUBIC[3] / powers[3]);
    for k in (0..3).rev() {
        ratio = ratio * value + CUBIC[k] / powers[k];
    }
    value * if white > 0.0 { ratio.at_least(LEAST / white) } else { ratio.at_most(LEAST / white) }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::color;
    use crate::simd::baseline;

    #[test]
    fn every_level_survives_decoding_and_encoding() {
        for level in 0..256 {
            let light = decode(floats(baseline(), level as f32), 255.0);
            assert_eq!(encode(Vec3s::new([light; 3]))[0], level * 0x010101);
        }
    }

    #[test]
    fn light_a_twenty_fifth_of_a_level_from_a_step_rounds_the_right_way() {
        for level in 0..255 {
            for (past, expected) in [(0.46, level), (0.54, level + 1)] {
                let light = color::decode((f64::from(level) + past) / 255.0);
                assert_eq!(encode(Vec3s::splat(baseline(), Vec3::Z * light))[0], expected);
            }
        }
    }
}
