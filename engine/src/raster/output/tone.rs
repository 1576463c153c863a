//! Exposure, tone mapping and dithering: from light of any strength to eight bits of sRGB.

use glam::Vec3;

use crate::raster::uniforms::{ToneCurve, ToneUniforms};
use crate::simd::*;

/// Colours darker than this are dithered. Above it, one level more is too small a step to see.
const DARK: f32 = 0.2;

/// Runs `$body` with `$known` bound to a copy of some [`ToneUniforms`] whose curve the compiler can see, which
/// takes the choice out of the loops in it.
macro_rules! with_known_curve {
    ($tone:expr, |$known:ident| $body:expr) => {{
        use $crate::raster::uniforms::{ToneCurve, ToneUniforms};
        match $tone.curve {
            ToneCurve::Clip => {
                let $known = ToneUniforms { curve: ToneCurve::Clip, ..$tone };
                $body
            }
            ToneCurve::Neutral => {
                let $known = ToneUniforms { curve: ToneCurve::Neutral, ..$tone };
                $body
            }
        }
    }};
}
pub(in crate::raster) use with_known_curve;

impl ToneUniforms {
    /// Brings light that is within the headroom into the range from 0 to 1.
    #[inline(always)]
    pub fn map<S: Simd>(&self, light: Vec3s<S>) -> Vec3s<S> {
        let exposed = light * floats(light.x.simd, self.exposure);
        match self.curve {
            ToneCurve::Clip => exposed.at_most(Vec3s::new([floats(light.x.simd, 1.0); 3])),
            ToneCurve::Neutral => neutral(exposed),
        }
    }

    /// The same for light that may be negative, NaN or past the headroom.
    #[inline(always)]
    fn map_any<S: Simd>(&self, light: Vec3s<S>) -> Vec3s<S> {
        match self.curve {
            // It is about to be cut off anyway.
            ToneCurve::Clip => self.map(light.at_least(Vec3s::splat(light.x.simd, Vec3::ZERO))),
            _ => self.map(light.clamp_to(Self::MOST_LIGHT)),
        }
    }

    /// Encodes what [`ToneUniforms::map`] gave as `0x00RRGGBB`. The pixels in these `slots` are dithered by
    /// `dither`, from 0 to 1.
    #[inline(always)]
    pub fn encode<S: Simd>(&self, mapped: Vec3s<S>, slots: I32s<S>, dither: F32s<S>) -> I32s<S> {
        let mut levels = srgb::levels(mapped);
        if self.curve != ToneCurve::Clip {
            let simd = dither.simd;
            let is_dark = mapped.max_element().simd_lt(DARK);
            let noise = is_dark.select(noise(slots) * dither.at_most(1.0), floats(simd, 0.0));
            levels = levels + Vec3s::new([noise; 3]);
        }
        srgb::pack(levels)
    }

    /// Light that was shaded pixel by pixel as `0x00RRGGBB`, with the bits that a light buffer would give it.
    #[inline(always)]
    pub fn shaded_color<S: Simd>(&self, light: Vec3s<S>, slots: I32s<S>) -> I32s<S> {
        self.encode(self.map_any(light), slots, floats(slots.simd, 1.0))
    }

    /// A flat colour as `0x00RRGGBB`. It has the bits that it would get by way of a light buffer.
    #[inline(always)]
    pub fn flat_color<S: Simd>(&self, light: Vec3s<S>) -> I32s<S> {
        srgb::pack(srgb::levels(self.map_any(light)))
    }
}

/// Just under half a level either way, for the pixels in these slots.
#[inline(always)]
fn noise<S: Simd>(slots: I32s<S>) -> F32s<S> {
    /// With rows 72 slots apart, this factor gives nearly the R2 sequence of Roberts, "The Unreasonable
    /// Effectiveness of Quasirandom Sequences" (2018).
    const STEP: i32 = 0xc191_dde3_u32 as i32;
    (slots * STEP).to_float::<F32s<S>>() * (0.98 / (1u64 << 32) as f32)
}

/// Khronos PBR Neutral (2024). It keeps colours as they are up to a point, and compresses brighter ones
/// towards white.
#[inline(always)]
fn neutral<S: Simd>(light: Vec3s<S>) -> Vec3s<S> {
    const COMPRESSION_START: f32 = 0.76;
    const ROOM: f32 = 1.0 - COMPRESSION_START;
    const DESATURATION: f32 = 0.15;
    // A surface that is not metal adds 0.04 to its colour, and this takes that off again.
    let low = light.x.at_most(light.y).at_most(light.z).at_most(0.08);
    let light = light - Vec3s::new([low - low * low * 6.25; 3]);
    let peak = light.max_element();
    let is_bright = peak.simd_gt(COMPRESSION_START);
    if !is_bright.any_true() {
        return light;
    }
    let new_peak = 1.0 - (ROOM * ROOM) / (peak + (ROOM - COMPRESSION_START));
    let saturation = 1.0 / ((peak - new_peak) * DESATURATION + 1.0);
    let compressed = Vec3s::new([new_peak; 3]).lerp(light * (new_peak / peak), saturation);
    Vec3s::select(is_bright, compressed, light)
}
