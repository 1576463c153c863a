//! The marker of a model's entities.

/// Marks an entity that [`Model::spawn`](crate::Model::spawn) made. A saved scene leaves it to the model's file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ModelPart;
