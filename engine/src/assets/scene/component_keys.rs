//! What a built-in component must tell about itself to be loaded, saved, merged and inspected.

use std::collections::HashMap;

use hecs::{Component, Entity, EntityRef};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::diff::Change;
use super::media_files::MediaFiles;
use super::reference::Reference;
use super::syntax::Object;
use crate::audio::{Audio, Sound};
use crate::error::Result;
use crate::texture::Texture;

/// A component as a scene file has it. Most need only `of` and `build`.
pub(super) trait ComponentKeys: Serialize + DeserializeOwned + 'static {
    type Component: Component + Clone;

    /// False for one that is written as a list or a single value.
    const IS_OBJECT: bool = true;

    /// As JSON, the value that the inspector adds it with. `None` if it needs a file or another entity.
    const INITIAL: Option<&str> = Some("{}");

    /// As JSON, the keys that `of` omits while they have these values. The inspector shows them all the same.
    const OMITTED: &str = "{}";

    /// Leaves out the files and the entities that the component refers to.
    fn of(component: &Self::Component) -> Self;

    fn build(&self, media: &Media) -> Result<Self::Component>;

    /// Like `build`, for an entity that has the component already.
    fn rebuild(&self, _: &Revision<'_, Self::Component>) -> Result<Self::Component> {
        self.build(&Media::default())
    }

    /// Like `of`, with nothing left out. `None` keeps the component out of the file.
    fn saved(component: &Self::Component, _: &mut Saving<'_, '_>) -> Result<Option<Self>> {
        Ok(Some(Self::of(component)))
    }
}

/// The files that a scene's keys name, by their paths as they are written.
#[derive(Default)]
pub(super) struct Media {
    pub sounds: HashMap<String, Sound>,
    pub textures: HashMap<String, Texture>,
}

/// An edit of a component.
pub(super) struct Revision<'a, T> {
    pub own: &'a T,
    /// What loading the edited keys would give. It has the files that they name.
    pub fresh: &'a T,
    pub change: Change<'a>,
}

/// The entity that is being saved, and what names the things that it refers to.
pub(super) struct Saving<'a, 'f> {
    pub entity: EntityRef<'a>,
    /// For a part of a model, the part as the model's file has it.
    pub original: Option<EntityRef<'a>>,
    pub files: &'a mut MediaFiles<'f>,
    pub audio: &'a Audio,
    pub reference_to: &'a dyn Fn(Entity) -> Option<Reference>,
}

impl Saving<'_, '_> {
    /// The keys of the entity's component, unless its model gives the same. Refuses what would not load.
    pub fn keys<K: ComponentKeys>(&mut self) -> Result<Option<Box<K>>> {
        let Some(own) = self.entity.get::<&K::Component>() else { return Ok(None) };
        let text = |component: &K::Component| serde_json::to_string(&K::of(component)).ok();
        let original = self.original.and_then(|it| text(&*it.get::<&K::Component>()?));
        if original.is_some() && original == text(&own) {
            return Ok(None);
        }
        let Some(keys) = K::saved(&own, self)? else { return Ok(None) };
        keys.rebuild(&Revision {
            own: &*own,
            fresh: &*own,
            change: Change { old: None, new: None },
        })?;
        Ok(Some(Box::new(keys)))
    }
}

/// Reads one key of an entity.
pub(super) fn read<'de, K: ComponentKeys, D: Deserializer<'de>>(
    input: D,
) -> Result<Option<Box<K>>, D::Error> {
    if K::IS_OBJECT {
        Ok(Option::deserialize(input)?.map(|Object(keys)| Box::new(keys)))
    } else {
        Option::deserialize(input)
    }
}
