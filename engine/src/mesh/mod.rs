//! Triangle meshes: vertex attributes and indices, and what is derived from them to draw and search them.

mod builder;
pub(crate) mod indexed;
mod lathe;
pub(crate) mod lazy_tangents;
pub(crate) mod meshlets;
mod shapes;
mod smooth_normals;
mod tangents;
mod vertices;

use std::fmt;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

pub use builder::MeshBuilder;
pub(crate) use vertices::Vertices;

use self::indexed::IndexedMesh;
use self::lazy_tangents::LazyTangents;
use self::meshlets::Meshlets;
use crate::color::Color;
use crate::geometry::Aabb;
use crate::geometry::bvh::{Bvh, LazyBvh};
use crate::simd::*;
use crate::stamp::Stamp;

/// The triangles that an entity is drawn with. Clones share their data.
///
/// A triangle's front is the side that `(v1 - v0) × (v2 - v0)` points to.
///
/// ```
/// # use cubelet::prelude::*;
/// let triangle = Mesh::builder([Vec3::ZERO, Vec3::X, Vec3::Y])
///     .colors([Color::hex(0xff0000), Color::hex(0x00ff00), Color::hex(0x0000ff)])
///     .build()?;
/// assert_eq!(triangle.triangles(), [[0, 1, 2]]);
/// # Ok::<(), cubelet::Error>(())
/// ```
#[derive(Clone)]
pub struct Mesh(Arc<MeshData>);

/// The data behind a [`Mesh`]. Every index is in range.
#[derive(Clone)]
pub(crate) struct MeshData {
    pub vertices: Vertices,
    pub triangles: Vec<[u32; 3]>,
    pub bounds: Aabb,
    /// The greatest distance of a vertex from the origin.
    pub radius: f32,
    pub meshlets: Meshlets,
    /// Only a mesh of few triangles has one.
    pub indexed: Option<IndexedMesh>,
    /// Changes whenever a vertex moves.
    pub stamp: Stamp,
    bvh: LazyBvh,
    /// By set of UVs.
    derived_tangents: [LazyTangents; 2],
    /// The mesh as it was built, if this is a deformed copy.
    undeformed: Option<Arc<MeshData>>,
    /// Whether the game has set its vertices. No skin or morph target moves them then.
    is_reshaped: bool,
}

impl Mesh {
    /// Each vertex's position.
    pub fn positions(&self) -> &[Vec3] {
        &self.0.vertices.positions
    }

    /// Each vertex's normal; empty for a mesh that is shaded flat.
    pub fn normals(&self) -> &[Vec3] {
        &self.0.vertices.normals
    }

    /// Each vertex's texture coordinates; may be empty.
    pub fn uvs(&self) -> &[Vec2] {
        &self.0.vertices.uvs
    }

    /// Each vertex's second set of texture coordinates; may be empty.
    pub fn uvs1(&self) -> &[Vec2] {
        &self.0.vertices.uvs1
    }

    /// Each vertex's tangent as it was given; empty for a mesh whose tangents are derived.
    pub fn tangents(&self) -> &[Vec4] {
        &self.0.vertices.tangents
    }

    /// Each vertex's colour; may be empty.
    pub fn colors(&self) -> &[Color] {
        &self.0.vertices.colors
    }

    /// The three vertex indices of each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.triangles
    }

    /// The smallest box around the positions.
    pub fn bounds(&self) -> Aabb {
        self.0.bounds
    }

    #[inline]
    pub(crate) fn data(&self) -> &MeshData {
        &self.0
    }

    /// The BVH for rays and collisions, over [`Mesh::triangles`]. The first call builds it.
    pub(crate) fn bvh(&self) -> &Bvh {
        self.0.bvh.get(self.positions(), self.triangles())
    }

    /// The same for all clones of one mesh, and for no other that is alive.
    #[inline]
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// The [identity](Mesh::identity) of the mesh that this is a deformed copy of, or else its own.
    pub(crate) fn undeformed_identity(&self) -> usize {
        std::ptr::from_ref(self.0.undeformed()).addr()
    }

    /// The mesh that this is a posed copy of, or else itself.
    pub(crate) fn unposed(&self) -> Self {
        Self(
            self.0
                .undeformed
                .clone()
                .filter(|_| !self.0.is_reshaped)
                .unwrap_or_else(|| self.0.clone()),
        )
    }

    /// Whether [`Mesh::set_vertices`] has given it its shape.
    pub(crate) fn is_reshaped(&self) -> bool {
        self.0.is_reshaped
    }

    /// Whether this mesh has a clone.
    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    /// Whether the two differ only in how they are deformed.
    pub(crate) fn is_copy_of(&self, original: &Self) -> bool {
        self.undeformed_identity() == original.undeformed_identity()
    }

    /// Lets `pose` rewrite the positions and the normals, then fits the bounds to them.
    ///
    /// The first call on a shared mesh makes a private copy; later ones allocate nothing.
    pub(crate) fn deform(&mut self, pose: impl FnOnce(&mut [Vec3], &mut [Vec3])) {
        let undeformed = self.0.undeformed.is_none().then(|| self.0.clone());
        let shape = Arc::make_mut(&mut self.0);
        shape.undeformed = shape.undeformed.take().or(undeformed);
        pose(&mut shape.vertices.positions, &mut shape.vertices.normals);
        shape.refit();
        // No other instance has this shape now.
        shape.indexed = None;
        shape.bvh.invalidate();
        shape.derived_tangents.iter_mut().for_each(LazyTangents::invalidate);
    }
}

impl MeshData {
    /// The UVs that a map on this set reads. A mesh with no second set lends its first.
    #[inline]
    pub fn uvs(&self, uv_set: u32) -> &[Vec2] {
        let Vertices { uvs, uvs1, .. } = &self.vertices;
        if uv_set == 0 || uvs1.is_empty() { uvs } else { uvs1 }
    }

    /// The mesh that this is a deformed copy of, or else itself.
    #[inline]
    pub fn undeformed(&self) -> &Self {
        self.undeformed.as_deref().unwrap_or(self)
    }

    /// Derives again everything that depends on where the vertices are.
    fn refit(&mut self) {
        self.stamp = Stamp::default();
        dispatch!(SimdLevel::default(), simd => {
            (self.bounds, self.radius) = bounds_and_radius(simd, &self.vertices.positions);
            self.meshlets.refit(simd, &self.vertices, &self.triangles);
        });
    }
}

#[simd]
fn bounds_and_radius<S: Simd>(simd: S, positions: &[Vec3]) -> (Aabb, f32) {
    let first = Vec3s::splat(simd, positions.first().copied().unwrap_or_default());
    let (mut low, mut high, mut square) = (first, first, floats(simd, 0.0));
    for start in (0..positions.len()).step_by(LANES) {
        let points = eight(positions, start);
        let points = Vec3s::from_lanes(simd, each!(lane in LANES => *points[lane]));
        (low, high) = (points.at_most(low), points.at_least(high));
        square = points.dot(points).at_least(square);
    }
    let min = each!(k in 3 => low.axis(k).reduce_min()).into();
    let max = each!(k in 3 => high.axis(k).reduce_max()).into();
    (Aabb { min, max }, square.reduce_max().sqrt())
}

impl fmt::Debug for Mesh {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Mesh({} triangles)", self.triangles().len())
    }
}
