//! Perspective-correct barycentric coordinates, from homogeneous ones: Olano and Greer, "Triangle Scan
//! Conversion using 2D Homogeneous Coordinates" (1997).
//!
//! An attribute is not linear on the screen, but the attribute over `w` is, and so is `1 / w`. Their
//! quotient gives it back.

use glam::IVec2;

use crate::mesh::meshlets::{Attribute, Packet};
use crate::raster::geometry::assemble::{eye_corners, need_no_clipping};
use crate::raster::geometry::viewport::TileViewport;
use crate::raster::grid::SUBPIXELS;
use crate::raster::pass::ModelView;
use crate::simd::*;

/// For each lane, a value that is linear in the pixel's position within the tile: its change to the
/// right, its change downwards, and its value at the first pixel.
#[derive(Clone, Copy)]
pub struct Plane<S: Simd>(pub Vec3s<S>);

impl<S: Simd> Plane<S> {
    /// The plane of the triangle in one lane, in all of them. It counts pixels from `origin`.
    #[inline(always)]
    pub fn of_triangle(&self, lane: usize, origin: IVec2) -> Self {
        let simd = self.0.x.simd;
        let plane = Self(Vec3s::splat(simd, self.0.lane(lane)));
        Self(Vec3s {
            z: plane.at(each!(axis in 2 => ints(simd, origin[axis]).to_float())),
            ..plane.0
        })
    }

    #[inline(always)]
    pub fn at(&self, [x, y]: [F32s<S>; 2]) -> F32s<S> {
        self.0.x * x + (self.0.y * y + self.0.z)
    }

    /// The change with one pixel along an axis.
    #[inline(always)]
    pub fn slope(&self, axis: usize) -> F32s<S> {
        self.0.axis(axis)
    }
}

/// The barycentric coordinates of eight triangles.
pub struct Barycentrics<S: Simd> {
    /// `1 / w`, times [`Barycentrics::unit`].
    pub inv_w: Plane<S>,
    /// The second and the third corner's parts of that.
    pub weights: [Plane<S>; 2],
    pub depths: [F32s<S>; 3],
    /// Under perspective, depths are counted in this, which keeps their products from overflowing.
    pub unit: F32s<S>,
}

impl<S: Simd> Barycentrics<S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        viewport: &TileViewport<'_>,
        model_view: &ModelView,
        packet: &Packet,
    ) -> Self {
        let view = viewport.view;
        let eye = eye_corners(simd, model_view, packet);
        let snapped = each!(k in 3 => view.project(eye[k]));
        let unclipped = need_no_clipping(view, &eye, &snapped);
        let depths = each!(k in 3 => eye[k].z);
        let unit = Vec3s::new(depths).abs().max_element();
        let per_unit = 1.0 / unit;
        let origin = viewport.snapped_first_pixel();

        // Homogeneous coordinates also hold for corners behind the eye. Where the rasterizer used
        // snapped corners, so does this, and the weights agree with the coverage.
        let mut corners = each!(k in 3 => {
            let w = view.perspective_or_one(depths[k] * per_unit);
            let [x, y] = each!(axis in 2 => {
                let subpixels: F32s<S> = ([snapped[k].x, snapped[k].y][axis] - origin[axis]).to_float();
                subpixels * (1.0 / SUBPIXELS as f32) * w
            });
            Vec3s::new([x, y, w])
        });
        if !unclipped.all_true() {
            corners = each!(k in 3 => {
                let exact = eye[k] * (view.perspective_or_one(per_unit) * view.projection.focal);
                let [x, y] = each!(axis in 2 => exact.axis(axis) - corners[k].z * viewport.first_pixel[axis]);
                Vec3s::select(unclipped, corners[k], Vec3s::new([x, y, corners[k].z]))
            });
        }
        let [a, b, c] = corners;
        let ab = b - a;
        let ac = c - a;
        let normal = ab.cross(ac);
        let scale = 1.0 / a.dot(normal);
        let weights = [Plane(ac.cross(a) * scale), Plane(a.cross(ab) * scale)];
        Self { inv_w: Plane(normal * scale), weights, depths, unit }
    }

    /// The plane of a value over `w`, given the value at the corners.
    #[inline(always)]
    pub fn plane(&self, [a, b, c]: [F32s<S>; 3]) -> Plane<S> {
        Plane(self.inv_w.0 * a + self.weights[0].0 * (b - a) + self.weights[1].0 * (c - a))
    }

    #[inline(always)]
    pub fn planes(&self, [a, b, c]: [Vec3s<S>; 3]) -> [Plane<S>; 3] {
        each!(k in 3 => self.plane([a.axis(k), b.axis(k), c.axis(k)]))
    }

    #[inline(always)]
    pub fn plane_of<const AXES: usize>(
        &self,
        corners: &[Attribute<AXES>; 3],
        axis: usize,
    ) -> Plane<S> {
        self.plane(each!(k in 3 => F32s::load_array_ref(self.unit.simd, &corners[k][axis])))
    }

    /// In the middle of each triangle, the square of how far a direction turns from one pixel to the next.
    #[inline(always)]
    pub fn variance(
        &self,
        planes: &[Plane<S>; 3],
        [a, b, c]: [Vec3s<S>; 3],
        perspective: bool,
    ) -> F32s<S> {
        let third = floats(self.unit.simd, 1.0 / 3.0);
        let middle = (a + b + c) * third;
        let [across, down] = each!(axis in 2 => {
            Vec3s::new(each!(k in 3 => planes[k].slope(axis))) - middle * self.inv_w.slope(axis)
        });
        let depth = (self.depths[0] + self.depths[1] + self.depths[2]) * third;
        let w = if perspective { depth / self.unit } else { floats(depth.simd, 1.0) };
        (across.dot(across) + down.dot(down)) * (w * w) / a.dot(a)
    }
}

/// Centroid sampling. With several samples a pixel's centre can lie outside its triangle, where UVs
/// would run into the next cell of an atlas. Such a pixel is shaded at one of its `samples` instead.
#[inline(always)]
pub fn centroid<S: Simd>(
    inv_w: &Plane<S>,
    weights: &[Plane<S>; 2],
    center: [F32s<S>; 2],
    samples: [F32s<S>; 2],
) -> [F32s<S>; 2] {
    /// Keeps out a centre that only rounding puts inside.
    const MARGIN: f32 = 1e-5;
    let whole = inv_w.at(center);
    let [b, c] = each!(k in 2 => weights[k].at(center));
    let inside = b.at_most(c).at_most(whole - b - c).simd_gt(whole * MARGIN);
    each!(axis in 2 => inside.select(center[axis], samples[axis]))
}
