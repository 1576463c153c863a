//! One trip of the instances through gathering and visibility.

use glam::{Affine3, Mat3};

use super::instances::{Instance, Instances};
use super::view::View;

/// Which kinds of culling are on.
#[derive(Clone, Copy)]
pub(crate) struct Culling {
    pub backface: bool,
    pub frustum: bool,
    pub occlusion: bool,
}

/// What is drawn, and from where: the camera's one view, or the sun's several.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub instances: Instances<'a>,
    pub views: &'a [View],
    pub culling: Culling,
    /// By tile number, whether anything will read the tile. Empty if all are read.
    pub wanted: &'a [bool],
    /// A bit for each instance that may be drawn. Empty if all may.
    pub allowed: &'a [u8],
}

impl Pass<'_> {
    pub fn tile_count(&self) -> usize {
        self.views.last().map_or(0, |view| view.grid.end_tile())
    }

    pub fn view_of(&self, tile: usize) -> &View {
        &self.views[self.views.partition_point(|view| view.grid.end_tile() <= tile)]
    }
}

/// An instance as one view sees it.
#[derive(Clone, Copy)]
pub(super) struct Pose {
    /// From the mesh's own space to eye space.
    pub matrix: Affine3,
    /// From the mesh's own axes to the world's, which is where lighting is worked out.
    pub world_axes: Mat3,
    /// Whether the matrix turns right hands into left hands, and so reverses which way round front
    /// faces go on the screen.
    pub mirrored: bool,
    pub double_sided: bool,
}

impl Pose {
    #[inline(always)]
    pub fn new(pass: &Pass<'_>, view: &View, instance: Instance<'_>) -> Self {
        let world = instance.matrix();
        Self {
            matrix: view.eye_matrix(&world),
            world_axes: world.matrix3,
            // Asked of each matrix alone, where a scale of zero still gives exactly zero.
            mirrored: (world.matrix3.determinant() < 0.0) != view.mirrors,
            double_sided: instance.surface().double_sided || !pass.culling.backface,
        }
    }
}
