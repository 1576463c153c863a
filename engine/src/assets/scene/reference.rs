//! How one entry of a scene file names another, or a part of a model.

use serde::{Serialize, Serializer};

use super::values::JsonValue;

/// An entity of the list, or a part of a model.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Reference {
    Index(u32),
    Name(String),
}

impl JsonValue for Reference {
    const EXPECTED: &'static str = "a name, or an index in the list counted from 0";

    fn from_number(number: f64) -> Option<Self> {
        u32::from_number(number).map(Self::Index)
    }

    fn from_text(name: &str) -> Option<Self> {
        Some(Self::Name(name.to_owned()))
    }

    fn write<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Index(index) => index.serialize(out),
            Self::Name(name) => name.serialize(out),
        }
    }
}
