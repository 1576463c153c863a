//! The vertex stage, primitive assembly and back-face culling, for a packet of eight triangles. They
//! are those of the OpenGL specification, chapters "Programmable Vertex Processing" to "Fixed-Function
//! Primitive Assembly and Rasterization".

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::viewport::TileViewport;
use crate::mesh::meshlets::Packet;
use crate::raster::cull::bounds::Rects;
use crate::raster::grid::SUBPIXELS;
use crate::raster::pass::ModelView;
use crate::raster::view::{GUARD_BAND, ScreenVertices, View};
use crate::simd::*;

/// A triangle whose sides span fewer subpixels than this has edge functions that fit 32 bits, with
/// slopes that fit 16.
const SMALL: i32 = 127 * SUBPIXELS;

/// Eight triangles, sorted by what must happen to them next.
pub struct Assembled<S: Simd> {
    pub corners: [ScreenVertices<S>; 3],
    /// Those that are small, face the right way and have a sample of the tile in their box.
    pub small: Mask<S>,
    /// Those that need clipping or wide arithmetic before one can tell.
    pub large: Mask<S>,
    /// The small ones that are seen from behind.
    pub back: Mask<S>,
}

/// Takes a packet's triangles to the screen.
#[inline(always)]
pub fn assemble<S: Simd>(
    simd: S,
    viewport: &TileViewport<'_>,
    model_view: &ModelView,
    packet: &Packet,
) -> Assembled<S> {
    let eye = eye_corners(simd, model_view, packet);
    let corners = each!(corner in 3 => viewport.view.project(eye[corner]));
    let boxes = Boxes::around(&corners);
    let touching = boxes.touch(viewport);
    let fits = boxes.are_small();
    let snapped = need_no_clipping(viewport.view, &eye, &corners);
    let mirrored = Mask::splat(simd, model_view.mirrored);
    let facing = cull_back_faces(&corners, mirrored, Mask::splat(simd, model_view.double_sided));
    let small = snapped & touching & fits & facing.is_drawn;
    Assembled { corners, small, large: !snapped | (touching & !fits), back: small & facing.is_back }
}

/// The box around eight triangles.
pub struct Boxes<S: Simd> {
    pub low: [I32s<S>; 2],
    pub high: [I32s<S>; 2],
}

impl<S: Simd> Boxes<S> {
    #[inline(always)]
    pub fn around([a, b, c]: &[ScreenVertices<S>; 3]) -> Self {
        Self {
            low: [a.x.min(b.x).min(c.x), a.y.min(b.y).min(c.y)],
            high: [a.x.max(b.x).max(c.x), a.y.max(b.y).max(c.y)],
        }
    }

    /// The samples of the tile that may be inside.
    #[inline(always)]
    pub fn samples(&self, viewport: &TileViewport<'_>) -> Rects<S> {
        let TileViewport { origin, sample_bits, stagger, tile, .. } = *viewport;
        let round_up = (1 << sample_bits) - 1;
        let low = each!(axis in 2 => self.low[axis] - (origin[axis] + stagger - round_up));
        let high = each!(axis in 2 => self.high[axis] - (origin[axis] - stagger));
        Rects {
            first: each!(axis in 2 => (low[axis] >> sample_bits).max(0)),
            last: each!(axis in 2 => (high[axis] >> sample_bits).min(tile.size[axis] - 1)),
        }
    }

    /// Whether the boxes hold a sample of the tile.
    #[inline(always)]
    pub fn touch(&self, viewport: &TileViewport<'_>) -> Mask<S> {
        !self.samples(viewport).are_empty()
    }

    #[inline(always)]
    pub fn are_small(&self) -> Mask<S> {
        (self.high[0] - self.low[0]).max(self.high[1] - self.low[1]).simd_lt(SMALL)
    }

    /// Whether the boxes are within the guard band. Outside it, snapped coordinates mean nothing.
    #[inline(always)]
    pub fn are_guarded(&self) -> Mask<S> {
        let guard = GUARD_BAND as i32 * SUBPIXELS;
        self.low[0].min(self.low[1]).simd_gt(View::SNAP_ZERO - guard)
            & self.high[0].max(self.high[1]).simd_lt(View::SNAP_ZERO + guard)
    }
}

/// Twice the area of each triangle; positive if it goes clockwise on the screen.
#[inline(always)]
pub fn double_area<S: Simd>([a, b, c]: &[ScreenVertices<S>; 3]) -> I32s<S> {
    (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)
}

/// The corners of a packet in eye space.
#[inline(always)]
pub fn eye_corners<S: Simd>(simd: S, model_view: &ModelView, packet: &Packet) -> [Vec3s<S>; 3] {
    let matrix = Affines::splat(simd, &model_view.matrix);
    each!(corner in 3 => matrix.point(Vec3s::load(simd, &packet.corners[corner])))
}

/// Whether triangles can be snapped as they are, with no clipping.
#[inline(always)]
pub fn need_no_clipping<S: Simd>(
    view: &View,
    eye: &[Vec3s<S>; 3],
    corners: &[ScreenVertices<S>; 3],
) -> Mask<S> {
    eye[0].z.min(eye[1].z).min(eye[2].z).simd_ge(view.projection.near)
        & Boxes::around(corners).are_guarded()
}

/// What the back-face test says of one triangle, or of eight.
pub struct Facing<B> {
    pub is_drawn: B,
    pub is_back: B,
}

#[inline(always)]
pub fn cull_back_faces<S: Simd>(
    corners: &[ScreenVertices<S>; 3],
    mirrored: Mask<S>,
    double_sided: Mask<S>,
) -> Facing<Mask<S>> {
    let area = double_area(corners);
    facing(area.simd_gt(0), area.simd_eq(0), mirrored, double_sided)
}

/// The back-face test.
///
/// Facing is the sign of the area on the screen. A fixed view direction would be wrong under
/// perspective, and the unsnapped area could disagree with the edge functions.
#[inline(always)]
pub fn facing<B>(clockwise: B, has_no_area: B, mirrored: B, double_sided: B) -> Facing<B>
where
    B: Copy + Not<Output = B> + BitAnd<Output = B> + BitOr<Output = B> + BitXor<Output = B>,
{
    let is_back = clockwise ^ mirrored;
    Facing { is_drawn: !has_no_area & (double_sided | !is_back), is_back }
}
