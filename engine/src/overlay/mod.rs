//! What is drawn over a finished frame: the HUD, gizmos and statistics.

mod anchor;
pub(crate) mod banner;
pub(crate) mod canvas;
mod depths;
mod font;
mod gizmos;
mod glyphs;
mod hud;
mod item;
mod scale;
mod shape;
mod sprite;
pub(crate) mod statistics;
mod text;

pub use anchor::Anchor;
pub(crate) use depths::Depths;
pub use font::Font;
pub(crate) use font::FontData;
pub use gizmos::Gizmos;
pub use hud::Hud;
pub use item::HudItem;
pub(crate) use scale::fitting_scale;
pub(crate) use text::ScaledFont;
