//! Scene files: loading, saving, and loading again when they change on disk.
//!
//! Loading has two phases, so that a bad file changes nothing: [`load`] reads and checks, and
//! [`plan`] spawns. [`save`] writes the same `*_keys` structs that loading reads. A model is saved
//! as a prefab with overrides: the path of its file, and only what the game has changed.
//!
//! An edit is planned as a load is. Then [`matching`] finds which entry was which, and [`merge`] applies
//! what has changed.

mod byte_colors;
mod components;
mod control_keys;
mod definitions;
mod diff;
mod document;
mod effect_keys;
mod entity_keys;
mod entity_merge;
mod entity_writer;
mod environment_keys;
mod environment_merge;
mod light_keys;
mod list;
mod live;
mod live_scene;
mod load;
mod matching;
mod material_keys;
mod media_files;
mod merge;
mod mesh_keys;
mod model_resolver;
mod parents;
mod paths;
mod physics_keys;
mod plan;
mod prefab;
mod reference;
mod save;
mod save_set;
mod sound_keys;
mod syntax;
mod values;

pub(crate) use control_keys::ViewerControl;
pub(crate) use live::Scenes;
pub(crate) use live_scene::{LoadedScene, SceneId};
pub(crate) use save::check_scene_name;
