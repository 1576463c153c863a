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
            ToneCurve::Agx => {
                let $known = ToneUniforms { curve: ToneCurve::Agx, ..$tone };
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
            ToneCurve::Agx => agx(light.x.simd, exposed),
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

/// Sobotka's AgX (2022). Each channel goes through an S-curve over 16.5 stops, as a layer of film does. The
/// channels are mixed a little first and parted again afterwards, so that a pure colour too ends in white.
#[inline(never)]
#[simd]
fn agx<S: Simd>(simd: S, light: Vec3s<S>) -> Vec3s<S> {
    /// The share of grey that is mixed in, and the part that each channel has in that grey.
    const INSET: f32 = 0.2;
    const GREY: Vec3 = Vec3::new(0.212_005, 0.392_183, 0.395_812);
    /// The logarithm of the darkest light that shows, ten stops under a grey of 0.18.
    const DARKEST: f32 = -12.473_931;
    const STOPS: f32 = 16.5;
    /// The curve in eight equal pieces, each a cubic, from the highest power down.
    const PIECES: [[f32; LANES]; 4] = [
        [0.00153, 0.00484, 0.01143, -0.00652, -0.01255, -0.01606, -0.00111, 0.01075],
        [0.00234, 0.00610, 0.02075, 0.06557, 0.02835, 0.00676, -0.05545, -0.04898],
        [0.00731, 0.01689, 0.04416, 0.11827, 0.22941, 0.24881, 0.21518, 0.10222],
        [0.00000, 0.01118, 0.03901, 0.11535, 0.29267, 0.53788, 0.77738, 0.93601],
    ];
    let grey = light.along(GREY) * INSET;
    let curved = Vec3s::new(each!(k in 3 => {
        let stops = log2(light.axis(k) * (1.0 - INSET) + grey) - DARKEST;
        let position = (stops * (LANES as f32 / STOPS)).at_least(0.0).at_most(LANES as f32 - 1e-4);
        let along = position - position.floor();
        let [a, b, c, d] = each!(power in 4 => permute(F32s::load_array(simd, PIECES[power]), position.to_int()));
        ((a * along + b) * along + c) * along + d
    }));
    // The curve gives what goes to the screen, and so has to be turned back into light.
    let grey = curved.along(GREY) * INSET;
    Vec3s::new(
        each!(k in 3 => srgb::decode(((curved.axis(k) - grey) * (1.0 / (1.0 - INSET))).saturate(), 1.0)),
    )
}
