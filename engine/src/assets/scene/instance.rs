//! A prefab in a world.

use std::fmt;
use std::sync::Arc;

use hecs::Entity;

use super::plan::Plan;
use crate::loaded::Loaded;

/// The entities that a [`Prefab`](crate::Prefab), or a `scene` key, has spawned under this entity.
#[derive(Clone)]
pub struct PrefabInstance {
    pub(super) plan: Loaded<Plan>,
    pub(super) entities: Arc<[Entity]>,
}

impl PrefabInstance {
    /// The first entity of the prefab's own list that has this name.
    pub fn entity(&self, name: &str) -> Option<Entity> {
        let mut names = self.plan.rows.iter().map(|row| row.name.as_ref());
        Some(self.entities[names.position(|own| own.is_some_and(|own| own.0 == name))?])
    }

    /// The entities of the prefab's list, in its order.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    #[cfg(feature = "inspector")]
    pub(crate) fn source(&self) -> Option<&std::path::Path> {
        self.plan.source()
    }
}

impl fmt::Debug for PrefabInstance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "PrefabInstance({} entities)", self.entities.len())
    }
}
