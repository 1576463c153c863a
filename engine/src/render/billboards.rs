//! Turning billboards into instances of a quad that faces one camera.

use std::collections::HashMap;
use std::ops::Range;

use glam::{Affine3, Mat3, Quat, Vec2, Vec3};
use hecs::{Entity, World};

use crate::mesh::Mesh;
use crate::scene::billboard::drawn_sheet;
use crate::scene::hierarchy::Hierarchy;
use crate::scene::{Billboard, Eye, Parent, Transform};
use crate::texture::SheetCell;

/// Meshes that are kept for sheets which may no longer be in use.
const KEPT_MESHES: usize = 1 << 16;

/// A row for each billboard, in the order of the world's archetypes.
#[derive(Default)]
pub(super) struct Billboards {
    transforms: Vec<Transform>,
    meshes: Vec<Mesh>,
    /// What each row's mesh shows.
    cells: Vec<SheetCell>,
    meshes_by_cell: HashMap<SheetCell, Mesh>,
}

/// Some rows of [`Billboards`].
#[derive(Clone, Copy)]
pub(super) struct Quads<'a> {
    pub transforms: &'a [Transform],
    pub meshes: &'a [Mesh],
    pub cells: &'a [SheetCell],
}

impl Billboards {
    pub fn face(&mut self, eye: &Eye, world: &World, hierarchy: &Hierarchy) {
        let mut query = world.query::<(Entity, &Billboard, &Transform, Option<&Parent>)>();
        let free = Facing::new(eye, eye.pose.matrix3.y_axis);
        let upright = Facing::new(eye, Vec3::Y);
        if self.meshes_by_cell.len() > KEPT_MESHES {
            self.meshes_by_cell.clear();
        }
        self.transforms.clear();
        for (row, (entity, billboard, own, parent)) in query.iter().enumerate() {
            let place = match parent {
                None => *own,
                Some(_) => place_of_child(own, hierarchy.child(entity)),
            };
            let Facing { rotation, side } = if billboard.upright { upright } else { free };
            let size = billboard.size * place.scale.truncate();
            let scale = size.extend(side * size.abs().min_element());
            self.transforms.push(Transform { position: place.position, rotation, scale });

            let sheet = drawn_sheet(billboard.sheet);
            let cell = SheetCell { sheet, frame: billboard.frame % sheet.element_product() };
            if self.cells.get(row) != Some(&cell) {
                let mesh = self.meshes_by_cell.entry(cell).or_insert_with(|| quad(cell));
                put(&mut self.meshes, row, mesh.clone());
                put(&mut self.cells, row, cell);
            }
        }
    }

    pub fn rows(&self, rows: Range<usize>) -> Quads<'_> {
        Quads {
            transforms: &self.transforms[rows.clone()],
            meshes: &self.meshes[rows.clone()],
            cells: &self.cells[rows],
        }
    }
}

/// A child's position in the world, and its scale in X and Y there. Without a matrix it is nowhere.
fn place_of_child(own: &Transform, matrix: Option<&Affine3>) -> Transform {
    let Some(matrix) = matrix else { return Transform { position: Vec3::NAN, ..*own } };
    let lengths = Vec3::new(matrix.matrix3.x_axis.length(), matrix.matrix3.y_axis.length(), 1.0);
    Transform { position: matrix.translation, scale: lengths.copysign(own.scale), ..*own }
}

/// Replaces an item, or adds the next one.
fn put<T>(list: &mut Vec<T>, index: usize, item: T) {
    match list.get_mut(index) {
        Some(old) => *old = item,
        None => list.push(item),
    }
}

/// How a quad is turned to an eye.
#[derive(Clone, Copy)]
struct Facing {
    /// It takes +X to the eye's right.
    rotation: Quat,
    /// The sign of Z on the eye's side.
    side: f32,
}

impl Facing {
    /// The rotation takes +Y to `up`.
    fn new(eye: &Eye, up: Vec3) -> Self {
        let right = eye.pose.matrix3.x_axis.reject_from(up).normalize_or(Vec3::X);
        Self {
            rotation: Quat::from_mat3(&Mat3::from_cols(right, up, right.cross(up))),
            side: -eye.pose.matrix3.determinant().signum(),
        }
    }
}

/// A unit square that faces +Z, and shows one picture of a sheet.
fn quad(cell: SheetCell) -> Mesh {
    let corners = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO];
    let positions = corners.map(|corner| Vec3::new(corner.x - 0.5, 0.5 - corner.y, 0.0));
    let uvs = corners.map(|corner| (cell.position().as_vec2() + corner) / cell.sheet.as_vec2());
    let builder = Mesh::builder(positions).uvs(uvs).indices([0, 1, 2, 0, 2, 3]);
    builder.build().expect("a square is a mesh")
}
