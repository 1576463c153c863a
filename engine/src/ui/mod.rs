//! Menus and panels of immediate-mode widgets, after Muratori, "Immediate-mode graphical user interfaces"
//! (2005).
//!
//! In each frame a game calls for the [widgets] that it wants, and they make up a [page]. When the
//! frame ends, the page is [laid out](layout) and [painted](paint). The next frame's input is read
//! as [strokes], and the [navigator] turns those into edits of that page's widgets, which is the
//! page that the player saw. Each widget finds its edits when it is next called for.

mod bindings;
mod focus;
mod form;
mod layout;
mod mouse;
mod navigator;
mod page;
mod paint;
mod scroll;
mod state;
mod strokes;
mod text_field;
mod theme;
mod touch;
mod touch_control;
mod widgets;

pub use page::Menu;
pub use state::Ui;
pub use theme::{Skin, Theme};
pub use touch_control::TouchControl;
