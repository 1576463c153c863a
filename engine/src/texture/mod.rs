//! Textures: pictures to put on surfaces, in a tiled layout and with mip levels.

pub(crate) mod alpha;
mod data;
mod dilation;
pub(crate) mod layout;
mod lazy;
mod map;
pub(crate) mod mips;
mod panorama;
mod picture;
pub(crate) mod quads;

pub(crate) use data::{SheetCell, TextureData};
pub use map::TextureMap;
pub(crate) use panorama::LinearImage;
pub use panorama::Panorama;
pub(crate) use picture::{CurrentTexels, WeakTexture};
pub use picture::{Filter, Texture, Wrap};
