//! Text layout, and a cache of glyph bitmaps.

use std::collections::HashMap;

use ab_glyph::{Font as _, GlyphId};
use glam::{IVec2, Vec2};

use super::canvas::{Canvas, Paint, Rect};
use super::font::{Font, FontData, Glyph};
use crate::error::warn_once;
use crate::limits;

/// Spaces between tab stops.
const TAB: f32 = 4.0;
/// Bytes of glyph bitmaps that are kept, so that text which keeps changing size cannot fill memory.
const CACHE_BYTES: usize = 16 << 20;
/// In ems, the largest glyph, advance or overhang of a sound font. A damaged one can claim thousands.
const LARGEST_GLYPH: f32 = 4.0;

/// A font at a size in whole pixels.
#[derive(Clone, Copy)]
pub(super) struct ScaledFont<'a> {
    font: &'a FontData,
    size: u16,
    /// Pixels in one of the font's own units.
    scale: f32,
}

impl<'a> ScaledFont<'a> {
    pub fn new(font: &'a Font, size: f32) -> Self {
        if size.round() > limits::TEXT_SIZE as f32 {
            warn_once!("text of size {size} is drawn smaller; the limit is {}", limits::TEXT_SIZE);
        }
        let (font, size) = (font.data(), (size.round() as u16).min(limits::TEXT_SIZE as u16));
        Self { font, size, scale: f32::from(size) / font.units_per_em }
    }

    /// The width of the longest line, and the height of all of them.
    pub fn measure(self, text: &str) -> Vec2 {
        let widths = text.lines().map(|line| self.lay_out(line, |_, _, _| {}));
        let line_height = self.line_height();
        widths.fold(Vec2::ZERO, |all, width| Vec2::new(all.x.max(width), all.y + line_height))
    }

    /// At least what [`ScaledFont::measure`] gives, found without looking up any glyph.
    pub fn size_bound(self, text: &str) -> Vec2 {
        let lines = 1 + text.bytes().filter(|&byte| byte == b'\n').count();
        Vec2::new(text.len() as f32 * self.overhang(), lines as f32 * self.line_height().abs())
    }

    /// How far a glyph may reach from its pen.
    pub fn overhang(self) -> f32 {
        LARGEST_GLYPH * f32::from(self.size)
    }

    fn line_height(self) -> f32 {
        (self.font.line_height * self.scale).ceil()
    }

    /// From the top of a line to its baseline.
    fn ascent(self) -> f32 {
        let face = &self.font.face;
        (face.ascent_unscaled() + face.line_gap_unscaled() / 2.0) * self.scale
    }

    /// Hands each glyph of a line to `place` with its distance from the start, and returns the width.
    fn lay_out(self, line: &str, mut place: impl FnMut(Self, GlyphId, f32)) -> f32 {
        let (mut pen, mut previous) = (0.0, None);
        for character in line.chars() {
            if character == '\t' {
                let (scaled, space) = self.find(' ');
                let stop = (TAB * scaled.whole_pixels(space.advance)).max(1.0);
                (pen, previous) = (((pen / stop).floor() + 1.0) * stop, None);
            } else if !character.is_control() && character != '\u{feff}' {
                let (scaled @ Self { font, .. }, glyph) = self.find(character);
                if let Some((_, before)) = previous.filter(|&(id, _)| id == font.id) {
                    pen += scaled.whole_pixels(font.face.kern_unscaled(before, glyph.id));
                }
                place(scaled, glyph.id, pen);
                pen += scaled.whole_pixels(glyph.advance);
                previous = Some((font.id, glyph.id));
            }
        }
        pen
    }

    /// The glyph for `character`, from the built-in font if this one lacks it.
    #[inline]
    fn find(self, character: char) -> (Self, Glyph) {
        match self.font.glyph(character) {
            Glyph { id: GlyphId(0), .. } => {
                let fallback = Self::new(Font::built_in(), self.size.into());
                (fallback, fallback.font.glyph(character))
            }
            glyph => (self, glyph),
        }
    }

    /// The pen moves by whole pixels, which keeps the spacing even and lets one bitmap serve
    /// wherever a glyph is.
    fn whole_pixels(self, units: f32) -> f32 {
        if units == 0.0 { 0.0 } else { (units * self.scale).round() }
    }

    fn rasterize(self, glyph: GlyphId) -> Option<Bitmap> {
        let face = &self.font.face;
        let height = face.height_unscaled() * self.scale;
        let outline = face.outline_glyph(glyph.with_scale(height))?;
        let bounds = outline.px_bounds();
        if bounds.width().max(bounds.height()) > self.overhang() {
            return None;
        }
        let corner = Vec2::new(bounds.min.x, bounds.min.y);
        let size = Vec2::new(bounds.width(), bounds.height()).as_ivec2();
        let mut coverage = vec![0; size.element_product() as usize];
        outline.draw(|x, y, covered| {
            coverage[(y * size.x as u32 + x) as usize] = (covered * 255.0 + 0.5) as u8;
        });
        Some(Bitmap { corner, size, coverage })
    }
}

/// How much of each pixel a glyph covers.
struct Bitmap {
    /// From the pen, on the baseline.
    corner: Vec2,
    size: IVec2,
    coverage: Vec<u8>,
}

impl Bitmap {
    fn draw(&self, canvas: &mut Canvas<'_>, pen: Vec2, paint: Paint) {
        let rect = Rect { corner: (pen + self.corner).as_ivec2(), size: self.size };
        for (first, row) in canvas.rows(rect) {
            let coverage = &self.coverage[(first.y * self.size.x + first.x) as usize..];
            for (pixel, &covered) in row.iter_mut().zip(coverage) {
                *pixel = paint.over(*pixel, f32::from(covered) / 255.0);
            }
        }
    }
}

/// The glyphs drawn so far, by font, size and glyph.
#[derive(Default)]
pub(super) struct GlyphCache {
    bitmaps: HashMap<(u64, u16, GlyphId), Option<Bitmap>>,
    bytes: usize,
}

impl GlyphCache {
    /// Draws `text` below `top`. An `align` of 0 starts each line there, and 1 ends it there.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas<'_>,
        scaled: ScaledFont<'_>,
        text: &str,
        (top, align): (Vec2, f32),
        paint: Paint,
    ) {
        if self.bytes > CACHE_BYTES {
            *self = Self::default();
        }
        // A counter would otherwise allocate in whichever frame first shows each digit.
        if text.bytes().any(|byte| byte.is_ascii_digit()) {
            scaled.lay_out("0123456789", |scaled, glyph, _| _ = self.bitmap(scaled, glyph));
        }
        let (frame, margin) = (canvas.size(), Vec2::splat(scaled.overhang()));
        for (row, line) in text.lines().enumerate() {
            let baseline = scaled.ascent() + row as f32 * scaled.line_height();
            if !(-margin.y..=frame.y + margin.y).contains(&(top.y + baseline)) {
                continue;
            }
            let left = if align == 0.0 { 0.0 } else { -align * scaled.lay_out(line, |_, _, _| {}) };
            let start = (top + Vec2::new(left, baseline)).round();
            scaled.lay_out(line, |scaled, glyph, along| {
                let pen = start + Vec2::X * along;
                let is_near = pen.cmpge(-margin).all() && pen.cmple(frame + margin).all();
                if is_near && let Some(bitmap) = self.bitmap(scaled, glyph) {
                    bitmap.draw(canvas, pen, paint);
                }
            });
        }
    }

    fn bitmap(&mut self, scaled: ScaledFont<'_>, glyph: GlyphId) -> Option<&Bitmap> {
        let entry = self.bitmaps.entry((scaled.font.id, scaled.size, glyph));
        let bitmap = entry.or_insert_with(|| {
            let bitmap = scaled.rasterize(glyph);
            self.bytes += size_of::<Bitmap>() + bitmap.as_ref().map_or(0, |p| p.coverage.len());
            bitmap
        });
        bitmap.as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::super::canvas::sketch;
    use super::*;
    use crate::color::Color;

    fn written(glyphs: &mut GlyphCache, text: &str, size: f32) -> Vec<String> {
        let (scaled, paint) = (ScaledFont::new(Font::built_in(), size), Paint::new(Color::WHITE));
        sketch(64, 64, |canvas| glyphs.draw(canvas, scaled, text, (Vec2::ZERO, 0.0), paint))
    }

    #[test]
    fn a_letter_is_solid_inside_and_soft_at_its_edges() {
        let picture = written(&mut GlyphCache::default(), "O", 40.0).concat();
        assert!(picture.matches('#').count() > 100 && picture.matches('+').count() > 100);
    }

    #[test]
    fn text_as_editors_save_it_looks_like_clean_text() {
        let glyphs = &mut GlyphCache::default();
        let clean = written(glyphs, "a   b\nc", 14.0);
        assert_eq!(written(glyphs, "\u{feff}a\tb\r\nc\r\n", 14.0), clean);
        assert_ne!(written(glyphs, "a   bc", 14.0), clean);
    }

    #[test]
    fn a_counter_needs_no_new_glyphs() {
        let mut glyphs = GlyphCache::default();
        written(&mut glyphs, "0", 14.0);
        let before = glyphs.bytes;
        written(&mut glyphs, "987\n654\n321", 14.0);
        assert_eq!(glyphs.bytes, before);
    }

    #[test]
    fn text_that_keeps_growing_does_not_fill_memory() {
        let (mut glyphs, mut most) = (GlyphCache::default(), 0);
        for size in 960..1024 {
            written(&mut glyphs, "@", size as f32);
            most = most.max(glyphs.bytes);
        }
        assert!((CACHE_BYTES..CACHE_BYTES + (1 << 20)).contains(&most));
    }

    #[test]
    fn a_damaged_font_is_refused_or_drawn() {
        let rounds = std::env::var("CUBELET_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
        let (rng, mut drawn) = (&mut fastrand::Rng::with_seed(1), 0);
        for _ in 0..200 * rounds {
            let mut bytes = epaint_default_fonts::HACK_REGULAR.to_vec();
            // The tables that describe the rest come first.
            for reach in [5000, 50_000, bytes.len()] {
                (0..reach / 400).for_each(|_| bytes[rng.usize(..reach)] = rng.u8(..));
            }
            let Ok(font) = Font::parse(bytes) else { continue };
            let (scaled, paint) = (ScaledFont::new(&font, 20.0), Paint::new(Color::WHITE));
            let picture = sketch(200, 50, |canvas| {
                GlyphCache::default().draw(
                    canvas,
                    scaled,
                    "Quiz 7\té\nЖ@ñ한",
                    (Vec2::ZERO, 0.0),
                    paint,
                );
            });
            drawn += usize::from(picture.concat().contains('+'));
        }
        assert!(drawn > 50 * rounds);
    }
}
