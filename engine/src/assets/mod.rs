//! Scene, model, image and sound files, in and out.

mod backup;
mod bindings;
mod comments;
pub(crate) mod data_files;
pub(crate) mod file;
mod folders;
mod font;
mod foreign;
mod golden;
mod image;
pub(crate) mod json;
mod lossy_values;
mod model;
mod replacements;
mod saved_game;
mod scene;
mod screenshot;
mod sound;
mod table;
pub(crate) mod watched;

pub use folders::{asset_path, player_path};
pub(crate) use model::update_instances;
pub use model::{Model, ModelInstance};
pub(crate) use replacements::Replacements;
pub use saved_game::{load_json, save_json};
#[cfg(feature = "inspector")]
pub(crate) use scene::{Edit, Editor, Key, Level, print};
pub(crate) use scene::{LoadedScene, Reload, SceneId, Scenes, ViewerControl, check_scene_name};
pub use scene::{Prefab, PrefabInstance};
pub(crate) use sound::WavWriter;
