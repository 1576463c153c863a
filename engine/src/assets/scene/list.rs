//! The `entities` list, packed as it is read so that a million of them take little memory.

use std::collections::HashMap;
use std::fmt;

use glam::{Quat, Vec3};
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::entity_keys::{
    AnimationKeys, CameraKeys, ColliderKeys, EntityKeys, PointLightKeys, Reference, SunKeys,
};
use super::syntax::{NameOr, Named, Object};
use super::values::Json;
use crate::error::{Error, Result};
use crate::scene::{Name, Spin, Tint, Transform};

/// The list, with the names in it not yet looked up: what they name may come later in the file.
#[derive(Default)]
pub(super) struct List {
    pub rows: Vec<Row>,
    /// By place in the list, ascending.
    pub extras: Vec<(usize, Extras)>,
    /// Each child's place, ascending, and its parent.
    pub parents: Vec<(usize, Reference)>,
    /// Each holder's place, an index into the mentions of models, and what it plays.
    pub holders: Vec<(usize, Option<u32>, Option<AnimationKeys>)>,
    /// The entities that stand for a part of a model, by ascending place.
    pub parts: Vec<(usize, Reference, Pose)>,
    pub models: Mentions,
    pub meshes: Mentions,
    pub materials: Mentions,
}

/// What entities have by the million.
#[derive(Default)]
pub(super) struct Row {
    pub name: Option<Name>,
    pub transform: Transform,
    pub spin: Option<Spin>,
    pub tint: Option<Tint>,
    /// An index into the mentions of meshes.
    pub mesh: Option<u32>,
    /// An index into the mentions of materials.
    pub material: Option<u32>,
}

/// The keys of a transform that were given.
#[derive(Clone, Copy)]
pub(super) struct Pose(Option<Json<Vec3>>, Option<Json<Quat>>, Option<Json<Vec3>>);

impl Pose {
    pub fn over(self, base: Transform) -> Transform {
        Transform {
            position: self.0.map_or(base.position, |Json(position)| position),
            rotation: self.1.map_or(base.rotation, |Json(rotation)| rotation),
            scale: self.2.map_or(base.scale, |Json(scale)| scale),
        }
    }
}

/// What most entities lack.
pub(super) struct Extras {
    pub camera: Option<Object<CameraKeys>>,
    pub sun: Option<Object<SunKeys>>,
    pub point_light: Option<Object<PointLightKeys>>,
    pub collider: Option<Object<ColliderKeys>>,
    pub components: Named<Box<RawValue>>,
}

/// The names that the list uses for one kind of thing, numbered in order of first use.
#[derive(Default)]
pub(super) struct Mentions {
    numbers: HashMap<String, u32>,
    /// Each name, and the place of the first entity that uses it.
    first_uses: Vec<(String, usize)>,
}

impl Mentions {
    fn number(&mut self, name: &str, place: usize) -> u32 {
        if let Some(&number) = self.numbers.get(name) {
            return number;
        }
        let number = self.first_uses.len() as u32;
        self.numbers.insert(name.to_owned(), number);
        self.first_uses.push((name.to_owned(), place));
        number
    }

    /// Finds each name once. An error names the first entity that used it.
    pub fn look_up<T>(&self, mut find: impl FnMut(&str) -> Result<T>) -> Result<Vec<T>> {
        let found =
            self.first_uses.iter().map(|(name, place)| find(name).map_err(at_entity(*place)));
        found.collect()
    }
}

/// Puts an entity's place in the list in front of an error.
pub(super) fn at_entity(place: usize) -> impl Fn(Error) -> Error {
    move |error| error.at(format_args!("entity {place}"))
}

impl List {
    fn push(&mut self, keys: EntityKeys<'_>) {
        let place = self.rows.len();
        let pose = Pose(keys.position, keys.rotation, keys.scale);
        self.rows.push(Row {
            name: keys.name.map(Name),
            transform: pose.over(Transform::IDENTITY),
            spin: keys.spin.map(|Json(spin)| spin).filter(|spin| spin.0 != Vec3::ZERO),
            tint: keys.tint.map(|Json(color)| Tint(color)),
            mesh: keys.mesh.map(|name| self.meshes.number(&name.0, place)),
            material: keys.material.map(|name| self.materials.number(&name.0, place)),
        });
        self.parents.extend(keys.parent.map(|Json(parent)| (place, parent)));
        self.parts.extend(keys.part.map(|Json(part)| (place, part, pose)));
        if keys.model.is_some() || keys.animation.is_some() {
            let model = keys.model.map(|path| self.models.number(&path.0, place));
            self.holders.push((place, model, keys.animation.map(|NameOr(keys)| keys)));
        }
        let EntityKeys { camera, sun, point_light, collider, components, .. } = keys;
        let is_light = sun.is_some() || point_light.is_some();
        if camera.is_some() || is_light || collider.is_some() || !components.is_empty() {
            self.extras.push((place, Extras { camera, sun, point_light, collider, components }));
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
