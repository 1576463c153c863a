//! Changing a running level through the registry, undoing that, and writing it into the scene files.
//!
//! The [`editor`] applies each edit to the world at once, and keeps it in its [`history`] with the
//! [`origin`] of its entity. [`saving`] makes the same edits to the text of those files, where
//! [`written`] keeps the comments and the layout.

mod duplicate;
mod editor;
mod history;
mod level;
mod origin;
mod saving;
mod written;

pub(crate) use editor::{Edit, Editor};
pub(crate) use level::{Key, Level};
pub(crate) use written::print;
