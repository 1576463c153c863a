//! The choice of mip level.
//!
//! The level is the one whose texels are as large as the pixel's footprint: Williams, "Pyramidal
//! Parametrics" (1983). Anisotropic filtering takes several probes of a finer level along a long
//! footprint: McCormack, Perry, Farkas and Jouppi, "Feline: Fast Elliptical Lines for Anisotropic
//! Texture Mapping" (1999).

use glam::{Affine2, Vec2};

use super::barycentrics::Plane;
use crate::simd::*;

/// Two levels are mixed only in this part of the way between them, which is known as brilinear
/// filtering. Elsewhere one tap will do.
const MIXED: f32 = 0.25;

/// Texture coordinates, and how fast they change on the screen.
#[derive(Clone, Copy)]
pub struct TexCoords<S: Simd> {
    pub uv: [F32s<S>; 2],
    /// What u and v change by with one pixel to the right, and with one down.
    pub derivatives: [[F32s<S>; 2]; 2],
}

#[derive(Clone, Copy, Default)]
pub struct StoredTexCoords {
    pub uv: [Stored<f32>; 2],
    pub derivatives: [[Stored<f32>; 2]; 2],
}

impl StoredTexCoords {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S) -> TexCoords<S> {
        let derivatives = each!(axis in 2 => each!(k in 2 => self.derivatives[axis][k].get(simd)));
        TexCoords { uv: each!(k in 2 => self.uv[k].get(simd)), derivatives }
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, coords: TexCoords<S>) {
        each!(k in 2 => self.uv[k].set(coords.uv[k]));
        each!(axis in 2 => each!(k in 2 => self.derivatives[axis][k].set(coords.derivatives[axis][k])));
    }
}

impl<S: Simd> TexCoords<S> {
    /// At some pixels, from the planes of u and v over `w`, and that of `1 / w`.
    #[inline(always)]
    pub fn interpolate(
        planes: &[Plane<S>; 2],
        inv_w: &Plane<S>,
        pixels: [F32s<S>; 2],
        w: F32s<S>,
    ) -> Self {
        let uv = each!(k in 2 => planes[k].at(pixels) * w);
        // The quotient rule.
        let derivatives = each!(axis in 2 => {
            each!(k in 2 => (planes[k].slope(axis) - uv[k] * inv_w.slope(axis)) * w)
        });
        Self { uv, derivatives }
    }

    #[inline(always)]
    pub fn transformed(self, by: &Affine2) -> Self {
        let [uv, across, down] = each!(pair in 3 => {
            let [u, v] = [self.uv, self.derivatives[0], self.derivatives[1]][pair];
            each!(k in 2 => u * by.matrix2.x_axis[k] + v * by.matrix2.y_axis[k])
        });
        Self { uv: each!(k in 2 => uv[k] + by.translation[k]), derivatives: [across, down] }
    }

    /// In a texture of this `size`, the squared lengths of a pixel's footprint along the screen's x and y.
    #[inline(always)]
    fn squared_sides(&self, size: Vec2) -> [F32s<S>; 2] {
        each!(axis in 2 => {
            let [u, v] = each!(k in 2 => self.derivatives[axis][k] * size[k]);
            u * u + v * v
        })
    }

    /// The level of detail in a texture of this `size`.
    #[inline(always)]
    pub fn detail(&self, size: Vec2) -> Detail<S> {
        let [across, down] = self.squared_sides(size);
        Detail::of_footprint(across.at_least(down))
    }

    /// Up to `most` probes that cover each footprint in a texture of this `size`.
    #[inline(always)]
    pub fn probes(&self, size: Vec2, most: f32) -> Probes<S> {
        let [across, down] = self.derivatives;
        let sides = self.squared_sides(size);
        let major = sides[0].at_least(sides[1]);
        // The footprint's area over its length is its width, and no probe is narrower than a texel.
        let area = (across[0] * down[1] - across[1] * down[0]) * size.element_product();
        let minor = (area * area / major).at_least(1.0);
        // A footprint that is only a little longer than so many probes takes no further one.
        let count = ((major / minor).sqrt() - 0.2).ceil().at_least(1.0).at_most(most);
        let runs_across = sides[0].simd_gt(sides[1]);
        Probes {
            count,
            line: each!(k in 2 => runs_across.select(across[k], down[k])),
            detail: Detail::of_footprint((major / (count * count)).at_least(minor.at_most(major))),
        }
    }
}

/// The probes of anisotropic filtering.
pub struct Probes<S: Simd> {
    pub count: F32s<S>,
    /// The footprint's length in u and v, along which they are spread.
    pub line: [F32s<S>; 2],
    pub detail: Detail<S>,
}

/// A level of detail: the logarithm of a footprint's side in texels, or 0 where a texture is magnified.
#[derive(Clone, Copy)]
pub struct Detail<S: Simd>(pub F32s<S>);

/// Where each pixel is among the mip levels, for brilinear filtering. It reads the level that is its whole
/// part, and in the last [`MIXED`] before the next whole number some of that level too.
#[derive(Clone, Copy)]
pub struct MipLevel<S: Simd>(pub F32s<S>);

impl<S: Simd> MipLevel<S> {
    /// That of a magnified texture. The approximate logarithm is up to 0.043 too small, which this makes up for.
    const LEAST: f32 = 0.02 + (1.0 - MIXED) / 2.0;

    /// The finer and the coarser level that each reads. They are the same if it reads only one.
    #[inline(always)]
    pub fn levels(self) -> [I32s<S>; 2] {
        [self.0.to_int(), (self.0 + MIXED).to_int()]
    }

    /// From 0 to 1: how much a level counts against all finer ones.
    #[inline(always)]
    pub fn weight_of(self, level: usize) -> F32s<S> {
        ((self.0 - (level as i32 as f32 - MIXED)) * (1.001 / MIXED)).saturate()
    }

    /// Whether texels are larger than pixels, or there are no mip levels.
    #[inline(always)]
    pub fn is_magnified(self) -> Mask<S> {
        self.0.simd_le(Self::LEAST)
    }
}

impl<S: Simd> Detail<S> {
    /// From the square of a footprint's side.
    #[inline(always)]
    pub fn of_footprint(square: F32s<S>) -> Self {
        // A float's bits, which have 23 after the point, approximate its logarithm. Half of that is the
        // logarithm of its square root.
        let bits = square.at_least(1.0).bitcast::<I32s<S>>() - 1f32.to_bits() as i32;
        Self(bits.to_float::<F32s<S>>() * (0.5 / (1 << 23) as f32))
    }

    #[inline(always)]
    pub fn brilinear(self, last_level: f32) -> MipLevel<S> {
        MipLevel((self.0 + MipLevel::<S>::LEAST).at_most(last_level))
    }

    /// The nearest level to that of one lane.
    #[inline(always)]
    pub fn nearest_level(self, lane: usize, last_level: usize) -> usize {
        ((self.0 + 0.5).to_int::<I32s<S>>()[lane] as usize).min(last_level)
    }
}
