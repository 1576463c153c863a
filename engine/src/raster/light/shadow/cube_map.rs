//! The shadow map of a lamp: a cube map, six square views that see all around. Greene, "Environment
//! Mapping and Other Applications of World Projections" (1986).
//!
//! There are several cubes, each twice as sharp as the last, and each of their faces is a layer. A point
//! uses the cube whose texels are about a pixel wide there. A spot light simply never requests the pages
//! outside its cone.

use glam::{IVec2, Mat3, Vec3};

use super::projection::{Layer, MapPoints, PITCH, ShadowProjection, TexelSize, inside_layer};
use crate::raster::geometry::viewport::ViewPoints;
use crate::raster::light::lists::VisibleLamp;
use crate::raster::uniforms::Lamp;
use crate::raster::view::ViewProjection;
use crate::simd::*;

/// A face of cube `n` is `2 << n` pages a side.
const CUBES: u32 = 6;
/// For the faces that look along x, y and z, the world's axes that run across, down and ahead.
const FACE_AXES: [[Vec3; 3]; 3] =
    [[Vec3::Y, Vec3::Z, Vec3::X], [Vec3::X, Vec3::Z, Vec3::Y], [Vec3::X, Vec3::Y, Vec3::Z]];
/// The near plane, as a fraction of the range. A shade may all but touch its bulb.
const NEAR: f32 = 1e-5;

pub struct CubeMap {
    light: Lamp,
    from_eye: Vec3,
    /// The least size of a page, in place of that of a texel.
    page_size: TexelSize,
    first_page: f32,
}

/// Which of the world's axes each of eight directions is nearest to.
struct MajorAxis<S: Simd> {
    is_x: Mask<S>,
    is_z: Mask<S>,
    /// How far each reaches along it.
    distance: F32s<S>,
}

impl<S: Simd> MajorAxis<S> {
    #[inline(always)]
    fn of(direction: Vec3s<S>) -> Self {
        let Vec3s { x, y, z } = direction.abs();
        let distance = x.at_least(y).at_least(z);
        Self { is_x: x.simd_eq(distance), is_z: z.simd_gt(x.at_least(y)), distance }
    }

    /// A vector along the [`FACE_AXES`].
    #[inline(always)]
    fn turn(&self, Vec3s { x, y, z }: Vec3s<S>) -> Vec3s<S> {
        let ahead = self.is_x.select(x, self.is_z.select(z, y));
        Vec3s::new([self.is_x.select(y, x), self.is_z.select(y, z), ahead])
    }
}

impl CubeMap {
    /// Adds the map's layers to `layers`.
    pub fn new(pixels: TexelSize, lamp: &VisibleLamp, layers: &mut Vec<Layer>) -> Self {
        let VisibleLamp { light, from_eye, .. } = *lamp;
        let first_page = Layer::end_of(layers) as f32;
        let far = light.range.clamp(1e-12, 1e12);
        let near = (far * NEAR).min(1e-3);
        for half_side in (0..CUBES).map(|cube| 1 << cube) {
            // Face `2 n` looks along axis `n`, and the next one against it.
            for face in 0..6 {
                let [across, down, ahead] = FACE_AXES[face / 2];
                let ahead = if face % 2 == 0 { ahead } else { -ahead };
                let projection = ViewProjection {
                    rotation: Mat3::from_cols(across, down, ahead).transpose(),
                    position: light.position,
                    perspective: true,
                    focal: (half_side * PITCH) as f32,
                    near,
                    far,
                };
                layers.push(Layer {
                    projection,
                    corner: IVec2::splat(-half_side),
                    size: IVec2::splat(2 * half_side),
                    first_page: Layer::end_of(layers),
                });
            }
        }
        let TexelSize { per_depth, least } = pixels;
        let page_size =
            TexelSize { per_depth: per_depth * PITCH as f32, least: least * PITCH as f32 };
        Self { light, from_eye, page_size, first_page }
    }

    /// From the lamp to each position.
    #[inline(always)]
    fn offset<S: Simd>(&self, position: Vec3s<S>) -> Vec3s<S> {
        position - Vec3s::splat(position.x.simd, self.from_eye)
    }
}

impl ShadowProjection for CubeMap {
    const REACHES_EVERYWHERE: bool = false;

    #[inline(always)]
    fn reaches<S: Simd>(&self, position: Vec3s<S>, margin: F32s<S>) -> Mask<S> {
        /// A pixel is lit at its centre, which may be in the cone though its sample is not.
        const CONE_SLACK: f32 = 0.02;
        let offset = self.offset(position);
        let distance = offset.length();
        let in_range = distance.simd_lt(margin + self.light.range * 1.001);
        let Some(cone) = &self.light.cone else { return in_range };
        let least = distance * (cone.outer_cosine() - CONE_SLACK);
        // A step changes either side of this comparison by at most about its own length.
        in_range & (offset.along(cone.axis) + margin * 2.1).simd_gt(least)
    }

    #[inline(always)]
    fn locate<S: Simd>(&self, points: ViewPoints<S>) -> MapPoints<S> {
        let simd = points.depth.simd;
        let offset = self.offset(points.position);
        let major = MajorAxis::of(offset);
        let on_face = major.turn(offset);
        // Faces are counted from 2 here, which saves an addition below.
        let axis = major
            .is_x
            .select(floats(simd, 2.0), major.is_z.select(floats(simd, 6.0), floats(simd, 4.0)));
        let face = on_face.z.simd_lt(0.0).select(axis + 1.0, axis);

        let finest = major.distance / self.page_size.at(points.depth);
        let half_side = floor_power_of_two(finest.at_least(1.0).at_most((1 << (CUBES - 1)) as f32));
        let side = half_side + half_side;
        // The coarser cubes have 6 (2² + 4² + ... + half_side²) pages. That is 2 side² - 8: two faces
        // of this cube, less eight pages.
        let first_page = (side * side) * face + (self.first_page - 8.0);
        let inv_depth = 1.0 / major.distance;
        let pages_per_unit = half_side * inv_depth;
        MapPoints {
            first_page,
            layer_width: side,
            position: each!(k in 2 => inside_layer(on_face.axis(k) * pages_per_unit + half_side, side)),
            inv_depth,
            height_scale: major.distance * half_side * PITCH as f32,
            density: pages_per_unit * PITCH as f32,
        }
    }

    #[inline(always)]
    fn slopes<S: Simd>(&self, position: Vec3s<S>, normal: Vec3s<S>) -> Vec3s<S> {
        let offset = self.offset(position);
        let major = MajorAxis::of(offset);
        Vec3s { z: normal.dot(offset) / major.distance, ..major.turn(normal) }
    }
}
