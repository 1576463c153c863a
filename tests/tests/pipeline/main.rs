//! The renderer, through the public API: against a slow ray caster, and against itself.

mod abuse;
#[expect(dead_code, reason = "the example's `main` is not called")]
#[path = "../../../engine/examples/arena.rs"]
mod arena;
mod casters;
mod coverage;
mod culling;
mod determinism;
mod duel;
mod exactness;
mod formula;
mod kept_pages;
mod lens;
mod looks;
mod pictures;
mod pinned;
mod pinned_frames;
mod random;
mod ray_caster;
mod scene;
mod shadow_rays;
mod shadows;
mod shortcuts;
mod solids;
mod texels;
mod views;
