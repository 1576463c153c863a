//! What is drawn over a finished frame: the HUD, gizmos and statistics.

pub(crate) mod banner;
pub(crate) mod canvas;
mod font;
mod gizmos;
mod hud;
mod sprite;
pub(crate) mod statistics;
mod text;

pub use font::Font;
pub(crate) use font::FontData;
pub(crate) use gizmos::Depths;
pub use gizmos::Gizmos;
pub use hud::{Anchor, Hud, HudItem};
