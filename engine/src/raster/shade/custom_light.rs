//! Lighting that a user's shader replaces. The part of its program that reads a light runs once for each.

use glam::Vec3;

use super::context::LitBatch;
use super::fragments::Fragments;
use crate::raster::material::shader::ShaderRunner;
use crate::shader::graph::{Node, Varying};
use crate::shader::interpreter::{GroupSet, Registers, fill, groups_in};
use crate::shader::program::Instruction;
use crate::simd::*;

impl LitBatch<'_> {
    /// Adds what the shader makes of a light of this colour. The main part of its program has run. Outside
    /// the light's range or cone it adds nothing, whatever the shader says.
    #[inline(never)]
    #[simd]
    pub fn add_custom<S: Simd>(
        &self,
        simd: S,
        color: Vec3,
        reached: GroupSet,
        fragments: &mut [Fragments],
        runner: &mut ShaderRunner,
    ) {
        let Some(shader) = self.plan.shader else { return };
        let bound = shader.bound(self.tile.job.pass.globals);
        runner.run(simd, &bound, &shader.program.per_light, &|registers, instruction| {
            load(simd, color, fragments, registers, instruction)
        });
        for output in
            shader.program.outputs.iter().filter(|output| output.varying == Varying::Radiance)
        {
            let values = runner.registers.read(output.value);
            for number in groups_in(reached) {
                let light = &mut fragments[number].light;
                let sum = light.radiance.0[output.component].get(simd);
                let added =
                    light.is_reached.get(simd).select(sum + values.get(simd, number * LANES), sum);
                light.radiance.0[output.component].set(added);
            }
        }
    }
}

#[inline(never)]
#[simd]
fn load<S: Simd>(
    simd: S,
    color: Vec3,
    fragments: &[Fragments],
    registers: &Registers,
    instruction: &Instruction,
) {
    match instruction.node {
        Node::Input(Varying::LightColor, k) => {
            fill!(registers, instruction, |_| floats(simd, color[k]))
        }
        Node::Input(Varying::LightDirection, k) => {
            fill!(registers, instruction, |at| fragments[at / LANES].light.toward.0[k].get(simd))
        }
        _ => fill!(registers, instruction, |at| fragments[at / LANES].light.strength.get(simd)),
    }
}
