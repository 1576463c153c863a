//! Where each kind of light comes from, and how it weakens with distance and angle, as in glTF's
//! KHR_lights_punctual.

use glam::Vec3;

use super::lists::{VisibleLamp, VisibleSun};
use crate::simd::*;

/// One light, as eight points see it.
pub struct Arrival<S: Simd> {
    /// The unit vectors towards the light.
    pub toward: Vec3s<S>,
    /// Their cosines with the normals.
    pub n_dot_l: F32s<S>,
    /// What its colour is multiplied by. It is not above 0 outside its range and its cone.
    pub falloff: F32s<S>,
}

/// Eight points that may be lit.
#[derive(Clone, Copy)]
pub struct LitPoints<S: Simd> {
    pub position: Vec3s<S>,
    pub normal: Vec3s<S>,
    /// 0, or minus infinity if light from behind counts too.
    pub least_cosine: f32,
}

pub trait LightSource {
    fn color(&self) -> Vec3;

    /// The light at some points. It may be `None` if they are all turned away.
    fn arrival<S: Simd>(&self, points: &LitPoints<S>) -> Option<Arrival<S>>;
}

impl LightSource for VisibleSun {
    #[inline(always)]
    fn color(&self) -> Vec3 {
        self.light.color
    }

    #[inline(always)]
    fn arrival<S: Simd>(&self, LitPoints { normal, .. }: &LitPoints<S>) -> Option<Arrival<S>> {
        let toward = Vec3s::splat(normal.x.simd, self.light.toward);
        Some(Arrival { toward, n_dot_l: normal.dot(toward), falloff: floats(normal.x.simd, 1.0) })
    }
}

impl LightSource for VisibleLamp {
    #[inline(always)]
    fn color(&self) -> Vec3 {
        self.light.color
    }

    /// At a distance d, the falloff is (1 - (d / range)⁴) / d².
    #[inline(always)]
    fn arrival<S: Simd>(&self, points: &LitPoints<S>) -> Option<Arrival<S>> {
        let LitPoints { position, normal, least_cosine } = *points;
        let offset = Vec3s::splat(position.x.simd, self.from_eye) - position;
        let height = normal.dot(offset);
        if !height.simd_gt(least_cosine).any_true() {
            return None;
        }
        let squared_distance = offset.dot(offset).at_least(1e-12);
        let squared_ratio = squared_distance * self.per_squared_range;
        let window = 1.0 - squared_ratio * squared_ratio;
        let per_distance = 1.0 / squared_distance.sqrt();
        let toward = offset * per_distance;
        let mut falloff = window * (per_distance * per_distance);
        if let Some(cone) = &self.light.cone {
            let inside = (cone.offset - toward.along(cone.axis) * cone.scale).saturate();
            falloff *= inside * inside;
        }
        Some(Arrival { toward, n_dot_l: height * per_distance, falloff })
    }
}
