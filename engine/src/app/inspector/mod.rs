//! The inspector: panels and handles with which to look into a running game, and change it.
//!
//! It stands between the devices and the game, with an input, widgets and a HUD of its own. Before each
//! frame it takes its turn, and the game sees only the events that it passes on and the edits that it
//! makes. A recording keeps just those, and so replays without it.

mod devices;
mod fields;
mod free_camera;
mod handles;
mod marks;
mod panels;
mod state;
mod tree;

pub use state::Inspector;
