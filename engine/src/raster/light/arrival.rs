//! Where each kind of light comes from, and how it weakens with distance and angle, as in glTF's
//! KHR_lights_punctual.

use glam::Vec3;

use super::lists::{VisibleLamp, VisibleSun};
use crate::simd::*;

/// One light, as eight points see it.
pub struct Arrival<S: Simd> {
    /// The unit vectors towards the light.
    pub toward: Vec3s<S>,
    /// What its colour is multiplied by. It is not above 0 outside its range and its cone.
    pub falloff: F32s<S>,
}

pub trait LightSource {
    fn color(&self) -> Vec3;

    /// The light at these positions. `None` if it is out of range of them all.
    fn arrival<S: Simd>(&self, position: Vec3s<S>) -> Option<Arrival<S>>;
}

impl LightSource for VisibleSun {
    #[inline(always)]
    fn color(&self) -> Vec3 {
        self.light.color
    }

    #[inline(always)]
    fn arrival<S: Simd>(&self, position: Vec3s<S>) -> Option<Arrival<S>> {
        let simd = position.x.simd;
        Some(Arrival { toward: Vec3s::splat(simd, self.light.toward), falloff: floats(simd, 1.0) })
    }
}

impl LightSource for VisibleLamp {
    #[inline(always)]
    fn color(&self) -> Vec3 {
        self.light.color
    }

    /// At a distance d, the falloff is (1 - (d / range)⁴) / d².
    #[inline(always)]
    fn arrival<S: Simd>(&self, position: Vec3s<S>) -> Option<Arrival<S>> {
        let offset = Vec3s::splat(position.x.simd, self.from_eye) - position;
        let squared_distance = offset.dot(offset).at_least(1e-12);
        let squared_ratio = squared_distance * self.per_squared_range;
        let window = 1.0 - squared_ratio * squared_ratio;
        if !window.simd_gt(0.0).any_true() {
            return None;
        }
        let per_distance = 1.0 / squared_distance.sqrt();
        let toward = offset * per_distance;
        let mut falloff = window * (per_distance * per_distance);
        if let Some(cone) = &self.light.cone {
            let inside = (cone.offset - toward.along(cone.axis) * cone.scale).saturate();
            falloff *= inside * inside;
        }
        Some(Arrival { toward, falloff })
    }
}
