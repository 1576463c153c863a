//! The coordinates of one map, for the loops that take a triangle at a time.

use glam::{Affine2, IVec2, Vec2, Vec3};

use super::addressing::Addressing;
use super::barycentrics::{Barycentrics, Plane};
use super::mip_level::{Detail, TexCoords};
use super::triangles::packet_uvs;
use crate::mesh::MeshData;
use crate::simd::*;

/// The planes of `1 / w`, and of u and v over `w` after a map's transform.
#[derive(Clone, Copy)]
pub struct UvPlanes<S: Simd> {
    pub inv_w: Plane<S>,
    uv: [Plane<S>; 2],
}

/// u and v at the corners of a mesh's packet, after a map's transform.
#[inline(always)]
pub fn corner_uvs<S: Simd>(
    simd: S,
    mesh: &MeshData,
    packet: usize,
    map: &Addressing,
) -> [[F32s<S>; 3]; 2] {
    let corners = packet_uvs(mesh, packet, map.uv_set as u32);
    let [u, v] =
        each!(k in 2 => each!(corner in 3 => F32s::load_array_ref(simd, &corners[corner][k])));
    let Affine2 { matrix2, translation } = map.transform;
    each!(k in 2 => each!(corner in 3 => u[corner] * matrix2.x_axis[k] + v[corner] * matrix2.y_axis[k] + translation[k]))
}

impl<S: Simd> UvPlanes<S> {
    /// For each triangle of a packet, given its [`corner_uvs`].
    #[inline(always)]
    pub fn new(barycentrics: &Barycentrics<S>, uvs: [[F32s<S>; 3]; 2]) -> Self {
        Self { inv_w: barycentrics.inv_w, uv: each!(k in 2 => barycentrics.plane(uvs[k])) }
    }

    /// Those of the triangle in one lane, in all of them. They count pixels from `origin`.
    #[inline(always)]
    pub fn of_triangle(&self, lane: usize, origin: IVec2) -> Self {
        Self {
            inv_w: self.inv_w.of_triangle(lane, origin),
            uv: each!(k in 2 => self.uv[k].of_triangle(lane, origin)),
        }
    }

    #[inline(always)]
    pub fn at(&self, pixels: [F32s<S>; 2]) -> TexCoords<S> {
        TexCoords::interpolate(&self.uv, &self.inv_w, pixels, 1.0 / self.inv_w.at(pixels))
    }

    /// For one triangle, where each of four `directions` has a dot product with its UVs of at most `reach`.
    #[inline(always)]
    pub fn half_planes(&self, directions: [Vec2; 4], reach: [f32; 4]) -> [Vec3; 4] {
        let [inv_w, u, v] = each!(k in 3 => [self.inv_w, self.uv[0], self.uv[1]][k].0.lane(0));
        each!(k in 4 => inv_w * reach[k] - u * directions[k].x - v * directions[k].y)
    }

    /// The one level of detail of a `box_size` of pixels from the origin, in a texture of this `size`: that at
    /// its centre, in the first lane. `None` if the level at a corner is further from it than `tolerance`.
    #[inline(always)]
    pub fn even_detail(&self, box_size: IVec2, size: Vec2, tolerance: f32) -> Option<Detail<S>> {
        const SPREAD: [[f32; LANES]; 2] =
            [[0.5, 0.0, 1.0, 0.0, 1.0, 0.5, 0.5, 0.5], [0.5, 0.0, 0.0, 1.0, 1.0, 0.5, 0.5, 0.5]];
        let simd = self.inv_w.0.x.simd;
        let pixels =
            each!(axis in 2 => F32s::load_array(simd, SPREAD[axis]) * (box_size[axis] - 1) as f32);
        let detail = self.at(pixels).detail(size);
        // Perspective can be so strong that a corner of the box is behind the eye.
        let is_even =
            self.inv_w.at(pixels).simd_gt(0.0) & (detail.0 - detail.0[0]).abs().simd_le(tolerance);
        is_even.all_true().then_some(detail)
    }
}
