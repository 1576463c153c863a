//! The save set: which entities of a world go into the file's list, and which are left to their model's file.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use hecs::{Entity, World};

use super::pristine::Pristine;
use super::reference::Reference;
use super::{parents, paths};
use crate::assets::ModelInstance;
use crate::error::Result;
use crate::input::FollowControl;
use crate::scene::despawn::Deleted;
use crate::scene::{AnimationPlayer, Name, Parent};

/// The entities whose chain of parents ends at a root, in order of id.
pub(super) fn rooted(world: &World) -> Result<Vec<Entity>> {
    let mut all = Vec::from_iter(world.query::<Entity>().without::<&Deleted>().iter());
    all.sort_unstable_by_key(|entity| entity.id());
    let parents = Vec::from_iter((0..).zip(&all).map(|(own, &entity)| {
        // An orphan counts as its own parent: neither is drawn.
        let parent = world.get::<&Parent>(entity).ok()?;
        Some(index_of(&all, parent.0).unwrap_or(own))
    }));
    let depths = parents::depths(&parents);
    parents::check_depth(depths.iter().flatten().copied().max().unwrap_or(0))?;
    let rooted = all.into_iter().zip(depths).filter(|(_, depth)| depth.is_some());
    Ok(rooted.map(|(entity, _)| entity).collect())
}

/// Where `entity` is in a list that is in order of id.
fn index_of(by_id: &[Entity], entity: Entity) -> Option<u32> {
    let index = by_id.binary_search_by_key(&entity.id(), |other| other.id()).ok()?;
    (by_id[index] == entity).then_some(index as u32)
}

/// How the entities of the file's list refer to each other.
#[derive(Default)]
pub(super) struct References<'a> {
    /// In order of id.
    listed: &'a [Entity],
    /// The entities that are known by their names, which outlast edits of the file.
    names: HashMap<Entity, String>,
}

impl<'a> References<'a> {
    /// `named` has each entity whose `name` key is written.
    pub fn new(world: &World, listed: &'a [Entity], named: impl Iterator<Item = Entity>) -> Self {
        let mut owners: HashMap<String, Option<Entity>> = HashMap::new();
        for entity in named {
            if let Ok(name) = world.get::<&Name>(entity) {
                owners
                    .entry(name.0.clone())
                    .and_modify(|only| *only = None)
                    .or_insert(Some(entity));
            }
        }
        let names = owners.into_iter().filter_map(|(name, only)| Some((only?, name))).collect();
        Self { listed, names }
    }

    pub fn to(&self, entity: Entity) -> Option<Reference> {
        match self.names.get(&entity) {
            Some(name) => Some(Reference::Name(name.clone())),
            None => index_of(self.listed, entity).map(Reference::Index),
        }
    }
}

/// The instances of models that can be saved as references. The parts of any other instance, such as one
/// that has lost a part or whose file is gone, are saved as plain entities.
#[derive(Default)]
pub(super) struct Instances {
    /// Each model's path as the scene has it, and an untouched instance.
    models: Vec<(String, Pristine)>,
    /// For each root, an index into `models`.
    roots: HashMap<Entity, usize>,
    parts: HashMap<Entity, Part>,
    /// Parts that have a child of the game's own, or that a camera follows.
    attachment_points: HashSet<Entity>,
}

/// An entity that a model's file gives.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub root: Entity,
    /// The index among the model's parts.
    pub index: usize,
    /// Whether a playing animation sets its transform.
    pub is_animated: bool,
}

impl Instances {
    pub fn find(world: &World, scene: &Path) -> Result<Self> {
        let mut instances = Self::default();
        // By the address of a loaded model's data: one file may have been loaded in two states.
        let mut known = HashMap::new();
        let mut roots = world.query::<(Entity, &ModelInstance, Option<&AnimationPlayer>)>();
        for (root, instance, player) in &mut roots {
            let model = instance.model();
            let address = (model.identity(), model.variant());
            if let Entry::Vacant(entry) = known.entry(address) {
                let path = model.source().and_then(|source| paths::relative(scene, source));
                entry.insert(path.is_some().then_some(instances.models.len()));
                if let Some(path) = path {
                    instances.models.push((path, Pristine::of(model)?));
                }
            }
            let is_intact =
                |&index: &usize| instances.models[index].1.is_intact(world, root, instance);
            if let Some(index) = known[&address].filter(is_intact) {
                instances.add(root, index, instance, player);
            }
        }
        for (child, parent) in &mut world.query::<(Entity, &Parent)>() {
            if instances.parts.contains_key(&parent.0) && !instances.parts.contains_key(&child) {
                instances.attachment_points.insert(parent.0);
            }
        }
        let mut followers = world.query::<&FollowControl>();
        instances.attachment_points.extend(followers.iter().map(|control| control.target));
        Ok(instances)
    }

    fn add(
        &mut self,
        root: Entity,
        model: usize,
        instance: &ModelInstance,
        player: Option<&AnimationPlayer>,
    ) {
        self.roots.insert(root, model);
        let part =
            |index, is_animated| (instance.parts()[index], Part { root, index, is_animated });
        self.parts.extend((0..instance.parts().len()).map(|index| part(index, false)));
        let driven = player.map_or(&[][..], AnimationPlayer::driven_parts);
        let own = driven.iter().filter(|&&index| index < instance.parts().len());
        self.parts.extend(own.map(|&index| part(index, true)));
    }

    /// The `model` key of an entity.
    pub fn path(&self, root: Entity) -> Option<&str> {
        Some(&self.models[*self.roots.get(&root)?].0)
    }

    pub fn part(&self, entity: Entity) -> Option<(Part, &Pristine)> {
        let part = *self.parts.get(&entity)?;
        Some((part, &self.models[self.roots[&part.root]].1))
    }

    /// Whether a part must be listed so that another entity can refer to it.
    pub fn has_attachment(&self, part: Entity) -> bool {
        self.attachment_points.contains(&part)
    }
}
