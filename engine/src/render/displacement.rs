//! Running vertex shaders, for the instances that a camera or a shadow may show.

use std::hash::{BuildHasher, Hash, Hasher};

use glam::Affine3;

use super::visibility::Visibility;
use crate::mesh::Mesh;
use crate::raster::{BoundShader, InstanceChunk, Instances, ShaderGlobals, ShaderRunner};
use crate::recycle;
use crate::shader::ShaderData;
use crate::simd::*;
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
    let BoundShader { data, parameters, globals } = *shader;
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    (data.stamp, mesh.data().stamp, world.to_cols_array().map(f32::to_bits)).hash(&mut hasher);
    data.program.reads_time.then_some(globals.time.to_bits()).hash(&mut hasher);
    (0..data.values.len())
        .for_each(|slot| data.parameter(slot, parameters).to_bits().hash(&mut hasher));
    data.textures.iter().for_each(|bound| bound.map.texture.current().stamp.hash(&mut hasher));
    hasher.finish()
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
                let (mesh, world, overrides) = (instance.shared_mesh(), instance.matrix(), instance.overrides());
                let data = instance.material().vertex_shader.as_ref().map(|it| it.data());
                let Some(data) = data.filter(|data| {
                    let bounds = mesh.bounds().transformed(&world).grown(data.bound.unwrap_or(0.0));
                    !overrides.is_some_and(|it| it.is_hidden) && visibility.may_show(bounds)
                }) else {
                    *copy = None;
                    continue;
                };
                copy.take_if(|copy| !copy.mesh.is_copy_of(mesh));
                let parameters = overrides.and_then(|it| it.parameters.as_ref());
                let shader = BoundShader { data, parameters, globals };
                let copy = copy.get_or_insert_with(|| Displaced { mesh: mesh.clone(), inputs: None });
                let inputs = Some(hash_inputs(&shader, mesh, &world));
                if std::mem::replace(&mut copy.inputs, inputs) != inputs {
                    dispatch!(workers.simd, simd => runner.displace(simd, &shader, (mesh, &world), &mut copy.mesh));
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
