//! An image that is still compressed. Its header is checked before any memory is taken for it.

use std::borrow::Cow;
use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use image::codecs::hdr::HdrDecoder;
use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::{jpeg, ktx2};
use crate::assets::foreign;
use crate::assets::table::{self, Fingerprint};
use crate::color::decode_level;
use crate::error::{Error, Result};
use crate::limits;
use crate::texture::{Panorama, Texture, TextureData};

/// A PNG has at least one bit a texel, and deflate shrinks by at most 1032. A JPEG holds fewer.
const MOST_TEXELS_A_BYTE: u64 = 8 * 1032;
/// The memory that a texel takes in a texture, with its share of the mip levels.
pub(crate) const KEPT_BYTES_A_TEXEL: u64 = 6;
/// The memory that a texel takes besides, while its image is decoded.
pub(crate) const SCRATCH_BYTES_A_TEXEL: u64 = 8;

/// The bytes of an image whose size is within the limits.
pub(crate) struct EncodedImage<'a> {
    bytes: Cow<'a, [u8]>,
    /// `None` for KTX2, which the `image` crate does not know.
    format: Option<ImageFormat>,
    width: u32,
    height: u32,
}

impl<'a> EncodedImage<'a> {
    /// The content tells the format. Only TGA has no signature, and is known by its file's `path`.
    pub fn new(bytes: impl Into<Cow<'a, [u8]>>, path: Option<&Path>) -> Result<Self> {
        let bytes = bytes.into();
        let (format, (width, height)) = if bytes.starts_with(ktx2::SIGNATURE) {
            (None, ktx2::size(&bytes)?)
        } else {
            let format = format_of(&bytes, path)?;
            (Some(format), decoder(&bytes, format)?.dimensions())
        };
        Texture::check_size(width, height)?;
        let image = Self { bytes, format, width, height };
        let length = image.bytes.len() as u64;
        let is_bounded = matches!(format, Some(ImageFormat::Png | ImageFormat::Jpeg));
        if is_bounded && image.texels() > length * MOST_TEXELS_A_BYTE {
            return Err(format!("it claims {width}x{height} texels but has {length} bytes").into());
        }
        Ok(image)
    }

    pub fn texels(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// What is wrong with an image that decodes all the same.
    pub fn flaw(&self) -> Option<Error> {
        (self.format == Some(ImageFormat::Jpeg) && jpeg::is_cut_short(&self.bytes))
            .then(|| Error::new("the JPEG is cut short, so part of the picture is missing"))
    }

    /// The texels that every texture of these bytes shares.
    pub fn to_texels(&self) -> Result<Arc<TextureData>> {
        table::get_or_load(Fingerprint::of(&self.bytes), || {
            self.check_memory(KEPT_BYTES_A_TEXEL)?;
            Ok(Texture::new(self.width, self.height, &self.to_rgba()?)?.current().into_owned())
        })
    }

    pub fn to_panorama(&self) -> Result<Panorama> {
        self.check_memory(size_of::<[f32; 3]>() as u64)?;
        let pixels = if self.format == Some(ImageFormat::Hdr) {
            let mut pixels = vec![[0.0; 3]; self.texels() as usize];
            let decoder = decoder(&self.bytes, ImageFormat::Hdr)?;
            decoder.read_image(bytemuck::cast_slice_mut(&mut pixels)).map_err(Error::new)?;
            pixels
        } else {
            let linear = |&[r, g, b, _]: &[u8; 4]| [r, g, b].map(decode_level);
            self.to_rgba()?.as_chunks().0.iter().map(linear).collect()
        };
        Panorama::new(self.width, self.height, pixels)
    }

    fn check_memory(&self, kept_bytes_a_texel: u64) -> Result<()> {
        let bytes = self.texels() * (kept_bytes_a_texel + SCRATCH_BYTES_A_TEXEL);
        limits::check_memory(format_args!("a {}x{} image", self.width, self.height), bytes)
    }

    fn to_rgba(&self) -> Result<Vec<u8>> {
        let decoder = match self.format {
            None => return ktx2::decode(&self.bytes),
            Some(ImageFormat::Hdr) => {
                return Err(Error::new("a Radiance HDR image can only be a panorama"));
            }
            Some(format) => decoder(&self.bytes, format)?,
        };
        if decoder.color_type() != ColorType::Rgb8 {
            return Ok(DynamicImage::from_decoder(decoder)
                .map_err(Error::new)?
                .into_rgba8()
                .into_raw());
        }
        // Most images have no alpha. Spreading them out in place, from the end, saves a copy.
        let texels = self.texels() as usize;
        let mut rgba = vec![0; 4 * texels];
        decoder.read_image(&mut rgba[..3 * texels]).map_err(Error::new)?;
        for texel in (0..texels).rev() {
            let rgb = &rgba[3 * texel..][..3];
            let opaque = [rgb[0], rgb[1], rgb[2], u8::MAX];
            rgba[4 * texel..][..4].copy_from_slice(&opaque);
        }
        Ok(rgba)
    }
}

fn format_of(bytes: &[u8], path: Option<&Path>) -> Result<ImageFormat> {
    use ImageFormat::{Bmp, Hdr, Jpeg, Png, Tga, WebP};
    match (image::guess_format(bytes), path.and_then(|path| ImageFormat::from_path(path).ok())) {
        (Ok(WebP), _) if !cfg!(feature = "webp") => {
            Err(Error::new("WebP images need Cubelet's Cargo feature `webp`"))
        }
        (Ok(format @ (Png | Jpeg | WebP | Bmp)), _) => Ok(format),
        // Radiance files name the program that wrote them after these two letters.
        _ if bytes.starts_with(b"#?") => Ok(Hdr),
        (_, Some(Tga)) => Ok(Tga),
        _ => {
            foreign::IMAGES.check(bytes, path)?;
            foreign::FLOAT_IMAGES.check(bytes, path)?;
            Err(Error::new("not a PNG or JPEG image, nor WebP, BMP or TGA"))
        }
    }
}

fn decoder(bytes: &[u8], format: ImageFormat) -> Result<Box<dyn ImageDecoder + '_>> {
    if format == ImageFormat::Hdr {
        return Ok(Box::new(HdrDecoder::new_nonstrict(bytes).map_err(Error::new)?));
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(header_limits(bytes));
    match reader.into_decoder() {
        Ok(decoder) => Ok(Box::new(decoder)),
        Err(ImageError::Limits(_)) => Err(Error::new(format_args!(
            "its header claims too much; the limit is {} texels along a texture",
            limits::TEXTURE_SIDE
        ))),
        Err(other) => Err(Error::new(other)),
    }
}

/// Room for one row and for copies of the file's own metadata. A colour profile that would inflate
/// past it is skipped.
fn header_limits(file: &[u8]) -> image::Limits {
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some((16 << 20) + 4 * file.len() as u64);
    limits
}
