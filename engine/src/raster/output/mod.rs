//! Stage 6: the kernels that lead from the light at each sample to the pixels of the frame.
//!
//! A tile's light collects in a [`light_buffer`], over the [`background`]. [`blend`] and [`bloom`] work on
//! that light. To [`finish`], each sample is exposed and [`tone`] mapped, a pixel's samples are averaged,
//! and the result is encoded as sRGB and copied to the [`target`]. A picture with fewer pixels than the
//! frame is then enlarged, by [`upscale`] or by [`temporal`].

pub mod background;
pub mod blend;
pub mod bloom;
pub mod finish;
pub mod light_buffer;
pub mod picture;
pub mod post;
mod pyramid;
pub mod target;
pub mod temporal;
#[cfg(test)]
mod tests;
pub mod tone;
pub mod upscale;
