//! A sun's shadow map, a clipmap: Tanner, Migdal and Jones, "The Clipmap: A Virtual Mipmap" (1998).
//!
//! Its layers surround the camera, each with texels twice as large as the last. A point uses the layer
//! whose texels are about a pixel wide at its depth.
//!
//! A layer's texels are counted from a *pivot* near the camera, which is snapped to a coarse grid of the
//! world. While the camera moves within a cell, texels stay where they are, so shadows do not shimmer
//! and pages can be kept. When the sun moves, texels turn about the pivot, so they barely move in view.

use glam::{Affine3, IVec2, Mat3, Vec2, Vec3};

use super::projection::{Layer, MapPoints, PITCH, ShadowProjection, TexelSize, inside_layer};
use crate::raster::geometry::viewport::ViewPoints;
use crate::raster::view::{View, ViewProjection};
use crate::simd::*;

/// From the nearest texel size to the furthest, more than f32 depths can tell apart.
const MOST_LAYERS: usize = 32;
/// No point is more than this many texels from the camera, which keeps a layer within the guard band.
const REACH: f32 = 4096.0;

pub struct Clipmap {
    /// From the world's axes to the sun's eye space.
    rotation: Mat3,
    /// How many times finer the texels are down the map than across it.
    squeeze: f32,
    texel_size: TexelSize,
    /// The first layer's texels are two to this power wide.
    first_power: i32,
    last_layer: i32,
    first_page: f32,
    /// Pages across and down a layer.
    size: Vec2,
    /// For each layer: the camera's position in pages from its corner, the pages in a unit of the
    /// world, and the camera's depth from its pivot.
    cameras: [Row; MOST_LAYERS],
}

/// How the layers follow the camera's pixels.
struct Sharpness {
    texel_size: TexelSize,
    /// No point in view is more than this many of its texels from the camera.
    radius: f32,
}

impl Sharpness {
    /// Texels are as fine as pixels, unless that would put a point more than `reach` of them away.
    fn new(view: &View, pixels: TexelSize, reach: f32) -> Self {
        let corner = view.corners[1].length();
        let stretch = Affines::splat(baseline(), &Affine3::from_mat3(view.to_world)).stretch()[0];
        let TexelSize { mut per_depth, mut least } = pixels;
        let mut radius = reach;
        if view.projection.perspective {
            let distance_per_depth = Vec2::new(1.0, corner).length() * stretch;
            per_depth = per_depth.max(distance_per_depth / reach);
            least = least.max(per_depth * view.projection.near);
            radius = (distance_per_depth / per_depth).min(reach);
        } else {
            per_depth = 2.0 * stretch / reach;
            least = least.max(per_depth * corner);
        }
        Self { texel_size: TexelSize { per_depth, least: least.clamp(1e-15, 1e15) }, radius }
    }
}

/// A low sun draws texels out along the ground, so they are made this many times finer in that direction.
fn squeeze(toward: Vec3) -> f32 {
    match toward.y.abs() {
        ..0.13 => 4.0,
        ..0.26 => 2.0,
        _ => 1.0,
    }
}

impl Clipmap {
    /// Adds the map's layers to `layers`.
    pub fn new(view: &View, pixels: TexelSize, toward: Vec3, layers: &mut Vec<Layer>) -> Self {
        let camera = &view.projection;
        let squeeze = squeeze(toward);
        let across = toward.cross(if toward.y.abs() > 0.9 { Vec3::Z } else { Vec3::Y }).normalize();
        let rotation = Mat3::from_cols(across, across.cross(toward) * squeeze, -toward).transpose();

        let Sharpness { texel_size, radius } = Sharpness::new(view, pixels, REACH / squeeze);
        let furthest = camera.far.abs().max(camera.near.abs());
        let largest = (furthest * texel_size.per_depth).max(texel_size.least).min(1e18);
        let first_power = ceil_log2(floats(baseline(), texel_size.least))[0];
        let last_power =
            ceil_log2(floats(baseline(), largest))[0].min(first_power + MOST_LAYERS as i32 - 1);
        let half_size = (Vec2::new(1.0, squeeze) * radius).as_ivec2() / PITCH + 2;
        let size: IVec2 = 2 * half_size + 1;

        let first_page = Layer::end_of(layers) as f32;
        let mut cameras = [Row::default(); MOST_LAYERS];
        for (row, power) in cameras.iter_mut().zip(first_power..=last_power) {
            let texel = libm::ldexpf(1.0, power);
            let page = texel * PITCH as f32;
            let cell = texel * (1 << (radius as u32).max(512).ilog2()) as f32;
            let pivot = (camera.position / cell).round() * cell;
            let pivot = if pivot.is_finite() { pivot } else { camera.position };
            let eye = rotation * (camera.position - pivot);
            let corner = (eye.truncate() / page).floor().as_ivec2() - half_size;
            let from_corner = eye.truncate() / page - corner.as_vec2();
            *row = [from_corner.x, from_corner.y, 1.0 / page, eye.z];
            let projection = ViewProjection {
                rotation,
                position: pivot,
                perspective: false,
                focal: 1.0 / texel,
                near: f32::MIN,
                far: 1e30,
            };
            layers.push(Layer { projection, corner, size, first_page: Layer::end_of(layers) });
        }
        let last_layer = last_power - first_power;
        Self {
            rotation,
            squeeze,
            texel_size,
            first_power,
            last_layer,
            first_page,
            size: size.as_vec2(),
            cameras,
        }
    }
}

impl ShadowProjection for Clipmap {
    const REACHES_EVERYWHERE: bool = true;

    #[inline(always)]
    fn reaches<S: Simd>(&self, _: Vec3s<S>, margin: F32s<S>) -> Mask<S> {
        Mask::splat(margin.simd, true)
    }

    #[inline(always)]
    fn locate<S: Simd>(&self, ViewPoints { position, depth }: ViewPoints<S>) -> MapPoints<S> {
        let simd = depth.simd;
        let layer = (ceil_log2(self.texel_size.at(depth)) - self.first_power).min(self.last_layer);
        let [camera_x, camera_y, pages_per_unit, camera_depth] = gather_rows(&self.cameras, layer);
        let point = position.transformed(&self.rotation);
        let density = pages_per_unit * PITCH as f32;
        MapPoints {
            first_page: layer.to_float::<F32s<S>>() * self.size.element_product() + self.first_page,
            layer_width: floats(simd, self.size.x),
            position: each!(k in 2 => {
                let position = point.axis(k) * pages_per_unit + [camera_x, camera_y][k];
                inside_layer(position, floats(simd, self.size[k]))
            }),
            inv_depth: -(point.z + camera_depth),
            height_scale: density,
            density,
        }
    }

    #[inline(always)]
    fn slopes<S: Simd>(&self, _: Vec3s<S>, normal: Vec3s<S>) -> Vec3s<S> {
        let turned = normal.transformed(&self.rotation);
        Vec3s { y: turned.y * (1.0 / (self.squeeze * self.squeeze)), ..turned }
    }
}
