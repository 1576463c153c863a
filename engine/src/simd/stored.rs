//! Vectors at rest. A vector's type names a SIMD level, which memory that is kept between frames cannot know.

use fearless_simd::prelude::*;

use super::lanes::{F32s, I32s, LANES, Mask, each};
use super::vec3s::Vec3s;

/// The lanes of one vector.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct Stored<T>(pub [T; LANES]);

macro_rules! stores {
    ($($number:ty => $vector:ident),*) => {$(
        impl Stored<$number> {
            #[inline(always)]
            pub fn get<S: Simd>(&self, simd: S) -> $vector<S> {
                $vector::load_array_ref(simd, &self.0)
            }

            #[inline(always)]
            pub fn set<S: Simd>(&mut self, values: $vector<S>) {
                self.0 = values.to_array();
            }
        }
    )*};
}
stores!(f32 => F32s, i32 => I32s);

/// A mask, with all bits set in each lane that is true.
#[derive(Clone, Copy, Default)]
pub(crate) struct StoredMask(Stored<i32>);

impl StoredMask {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S) -> Mask<S> {
        self.0.get(simd).simd_lt(0)
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, mask: Mask<S>) {
        self.0.set(mask.to_vector());
    }
}

/// A 3D vector or a colour in each lane.
#[derive(Clone, Copy, Default)]
pub(crate) struct StoredVec3(pub [Stored<f32>; 3]);

impl StoredVec3 {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S) -> Vec3s<S> {
        Vec3s::new(each!(k in 3 => self.0[k].get(simd)))
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, values: Vec3s<S>) {
        each!(k in 3 => self.0[k].set(values.axis(k)));
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, values: Vec3s<S>) {
        self.set(self.get(values.x.simd) + values);
    }
}
