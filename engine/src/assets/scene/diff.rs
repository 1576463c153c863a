//! What an edit has changed in the text of a scene file.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// The parts of a file that are compared one by one, each still as text.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Outline<'a> {
    #[serde(borrow)]
    pub meshes: BTreeMap<String, &'a RawValue>,
    #[serde(borrow)]
    pub materials: BTreeMap<String, &'a RawValue>,
    #[serde(borrow)]
    pub entities: Vec<&'a RawValue>,
}

impl<'a> Outline<'a> {
    /// Of a broken file it is empty. Loading says what is wrong with it.
    pub fn of(text: &'a str) -> Self {
        serde_json::from_str(text).unwrap_or_default()
    }
}

/// Whether two texts mean the same, however they are laid out.
pub(super) fn is_same(one: &RawValue, other: &RawValue) -> bool {
    one.get() == other.get() || keys(one) == keys(other)
}

/// The keys of an entry, in one form for all ways of writing them. A key that is `null` is not there.
pub(super) fn keys(entry: &RawValue) -> Map<String, Value> {
    let mut keys: Map<String, Value> = serde_json::from_str(entry.get()).unwrap_or_default();
    keys.retain(|_, value| !value.is_null());
    keys.values_mut().for_each(normalize);
    if let Some(animation @ Value::String(_)) = keys.get_mut("animation") {
        *animation = Map::from_iter([("name".to_owned(), animation.take())]).into();
    }
    keys
}

/// Makes 1.0 the same as 1.
fn normalize(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(normalize),
        Value::Object(keys) => keys.values_mut().for_each(normalize),
        Value::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|&number| f64::from(number as i32) == number);
            *number = whole.map_or(number.clone(), |whole| (whole as i32).into());
        }
        _ => {}
    }
}

/// The value of a key before and after an edit, if it had one.
#[derive(Clone, Copy)]
pub(super) struct Change<'a> {
    pub old: Option<&'a Value>,
    pub new: Option<&'a Value>,
}

impl<'a> Change<'a> {
    pub fn is_real(self) -> bool {
        self.old != self.new
    }

    /// The change of one key of an object.
    pub fn within(self, key: &str) -> Self {
        Self {
            old: self.old.and_then(|old| old.get(key)),
            new: self.new.and_then(|new| new.get(key)),
        }
    }

    /// The keys of an object that were added, changed or removed.
    pub fn keys(self) -> impl Iterator<Item = &'a str> {
        let objects = [self.old, self.new].into_iter().flatten().filter_map(Value::as_object);
        let all = BTreeSet::from_iter(objects.flat_map(Map::keys).map(String::as_str));
        all.into_iter().filter(move |key| self.within(key).is_real())
    }

    /// Makes the same change to `own`, which may differ from the old value. Of an object, the keys that
    /// have not changed stay as they are.
    pub fn applied_to(self, own: Value) -> Value {
        let (Some(Value::Object(_)), Some(Value::Object(_)), Value::Object(mut own)) =
            (self.old, self.new, own)
        else {
            return self.new.cloned().unwrap_or_default();
        };
        for key in self.keys() {
            let change = self.within(key);
            let value = own.remove(key).unwrap_or_default();
            if change.new.is_some() {
                own.insert(key.to_owned(), change.applied_to(value));
            }
        }
        own.into()
    }
}
