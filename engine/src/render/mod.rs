//! The render system: each entity with a Transform and a Mesh becomes an instance for the pipeline.

mod lights;
pub(crate) mod renderer;
mod settings;

pub use settings::{Counts, RenderSettings, ViewMode};
