//! A batch: some groups of fragments with one plan, on their way through the material and the light.
//!
//! Each step is a short loop over the whole batch, so what the plan asks for is looked up once for many
//! pixels, and each loop's values stay in registers.

use glam::Vec2;

use super::context::{LitBatch, ShadowClock, TileContext, TileLights};
use super::fragments::{Fragments, Groups};
use super::interpolate::Interpolator;
use super::plan::{LightModel, Plan, Term};
use super::queue::SampleGroup;
use super::surface;
use super::surface_shader::{self, ShaderInputs};
use crate::material::MapKind;
use crate::raster::material::attributes::AttributeTable;
use crate::raster::material::shader::ShaderRunner;
use crate::recycle;
use crate::simd::*;

/// One worker's memory for batches.
#[derive(Default)]
pub struct Batch {
    /// The triangles that its samples name.
    pub attributes: AttributeTable,
    pub groups: Groups,
    /// The same surfaces one pixel to the right and one down, if a user's shader takes such a derivative.
    neighbours: Vec<Groups>,
    runner: ShaderRunner,
    pub shadow_clock: ShadowClock,
}

impl Batch {
    /// See [`recycle::equalize_capacity`].
    pub fn equalize_capacity<O>(owners: &mut [O], part: impl Fn(&mut O) -> &mut Self) {
        recycle::equalize_capacity(owners, |owner| &mut part(owner).attributes.packets);
        recycle::equalize_capacity(owners, |owner| &mut part(owner).neighbours);
        recycle::equalize_capacity(owners, |owner| &mut part(owner).runner.registers.all);
    }

    /// Finds the light that each sample sends to the eye. [`Fragments::outgoing`] then has it.
    #[inline(always)]
    pub fn shade<S: Simd>(
        &mut self,
        simd: S,
        tile: &TileContext<'_>,
        lights: &TileLights<'_>,
        plan: &Plan<'_>,
        samples: &[SampleGroup],
    ) {
        self.find_surfaces(simd, tile, plan, samples);
        let Self { attributes, groups, runner, shadow_clock, .. } = self;
        if plan.model.is_per_pixel() {
            LitBatch { tile, lights, plan, attributes, samples, shadow_clock }.light(
                simd,
                &mut groups.fragments,
                runner,
            );
        }
        finish(simd, plan, &mut groups.fragments[..samples.len()]);
    }

    /// Finds the surface at each sample.
    #[inline(always)]
    pub fn find_surfaces<S: Simd>(
        &mut self,
        simd: S,
        tile: &TileContext<'_>,
        plan: &Plan<'_>,
        samples: &[SampleGroup],
    ) {
        let Self { attributes, groups, neighbours, runner, .. } = self;
        let interpolator =
            Interpolator { tile, plan, table: attributes, samples, step: Vec2::ZERO };
        interpolator.run(simd, groups);
        surface::apply_material(simd, tile, plan, groups, samples.len());
        if let Some(shader) = &plan.shader {
            if surface_shader::needs_neighbours(shader.program) {
                find_neighbours(simd, &interpolator, neighbours);
            }
            ShaderInputs { tile, attributes, samples, neighbours }
                .run(simd, shader, runner, groups);
        }
        if plan.transmission > 0.0 {
            surface::transmit(simd, plan, &mut groups.fragments[..samples.len()]);
        }
    }
}

#[inline(never)]
#[simd]
fn find_neighbours<S: Simd>(
    simd: S,
    interpolator: &Interpolator<'_>,
    neighbours: &mut Vec<Groups>,
) {
    neighbours.resize_with(2, Groups::default);
    for (groups, step) in neighbours.iter_mut().zip(Vec2::AXES) {
        Interpolator { step, ..*interpolator }.run(simd, groups);
        surface::apply_material(
            simd,
            interpolator.tile,
            interpolator.plan,
            groups,
            interpolator.samples.len(),
        );
    }
}

/// Lets the surface's own glow, a flash and fog have their say.
#[inline(always)]
fn finish<S: Simd>(simd: S, plan: &Plan<'_>, fragments: &mut [Fragments]) {
    /// Replaces the outgoing light of every group.
    macro_rules! change {
        (|$group:ident, $light:ident| $changed:expr) => {
            for $group in &mut *fragments {
                let $light = $group.outgoing(plan).get(simd);
                let changed = $changed;
                $group.outgoing_mut(plan).set(changed);
            }
        };
    }
    if plan.shader.is_some() && matches!(plan.model, LightModel::Prelit) {
        change!(|group, light| light * group.varyings.prelight.get(simd));
    }
    if plan.maps.term(MapKind::Emissive) != Term::Unused {
        change!(|group, light| light + group.surface.emissive.get(simd));
    }
    if let Some(flash) = plan.flash {
        change!(|group, light| light
            .lerp(Vec3s::splat(simd, flash.to_vec3()), floats(simd, flash.a.min(1.0))));
    }
    if let Some(fog) = plan.fog {
        change!(|group, light| fog.apply(light, group.varyings.depth.get(simd)));
    }
}
