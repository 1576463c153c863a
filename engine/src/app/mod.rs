//! Stages, systems, resources, events, time, options and statistics.

mod built_in;
mod cameras;
mod collisions;
mod command_line;
mod commands;
mod context;
mod drawing;
mod driver;
mod events;
mod explanation;
#[cfg(feature = "inspector")]
mod inspector;
mod interventions;
mod mistakes;
#[cfg(feature = "navigation")]
mod navigation;
mod opaque;
mod options;
mod presentation;
pub(crate) mod recording;
mod resources;
mod scenes;
mod schedule;
mod statistics;
mod statistics_file;
mod stepping;
mod time;
mod timer;
mod trace_file;
mod tweaks;
mod viewer;

pub use command_line::Flag;
pub use commands::Commands;
pub use context::{Context, WindowSettings};
pub(crate) use driver::AnyApp;
pub use events::Events;
#[cfg(feature = "inspector")]
pub use inspector::Inspector;
pub use options::Options;
pub use resources::Resources;
pub use scenes::Reloaded;
pub use schedule::{Stage, SystemResult};
pub use stepping::App;
pub use time::Time;
pub use timer::Timer;
