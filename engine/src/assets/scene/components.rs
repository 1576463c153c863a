//! The registry: every key of an entity that stands for a component, built in or the game's own.

use std::any::TypeId;
use std::collections::BTreeMap;

use hecs::{Component, EntityBuilder, EntityRef};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::codec::{Codec, Merge, from_value, put, to_value};
use super::control_keys::ViewerControl;
use super::diff::Change;
use super::entity_keys::TABLE;
use super::row_keys::ROW;
use super::syntax::Named;
use crate::assets::json;
use crate::error::{Error, Result};
use crate::input::FlyControl;

/// The key of an entity that holds the game's own components.
pub(super) const GAMES_OWN: &str = "components";

/// The component types that a game has registered, by their key under [`GAMES_OWN`].
#[derive(Clone, Default)]
pub(super) struct Components(BTreeMap<String, Registered>);

/// Where in an entry a component's value is.
#[derive(Clone, Copy)]
pub(super) struct ComponentKey<'a> {
    group: Option<&'a str>,
    pub name: &'a str,
}

impl<'a> ComponentKey<'a> {
    pub fn path(self) -> impl Iterator<Item = &'a str> {
        self.group.into_iter().chain([self.name])
    }
}

#[derive(Clone)]
struct Registered {
    kind: TypeId,
    read: fn(&RawValue, &mut EntityBuilder) -> Result,
    write: fn(EntityRef<'_>) -> Option<Result<Box<RawValue>>>,
    codec: Codec,
}

impl Components {
    /// Refuses a key or a type that already has another partner.
    pub fn register<T: Component + Serialize + DeserializeOwned>(&mut self, key: &str) -> Result {
        let codec = Codec {
            show: |entity| to_value(&*entity.get::<&T>()?),
            set: |world, entity, value| {
                put(world, entity, value.map(from_value::<T>).transpose()?);
                Ok(())
            },
            merge: merge::<T>,
            // A struct with no fields is written as `null`.
            initial: Some(if size_of::<T>() == 0 && from_value::<T>(&Value::Null).is_ok() {
                "null"
            } else {
                "{}"
            }),
            copy: |entity, builder| _ = write::<T>(entity).map(|text| read::<T>(&text?, builder)),
        };
        let new = Registered { kind: TypeId::of::<T>(), read: read::<T>, write: write::<T>, codec };
        self.add(key, std::any::type_name::<T>(), new)
    }

    fn add(&mut self, key: &str, type_name: &str, new: Registered) -> Result {
        match self.0.iter().find(|(known, it)| (*known == key) != (it.kind == new.kind)) {
            Some((known, _)) if known == key => {
                Err(format!("another component is already registered as {key:?}").into())
            }
            Some((known, _)) => {
                Err(format!("{type_name} is already registered as {known:?}").into())
            }
            None => {
                self.0.insert(key.to_owned(), new);
                Ok(())
            }
        }
    }

    /// Every component's key and codec.
    pub fn codecs(&self) -> impl Iterator<Item = (ComponentKey<'_>, Codec)> {
        let built_in = ROW
            .iter()
            .chain(TABLE)
            .map(|&(name, codec)| (ComponentKey { group: None, name }, codec));
        let registered = self
            .0
            .iter()
            .map(|(name, it)| (ComponentKey { group: Some(GAMES_OWN), name }, it.codec));
        built_in.chain(registered)
    }

    pub fn read(&self, values: &Named<Box<RawValue>>, entity: &mut EntityBuilder) -> Result {
        for (key, value) in &values.0 {
            let unknown = || format!("no component is registered as {key:?}");
            let registered = self.0.get(key).ok_or_else(unknown)?;
            (registered.read)(value, entity).map_err(at_component(key))?;
        }
        Ok(())
    }

    pub fn write(&self, entity: EntityRef<'_>) -> Result<Named<Box<RawValue>>> {
        let mut values = Named::default();
        for (key, registered) in &self.0 {
            if let Some(value) = (registered.write)(entity) {
                values.0.insert(key.clone(), value.map_err(at_component(key))?);
            }
        }
        Ok(values)
    }

    /// Applies an edit of an entry to its entity's components. Fields that the edit has left alone keep the
    /// values that the game has given them.
    pub fn merge(&self, merge: &mut Merge<'_>, change: Change<'_>) {
        let has_new_control = change.keys().any(|key| key.ends_with("_control"));
        if has_new_control && merge.world.remove_one::<ViewerControl>(merge.entity).is_ok() {
            put::<FlyControl>(merge.world, merge.entity, None);
        }
        for (key, codec) in self.codecs() {
            let change = key.path().fold(change, Change::within);
            if change.is_real() {
                (codec.merge)(merge, change);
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

fn merge<T: Component + Serialize + DeserializeOwned>(merge: &mut Merge<'_>, change: Change<'_>) {
    let Some(new) = change.new else { return put::<T>(merge.world, merge.entity, None) };
    let own = merge.world.get::<&T>(merge.entity).map(|own| to_value(&*own));
    if own.is_err() && change.old.is_some() {
        // The game has taken it away.
        return;
    }
    let merged = own.ok().flatten().and_then(|own| from_value::<T>(&change.applied_to(own)).ok());
    if let Some(component) = merged.or_else(|| from_value(new).ok()) {
        put(merge.world, merge.entity, Some(component));
    }
}

fn at_component(key: &str) -> impl Fn(Error) -> Error {
    move |error| error.at(format_args!("component {key:?}"))
}

#[cfg(test)]
mod tests {
    use super::super::entity_keys::EntityKeys;
    use super::*;

    #[test]
    fn every_key_of_an_entity_is_in_the_registry_or_about_other_entities() {
        let others =
            ["parent", "part", "model", "model_lights", "solid", "animation", "scene", GAMES_OWN];
        // serde's refusal of an unknown key lists the known ones.
        let refusal =
            serde_json::from_str::<EntityKeys<'_>>(r#"{"?": 0}"#).err().unwrap().to_string();
        let keys = Vec::from_iter(refusal.split('`').skip(3).step_by(2));
        assert!(keys.contains(&"name") && keys.contains(&GAMES_OWN), "{refusal}");
        for key in keys {
            let is_known = Components::default().codecs().any(|(known, _)| known.name == key);
            assert!(is_known || others.contains(&key), "{key}");
        }
    }
}
