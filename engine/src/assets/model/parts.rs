//! The tree that a model file is read into, and that each instance copies.

use std::ops::Deref;
use std::sync::Arc;

use glam::{Affine3, Vec3};

use crate::error::{Error, Result};
use crate::geometry::Aabb;
use crate::material::Material;
use crate::mesh::Mesh;
use crate::scene::Transform;
use crate::scene::animation::Binding;

/// What becomes one entity.
pub(super) struct Part {
    pub name: Option<String>,
    /// The index of an earlier part.
    pub parent: Option<usize>,
    pub transform: Transform,
    pub piece: Option<Piece>,
}

/// Triangles of one material.
#[derive(Clone)]
pub(super) struct Piece {
    pub mesh: Mesh,
    pub material: Material,
    pub binding: Option<Arc<Binding>>,
}

/// A model's parts, parents first.
#[derive(Default)]
pub(super) struct Parts(Vec<Part>);

impl Parts {
    /// Adds a part that shows nothing yet, and returns its index.
    pub fn add(
        &mut self,
        name: Option<&str>,
        parent: Option<usize>,
        transform: Transform,
    ) -> usize {
        self.0.push(Part { name: name.map(str::to_owned), parent, transform, piece: None });
        self.0.len() - 1
    }

    /// Gives a part its triangles. An entity has one material, so several pieces become children.
    pub fn show(&mut self, part: usize, pieces: Vec<Piece>) {
        let alone = pieces.len() == 1;
        for piece in pieces {
            let holder = if alone { part } else { self.add(None, Some(part), Transform::IDENTITY) };
            self.0[holder].piece = Some(piece);
        }
    }

    /// Frees a part's name for another.
    pub fn take_name(&mut self, part: usize) -> Option<String> {
        self.0[part].name.take()
    }

    /// Each part's matrix into the model's space.
    pub fn matrices(&self) -> Vec<Affine3> {
        let mut matrices = Vec::with_capacity(self.len());
        for part in &self.0 {
            let above = part.parent.map_or(Affine3::IDENTITY, |parent| matrices[parent]);
            matrices.push(above * part.transform.affine());
        }
        matrices
    }

    /// A box around all the pieces, or the origin if there are none.
    pub fn bounds(&self) -> Result<Aabb> {
        let mut bounds = None;
        for (part, matrix) in self.0.iter().zip(self.matrices()) {
            let Some(piece) = &part.piece else { continue };
            let own = piece.mesh.bounds().transformed(&matrix);
            if !own.size().is_finite() {
                return Err(Error::new("a part's place or size is not finite"));
            }
            bounds = Some(own.union(bounds.unwrap_or(own)));
        }
        Ok(bounds.unwrap_or(Aabb::around([Vec3::ZERO])))
    }
}

impl Deref for Parts {
    type Target = [Part];

    fn deref(&self) -> &[Part] {
        &self.0
    }
}
