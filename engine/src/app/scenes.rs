//! Scene files, as a game uses them.

use std::io::{self, Write};
use std::path::Path;

use hecs::{Component, Entity};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::context::Context;
use super::viewer::Viewer;
use crate::assets::Loaded;
use crate::error::Result;

impl<S> Context<S> {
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
    /// Its warnings, and those of its models, go to standard error. In a window, the scene is
    /// loaded again whenever one of its files changes.
    pub fn load_scene(&mut self, path: impl AsRef<Path>) -> Result<Vec<Entity>> {
        let loaded = self.scenes.load(path.as_ref(), &mut self.world, &mut self.environment)?;
        Ok(self.welcome(loaded))
    }

    /// Writes the world and the environment as a scene file. An old file is replaced only once the
    /// new one is whole.
    pub fn save_scene(&mut self, path: impl AsRef<Path>) -> Result {
        self.scenes.save(path.as_ref(), &self.world, &self.environment)
    }

    /// Loads again every scene whose files have changed, and returns whether there was one. After
    /// a broken edit the last good scene stays, and the error is returned once.
    ///
    /// A window does this by itself, four times a second.
    pub fn reload_scenes(&mut self) -> Result<bool> {
        let mut any = false;
        if let Some(viewer) = &mut self.viewer {
            viewer.remember_flight(&self.world);
        }
        while let Some(loaded) = self.scenes.reload_changed(&mut self.world, &mut self.environment)
        {
            let entities = self.welcome(loaded?);
            if let Some(mut viewer) = self.viewer.take() {
                viewer.after_reload(self, entities);
                self.viewer = Some(viewer);
            }
            any = true;
        }
        Ok(any)
    }

    /// Loads a scene or model to be looked at: it gets a camera that can be flown.
    pub(crate) fn view_scene(&mut self, path: &Path) -> Result {
        let entities = self.load_scene(path)?;
        self.viewer = Some(Viewer::new(self, path, entities));
        Ok(())
    }

    /// Reloads what has changed, and shows a broken edit until it is mended.
    #[cfg(feature = "window")]
    pub(crate) fn watch_scenes(&mut self) {
        match self.reload_scenes() {
            Ok(false) => {}
            Ok(true) => self.reload_error = None,
            Err(error) => {
                let _ = writeln!(io::stderr(), "{error}");
                self.reload_error = Some(error);
            }
        }
    }

    fn welcome(&mut self, loaded: Loaded) -> Vec<Entity> {
        self.physics.forget_places();
        for warning in &loaded.warnings {
            // A closed pipe is no reason to stop.
            let _ = writeln!(io::stderr(), "warning: {warning}");
        }
        loaded.entities
    }
}
