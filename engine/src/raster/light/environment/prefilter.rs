//! A panorama, blurred by the GGX lobe of each of eight roughnesses: the prefiltered environment map
//! of Karis, "Real Shading in Unreal Engine 4" (2013).

use glam::{IVec2, UVec2, Vec3};

use super::equirectangular;
use super::octahedral::{self, Octahedral};
use crate::simd::*;
use crate::texture::Panorama;
use crate::workers::Workers;

/// The side of each level's map. Level `n` is for a roughness of `n / 7`. The lobe of the last is the
/// cosine, so that level is also the diffuse light. It needs many cells for the line at which a sun sets.
const SIDES: [i32; LANES] = [256, 128, 64, 32, 32, 32, 32, 128];
const LAST: usize = SIDES.len() - 1;
/// The lobes of this many levels are no wider than their maps' cells, which blur enough.
const SHARP_LEVELS: usize = 2;
/// For the other levels, the panorama is gathered into this many lights across and down its map.
const PATCHES: i32 = 32;

pub struct Prefiltered {
    /// Kept alive, so that no other panorama reuses its address.
    pub source: Panorama,
    colors: Vec<[f32; 3]>,
    starts: [i32; LANES],
}

/// The light of one patch of the panorama.
#[derive(Clone, Copy, Default)]
struct Patch {
    /// Towards the centroid of its light, so that a small sun stays where it is.
    direction: Vec3,
    solid_angle: f32,
    /// Its mean colour, times its solid angle.
    power: Vec3,
}

impl Prefiltered {
    pub fn new(source: &Panorama, workers: &Workers) -> Self {
        let mut map = Octahedral(2 * SIDES[0]);
        let mut sharp = dispatch!(workers.simd, simd => resample(simd, source, map));
        let patches = gather_patches(map, &sharp);
        let mut colors = Vec::new();
        let mut starts = [0; LANES];
        for (level, side) in SIDES.into_iter().enumerate() {
            let start = colors.len();
            starts[level] = start as i32;
            if level < SHARP_LEVELS {
                sharp = map.halve(&sharp);
                map = Octahedral(side);
                colors.extend_from_slice(&sharp);
                continue;
            }
            let normals = directions(Octahedral(side));
            let roughness = level as f32 / LAST as f32;
            colors.resize(start + normals.len(), [0.0; 3]);
            let jobs = normals.chunks(LANES).zip(colors[start..].chunks_mut(LANES));
            workers.for_each(jobs, |(normals, blurred)| {
                dispatch!(workers.simd, simd => convolve(simd, &patches, roughness, normals, blurred));
            });
        }
        Self { source: source.clone(), colors, starts }
    }

    #[inline(never)]
    #[simd]
    pub fn diffuse<S: Simd>(&self, simd: S, normal: Vec3s<S>) -> Vec3s<S> {
        let start = ints(simd, self.starts[LAST]);
        let side = ints(simd, SIDES[LAST]);
        octahedral::sample(&self.colors, start, side, octahedral::unfold(normal))
    }

    #[inline(never)]
    #[simd]
    pub fn reflection<S: Simd>(
        &self,
        _simd: S,
        direction: Vec3s<S>,
        roughness: F32s<S>,
    ) -> Vec3s<S> {
        let level = (roughness * LAST as f32).at_least(0.0).at_most(LAST as f32 - 0.001);
        let finer: I32s<S> = level.to_int();
        let uv = octahedral::unfold(direction);
        let [sharp, blurred] = each!(k in 2 => {
            let levels = finer + k as i32;
            octahedral::sample(&self.colors, gather(&self.starts, levels), gather(&SIDES, levels), uv)
        });
        sharp.lerp(blurred, level - level.floor())
    }
}

fn directions(map: Octahedral) -> Vec<Vec3> {
    map.samples().map(|sample| map.point(sample).normalize()).collect()
}

#[simd]
fn resample<S: Simd>(simd: S, source: &Panorama, map: Octahedral) -> Vec<[f32; 3]> {
    let size = UVec2::new(source.width(), source.height());
    let small = equirectangular::shrink(source.pixels(), size, UVec2::new(768, 384));
    let mut colors = Vec::new();
    for directions in directions(map).chunks(LANES) {
        let lanes = Vec3s::from_lanes(simd, eight(directions, 0).map(|it| *it));
        let found = equirectangular::sample(&small.pixels, small.size, lanes);
        colors.extend((0..directions.len()).map(|lane| found.lane(lane).to_array()));
    }
    colors
}

fn gather_patches(map: Octahedral, colors: &[[f32; 3]]) -> Vec<Patch> {
    let mut patches = vec![Patch::default(); (PATCHES * PATCHES) as usize];
    for (sample, &color) in map.samples().zip(colors) {
        let position = (sample * PATCHES / map.0).min(IVec2::splat(PATCHES - 1));
        let patch = &mut patches[(position.y * PATCHES + position.x) as usize];
        let solid_angle = map.solid_angle(sample);
        let power = Vec3::from(color) * solid_angle;
        // A black patch needs a direction too.
        patch.direction += map.point(sample).normalize() * power.element_sum().max(1e-12);
        patch.solid_angle += solid_angle;
        patch.power += power;
    }
    patches.iter_mut().for_each(|patch| patch.direction = patch.direction.normalize());
    patches
}

/// The mean colour of the patches, under the lobes around `normals`.
#[simd]
fn convolve<S: Simd>(
    simd: S,
    patches: &[Patch],
    roughness: f32,
    normals: &[Vec3],
    blurred: &mut [[f32; 3]],
) {
    let normals = Vec3s::from_lanes(simd, eight(normals, 0).map(|it| *it));
    let alpha_squared = (roughness * roughness) * (roughness * roughness);
    let mut sum = Vec3s::splat(simd, Vec3::ZERO);
    let mut total_weight = floats(simd, 0.0);
    for &Patch { direction, solid_angle, power } in patches {
        // The eye is taken to be along the normal, so the half vector is halfway to the light.
        let cosine = normals.along(direction).at_least(0.0);
        let spread = (cosine * 0.5 + 0.5) * (alpha_squared - 1.0) + 1.0;
        let weight = cosine / (spread * spread);
        sum = sum + Vec3s::splat(simd, power) * weight;
        total_weight += weight * solid_angle;
    }
    let mean = sum * (1.0 / total_weight);
    blurred.iter_mut().enumerate().for_each(|(lane, color)| *color = mean.lane(lane).into());
}
