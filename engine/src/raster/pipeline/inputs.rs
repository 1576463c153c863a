//! What a view is drawn from.

use glam::{IVec2, UVec2, Vec3};

use crate::error::warn_once;
use crate::limits;
use crate::raster::grid::{Grid, SUBPIXELS};
use crate::raster::instances::Instances;
use crate::raster::output::target::{Plane, Target};
use crate::raster::output::temporal::Jittered;
use crate::raster::pass::{Culling, Pass};
use crate::raster::uniforms::{Background, DrawMode, FrameUniforms, ShaderGlobals, ToneUniforms};
use crate::raster::view::{View, ViewProjection};

/// Its projections must be valid.
pub struct ViewInputs<'a> {
    pub instances: Instances<'a>,
    /// A bit for each layer that is drawn.
    pub layers: u32,
    pub time: f32,
    pub uniforms: FrameUniforms<'a>,
    pub projection: ViewProjection,
    /// If given, only what survives culling through this projection is drawn.
    pub culling_projection: Option<ViewProjection>,
    pub culling: Culling,
    pub multisampled: bool,
    /// Whether any instance is faded.
    pub has_fades: bool,
    /// Given if the picture is for temporal upscaling. It is not multisampled then.
    pub jittered: Option<Jittered>,
}

impl ViewInputs<'_> {
    /// The view into a picture of this size.
    pub(super) fn view(&self, size: UVec2) -> View {
        let size = size.as_ivec2();
        let axis = size * (SUBPIXELS / 2) + self.jittered.map_or(IVec2::ZERO, |it| it.offset);
        View::new(self.projection, Grid::of_pixels(size, self.multisampled), axis)
    }

    /// The uniforms, less what this view and this target do not show.
    pub(super) fn uniforms_for(&self, view: &View, target: &Target<'_>) -> FrameUniforms<'_> {
        let mut uniforms = self.uniforms;
        if target.has(Plane::Alpha) {
            uniforms.background = Background::Color(Vec3::ZERO);
        }
        if uniforms.mode != DrawMode::Shaded {
            uniforms = FrameUniforms {
                suns: &[],
                lamps: &[],
                particles: &[],
                ambient_occlusion: None,
                ..uniforms
            };
            uniforms.tone.bloom = 0.0;
        }
        if uniforms.mode == DrawMode::Depth {
            uniforms.tone = ToneUniforms::PLAIN;
        }
        let samples = view.grid.size.as_i64vec2().element_product() as u64;
        let needs_all_tiles = uniforms.tone.bloom > 0.0 || uniforms.ambient_occlusion.is_some();
        if needs_all_tiles && samples > limits::BLOOM_SAMPLES {
            warn_once!(
                "a view of {samples} samples gets no bloom or ambient occlusion; the limit is {}",
                limits::BLOOM_SAMPLES
            );
            uniforms.tone.bloom = 0.0;
            uniforms.ambient_occlusion = None;
        }
        uniforms
    }

    /// The pass that draws the `allowed` instances through one view.
    pub(super) fn pass<'a>(&'a self, view: &'a View, allowed: &'a [u8]) -> Pass<'a> {
        Pass {
            instances: self.instances,
            views: std::slice::from_ref(view),
            culling: self.culling,
            wanted: &[],
            allowed,
            depth_only: false,
            layers: self.layers,
            globals: ShaderGlobals { time: self.time, screen_size: view.grid.pixels().as_vec2() },
            camera: &view.projection,
            has_fades: self.has_fades,
            footprint: self.jittered.map_or(1.0, |it| it.footprint),
        }
    }

    /// Shows `cull` the pass through [`ViewInputs::culling_projection`], if there is one.
    pub(super) fn culling_pass<T>(
        &self,
        view: &View,
        cull: impl FnOnce(&Pass<'_>) -> T,
    ) -> Option<T> {
        let view = View::new(self.culling_projection?, view.grid, view.axis);
        Some(cull(&self.pass(&view, &[])))
    }
}
