//! Image-based lighting: the light of a sky or a panorama, diffuse and reflected.
//!
//! The surroundings are blurred beforehand for each roughness, so that a reflection is one lookup: the
//! split sum of Karis, "Real Shading in Unreal Engine 4" (2013).

pub mod equirectangular;
mod octahedral;
pub mod prefilter;

use self::prefilter::Prefiltered;
use crate::raster::uniforms::{Background, SkyColors};
use crate::simd::*;
use crate::workers::Workers;

#[derive(Clone, Copy)]
pub enum EnvironmentLight<'a> {
    Sky(SkyColors),
    Panorama { levels: &'a Prefiltered, intensity: f32 },
}

impl<'a> EnvironmentLight<'a> {
    /// The light of a background. A panorama is prefiltered into `kept` when it is first seen.
    pub fn of(
        background: &Background<'_>,
        kept: &'a mut Option<Prefiltered>,
        workers: &Workers,
    ) -> Option<Self> {
        let Background::Panorama(panorama) = *background else {
            *kept = None;
            return match *background {
                Background::Sky { colors, lighting } if lighting > 0.0 => {
                    Some(Self::Sky(colors.scaled(lighting)))
                }
                _ => None,
            };
        };
        kept.take_if(|kept| kept.source.identity() != panorama.identity());
        let levels = kept.get_or_insert_with(|| Prefiltered::new(panorama, workers));
        Some(Self::Panorama { levels, intensity: panorama.intensity() })
    }

    /// The light on matte surfaces with these unit normals.
    #[inline(always)]
    pub fn diffuse<S: Simd>(&self, normal: Vec3s<S>) -> Vec3s<S> {
        let simd = normal.x.simd;
        match self {
            Self::Sky(colors) => diffuse_sky(colors, normal.y),
            Self::Panorama { levels, intensity } => {
                levels.diffuse(simd, normal) * floats(simd, *intensity)
            }
        }
    }

    /// What is seen along these unit vectors, blurred as by a surface of this roughness.
    #[inline(always)]
    pub fn reflection<S: Simd>(&self, direction: Vec3s<S>, roughness: F32s<S>) -> Vec3s<S> {
        let simd = roughness.simd;
        match self {
            Self::Sky(colors) => {
                sky(colors, direction.y).lerp(diffuse_sky(colors, direction.y), roughness)
            }
            Self::Panorama { levels, intensity } => {
                levels.reflection(simd, direction, roughness) * floats(simd, *intensity)
            }
        }
    }
}

/// The colour of the sky, along unit vectors of this height.
#[inline(always)]
pub fn sky<S: Simd>(colors: &SkyColors, height: F32s<S>) -> Vec3s<S> {
    let zenith = Vec3s::splat(height.simd, colors.zenith);
    let horizon = Vec3s::splat(height.simd, colors.horizon);
    let ground = Vec3s::splat(height.simd, colors.ground);
    let flatness = 1.0 - height.abs();
    Vec3s::select(height.simd_lt(0.0), ground, zenith).lerp(horizon, flatness * flatness)
}

/// [`sky`] under a cosine lobe, to the second spherical harmonic: Ramamoorthi and Hanrahan, "An
/// Efficient Representation for Irradiance Environment Maps" (2001).
#[inline(always)]
fn diffuse_sky<S: Simd>(
    &SkyColors { zenith, horizon, ground }: &SkyColors,
    height: F32s<S>,
) -> Vec3s<S> {
    let simd = height.simd;
    let even = (height * height * 1.5 - 0.5) * (7.0 / 96.0) + 1.0 / 3.0;
    let odd = height * (5.0 / 12.0);
    Vec3s::splat(simd, horizon)
        + Vec3s::splat(simd, zenith - horizon) * (even + odd).at_least(0.0)
        + Vec3s::splat(simd, ground - horizon) * (even - odd).at_least(0.0)
}
