//! What a user's surface shader reads of a batch of fragments, and what it writes to their surfaces.

use glam::Vec3;

use super::context::TileContext;
use super::fragments::{Fragments, Groups};
use super::plan::PlannedShader;
use super::queue::{SampleGroup, with_triangles};
use crate::raster::material::attributes::{Attribute, AttributeTable, TriangleAttributes};
use crate::raster::material::shader::ShaderRunner;
use crate::shader::graph::{Node, Varying};
use crate::shader::interpreter::{Reader, Registers, fill};
use crate::shader::program::{Instruction, Program};
use crate::simd::*;

/// The varyings whose derivatives have a formula. Any other's is the difference from the next pixel.
const ANALYTIC: [Varying; 6] =
    [Varying::Uv, Varying::Uv1, Varying::Position, Varying::Depth, Varying::Pixel, Varying::Tint];

/// Whether a program needs its surfaces at the next pixel along each axis.
#[inline(always)]
pub fn needs_neighbours(program: &Program) -> bool {
    program.differentiates.has_other_than(ANALYTIC)
}

/// What a shader reads, besides the batch's own groups.
#[derive(Clone, Copy)]
pub struct ShaderInputs<'a> {
    pub tile: &'a TileContext<'a>,
    pub attributes: &'a AttributeTable,
    pub samples: &'a [SampleGroup],
    pub neighbours: &'a [Groups],
}

impl ShaderInputs<'_> {
    /// Runs the main part of the shader's program.
    #[inline(never)]
    #[simd]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        shader: &PlannedShader<'_>,
        runner: &mut ShaderRunner,
        groups: &mut Groups,
    ) {
        let program = shader.program;
        runner.sharpness = self.tile.sharpness();
        runner.registers.start(program.registers, self.samples.len() * LANES);
        runner.run(
            simd,
            &shader.bound(self.tile.job.pass.globals),
            &program.main,
            &|registers, instruction| self.load(simd, groups, registers, instruction),
        );
        write_outputs(
            simd,
            program,
            &runner.registers,
            &mut groups.fragments[..self.samples.len()],
        );
    }

    /// Fills a register with a varying, or with a derivative of one.
    #[inline(never)]
    #[simd]
    fn load<S: Simd>(
        &self,
        simd: S,
        groups: &Groups,
        registers: &Registers,
        instruction: &Instruction,
    ) {
        let Self { tile, neighbours, .. } = *self;
        let Groups { fragments, lookups } = groups;
        let pass = tile.job.pass;
        let eye = tile.view.projection.position;
        let camera_axis = pass.camera.rotation.row(2);
        macro_rules! fill_with {
            (|$group:ident| $value:expr) => {
                fill!(registers, instruction, |at| {
                    let $group = &fragments[at / LANES];
                    $value
                })
            };
        }
        match instruction.node {
            Node::Input(Varying::Position, k) => {
                fill_with!(|group| group.varyings.position.0[k].get(simd) + eye[k])
            }
            Node::Input(Varying::Pixel, k) => {
                let first = tile.job.viewport.first_pixel[k] + pass.globals.screen_size[k] / 2.0;
                fill_with!(|group| group.varyings.pixel[k].get(simd) + first);
            }
            // In a shadow map the depth is still the camera's, so a shadow has the holes that are seen.
            // What is behind the camera counts as being as far in front.
            Node::Input(Varying::Depth, _) if pass.depth_only => {
                let eye_depth = camera_axis.dot(eye - pass.camera.position);
                fill_with!(|group| (group.varyings.position.get(simd).along(camera_axis)
                    + eye_depth)
                    .abs());
            }
            Node::Input(varying @ (Varying::Uv | Varying::Uv1), k) => {
                let set = usize::from(varying == Varying::Uv1);
                fill!(registers, instruction, |at| lookups[at / LANES].coords[set].uv[k].get(simd));
            }
            // Nearly every shader reads this, so it has a loop with no choice inside.
            Node::Input(Varying::Albedo, k) => {
                fill_with!(|group| group.surface.albedo.0[k].get(simd))
            }
            Node::Input(varying, k) => fill_with!(|group| stored(group, varying, k).get(simd)),
            Node::Derivative(varying @ (Varying::Uv | Varying::Uv1), k, axis) => {
                let set = usize::from(varying == Varying::Uv1);
                fill!(registers, instruction, |at| lookups[at / LANES].coords[set].derivatives
                    [axis][k]
                    .get(simd));
            }
            Node::Derivative(varying @ (Varying::Position | Varying::Depth), k, axis) => {
                let along = if varying == Varying::Depth { camera_axis } else { Vec3::AXES[k] };
                fill!(registers, instruction, |at| self
                    .step_on_face(simd, fragments, at / LANES, axis)
                    .along(along));
            }
            Node::Derivative(Varying::Pixel, k, axis) => {
                fill!(registers, instruction, |_| floats(simd, f32::from(k == axis)))
            }
            Node::Derivative(Varying::Tint, ..) => {
                fill!(registers, instruction, |_| floats(simd, 0.0))
            }
            Node::Derivative(varying, k, axis) => fill!(registers, instruction, |at| {
                let next = stored(&neighbours[axis].fragments[at / LANES], varying, k).get(simd);
                next - stored(&fragments[at / LANES], varying, k).get(simd)
            }),
            _ => unreachable!("the runner loads only varyings and their derivatives"),
        }
    }

    /// A step to the next pixel at the same depth, slid along the line of sight onto the face.
    #[inline(always)]
    fn step_on_face<S: Simd>(
        &self,
        simd: S,
        fragments: &[Fragments],
        number: usize,
        axis: usize,
    ) -> Vec3s<S> {
        let varyings = &fragments[number].varyings;
        let TileContext { view, rays, .. } = self.tile;
        let step = Vec3s::splat(simd, [rays.across, rays.down][axis])
            * view.perspective_or_one(varyings.depth.get(simd));
        let sight = rays.directions(varyings.pixels(simd));
        let face =
            with_triangles!(simd, self.attributes, &self.samples[number], |triangles| triangles
                .vector(Attribute::Face));
        step - sight * (face.dot(step) / face.dot(sight))
    }
}

#[inline(always)]
fn write_outputs<S: Simd>(
    simd: S,
    program: &Program,
    registers: &Registers,
    fragments: &mut [Fragments],
) {
    for output in program.outputs.iter().filter(|output| output.varying != Varying::Radiance) {
        write(simd, output.varying, output.component, registers.read(output.value), fragments);
    }
    if !program.writes.has_any([
        Varying::Normal,
        Varying::Metallic,
        Varying::Roughness,
        Varying::Discard,
    ]) {
        return;
    }
    for Fragments { surface, .. } in fragments {
        if program.writes.has(Varying::Normal) {
            surface.normal.set(surface.normal.get(simd).normalize());
        }
        surface.metallic.set(surface.metallic.get(simd).saturate());
        surface.roughness.set(surface.roughness.get(simd).saturate());
        if program.writes.has(Varying::Discard) {
            // NaN passes no cutoff, and blends as 0.
            let is_hole = surface.discarded.get(simd).simd_gt(0.0);
            surface.alpha.set(is_hole.select(floats(simd, f32::NAN), surface.alpha.get(simd)));
        }
    }
}

/// Stores one component of what a shader may change. Each has a loop of its own, with no choice inside it.
#[inline(always)]
fn write<S: Simd>(
    simd: S,
    varying: Varying,
    component: usize,
    values: Reader<'_>,
    fragments: &mut [Fragments],
) {
    macro_rules! write_to {
        ($($field:tt)+) => {
            for (group, Fragments { surface, .. }) in fragments.iter_mut().enumerate() {
                surface.$($field)+.set(values.get(simd, group * LANES));
            }
        };
    }
    match varying {
        Varying::Albedo => write_to!(albedo.0[component]),
        Varying::Alpha => write_to!(alpha),
        Varying::Normal => write_to!(normal.0[component]),
        Varying::Metallic => write_to!(metallic),
        Varying::Roughness => write_to!(roughness),
        Varying::Occlusion => write_to!(occlusion),
        Varying::Emissive => write_to!(emissive.0[component]),
        Varying::Discard => write_to!(discarded),
        _ => unreachable!("a surface shader cannot write {varying:?}"),
    }
}

/// Where one component of what a shader may read is kept.
#[inline(always)]
fn stored(
    Fragments { varyings, surface, .. }: &Fragments,
    varying: Varying,
    component: usize,
) -> &Stored<f32> {
    match varying {
        Varying::Position => &varyings.position.0[component],
        Varying::ToEye => &varyings.to_eye.0[component],
        Varying::Pixel => &varyings.pixel[component],
        Varying::Depth => &varyings.depth,
        Varying::VertexColor => &varyings.vertex_color[component],
        Varying::Tint => &varyings.tint[component],
        Varying::Albedo => &surface.albedo.0[component],
        Varying::Alpha => &surface.alpha,
        Varying::Normal => &surface.normal.0[component],
        Varying::Metallic => &surface.metallic,
        Varying::Roughness => &surface.roughness,
        Varying::Occlusion => &surface.occlusion,
        Varying::Emissive => &surface.emissive.0[component],
        Varying::Uv
        | Varying::Uv1
        | Varying::LocalPosition
        | Varying::Discard
        | Varying::Offset
        | Varying::Radiance
        | Varying::LightDirection
        | Varying::LightColor
        | Varying::LightStrength => {
            unreachable!("fragments do not keep {varying:?}")
        }
    }
}
