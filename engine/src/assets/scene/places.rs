//! Where in a scene file something is, for messages.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fmt::Display;

use serde_json::value::RawValue;

use super::diff::Outline;
use crate::assets::json;
use crate::error::Error;

/// Each method puts a line and a name in front of an error. The text is searched only once there is one.
pub(super) struct Places<'a> {
    text: &'a str,
    outline: OnceCell<Outline<'a>>,
    /// Where each line but the first starts.
    line_starts: OnceCell<Vec<usize>>,
}

impl<'a> Places<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, outline: OnceCell::new(), line_starts: OnceCell::new() }
    }

    /// The entry at `index` of the list.
    pub fn entity(&self, index: usize) -> impl Fn(Error) -> Error {
        move |error| {
            self.on(self.outline().entities.get(index), error, format_args!("entity {index}"))
        }
    }

    pub fn mesh(&self, name: &str, error: Error) -> Error {
        self.on(self.outline().meshes.get(name), error, format_args!("mesh {name:?}"))
    }

    pub fn material(&self, name: &str, error: Error) -> Error {
        self.on(self.outline().materials.get(name), error, format_args!("material {name:?}"))
    }

    /// A key of the top level. The error names it itself.
    pub fn key(&self, key: &'static str) -> impl Fn(Error) -> Error {
        move |error| {
            let keys: BTreeMap<String, &RawValue> =
                serde_json::from_str(self.text).unwrap_or_default();
            self.with_line(keys.get(key), error)
        }
    }

    fn outline(&self) -> &Outline<'a> {
        self.outline.get_or_init(|| Outline::of(self.text))
    }

    fn on(&self, value: Option<&&RawValue>, error: Error, name: impl Display) -> Error {
        self.with_line(value, error.at(name))
    }

    fn with_line(&self, value: Option<&&RawValue>, error: Error) -> Error {
        let Some(value) = value else { return error };
        let starts = || self.text.match_indices('\n').map(|(at, _)| at + 1).collect();
        let offset = json::offset_of(value.get(), self.text);
        let line =
            1 + self.line_starts.get_or_init(starts).partition_point(|&start| start <= offset);
        error.at(format_args!("line {line}"))
    }
}
