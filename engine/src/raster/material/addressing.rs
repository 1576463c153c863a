//! Which texels of a map some coordinates fall between.

use glam::{Affine2, Mat2, UVec2};

use crate::material::{MaterialData, TextureMap};
use crate::simd::*;
use crate::texture::layout::{LevelSize, TEXEL, level_count};
use crate::texture::{Filter, Wrap};

/// How a map is laid on a mesh.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Addressing {
    pub uv_set: usize,
    pub transform: Affine2,
    pub filter: Filter,
    pub wrap: [Wrap; 2],
}

impl Addressing {
    #[inline]
    pub fn new(material: &MaterialData, map: &TextureMap) -> Self {
        let scale = Mat2::from_diagonal(material.uv_scale);
        Self {
            uv_set: usize::from(map.uv_set != 0),
            transform: map.transform * Affine2::from_mat2_translation(scale, material.uv_offset),
            filter: map.filter.unwrap_or(material.filter),
            wrap: map.wrap.unwrap_or(material.wrap),
        }
    }

    /// For a map that belongs to no material.
    #[inline]
    pub fn alone(map: &TextureMap) -> Self {
        static PLAIN: MaterialData = MaterialData::PLAIN;
        Self::new(&PLAIN, map)
    }

    #[inline(always)]
    pub fn has_mips(&self) -> bool {
        matches!(self.filter, Filter::Linear | Filter::Pixelated)
    }

    /// The last mip level that it reads of a texture.
    #[inline(always)]
    pub fn last_level(&self, size: UVec2) -> usize {
        if self.has_mips() { level_count(size) - 1 } else { 0 }
    }

    /// Whether a magnified texel shows as a square.
    #[inline(always)]
    pub fn is_crisp(&self) -> bool {
        matches!(self.filter, Filter::Nearest | Filter::Pixelated)
    }

    /// Whether it repeats both ways and is smooth, as most do. Loops are compiled once more for that case,
    /// with `PLAIN` set.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.wrap == [Wrap::Repeat; 2] && !self.is_crisp()
    }

    /// The coordinates from 0 to 1 that UVs show. NaN shows 0.
    #[inline(always)]
    pub fn wrapped<S: Simd, const PLAIN: bool>(&self, uv: [F32s<S>; 2]) -> [F32s<S>; 2] {
        if PLAIN {
            return each!(axis in 2 => repeated(uv[axis]));
        }
        each!(axis in 2 => match self.wrap[axis] {
            Wrap::Repeat => repeated(uv[axis]),
            Wrap::Clamp => uv[axis].saturate(),
            Wrap::Mirror => (uv[axis] - (uv[axis] * 0.5 + 0.5).floor() * 2.0).abs().saturate(),
        })
    }

    /// Where [wrapped](Self::wrapped) coordinates are in a level, in fractions of a texel from the first
    /// texel's centre.
    #[inline(always)]
    pub fn positions<S: Simd, const PLAIN: bool>(
        &self,
        uv: [F32s<S>; 2],
        size: &LevelSize,
    ) -> [I32s<S>; 2] {
        each!(axis in 2 => {
            let position = rounded_low_bits(uv[axis] * size.scale[axis]) - (ROUNDED_ZERO + TEXEL / 2);
            if PLAIN || self.wrap[axis] == Wrap::Repeat {
                // Before the first centre comes the last texel. Without a sign, what is negative is huge.
                let past_the_end = position + size.sides[axis];
                position.cast_unsigned().min(past_the_end.cast_unsigned()).cast_signed()
            } else {
                position.max(0).min(size.sides[axis] - TEXEL)
            }
        })
    }
}

/// Like [`Addressing::positions`], moved to the centre of the texel that each is in.
#[inline(always)]
pub fn nearest_centers<S: Simd>(uv: [F32s<S>; 2], size: &LevelSize) -> [I32s<S>; 2] {
    each!(axis in 2 => (uv[axis] * size.scale[axis]).to_int::<I32s<S>>().min(size.sides[axis] - 1) & -TEXEL)
}

#[inline(always)]
fn repeated<S: Simd>(coordinate: F32s<S>) -> F32s<S> {
    (coordinate - coordinate.floor()).at_least(0.0)
}
