//! The one rule by which the HUD, menus and on-screen controls grow and shrink with the frame.

use glam::{Vec2, vec2};

/// The room that a layout can count on. The width is that of a menu with its margins.
const ROOM: Vec2 = vec2(544.0, 720.0);
/// Text would become too small to read below this, so a smaller frame has less room instead.
const SMALLEST_SCALE: f32 = 0.7;

/// The frame's pixels to one unit of a layout.
pub(crate) fn fitting_scale(frame: Vec2) -> f32 {
    (frame / ROOM).min_element().max(SMALLEST_SCALE)
}
