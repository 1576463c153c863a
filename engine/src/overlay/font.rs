//! Fonts, and the metrics of their glyphs.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{array, fmt};

use ab_glyph::{Font as _, FontArc, GlyphId};

use crate::error::{Error, Result};
use crate::loaded::Loaded;

/// A typeface for the [`Hud`](crate::Hud). Clones share their data.
///
/// The default is built in: Hack, a monospaced font with Latin, Greek and Cyrillic letters. It also
/// supplies the characters that another font lacks.
#[derive(Clone)]
pub struct Font(pub(crate) Loaded<FontData>);

/// A font, and the metrics that would be slow to read from it for every label. They are in the
/// font's own units.
pub(crate) struct FontData {
    pub face: FontArc,
    /// No other font ever has this number, so a cache that is keyed by it can outlive the font.
    pub id: u64,
    pub units_per_em: f32,
    /// From one baseline to the next.
    pub line_height: f32,
    ascii: [Glyph; 128],
}

/// A glyph, and how far it moves the pen.
#[derive(Clone, Copy)]
pub(super) struct Glyph {
    pub id: GlyphId,
    pub advance: f32,
}

impl Font {
    /// The other built-in font: Ubuntu Light, whose letters each have a width of their own. It adds 360 kB
    /// to a program that calls this.
    pub fn proportional() -> Self {
        static UBUNTU: LazyLock<Font> = LazyLock::new(|| {
            let face = FontArc::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT);
            Font::new(face.expect("the built-in font is sound"))
        });
        UBUNTU.clone()
    }

    pub(crate) fn parse(bytes: Vec<u8>) -> Result<Self> {
        let face = FontArc::try_from_vec(bytes);
        let face = face.map_err(|_| Error::new("not a TrueType or OpenType font"))?;
        if face.height_unscaled() <= 0.0 {
            return Err(Error::new("the font's lines have no height"));
        }
        Ok(Self::new(face))
    }

    fn new(face: FontArc) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self(Loaded::in_memory(FontData {
            id: MADE.fetch_add(1, Relaxed),
            units_per_em: face.units_per_em().unwrap_or(face.height_unscaled()),
            line_height: face.height_unscaled() + face.line_gap_unscaled(),
            ascii: array::from_fn(|code| Glyph::find(&face, char::from(code as u8))),
            face,
        }))
    }

    pub(super) fn built_in() -> &'static Self {
        static HACK: LazyLock<Font> = LazyLock::new(|| {
            let face = FontArc::try_from_slice(epaint_default_fonts::HACK_REGULAR);
            Font::new(face.expect("the built-in font is sound"))
        });
        &HACK
    }

    pub(super) fn data(&self) -> &FontData {
        &self.0
    }
}

impl FontData {
    /// The glyph for a character. It is glyph 0, a box, if the font lacks that character.
    pub(super) fn glyph(&self, character: char) -> Glyph {
        let known = self.ascii.get(character as usize).copied();
        known.unwrap_or_else(|| Glyph::find(&self.face, character))
    }
}

impl Glyph {
    fn find(face: &FontArc, character: char) -> Self {
        let id = face.glyph_id(character);
        Self { id, advance: face.h_advance_unscaled(id) }
    }
}

impl Default for Font {
    fn default() -> Self {
        Self::built_in().clone()
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Font({} glyphs)", self.0.face.glyph_count())
    }
}
