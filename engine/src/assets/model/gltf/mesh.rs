//! glTF primitives, as the engine's meshes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use gltf_json::mesh::{Mode, Semantic};
use gltf_json::validation::Checked::{Invalid, Valid};
use gltf_json::{self as json, Index};

use super::accessor::{Accessor, Buffers};
use super::document::{Document, cached, item, known};
use super::material::{Materials, TexCoords, VertexNeeds};
use super::morph::{self, Morphs};
use super::points_and_lines::{self, Solids};
use crate::assets::model::parts::Piece;
use crate::assets::model::sources::Sources;
use crate::color::Color;
use crate::error::{Error, Result};
use crate::material::{MapKind, Material};
use crate::mesh::Mesh;
use crate::scene::animation::{Influence, MorphTarget};

/// Sets of four joints that are read for a vertex.
const JOINT_SETS: u32 = 4;

#[derive(Clone)]
pub(super) struct Primitive {
    pub mesh: Mesh,
    pub material: Material,
    /// Empty, or the same number for each vertex.
    pub influences: Arc<[Influence]>,
    pub targets: Arc<[MorphTarget]>,
}

impl Primitive {
    pub fn has_joints(&self) -> bool {
        !self.influences.is_empty()
    }

    /// This primitive as `node` shows it, without a skin.
    pub fn piece(&self, node: usize, morphs: &mut Morphs) -> Piece {
        let piece =
            Piece { mesh: self.mesh.clone(), material: self.material.clone(), binding: None };
        morphs.bind(node, piece, &self.targets)
    }
}

/// The vertices that a primitive says it has.
pub(super) fn claimed_vertices(document: &Document, json: &json::mesh::Primitive) -> u64 {
    let positions = json.attributes.get(&Valid(Semantic::Positions));
    positions.and_then(|index| document.accessors.get(index.value())).map_or(0, |it| it.count.0)
}

/// The triangles that a primitive says it has, or that its points or lines become.
pub(super) fn claimed_triangles(document: &Document, json: &json::mesh::Primitive) -> u64 {
    let corners = match json.indices {
        Some(index) => document.accessors.get(index.value()).map_or(0, |it| it.count.0),
        None => claimed_vertices(document, json),
    };
    match json.mode {
        Valid(Mode::Triangles) => corners / 3,
        Valid(Mode::TriangleStrip | Mode::TriangleFan) => corners.saturating_sub(2),
        Valid(mode) => points_and_lines::triangles(mode, corners),
        Invalid => 0,
    }
}

/// The same for two primitives exactly when they make the same mesh, whatever their materials.
pub(super) fn geometry_key(document: &Document, json: &json::mesh::Primitive) -> String {
    let json::mesh::Primitive { attributes, indices, mode, targets, extensions, .. } = json;
    format!(
        "{:?}",
        (attributes, indices, mode, targets, extensions, VertexNeeds::of(document, json))
    )
}

/// The meshes that have been read so far.
pub(super) struct Meshes {
    materials: Materials,
    /// By mesh, and by whether these are its points and lines.
    primitives: HashMap<(usize, bool), Arc<[Primitive]>>,
    /// By [`geometry_key`]. `None` for a primitive that has nothing to show.
    geometries: HashMap<String, Option<Primitive>>,
}

impl Meshes {
    pub fn new(materials: Materials) -> Self {
        Self { materials, primitives: HashMap::new(), geometries: HashMap::new() }
    }

    /// The primitives of a mesh that are made of triangles.
    pub fn triangles(
        &mut self,
        buffers: &Buffers<'_>,
        mesh: Index<json::Mesh>,
        sources: &mut Sources,
    ) -> Result<Arc<[Primitive]>> {
        self.read(buffers, mesh, false, sources)
    }

    /// The other primitives of a mesh. A model shows without them, so broken ones are a warning.
    pub fn points_and_lines(
        &mut self,
        buffers: &Buffers<'_>,
        mesh: Index<json::Mesh>,
        sources: &mut Sources,
    ) -> Arc<[Primitive]> {
        self.read(buffers, mesh, true, sources).unwrap_or_else(|error| {
            sources.warn(error.at("points and lines are left out"));
            self.primitives.entry((mesh.value(), true)).or_default().clone()
        })
    }

    fn read(
        &mut self,
        buffers: &Buffers<'_>,
        mesh: Index<json::Mesh>,
        points_and_lines: bool,
        sources: &mut Sources,
    ) -> Result<Arc<[Primitive]>> {
        let Self { materials, primitives, geometries } = self;
        let mut read = |json: &json::mesh::Primitive| -> Result<Option<Primitive>> {
            let key = geometry_key(buffers.document, json);
            let Some(primitive) =
                cached(geometries, key, || read_geometry(buffers, json, sources))?
            else {
                return Ok(None);
            };
            let mut material = materials.of(json)?;
            warn_of_missing_uvs(buffers.document, json, &material, sources);
            if points_and_lines && primitive.mesh.normals().is_empty() {
                material = points_and_lines::unlit(material);
            }
            Ok(Some(Primitive { material, ..primitive }))
        };
        cached(primitives, (mesh.value(), points_and_lines), || {
            let all = item(&buffers.document.meshes, mesh, "mesh")?.primitives.iter().enumerate();
            let wanted =
                all.filter(|(_, json)| points_and_lines::is_either(json) == points_and_lines);
            let read = wanted.filter_map(|(index, json)| {
                let at_primitive =
                    |error: Error| error.at(format_args!("mesh {mesh}: primitive {index}"));
                read(json).map_err(at_primitive).transpose()
            });
            read.collect()
        })
    }
}

/// A primitive that has yet to be given its material.
fn read_geometry(
    buffers: &Buffers<'_>,
    json: &json::mesh::Primitive,
    sources: &mut Sources,
) -> Result<Option<Primitive>> {
    let mode = known(json.mode, "mode")?;
    let Some(&positions) = json.attributes.get(&Valid(Semantic::Positions)) else {
        sources.warn("primitives without positions are left out");
        return Ok(None);
    };
    warn_of_extras(json, sources);
    let positions = buffers.accessor(positions, &[3])?;
    let (count, position) =
        (positions.count, |vertex: u32| Vec3::from(positions.get(vertex as usize)));
    let corners = corners(buffers, json, count)?;
    let (positions, used, indices) = if points_and_lines::is_either(json) {
        let Solids { positions, vertices, indices } = Solids::around(mode, &corners, position);
        (positions, vertices, indices)
    } else {
        let mut indices = triangle_list(mode, corners)?;
        let used = compact(&mut indices);
        (used.iter().map(|&vertex| position(vertex)).collect(), used, indices)
    };
    if indices.is_empty() {
        return Ok(None);
    }

    let (vertices, needs) =
        (Vertices { buffers, json, count, used }, VertexNeeds::of(buffers.document, json));
    let mut normals = vertices.read(Semantic::Normals, &[3], Vec3::from)?;
    mend_normals(&mut normals, &positions, &indices);
    let colors = vertices.accessor(Semantic::Colors(0), &[4, 3])?.map(Accessor::normalized);
    let mesh = Mesh::builder(positions)
        .indices(indices)
        .tangents(if needs.tangents { vertices.tangents(&normals, sources) } else { Vec::new() })
        .normals(normals)
        .uvs(vertices.uvs(needs.uvs.first)?)
        .uvs1(needs.uvs.second.map(|second| vertices.uvs(second)).transpose()?.unwrap_or_default())
        .colors(vertices.gather(colors, |[r, g, b, a]| {
            Color::rgba(r, g, b, needs.glass.map_or(a, |it| it.coverage(a)))
        }))
        .build()?;
    Ok(Some(Primitive {
        mesh,
        material: Material::default(),
        influences: vertices.influences()?.into(),
        targets: morph::read_targets(buffers, json, (count, &vertices.used), sources),
    }))
}

/// Exporters write NaN for the normal of a vertex that is in a degenerate triangle. It gets the normal
/// of one of its other triangles.
fn mend_normals(normals: &mut [Vec3], positions: &[Vec3], indices: &[u32]) {
    if normals.iter().all(|normal| normal.is_finite()) {
        return;
    }
    for triangle in indices.as_chunks().0 {
        let [a, b, c] = triangle.map(|vertex: u32| positions[vertex as usize]);
        let Some(face) = (b - a).cross(c - a).try_normalize() else { continue };
        for &vertex in triangle {
            if !normals[vertex as usize].is_finite() {
                normals[vertex as usize] = face;
            }
        }
    }
    normals.iter_mut().filter(|normal| !normal.is_finite()).for_each(|normal| *normal = Vec3::Z);
}

fn warn_of_missing_uvs(
    document: &Document,
    json: &json::mesh::Primitive,
    material: &Material,
    sources: &mut Sources,
) {
    let layout = VertexNeeds::of(document, json).uvs;
    for map in MapKind::ALL.into_iter().filter_map(|kind| material.map(kind)) {
        let set = layout.second.filter(|_| map.uv_set == 1).unwrap_or(layout.first).set;
        if !json.attributes.contains_key(&Valid(Semantic::TexCoords(set))) {
            sources.warn(format_args!("a textured primitive has no TEXCOORD_{set}"));
        }
    }
}

fn warn_of_extras(json: &json::mesh::Primitive, sources: &mut Sources) {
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
    used.shrink_to_fit();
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

    fn uvs(&self, TexCoords { set, transform }: TexCoords) -> Result<Vec<Vec2>> {
        // Unwrapping a degenerate triangle can give NaN.
        let mend = |uv: [f32; 2]| uv.map(|value| if value.is_finite() { value } else { 0.0 });
        self.read(Semantic::TexCoords(set), &[2], |uv| transform.transform_point2(mend(uv).into()))
    }

    /// The file's tangents, which count only beside normals. Tangents can be derived, so broken ones
    /// are a warning.
    fn tangents(&self, normals: &[Vec3], sources: &mut Sources) -> Vec<Vec4> {
        let given =
            self.read(Semantic::Tangents, &[4], Vec4::from).map_err(|error| sources.warn(error));
        // Exporters write zero or NaN where the UVs have no area.
        let mend = |(tangent, normal): (Vec4, &Vec3)| {
            let any = normal.normalize_or(Vec3::Z).any_orthonormal_vector();
            tangent.truncate().normalize_or(any).extend(if tangent.w < 0.0 { -1.0 } else { 1.0 })
        };
        given.unwrap_or_default().into_iter().zip(normals).map(mend).collect()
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
            normalize(&mut influences[first..]);
        }
        Ok(influences)
    }
}

/// Makes a vertex's weights add up to 1. One that is not finite counts as 0, and a vertex that has none
/// follows its first joint.
fn normalize(influences: &mut [Influence]) {
    influences.iter_mut().filter(|it| !it.weight.is_finite()).for_each(|it| it.weight = 0.0);
    let sum: f32 = influences.iter().map(|influence| influence.weight).sum();
    if sum > 0.0 && sum.is_finite() {
        influences.iter_mut().for_each(|influence| influence.weight /= sum);
    } else if let [first, rest @ ..] = influences {
        first.weight = 1.0;
        rest.iter_mut().for_each(|influence| influence.weight = 0.0);
    }
}
