//! The switches of the renderer, and what it counted.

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
}

impl Default for RenderSettings {
    fn default() -> Self {
        Self {
            view: ViewMode::Shaded,
            backface_culling: true,
            frustum_culling: true,
            occlusion_culling: true,
            freeze_culling: false,
        }
    }
}

/// What became of the entities that have a Transform and a Mesh, in one frame.
///
/// `drawn`, `frustum_culled` and `occlusion_culled` add up to all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// The triangles of all of them, before any culling.
    pub triangles: u64,
    /// Those whose triangles went to the rasterizer.
    pub drawn: u64,
    /// Those outside the view, or with no place in the world.
    pub frustum_culled: u64,
    /// Those inside the view but hidden.
    pub occlusion_culled: u64,
}
