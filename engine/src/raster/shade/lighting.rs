//! Light accumulation: the sum of Kajiya, "The Rendering Equation" (1986), over the light from all sides,
//! the suns and the lamps. A light that cannot show in a group of fragments is dropped there before its
//! shadow is looked up, and one that is all in shadow before it is reflected.

use glam::Vec3;

use super::context::{LitBatch, TileLights};
use super::fragments::{Fragments, Surface, Varyings};
use super::plan::{LightModel, Shadows, Term};
use super::queue::Layout;
use crate::material::MapKind;
use crate::raster::light::ambient_occlusion::TileOcclusion;
use crate::raster::light::arrival::{Arrival, LightSource, LitPoints};
use crate::raster::light::brdf::{Cosines, MetallicRoughness, antialiased_roughness, blinn_phong};
use crate::raster::light::lists::LightLists;
use crate::raster::light::shadow::projection::ShadowProjection;
use crate::raster::material::shader::ShaderRunner;
use crate::raster::rasterize::coords::slot_of;
use crate::shader::interpreter::{GROUPS, GroupSet, groups_in};
use crate::simd::*;

impl LitBatch<'_> {
    /// Fills in each fragment's radiance.
    #[inline(never)]
    #[simd]
    pub fn light<S: Simd>(
        &self,
        simd: S,
        fragments: &mut [Fragments; GROUPS],
        runner: &mut ShaderRunner,
    ) {
        let TileLights { lists: LightLists { suns, lamps }, shadows, .. } = self.lights;
        let receives_shadows = self.plan.shadows != Shadows::Ignored;
        self.prepare(simd, &mut fragments[..self.samples.len()]);
        self.start_with_indirect(simd, &mut fragments[..self.samples.len()]);
        for sun in suns {
            let map =
                sun.shadow_map.filter(|_| receives_shadows).map(|number| &shadows.suns[number]);
            self.add(simd, sun, map, fragments, runner);
        }
        if lamps.is_empty() {
            return;
        }
        // A lamp that misses the box around the fragments would add exactly nothing.
        let [low, high] = bounds(simd, &fragments[..self.samples.len()]);
        for lamp in lamps {
            let gap = (low - lamp.from_eye).max(lamp.from_eye - high).max(Vec3::ZERO);
            if gap.length_squared() * lamp.per_squared_range <= 1.001 {
                let map = lamp
                    .shadow_map
                    .filter(|_| receives_shadows)
                    .map(|number| &shadows.lamps[number]);
                self.add(simd, lamp, map, fragments, runner);
            }
        }
    }

    /// Finds the terms of a shiny surface that are the same for all lights.
    #[inline(always)]
    fn prepare<S: Simd>(&self, simd: S, fragments: &mut [Fragments]) {
        if self.plan.varyings.normal_variance {
            for Fragments { varyings, surface, .. } in &mut *fragments {
                let least = antialiased_roughness(varyings.normal_variance.get(simd));
                surface.roughness.set(surface.roughness.get(simd).at_least(least));
            }
        }
        if self.plan.model.is_shiny() {
            let is_physical = matches!(self.plan.model, LightModel::MetallicRoughness);
            for Fragments { varyings, surface, light, .. } in fragments {
                let n_dot_v = surface.normal.get(simd).dot(varyings.to_eye.get(simd));
                light.n_dot_v.set(n_dot_v);
                if is_physical {
                    light.microfacets.set(&physical(simd, surface), n_dot_v);
                }
            }
        }
    }

    /// Starts the sums with the light from all sides.
    #[inline(always)]
    fn start_with_indirect<S: Simd>(&self, simd: S, fragments: &mut [Fragments]) {
        let indirect = self.lights.indirect;
        if indirect.environment.is_some() {
            self.start_with_environment(simd, fragments);
        } else {
            for Fragments { surface, light, .. } in &mut *fragments {
                light.radiance.set(surface.albedo.get(simd) * Vec3s::splat(simd, indirect.ambient));
            }
        }
        if let Some(TileOcclusion(shares)) = self.lights.occlusion {
            for (Fragments { light, .. }, samples) in fragments.iter_mut().zip(self.samples) {
                let share = match samples.layout {
                    Layout::Scattered => gather_floats(shares, samples.get(simd).coords.slots()),
                    Layout::Span | Layout::CenteredSpan => {
                        load_floats(simd, shares, slot_of(samples.first_coord()))
                    }
                };
                light.radiance.set(light.radiance.get(simd) * share);
            }
        }
        if self.plan.maps.term(MapKind::Occlusion) != Term::Unused {
            for Fragments { surface, light, .. } in fragments {
                light.radiance.set(light.radiance.get(simd) * surface.occlusion.get(simd));
            }
        }
    }

    #[inline(never)]
    #[simd]
    fn start_with_environment<S: Simd>(&self, simd: S, fragments: &mut [Fragments]) {
        let indirect = self.lights.indirect;
        for Fragments { varyings, surface, light, .. } in fragments {
            let normal = surface.normal.get(simd);
            light.radiance.set(match self.plan.model {
                LightModel::MetallicRoughness => {
                    indirect.reflected(&physical(simd, surface), normal, varyings.to_eye.get(simd))
                }
                _ => surface.albedo.get(simd) * indirect.irradiance(normal),
            });
        }
    }

    /// Adds one light.
    #[inline(always)]
    fn add<S: Simd>(
        &self,
        simd: S,
        source: &impl LightSource,
        shadow_map: Option<&impl ShadowProjection>,
        fragments: &mut [Fragments; GROUPS],
        runner: &mut ShaderRunner,
    ) {
        let is_custom = matches!(self.plan.model, LightModel::Custom);
        let reached = arrive(simd, source, is_custom, &mut fragments[..self.samples.len()]);
        if reached == 0 {
            return;
        }
        let lit = match shadow_map {
            Some(map) => {
                self.shadow_clock.time(|| self.cast_shadows(simd, map, reached, fragments))
            }
            None => reached,
        };
        match is_custom {
            true => self.add_custom(simd, source.color(), reached, fragments, runner),
            false => reflect(simd, self.plan.model, source.color(), lit, fragments),
        }
    }
}

#[inline(always)]
fn physical<S: Simd>(simd: S, surface: &Surface) -> MetallicRoughness<S> {
    MetallicRoughness {
        albedo: surface.albedo.get(simd),
        metallic: surface.metallic.get(simd),
        roughness: surface.roughness.get(simd),
    }
}

/// Finds how a light arrives, and returns the groups in which it can show. A user's shader may
/// `light_far_side` too.
#[inline(never)]
#[simd]
fn arrive<S: Simd, L: LightSource>(
    simd: S,
    source: &L,
    lights_far_side: bool,
    fragments: &mut [Fragments],
) -> GroupSet {
    let least_cosine = if lights_far_side { f32::NEG_INFINITY } else { 0.0 };
    let mut reached = 0;
    for (number, Fragments { varyings, surface, light, .. }) in fragments.iter_mut().enumerate() {
        let position = varyings.position.get(simd);
        let points = LitPoints { position, normal: surface.normal.get(simd), least_cosine };
        let Some(Arrival { toward, n_dot_l, falloff }) = source.arrival(&points) else { continue };
        let is_reached = falloff.simd_gt(0.0) & n_dot_l.simd_gt(least_cosine);
        light.toward.set(toward);
        light.n_dot_l.set(n_dot_l.at_least(0.0));
        light.strength.set(is_reached.select(falloff, floats(simd, 0.0)));
        light.is_reached.set(is_reached);
        reached |= GroupSet::from(is_reached.any_true()) << (number % GROUPS);
    }
    reached
}

/// Adds what the surfaces of some groups send on of the light that has arrived.
#[inline(never)]
#[simd]
fn reflect<S: Simd>(
    simd: S,
    model: LightModel,
    color: Vec3,
    groups: GroupSet,
    fragments: &mut [Fragments; GROUPS],
) {
    /// Adds `$reflected` to each group, given the irradiance of a white light.
    macro_rules! add {
        (|$group:ident, $irradiance:ident| $reflected:expr) => {
            for number in groups_in(groups) {
                let $group = &mut fragments[number];
                let $irradiance = $group.light.n_dot_l.get(simd) * $group.light.strength.get(simd);
                let reflected = $reflected;
                $group.light.radiance.add(reflected * Vec3s::splat(simd, color));
            }
        };
    }
    match model {
        LightModel::MetallicRoughness => add!(|group, irradiance| group
            .light
            .microfacets
            .reflect(&cosines(simd, group), irradiance)),
        LightModel::BlinnPhong { strength, shininess } => add!(|group, irradiance| {
            let highlight = blinn_phong(&cosines(simd, group), shininess) * strength;
            (group.surface.albedo.get(simd) + Vec3s::new([highlight; 3])) * irradiance
        }),
        _ => add!(|group, irradiance| group.surface.albedo.get(simd) * irradiance),
    }
}

#[inline(always)]
fn cosines<S: Simd>(simd: S, Fragments { varyings, light, .. }: &Fragments) -> Cosines<S> {
    let l_dot_v = light.toward.get(simd).dot(varyings.to_eye.get(simd));
    Cosines { n_dot_l: light.n_dot_l.get(simd), n_dot_v: light.n_dot_v.get(simd), l_dot_v }
}

/// The corners of the box around the fragments.
#[inline(always)]
fn bounds<S: Simd>(simd: S, fragments: &[Fragments]) -> [Vec3; 2] {
    let mut low = Vec3s::splat(simd, Vec3::INFINITY);
    let mut high = Vec3s::splat(simd, Vec3::NEG_INFINITY);
    for Fragments { varyings: Varyings { position, .. }, .. } in fragments {
        low = position.get(simd).at_most(low);
        high = position.get(simd).at_least(high);
    }
    [
        each!(k in 3 => low.axis(k).reduce_min()).into(),
        each!(k in 3 => high.axis(k).reduce_max()).into(),
    ]
}
