//! The scenes that are in a world, and loading them again when their files change.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use hecs::{Component, World};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::components::Components;
use super::live_scene::{LiveScene, LoadedScene, SceneId};
use super::save::{self, Subject};
use crate::assets::{file, watched};
use crate::audio::Audio;
use crate::error::{Error, Result};
use crate::scene::Environment;
use crate::scene::clear_detector::{self, ClearDetector};

/// A game's scene files: the components that they may hold, and those that are in the world.
#[derive(Default)]
pub(crate) struct Scenes {
    components: Components,
    /// In the order of their loading.
    live: Vec<LiveScene>,
    loads: u32,
    clear_detector: ClearDetector<{ clear_detector::SCENE_FILES }>,
}

impl Scenes {
    /// Lets entities in files have a `T`, under `key` in their `components`.
    pub fn register<T: Component + Serialize + DeserializeOwned>(&mut self, key: &str) -> Result {
        self.components.register::<T>(key)
    }

    /// Adds a file's entities to the world and replaces the environment. A failure changes nothing.
    ///
    /// A model's file is a scene of one entity that plays the first animation, with no environment.
    pub fn load(
        &mut self,
        path: &Path,
        world: &mut World,
        environment: &mut Environment,
    ) -> Result<LoadedScene> {
        self.forget_despawned(world);
        self.loads = self.loads.wrapping_add(1);
        let (scene, loaded) =
            LiveScene::load(SceneId(self.loads), path, &self.components, world, environment)?;
        self.live.push(scene);
        self.clear_detector.watch(world, true);
        Ok(loaded)
    }

    /// Writes the whole world. An old file is replaced only once the new one is whole.
    pub fn save(
        &mut self,
        path: &Path,
        world: &mut World,
        environment: &Environment,
        audio: &Audio,
    ) -> Result {
        self.forget_despawned(world);
        let real = file::real_path(path);
        let is_replaced = |scene: &LiveScene| file::real_path(&scene.path) == real;
        let (replaced, others): (Vec<_>, Vec<_>) =
            self.live.iter().partition(|scene| is_replaced(scene));
        let loaded = Vec::from_iter(replaced.iter().chain(&others).map(|scene| &scene.definitions));
        let subject =
            Subject { world, environment, audio, components: &self.components, loaded: &loaded };
        let mut touched = HashSet::new();
        let saved = save::save(path, &subject, &mut touched);

        // The engine's own writes are never edits.
        watched::accept(&touched);
        self.live.iter_mut().for_each(|scene| scene.watch.accept(&touched));
        let saved = saved?;
        // A loaded scene that is written over now stands for the whole world.
        let first = self.live.iter().find(|scene| is_replaced(scene));
        if let Some((id, path)) = first.map(|scene| (scene.id, scene.path.clone())) {
            self.live.retain(|scene| !is_replaced(scene));
            self.live.push(LiveScene::saved(id, path, saved, environment)?);
        }
        Ok(())
    }

    /// Merges the edits of every scene whose file has changed, and gives its path or its error. After a
    /// broken edit the last good scene stays.
    pub fn reload_changed(
        &mut self,
        world: &mut World,
        environment: &mut Environment,
    ) -> Vec<Result<(PathBuf, LoadedScene)>> {
        self.forget_despawned(world);
        // The environment is that of the scene loaded last.
        let owner = self.live.iter().rposition(LiveScene::has_environment);
        let mut outcomes = Vec::new();
        for (index, scene) in self.live.iter_mut().enumerate() {
            if scene.watch.changed() {
                let environment = (Some(index) == owner).then_some(&mut *environment);
                let loaded = scene.reload(&self.components, world, environment);
                outcomes.push(loaded.map(|loaded| (scene.path.clone(), loaded)));
            }
        }
        outcomes
    }

    /// The error of a scene whose latest edit did not load.
    pub fn first_error(&self) -> Option<Error> {
        self.live.iter().find_map(|scene| scene.error.clone())
    }

    /// A scene that the game has removed must not come back when its file is edited.
    ///
    /// After [`World::clear`], its handles may name other entities, which a reload must not change.
    fn forget_despawned(&mut self, world: &mut World) {
        let was_cleared = self.clear_detector.watch(world, !self.live.is_empty());
        self.live.retain(|live| {
            let is_in_world = live.entities.iter().any(|&it| world.contains(it));
            !was_cleared && (is_in_world || live.entities.is_empty())
        });
    }
}
