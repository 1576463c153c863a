//! Fragments: what is known about the samples of a batch, as it goes from loop to loop.

use super::plan::Plan;
use crate::raster::geometry::viewport::ViewPoints;
use crate::raster::light::brdf::Microfacets;
use crate::raster::light::shadow::pcf::ShadowTaps;
use crate::raster::material::sampler::Lookups;
use crate::shader::interpreter::GROUPS;
use crate::simd::*;

/// Room for the groups of one batch. Only what their plan needs is filled in.
#[derive(Default)]
pub struct Groups {
    pub fragments: [Fragments; GROUPS],
    pub lookups: [Lookups; GROUPS],
}

/// Eight fragments.
#[derive(Clone, Copy, Default)]
pub struct Fragments {
    pub varyings: Varyings,
    pub surface: Surface,
    pub light: LightState,
}

/// What interpolation finds.
#[derive(Clone, Copy, Default)]
pub struct Varyings {
    /// Where each is shaded, in pixels from the centre of the tile's first.
    pub pixel: [Stored<f32>; 2],
    /// What an attribute's plane is multiplied by there.
    pub w: Stored<f32>,
    pub depth: Stored<f32>,
    /// From the eye, along the world's axes.
    pub position: StoredVec3,
    /// With multisampling, the same two at the sample itself.
    pub sample_depth: Stored<f32>,
    pub sample_position: StoredVec3,
    pub to_eye: StoredVec3,
    /// The mesh's unit normal.
    pub normal: StoredVec3,
    pub normal_variance: Stored<f32>,
    pub tangent: StoredVec3,
    pub handedness: Stored<f32>,
    /// See [`PacketTriangles::terminator`](crate::raster::material::triangles::PacketTriangles::terminator).
    pub terminator: Stored<f32>,
    pub tint: [Stored<f32>; 4],
    pub vertex_color: [Stored<f32>; 4],
    /// The light on a prelit triangle, where a user's shader has to see the albedo without it.
    pub prelight: StoredVec3,
}

impl Varyings {
    #[inline(always)]
    pub fn pixels<S: Simd>(&self, simd: S) -> [F32s<S>; 2] {
        each!(k in 2 => self.pixel[k].get(simd))
    }

    /// Where shadows are looked up: at the samples, since that is where their pages were requested.
    #[inline(always)]
    pub fn shadow_points<S: Simd>(&self, simd: S, multisampled: bool) -> ViewPoints<S> {
        let position = if multisampled { &self.sample_position } else { &self.position };
        let depth = if multisampled { &self.sample_depth } else { &self.depth };
        ViewPoints { position: position.get(simd), depth: depth.get(simd) }
    }
}

/// All that a material tells the light. The terms are those of the glTF 2.0 specification, section 3.9.
#[derive(Clone, Copy, Default)]
pub struct Surface {
    pub albedo: StoredVec3,
    pub alpha: Stored<f32>,
    /// Of unit length, in the world.
    pub normal: StoredVec3,
    pub metallic: Stored<f32>,
    pub roughness: Stored<f32>,
    /// The fraction of the light from all sides that arrives.
    pub occlusion: Stored<f32>,
    pub emissive: StoredVec3,
    /// The fraction of the light behind the surface that comes through, as through glass.
    pub transmittance: StoredVec3,
    /// Above 0 where a user's shader leaves a hole.
    pub discarded: Stored<f32>,
}

impl Surface {
    #[inline(always)]
    pub fn set_color<S: Simd>(&mut self, color: [F32s<S>; 4]) {
        self.albedo.set(Vec3s::truncate(color));
        self.alpha.set(color[3]);
    }
}

/// What lighting keeps between its loops.
#[derive(Clone, Copy, Default)]
pub struct LightState {
    /// The sum so far of the light that is sent to the eye.
    pub radiance: StoredVec3,
    pub n_dot_v: Stored<f32>,
    pub microfacets: Microfacets,
    /// The light that is being added: its direction, and its cosine with the normal, which is not negative.
    pub toward: StoredVec3,
    pub n_dot_l: Stored<f32>,
    /// What distance, a cone and shadows leave of it.
    pub strength: Stored<f32>,
    /// Where it could show if there were no shadows.
    pub is_reached: StoredMask,
    pub taps: ShadowTaps,
    pub is_near_edge: StoredMask,
}

impl LightState {
    /// Puts the light out in the other lanes.
    #[inline(always)]
    pub fn keep_where<S: Simd>(&mut self, is_kept: Mask<S>, simd: S) {
        self.strength.set(is_kept.select(self.strength.get(simd), floats(simd, 0.0)));
    }
}

impl Fragments {
    /// The light that it sends to the eye. A surface that is not lit pixel by pixel shows its albedo.
    #[inline(always)]
    pub fn outgoing(&self, plan: &Plan<'_>) -> &StoredVec3 {
        if plan.model.is_per_pixel() { &self.light.radiance } else { &self.surface.albedo }
    }

    #[inline(always)]
    pub fn outgoing_mut(&mut self, plan: &Plan<'_>) -> &mut StoredVec3 {
        if plan.model.is_per_pixel() { &mut self.light.radiance } else { &mut self.surface.albedo }
    }
}
