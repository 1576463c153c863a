//! Stage 4: the kernels that lead from the triangle that a pixel sees to the surface there.
//!
//! The visibility buffer holds only a triangle's ID, so its attributes are interpolated now, and only
//! where it is seen: Schied and Dachsbacher, "Deferred Attribute Interpolation for Memory-Efficient
//! Deferred Shading" (2015). [`barycentrics`] turns the corners of [`triangles`] into planes, which wait
//! in the table of [`attributes`]. The [`sampler`] reads a material's maps, and [`shader`] runs a user's
//! program.

pub mod addressing;
pub mod alpha_test;
pub mod attributes;
pub mod baked_colors;
pub mod barycentrics;
pub mod even_sampler;
pub mod filter;
pub mod maps;
pub mod mip_level;
pub mod normal_map;
pub mod sampler;
pub mod shader;
#[cfg(test)]
mod tests;
pub mod triangles;
pub mod uv_planes;
mod vertex_shader;
