//! A mesh of a scene file, key by key, for both loading and saving.

use std::sync::LazyLock;

use glam::{Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::values::Json;
use crate::color::Color;
use crate::error::Result;
use crate::mesh::Mesh;

/// The meshes that every file can name.
pub(super) fn built_in_meshes() -> [(String, Mesh); 7] {
    static CAPSULE: LazyLock<Mesh> = LazyLock::new(|| Mesh::capsule(0.5, 2.0));
    static TORUS: LazyLock<Mesh> = LazyLock::new(|| Mesh::torus(0.375, 0.125));
    [
        ("cube".into(), Mesh::cube()),
        ("sphere".into(), Mesh::sphere()),
        ("plane".into(), Mesh::plane()),
        ("cylinder".into(), Mesh::cylinder()),
        ("cone".into(), Mesh::cone()),
        ("capsule".into(), CAPSULE.clone()),
        ("torus".into(), TORUS.clone()),
    ]
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MeshKeys {
    positions: Vec<Json<Vec3>>,
    indices: Option<Vec<Json<u32>>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    normals: Vec<Json<Vec3>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    uvs: Vec<Json<Vec2>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    uvs1: Vec<Json<Vec2>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    tangents: Vec<Json<Vec4>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub colors: Vec<Json<Color>>,
    /// A saved mesh has the normals that this gave it.
    #[serde(default, skip_serializing)]
    smooth_normals: bool,
}

impl MeshKeys {
    pub fn of(mesh: &Mesh) -> Self {
        fn wrapped<T: Copy>(values: &[T]) -> Vec<Json<T>> {
            values.iter().copied().map(Json).collect()
        }
        Self {
            positions: wrapped(mesh.positions()),
            indices: Some(wrapped(mesh.triangles().as_flattened())),
            normals: wrapped(mesh.normals()),
            uvs: wrapped(mesh.uvs()),
            uvs1: wrapped(mesh.uvs1()),
            tangents: wrapped(mesh.tangents()),
            colors: wrapped(mesh.colors()),
            smooth_normals: false,
        }
    }

    pub fn build(self) -> Result<Mesh> {
        fn plain<T>(values: Vec<Json<T>>) -> Vec<T> {
            let mut values = Vec::from_iter(values.into_iter().map(|Json(value)| value));
            values.shrink_to_fit();
            values
        }
        let mut mesh = Mesh::builder(plain(self.positions));
        if let Some(indices) = self.indices {
            mesh = mesh.indices(plain(indices));
        }
        if self.smooth_normals {
            mesh = mesh.smooth_normals();
        }
        mesh = mesh.normals(plain(self.normals)).tangents(plain(self.tangents));
        mesh.uvs(plain(self.uvs)).uvs1(plain(self.uvs1)).colors(plain(self.colors)).build()
    }
}
