//! Running a user's shader over a batch. The arithmetic is the interpreter's; this adds the uniforms and
//! the textures, and asks its caller for the rest.

use super::addressing::Addressing;
use super::mip_level::TexCoords;
use super::sampler::{Lookups, SampledTexture, Sampler, Sharpness};
use crate::material::MapKind;
use crate::raster::uniforms::BoundShader;
use crate::shader::graph::{BoundTexture, Node, Uniform};
use crate::shader::interpreter::{GROUPS, Registers, fill};
use crate::shader::program::Instruction;
use crate::simd::*;
use crate::texture::mips::MipKind;

/// One worker's memory for shaders.
#[derive(Default)]
pub struct ShaderRunner {
    pub registers: Registers,
    pub sharpness: Sharpness,
    /// For each group of the batch, what the last texture gave, in the slot of the colour map.
    lookups: [Lookups; GROUPS],
}

impl ShaderRunner {
    /// Runs instructions over the batch that [`Registers::start`] began. `load` is given those that read
    /// a varying or a buffer.
    #[inline(never)]
    #[simd]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        shader: &BoundShader<'_>,
        instructions: &[Instruction],
        load: &dyn Fn(&Registers, &Instruction),
    ) {
        let mut is_srgb = false;
        for instruction in instructions {
            let registers = &self.registers;
            match instruction.node {
                Node::Constant(bits) => {
                    fill!(registers, instruction, |_| floats(simd, f32::from_bits(bits)))
                }
                Node::Uniform(uniform) => {
                    let value = match uniform {
                        Uniform::Time => shader.globals.time,
                        Uniform::ScreenSize(axis) => shader.globals.screen_size[axis],
                        Uniform::Parameter(slot) => shader.data.parameter(slot, shader.parameters),
                    };
                    fill!(registers, instruction, |_| floats(simd, value));
                }
                Node::Operation(operation, _) => registers.execute(simd, operation, instruction),
                Node::Sample(texture, _) => {
                    is_srgb = shader.data.textures[texture].is_srgb;
                    self.sample(simd, &shader.data.textures[texture], instruction);
                }
                Node::Channel(_, channel) => {
                    // Naming the channel as a constant takes the choice out of the loop.
                    each!(k in 4 => match (k == channel, is_srgb && k < 3) {
                        (false, _) => {}
                        (true, true) => fill!(registers, instruction, |at| self.lookups[at / LANES].texels[MapKind::Color as usize].get(simd).light(k)),
                        (true, false) => fill!(registers, instruction, |at| self.lookups[at / LANES].texels[MapKind::Color as usize].get(simd).number(k)),
                    });
                }
                Node::Input(..) | Node::Derivative(..) | Node::Read(..) => {
                    load(registers, instruction)
                }
            }
        }
    }

    #[inline(never)]
    #[simd]
    fn sample<S: Simd>(&mut self, simd: S, texture: &BoundTexture, instruction: &Instruction) {
        let data = &texture.map.texture.current();
        let mips = if texture.is_srgb { MipKind::Srgb } else { MipKind::Linear };
        let addressing = Addressing { uv_set: 0, ..Addressing::alone(&texture.map) };
        let arguments = instruction.arguments.map(|register| self.registers.read(register));
        let count = self.registers.count.div_ceil(LANES);
        for (at, lookups) in (0..).step_by(LANES).zip(&mut self.lookups[..count]) {
            let [uv, across, down] =
                each!(pair in 3 => each!(k in 2 => arguments[2 * pair + k].get(simd, at)));
            lookups.coords[0].set(TexCoords { uv, derivatives: [across, down] });
        }
        let textures = &[SampledTexture { data, mips, slot: MapKind::Color }];
        Sampler { addressing, textures, sharpness: self.sharpness }.sample(
            simd,
            &mut self.lookups,
            count,
        );
    }
}
