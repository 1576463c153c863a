//! Colours in linear light, and their sRGB encoding.

use std::array;
use std::ops::Mul;
use std::sync::LazyLock;

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A colour in linear light, with straight (not premultiplied) alpha. The default is white.
///
/// ```
/// # use cubelet::Color;
/// assert_eq!(Color::hex(0xffffff), Color::WHITE);
/// assert_eq!(Color::rgb(0.5, 0.5, 0.5).to_hex(), 0xbcbcbc);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Color {
    /// Red; 1 is the brightest that a screen shows.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity, from 0 to 1.
    pub a: f32,
}

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);

    /// An opaque colour from linear channels.
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self::rgba(r, g, b, 1.0)
    }

    /// A colour from linear channels and an opacity.
    pub const fn rgba(r: f32, g: f32, b: f32, a: f32) -> Self {
        Self { r, g, b, a }
    }

    /// An opaque colour from sRGB `0xRRGGBB`, as a colour picker shows it.
    pub fn hex(srgb: u32) -> Self {
        let [_, r, g, b] = srgb.to_be_bytes().map(decode_level);
        Self::rgb(r, g, b)
    }

    /// The nearest sRGB `0xRRGGBB`, which is also the layout of a frame's pixels.
    pub fn to_hex(self) -> u32 {
        let [r, g, b] = [self.r, self.g, self.b].map(encode_level);
        u32::from_be_bytes([0, r, g, b])
    }

    /// This colour with another opacity.
    #[must_use]
    pub const fn with_alpha(self, a: f32) -> Self {
        Self { a, ..self }
    }

    /// The colour that is `share` of the way from this one to `other`, in linear light.
    ///
    /// ```
    /// # use cubelet::Color;
    /// assert_eq!(Color::BLACK.lerp(Color::WHITE, 0.25), Color::rgb(0.25, 0.25, 0.25));
    /// ```
    #[must_use]
    pub fn lerp(self, other: Self, share: f32) -> Self {
        let Vec3 { x, y, z } = self.to_vec3().lerp(other.to_vec3(), share);
        Self::rgba(x, y, z, self.a + (other.a - self.a) * share)
    }

    pub(crate) fn to_vec3(self) -> Vec3 {
        Vec3::new(self.r, self.g, self.b)
    }

    pub(crate) fn to_array(self) -> [f32; 4] {
        [self.r, self.g, self.b, self.a]
    }
}

impl Default for Color {
    fn default() -> Self {
        Self::WHITE
    }
}

/// Channel by channel, alpha too.
impl Mul for Color {
    type Output = Self;

    fn mul(self, by: Self) -> Self {
        Self::rgba(self.r * by.r, self.g * by.g, self.b * by.b, self.a * by.a)
    }
}

/// Brightens or darkens; alpha stays.
impl Mul<f32> for Color {
    type Output = Self;

    fn mul(self, by: f32) -> Self {
        self * Self::rgb(by, by, by)
    }
}

/// A colour of one entity alone, which multiplies its material's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tint(pub Color);

/// The light that an sRGB value from 0 to 1 stands for.
pub(crate) fn decode(srgb: f64) -> f32 {
    if srgb <= 0.04045 {
        (srgb / 12.92) as f32
    } else {
        libm::pow((srgb + 0.055) / 1.055, 2.4) as f32
    }
}

/// The light that an 8-bit sRGB level stands for.
pub(crate) fn decode_level(level: u8) -> f32 {
    Srgb::tables().decode(level)
}

/// The 8-bit sRGB level nearest to `light`. NaN is black.
pub(crate) fn encode_level(light: f32) -> u8 {
    Srgb::tables().encode(light)
}

/// Lookup tables between linear light and 8-bit sRGB levels. A loop over pixels fetches them once.
pub(crate) struct Srgb {
    light: [f32; 256],
    /// The least light that rounds to the level above. No light is above the last level.
    thresholds: [f32; 256],
    /// The level at the start of each of many equal steps of light, from 0 to 1.
    coarse_levels: [u8; Self::STEPS + 1],
}

impl Srgb {
    /// Thresholds are at least 1/3295 apart, so no step holds two of them.
    const STEPS: usize = 4096;

    pub fn tables() -> &'static Self {
        static TABLES: LazyLock<Srgb> = LazyLock::new(|| {
            let mut thresholds = array::from_fn(|level| decode((level as f64 + 0.5) / 255.0));
            thresholds[255] = f32::NAN;
            let level = |light| thresholds.partition_point(|&threshold| threshold <= light) as u8;
            Srgb {
                light: array::from_fn(|level| decode(level as f64 / 255.0)),
                coarse_levels: array::from_fn(|step| level(step as f32 / Srgb::STEPS as f32)),
                thresholds,
            }
        });
        &TABLES
    }

    #[inline(always)]
    pub fn decode(&self, level: u8) -> f32 {
        self.light[usize::from(level)]
    }

    #[inline(always)]
    pub fn encode(&self, light: f32) -> u8 {
        let step = usize::from((light * Self::STEPS as f32) as u16).min(Self::STEPS);
        let level = self.coarse_levels[step];
        level + u8::from(light >= self.thresholds[usize::from(level)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_survives_decoding_and_encoding() {
        for level in 0..=255 {
            assert_eq!(encode_level(decode_level(level)), level);
        }
    }

    #[test]
    fn light_changes_level_exactly_halfway_between_two() {
        for level in 0..255 {
            let halfway = decode((f64::from(level) + 0.5) / 255.0);
            assert_eq!([halfway.next_down(), halfway].map(encode_level), [level, level + 1]);
        }
        let beyond = [f32::NAN, f32::NEG_INFINITY, -1.0, 1.5, 1e9, f32::INFINITY];
        assert_eq!(beyond.map(encode_level), [0, 0, 0, 255, 255, 255]);
    }
}
