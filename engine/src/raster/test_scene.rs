//! A small scene for the stages' unit tests, in which a unit of the world is a pixel.

use glam::{IVec2, Mat3, Vec3};

use super::cull::TileBins;
use super::grid::Grid;
use super::instances::{InstanceChunk, Instances, Transforms};
use super::pass::{Culling, Pass};
use super::view::{View, ViewProjection};
use crate::material::Material;
use crate::mesh::Mesh;
use crate::simd::SimdLevel;
use crate::transform::Transform;
use crate::workers::Workers;

/// A view without perspective, whose top left corner is the world's origin. +Y is down and +Z ahead.
pub fn view(width: i32, height: i32, multisampled: bool) -> View {
    let projection = ViewProjection {
        rotation: Mat3::IDENTITY,
        position: Vec3::ZERO,
        perspective: false,
        focal: 1.0,
        near: 0.0,
        far: 100.0,
    };
    View::new(projection, Grid::of_pixels(IVec2::new(width, height), multisampled), IVec2::ZERO)
}

/// A mesh of triangles, three corners each.
pub fn mesh(corners: &[[f32; 3]]) -> Mesh {
    Mesh::builder(Vec::from_iter(corners.iter().copied().map(Vec3::from))).build().unwrap()
}

/// Bins one double-sided instance of each mesh, and shows `inspect` the result.
pub fn binned<T>(
    view: View,
    meshes: &[Mesh],
    inspect: impl FnOnce(&Pass<'_>, &TileBins) -> T,
) -> T {
    let chunks = [InstanceChunk {
        ids: &Vec::from_iter(0..meshes.len() as u32),
        transforms: Transforms::Roots(&vec![Transform::IDENTITY; meshes.len()]),
        meshes,
        materials: &[Material::default().with_double_sided(true)],
        tints: &[],
        cells: &[],
        overrides: None,
        casts_shadows: true,
        receives_shadows: true,
    }];
    let culling = Culling { backface: true, frustum: true, occlusion: true };
    let pass = Pass {
        instances: Instances(&chunks),
        views: &[view],
        culling,
        wanted: &[],
        allowed: &[],
        depth_only: false,
        layers: u32::MAX,
        globals: Default::default(),
        camera: &view.projection,
        has_fades: false,
        footprint: 1.0,
    };
    let mut bins = TileBins::default();
    let workers = Workers::new(Some(1), SimdLevel::default()).unwrap();
    bins.start_counting(pass.instances, &workers);
    bins.fill(&pass, &workers);
    inspect(&pass, &bins)
}

/// `expected` has a letter for each cell, and white space between rows.
#[track_caller]
pub fn assert_picture(size: IVec2, letter: impl Fn(i32, i32) -> char, expected: &str) {
    let found =
        Vec::from_iter((0..size.y).map(|y| String::from_iter((0..size.x).map(|x| letter(x, y)))));
    assert!(found.iter().eq(expected.split_whitespace()), "found:\n{}", found.join("\n"));
}
