//! Components that say where a camera's picture goes, and what is done to it on the way.

use glam::{UVec2, Vec2};

use crate::error::Result;
use crate::shader::PostEffect;
use crate::texture::Texture;

/// Makes a [`Camera`](crate::Camera) draw a rectangle of the frame, given in shares of the frame's sides.
///
/// Viewports are drawn in the order of their entities' ids, over the camera that fills the frame.
/// Edges are rounded to whole pixels, and kept inside the frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewport {
    /// From the frame's top left corner to its own.
    pub corner: Vec2,
    /// Its width and height.
    pub size: Vec2,
}

impl Viewport {
    /// The right half of the frame is `Viewport::new(0.5, 0.0, 0.5, 1.0)`.
    pub fn new(left: f32, top: f32, width: f32, height: f32) -> Self {
        Self { corner: Vec2::new(left, top), size: Vec2::new(width, height) }
    }

    /// Its first pixel and its size.
    pub(super) fn pixels(self, frame: UVec2) -> (UVec2, UVec2) {
        // The bias makes two edges that differ only by rounding, at half a pixel, fall the same way.
        let edge = |share: Vec2| (share * frame.as_vec2() + 0.51).as_uvec2().min(frame);
        (edge(self.corner), edge(self.corner + self.size).saturating_sub(edge(self.corner)))
    }
}

/// Makes a [`Camera`](crate::Camera) draw into a texture, which materials and the HUD can show.
///
/// Such cameras draw before the others, in the order of their entities' ids. One that sees its own
/// texture sees the last frame's picture there.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RenderTarget {
    /// What the camera draws. Its clones show the same picture.
    pub texture: Texture,
    /// Leaves the background out, so that the texture is clear wherever the camera sees nothing.
    pub transparent: bool,
}

impl RenderTarget {
    /// With a new, black texture. Fails if a side is zero or past the [limit](crate::limits).
    pub fn new(width: u32, height: u32) -> Result<Self> {
        Texture::check_size(width, height)?;
        let black = [0, 0, 0, 255].repeat(width as usize * height as usize);
        Texture::new(width, height, &black).map(|texture| Self { texture, transparent: false })
    }
}

/// What is done to a [`Camera`](crate::Camera)'s picture once it is drawn, in this order. The HUD comes later.
#[derive(Clone, Debug, Default)]
pub struct PostEffects(pub Vec<PostEffect>);
