//! A game's own components, under the `components` key of an entity.

use std::any::TypeId;
use std::collections::BTreeMap;

use hecs::{Component, Entity, EntityBuilder, EntityRef, World};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};

use super::diff::Change;
use super::syntax::Named;
use crate::assets::json;
use crate::error::{Error, Result};

/// The component types that a game has registered, by their key in the file.
#[derive(Clone, Default)]
pub(super) struct Components(BTreeMap<String, Codec>);

#[derive(Clone)]
struct Codec {
    kind: TypeId,
    read: fn(&RawValue, &mut EntityBuilder) -> Result,
    write: fn(EntityRef<'_>) -> Option<Result<Box<RawValue>>>,
    remove: fn(&mut World, Entity),
}

impl Components {
    /// Refuses a key or a type that already has another partner.
    pub fn register<T: Component + Serialize + DeserializeOwned>(&mut self, key: &str) -> Result {
        let kind = TypeId::of::<T>();
        match self.0.iter().find(|(known, codec)| (*known == key) != (codec.kind == kind)) {
            Some((known, _)) if known == key => {
                Err(format!("another component is already registered as {key:?}").into())
            }
            Some((known, _)) => {
                Err(format!("{} is already registered as {known:?}", std::any::type_name::<T>())
                    .into())
            }
            None => {
                let remove = |world: &mut World, entity| _ = world.remove_one::<T>(entity);
                let codec = Codec { kind, read: read::<T>, write: write::<T>, remove };
                self.0.insert(key.to_owned(), codec);
                Ok(())
            }
        }
    }

    pub fn read(&self, values: &Named<Box<RawValue>>, entity: &mut EntityBuilder) -> Result {
        for (key, value) in &values.0 {
            let unknown = || format!("no component is registered as {key:?}");
            let codec = self.0.get(key).ok_or_else(unknown)?;
            (codec.read)(value, entity).map_err(at_component(key))?;
        }
        Ok(())
    }

    pub fn write(&self, entity: EntityRef<'_>) -> Result<Named<Box<RawValue>>> {
        let mut values = Named::default();
        for (key, codec) in &self.0 {
            if let Some(value) = (codec.write)(entity) {
                values.0.insert(key.clone(), value.map_err(at_component(key))?);
            }
        }
        Ok(values)
    }

    /// Applies an edit of an entry's `components` to its entity. Fields that the edit has left alone keep
    /// the values that the game has given them.
    pub fn merge(&self, change: Change<'_>, world: &mut World, entity: Entity) {
        for (key, codec) in &self.0 {
            let change = change.within(key);
            if !change.is_real() {
                continue;
            }
            let Some(new) = change.new else {
                (codec.remove)(world, entity);
                continue;
            };
            let own = world.entity(entity).ok().and_then(codec.write);
            if own.is_none() && change.old.is_some() {
                // The game has taken it away.
                continue;
            }
            let own = own.and_then(|own| serde_json::from_str(own.ok()?.get()).ok());
            let merged = own.map(|own| change.applied_to(own));
            let mut builder = EntityBuilder::new();
            let mut read =
                |value| to_raw_value(value).is_ok_and(|it| (codec.read)(&it, &mut builder).is_ok());
            if merged.as_ref().is_some_and(&mut read) || read(new) {
                _ = world.insert(entity, builder.build());
            }
        }
    }
}

fn read<T: Component + DeserializeOwned>(text: &RawValue, entity: &mut EntityBuilder) -> Result {
    let component: T = serde_json::from_str(text.get()).map_err(|error| json::cause(&error))?;
    entity.add(component);
    Ok(())
}

fn write<T: Component + Serialize + DeserializeOwned>(
    entity: EntityRef<'_>,
) -> Option<Result<Box<RawValue>>> {
    let component = entity.get::<&T>()?;
    let text = to_raw_value(&*component).map_err(|error| json::cause(&error));
    Some(text.and_then(|text| json::check_round_trip(&*component, text.get()).map(|()| text)))
}

fn at_component(key: &str) -> impl Fn(Error) -> Error {
    move |error| error.at(format_args!("component {key:?}"))
}
