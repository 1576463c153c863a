//! Model resolution: from a scene's `model`, `animation` and `part` keys to loaded models.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use hecs::{Entity, World};

use super::entity_keys::AnimationKeys;
use super::pristine::Pristine;
use super::reference::Reference;
use crate::assets::file::Watch;
use crate::assets::{Model, file};
use crate::error::{Error, Result};
use crate::scene::AnimationPlayer;

/// The models of a scene, and their roots: the entities that they are spawned under.
#[derive(Default)]
pub(super) struct ModelResolver {
    /// Each file is read once.
    models: Vec<(Model, OnceLock<Pristine>)>,
    by_path: HashMap<PathBuf, usize>,
    /// By index in the list, an index into `models` and how to spawn it.
    roots: BTreeMap<usize, (usize, ModelSettings)>,
}

/// The keys that go with an entity's `model`.
pub(super) struct ModelSettings {
    pub animation: Option<AnimationKeys>,
    pub lights: bool,
    pub solid: bool,
}

impl ModelResolver {
    /// Reads a model, unless it has been read already, and returns its index.
    pub fn load(&mut self, path: &Path, watch: &mut Watch) -> Result<usize> {
        watch.add(path);
        let real = file::real_path(path);
        if let Some(&known) = self.by_path.get(&real) {
            return Ok(known);
        }
        let model = Model::load(path)?;
        self.by_path.insert(real, self.models.len());
        self.models.push((model, OnceLock::new()));
        Ok(self.models.len() - 1)
    }

    pub fn first_animation(&self, model: usize) -> Option<AnimationKeys> {
        self.models[model].0.animations().next().map(AnimationKeys::from)
    }

    /// Gives the entity at `index` a model.
    pub fn assign(&mut self, index: usize, model: usize, settings: ModelSettings) -> Result {
        let animations = || self.models[model].0.animations();
        if let Some(AnimationKeys { name, .. }) = &settings.animation
            && !animations().any(|known| known == name)
        {
            let known = Vec::from_iter(animations());
            return Err(format!("no animation named {name:?} among {known:?}").into());
        }
        self.roots.insert(index, (model, settings));
        Ok(())
    }

    /// The index of `part` among the parts of the model that the entity at `root` has.
    pub fn find_part(&self, root: usize, part: &Reference) -> Result<usize> {
        let &(model, _) = self.roots.get(&root).ok_or_else(Self::no_root)?;
        let (model, pristine) = &self.models[model];
        match pristine.get() {
            Some(pristine) => pristine.find(part),
            None => {
                let original = Pristine::of(model)?;
                pristine.get_or_init(|| original).find(part)
            }
        }
    }

    pub fn no_root() -> Error {
        Error::new("`part` needs a `parent` that has a `model`")
    }

    /// The entities that all the models add.
    pub fn part_count(&self) -> u64 {
        self.roots.values().map(|&(model, _)| self.models[model].0.entity_count()).sum()
    }

    /// The indices of the entities that have a model.
    pub fn roots(&self) -> impl Iterator<Item = usize> {
        self.roots.keys().copied()
    }

    pub fn warnings(&self) -> Vec<String> {
        self.models.iter().flat_map(|(model, _)| model.warnings()).cloned().collect()
    }

    /// The files of the models, without those that they name.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.models.iter().filter_map(|(model, _)| model.source())
    }

    /// The model of the entity at `index`, with its settings.
    pub fn model(&self, index: usize) -> Option<Model> {
        let (model, settings) = self.roots.get(&index)?;
        let model = self.models[*model].0.clone();
        let model = if settings.lights { model } else { model.without_lights() };
        Some(if settings.solid { model.solid() } else { model })
    }

    pub fn animation(&self, index: usize) -> Option<&AnimationKeys> {
        self.roots.get(&index)?.1.animation.as_ref()
    }

    /// Spawns the model of the entity at `index`, if it has one.
    pub fn spawn(&self, index: usize, root: Entity, world: &mut World) {
        let Some(model) = self.model(index) else { return };
        model.spawn(world, root).expect("the root is there");
        if let (Some(animation), Ok(mut player)) =
            (self.animation(index), world.get::<&mut AnimationPlayer>(root))
        {
            animation.apply(&mut player, |_| true).expect("the name was checked");
        }
    }
}
