//! The switches of the renderer, and what it counted.

use glam::UVec2;
use serde::{Deserialize, Serialize};

/// What a frame shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ViewMode {
    /// Lit and textured surfaces.
    #[default]
    Shaded,
    /// The edges of the visible triangles.
    Wireframe,
    /// View depth on a logarithmic scale, from white at the near plane to black at the far one.
    Depth,
}

/// How the scene is drawn. Unlike the [`Environment`](crate::Environment), this is not saved with it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderSettings {
    /// What a frame shows.
    pub view: ViewMode,
    /// Skips triangles that face away. Turning it off makes every material double-sided.
    pub backface_culling: bool,
    /// Skips entities outside the view. It never changes the picture.
    pub frustum_culling: bool,
    /// Skips entities behind others. It never changes the picture.
    pub occlusion_culling: bool,
    /// Keeps culling from where the camera stood when this was turned on, so that one can fly out
    /// and see what is dropped.
    pub freeze_culling: bool,
    /// Draws every tile in every frame, even where nothing has changed. It never changes the picture.
    pub full_redraw: bool,
    /// The player's choice of [`samples`](crate::Environment::samples), which counts in place of any scene's.
    pub samples: Option<u32>,
    /// The same for [`anisotropy`](crate::Environment::anisotropy).
    pub anisotropy: Option<u32>,
}

impl Default for RenderSettings {
    fn default() -> Self {
        Self {
            view: ViewMode::Shaded,
            backface_culling: true,
            frustum_culling: true,
            occlusion_culling: true,
            freeze_culling: false,
            full_redraw: false,
            samples: None,
            anisotropy: None,
        }
    }
}

/// Draws the world with fewer pixels than the frame has, and scales it up. The HUD stays sharp.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RenderScale {
    /// The share of the frame's width and height that is drawn, from 0.05 to 1. The default is 1.
    pub scale: f32,
    /// Blends neighbouring pixels, which is the default. Without it, each shows as a crisp square.
    pub smooth: bool,
    /// Builds each picture from the samples of earlier frames too, which is sharper than `smooth`. At a
    /// scale of 1 it is anti-aliasing. Each frame has one sample a pixel then, whatever the scene asks for.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub temporal: bool,
    /// Has [`App::run`](crate::App::run) move the scale between 0.25 and 1, to hold this many frames a
    /// second. A recording keeps the scale of each frame.
    ///
    /// With `None`, the default, a window at a scale of 1 holds 60 a second by itself, and leaves these
    /// fields as they are. With 0 nothing is held.
    pub target_rate: Option<f32>,
}

/// The temporal picture that a window has chosen by itself, to hold its frame rate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AutomaticScale {
    /// The shares of the frame's width and height that are drawn, and that those are built up to.
    pub drawn: f32,
    pub built: f32,
}

impl RenderScale {
    pub(crate) const SMALLEST: f32 = 0.05;

    /// The size that a view is drawn at.
    pub(crate) fn of(&self, size: UVec2) -> UVec2 {
        scaled(size, self.scale)
    }

    /// Whether it leaves a window to choose.
    pub(crate) fn is_automatic(&self) -> bool {
        self.target_rate.is_none() && self.scale >= 1.0
    }
}

pub(super) fn scaled(size: UVec2, scale: f32) -> UVec2 {
    let scale = if scale < 1.0 { scale.max(RenderScale::SMALLEST) } else { 1.0 };
    (size.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE)
}

impl Default for RenderScale {
    fn default() -> Self {
        Self { scale: 1.0, smooth: true, temporal: false, target_rate: None }
    }
}

/// What became of the entities that have a Transform and a Mesh or a Billboard, in one frame. Of several
/// cameras, [`Context::camera`](crate::Context::camera) counts.
///
/// `drawn`, `frustum_culled` and `occlusion_culled` add up to all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// The triangles of all of them, before any culling.
    pub triangles: u64,
    /// Those whose triangles went to the rasterizer.
    pub drawn: u64,
    /// Those outside the view, marked as hidden, on other layers, or with no place in the world.
    pub frustum_culled: u64,
    /// Those inside the view but behind others.
    pub occlusion_culled: u64,
}
