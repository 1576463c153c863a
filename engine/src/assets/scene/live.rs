//! The scenes that are in a world, and loading them again when their files change.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use hecs::{Component, Entity, World};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::components::Components;
use super::instance::PrefabInstance;
use super::live_scene::{LiveScene, LoadedScene, SceneId};
use super::load::{self, Loader, PrefabFile, ReadScene};
use super::prefab::Prefab;
use super::preload::Preload;
use super::save::{self, Subject};
use crate::assets::file::Watch;
use crate::assets::{file, watched};
use crate::audio::Audio;
use crate::error::{Error, Result};
use crate::scene::Environment;
use crate::scene::clear_detector::{self, ClearDetector};
use crate::scene::despawn::despawn_trees;

/// A game's scene files: the components that they may hold, and those that are in the world.
#[derive(Default)]
pub(crate) struct Scenes {
    pub(super) components: Components,
    /// In the order of their loading.
    pub(super) live: Vec<LiveScene>,
    pub(super) prefabs: Vec<PrefabFile>,
    /// In the order in which they were begun.
    preloads: Vec<Preload>,
    /// How far each of those is to be shown to have got in the next frame.
    pub progress: Vec<f32>,
    loads: u32,
    clear_detector: ClearDetector<{ clear_detector::SCENE_FILES }>,
}

/// An edit that has been merged.
pub(crate) struct Reload {
    pub path: PathBuf,
    pub spawned: Vec<Entity>,
    /// `None` for a prefab.
    pub scene: Option<LoadedScene>,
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
        let ReadScene { plan, watch, prefabs } = match self.take_preload(path) {
            Some(preload) => preload.finish()?,
            None => load::read(path, &self.components)?,
        };
        let path = file::source().absolute(path)?;
        self.forget_despawned(world);
        self.loads = self.loads.wrapping_add(1);
        let (scene, loaded) =
            LiveScene::spawn(SceneId(self.loads), path, plan, watch, world, environment);
        self.live.push(scene);
        self.prefabs.extend(prefabs);
        self.clear_detector.watch(world, true);
        Ok(loaded)
    }

    pub fn load_prefab(&mut self, path: &Path) -> Result<Prefab> {
        let mut loader = Loader::new(&self.components, &[]);
        let prefab = loader.prefab(path, &mut Watch::default())?;
        self.prefabs.retain(|file| file.origin.strong_count() > 0);
        self.prefabs.extend(loader.files);
        Ok(Prefab(prefab))
    }

    /// Despawns what was loaded from a file, and stops reading it. Returns whether there was anything to do.
    pub fn unload(&mut self, path: &Path, world: &mut World) -> bool {
        self.forget_despawned(world);
        let real = file::real_path(path);
        let gone =
            Vec::from_iter(self.live.extract_if(.., |scene| file::real_path(&scene.path) == real));
        let entities = gone.iter().flat_map(|scene| scene.entities.iter().chain(&scene.unsaved));
        despawn_trees(world, entities.copied());
        // A level that starts again is unloaded while its next load is ready.
        !gone.is_empty() || self.take_preload(path).is_some()
    }

    /// Begins to read a file unless that is under way, and returns the progress that this frame shows.
    pub fn preload(&mut self, path: &Path) -> f32 {
        let Ok(path) = file::source().absolute(path) else { return 1.0 };
        if let Some(known) = self.preloads.iter().find(|preload| preload.path == path) {
            return known.shown;
        }
        self.preloads.push(Preload::start(path, self.components.clone()));
        0.0
    }

    fn take_preload(&mut self, path: &Path) -> Option<Preload> {
        let path = file::source().absolute(path).ok()?;
        let index = self.preloads.iter().position(|preload| preload.path == path)?;
        Some(self.preloads.remove(index))
    }

    /// How far each preload has really got.
    pub fn poll_preloads(&self) -> Vec<f32> {
        self.preloads.iter().map(Preload::poll).collect()
    }

    /// A preload whose [progress](Scenes::progress) has not been given counts as done, since loading waits
    /// for it. So a run that no clock drives is the same every time.
    pub fn begin_frame(&mut self) {
        let mut given = self.progress.drain(..);
        for preload in &mut self.preloads {
            preload.shown = given.next().unwrap_or(1.0).clamp(0.0, 1.0);
        }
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

    /// Merges the edits of every prefab and scene whose file has changed. After a
    /// broken edit the last good scene stays.
    pub fn reload_changed(
        &mut self,
        world: &mut World,
        environment: &mut Environment,
    ) -> Vec<Result<Reload>> {
        self.forget_despawned(world);
        // The environment is that of the scene loaded last.
        let owner = self.live.iter().rposition(LiveScene::has_environment);
        let mut outcomes = Vec::new();
        // Prefabs come first, so that a scene's new entries get their newest versions.
        for index in 0..self.prefabs.len() {
            if self.prefabs[index].watch.changed() {
                let mut loader = Loader::new(&self.components, &self.prefabs);
                let reloaded = self.prefabs[index].reload(&mut loader, world);
                self.prefabs.extend(loader.files);
                outcomes.push(reloaded.map(|spawned| Reload {
                    path: self.prefabs[index].path.clone(),
                    spawned,
                    scene: None,
                }));
            }
        }
        for (index, scene) in self.live.iter_mut().enumerate() {
            if scene.watch.changed() {
                let environment = (Some(index) == owner).then_some(&mut *environment);
                let mut loader = Loader::new(&self.components, &self.prefabs);
                let loaded = scene.reload(&mut loader, world, environment);
                self.prefabs.extend(loader.files);
                outcomes.push(loaded.map(|(loaded, spawned)| Reload {
                    path: scene.path.clone(),
                    spawned,
                    scene: Some(loaded),
                }));
            }
        }
        outcomes
    }

    /// Whether an entity is one of the list of a scene or a prefab.
    pub fn lists(&self, world: &World, entity: Entity) -> bool {
        self.live.iter().any(|scene| scene.entities.contains(&entity))
            || world.query::<&PrefabInstance>().iter().any(|it| it.entities.contains(&entity))
    }

    /// The error of a scene whose latest edit did not load.
    pub fn first_error(&self) -> Option<Error> {
        let of_prefabs = self.prefabs.iter().map(|file| &file.error);
        of_prefabs.chain(self.live.iter().map(|scene| &scene.error)).find_map(Option::clone)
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
        self.prefabs.retain(|file| file.origin.strong_count() > 0);
    }
}
