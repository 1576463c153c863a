//! The view and projection transforms: from the world to the screen.
//!
//! *Eye space* has +X to the right, +Y down and view depth along +Z. The depth buffer holds *inverse
//! depth*, which grows towards the eye and is linear on the screen: `1 / depth` under perspective and
//! `-depth` without. Floats are densest near zero, which is where `1 / depth` needs them: Lapidous and
//! Jiao, "Optimal Depth Buffer for Low-Cost Graphics Hardware" (1999).

use glam::{Affine3, IVec2, Mat3, Vec2, Vec3};

use super::grid::{Grid, SUBPIXEL_BITS, SUBPIXELS};
use crate::simd::*;

/// Triangles are clipped this many pixels from the view's axis, far outside any frame. Within it,
/// edge functions fit 32 bits across a tile.
pub const GUARD_BAND: f32 = 12_288.0;

/// Adding this leaves a float with exactly [`SUBPIXEL_BITS`] bits after the point, so the addition
/// itself snaps to the nearest subpixel, and the float's bits count subpixels.
const SNAP: f32 = (3 << (22 - SUBPIXEL_BITS)) as f32;

/// Subpixels by which rounding and snapping may move a vertex, generously.
const SNAP_MARGIN: i32 = 4;

/// Where a view is seen from, and how it is projected.
#[derive(Clone, Copy, Debug)]
pub struct ViewProjection {
    /// Turns the world's axes into eye space.
    pub rotation: Mat3,
    pub position: Vec3,
    pub perspective: bool,
    /// The focal length: the pixels that one world unit covers, at view depth 1.
    pub focal: f32,
    pub near: f32,
    pub far: f32,
}

impl ViewProjection {
    /// Whether anything can be seen through it.
    pub fn is_valid(&self) -> bool {
        let nearest = if self.perspective { 1e-18 } else { f32::MIN };
        let placed = self.rotation.is_finite() && self.position.is_finite();
        placed && (1e-18..1e18).contains(&self.focal) && (nearest..self.far).contains(&self.near)
    }
}

/// A projection, and the grid of samples that it is drawn into.
#[derive(Clone, Copy)]
pub struct View {
    pub projection: ViewProjection,
    pub grid: Grid,
    /// Where the view's axis meets the grid, in subpixels from its top left corner.
    pub axis: IVec2,
    /// The most that [`ViewProjection::rotation`] lengthens a vector: 1, unless the camera is sheared.
    pub stretch: f32,
    /// Whether [`ViewProjection::rotation`] turns right hands into left hands.
    pub mirrors: bool,
    /// The grid's top left and bottom right corners, in eye space at depth 1.
    pub corners: [Vec2; 2],
    /// Across and down: how far sideways a sphere of radius 1 may be from the frustum and touch it.
    pub reach: Vec2,
    /// The focal length in samples.
    pub sample_focal: f32,
    /// Where the view's axis is among the samples, less and plus a margin for their stagger and for
    /// snapping.
    pub centers: [Vec2; 2],
    /// The inverse of [`ViewProjection::rotation`].
    pub to_world: Mat3,
}

/// Eight points on the screen.
#[derive(Clone, Copy)]
pub struct ScreenVertices<S: Simd> {
    /// Subpixels from the view's axis, plus [`View::SNAP_ZERO`].
    pub x: I32s<S>,
    pub y: I32s<S>,
    pub inv_depth: F32s<S>,
}

impl View {
    /// What [`View::project`] gives for a point on the view's axis.
    pub const SNAP_ZERO: i32 = SNAP.to_bits() as i32;

    pub fn new(projection: ViewProjection, grid: Grid, axis: IVec2) -> Self {
        let stretch =
            Affines::splat(baseline(), &Affine3::from_mat3(projection.rotation)).stretch()[0];
        let corner = |at: IVec2| {
            ((at << grid.sample_bits()) - axis).as_vec2() / (SUBPIXELS as f32 * projection.focal)
        };
        let corners = [IVec2::ZERO, grid.size].map(corner);
        let mirrors = projection.rotation.determinant() < 0.0;
        let to_world = projection.rotation.inverse();
        let slope = if projection.perspective {
            corners[0].abs().max(corners[1].abs())
        } else {
            Vec2::ZERO
        };
        let reach = (slope * slope + 1.0).map(f32::sqrt);
        let margin = SNAP_MARGIN + grid.stagger();
        let pitch = (1 << grid.sample_bits()) as f32;
        let centers = [-margin, margin].map(|margin| (axis + margin).as_vec2() / pitch - 0.5);
        let sample_focal = projection.focal * (1 << grid.pixel_bits()) as f32;
        Self {
            projection,
            grid,
            axis,
            stretch,
            mirrors,
            corners,
            reach,
            sample_focal,
            centers,
            to_world,
        }
    }

    /// From a mesh's own space to eye space. The eye is subtracted first, which keeps what is near it
    /// precise in a large world.
    #[inline(always)]
    pub fn eye_matrices<S: Simd>(&self, world: &Affines<S>) -> Affines<S> {
        let ViewProjection { rotation, position, .. } = &self.projection;
        let offset = world.translation - Vec3s::splat(world.translation.x.simd, *position);
        Affines {
            axes: each!(k in 3 => world.axes[k].transformed(rotation)),
            translation: offset.transformed(rotation),
        }
    }

    /// Projects points of eye space, and snaps them to subpixels. Each vertex goes through this same
    /// arithmetic in every triangle and tile, which is what makes meshes watertight.
    #[inline(always)]
    pub fn project<S: Simd>(&self, eye: Vec3s<S>) -> ScreenVertices<S> {
        let inv_depth = self.inv_depths(eye.z);
        let scale = self.perspective_or_one(inv_depth) * self.projection.focal;
        ScreenVertices {
            x: (eye.x * scale + SNAP).bitcast(),
            y: (eye.y * scale + SNAP).bitcast(),
            inv_depth,
        }
    }

    /// Turns a depth into an inverse depth, or an inverse depth back into a depth.
    #[inline(always)]
    pub fn inv_depth(&self, depth: f32) -> f32 {
        if self.projection.perspective { 1.0 / depth } else { -depth }
    }

    /// [`View::inv_depth`], for eight.
    #[inline(always)]
    pub fn inv_depths<S: Simd>(&self, depth: F32s<S>) -> F32s<S> {
        if self.projection.perspective { 1.0 / depth } else { -depth }
    }

    /// The argument under perspective, and 1 without. Given a depth this is clip space's `w`, and
    /// given an inverse depth it is `1 / w`.
    #[inline(always)]
    pub fn perspective_or_one<S: Simd>(&self, by: F32s<S>) -> F32s<S> {
        if self.projection.perspective { by } else { floats(by.simd, 1.0) }
    }
}
