//! glTF primitives, as the engine's meshes.

use std::sync::Arc;

use glam::Vec3;
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked::{Invalid, Valid};
use gltf::json::{self, Index};

use super::accessor::{Accessor, Buffers};
use super::document::{Document, item, known};
use super::material::{Look, Materials};
use crate::assets::model::parts::Piece;
use crate::assets::model::sources::Sources;
use crate::color::Color;
use crate::error::{Error, Result};
use crate::material::Material;
use crate::mesh::Mesh;
use crate::scene::animation::Influence;

/// Sets of four joints that are read for a vertex.
const JOINT_SETS: u32 = 4;

pub(super) struct Primitive {
    pub mesh: Mesh,
    pub material: Material,
    /// Empty, or the same number for each vertex.
    pub influences: Arc<[Influence]>,
}

impl Primitive {
    pub fn has_joints(&self) -> bool {
        !self.influences.is_empty()
    }
}

impl From<&Primitive> for Piece {
    fn from(primitive: &Primitive) -> Self {
        Self { mesh: primitive.mesh.clone(), material: primitive.material.clone(), binding: None }
    }
}

/// The triangles that a primitive says it has.
pub(super) fn claimed_triangles(document: &Document, json: &json::mesh::Primitive) -> u64 {
    let corners = json.indices.or(json.attributes.get(&Valid(Semantic::Positions)).copied());
    let corners = corners.and_then(|index| document.accessors.get(index.value()));
    let corners = corners.map_or(0, |accessor| accessor.count.0);
    match json.mode {
        Valid(Mode::Triangles) => corners / 3,
        Valid(Mode::TriangleStrip | Mode::TriangleFan) => corners.saturating_sub(2),
        _ => 0,
    }
}

/// The primitives of a mesh that have triangles.
pub(super) fn read(
    buffers: &Buffers<'_>,
    mesh: Index<json::Mesh>,
    materials: &mut Materials,
    sources: &mut Sources,
) -> Result<Vec<Primitive>> {
    let mut primitives = Vec::new();
    for (index, json) in item(&buffers.document.meshes, mesh, "mesh")?.primitives.iter().enumerate()
    {
        let primitive = read_primitive(buffers, json, materials, sources);
        let place = format_args!("mesh {mesh}: primitive {index}");
        primitives.extend(primitive.map_err(|error| error.at(place))?);
    }
    Ok(primitives)
}

fn read_primitive(
    buffers: &Buffers<'_>,
    json: &json::mesh::Primitive,
    materials: &mut Materials,
    sources: &mut Sources,
) -> Result<Option<Primitive>> {
    let mode = known(json.mode, "mode")?;
    if !matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
        sources.warn("points and lines are left out");
        return Ok(None);
    }
    let Some(&positions) = json.attributes.get(&Valid(Semantic::Positions)) else {
        sources.warn("primitives without positions are left out");
        return Ok(None);
    };
    warn_of_extras(json, sources);
    let count = buffers.accessor(positions, &[3])?.count;
    let mut indices = triangle_list(mode, corners(buffers, json, count)?)?;
    if indices.is_empty() {
        return Ok(None);
    }
    let vertices = Vertices { buffers, json, count, used: compact(&mut indices) };
    let look = json.material.map(|index| materials.get(buffers, index, sources)).transpose()?;
    let Look { material, uv_set, uv_transform } = look.unwrap_or_default();

    let uvs = vertices
        .read(Semantic::TexCoords(uv_set), &[2], |uv| uv_transform.transform_point2(uv.into()))?;
    if uvs.is_empty() && material.texture().is_some() {
        sources.warn(format_args!("a textured primitive has no TEXCOORD_{uv_set}"));
    }
    let colors = vertices.accessor(Semantic::Colors(0), &[4, 3])?.map(Accessor::normalized);
    let mesh = Mesh::builder(vertices.read(Semantic::Positions, &[3], Vec3::from)?)
        .indices(indices)
        .normals(vertices.read(Semantic::Normals, &[3], Vec3::from)?)
        .uvs(uvs)
        .colors(vertices.gather(colors, |[r, g, b, a]| Color::rgba(r, g, b, a)))
        .build()?;
    Ok(Some(Primitive { mesh, material, influences: vertices.influences()?.into() }))
}

fn warn_of_extras(json: &json::mesh::Primitive, sources: &mut Sources) {
    if json.targets.as_ref().is_some_and(|targets| !targets.is_empty()) {
        sources.warn("morph targets are left out");
    }
    for attribute in json.attributes.keys() {
        match attribute {
            Invalid | Valid(Semantic::Extras(_)) => {
                sources.warn("custom vertex attributes are left out")
            }
            Valid(Semantic::Colors(1..)) => sources.warn("colour sets past COLOR_0 are left out"),
            Valid(Semantic::Joints(JOINT_SETS..)) => {
                sources.warn(format_args!("joints past {} a vertex are left out", 4 * JOINT_SETS));
            }
            Valid(_) => {}
        }
    }
}

fn corners(buffers: &Buffers<'_>, json: &json::mesh::Primitive, count: usize) -> Result<Vec<u32>> {
    let Some(accessor) = json.indices else { return Ok(Vec::from_iter(0..count as u32)) };
    let indices = buffers.accessor(accessor, &[1])?.indices()?;
    match indices.iter().find(|&&index| index as usize >= count) {
        Some(index) => Err(format!("index {index}, but there are {count} vertices").into()),
        None => Ok(indices),
    }
}

fn triangle_list(mode: Mode, corners: Vec<u32>) -> Result<Vec<u32>> {
    let each = 0..corners.len().saturating_sub(2);
    Ok(match mode {
        // Every second triangle of a strip is turned over, so that all face the same way.
        Mode::TriangleStrip => {
            each.flat_map(|i| [i, i + 1 + i % 2, i + 2 - i % 2]).map(|i| corners[i]).collect()
        }
        Mode::TriangleFan => each.flat_map(|i| [i + 1, i + 2, 0]).map(|i| corners[i]).collect(),
        _ if corners.len().is_multiple_of(3) => corners,
        _ => return Err(format!("{} corners do not make whole triangles", corners.len()).into()),
    })
}

/// Renumbers `indices` to count only the vertices that they use, and returns those.
fn compact(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    if used.last().is_some_and(|&last| last as usize >= used.len()) {
        for index in indices {
            *index = used.partition_point(|vertex| vertex < index) as u32;
        }
    }
    used
}

/// The vertices that a primitive's triangles use.
struct Vertices<'a> {
    buffers: &'a Buffers<'a>,
    json: &'a json::mesh::Primitive,
    /// The elements that each attribute must have.
    count: usize,
    used: Vec<u32>,
}

impl Vertices<'_> {
    /// An attribute, or nothing if the primitive lacks it.
    fn read<const N: usize, T>(
        &self,
        semantic: Semantic,
        widths: &[usize],
        convert: impl Fn([f32; N]) -> T,
    ) -> Result<Vec<T>> {
        Ok(self.gather(self.accessor(semantic, widths)?, convert))
    }

    fn accessor(&self, semantic: Semantic, widths: &[usize]) -> Result<Option<Accessor<'_>>> {
        let name = semantic.to_string();
        let Some(&index) = self.json.attributes.get(&Valid(semantic)) else { return Ok(None) };
        let accessor = self.buffers.accessor(index, widths).map_err(|error| error.at(&name))?;
        if accessor.count != self.count {
            return Err(format!("{} of {name} for {} positions", accessor.count, self.count).into());
        }
        Ok(Some(accessor))
    }

    fn gather<const N: usize, T>(
        &self,
        accessor: Option<Accessor<'_>>,
        convert: impl Fn([f32; N]) -> T,
    ) -> Vec<T> {
        let Some(accessor) = accessor else { return Vec::new() };
        self.used.iter().map(|&vertex| convert(accessor.get(vertex as usize))).collect()
    }

    fn influences(&self) -> Result<Vec<Influence>> {
        let mut sets = Vec::new();
        for set in 0..JOINT_SETS {
            let joints = self.accessor(Semantic::Joints(set), &[4])?;
            match (joints, self.accessor(Semantic::Weights(set), &[4])?) {
                (Some(joints), Some(weights)) => sets.push((joints, weights)),
                (None, None) => {}
                _ => return Err(format!("JOINTS_{set} and WEIGHTS_{set} need each other").into()),
            }
        }
        let mut influences = Vec::with_capacity(4 * sets.len() * self.used.len());
        for vertex in self.used.iter().map(|&vertex| vertex as usize) {
            let first = influences.len();
            for (joints, weights) in &sets {
                let pairs = joints.get::<4>(vertex).into_iter().zip(weights.get::<4>(vertex));
                influences
                    .extend(pairs.map(|(joint, weight)| Influence { joint: joint as u32, weight }));
            }
            normalize(&mut influences[first..])
                .map_err(|error| error.at(format_args!("vertex {vertex}")))?;
        }
        Ok(influences)
    }
}

/// Makes a vertex's weights add up to 1. If it has none, it follows its first joint.
fn normalize(influences: &mut [Influence]) -> Result<()> {
    let sum: f32 = influences.iter().map(|influence| influence.weight).sum();
    match influences {
        _ if !sum.is_finite() => return Err(Error::new("a weight is not finite")),
        _ if sum > 0.0 => influences.iter_mut().for_each(|influence| influence.weight /= sum),
        [first, rest @ ..] => {
            first.weight = 1.0;
            rest.iter_mut().for_each(|influence| influence.weight = 0.0);
        }
        [] => {}
    }
    Ok(())
}
