//! Running vertex shaders, for the instances that a camera or a shadow may show.

use glam::Affine3;

use super::visibility::Visibility;
use crate::mesh::Mesh;
use crate::raster::{
    BoundShader, Instance, InstanceChunk, Instances, ShaderGlobals, ShaderRunner, add_shader,
};
use crate::recycle;
use crate::shader::ShaderData;
use crate::simd::*;
use crate::stamp::Fingerprint;
use crate::workers::{BATCH, Workers};

/// Instances in one job.
const ROWS: usize = 8;

#[derive(Default)]
pub(super) struct Displacement {
    runners: Vec<ShaderRunner>,
    /// By chunk and row, the copy of the instance's mesh that its shader has moved. A chunk with no
    /// vertex shader has no rows.
    copies: Vec<Vec<Option<Displaced>>>,
    /// By chunk and row, the mesh to draw.
    shown: Vec<Vec<Mesh>>,
}

/// A mesh as a shader has moved it, which is kept for as long as the shader would do the same.
#[derive(Clone)]
struct Displaced {
    mesh: Mesh,
    /// See [`hash_inputs`]. `None` until the shader has run.
    inputs: Option<u64>,
}

/// A hash of all that a vertex shader's result depends on.
fn hash_inputs(shader: &BoundShader<'_>, mesh: &Mesh, world: &Affine3) -> u64 {
    let print = &mut Fingerprint::new();
    add_shader(print, shader, shader.data.program.reads_time);
    print.add(mesh.data().stamp).floats(&world.to_cols_array()).finish()
}

/// An instance's vertex shader, unless nothing can show what it would do.
fn shader_of<'a>(
    instance: Instance<'a>,
    visibility: &Visibility,
    globals: ShaderGlobals,
) -> Option<BoundShader<'a>> {
    let shader = instance.bind(instance.material().vertex_shader.as_ref()?, globals);
    let bounds = instance.shared_mesh().bounds().transformed(&instance.matrix());
    let may_show = !instance.overrides().is_some_and(|it| it.is_hidden)
        && visibility.may_show(bounds.grown(shader.data.bound.unwrap_or(0.0)));
    may_show.then_some(shader)
}

/// Brings the displaced copy of an instance's mesh up to date.
fn displace(
    runner: &mut ShaderRunner,
    shader: &BoundShader<'_>,
    instance: Instance<'_>,
    copy: &mut Option<Displaced>,
    level: SimdLevel,
) {
    let mesh = instance.shared_mesh();
    let world = instance.matrix();
    copy.take_if(|copy| !copy.mesh.is_copy_of(mesh));
    let copy = copy.get_or_insert_with(|| Displaced { mesh: mesh.clone(), inputs: None });
    let inputs = Some(hash_inputs(shader, mesh, &world));
    if copy.inputs != inputs {
        copy.inputs = inputs;
        dispatch!(level, simd => runner.displace(simd, shader, mesh, &world, &mut copy.mesh));
    }
}

impl Displacement {
    /// Moves the vertices, and gives the chunks the meshes that result.
    pub fn apply<'a>(
        &'a mut self,
        chunks: &mut [InstanceChunk<'a>],
        visibility: &Visibility,
        globals: ShaderGlobals,
        workers: &Workers,
    ) {
        if !ShaderData::any_moves_vertices() {
            return;
        }
        let Self { runners, copies, shown } = self;
        runners.resize_with(workers.count(), ShaderRunner::default);
        copies.resize_with(chunks.len(), Vec::new);
        shown.resize_with(chunks.len(), Vec::new);
        workers.for_each(chunks.iter().zip(&mut *copies), |(chunk, copies)| {
            let moves = chunk.materials.iter().any(|it| it.data().vertex_shader.is_some());
            copies.resize(if moves { chunk.ids.len() } else { 0 }, None);
        });

        let jobs = copies.iter_mut().enumerate().flat_map(|(chunk, copies)| {
            (chunk * BATCH..).step_by(ROWS).zip(copies.chunks_mut(ROWS))
        });
        workers.for_each_with(runners, jobs, |runner, (first, copies)| {
            for (index, copy) in (first as u32..).zip(copies) {
                let instance = Instances(chunks).get(index);
                match shader_of(instance, visibility, globals) {
                    Some(shader) => displace(runner, &shader, instance, copy, workers.simd),
                    None => *copy = None,
                }
            }
        });
        recycle::equalize_capacity(runners, |runner| &mut runner.registers.all);

        for ((chunk, copies), shown) in chunks.iter_mut().zip(&*copies).zip(shown) {
            let meshes = copies.iter().zip(chunk.meshes.iter().cycle());
            shown.extend(
                meshes.map(|(copy, own)| copy.as_ref().map_or(own, |copy| &copy.mesh).clone()),
            );
            if !shown.is_empty() {
                chunk.meshes = shown;
            }
        }
    }

    /// Lets go of the meshes that were drawn, so that the next frame can change them in place.
    pub fn release(&mut self) {
        self.shown.iter_mut().for_each(Vec::clear);
    }
}
