//! Which entities of a world go into a saved list, and which are left to their model's file.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use hecs::{Entity, World};

use super::blueprint::Blueprint;
use super::watch::Watch;
use super::{parents, paths};
use crate::assets::ModelInstance;
use crate::error::Result;
use crate::scene::{AnimationPlayer, Parent};

/// The entities that have a place in the world, in order of id.
pub(super) fn placed(world: &World) -> Result<Vec<Entity>> {
    let mut all = Vec::from_iter(world.iter().map(|entity| entity.entity()));
    all.sort_unstable_by_key(|entity| entity.id());
    let parents = Vec::from_iter((0..).zip(&all).map(|(own, &entity)| {
        // An orphan counts as its own parent: neither has a place.
        let parent = world.get::<&Parent>(entity).ok()?;
        Some(place_of(&all, parent.0).unwrap_or(own))
    }));
    let depths = parents::depths(&parents);
    parents::check_depth(depths.iter().flatten().copied().max().unwrap_or(0))?;
    let placed = all.into_iter().zip(depths).filter(|(_, depth)| depth.is_some());
    Ok(placed.map(|(entity, _)| entity).collect())
}

/// Where `entity` is in a list that is in order of id.
pub(super) fn place_of(by_id: &[Entity], entity: Entity) -> Option<u32> {
    let place = by_id.binary_search_by_key(&entity.id(), |other| other.id()).ok()?;
    (by_id[place] == entity).then_some(place as u32)
}

/// The copies of models that can be saved as references. The parts of any other copy, such as one
/// that has lost a part or whose file is gone, are saved as plain entities.
#[derive(Default)]
pub(super) struct Copies {
    /// Each model's path as the scene spells it, and its blueprint.
    models: Vec<(String, Blueprint)>,
    /// For each holder, an index into `models`.
    holders: HashMap<Entity, usize>,
    parts: HashMap<Entity, Part>,
    /// Parts that have a child of the game's own.
    bearers: HashSet<Entity>,
}

/// An entity that a model's file gives.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub holder: Entity,
    /// Among the model's parts.
    pub place: usize,
    /// Whether a playing animation sets its transform.
    pub is_driven: bool,
}

impl Copies {
    pub fn find(world: &World, scene: &Path, watch: &mut Watch) -> Result<Self> {
        let mut copies = Self::default();
        // By the address of a loaded model's data: one file may have been loaded in two states.
        let mut known = HashMap::new();
        let mut holders = world.query::<(Entity, &ModelInstance, Option<&AnimationPlayer>)>();
        for (holder, copy, player) in &mut holders {
            let model = copy.model();
            let address = model.files().as_ptr();
            if let Entry::Vacant(entry) = known.entry(address) {
                let path = paths::spell(scene, model.source());
                entry.insert(path.is_some().then_some(copies.models.len()));
                if let Some(path) = path {
                    model.files().iter().for_each(|file| watch.add(file));
                    copies.models.push((path, Blueprint::of(model)?));
                }
            }
            let is_intact = |&index: &usize| copies.models[index].1.is_intact(world, holder, copy);
            if let Some(index) = known[&address].filter(is_intact) {
                copies.add(holder, index, copy, player);
            }
        }
        for (child, parent) in &mut world.query::<(Entity, &Parent)>() {
            if copies.parts.contains_key(&parent.0) && !copies.parts.contains_key(&child) {
                copies.bearers.insert(parent.0);
            }
        }
        Ok(copies)
    }

    fn add(
        &mut self,
        holder: Entity,
        model: usize,
        copy: &ModelInstance,
        player: Option<&AnimationPlayer>,
    ) {
        self.holders.insert(holder, model);
        let part = |place, is_driven| (copy.parts()[place], Part { holder, place, is_driven });
        self.parts.extend((0..copy.parts().len()).map(|place| part(place, false)));
        let driven = player.map_or(&[][..], AnimationPlayer::driven_parts);
        let own = driven.iter().filter(|&&place| place < copy.parts().len());
        self.parts.extend(own.map(|&place| part(place, true)));
    }

    /// The `model` key of an entity.
    pub fn path(&self, holder: Entity) -> Option<&str> {
        Some(&self.models[*self.holders.get(&holder)?].0)
    }

    pub fn part(&self, entity: Entity) -> Option<(Part, &Blueprint)> {
        let part = *self.parts.get(&entity)?;
        Some((part, &self.models[self.holders[&part.holder]].1))
    }

    /// Whether a part must be listed so that a child can name it as its parent.
    pub fn bears_a_child(&self, part: Entity) -> bool {
        self.bearers.contains(&part)
    }
}
