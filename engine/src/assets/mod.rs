//! Scene, model and image files, in and out.

mod bindings;
pub(crate) mod file;
mod font;
mod golden;
mod image;
mod model;
mod scene;

pub use model::*;
pub(crate) use scene::{Loaded, Scenes};
