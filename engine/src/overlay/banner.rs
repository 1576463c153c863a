//! An error, shown over the running game.

use glam::Vec2;

use super::anchor::Anchor;
use super::hud::Hud;
use crate::color::Color;
use crate::error::Error;

const TEXT_SIZE: f32 = 15.0;

/// Adds the error along the bottom of a frame `width` wide, in as many lines as it takes.
pub(crate) fn show(hud: &mut Hud, error: &Error, width: u32) {
    hud.unstyled(|hud| {
        // The background's margin takes less than an em.
        let text = hud.text(Vec2::ZERO, error).wrap(width as f32 - TEXT_SIZE);
        text.size(TEXT_SIZE).anchor(Anchor::BottomLeft).background(Color::hex(0xa01818));
    });
}
