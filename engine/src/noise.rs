//! The shaders' noise, for game code.

use glam::Vec3;

use crate::simd::{baseline, floats, value_noise};

/// Smooth value noise from 0 to 1, whose hills and hollows are about a unit apart. It has the very bits that a
/// shader's [`noise`](crate::shader::Float3::noise) has, on every machine, so a boat can ride a shader's waves.
/// A shader's noise in a plane is this with a `z` of 0.
///
/// ```
/// # use cubelet::prelude::*;
/// let height = |x: f32, z: f32| 3.0 * cubelet::noise(vec3(x, z, 0.0) / 8.0);
/// assert!((0.0..=3.0).contains(&height(12.5, -4.0)));
/// ```
pub fn noise(point: Vec3) -> f32 {
    let simd = baseline();
    value_noise(point.to_array().map(|axis| floats(simd, axis)))[0]
}
