//! A game's own components, under the `components` key of an entity.

use std::any::TypeId;
use std::collections::BTreeMap;

use hecs::{Component, EntityBuilder, EntityRef};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};

use super::syntax::Named;
use crate::assets::json;
use crate::error::{Error, Result};

/// The component types that a game has registered, by their key in the file.
#[derive(Default)]
pub(super) struct Components(BTreeMap<String, Codec>);

struct Codec {
    kind: TypeId,
    read: fn(&RawValue, &mut EntityBuilder) -> serde_json::Result<()>,
    write: fn(EntityRef<'_>) -> Option<serde_json::Result<Box<RawValue>>>,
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
                self.0.insert(key.to_owned(), Codec { kind, read: read::<T>, write: write::<T> });
                Ok(())
            }
        }
    }

    pub fn read(&self, values: &Named<Box<RawValue>>, entity: &mut EntityBuilder) -> Result {
        for (key, value) in &values.0 {
            let unknown = || format!("no component is registered as {key:?}");
            let codec = self.0.get(key).ok_or_else(unknown)?;
            (codec.read)(value, entity).map_err(|error| failure(key, &error))?;
        }
        Ok(())
    }

    pub fn write(&self, entity: EntityRef<'_>) -> Result<Named<Box<RawValue>>> {
        let mut values = Named::default();
        for (key, codec) in &self.0 {
            if let Some(value) = (codec.write)(entity) {
                values.0.insert(key.clone(), value.map_err(|error| failure(key, &error))?);
            }
        }
        Ok(values)
    }
}

fn read<T: Component + DeserializeOwned>(
    value: &RawValue,
    entity: &mut EntityBuilder,
) -> serde_json::Result<()> {
    entity.add(serde_json::from_str::<T>(value.get())?);
    Ok(())
}

fn write<T: Component + Serialize + DeserializeOwned>(
    entity: EntityRef<'_>,
) -> Option<serde_json::Result<Box<RawValue>>> {
    // A NaN is written as `null`. Reading it back finds that before the old file is replaced.
    let checked = |value: Box<RawValue>| serde_json::from_str::<T>(value.get()).map(|_| value);
    Some(to_raw_value(&*entity.get::<&T>()?).and_then(checked))
}

fn failure(key: &str, error: &serde_json::Error) -> Error {
    json::cause(error).at(format_args!("component {key:?}"))
}
