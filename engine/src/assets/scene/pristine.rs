//! A model's parts as its file has them, before a game or a scene changes any.

use std::collections::HashMap;

use hecs::{Entity, EntityRef, World};

use super::reference::Reference;
use crate::assets::{Model, ModelInstance};
use crate::error::Result;
use crate::material::Material;
use crate::mesh::Mesh;
use crate::physics::Collider;
use crate::scene::{Camera, Name, Parent, PointLight, SpotLight, Sun, Transform};

/// One untouched instance of a model, in a world of its own.
pub(super) struct Pristine {
    world: World,
    parts: Vec<Entity>,
    indices: HashMap<Entity, usize>,
    /// The first part with each name.
    by_name: HashMap<String, usize>,
}

impl Pristine {
    pub fn of(model: &Model) -> Result<Self> {
        let mut world = World::new();
        let root = world.spawn(());
        let parts = model.spawn(&mut world, root)?.parts().to_vec();
        let indices = parts.iter().copied().zip(0..).collect();
        let mut by_name = HashMap::new();
        for (index, &part) in parts.iter().enumerate() {
            if let Ok(name) = world.get::<&Name>(part) {
                by_name.entry(name.0.clone()).or_insert(index);
            }
        }
        Ok(Self { world, parts, indices, by_name })
    }

    pub fn part(&self, index: usize) -> EntityRef<'_> {
        self.world.entity(self.parts[index]).expect("nothing is despawned here")
    }

    /// The index of the part that a `part` key means.
    pub fn find(&self, part: &Reference) -> Result<usize> {
        let count = self.parts.len();
        Ok(match part {
            &Reference::Index(index) if (index as usize) < count => index as usize,
            Reference::Index(index) => Err(format!("part {index}, but the model has {count}"))?,
            Reference::Name(name) => {
                *self.by_name.get(name).ok_or_else(|| format!("no part named {name:?}"))?
            }
        })
    }

    /// The `part` key for an index: the name if that finds it, since a name outlasts edits.
    pub fn reference(&self, index: usize) -> Reference {
        match self.part(index).get::<&Name>() {
            Some(name) if self.by_name[&name.0] == index => Reference::Name(name.0.clone()),
            _ => Reference::Index(index as u32),
        }
    }

    /// Whether the instance under `root` has lost nothing and is put together as in the file. Only
    /// then can keys that add and replace describe it.
    pub fn is_intact(&self, world: &World, root: Entity, instance: &ModelInstance) -> bool {
        let parent_of = |part: EntityRef<'_>| part.get::<&Parent>().map(|parent| parent.0);
        instance.parts().iter().enumerate().all(|(index, &part)| {
            let (Ok(part), original) = (world.entity(part), self.part(index)) else { return false };
            let above = parent_of(original).and_then(|parent| self.indices.get(&parent));
            parent_of(part) == Some(above.map_or(root, |&above| instance.parts()[above]))
                && part.has::<Transform>()
                && keeps::<Name>(part, original)
                && keeps::<Mesh>(part, original)
                && keeps::<Material>(part, original)
                && keeps::<Collider>(part, original)
                && keeps::<Camera>(part, original)
                && keeps::<Sun>(part, original)
                && keeps::<PointLight>(part, original)
                && keeps::<SpotLight>(part, original)
        })
    }
}

fn keeps<T: hecs::Component>(part: EntityRef<'_>, original: EntityRef<'_>) -> bool {
    part.has::<T>() || !original.has::<T>()
}
