//! Shading: the loops that join the kernels of stages 4 to 6, from a tile's visibility buffer to its pixels.
//!
//! A [`plan`] says what one material needs in one tile, and every choice below is read from it.
//!
//! ```text
//!     opaque ----+                 +-- interpolate -- surface -- surface_shader -- lighting --+
//!     blended ---+-- queue -- batch                                                           +-- light buffer
//!     discard ---+                                                          forward, sprites -+
//! ```
//!
//! Three sources fill a [`queue`] with groups of eight samples, and a [`batch`] takes 32 groups through
//! each loop in turn. There are two shortcuts, which use the same kernels and leave some out: a triangle of
//! one colour goes to the palette in [`opaque`], and plain blended triangles go [`forward`].
//!
//! [`tile`] is where to start reading.

mod attributes;
mod batch;
mod blend_target;
pub mod blended;
mod context;
mod custom_light;
mod data;
mod discard;
mod forward;
mod fragments;
mod interpolate;
mod lighting;
mod motion;
mod opaque;
mod plan;
mod queue;
mod shadowing;
mod sort;
pub mod sprite_bins;
mod sprites;
mod surface;
mod surface_shader;
pub mod tile;
