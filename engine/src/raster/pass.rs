//! A render pass: one trip of the instances through culling and rasterizing, for a list of views.

use glam::Affine3;

use super::instances::{Instance, Instances};
use super::uniforms::ShaderGlobals;
use super::view::{View, ViewProjection};
use crate::simd::*;

/// Which kinds of culling are on.
#[derive(Clone, Copy)]
pub struct Culling {
    pub backface: bool,
    pub frustum: bool,
    pub occlusion: bool,
}

/// What is drawn, and from where: one view of a camera, or several of the shadow maps.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub instances: Instances<'a>,
    pub views: &'a [View],
    pub culling: Culling,
    /// By tile number, whether anything will read the tile. Empty if all are read.
    pub wanted: &'a [bool],
    /// A bit for each instance that may be drawn. Empty if all may.
    pub allowed: &'a [u8],
    /// Whether the views' targets hold depth alone.
    pub depth_only: bool,
    /// A bit for each layer that is drawn.
    pub layers: u32,
    pub globals: ShaderGlobals,
    /// The camera that the pass is for, even if its views are a light's.
    pub camera: &'a ViewProjection,
    /// Whether any instance is faded in these views.
    pub has_fades: bool,
    /// The width, in the view's pixels, that textures and shadows are made sharp for. It is under 1 where the
    /// picture is to be built up to a larger one.
    pub footprint: f32,
}

impl Pass<'_> {
    pub fn tile_count(&self) -> usize {
        self.views.last().map_or(0, |view| view.grid.end_tile())
    }

    pub fn view_of(&self, tile: usize) -> &View {
        &self.views[self.views.partition_point(|view| view.grid.end_tile() <= tile)]
    }
}

/// The model-view matrix of an instance, and which of its faces are drawn.
#[derive(Clone, Copy)]
pub struct ModelView {
    /// From the mesh's own space to eye space.
    pub matrix: Affine3,
    /// Whether the matrix turns right hands into left hands, and so reverses which way round front
    /// faces go on the screen.
    pub mirrored: bool,
    pub double_sided: bool,
}

/// Eight of [`ModelView`].
pub struct ModelViews<S: Simd> {
    pub matrices: Affines<S>,
    /// From the mesh's own axes to the world's, which is where lighting is worked out.
    pub world_axes: [Vec3s<S>; 3],
    pub mirrored: u64,
    pub double_sided: u64,
}

impl<S: Simd> ModelViews<S> {
    #[inline(never)]
    #[simd]
    pub fn new(simd: S, pass: &Pass<'_>, view: &View, instances: &[Instance<'_>; LANES]) -> Self {
        let world = Instance::matrices(simd, instances);
        // Asked of each matrix alone, where a scale of zero still gives exactly zero.
        let [x, y, z] = world.axes;
        let mirrored = z.dot(x.cross(y)).simd_lt(0.0).to_bitmask();
        let double_sided = bits_of(each!(lane in LANES => instances[lane].material().double_sided));
        Self {
            matrices: view.eye_matrices(&world),
            world_axes: world.axes,
            mirrored: if view.mirrors { mirrored ^ 0xff } else { mirrored },
            double_sided: if pass.culling.backface { double_sided } else { 0xff },
        }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> ModelView {
        ModelView {
            matrix: self.matrices.lane(lane),
            mirrored: self.mirrored >> lane & 1 == 1,
            double_sided: self.double_sided >> lane & 1 == 1,
        }
    }
}
