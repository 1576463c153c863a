//! Scene files: loading, saving, and loading again when they change on disk.

mod blueprint;
mod casting;
mod components;
mod describe;
mod document;
mod entity_keys;
mod list;
mod load;
mod parents;
mod paths;
mod plan;
mod roster;
mod save;
mod shared;
mod syntax;
mod top_keys;
mod values;
mod watch;

use std::path::{Path, PathBuf};

use hecs::{Component, Entity, World};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::save::check_scene_name;

use self::components::Components;
use self::watch::Watch;
use crate::assets::file;
use crate::error::Result;
use crate::scene::Environment;
use crate::scene::hierarchy::despawn_trees;

/// What loading a scene added to the world.
pub(crate) struct Loaded {
    /// The entities of the file's list, in its order.
    pub entities: Vec<Entity>,
    /// What it or its models had that was left out.
    pub warnings: Vec<String>,
}

/// A game's scene files: the components that they may hold, and those that are in the world.
#[derive(Default)]
pub(crate) struct Scenes {
    components: Components,
    live: Vec<Live>,
}

/// A loaded scene and the files that it came from.
struct Live {
    /// Absolute, because the working folder may change.
    path: PathBuf,
    entities: Vec<Entity>,
    watch: Watch,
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
    ) -> Result<Loaded> {
        let mut watch = Watch::default();
        let plan = load::read(path, &self.components, &mut watch)?;
        let path = std::path::absolute(path)?;
        self.forget_despawned(world);
        let loaded = plan.spawn(&path, world, environment);
        self.live.push(Live { path, entities: loaded.entities.clone(), watch });
        Ok(loaded)
    }

    /// Writes the whole world. An old file is replaced only once the new one is whole.
    pub fn save(&mut self, path: &Path, world: &World, environment: &Environment) -> Result {
        let mut watch = Watch::default();
        let entities = save::save(path, world, environment, &self.components, &mut watch)?;
        // A loaded scene that is written over now stands for the whole world. Otherwise its next
        // reload would spawn the game's own entities a second time.
        let real = file::real_path(path);
        if self.live.iter().any(|live| file::real_path(&live.path) == real) {
            watch.add(path);
            self.live = vec![Live { path: std::path::absolute(path)?, entities, watch }];
        }
        Ok(())
    }

    /// Replaces the entities of the first scene whose files have changed, if there is one.
    ///
    /// After a broken edit the last good scene stays, and the error is given once.
    pub fn reload_changed(
        &mut self,
        world: &mut World,
        environment: &mut Environment,
    ) -> Option<Result<Loaded>> {
        self.forget_despawned(world);
        let changed = self.live.iter_mut().position(|live| live.watch.changed())?;
        let is_latest = changed + 1 == self.live.len();
        let live = &mut self.live[changed];
        let mut watch = Watch::default();
        Some(match load::read(&live.path, &self.components, &mut watch) {
            Ok(plan) => {
                despawn_trees(world, live.entities.drain(..));
                // The environment is that of the scene loaded last.
                let mut unused = Environment::default();
                let loaded = plan.spawn(
                    &live.path,
                    world,
                    if is_latest { environment } else { &mut unused },
                );
                (live.entities, live.watch) = (loaded.entities.clone(), watch);
                Ok(loaded)
            }
            Err(error) => {
                // The mend may be in a file that only the broken version names.
                live.watch.merge(watch);
                Err(error)
            }
        })
    }

    /// A scene that the game has removed must not come back when its file is edited.
    fn forget_despawned(&mut self, world: &World) {
        self.live.retain(|Live { entities, .. }| {
            entities.is_empty() || entities.iter().any(|&entity| world.contains(entity))
        });
    }
}
