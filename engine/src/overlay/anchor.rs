//! The nine points that things on the screen are placed by.

use glam::Vec2;

/// A corner, the middle of a side, or the centre: of the frame, or of something on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Anchor {
    #[default]
    TopLeft,
    Top,
    TopRight,
    Left,
    Center,
    Right,
    BottomLeft,
    Bottom,
    BottomRight,
}

impl Anchor {
    /// How far across and down it is, from 0 to 1.
    pub(crate) fn fraction(self) -> Vec2 {
        Vec2::new(f32::from(self as u8 % 3), f32::from(self as u8 / 3)) / 2.0
    }
}
