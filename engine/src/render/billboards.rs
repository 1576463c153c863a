//! Turning billboards into instances of a quad that faces one camera.

use std::collections::HashMap;

use glam::{Mat3, Quat, UVec2, Vec2, Vec3};
use hecs::{Entity, World};

use crate::mesh::Mesh;
use crate::scene::billboard::drawn_sheet;
use crate::scene::hierarchy::Hierarchy;
use crate::scene::{Billboard, Eye, Parent, Transform};

/// Quads that are kept for sheets which may no longer be in use.
const KEPT_QUADS: usize = 1 << 16;

/// A row for each billboard, in the order of the world's archetypes.
#[derive(Default)]
pub(super) struct Billboards {
    pub transforms: Vec<Transform>,
    pub meshes: Vec<Mesh>,
    /// The sheet and the frame that each row's mesh shows.
    frames: Vec<(UVec2, u32)>,
    quads: HashMap<(UVec2, u32), Mesh>,
}

impl Billboards {
    pub fn face(&mut self, eye: &Eye, world: &World, hierarchy: &Hierarchy) {
        let mut query = world.query::<(Entity, &Billboard, &Transform, Option<&Parent>)>();
        let facings = [eye.pose.matrix3.y_axis, Vec3::Y].map(|up| facing(eye, up));
        if self.quads.len() > KEPT_QUADS {
            self.quads.clear();
        }
        self.transforms.clear();
        for (row, (entity, billboard, own, parent)) in query.iter().enumerate() {
            let (position, scale) = match parent.map(|_| hierarchy.child(entity)) {
                None => (own.position, own.scale.truncate()),
                Some(None) => (Vec3::NAN, Vec2::ONE),
                Some(Some(it)) => (
                    it.translation,
                    Vec2::new(it.matrix3.x_axis.length(), it.matrix3.y_axis.length())
                        .copysign(own.scale.truncate()),
                ),
            };
            let (rotation, side) = facings[usize::from(billboard.upright)];
            let size = billboard.size * scale;
            let scale = size.extend(side * size.abs().min_element());
            self.transforms.push(Transform { position, rotation, scale });

            let sheet = drawn_sheet(billboard.sheet);
            let frame = (sheet, billboard.frame % sheet.element_product());
            if self.frames.get(row) != Some(&frame) {
                let mesh = self.quads.entry(frame).or_insert_with(|| quad(frame)).clone();
                put(&mut self.meshes, row, mesh);
                put(&mut self.frames, row, frame);
            }
        }
    }
}

/// Replaces an item, or adds the next one.
fn put<T>(list: &mut Vec<T>, index: usize, item: T) {
    match list.get_mut(index) {
        Some(old) => *old = item,
        None => list.push(item),
    }
}

/// The rotation that takes +X to the eye's right and +Y to `up`, and the sign of Z on the eye's side.
fn facing(eye: &Eye, up: Vec3) -> (Quat, f32) {
    let right = eye.pose.matrix3.x_axis.reject_from(up).normalize_or(Vec3::X);
    let side = -eye.pose.matrix3.determinant().signum();
    (Quat::from_mat3(&Mat3::from_cols(right, up, right.cross(up))), side)
}

/// A unit square that faces +Z, and shows one frame of a sheet.
fn quad((sheet, frame): (UVec2, u32)) -> Mesh {
    let cell = UVec2::new(frame % sheet.x, frame / sheet.x).as_vec2();
    let corners = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO];
    let builder = Mesh::builder(corners.map(|it| Vec3::new(it.x - 0.5, 0.5 - it.y, 0.0)));
    let builder = builder.uvs(corners.map(|corner| (cell + corner) / sheet.as_vec2()));
    builder.indices([0, 1, 2, 0, 2, 3]).build().expect("a square is a mesh")
}
