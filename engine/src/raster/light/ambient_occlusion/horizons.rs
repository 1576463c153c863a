//! How much of each point's sky is hidden: Bavoil, Sainz and Dimitrov, "Image-Space Horizon-Based Ambient
//! Occlusion" (2008).
//!
//! In each of four directions on the screen, the steepest of a few neighbours is the horizon. The neighbours lie
//! on rings that double in size. They are the same for a whole span, so they are plain loads, and no noise is needed.
//! Each row turns and enlarges its rings a little, and the blur that follows averages that out.

use std::array::from_fn;
use std::f32::consts::PI;

use glam::{Vec2, Vec3};

use super::image::HalfImage;
use crate::raster::grid::SUBPIXELS;
use crate::raster::uniforms::OcclusionUniforms;
use crate::raster::view::View;
use crate::simd::*;

/// The depth of a texel that shows none.
pub const NO_SURFACE: f32 = 1e15;
/// Rows after which the pattern repeats.
const PHASES: usize = 2;
const MOST_RINGS: usize = 8;
/// The largest ring is at most this share of the view's height.
const WIDEST: f32 = 0.2;
/// A ring that is less than this share of the radius is left out, and fades in up to twice that.
const NARROWEST: f32 = 1.0 / 12.0;
/// Horizons under this squared sine, which is ten degrees, are taken for the facets of a curved surface.
const LOWEST: f32 = 0.03;
/// Makes up for the neighbours that lie between the rings.
const GAIN: f32 = 2.4;

/// Lines through a point, each with a neighbour on either side in every ring.
const LINES: usize = 2;

/// The way to one neighbour.
#[derive(Clone, Copy)]
struct Offset {
    /// In texels.
    step: Vec2,
    length_squared: f32,
    /// In the list of a [`HalfImage`].
    distance: isize,
}

pub struct Horizons {
    uniforms: OcclusionUniforms,
    /// By phase, line and ring.
    offsets: [[[Offset; MOST_RINGS]; LINES]; PHASES],
    /// By phase and ring, in texels.
    radii: [[f32; MOST_RINGS]; PHASES],
    ring_count: usize,
    perspective: bool,
    /// At a view depth of 1: where the first texel is in eye space, and the step to the next.
    first: Vec2,
    step: f32,
}

/// Eight points in eye space.
struct Points<S: Simd> {
    depth: F32s<S>,
    /// What one unit of view depth adds to each.
    ray: Vec3s<S>,
    /// The size of a texel at each.
    texel: F32s<S>,
}

impl Horizons {
    /// How many texels from a point of a view its neighbours may be.
    pub fn reach(view: &View) -> usize {
        ring_radius(PHASES - 1, ring_count(view) - 1) as usize + 1
    }

    /// For the `depths` of a view, whose margin is at least its [reach](Self::reach).
    pub fn new(view: &View, uniforms: OcclusionUniforms, depths: &HalfImage) -> Self {
        let offset = |phase: usize, line: usize, ring: usize| {
            // The phases mirror each other, so that level and upright edges shade all rows alike.
            let turn = line as f32 + (phase as f32 + [0.25, 0.75][ring % 2]) / PHASES as f32;
            let (sin, cos) = libm::sincosf(turn * PI / LINES as f32);
            let step = (Vec2::new(cos, sin) * ring_radius(phase, ring)).round();
            let distance = step.y as isize * depths.stride as isize + step.x as isize;
            Offset { step, length_squared: step.length_squared(), distance }
        };
        let focal = view.projection.focal;
        Self {
            uniforms,
            offsets: from_fn(|phase| from_fn(|line| from_fn(|ring| offset(phase, line, ring)))),
            radii: from_fn(|phase| from_fn(|ring| ring_radius(phase, ring))),
            ring_count: ring_count(view),
            perspective: view.projection.perspective,
            first: (0.5 - view.axis.as_vec2() / SUBPIXELS as f32) / focal,
            step: 2.0 / focal,
        }
    }

    /// The share of the light from all sides that the span of texels from `(x, y)` loses.
    #[inline(always)]
    pub fn occlusion<S: Simd>(&self, simd: S, depths: &HalfImage, x: usize, y: usize) -> F32s<S> {
        let OcclusionUniforms { radius, strength } = self.uniforms;
        let center = depths.index(x, y);
        let points = self.points(load_floats(simd, &depths.texels, center), x, y);
        let Points { depth, ray, texel } = points;
        let zero = floats(simd, 0.0);
        let texel_share =
            depth.simd_lt(NO_SURFACE).select(texel * (1.0 / radius), floats(simd, f32::INFINITY));
        let mut weights = [zero; MOST_RINGS];
        let mut rings = 0;
        for (ring, (weight, &size)) in weights.iter_mut().zip(&self.radii[y % PHASES]).enumerate() {
            let share = texel_share * size;
            let is_inside = share.simd_lt(1.0);
            if ring == self.ring_count || !is_inside.any_true() {
                break;
            }
            *weight = is_inside.select((share * (1.0 / NARROWEST) - 1.0).saturate(), zero);
            rings |= u64::from(weight.simd_gt(0.0).any_true()) << ring;
        }
        if rings == 0 {
            return zero;
        }

        let normal = self.normals(&points, depths, center);
        let facing = normal.dot(ray);
        // Squared lengths are divided by that of the ray, which takes a step out of the loop.
        let per_ray_squared = 1.0 / ray.dot(ray);
        let texel_squared = texel * texel * per_ray_squared;
        let outward = each!(k in 2 => ray.axis(k) * (texel + texel) * per_ray_squared);
        let per_radius_squared = ray.dot(ray) * (1.0 / (radius * radius));
        let spread = if self.perspective { self.step } else { 0.0 };
        let lowest = ray.dot(ray) * LOWEST;
        // On each side of each line, the square of the sine of the horizon's height, less what distance takes off.
        let mut horizons = [[lowest; 2]; LINES];
        for ring in set_bits(rings).map(|ring| ring % MOST_RINGS) {
            let weight = weights[ring];
            let falloff = weight * per_radius_squared;
            each!(line in 2 => {
                let Offset { step, length_squared, distance } = self.offsets[y % PHASES][line][ring];
                let slope = normal.x * step.x + normal.y * step.y;
                let tilt = slope * spread;
                let rise = slope * texel;
                let aside = texel_squared * length_squared;
                let outward = outward[0] * step.x + outward[1] * step.y;
                each!(side in 2 => {
                    let at = center.wrapping_add_signed([distance, -distance][side]);
                    // The way to the neighbour is this much deeper along its ray, and a step to the side.
                    let deeper = load_floats(simd, &depths.texels, at) - depth;
                    let height = [deeper * (facing + tilt) + rise, deeper * (facing - tilt) - rise][side].at_least(0.0);
                    let length_squared = deeper * [deeper + outward, deeper - outward][side] + aside;
                    let horizon = height * height * (weight / length_squared - falloff);
                    horizons[line][side] = horizon.at_least(horizons[line][side]);
                });
            });
        }
        let mut sum = zero;
        for &horizon in horizons.as_flattened() {
            sum += horizon - lowest;
        }
        (sum * per_ray_squared * (strength * GAIN / (2 * LINES) as f32)).saturate()
    }

    #[inline(always)]
    fn points<S: Simd>(&self, depth: F32s<S>, x: usize, y: usize) -> Points<S> {
        let simd = depth.simd;
        if !self.perspective {
            return Points {
                depth,
                ray: Vec3s::splat(simd, Vec3::Z),
                texel: floats(simd, self.step),
            };
        }
        let across = counting_from(simd, x as i32 as f32) * self.step + self.first.x;
        let down = floats(simd, y as i32 as f32 * self.step + self.first.y);
        Points {
            depth,
            ray: Vec3s::new([across, down, floats(simd, 1.0)]),
            texel: depth * self.step,
        }
    }

    /// The unit normals that the depths give. Along each axis, the neighbour counts whose own neighbour lies
    /// more nearly in line, since that one is on the same surface.
    #[inline(always)]
    fn normals<S: Simd>(&self, points: &Points<S>, depths: &HalfImage, center: usize) -> Vec3s<S> {
        let Points { depth, ray, texel } = *points;
        let simd = depth.simd;
        let [right, down] = each!(axis in 2 => {
            let step = [1, depths.stride][axis];
            let [before_last, last, next, after_next] = each!(k in 4 => {
                load_floats(simd, &depths.texels, center + [0, 1, 3, 4][k] * step - 2 * step)
            });
            let ahead = next - depth;
            let behind = depth - last;
            let is_ahead = (after_next - next - ahead).abs().at_least(ahead.abs() * 0.01)
                .simd_lt((last - before_last - behind).abs().at_least(behind.abs() * 0.01));
            let deeper = is_ahead.select(ahead, behind);
            let aside = if self.perspective { is_ahead.select(next, last) * self.step } else { texel };
            // Dividing by the texel's size keeps the cross product from overflowing.
            (ray * deeper + Vec3s::splat(simd, Vec3::AXES[axis]) * aside) * (1.0 / texel)
        });
        down.cross(right).normalize()
    }
}

/// In texels.
fn ring_radius(phase: usize, ring: usize) -> f32 {
    libm::exp2f(ring as f32 + phase as f32 / PHASES as f32)
}

fn ring_count(view: &View) -> usize {
    let widest = view.grid.pixels().y as f32 / 2.0 * WIDEST;
    (1..MOST_RINGS).find(|&ring| ring_radius(PHASES - 1, ring) > widest).unwrap_or(MOST_RINGS)
}
