//! glTF and OBJ files.

mod contents;
mod description;
mod gltf;
mod handle;
mod images;
mod instance;
mod obj;
mod parts;
mod sources;
mod update;
mod version;

pub use handle::Model;
pub use instance::ModelInstance;
pub(crate) use update::update_instances;
