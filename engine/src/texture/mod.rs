//! Textures: pictures to put on surfaces, in a tiled layout and with mip levels.

pub(crate) mod alpha;
pub(crate) mod layout;
mod map;
pub(crate) mod mips;
mod panorama;
mod picture;

pub use map::TextureMap;
pub(crate) use panorama::LinearImage;
pub use panorama::Panorama;
pub(crate) use picture::{CurrentTexels, TextureData, WeakTexture};
pub use picture::{Filter, Texture, Wrap};
