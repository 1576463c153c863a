//! Triangle setup one triangle at a time, whatever its size and wherever its corners are.

use glam::{IVec2, Vec2};

use super::assemble::{eye_corners, facing, need_no_clipping};
use super::clip::clip;
use super::triangle::Triangle;
use super::viewport::TileViewport;
use crate::mesh::meshlets::Packet;
use crate::raster::grid::SUBPIXELS;
use crate::raster::pass::ModelView;
use crate::raster::view::{GUARD_BAND, ScreenVertices, View};
use crate::simd::*;

/// A generous bound on the rounding of a few products, relative to their size.
const ROUNDING: f32 = 1e-6;

/// A triangle of a packet, or one part of it if it was clipped.
#[derive(Clone, Copy)]
pub struct SetUpTriangle {
    pub triangle: Triangle,
    pub id: i32,
}

/// A corner on the screen, as [`View::project`] gives it.
#[derive(Clone, Copy)]
pub struct Corner {
    pub position: IVec2,
    pub inv_depth: f32,
}

impl Corner {
    #[inline(always)]
    fn of<S: Simd>(vertices: &ScreenVertices<S>, lane: usize) -> Self {
        let position = IVec2::new(vertices.x[lane], vertices.y[lane]);
        Self { position, inv_depth: vertices.inv_depth[lane] }
    }
}

/// Adds to `list` what the `chosen` triangles of a packet leave in the tile, with IDs from `first_id`.
/// Returns a bit for each of them that is seen from behind.
#[inline(never)]
#[simd]
pub fn set_up_singly<S: Simd>(
    simd: S,
    viewport: &TileViewport<'_>,
    model_view: &ModelView,
    packet: &Packet,
    chosen: u64,
    first_id: i32,
    list: &mut Vec<SetUpTriangle>,
) -> u64 {
    let view = viewport.view;
    let eye = eye_corners(simd, model_view, packet);
    let chosen = chosen & !miss_tile(viewport, &eye).to_bitmask();
    if chosen == 0 {
        return 0;
    }
    let snapped = each!(corner in 3 => view.project(eye[corner]));
    let unclipped = need_no_clipping(view, &eye, &snapped).to_bitmask();
    let mut back = 0;
    for lane in set_bits(chosen).map(|lane| lane % LANES) {
        let mut add = |corners: [Corner; 3]| {
            let area = double_area(&corners);
            let facing = facing(area > 0, area == 0, model_view.mirrored, model_view.double_sided);
            if facing.is_drawn
                && let Some(triangle) = set_up(viewport, corners)
            {
                list.push(SetUpTriangle { triangle, id: first_id + lane as i32 });
                back |= u64::from(facing.is_back) << lane;
            }
        };
        if unclipped >> lane & 1 == 1 {
            add(each!(k in 3 => Corner::of(&snapped[k], lane)));
            continue;
        }
        let polygon = clip(view, each!(k in 3 => eye[k].lane(lane)));
        let mut fan = view.project(Vec3s::from_lanes(simd, polygon.corners));
        let limit = (GUARD_BAND as i32 + 2) * SUBPIXELS;
        fan.x = fan.x.max(View::SNAP_ZERO - limit).min(View::SNAP_ZERO + limit);
        fan.y = fan.y.max(View::SNAP_ZERO - limit).min(View::SNAP_ZERO + limit);
        for last in 2..polygon.count {
            add(each!(k in 3 => Corner::of(&fan, [0, last - 1, last][k])));
        }
    }
    back
}

/// Trivial rejection before clipping. It works in homogeneous coordinates about the tile's centre, which
/// also hold for corners behind the eye.
#[inline(always)]
fn miss_tile<S: Simd>(viewport: &TileViewport<'_>, eye: &[Vec3s<S>; 3]) -> Mask<S> {
    let view = viewport.view;
    let half = viewport.pixel_size().as_vec2() / 2.0;
    let center = viewport.first_pixel - 0.5 + half;
    let corners = each!(k in 3 => {
        let w = view.perspective_or_one(eye[k].z);
        let [x, y] = each!(axis in 2 => eye[k].axis(axis) * view.projection.focal - w * center[axis]);
        Vec3s::new([x, y, w])
    });
    let is_behind = eye[0].z.at_least(eye[1].z).at_least(eye[2].z).simd_lt(view.projection.near);
    // The margin is far more than snapping can move an edge.
    let half = half + 1.0;
    is_behind | lie_outside(&corners, half) | edges_reject(&corners, half)
}

/// Whether all three corners are beyond one and the same side of a rectangle. That the edges miss it
/// would prove nothing, since the triangle might cover it.
#[inline(always)]
fn lie_outside<S: Simd>(corners: &[Vec3s<S>; 3], half: Vec2) -> Mask<S> {
    let [across, down] = each!(axis in 2 => {
        let reach = each!(k in 3 => corners[k].z * half[axis]);
        let before = each!(k in 3 => corners[k].axis(axis).simd_lt(-reach[k]));
        let after = each!(k in 3 => corners[k].axis(axis).simd_gt(reach[k]));
        (before[0] & before[1] & before[2]) | (after[0] & after[1] & after[2])
    });
    across | down
}

/// Whether a rectangle is wholly to the left of one edge and wholly to the right of another, as most
/// tiles in the box of a long diagonal triangle are.
#[inline(always)]
fn edges_reject<S: Simd>(corners: &[Vec3s<S>; 3], half: Vec2) -> Mask<S> {
    let mut left = Mask::splat(corners[0].x.simd, false);
    let mut right = left;
    each!(k in 3 => {
        let from = corners[k];
        let to = corners[(k + 1) % 3];
        let edge = from.cross(to);
        let sizes = each!(end in 2 => [from, to][end].abs().along(glam::Vec3::new(1.0, 1.0, half.max_element())));
        let reach = edge.x.abs() * half.x + edge.y.abs() * half.y + sizes[0] * sizes[1] * ROUNDING;
        left |= edge.z.simd_lt(-reach);
        right |= edge.z.simd_gt(reach);
    });
    left & right
}

/// Twice a triangle's area; positive if it goes clockwise on the screen.
fn double_area([a, b, c]: &[Corner; 3]) -> i64 {
    (b.position - a.position).as_i64vec2().perp_dot((c.position - a.position).as_i64vec2())
}

/// Sets up a triangle that has an area, whichever way round it goes. `None` if it misses the tile.
pub fn set_up(viewport: &TileViewport<'_>, mut corners: [Corner; 3]) -> Option<Triangle> {
    if double_area(&corners) < 0 {
        corners.swap(1, 2);
    }
    Triangle::new(viewport, corners.map(|it| it.position), corners.map(|it| it.inv_depth))
}
