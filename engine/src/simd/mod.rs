//! SIMD over structures of arrays: eight lanes at a time, with the same bits on every machine.
//!
//! Kernels are generic over a [`Simd`] token. A large one is marked `#[simd]`, which compiles it with
//! the token's instructions; a small one is `#[inline(always)]`, because a helper that is not
//! inlined loses them. None fuses a multiply with an add or approximates a reciprocal, since
//! machines round those differently.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod functions;
mod lanes;
mod level;
#[cfg(target_arch = "aarch64")]
mod neon;
mod prefetch;
mod runs;
mod shuffles;
pub(crate) mod srgb;
mod stored;
mod tables;
mod vec3s;
#[cfg(target_feature = "simd128")]
mod wasm;

pub(crate) use fearless_simd::prelude::*;
pub(crate) use fearless_simd_macros::simd;
pub(crate) use functions::*;
pub(crate) use lanes::*;
pub use level::SimdLevel;
pub(crate) use level::{baseline, dispatch};
pub(crate) use prefetch::{prefetch, prefetch_at};
pub(crate) use runs::Runs;
pub(crate) use shuffles::*;
pub(crate) use stored::{Stored, StoredMask, StoredVec3};
pub(crate) use tables::*;
pub(crate) use vec3s::{Affines, Vec3s};
