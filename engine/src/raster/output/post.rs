//! Post effects: a user's program, run for each pixel of a finished picture.

use super::picture::Picture;
use super::target::Plane;
use crate::raster::fingerprints::add_shader;
use crate::raster::material::shader::ShaderRunner;
use crate::raster::uniforms::{BoundShader, ShaderGlobals};
use crate::recycle;
use crate::shader::PostEffect;
use crate::shader::graph::{Buffer, Node, Varying};
use crate::shader::interpreter::{BATCH_LEN, Registers, fill};
use crate::shader::program::Instruction;
use crate::simd::*;
use crate::stamp::Fingerprint;
use crate::workers::Workers;

/// Rows in one job.
const BAND: usize = 8;

#[derive(Default)]
pub struct PostProcessor {
    runners: Vec<ShaderRunner>,
    /// The colours that the current effect writes.
    colors: Vec<u32>,
}

impl PostProcessor {
    /// Whether any of the effects reads this plane.
    pub fn reads(effects: &[PostEffect], plane: Plane) -> bool {
        let buffers = [Buffer::Color, Buffer::Depth, Buffer::Entity, Buffer::Normal];
        let buffer = buffers.into_iter().find(|&buffer| plane_of(buffer) == plane);
        buffer.is_some_and(|buffer| effects.iter().any(|effect| effect.data().reads(buffer)))
    }

    /// A fingerprint of all that the effects read besides the picture.
    pub fn fingerprint(effects: &[PostEffect], time: f32) -> u64 {
        let print = &mut Fingerprint::new();
        let globals = ShaderGlobals { time, ..ShaderGlobals::default() };
        for data in effects.iter().map(PostEffect::data) {
            add_shader(
                print,
                &BoundShader { data, parameters: None, globals },
                data.program.reads_time,
            );
        }
        print.finish()
    }

    /// Replaces the picture's colours with what the effects make of them, one after the other.
    pub fn apply(
        &mut self,
        effects: &[PostEffect],
        picture: &mut Picture,
        time: f32,
        workers: &Workers,
    ) {
        let globals = ShaderGlobals { time, screen_size: picture.size.as_vec2() };
        let width = picture.size.x as usize;
        let height = picture.size.y as usize;
        for effect in effects {
            let shader = BoundShader { data: effect.data(), parameters: None, globals };
            self.runners.resize_with(workers.count(), ShaderRunner::default);
            self.colors.resize(picture.planes[Plane::Color as usize].len(), 0);
            let bands = self.colors[..width * height].chunks_mut(BAND * width).enumerate();
            workers.for_each_with(&mut self.runners, bands, |runner, (band, rows)| {
                for (y, row) in (band * BAND..).zip(rows.chunks_mut(width)) {
                    for (x, pixels) in (0..).step_by(BATCH_LEN).zip(row.chunks_mut(BATCH_LEN)) {
                        dispatch!(workers.simd, simd => shade(simd, runner, &shader, picture, [x, y], pixels));
                    }
                }
            });
            std::mem::swap(&mut self.colors, &mut picture.planes[Plane::Color as usize]);
            recycle::equalize_capacity(&mut self.runners, |runner| &mut runner.registers.all);
        }
    }
}

fn plane_of(buffer: Buffer) -> Plane {
    match buffer {
        Buffer::Color => Plane::Color,
        Buffer::Depth => Plane::Depth,
        Buffer::Entity => Plane::Id,
        Buffer::Normal => Plane::Normal,
    }
}

/// Finds the colours of a run of pixels, whose `first` is given.
#[simd]
fn shade<S: Simd>(
    simd: S,
    runner: &mut ShaderRunner,
    shader: &BoundShader<'_>,
    picture: &Picture,
    first: [usize; 2],
    pixels: &mut [u32],
) {
    let program = &shader.data.program;
    runner.registers.start(program.registers, pixels.len());
    runner.run(simd, shader, &program.main, &|registers, instruction| {
        load(simd, picture, first, registers, instruction)
    });
    let color = each!(k in 3 => runner.registers.read(program.outputs[k].value));
    for (at, run) in (0..).step_by(LANES).zip(pixels.chunks_mut(LANES)) {
        let words = srgb::encode(Vec3s::new(each!(k in 3 => color[k].get(simd, at))));
        store_words(words, run);
    }
}

#[inline(never)]
#[simd]
fn load<S: Simd>(
    simd: S,
    picture: &Picture,
    [x, y]: [usize; 2],
    registers: &Registers,
    instruction: &Instruction,
) {
    match instruction.node {
        Node::Input(Varying::Pixel, 0) => {
            fill!(registers, instruction, |at| counting_from(simd, (x + at) as f32 + 0.5))
        }
        Node::Input(..) => fill!(registers, instruction, |_| floats(simd, y as f32 + 0.5)),
        Node::Read(buffer, _) => {
            let words = bytemuck::cast_slice(picture.plane(plane_of(buffer)));
            let last = (picture.size - 1).as_vec2();
            let position = each!(k in 2 => registers.read(instruction.arguments[k]));
            fill!(registers, instruction, |at| {
                let [x, y] = each!(k in 2 => {
                    position[k].get(simd, at).at_least(0.0).at_most(last[k]).to_int::<I32s<S>>()
                });
                gather_run(words, y * picture.size.x as i32 + x).bitcast()
            });
        }
        node => {
            let is_one = matches!(node, Node::Derivative(_, k, axis) if k == axis);
            fill!(registers, instruction, |_| floats(simd, f32::from(is_one)));
        }
    }
}
