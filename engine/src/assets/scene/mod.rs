//! Scene files: loading, saving, and loading again when they change on disk.
//!
//! Loading has two phases, so that a bad file changes nothing: [`load`] reads and checks a
//! [`plan`], and [`spawn`] carries it out. A [`prefab`] is a plan that is kept, and [`preload`] makes one in
//! the background. [`save`] writes the same `*_keys` structs that loading reads. A model is saved as the
//! path of its file, and only what the game has changed.
//!
//! An edit is planned as a load is. Then [`matching`] finds which entry was which, and [`merge`] applies
//! what has changed, through the registry in [`components`].

mod byte_colors;
mod camera_keys;
mod codec;
mod component_keys;
mod components;
mod control_keys;
mod definitions;
mod diff;
mod document;
#[cfg(feature = "inspector")]
mod editing;
mod effect_keys;
mod entity_keys;
mod entity_writer;
mod environment_keys;
mod environment_merge;
mod instance;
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
mod name_table;
mod parents;
mod paths;
mod physics_keys;
mod places;
mod plan;
mod prefab;
mod preload;
mod pristine;
mod reference;
mod row_keys;
mod save;
mod save_set;
mod sound_keys;
mod spawn;
mod syntax;
mod tween_keys;
mod values;

pub(crate) use control_keys::ViewerControl;
#[cfg(feature = "inspector")]
pub(crate) use editing::{Edit, Editor, Key, Level, print};
pub use instance::PrefabInstance;
pub(crate) use live::{Reload, Scenes};
pub(crate) use live_scene::{LoadedScene, SceneId};
pub use prefab::Prefab;
pub(crate) use save::check_scene_name;
