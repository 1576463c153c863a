//! The render system: it turns a world into views, instances and particles for the pipeline.

mod billboards;
mod columns;
mod compositor;
mod displacement;
mod frame_data;
mod inheritance;
mod lights;
pub(crate) mod renderer;
mod settings;
pub(crate) mod subject;
mod tree_materials;
mod uniforms;
mod view_drawer;
mod visibility;

pub use frame_data::FrameData;
pub(crate) use settings::AutomaticScale;
pub use settings::{Counts, RenderScale, RenderSettings, ViewMode};
