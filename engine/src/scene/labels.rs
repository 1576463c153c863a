//! Components that tell one entity from the next.

use crate::color::Color;

/// What an entity is called in a scene file or a model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name(pub String);

/// A colour of this entity alone, which multiplies its material's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tint(pub Color);
