//! Putting a mesh together, and checking it once so that the pipeline never has to.

use std::borrow::Borrow;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::indexed::IndexedMesh;
use super::meshlets::Meshlets;
use super::smooth_normals::smooth_normals;
use super::{Mesh, MeshData, Vertices};
use crate::color::Color;
use crate::error::{Error, Result};
use crate::geometry::Aabb;
use crate::limits;

/// A mesh that has not been checked yet. [`Mesh::builder`] starts one.
#[derive(Clone, Debug)]
#[must_use]
pub struct MeshBuilder {
    vertices: Vertices,
    indices: Option<Vec<u32>>,
    is_smoothed: bool,
}

/// A `Vec` that is passed in keeps its memory.
fn collect<T: Copy>(values: impl IntoIterator<Item: Borrow<T>>) -> Vec<T> {
    values.into_iter().map(|value| *value.borrow()).collect()
}

impl Mesh {
    /// Starts a mesh with these vertex positions. Like its other lists, they can be any list or iterator.
    pub fn builder(positions: impl IntoIterator<Item: Borrow<Vec3>>) -> MeshBuilder {
        MeshBuilder::new(collect(positions))
    }
}

impl MeshBuilder {
    fn new(positions: Vec<Vec3>) -> Self {
        Self {
            vertices: Vertices { positions, ..Vertices::default() },
            indices: None,
            is_smoothed: false,
        }
    }

    /// Three vertex indices a triangle. Without them, the positions are taken three at a time.
    pub fn indices(self, indices: impl IntoIterator<Item: Borrow<u32>>) -> Self {
        Self { indices: Some(collect(indices)), ..self }
    }

    /// One normal a position. Without them, the mesh is shaded flat.
    pub fn normals(mut self, normals: impl IntoIterator<Item: Borrow<Vec3>>) -> Self {
        self.vertices.normals = collect(normals);
        self
    }

    /// Works the normals out from the triangles, in place of any that were given, so that no edge looks
    /// sharp.
    pub fn smooth_normals(self) -> Self {
        Self { is_smoothed: true, ..self }
    }

    /// One pair of texture coordinates a position; (0, 0) is the top left corner.
    pub fn uvs(mut self, uvs: impl IntoIterator<Item: Borrow<Vec2>>) -> Self {
        self.vertices.uvs = collect(uvs);
        self
    }

    /// A second set of UVs, for a [`TextureMap`](crate::TextureMap) that asks for it.
    pub fn uvs1(mut self, uvs: impl IntoIterator<Item: Borrow<Vec2>>) -> Self {
        self.vertices.uvs1 = collect(uvs);
        self
    }

    /// One tangent a position, as in glTF: `xyz` points along growing u, and `w` is -1 where the
    /// texture is mirrored and 1 elsewhere. Without them, a normal map derives its own.
    pub fn tangents(mut self, tangents: impl IntoIterator<Item: Borrow<Vec4>>) -> Self {
        self.vertices.tangents = collect(tangents);
        self
    }

    /// One colour a position.
    pub fn colors(mut self, colors: impl IntoIterator<Item: Borrow<Color>>) -> Self {
        self.vertices.colors = collect(colors);
        self
    }

    /// Refuses an index out of range, an attribute of the wrong length and a number that is not finite.
    pub fn build(self) -> Result<Mesh> {
        let Self { mut vertices, indices, is_smoothed } = self;
        let Vertices { positions, normals, uvs, uvs1, tangents, colors } = &vertices;
        let count = positions.len();
        limits::check("vertices in a mesh", count as u64, limits::VERTICES)?;
        check_attribute("positions", positions, count, |position| position.is_finite())?;
        check_attribute("normals", normals, count, |normal| normal.is_finite())?;
        check_attribute("uvs", uvs, count, |uv| uv.is_finite())?;
        check_attribute("uvs1", uvs1, count, |uv| uv.is_finite())?;
        check_attribute("tangents", tangents, count, |tangent| tangent.is_finite())?;
        check_attribute("colors", colors, count, |c| c.to_array().iter().all(|c| c.is_finite()))?;
        let triangles = match indices {
            Some(indices) => triangles("indices", &indices, count)?,
            None => triangles("positions", &Vec::from_iter(0..count as u32), count)?,
        };
        if is_smoothed {
            vertices.normals = smooth_normals(positions, &triangles);
        }
        let positions = &vertices.positions;
        let meshlets = Meshlets::split(&vertices, &triangles);
        let corners = |&source: &u32| triangles[source as usize].map(|at| positions[at as usize]);
        let indexed = IndexedMesh::new(meshlets.sources.iter().map(corners));
        let mut shape = MeshData {
            vertices,
            triangles,
            bounds: Aabb::EMPTY,
            radius: 0.0,
            meshlets,
            indexed,
            stamp: Default::default(),
            bvh: Default::default(),
            derived_tangents: Default::default(),
            undeformed: None,
            is_reshaped: false,
        };
        shape.refit();
        Ok(Mesh(Arc::new(shape)))
    }
}

impl Mesh {
    /// Moves the vertices of this mesh, and of none of its clones, far faster than a new one is built.
    /// With empty `normals`, the mesh keeps its own.
    ///
    /// Refuses a list of another length than the mesh's, and a number that is not finite.
    pub fn set_vertices(&mut self, positions: &[Vec3], normals: &[Vec3]) -> Result {
        for (name, new, old) in
            [("positions", positions, self.positions()), ("normals", normals, self.normals())]
        {
            if new.len() != old.len() && !(name == "normals" && new.is_empty()) {
                return Err(
                    format!("{} {name} for a mesh that has {}", new.len(), old.len()).into()
                );
            }
            check_attribute(name, new, old.len(), |vector| vector.is_finite())?;
        }
        self.deform(|own_positions, own_normals| {
            own_positions.copy_from_slice(positions);
            own_normals[..normals.len()].copy_from_slice(normals);
        });
        Arc::make_mut(&mut self.0).is_reshaped = true;
        Ok(())
    }

    /// A copy that is ready to have some vertices mirrored. The triangles that are mostly made of
    /// them wind the other way, and their tangents have the other sign.
    pub(crate) fn rewound(&self, is_mirrored: &[bool]) -> Self {
        let mut vertices = self.0.vertices.clone();
        for (tangent, _) in vertices.tangents.iter_mut().zip(is_mirrored).filter(|it| *it.1) {
            tangent.w = -tangent.w;
        }
        let indices = self.triangles().iter().flat_map(|&[a, b, c]| {
            let mirrored = [a, b, c].into_iter().filter(|&at| is_mirrored[at as usize]).count();
            if mirrored >= 2 { [a, c, b] } else { [a, b, c] }
        });
        let builder =
            MeshBuilder { vertices, indices: Some(indices.collect()), is_smoothed: false };
        builder.build().expect("the same vertices have been built before")
    }
}

fn check_attribute<T>(
    name: &str,
    values: &[T],
    count: usize,
    finite: impl Fn(&T) -> bool,
) -> Result {
    if !values.is_empty() && values.len() != count {
        return Err(Error::new(format_args!("{} {name} for {count} positions", values.len())));
    }
    match values.iter().position(|value| !finite(value)) {
        Some(index) => Err(Error::new(format_args!("{name}[{index}] is not finite"))),
        None => Ok(()),
    }
}

fn triangles(name: &str, indices: &[u32], vertices: usize) -> Result<Vec<[u32; 3]>> {
    let (triangles, []) = indices.as_chunks() else {
        return Err(Error::new(format_args!(
            "{} {name} do not make whole triangles",
            indices.len()
        )));
    };
    limits::check("triangles in a mesh", triangles.len() as u64, limits::TRIANGLES)?;
    match indices.iter().position(|&index| index as usize >= vertices) {
        Some(index) => Err(Error::new(format_args!(
            "indices[{index}] is {}, but there are {vertices} positions",
            indices[index]
        ))),
        None => Ok(triangles.to_vec()),
    }
}
