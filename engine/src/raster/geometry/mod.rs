//! Stage 2: from a mesh's triangles to edge functions on the screen.
//!
//! [`assemble`] is the vertex stage with back-face culling, [`clip`] cuts what crosses the near plane,
//! and [`setup`] takes each triangle that is left to a [`triangle`] that can be rasterized. Nothing is
//! stored between stages: the rasterizer calls these for each packet that it has not found hidden.

pub mod assemble;
pub mod clip;
pub mod scan;
pub mod setup;
pub mod triangle;
pub mod viewport;
