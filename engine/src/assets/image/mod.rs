//! Image files: textures and panoramas in, frames out.

mod encoded;
mod jpeg;
pub(super) mod ktx2;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::codecs::hdr::HdrEncoder;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

pub(super) use encoded::{EncodedImage, KEPT_BYTES_A_TEXEL, SCRATCH_BYTES_A_TEXEL};

use super::file::{self, Watch};
use super::replacements::Replacements;
use super::watched::{self, Decode, Follower};
use crate::error::{Error, Result, warn};
use crate::texture::{LinearImage, Panorama, Texture, TextureData, WeakTexture};

impl Follower for WeakTexture {
    type Data = Arc<TextureData>;

    fn read(path: &Path, _: &mut Watch) -> Result<Self::Data> {
        decode(&file::read(path)?, Some(path), EncodedImage::to_texels)
    }

    fn is_in_use(&self) -> bool {
        self.upgrade().is_some()
    }

    /// What the game has put into a texture stays.
    fn follow(&self, texels: &Self::Data, _: &mut Replacements) {
        if let Some(texture) = self.upgrade().filter(|texture| !texture.was_replaced()) {
            texture.show(texels.clone());
        }
    }
}

impl Decode for LinearImage {
    fn decode(bytes: Vec<u8>, path: &Path) -> Result<Arc<Self>> {
        Ok(decode(&bytes, Some(path), EncodedImage::to_panorama)?.image.data().clone())
    }
}

impl Texture {
    /// Reads a PNG, JPEG, WebP, BMP or TGA file; or KTX2, with the feature `ktx2`.
    ///
    /// A JPEG that is cut short loads as far as it goes, with a warning on standard error. In a
    /// window, the texture is loaded again whenever its file changes.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut watch = Watch::of(path);
        let texels = WeakTexture::read(path, &mut watch)?;
        Ok(Self::sharing(texels).following(file::source().absolute(path)?, watch))
    }

    /// A texture of its own, which follows the edits of the file at the absolute `path`.
    pub(super) fn following(self, path: PathBuf, watch: Watch) -> Self {
        let texture = self.with_source(path.clone());
        watched::add(path, watch, texture.downgrade());
        texture
    }

    /// Reads an image from memory, such as one from `include_bytes!`. It takes the formats of
    /// [`Texture::load`] except TGA, which only a file's name tells apart.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        decode(bytes, None, EncodedImage::to_texels).map(Self::sharing)
    }

    /// The full-size level as a PNG file.
    pub(super) fn encode(&self) -> Result<Vec<u8>> {
        let [width, height] = self.size().to_array();
        let mut bytes = Vec::new();
        let encoder = PngEncoder::new(&mut bytes);
        let written = encoder.write_image(&self.to_rgba(), width, height, ExtendedColorType::Rgba8);
        written.map(|()| bytes).map_err(Error::new)
    }
}

impl Panorama {
    /// Reads an equirectangular picture: Radiance HDR, or an sRGB image such as a PNG or a JPEG.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        watched::load(path.as_ref()).map(Self::showing)
    }

    /// Reads such a picture from memory.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        decode(bytes, None, EncodedImage::to_panorama)
    }

    /// The pixels as a Radiance HDR file.
    pub(super) fn encode(&self) -> Result<Vec<u8>> {
        let pixels = bytemuck::cast_slice(self.pixels());
        let mut bytes = Vec::new();
        let encoder = HdrEncoder::new(&mut bytes);
        let written =
            encoder.write_image(pixels, self.width(), self.height(), ExtendedColorType::Rgb32F);
        written.map(|()| bytes).map_err(Error::new)
    }
}

/// Decodes one image and prints what is wrong with it. Messages name its file, if it has one.
fn decode<'a, T>(
    bytes: &'a [u8],
    path: Option<&Path>,
    convert: impl FnOnce(&EncodedImage<'a>) -> Result<T>,
) -> Result<T> {
    let named = |error: Error| path.iter().fold(error, |error, path| error.at(path.display()));
    let image = EncodedImage::new(bytes, path).map_err(named)?;
    let converted = convert(&image).map_err(named)?;
    if let Some(flaw) = image.flaw() {
        warn(named(flaw));
    }
    Ok(converted)
}
