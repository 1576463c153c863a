//! What the registry knows of one key of an entity: how to show it, set it, merge it and copy it.

use hecs::{Component, Entity, EntityBuilder, EntityRef, World};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::component_keys::{ComponentKeys, Media, Revision};
use super::diff::Change;
use crate::assets::json;
use crate::error::Result;

#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "inspector"), allow(dead_code, reason = "reloading only merges"))]
pub(super) struct Codec {
    /// The key's value, if the entity has one that can be written.
    pub show: fn(EntityRef<'_>) -> Option<Value>,
    /// Gives the key a value, or with `None` takes it away. A failure changes nothing.
    pub set: fn(&mut World, Entity, Option<&Value>) -> Result,
    /// Applies an edit of a file.
    pub merge: fn(&mut Merge<'_>, Change<'_>),
    pub copy: fn(EntityRef<'_>, &mut EntityBuilder),
    /// As JSON, the value that the inspector adds the key with, if it can be added.
    pub initial: Option<&'static str>,
}

/// The entity whose entry has been edited.
pub(super) struct Merge<'a> {
    pub world: &'a mut World,
    pub entity: Entity,
    /// The components that loading the edited entry would give.
    pub fresh: &'a EntityBuilder,
}

impl Codec {
    pub const fn of<K: ComponentKeys>() -> Self {
        Self {
            show: |entity| show::<K>(&*entity.get::<&K::Component>()?),
            initial: K::INITIAL,
            set: set::<K>,
            merge: merge::<K>,
            ..Self::opaque::<K::Component>()
        }
    }

    /// For a component that a file only names, such as a mesh.
    pub const fn opaque<T: Component + Clone>() -> Self {
        Self {
            show: |_| None,
            initial: None,
            set: |_, _, _| Err("it can be changed only in its file".into()),
            merge: |merge, _| merge.replace::<T>(),
            copy: |entity, builder| _ = entity.get::<&T>().map(|own| builder.add(T::clone(&own))),
        }
    }

    /// For a component that an entity has when its key is `WHEN`.
    pub const fn flag<T: Component + Clone + Default, const WHEN: bool>() -> Self {
        Self {
            show: |entity| Some((entity.has::<T>() == WHEN).into()),
            set: |world, entity, value| {
                let is_present = value.map(from_value::<bool>).transpose()? == Some(WHEN);
                put(world, entity, is_present.then(T::default));
                Ok(())
            },
            merge: |merge, change| match change.new.and_then(Value::as_bool) {
                // A model may give its part one, which the key takes away.
                Some(value) if value != WHEN => put::<T>(merge.world, merge.entity, None),
                _ => merge.replace::<T>(),
            },
            ..Self::opaque::<T>()
        }
    }
}

impl Merge<'_> {
    fn replace<T: Component + Clone>(&mut self) {
        put(self.world, self.entity, self.fresh.get::<&T>().cloned());
    }
}

/// It goes by way of text, because `serde_json::to_value` would turn an `f32` of 0.1 into 0.10000000149.
pub(super) fn to_value(keys: &impl Serialize) -> Option<Value> {
    serde_json::from_str(&serde_json::to_string(keys).ok()?).ok()
}

/// This goes by way of text too, so that no type's reader is compiled a second time, for a `Value`.
pub(super) fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T> {
    serde_json::from_str(&value.to_string()).map_err(|error| json::cause(&error))
}

pub(super) fn put<T: Component>(world: &mut World, entity: Entity, component: Option<T>) {
    match component {
        Some(component) => _ = world.insert(entity, EntityBuilder::new().add(component).build()),
        None => _ = world.remove_one::<T>(entity),
    }
}

fn show<K: ComponentKeys>(component: &K::Component) -> Option<Value> {
    to_value(&K::of(component)).map(|keys| with_omitted(keys, K::OMITTED))
}

/// Adds the keys of the JSON object `omitted` that are missing.
fn with_omitted(mut keys: Value, omitted: &str) -> Value {
    if let (Value::Object(keys), Ok(Value::Object(mut all))) = (&mut keys, omitted.parse()) {
        all.append(keys);
        *keys = all;
    }
    keys
}

fn set<K: ComponentKeys>(world: &mut World, entity: Entity, value: Option<&Value>) -> Result {
    let build = |keys: K| {
        let Ok(own) = world.get::<&K::Component>(entity) else {
            return keys.build(&Media::default());
        };
        let old = show::<K>(&own);
        keys.rebuild(&Revision {
            own: &*own,
            fresh: &*own,
            change: Change { old: old.as_ref(), new: value },
        })
    };
    let component = value.map(|value| build(from_value(value)?)).transpose()?;
    put(world, entity, component);
    Ok(())
}

/// Changes only the fields whose keys have changed. If they make no sense together with the others, the
/// fresh component is taken.
fn merge<K: ComponentKeys>(merge: &mut Merge<'_>, change: Change<'_>) {
    let is_patch = K::IS_OBJECT && change.old.and(change.new).is_some();
    let Some(fresh) = merge.fresh.get::<&K::Component>().filter(|_| is_patch) else {
        return merge.replace::<K::Component>();
    };
    // One that the game has taken away stays away.
    let Ok(own) = merge.world.get::<&K::Component>(merge.entity) else { return };
    let keys =
        to_value(&K::of(&own)).and_then(|keys| from_value::<K>(&change.applied_to(keys)).ok());
    let merged = keys.and_then(|keys| keys.rebuild(&Revision { own: &*own, fresh, change }).ok());
    drop(own);
    put(merge.world, merge.entity, Some(merged.unwrap_or_else(|| fresh.clone())));
}
