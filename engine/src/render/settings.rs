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
    /// Has [`App::run`](crate::App::run) move the scale between 0.25 and 1, to hold this many frames a
    /// second. A recording keeps the scale of each frame.
    pub target_rate: Option<f32>,
}

impl RenderScale {
    pub(crate) const SMALLEST: f32 = 0.05;

    /// The size that a view is drawn at.
    pub(crate) fn of(&self, size: UVec2) -> UVec2 {
        let scale = if self.scale < 1.0 { self.scale.max(Self::SMALLEST) } else { 1.0 };
        (size.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE)
    }
}

impl Default for RenderScale {
    fn default() -> Self {
        Self { scale: 1.0, smooth: true, target_rate: None }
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
