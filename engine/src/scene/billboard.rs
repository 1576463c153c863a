//! Pictures that face the camera.

use glam::{UVec2, Vec2};

use crate::error::warn_once;
use crate::limits;

/// Draws an entity's [`Material`](crate::Material) on a rectangle that faces each camera. The entity
/// needs no mesh. A billboard casts no shadow, and rays pass through it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Billboard {
    /// Its width and height, which the entity's scale in X and Y multiplies.
    pub size: Vec2,
    /// The columns and rows of pictures in the texture. The default is one of each.
    pub sheet: [u32; 2],
    /// The picture that is shown, counted row by row. Past the last, it starts again.
    pub frame: u32,
    /// Turns only about the Y axis, as a tree should.
    pub upright: bool,
}

impl Billboard {
    /// A rectangle about the entity's origin.
    pub fn new(width: f32, height: f32) -> Self {
        Self { size: Vec2::new(width, height), sheet: [1, 1], frame: 0, upright: false }
    }

    /// Makes the texture a sprite sheet.
    #[must_use]
    pub fn with_sheet(self, columns: u32, rows: u32) -> Self {
        Self { sheet: [columns, rows], ..self }
    }

    /// Sets whether it stays upright.
    #[must_use]
    pub fn with_upright(self, upright: bool) -> Self {
        Self { upright, ..self }
    }
}

impl Default for Billboard {
    fn default() -> Self {
        Self::new(1.0, 1.0)
    }
}

/// A sprite sheet's columns and rows, within the limit.
pub(crate) fn valid_sheet(sheet: [u32; 2]) -> UVec2 {
    UVec2::from(sheet).clamp(UVec2::ONE, UVec2::splat(limits::SHEET_SIDE as u32))
}

/// Like [`valid_sheet`], with a warning if that is not what the game asked for.
pub(crate) fn drawn_sheet([columns, rows]: [u32; 2]) -> UVec2 {
    if u64::from(columns.max(rows)) > limits::SHEET_SIDE {
        warn_once!(
            "a sheet of {columns}x{rows} is cut down; the limit is {} a side",
            limits::SHEET_SIDE
        );
    }
    valid_sheet([columns, rows])
}
