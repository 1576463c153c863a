//! The octahedral map, which unfolds all directions onto a square: Engelhardt and Dachsbacher,
//! "Octahedron Environment Maps" (2008).
//!
//! Its samples lie on the corners of the square's cells, borders included, so filtering has no seam.

use glam::{IVec2, Vec2, Vec3};

use super::equirectangular::bilinear;
use crate::simd::*;

/// A map of this many cells a side has the square of one more in samples.
#[derive(Clone, Copy)]
pub struct Octahedral(pub i32);

impl Octahedral {
    /// The column and the row of each sample, in the order in which they are stored.
    pub fn samples(self) -> impl Iterator<Item = IVec2> + Clone {
        (0..=self.0).flat_map(move |y| (0..=self.0).map(move |x| IVec2::new(x, y)))
    }

    /// The point of the octahedron that a sample stands for.
    pub fn point(self, sample: IVec2) -> Vec3 {
        let flat = sample.as_vec2() * (2.0 / self.0 as f32) - 1.0;
        let height = 1.0 - flat.abs().element_sum();
        let Vec2 { x, y } = flat + flat.signum() * height.min(0.0);
        Vec3::new(x, height, y)
    }

    /// A sample's solid angle, up to a factor that is the same for all. Those on a border come twice.
    pub fn solid_angle(self, sample: IVec2) -> f32 {
        let weight = |at: i32| if at % self.0 == 0 { 0.5 } else { 1.0 };
        let distance = self.point(sample).length();
        weight(sample.x) * weight(sample.y) / (distance * distance * distance)
    }

    /// A map of half the side, through a tent filter.
    pub fn halve(self, colors: &[[f32; 3]]) -> Vec<[f32; 3]> {
        let side = self.0;
        let at = |IVec2 { mut x, mut y }| {
            // Past a border the map goes on mirrored, along the border and across it.
            if !(0..=side).contains(&x) {
                x = 2 * x.clamp(0, side) - x;
                y = side - y;
            }
            if !(0..=side).contains(&y) {
                y = 2 * y.clamp(0, side) - y;
                x = side - x;
            }
            Vec3::from(colors[(y * (side + 1) + x) as usize])
        };
        let tent = |step: IVec2| (2 - step.abs()).element_product() as f32 / 16.0;
        let mean = |sample: IVec2| {
            let steps = Self(2).samples().map(|tap| tap - 1);
            steps.map(|step| at(2 * sample + step) * tent(step)).sum::<Vec3>()
        };
        Self(side / 2).samples().map(|sample| mean(sample).into()).collect()
    }
}

/// Where directions are in the square, from 0 to 1.
#[inline(always)]
pub fn unfold<S: Simd>(direction: Vec3s<S>) -> [F32s<S>; 2] {
    let size = direction.abs();
    let scale = 1.0 / (size.x + size.y + size.z);
    let fold = (direction.y * -scale).at_least(0.0);
    each!(k in 2 => {
        let flat = direction.axis(2 * k);
        ((flat * scale + fold.copysign(flat)) * 0.5 + 0.5).at_least(0.0).at_most(0.999_99)
    })
}

/// Reads maps with these sides, which begin at `starts` among `colors`.
#[inline(always)]
pub fn sample<S: Simd>(
    colors: &[[f32; 3]],
    starts: I32s<S>,
    sides: I32s<S>,
    uv: [F32s<S>; 2],
) -> Vec3s<S> {
    let at = each!(k in 2 => uv[k] * sides.to_float::<F32s<S>>());
    let [left, top]: [I32s<S>; 2] = each!(k in 2 => at[k].to_int());
    let row = starts + top * (sides + 1);
    bilinear(
        colors,
        [left, left + 1],
        [row, row + sides + 1],
        each!(k in 2 => at[k] - at[k].floor()),
    )
}
