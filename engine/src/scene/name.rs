//! What an entity is called.

/// What an entity is called in a scene file or a model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name(pub String);
