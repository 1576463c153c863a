//! An error, shown over the running game.

use glam::Vec2;

use super::hud::{Anchor, Hud};
use crate::color::Color;
use crate::error::Error;

const TEXT_SIZE: f32 = 15.0;

/// Adds the error along the bottom of a frame `width` wide, in as many lines as it takes.
pub(crate) fn show(hud: &mut Hud, error: &Error, width: u32) {
    hud.unstyled(|hud| {
        // The built-in font's letters are all as wide, and the background's margin takes two.
        let columns = (width as f32 / hud.measure("m", TEXT_SIZE).x - 2.0).max(1.0) as usize;
        let letters = Vec::from_iter(error.to_string().chars());
        let lines = Vec::from_iter(letters.chunks(columns).map(String::from_iter));
        let text = hud.text(Vec2::ZERO, lines.join("\n"));
        text.size(TEXT_SIZE).anchor(Anchor::BottomLeft).background(Color::hex(0xa01818));
    });
}
