//! The `model`, `animation` and `part` keys of a scene that is being loaded.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use hecs::{Entity, World};

use super::blueprint::Blueprint;
use super::entity_keys::{AnimationKeys, Reference};
use super::watch::Watch;
use crate::assets::{Model, file};
use crate::error::{Error, Result};
use crate::limits;
use crate::scene::AnimationPlayer;

/// The models of a scene, and the entities that hold them.
#[derive(Default)]
pub(super) struct Cast {
    /// Each file is read once.
    models: Vec<(Model, OnceCell<Blueprint>)>,
    by_path: HashMap<PathBuf, usize>,
    /// By place in the list, an index into `models` and what it plays.
    holders: BTreeMap<usize, (usize, Option<AnimationKeys>)>,
}

impl Cast {
    /// Reads a model, unless it has been read already, and returns its index.
    pub fn load(&mut self, path: &Path, watch: &mut Watch) -> Result<usize> {
        watch.add(path);
        let real = file::real_path(path);
        if let Some(&known) = self.by_path.get(&real) {
            return Ok(known);
        }
        let model = Model::load(path)?;
        model.files().iter().for_each(|file| watch.add(file));
        self.by_path.insert(real, self.models.len());
        self.models.push((model, OnceCell::new()));
        Ok(self.models.len() - 1)
    }

    pub fn first_animation(&self, model: usize) -> Option<AnimationKeys> {
        self.models[model].0.animations().next().map(AnimationKeys::from)
    }

    /// Gives the entity at `place` a model.
    pub fn assign(&mut self, place: usize, model: usize, plays: Option<AnimationKeys>) -> Result {
        let animations = || self.models[model].0.animations();
        if let Some(AnimationKeys { name, .. }) = &plays
            && !animations().any(|known| known == name)
        {
            let known = Vec::from_iter(animations());
            return Err(format!("no animation named {name:?} among {known:?}").into());
        }
        self.holders.insert(place, (model, plays));
        Ok(())
    }

    /// The place of `part` among the parts of the model that the entity at `holder` has.
    pub fn find_part(&self, holder: usize, part: &Reference) -> Result<usize> {
        let &(model, _) = self.holders.get(&holder).ok_or_else(Self::no_holder)?;
        let (model, blueprint) = &self.models[model];
        match blueprint.get() {
            Some(blueprint) => blueprint.find(part),
            None => {
                let fresh = Blueprint::of(model)?;
                blueprint.get_or_init(|| fresh).find(part)
            }
        }
    }

    pub fn no_holder() -> Error {
        Error::new("`part` needs a `parent` that has a `model`")
    }

    /// Refuses models that multiply a list of `listed` entities past the limit.
    pub fn check_count(&self, listed: usize) -> Result {
        let parts = self.holders.values().map(|&(model, _)| self.models[model].0.entity_count());
        let count = listed as u64 + parts.sum::<u64>();
        limits::check("entities with the parts of models", count, limits::ENTITIES)
    }

    /// The places of the entities that have a model.
    pub fn holders(&self) -> impl Iterator<Item = usize> {
        self.holders.keys().copied()
    }

    pub fn warnings(&self) -> Vec<String> {
        self.models.iter().flat_map(|(model, _)| model.warnings()).cloned().collect()
    }

    /// Spawns the model of the entity at `place`, if it has one.
    pub fn spawn(&self, place: usize, holder: Entity, world: &mut World) {
        let Some((model, plays)) = self.holders.get(&place) else { return };
        self.models[*model].0.spawn(world, holder).expect("the holder was just spawned");
        if let (Some(plays), Ok(mut player)) = (plays, world.get::<&mut AnimationPlayer>(holder)) {
            plays.start(&mut player).expect("the name was checked");
        }
    }
}
