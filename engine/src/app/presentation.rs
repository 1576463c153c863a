//! What the platform and the drawing of frames tell each other.

use crate::raster::Change;
use crate::render::AutomaticScale;

#[derive(Default)]
pub(crate) struct Presentation {
    /// Whether the pixels are a screen's, and not the app's own frame.
    pub is_on_screen: bool,
    pub automatic_scale: Option<AutomaticScale>,
    /// How much the last frame's world differed from the one before, and how much all its pixels did. Where
    /// that is nothing, they have not been touched.
    pub world_change: Change,
    pub change: Change,
    /// The fingerprint of the last frame's overlays and of where it went. It is taken only of a still world.
    pub(super) overlays: Option<u64>,
}

impl Presentation {
    /// Makes the next frame write all its pixels.
    pub fn forget_pixels(&mut self) {
        self.overlays = None;
    }
}
