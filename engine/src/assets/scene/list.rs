//! The `entities` list, packed as it is read so that a million of them take little memory.

use std::collections::HashMap;
use std::fmt;

use glam::{Quat, Vec3};
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::entity_keys::{EntityKeys, Extras};
use super::model_resolver::ModelSettings;
use super::places::Places;
use super::reference::Reference;
use super::syntax::{NameOr, Object};
use super::values::Json;
use crate::error::Result;
use crate::scene::{Name, Spin, Tint, Transform};

/// The list, with the names in it not yet looked up: what they name may come later in the file.
#[derive(Default)]
pub(super) struct List {
    pub rows: Vec<Row>,
    /// By index in the list, ascending.
    pub extras: Vec<(usize, Extras)>,
    /// Each child's index, ascending, and its parent.
    pub parents: Vec<(usize, Reference)>,
    /// Each entity that has a model: its index, the number of the model's path, and its settings.
    pub roots: Vec<(usize, Option<u32>, ModelSettings)>,
    /// The entities that stand for a part of a model, by ascending index.
    pub parts: Vec<(usize, Reference, TransformOverride)>,
    /// The entities that set morph weights, by ascending index.
    pub morph_weights: Vec<(usize, Vec<Json<f32>>)>,
    /// Each entity that has a `tree_material`: its index, and the number of that name among the materials.
    pub tree_materials: Vec<(usize, u32)>,
    /// Each entity that has a `scene`: its index, and the number of that path.
    pub prefab_roots: Vec<(usize, u32)>,
    pub prefabs: Interner,
    pub models: Interner,
    pub meshes: Interner,
    pub materials: Interner,
}

/// The keys that most entities have.
#[derive(Default)]
pub(super) struct Row {
    pub name: Option<Name>,
    pub transform: Transform,
    pub spin: Option<Spin>,
    pub tint: Option<Tint>,
    pub is_smooth: bool,
    /// `Some(false)` shows a part that its model hides.
    pub hidden: Option<bool>,
    pub no_shadow_casting: bool,
    pub no_shadow_receiving: bool,
    /// The number of the mesh's name.
    pub mesh: Option<u32>,
    /// The number of the material's name.
    pub material: Option<u32>,
}

/// The keys of a transform that were given.
#[derive(Clone, Copy)]
pub(super) struct TransformOverride(Option<Json<Vec3>>, Option<Json<Quat>>, Option<Json<Vec3>>);

impl TransformOverride {
    pub fn over(self, base: Transform) -> Transform {
        Transform {
            position: self.0.map_or(base.position, |Json(position)| position),
            rotation: self.1.map_or(base.rotation, |Json(rotation)| rotation),
            scale: self.2.map_or(base.scale, |Json(scale)| scale),
        }
    }
}

/// The names that the list uses for one kind of thing, numbered in order of first use.
#[derive(Default)]
pub(super) struct Interner {
    numbers: HashMap<String, u32>,
    /// Each name, and the index of the first entity that uses it.
    first_uses: Vec<(String, usize)>,
}

impl Interner {
    fn number(&mut self, name: &str, index: usize) -> u32 {
        if let Some(&number) = self.numbers.get(name) {
            return number;
        }
        let number = self.first_uses.len() as u32;
        self.numbers.insert(name.to_owned(), number);
        self.first_uses.push((name.to_owned(), index));
        number
    }

    pub fn contains(&self, name: &str) -> bool {
        self.numbers.contains_key(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.first_uses.iter().map(|(name, _)| name.as_str())
    }

    /// Finds each name once. An error names the first entity that used it.
    pub fn look_up<T>(
        &self,
        places: &Places<'_>,
        mut find: impl FnMut(&str) -> Result<T>,
    ) -> Result<Vec<T>> {
        let found =
            self.first_uses.iter().map(|(name, index)| find(name).map_err(places.entity(*index)));
        found.collect()
    }
}

impl List {
    fn push(&mut self, mut keys: EntityKeys<'_>) {
        let index = self.rows.len();
        self.extras.extend(Extras::take(&mut keys).map(|extras| (index, extras)));
        self.prefab_roots
            .extend(keys.scene.map(|path| (index, self.prefabs.number(&path.0, index))));
        let transform = TransformOverride(keys.position, keys.rotation, keys.scale);
        self.rows.push(Row {
            name: keys.name.map(Name),
            transform: transform.over(Transform::IDENTITY),
            spin: keys.spin.map(|Json(spin)| spin).filter(|spin| spin.0 != Vec3::ZERO),
            tint: keys.tint.map(|Json(color)| Tint(color)),
            is_smooth: keys.smooth == Some(true),
            hidden: keys.hidden,
            no_shadow_casting: keys.cast_shadows == Some(false),
            no_shadow_receiving: keys.receive_shadows == Some(false),
            mesh: keys.mesh.map(|name| self.meshes.number(&name.0, index)),
            material: keys.material.map(|name| self.materials.number(&name.0, index)),
        });
        self.parents.extend(keys.parent.map(|Json(parent)| (index, parent)));
        self.parts.extend(keys.part.map(|Json(part)| (index, part, transform)));
        self.morph_weights.extend(keys.morph_weights.map(|weights| (index, weights)));
        self.tree_materials
            .extend(keys.tree_material.map(|name| (index, self.materials.number(&name.0, index))));
        let solid = keys.solid == Some(true);
        if keys.model.is_some() || keys.animation.is_some() || keys.model_lights.is_some() || solid
        {
            let model = keys.model.map(|path| self.models.number(&path.0, index));
            let animation = keys.animation.map(|NameOr(keys)| keys);
            let settings =
                ModelSettings { animation, lights: keys.model_lights.unwrap_or(true), solid };
            self.roots.push((index, model, settings));
        }
    }
}

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for List {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list of entities")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut entities: A) -> Result<Self, A::Error> {
        while let Some(Object(keys)) = entities.next_element()? {
            self.push(keys);
        }
        Ok(self)
    }
}
