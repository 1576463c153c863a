//! A scene file that is read once and spawned many times, and follows its file's edits.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use hecs::{Entity, World};

use super::instance::PrefabInstance;
use super::load::{Loader, PrefabFile, Role};
use super::merge::Edit;
use super::plan::Plan;
use super::{definitions, spawn};
use crate::error::{Error, Result, warn};
use crate::loaded::Loaded;
use crate::scene::despawn::despawn_sparing_children;

/// A scene file to spawn any number of times, from [`Context::load_prefab`](crate::Context::load_prefab).
/// Clones share their data, and instances their meshes and materials.
///
/// ```no_run
/// # use cubelet::prelude::*;
/// # let mut app = App::new();
/// let torch = app.load_prefab("torch.json")?;
/// for x in 0..10 {
///     let place = app.world.spawn((Transform::at(x as f32 * 4.0, 2.0, 0.0),));
///     let flame = torch.spawn(&mut app.world, place)?.entity("flame");
/// }
/// # Ok::<(), cubelet::Error>(())
/// ```
#[derive(Clone)]
pub struct Prefab(pub(super) Loaded<Plan>);

impl Prefab {
    /// Adds the file's entities as descendants of `parent`, which gets the [`PrefabInstance`] that is
    /// returned. An entity holds one prefab: an earlier one is despawned.
    pub fn spawn(&self, world: &mut World, parent: Entity) -> Result<PrefabInstance> {
        if !world.contains(parent) {
            return Err(Error::new("the entity to spawn under is gone").at(self.path().display()));
        }
        Ok(spawn::instantiate(&self.0, parent, world))
    }

    fn path(&self) -> &Path {
        self.0.source().expect("every prefab has a file")
    }
}

impl fmt::Debug for Prefab {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Prefab({})", self.path().display())
    }
}

impl PrefabFile {
    /// Merges the file as it is now into every instance, and returns the entities that this adds. A
    /// failure changes nothing.
    pub fn reload(&mut self, loader: &mut Loader<'_>, world: &mut World) -> Result<Vec<Entity>> {
        let mut spawned = Vec::new();
        let Some(origin) = self.origin.upgrade() else { return Ok(spawned) };
        let old = origin.latest();
        let read = loader.read_again(
            &self.path,
            Role::Prefab,
            &old.text,
            &old.definitions,
            &mut self.watch,
        );
        self.error = read.as_ref().err().cloned();
        let new = Arc::new(read?);
        new.prefab_warnings(&self.path).into_iter().for_each(warn);
        origin.replace(new.clone());

        let instances = world.query_mut::<(Entity, &PrefabInstance)>().into_iter();
        let own = instances.filter(|(_, instance)| instance.plan.origin().ptr_eq(&self.origin));
        let mut own = Vec::from_iter(own.map(|(root, instance)| (root, instance.clone())));
        own.sort_unstable_by_key(|(root, _)| root.id());
        Edit::between(&old.text, &old.parents, &new, |edit| {
            let mut lost = Vec::new();
            for (root, instance) in own {
                let merged = edit.apply(world, Some(root), &instance.entities, &mut lost);
                definitions::take_over_built_ins(
                    &old.definitions,
                    &new.definitions,
                    &merged.entities,
                    world,
                );
                spawned.extend(merged.spawned);
                let entities = merged.entities.into();
                _ = world
                    .insert_one(root, PrefabInstance { plan: instance.plan.latest(), entities });
            }
            despawn_sparing_children(world, &lost);
        });
        definitions::replacements(&old.definitions, &new.definitions).apply(world);
        Ok(spawned)
    }
}
