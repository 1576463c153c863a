//! Scene, model and image files, in and out.

pub(crate) mod file;
mod image;
mod model;

pub use model::*;
