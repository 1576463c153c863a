//! A model's parts as its file has them, before a game or a scene changes any.

use std::collections::HashMap;

use hecs::{Entity, EntityRef, World};

use super::entity_keys::Reference;
use crate::assets::{Model, ModelInstance};
use crate::error::Result;
use crate::material::Material;
use crate::mesh::Mesh;
use crate::scene::{Name, Parent, Transform};

/// One fresh copy of a model, in a world of its own.
pub(super) struct Blueprint {
    world: World,
    parts: Vec<Entity>,
    places: HashMap<Entity, usize>,
    /// The first part with each name.
    by_name: HashMap<String, usize>,
}

impl Blueprint {
    pub fn of(model: &Model) -> Result<Self> {
        let mut world = World::new();
        let holder = world.spawn(());
        let parts = model.spawn(&mut world, holder)?.parts().to_vec();
        let places = parts.iter().copied().zip(0..).collect();
        let mut by_name = HashMap::new();
        for (place, &part) in parts.iter().enumerate() {
            if let Ok(name) = world.get::<&Name>(part) {
                by_name.entry(name.0.clone()).or_insert(place);
            }
        }
        Ok(Self { world, parts, places, by_name })
    }

    pub fn part(&self, place: usize) -> EntityRef<'_> {
        self.world.entity(self.parts[place]).expect("a blueprint despawns nothing")
    }

    /// The place of the part that a `part` key means.
    pub fn find(&self, part: &Reference) -> Result<usize> {
        let count = self.parts.len();
        Ok(match part {
            &Reference::Place(place) if (place as usize) < count => place as usize,
            Reference::Place(place) => Err(format!("part {place}, but the model has {count}"))?,
            Reference::Name(name) => {
                *self.by_name.get(name).ok_or_else(|| format!("no part named {name:?}"))?
            }
        })
    }

    /// The `part` key for a place: the name if that finds it, since a name outlasts edits.
    pub fn reference(&self, place: usize) -> Reference {
        match self.part(place).get::<&Name>() {
            Some(name) if self.by_name[&name.0] == place => Reference::Name(name.0.clone()),
            _ => Reference::Place(place as u32),
        }
    }

    /// Whether the copy under `holder` has lost nothing and is put together as in the file. Only
    /// then can keys that add and replace describe it.
    pub fn is_intact(&self, world: &World, holder: Entity, copy: &ModelInstance) -> bool {
        let parent_of = |part: EntityRef<'_>| part.get::<&Parent>().map(|parent| parent.0);
        copy.parts().iter().enumerate().all(|(place, &part)| {
            let (Ok(part), fresh) = (world.entity(part), self.part(place)) else { return false };
            let above = parent_of(fresh).and_then(|parent| self.places.get(&parent));
            parent_of(part) == Some(above.map_or(holder, |&above| copy.parts()[above]))
                && part.has::<Transform>()
                && (part.has::<Name>() || !fresh.has::<Name>())
                && (part.has::<Mesh>() || !fresh.has::<Mesh>())
                && (part.has::<Material>() || !fresh.has::<Material>())
        })
    }
}
