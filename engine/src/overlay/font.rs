//! The shapes of letters.

use std::fmt;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ab_glyph::{Font as _, FontArc};

use crate::error::{Error, Result};

/// A typeface for the [`Hud`](crate::Hud). Clones share their data.
///
/// The default is built in: Hack, a monospaced font with Latin, Greek and Cyrillic letters. It also
/// supplies the characters that another font lacks.
#[derive(Clone)]
pub struct Font {
    pub(super) face: FontArc,
    /// Never used twice, unlike an address, so a cache can outlive the font.
    pub(super) id: u64,
}

impl Font {
    /// Reads a TrueType or OpenType font from memory, such as one from `include_bytes!`.
    pub fn decode(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let face = FontArc::try_from_vec(bytes.into());
        let face = face.map_err(|_| Error::new("not a TrueType or OpenType font"))?;
        if face.height_unscaled() <= 0.0 {
            return Err(Error::new("the font's lines have no height"));
        }
        Ok(Self::new(face))
    }

    fn new(face: FontArc) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self { face, id: MADE.fetch_add(1, Relaxed) }
    }

    pub(super) fn built_in() -> &'static Self {
        static HACK: LazyLock<Font> = LazyLock::new(|| {
            let face = FontArc::try_from_slice(epaint_default_fonts::HACK_REGULAR);
            Font::new(face.expect("the built-in font is sound"))
        });
        &HACK
    }

    /// Pixels in one of the font's own units, when its em is `size` pixels.
    pub(super) fn scale(&self, size: u16) -> f32 {
        f32::from(size) / self.face.units_per_em().unwrap_or(self.face.height_unscaled())
    }
}

impl Default for Font {
    fn default() -> Self {
        Self::built_in().clone()
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Font({} glyphs)", self.face.glyph_count())
    }
}
