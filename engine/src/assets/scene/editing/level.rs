//! The keys of an entity or of the environment, as values that can be read and set.

use hecs::{Entity, EntityBuilder, World};
use serde_json::{Value, json};

use super::super::codec::Codec;
use super::super::document::Document;
use super::super::live::Scenes;
use super::super::places::Places;
use super::super::{environment_merge, save};
use crate::error::Result;
use crate::scene::Environment;

/// What an editor changes. Wherever a subject is an `Option<Entity>`, `None` is the environment.
pub(crate) struct Level<'a> {
    pub world: &'a mut World,
    pub environment: &'a mut Environment,
    pub scenes: &'a mut Scenes,
}

/// A component, or a setting of the environment.
pub(crate) struct Key {
    /// The keys that lead to it in a file.
    pub path: Vec<String>,
    /// `None` if the subject lacks it.
    pub value: Option<Value>,
    /// What it starts as, if it can be added and removed.
    pub initial: Option<Value>,
}

impl Level<'_> {
    pub fn keys(&self, subject: Option<Entity>) -> Vec<Key> {
        let Some(entity) = subject else { return self.environment_keys() };
        let Ok(entity) = self.world.entity(entity) else { return Vec::new() };
        Vec::from_iter(self.scenes.components.codecs().map(|(key, codec)| Key {
            path: key.path().map(String::from).collect(),
            value: (codec.show)(entity),
            initial: codec.initial.and_then(|text| serde_json::from_str(text).ok()),
        }))
    }

    fn environment_keys(&self) -> Vec<Key> {
        let mut values = save::environment_keys(self.environment).unwrap_or_default();
        values.remove("version");
        let optional = [
            ("ambient_occlusion", json!({"radius": 0.5, "strength": 1})),
            ("fog", json!({"color": "#808890", "start": 10, "end": 60})),
            ("sky", json!({"zenith": "#4070c0", "horizon": "#c0d0e0", "ground": "#404038"})),
        ];
        let optional = optional.map(|(name, initial)| Key {
            path: vec![name.into()],
            value: values.remove(name),
            initial: Some(initial),
        });
        let plain = |(name, value)| Key { path: vec![name], value: Some(value), initial: None };
        values.into_iter().map(plain).chain(optional).collect()
    }

    /// The key that a path leads to, or into.
    pub(super) fn key(&self, subject: Option<Entity>, path: &[String]) -> Result<Key> {
        let key = self.keys(subject).into_iter().find(|key| path.starts_with(&key.path));
        key.ok_or_else(|| format!("there is no key {:?} to change", path.join(".")).into())
    }

    /// Sets or removes the value at a path, and returns the one that was there. A failure changes nothing.
    pub(super) fn set(
        &mut self,
        subject: Option<Entity>,
        path: &[String],
        value: Option<Value>,
    ) -> Result<Option<Value>> {
        let mut key = self.key(subject, path)?;
        let old = match path[key.path.len()..].split_last() {
            None => std::mem::replace(&mut key.value, value),
            Some((field, above)) => {
                let object = key.value.as_mut().and_then(|whole| {
                    above.iter().try_fold(whole, |it, name| it.get_mut(name))?.as_object_mut()
                });
                let object = object.ok_or("the component is gone")?;
                match value {
                    Some(value) => object.insert(field.clone(), value),
                    None => object.remove(field),
                }
            }
        };
        match subject.zip(self.codec(&key.path)) {
            Some((entity, codec)) => (codec.set)(self.world, entity, key.value.as_ref())?,
            None => self.set_environment(&key.path[0], key.value)?,
        }
        Ok(old)
    }

    /// A copy of the component at a path, with the files that its keys cannot name.
    pub(super) fn snapshot(&self, entity: Entity, path: &[String]) -> Option<EntityBuilder> {
        let mut copy = EntityBuilder::new();
        (self.codec(path)?.copy)(self.world.entity(entity).ok()?, &mut copy);
        Some(copy)
    }

    fn codec(&self, path: &[String]) -> Option<Codec> {
        let mut codecs = self.scenes.components.codecs();
        codecs.find(|(key, _)| key.path().eq(path)).map(|(_, codec)| codec)
    }

    /// It goes by way of a file's text, so that it is checked and merged as an edit of a file is.
    fn set_environment(&mut self, name: &str, value: Option<Value>) -> Result {
        let read = |keys: &serde_json::Map<String, Value>| {
            let text = Value::from(keys.clone()).to_string();
            let document = Document::parse(&text)?;
            document.environment(&Places::new(""), |_| Err("it is set only in a file".into()))
        };
        let mut keys = save::environment_keys(self.environment)?;
        let old = read(&keys)?;
        keys.insert(name.to_owned(), value.unwrap_or_default());
        environment_merge::merge(self.environment, &old, &read(&keys)?);
        Ok(())
    }
}
