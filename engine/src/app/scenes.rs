//! Scene files, as a game uses them.

use std::path::{Path, PathBuf};

use hecs::{Component, Entity};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::context::Context;
use super::viewer;
use crate::assets::{LoadedScene, Prefab, Reload, Replacements, update_instances, watched};
use crate::error::{Result, warn};
use crate::scene::Name;

/// The [event](crate::Events) that is sent when an edited file has been loaded again.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reloaded {
    /// The absolute path of the scene, prefab, model, texture, panorama, sound or font.
    pub path: PathBuf,
    /// The entities of a scene's or a prefab's new entries, for the game to give its own components.
    pub spawned: Vec<Entity>,
}

impl<S: ?Sized> Context<S> {
    /// Lets the entities of scene files have a `T`, under `key` in their `components`, both when
    /// loading and when saving.
    pub fn register_component<T>(&mut self, key: &str) -> Result
    where
        T: Component + Serialize + DeserializeOwned,
    {
        self.scenes.register::<T>(key)
    }

    /// Adds a scene file's entities to the world, replaces the environment with the file's, and
    /// returns the entities in the file's order. A failure changes nothing.
    ///
    /// Its warnings, and those of its models, go to standard error. In a window, edits of its
    /// files are merged into the world.
    pub fn load_scene(&mut self, path: impl AsRef<Path>) -> Result<Vec<Entity>> {
        let loaded = self.scenes.load(path.as_ref(), &mut self.world, &mut self.environment)?;
        self.after_loading(&loaded);
        Ok(loaded.entities)
    }

    /// Reads a scene file in the background, and returns how far that has got, from 0 to 1. Call it in each
    /// frame until it gives 1. [`Context::load_scene`] of the same path then has only to spawn the entities,
    /// and it is also what reports a failure.
    ///
    /// A recording keeps each frame's progress, so a replay loads in the same frame. With no window, it is 1
    /// in the next frame, and `load_scene` waits for the rest.
    ///
    /// ```
    /// # use cubelet::prelude::*;
    /// fn go_downstairs(ctx: &mut Context) -> Result {
    ///     let progress = ctx.preload_scene("cellar.json");
    ///     ctx.hud.rect(Vec2::ZERO, vec2(400.0 * progress, 8.0), Color::WHITE);
    ///     if progress == 1.0 {
    ///         ctx.unload_scene("hall.json");
    ///         ctx.load_scene("cellar.json")?;
    ///     }
    ///     Ok(())
    /// }
    /// ```
    pub fn preload_scene(&mut self, path: impl AsRef<Path>) -> f32 {
        self.scenes.preload(path.as_ref())
    }

    /// Despawns every entity that was loaded from a file, with all that is below them, and returns whether
    /// there was any. The environment stays. Of a file that is only being preloaded, it drops that.
    pub fn unload_scene(&mut self, path: impl AsRef<Path>) -> bool {
        self.physics.invalidate();
        self.scenes.unload(path.as_ref(), &mut self.world)
    }

    /// Reads a scene file that is to be spawned many times. Its environment is ignored. In a window, edits
    /// of its files are merged into every instance.
    pub fn load_prefab(&mut self, path: impl AsRef<Path>) -> Result<Prefab> {
        self.scenes.load_prefab(path.as_ref())
    }

    /// The entity with this [`Name`], or of several the one with the lowest id. It looks at
    /// every name, so keep what it gives. Fails if there is none.
    pub fn find(&self, name: &str) -> Result<Entity> {
        Name::find(&self.world, name)
    }

    /// Writes the world and the environment as a scene file. An old file is replaced only once the
    /// new one is whole. If anything but this call has written it, a copy is kept, with a warning.
    pub fn save_scene(&mut self, path: impl AsRef<Path>) -> Result {
        self.scenes.save(path.as_ref(), &mut self.world, &self.environment, &self.audio)
    }

    /// Loads again every scene whose file has changed, and every such model, texture, panorama, sound
    /// and font that this thread has loaded. It sends a [`Reloaded`] for each, and returns whether there
    /// was one. After a broken edit the last good version stays, and the error is returned once.
    ///
    /// A window does this by itself four times a second, while [`Context::live_reload`] is on.
    pub fn reload_scenes(&mut self) -> Result<bool> {
        let mut replacements = Replacements::default();
        let files = watched::reload_changed(&mut replacements).into_iter();
        let reloaded = |path| Reloaded { path, spawned: Vec::new() };
        let mut outcomes = Vec::from_iter(files.map(|outcome| outcome.map(reloaded)));
        self.use_latest_versions();
        replacements.apply(&mut self.world);

        for outcome in self.scenes.reload_changed(&mut self.world, &mut self.environment) {
            outcomes.push(outcome.map(|Reload { path, spawned, scene }| {
                self.physics.invalidate();
                if let Some(scene) = scene {
                    self.after_loading(&scene);
                    if self.viewed_scene == Some(scene.id) {
                        viewer::provide_camera(self, &scene);
                    }
                }
                Reloaded { path, spawned }
            }));
        }

        let mut result = Ok(!outcomes.is_empty());
        for outcome in outcomes {
            match outcome {
                Ok(event) => self.events.send(event),
                Err(error) if result.is_ok() => result = Err(error),
                Err(error) => warn(error),
            }
        }
        result
    }

    /// Puts the newest version of each reloaded file in place of an older one that is in use.
    pub(super) fn use_latest_versions(&mut self) {
        // A game may have set this since the reload, from a handle that it has kept.
        if let Some(panorama) = &mut self.environment.panorama {
            panorama.image = panorama.image.latest();
        }
        let reloads = watched::reloads();
        if std::mem::replace(&mut self.reloads_seen, reloads) != reloads {
            update_instances(&mut self.world);
            self.physics.invalidate();
            self.audio.use_latest_sounds();
            self.hud.use_latest_font();
        }
    }

    /// Before the first run, loads the scene or model that the options name, with a camera that can
    /// be flown. Before a later one, takes back the [`Context::quit`] that ended the last.
    pub(crate) fn begin_run(&mut self) -> Result {
        if self.has_run {
            self.quitting = false;
        } else if let Some(path) = self.options().scene.clone() {
            let loaded = self.scenes.load(&path, &mut self.world, &mut self.environment)?;
            self.after_loading(&loaded);
            self.viewed_scene = Some(loaded.id);
            viewer::after_load(self, &loaded);
        }
        self.has_run = true;
        Ok(())
    }

    /// Reloads what has changed, and shows a broken edit until it is fixed.
    pub(crate) fn watch_scenes(&mut self) {
        self.reload_error = None;
        if self.live_reload {
            _ = self.reload_scenes().map_err(warn);
            self.reload_error = watched::first_error().or_else(|| self.scenes.first_error());
        }
    }

    #[cfg(feature = "inspector")]
    pub(super) fn level(&mut self) -> crate::assets::Level<'_> {
        let Self { world, environment, scenes, .. } = self;
        crate::assets::Level { world, environment, scenes }
    }

    fn after_loading(&mut self, loaded: &LoadedScene) {
        self.physics.invalidate();
        loaded.warnings.iter().for_each(warn);
    }
}
