//! The file in which players rebind a game's actions.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{backup, file, json};
use crate::error::{Error, Result, warn};
use crate::input::{Control, Controls, Input};
use crate::limits;

const VERSION: u32 = 1;
/// Finding a warning's line takes a pass over the text, so a file cannot have any number of them.
const MOST_WARNINGS: usize = 100;

impl Input {
    /// Rebinds the actions that a bindings file names, and leaves the rest as they are. Call it
    /// after the game has bound its own: an action that it does not have is skipped, with a
    /// warning on standard error. On an error nothing changes.
    pub fn load_bindings(&mut self, path: impl AsRef<Path>) -> Result {
        let path = path.as_ref();
        let bytes = file::read_within(path, "bytes in a bindings file", limits::BINDINGS_BYTES)?;
        let mut warnings = Vec::new();
        let bindings = json::text(&bytes).and_then(|text| parse(&text, self, &mut warnings));
        for (action, binding) in bindings.map_err(|error| error.at(path.display()))? {
            self.rebind(&action, binding);
        }
        warnings.into_iter().for_each(|warning| warn(warning.at(path.display())));
        Ok(())
    }

    /// Writes every action as a bindings file, one a line, for players to edit. If the old file has
    /// comments or does not load, a copy of it is kept, with a warning.
    pub fn save_bindings(&self, path: impl AsRef<Path>) -> Result {
        let quoted = |text: String| serde_json::Value::String(text).to_string();
        file::replace(path.as_ref(), |out| {
            let mut lines = Vec::new();
            for (action, binding) in self.bindings() {
                let mut controls = Vec::new();
                for text in binding.as_slice().iter().map(Control::to_string) {
                    // A scale of NaN would make a file that cannot be loaded.
                    text.parse::<Control>()?;
                    controls.push(quoted(text));
                }
                lines.push(format!("    {}: [{}]", quoted(action.into()), controls.join(", ")));
            }
            let loads = |old: &[u8]| {
                json::text(old).and_then(|text| parse(&text, self, &mut Vec::new())).is_ok()
            };
            backup::keep_if_precious(path.as_ref(), &loads)?;
            let actions = lines.join(",\n");
            writeln!(out, "{{\n  \"version\": {VERSION},\n  \"actions\": {{\n{actions}\n  }}\n}}")?;
            Ok(())
        })
    }
}

fn parse(
    text: &str,
    input: &Input,
    warnings: &mut Vec<Error>,
) -> Result<BTreeMap<String, Controls>> {
    let located = |error| json::located(&error, text);
    let json = Json(text);
    // A raw value is only skimmed, which reports some mistakes as others.
    serde_json::from_str::<serde_json::Value>(text).map_err(located)?;
    let top = json.entries(serde_json::from_str(text).map_err(located)?)?;
    // The version comes first, because a newer file may have keys that are unknown here.
    let (_, version) = top.get("version").ok_or("no \"version\"; a bindings file has version 1")?;
    if json.read::<f64>(version, "a version number")? != f64::from(VERSION) {
        return Err(json.error(version, format!("version {version}; this game reads {VERSION}")));
    }
    let mut bindings = BTreeMap::new();
    for (key, (name, actions)) in top.iter().filter(|(key, _)| *key != "version") {
        if key != "actions" {
            return Err(json.error(name, format!("unknown key {key:?}; expected \"actions\"")));
        }
        for (action, (name, controls)) in json.entries(actions)? {
            if input.binding(&action).is_some() {
                bindings.insert(action, json.binding(controls)?);
            } else if warnings.len() < MOST_WARNINGS {
                warnings.push(json.error(name, format!("the game has no action named {action:?}")));
            }
        }
    }
    Ok(bindings)
}

/// The whole text. Raw values are slices of it, so each knows its line.
struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    fn error(&self, at: &RawValue, cause: impl fmt::Display) -> Error {
        let line = 1 + self.0[..json::offset_of(at.get(), self.0)].matches('\n').count();
        Error::new(cause).at(format_args!("line {line}"))
    }

    fn read<T: Deserialize<'a>>(&self, value: &'a RawValue, expected: &str) -> Result<T> {
        T::deserialize(value).map_err(|_| self.error(value, format!("expected {expected}")))
    }

    /// An object's keys and values, by name.
    fn entries(
        &self,
        object: &'a RawValue,
    ) -> Result<BTreeMap<String, (&'a RawValue, &'a RawValue)>> {
        let pairs = object.deserialize_map(Pairs);
        let mut entries = BTreeMap::new();
        for (key, value) in pairs.map_err(|_| self.error(object, "expected an object in { }"))? {
            if entries.insert(self.read(key, "a name")?, (key, value)).is_some() {
                return Err(self.error(key, format!("{key} is given twice")));
            }
        }
        Ok(entries)
    }

    /// A list of controls, or one alone.
    fn binding(&self, value: &'a RawValue) -> Result<Controls> {
        let control = |value| {
            let text: String = self.read(value, "a control in quotes, such as \"Space\"")?;
            text.parse::<Control>().map_err(|cause| self.error(value, cause))
        };
        Vec::deserialize(value).unwrap_or_else(|_| vec![value]).into_iter().map(control).collect()
    }
}

/// Reads an object without dropping a repeated key, as a map would.
struct Pairs;

impl<'a> Visitor<'a> for Pairs {
    type Value = Vec<(&'a RawValue, &'a RawValue)>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
