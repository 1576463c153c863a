//! The light that comes from all sides: the ambient light, and that of a sky or a panorama.

use glam::Vec3;

use super::brdf::{MetallicRoughness, environment_brdf};
use super::environment::EnvironmentLight;
use super::environment::prefilter::Prefiltered;
use crate::raster::uniforms::FrameUniforms;
use crate::simd::*;
use crate::workers::Workers;

#[derive(Clone, Copy)]
pub struct IndirectLight<'a> {
    pub ambient: Vec3,
    pub environment: Option<EnvironmentLight<'a>>,
}

impl<'a> IndirectLight<'a> {
    /// A panorama is prefiltered into `kept` when it is first seen.
    pub fn new(
        uniforms: &FrameUniforms<'_>,
        kept: &'a mut Option<Prefiltered>,
        workers: &Workers,
    ) -> Self {
        Self {
            ambient: uniforms.ambient,
            environment: EnvironmentLight::of(&uniforms.background, kept, workers),
        }
    }

    /// The light on matte surfaces with these unit normals.
    #[inline(always)]
    pub fn irradiance<S: Simd>(&self, normal: Vec3s<S>) -> Vec3s<S> {
        let ambient = Vec3s::splat(normal.x.simd, self.ambient);
        match &self.environment {
            Some(environment) => ambient + environment.diffuse(normal),
            None => ambient,
        }
    }

    /// What physically based surfaces send to the eye. Both directions are unit vectors.
    #[inline(always)]
    pub fn reflected<S: Simd>(
        &self,
        surface: &MetallicRoughness<S>,
        normal: Vec3s<S>,
        to_eye: Vec3s<S>,
    ) -> Vec3s<S> {
        let ambient = surface.albedo * Vec3s::splat(normal.x.simd, self.ambient);
        let Some(environment) = &self.environment else { return ambient };
        let n_dot_v = normal.dot(to_eye);
        let mirrored = normal * (n_dot_v * 2.0) - to_eye;
        // The rougher a surface, the more its reflection leans towards the normal.
        let direction = mirrored.lerp(normal, surface.roughness * surface.roughness).normalize();
        let reflectance = environment_brdf(surface, n_dot_v);
        ambient
            + environment.reflection(direction, surface.roughness) * reflectance.specular
            + environment.diffuse(normal) * reflectance.diffuse
    }
}
