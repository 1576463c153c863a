//! Adding to a level: a copy of an entity with all below it, or an instance of a prefab.

use std::collections::{BTreeSet, HashMap};

use glam::Vec3;
use hecs::{Entity, EntityBuilder};
use serde_json::Value;

use super::super::codec::to_value;
use super::super::entity_keys::AnimationKeys;
use super::super::instance::PrefabInstance;
use super::super::values::Json;
use super::super::{paths, spawn};
use super::history::{Addition, Target};
use super::level::Level;
use super::origin::file_name;
use crate::assets::ModelInstance;
use crate::error::Result;
use crate::loaded::Loaded;
use crate::scene::animation::Deformer;
use crate::scene::despawn::Deleted;
use crate::scene::{AnimationPlayer, Name, Parent, Transform, hierarchy};

impl Level<'_> {
    /// Copies the components that the registry knows.
    pub(super) fn duplicate(&mut self, root: Entity) -> Result<Vec<Addition>> {
        let mut tree = hierarchy::tree(self.world, root);
        tree.retain(|&entity| !self.world.satisfies::<&Deleted>(entity));
        let origins = self.origins(tree.iter().copied().map(Some));
        let mut copies = HashMap::new();
        let mut additions = Vec::new();
        for source in tree {
            let entity = self.copy(source, &mut copies)?;
            let above = match ModelInstance::root_of(self.world, source) {
                own if own == source => self.world.get::<&Parent>(source).ok().map(|it| it.0),
                model_root => Some(model_root),
            };
            let parent = above.and_then(|above| copies.get(&above).copied());
            let source = Target::new(Some(source), &origins);
            additions.push(Addition { entity, source, parent, keys: Vec::new() });
        }

        let Addition { entity, keys, .. } = &mut additions[0];
        if let Some(name) = self.next_name(root) {
            keys.push(("name", name.as_str().into()));
            self.world.insert_one(*entity, Name(name))?;
        }
        let position = self.key(Some(root), &["position".into()])?.value;
        keys.extend(position.map(|position| ("position", position)));
        let has_root = |all: &[Entity]| all.contains(&root);
        let mut scenes = self.scenes.live.iter_mut();
        if let Some(scene) = scenes.find(|it| has_root(&it.entities) || has_root(&it.unsaved)) {
            scene.unsaved.push(*entity);
        }
        Ok(additions)
    }

    /// Spawning a model or a prefab makes the copies of its entities, which are then only brought up to date.
    fn copy(&mut self, source: Entity, copies: &mut HashMap<Entity, Entity>) -> Result<Entity> {
        let copy = *copies.entry(source).or_insert_with(|| self.world.spawn(()));
        let own = self.world.entity(source)?;
        let mut builder = EntityBuilder::new();
        for (key, codec) in self.scenes.components.codecs() {
            // A posed mesh belongs to its own deformer.
            if !(key.name == "mesh" && own.has::<Deformer>()) {
                (codec.copy)(own, &mut builder);
            }
        }
        if let Some(parent) = own.get::<&Parent>() {
            builder.add(Parent(*copies.get(&parent.0).unwrap_or(&parent.0)));
        }
        let model = own.get::<&ModelInstance>().map(|it| ModelInstance::clone(&it));
        let prefab = own.get::<&PrefabInstance>().map(|it| PrefabInstance::clone(&it));
        let animation = own.get::<&AnimationPlayer>().and_then(|it| AnimationKeys::of(&it));
        self.world.insert(copy, builder.build())?;

        if let Some(original) = model {
            let instance = original.model().spawn(self.world, copy)?;
            copies.extend(original.parts().iter().zip(instance.parts()).map(|(&a, &b)| (a, b)));
        }
        if let Some(original) = prefab {
            let instance = spawn::instantiate(&original.plan, copy, self.world);
            let pairs = original.entities().iter().zip(instance.entities());
            copies.extend(pairs.map(|(&a, &b)| (a, b)));
        }
        if let (Some(keys), Ok(mut player)) =
            (animation, self.world.get::<&mut AnimationPlayer>(copy))
        {
            keys.apply(&mut player, |_| true)?;
        }
        Ok(copy)
    }

    /// "crate 2" for "crate", or the first such name that is free.
    fn next_name(&self, entity: Entity) -> Option<String> {
        let name = self.world.get::<&Name>(entity).ok()?;
        let numbered = name.0.rsplit_once(' ').filter(|(_, end)| end.parse::<u32>().is_ok());
        let stem = numbered.map_or(name.0.as_str(), |(stem, _)| stem);
        let mut names = self.world.query::<&Name>();
        let numbers = names.iter().filter_map(|it| it.0.strip_prefix(stem)?.trim().parse().ok());
        let taken = BTreeSet::<u32>::from_iter(numbers);
        (2..).find(|number| !taken.contains(number)).map(|number| format!("{stem} {number}"))
    }

    /// The file names of the prefabs that are loaded, in order.
    pub fn prefabs(&self) -> Vec<String> {
        let in_use = self.scenes.prefabs.iter().filter(|file| file.origin.strong_count() > 0);
        Vec::from_iter(BTreeSet::from_iter(in_use.map(|file| file_name(&file.path))))
    }

    /// Adds one of those to the scene that was loaded last.
    pub(super) fn place(&mut self, prefab: &str, position: Vec3) -> Result<Addition> {
        let mut named = self.scenes.prefabs.iter().filter(|file| file_name(&file.path) == prefab);
        let found = named.find_map(|file| Some((&file.path, file.origin.upgrade()?)));
        let (path, plan) = found.ok_or_else(|| format!("no prefab {prefab:?} is loaded"))?;
        let written = self.latest_scene().and_then(|scene| paths::relative(&scene.path, path));
        let keys = vec![
            ("scene", written.map_or_else(|| path.to_string_lossy().into(), Value::from)),
            ("position", to_value(&Json(position)).ok_or("the position is not finite")?),
        ];
        let entity = self.world.spawn((Transform::from_position(position),));
        spawn::instantiate(&Loaded::latest_of(plan), entity, self.world);
        if let Some(scene) = self.scenes.live.iter_mut().rfind(|scene| scene.has_environment()) {
            scene.unsaved.push(entity);
        }
        let source = Target::new(None, &self.origins([None]));
        Ok(Addition { entity, source, parent: None, keys })
    }
}
