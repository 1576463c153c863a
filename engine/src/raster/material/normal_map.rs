//! Normal mapping, in the tangent space of the glTF 2.0 specification, section 3.9.3.

use glam::{Mat2, Vec2};

use super::addressing::Addressing;
use super::filter::Texels;
use crate::simd::*;

/// Turns the red and green of a normal map into steps along a mesh's tangent and its bitangent.
#[derive(Clone, Copy, PartialEq)]
pub struct NormalMapAxes(Mat2);

impl NormalMapAxes {
    /// A mesh's tangents follow its own UVs. A map that is mirrored or turned on them takes its relief along.
    pub fn new(addressing: &Addressing, scale: f32) -> Self {
        let to_mesh = addressing.transform.matrix2.inverse();
        // Green points up the picture, which is against v.
        let flip = Vec2::new(1.0, -1.0);
        let red = (to_mesh.x_axis * flip).normalize_or(Vec2::X);
        let green = (-to_mesh.y_axis * flip).normalize_or(Vec2::Y);
        Self(Mat2::from_cols(red, green) * scale)
    }

    /// Bends unit normals. `handedness` is -1 where the mesh's UVs are mirrored, and 1 elsewhere.
    #[inline(always)]
    pub fn bend<S: Simd>(
        &self,
        texels: Texels<S>,
        normal: Vec3s<S>,
        tangent: Vec3s<S>,
        handedness: F32s<S>,
    ) -> Vec3s<S> {
        // These are half of the true numbers, which normalizing makes up for.
        let [red, green, blue] = each!(k in 3 => texels.number(k) - 0.5);
        let [along, across] = each!(k in 2 => red * self.0.x_axis[k] + green * self.0.y_axis[k]);
        (tangent * along + normal.cross(tangent) * (across * handedness) + normal * blue)
            .normalize()
    }
}
