//! Running a vertex shader over a mesh. The result is a mesh like any other, so culling stays exact and
//! shadows follow with no more work.

use glam::{Affine3, Vec3};

use super::shader::ShaderRunner;
use crate::mesh::{Mesh, Vertices};
use crate::raster::uniforms::BoundShader;
use crate::shader::graph::{Node, Varying};
use crate::shader::interpreter::{BATCH_LEN, Registers, fill};
use crate::shader::program::Instruction;
use crate::simd::*;

impl ShaderRunner {
    /// Gives `copy` the vertices of `mesh`, as the shader moves them where `world` has put the mesh.
    #[simd]
    pub fn displace<S: Simd>(
        &mut self,
        simd: S,
        shader: &BoundShader<'_>,
        mesh: &Mesh,
        world: &Affine3,
        copy: &mut Mesh,
    ) {
        let program = &shader.data.program;
        let from = &mesh.data().vertices;
        let to_mesh = world.matrix3.inverse();
        let bound = shader.data.bound.unwrap_or(0.0);
        let zero = Vec3s::splat(simd, Vec3::ZERO);
        copy.deform(
            #[inline(always)]
            |positions, normals| {
                normals.copy_from_slice(&from.normals);
                for first in (0..positions.len()).step_by(BATCH_LEN) {
                    let count = BATCH_LEN.min(positions.len() - first);
                    self.registers.start(program.registers, count);
                    self.run(simd, shader, &program.main, &|registers, instruction| {
                        load(simd, from, first, world, registers, instruction)
                    });
                    for at in (0..count).step_by(LANES) {
                        let start = first + at;
                        let lanes = LANES.min(count - at);
                        let offset = self.output(simd, shader, 0, at);
                        let offset =
                            (offset * (bound / offset.length()).at_most(1.0)).transformed(&to_mesh);
                        let moved = vectors(simd, &from.positions, start)
                            + Vec3s::select(is_finite(offset), offset, zero);
                        store(moved, &mut positions[start..][..lanes]);
                        if program.writes.has(Varying::Normal) && !normals.is_empty() {
                            let normal = self
                                .output(simd, shader, 3, at)
                                .transformed(&world.matrix3.transpose());
                            store(
                                Vec3s::select(is_finite(normal), normal, zero),
                                &mut normals[start..][..lanes],
                            );
                        }
                    }
                }
            },
        );
    }

    /// The three outputs from number `first`: the offset's come before the normal's.
    #[inline(always)]
    fn output<S: Simd>(
        &self,
        simd: S,
        shader: &BoundShader<'_>,
        first: usize,
        at: usize,
    ) -> Vec3s<S> {
        let outputs = &shader.data.program.outputs[first..][..3];
        Vec3s::new(each!(k in 3 => self.registers.read(outputs[k].value).get(simd, at)))
    }
}

#[inline(always)]
fn is_finite<S: Simd>(vectors: Vec3s<S>) -> Mask<S> {
    (vectors.x.abs() + vectors.y.abs() + vectors.z.abs()).simd_lt(1e30)
}

#[inline(always)]
fn vectors<S: Simd>(simd: S, all: &[Vec3], start: usize) -> Vec3s<S> {
    let some = eight(all, start);
    Vec3s::from_lanes(simd, each!(lane in LANES => *some[lane]))
}

#[inline(always)]
fn store<S: Simd>(vectors: Vec3s<S>, to: &mut [Vec3]) {
    for (to, row) in to.iter_mut().zip(rows(vectors.extend(vectors.x))) {
        *to = Vec3::from_slice(&row);
    }
}

#[inline(never)]
#[simd]
fn load<S: Simd>(
    simd: S,
    vertices: &Vertices,
    first: usize,
    world: &Affine3,
    registers: &Registers,
    instruction: &Instruction,
) {
    let Vertices { positions, normals, uvs, colors, .. } = vertices;
    match instruction.node {
        Node::Input(Varying::LocalPosition, k) => {
            fill!(registers, instruction, |at| vectors(simd, positions, first + at).axis(k))
        }
        Node::Input(Varying::Position, k) => fill!(registers, instruction, |at| {
            vectors(simd, positions, first + at).along(world.matrix3.row(k)) + world.translation[k]
        }),
        Node::Input(Varying::Normal, k) if !normals.is_empty() => {
            let matrix = world.matrix3.inverse().transpose();
            fill!(registers, instruction, |at| {
                vectors(simd, normals, first + at).transformed(&matrix).normalize().axis(k)
            });
        }
        Node::Input(Varying::Uv, k) if !uvs.is_empty() => fill!(registers, instruction, |at| {
            F32s::load_array(simd, eight(uvs, first + at).map(|uv| uv[k]))
        }),
        Node::Input(Varying::VertexColor, k) if !colors.is_empty() => {
            fill!(registers, instruction, |at| {
                F32s::load_array(simd, eight(colors, first + at).map(|color| color.to_array()[k]))
            })
        }
        node => {
            let is_one = matches!(node, Node::Input(Varying::VertexColor, _));
            fill!(registers, instruction, |_| floats(simd, f32::from(is_one)));
        }
    }
}
