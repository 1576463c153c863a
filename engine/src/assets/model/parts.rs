//! The tree that a model file is read into, and that each instance copies.

use std::collections::{HashMap, VecDeque};
use std::ops::{Deref, Range};
use std::sync::Arc;

use glam::{Affine3, Vec3};

use crate::error::{Error, Result};
use crate::geometry::Aabb;
use crate::material::Material;
use crate::mesh::Mesh;
use crate::scene::animation::Binding;
use crate::scene::{Camera, MorphWeights, PointLight, SpotLight, Sun, Transform};

/// What becomes one entity.
pub(super) struct Part {
    pub name: Option<String>,
    /// The index of an earlier part.
    pub parent: Option<usize>,
    pub transform: Transform,
    pub piece: Option<Piece>,
    pub is_hidden: bool,
    /// Few parts have these, so they are kept apart.
    pub light: Option<Box<Light>>,
    pub camera: Option<Box<Camera>>,
    pub morph_weights: Option<Box<MorphWeights>>,
}

/// A light of any kind.
pub(super) enum Light {
    Sun(Sun),
    Point(PointLight),
    Spot(SpotLight),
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
        self.0.push(Part {
            name: name.map(str::to_owned),
            parent,
            transform,
            piece: None,
            is_hidden: false,
            light: None,
            camera: None,
            morph_weights: None,
        });
        self.0.len() - 1
    }

    /// Gives a part its triangles, and returns the parts that hold them. An entity has one material,
    /// so several pieces become children.
    pub fn show(&mut self, part: usize, pieces: Vec<Piece>) -> Range<usize> {
        let first = self.len();
        match <[Piece; 1]>::try_from(pieces) {
            Ok([piece]) => {
                self.set_piece(part, piece);
                part..part + 1
            }
            Err(pieces) => {
                pieces
                    .into_iter()
                    .for_each(|piece| self.add_piece(part, Transform::IDENTITY, piece));
                first..self.len()
            }
        }
    }

    /// Adds a part without a name that shows `piece`.
    pub fn add_piece(&mut self, parent: usize, transform: Transform, piece: Piece) {
        let part = self.add(None, Some(parent), transform);
        self.set_piece(part, piece);
    }

    /// Shows the piece of `holder`, which is `part` or its child, at each of these places in `part`.
    /// The holder keeps the first copy, unless that would move `part` itself.
    pub fn repeat(&mut self, part: usize, holder: usize, mut places: &[Transform]) {
        let Some(piece) = self.0[holder].piece.take() else { return };
        if let [first, rest @ ..] = places
            && (holder != part || *first == Transform::IDENTITY)
        {
            if holder != part {
                self.0[holder].transform = *first;
            }
            self.set_piece(holder, piece.clone());
            places = rest;
        }
        places.iter().for_each(|&place| self.add_piece(part, place, piece.clone()));
    }

    pub fn set_piece(&mut self, part: usize, piece: Piece) {
        self.0[part].piece = Some(piece);
    }

    pub fn set_light(&mut self, part: usize, light: Light) {
        self.0[part].light = Some(Box::new(light));
    }

    pub fn set_camera(&mut self, part: usize, camera: Camera) {
        self.0[part].camera = Some(Box::new(camera));
    }

    pub fn set_morph_weights(&mut self, part: usize, weights: MorphWeights) {
        self.0[part].morph_weights = Some(Box::new(weights));
    }

    pub fn hide(&mut self, part: usize) {
        self.0[part].is_hidden = true;
    }

    /// For each part, whether neither it nor any above it is hidden.
    pub fn visibilities(&self) -> Vec<bool> {
        let mut is_visible = Vec::with_capacity(self.len());
        for part in &self.0 {
            is_visible.push(!part.is_hidden && part.parent.is_none_or(|parent| is_visible[parent]));
        }
        is_visible
    }

    /// For each part, the one that it was in an `earlier` version of the file. Parts go by their
    /// names, and those without one by their order below their parent.
    pub fn counterparts(&self, earlier: &Self) -> Vec<Option<usize>> {
        let mut waiting: HashMap<PartKey<'_>, VecDeque<usize>> = HashMap::new();
        for (index, part) in earlier.iter().enumerate() {
            let key = part.name.as_deref().map_or(PartKey::Below(part.parent), PartKey::Named);
            waiting.entry(key).or_default().push_back(index);
        }
        let mut found: Vec<Option<usize>> = Vec::with_capacity(self.len());
        for part in self.iter() {
            let key = match (part.name.as_deref(), part.parent) {
                (Some(name), _) => Some(PartKey::Named(name)),
                (None, Some(parent)) => found[parent].map(|parent| PartKey::Below(Some(parent))),
                (None, None) => Some(PartKey::Below(None)),
            };
            found.push(key.and_then(|key| waiting.get_mut(&key)?.pop_front()));
        }
        found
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

/// What a part is known by from one version of its file to the next.
#[derive(PartialEq, Eq, Hash)]
enum PartKey<'a> {
    Named(&'a str),
    Below(Option<usize>),
}

impl Deref for Parts {
    type Target = [Part];

    fn deref(&self) -> &[Part] {
        &self.0
    }
}
