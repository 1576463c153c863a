//! Stage 5: the kernels that lead from a surface to the light that reaches the eye.
//!
//! Each tile [`lists`] the lights that may reach it, as in Olsson and Assarsson, "Tiled Shading" (2011).
//! Each light has an [`arrival`], which a [`shadow`] may cut off and a [`brdf`] reflects. The light from
//! all sides is [`indirect`], and [`fog`] lies over it all. Positions are counted from the eye, along the
//! world's axes.
//!
//! A new kind of light needs:
//! - a component in `scene::light`, which `render::lights` collects into a type of `uniforms`;
//! - a list in [`lists`], and an [`arrival::LightSource`]. `shade` destructures the lists, so it then
//!   fails to compile until it has answered for the new one;
//! - a `ShadowProjection` and a word in `render::visibility`, if it casts shadows;
//! - keys in `assets::scene`, wherever `SpotLight` has them.

pub mod ambient_occlusion;
pub mod arrival;
pub mod brdf;
pub mod environment;
pub mod fog;
pub mod indirect;
pub mod lists;
pub mod shadow;
#[cfg(test)]
mod tests;
