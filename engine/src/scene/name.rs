//! What an entity is called.

use hecs::{Entity, World};

use crate::error::Result;

/// What an entity is called in a scene file or a model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name(pub String);

impl Name {
    /// What messages call an entity.
    pub(crate) fn label(world: &World, entity: Entity) -> String {
        let name = world.get::<&Self>(entity);
        name.map_or_else(|_| format!("entity {}", entity.id()), |name| format!("{:?}", name.0))
    }

    pub(crate) fn find(world: &World, name: &str) -> Result<Entity> {
        let mut all = world.query::<(Entity, &Self)>();
        let named = all.iter().filter(|(_, own)| own.0 == name).map(|(entity, _)| entity);
        named
            .min_by_key(|entity| entity.id())
            .ok_or_else(|| format!("no entity named {name:?}").into())
    }
}
