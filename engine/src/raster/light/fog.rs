//! Linear fog, as in the fixed pipeline of OpenGL.

use glam::Vec3;

use crate::raster::uniforms::FogUniforms;
use crate::simd::*;

/// The fog in front of one kind of surface.
#[derive(Clone, Copy, PartialEq)]
pub struct Fog {
    color: Vec3,
    start: f32,
    per_depth: f32,
}

impl Fog {
    /// What lies behind an additive surface has the fog's colour already, so the surface only fades.
    #[inline(always)]
    pub fn new(FogUniforms { color, start, end }: FogUniforms, is_additive: bool) -> Self {
        let color = if is_additive { Vec3::ZERO } else { color };
        Self { color, start, per_depth: 1.0 / (end - start) }
    }

    /// How much of a surface it hides at these view depths, from 0 to 1.
    #[inline(always)]
    pub fn amount<S: Simd>(&self, depth: F32s<S>) -> F32s<S> {
        ((depth - self.start) * self.per_depth).saturate()
    }

    #[inline(always)]
    pub fn apply<S: Simd>(&self, light: Vec3s<S>, depth: F32s<S>) -> Vec3s<S> {
        light.lerp(Vec3s::splat(depth.simd, self.color), self.amount(depth))
    }
}
