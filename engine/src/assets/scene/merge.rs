//! Merging an edited list of entities into the world.
//!
//! An entry keeps its entity, and only the keys that the edit has changed are applied. So whatever else
//! the game has done to the entity stays, and one that it has despawned stays away.

use std::collections::HashSet;

use hecs::{Entity, EntityBuilder, World};
use serde_json::{Map, Value};

use super::codec;
use super::diff::{Change, Outline};
use super::instance::PrefabInstance;
use super::matching::{self, Entries};
use super::plan::Plan;
use super::spawn::instantiate;
use crate::assets::ModelInstance;
use crate::input::FollowControl;
use crate::scene::{AnimationPlayer, Parent};

/// The keys that say which model an entity has.
const MODEL_KEYS: [&str; 3] = ["model", "model_lights", "solid"];

/// The entities of an edited list.
pub(super) struct Merged {
    /// In the list's order.
    pub entities: Vec<Entity>,
    pub spawned: Vec<Entity>,
}

/// Two versions of a list, and which entry was which. It is worked out once for all instances of a prefab.
pub(super) struct Edit<'a> {
    plan: &'a Plan,
    old: &'a Entries<'a>,
    new: &'a Entries<'a>,
    counterparts: Vec<Option<usize>>,
}

impl Edit<'_> {
    /// Lends `work` the edit that leads from `old_text`, whose entries had `old_parents`, to a plan.
    pub fn between<R>(
        old_text: &str,
        old_parents: &[Option<u32>],
        plan: &Plan,
        work: impl FnOnce(&Edit<'_>) -> R,
    ) -> R {
        let old_list = Outline::of(old_text).entities;
        let new_list = Outline::of(&plan.text).entities;
        let old = &Entries::new(&old_list, old_parents);
        let new = &Entries::new(&new_list, &plan.parents);
        work(&Edit { plan, old, new, counterparts: matching::counterparts(old, new) })
    }

    /// Makes the edit to the entities of the old list, which are under `root` if they are a prefab's. Those
    /// that are to be despawned are added to `lost`.
    pub fn apply(
        &self,
        world: &mut World,
        root: Option<Entity>,
        old_entities: &[Entity],
        lost: &mut Vec<Entity>,
    ) -> Merged {
        let Self { plan, old, new, .. } = *self;
        Merge { world, root, plan, old, old_entities, new }.run(&self.counterparts, lost)
    }
}

struct Merge<'a> {
    world: &'a mut World,
    /// The parent of the entries that have none in the list.
    root: Option<Entity>,
    plan: &'a Plan,
    old: &'a Entries<'a>,
    old_entities: &'a [Entity],
    new: &'a Entries<'a>,
}

impl Merge<'_> {
    fn run(mut self, counterparts: &[Option<usize>], lost: &mut Vec<Entity>) -> Merged {
        let mut merged =
            Merged { entities: vec![Entity::DANGLING; counterparts.len()], spawned: Vec::new() };
        let mut is_kept = vec![false; self.old_entities.len()];
        counterparts.iter().flatten().for_each(|&old| is_kept[old] = true);
        for old in (0..is_kept.len()).filter(|&old| !is_kept[old]) {
            self.remove(old, lost);
        }
        // The entries whose model is another, or has other settings.
        let mut remodelled = HashSet::new();
        for index in self.new.top_down() {
            let parent = self.new.parent(index).map(|parent| merged.entities[parent]).or(self.root);
            let mut counterpart = counterparts[index];
            if self.new.is_part(index)
                && self.new.parent(index).is_some_and(|root| remodelled.contains(&root))
                && let Some(old) = counterpart.take()
            {
                // All that it overrides is laid over the new part.
                self.remove(old, lost);
            }
            if counterpart.is_some_and(|old| self.has_new_model(index, old)) {
                remodelled.insert(index);
            }
            merged.entities[index] = match counterpart {
                old if self.new.is_part(index) => self.update_part(index, old, parent, lost),
                Some(old) => self.update(index, old, parent, lost),
                None => self.spawn(index, parent, &mut merged.spawned),
            };
        }
        self.aim_followers(counterparts, &merged.entities, lost);
        merged
    }

    fn has_new_model(&self, index: usize, old: usize) -> bool {
        if self.new.is_same(index, self.old, old) {
            return false;
        }
        let new_keys = self.new.keys(index);
        let old_keys = self.old.keys(old);
        MODEL_KEYS.iter().any(|&key| new_keys.get(key) != old_keys.get(key))
    }

    /// An entity goes with its model's parts and its prefab. A part that is no longer listed is as its model has it.
    fn remove(&mut self, old: usize, lost: &mut Vec<Entity>) {
        let entity = self.old_entities[old];
        if !self.old.is_part(old) {
            lost.push(entity);
            self.remove_prefab(entity, lost);
            return self.remove_model(entity, lost);
        }
        let root = self.old.parent(old).map(|root| self.old_entities[root]);
        let Some(original) = root.and_then(|root| self.original_part(root, entity)) else { return };
        let keys = Value::from(self.old.keys(old));
        let change = Change { old: Some(&keys), new: None };
        self.apply_to_components(entity, &original, change);
        if change.within("model").is_real() {
            self.remove_model(entity, lost);
        }
        if change.within("scene").is_real() {
            self.remove_prefab(entity, lost);
        }
    }

    fn remove_prefab(&mut self, root: Entity, lost: &mut Vec<Entity>) {
        let Ok(instance) = self.world.remove_one::<PrefabInstance>(root) else { return };
        for &entity in instance.entities() {
            lost.push(entity);
            self.remove_model(entity, lost);
            self.remove_prefab(entity, lost);
        }
    }

    fn spawn_prefab(&mut self, index: usize, root: Entity) {
        if let Some(prefab) = self.plan.prefabs.get(&index) {
            instantiate(prefab, root, self.world);
        }
    }

    fn remove_model(&mut self, root: Entity, lost: &mut Vec<Entity>) {
        if let Ok(instance) = self.world.remove_one::<ModelInstance>(root) {
            lost.extend(instance.parts());
            _ = self.world.remove_one::<AnimationPlayer>(root);
        }
    }

    /// The components that the model under `root` gives to one of its parts.
    fn original_part(&self, root: Entity, part: Entity) -> Option<EntityBuilder> {
        let instance = self.world.get::<&ModelInstance>(root).ok()?;
        let index = instance.parts().iter().position(|&own| own == part)?;
        let mut original = EntityBuilder::new();
        instance.add_components(index, root, &mut original);
        Some(original)
    }

    /// Nothing is spawned below an entity that the game has despawned.
    fn spawn(&mut self, index: usize, parent: Option<Entity>, spawned: &mut Vec<Entity>) -> Entity {
        if parent.is_some_and(|parent| !self.world.contains(parent)) {
            return Entity::DANGLING;
        }
        let mut builder = EntityBuilder::new();
        self.plan.add_components(index, &mut builder);
        if let Some(parent) = parent {
            builder.add(Parent(parent));
        }
        let entity = self.world.spawn(builder.build());
        self.plan.resolver.spawn(index, entity, self.world);
        self.spawn_prefab(index, entity);
        spawned.push(entity);
        entity
    }

    fn update(
        &mut self,
        index: usize,
        old: usize,
        parent: Option<Entity>,
        lost: &mut Vec<Entity>,
    ) -> Entity {
        let entity = self.old_entities[old];
        if !self.world.contains(entity) {
            return entity;
        }
        let old_parent = self.old.parent(old).map(|parent| self.old_entities[parent]).or(self.root);
        match parent {
            _ if parent == old_parent => {}
            Some(parent) => _ = self.world.insert_one(entity, Parent(parent)),
            None => _ = self.world.remove_one::<Parent>(entity),
        }
        // It was left standing in the world when its parent went, and now has a parent again.
        if parent != old_parent && old_parent.is_some_and(|gone| !self.world.contains(gone)) {
            _ = self.world.insert_one(entity, self.plan.rows[index].transform);
        }
        if !self.new.is_same(index, self.old, old) {
            let mut fresh = EntityBuilder::new();
            self.plan.add_components(index, &mut fresh);
            self.apply(index, self.old.keys(old), entity, &fresh, lost);
        }
        entity
    }

    fn update_part(
        &mut self,
        index: usize,
        old: Option<usize>,
        root: Option<Entity>,
        lost: &mut Vec<Entity>,
    ) -> Entity {
        let Some((root, part)) =
            root.and_then(|root| Some((root, self.plan.find_part(index, root, self.world)?)))
        else {
            return Entity::DANGLING;
        };
        let old_keys = match old {
            Some(old) if self.old_entities[old] != part => {
                self.remove(old, lost);
                Map::new()
            }
            Some(old) if self.new.is_same(index, self.old, old) => return part,
            Some(old) => self.old.keys(old),
            None => Map::new(),
        };
        if let Some(mut fresh) = self.original_part(root, part) {
            self.plan.override_part(index, &mut fresh);
            self.apply(index, old_keys, part, &fresh, lost);
        }
        part
    }

    /// Applies what the entry at `index` has in place of `old_keys`.
    fn apply(
        &mut self,
        index: usize,
        old_keys: Map<String, Value>,
        entity: Entity,
        fresh: &EntityBuilder,
        lost: &mut Vec<Entity>,
    ) {
        let old_keys = Value::from(old_keys);
        let new_keys = Value::from(self.new.keys(index));
        let change = Change { old: Some(&old_keys), new: Some(&new_keys) };
        self.apply_to_components(entity, fresh, change);
        if change.within("scene").is_real() {
            self.remove_prefab(entity, lost);
            self.spawn_prefab(index, entity);
        }

        let has_new_model = change.keys().any(|key| MODEL_KEYS.contains(&key));
        match self.plan.resolver.model(index) {
            _ if !has_new_model => {}
            Some(model) if self.world.satisfies::<&ModelInstance>(entity) => {
                model.take_over(self.world, entity, lost);
            }
            Some(_) => self.plan.resolver.spawn(index, entity, self.world),
            None => self.remove_model(entity, lost),
        }

        let Ok(mut player) = self.world.get::<&mut AnimationPlayer>(entity) else { return };
        let animation = change.within("animation");
        let starts_afresh = has_new_model && player.current().is_none();
        match self.plan.resolver.animation(index) {
            // This fails only if the game has put another model there.
            Some(keys) => {
                _ = keys.apply(&mut player, |key| starts_afresh || animation.within(key).is_real())
            }
            None if animation.is_real() => player.stop(),
            None => {}
        }
    }

    fn apply_to_components(&mut self, entity: Entity, fresh: &EntityBuilder, change: Change<'_>) {
        self.plan.components.merge(&mut codec::Merge { world: self.world, entity, fresh }, change);
    }

    /// A camera that the game has set to follow something else goes on doing so.
    fn aim_followers(
        &mut self,
        counterparts: &[Option<usize>],
        entities: &[Entity],
        lost: &[Entity],
    ) {
        let target =
            |mut keys: Map<String, Value>| keys.remove("follow_control")?.get("target").cloned();
        for &(index, followed) in &self.plan.follow_targets {
            let old_target = counterparts[index].and_then(|old| target(self.old.keys(old)));
            if let Ok(mut control) = self.world.get::<&mut FollowControl>(entities[index])
                && (old_target != target(self.new.keys(index))
                    || !self.world.contains(control.target)
                    || lost.contains(&control.target))
            {
                control.target = entities[followed as usize];
            }
        }
    }
}
