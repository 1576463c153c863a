//! Laying out lines of text, and the pictures of their glyphs.

use std::collections::HashMap;

use ab_glyph::{Font as _, GlyphId};
use glam::{IVec2, Vec2};

use super::canvas::{Area, Canvas, Paint};
use super::font::Font;
use crate::limits;

/// Spaces between tab stops.
const TAB: f32 = 4.0;
/// Bytes of glyph pictures that are kept, so that text which keeps changing size cannot fill memory.
const CACHE_BYTES: usize = 16 << 20;

/// A font at a size in whole pixels.
#[derive(Clone, Copy)]
pub(super) struct Typeface<'a> {
    font: &'a Font,
    size: u16,
}

impl<'a> Typeface<'a> {
    pub fn new(font: &'a Font, size: f32) -> Self {
        Self { font, size: (size.round() as u16).min(limits::TEXT_SIZE as u16) }
    }

    /// The width of the longest line, and the height of all of them.
    pub fn measure(self, text: &str) -> Vec2 {
        let widths = text.lines().map(|line| self.lay_out(line, |_, _, _| {}));
        widths.fold(Vec2::ZERO, |all, width| Vec2::new(all.x.max(width), all.y + self.leading()))
    }

    /// From one baseline to the next.
    fn leading(self) -> f32 {
        let face = &self.font.face;
        ((face.height_unscaled() + face.line_gap_unscaled()) * self.font.scale(self.size)).ceil()
    }

    /// From the top of a line to its baseline.
    fn ascent(self) -> f32 {
        let face = &self.font.face;
        (face.ascent_unscaled() + face.line_gap_unscaled() / 2.0) * self.font.scale(self.size)
    }

    /// Hands each glyph of a line to `place` with its distance from the start, and returns the width.
    fn lay_out(self, line: &str, mut place: impl FnMut(Self, GlyphId, f32)) -> f32 {
        let (mut pen, mut previous) = (0.0, None);
        for letter in line.chars() {
            if letter == '\t' {
                let (typeface, space) = self.find(' ');
                let stop = (TAB * typeface.advance(space)).max(1.0);
                (pen, previous) = (((pen / stop).floor() + 1.0) * stop, None);
            } else if !letter.is_control() && letter != '\u{feff}' {
                let (typeface @ Self { font, size }, glyph) = self.find(letter);
                if let Some((_, before)) = previous.filter(|&(id, _)| id == font.id) {
                    pen += (font.face.kern_unscaled(before, glyph) * font.scale(size)).round();
                }
                place(typeface, glyph, pen);
                pen += typeface.advance(glyph);
                previous = Some((font.id, glyph));
            }
        }
        pen
    }

    /// The glyph for `letter`, from the built-in font if this one lacks it. Glyph 0 means "missing".
    fn find(self, letter: char) -> (Self, GlyphId) {
        match self.font.face.glyph_id(letter) {
            GlyphId(0) => {
                let font = Font::built_in();
                (Self { font, ..self }, font.face.glyph_id(letter))
            }
            glyph => (self, glyph),
        }
    }

    /// In whole pixels, which keeps the spacing even and lets one picture serve every place.
    fn advance(self, glyph: GlyphId) -> f32 {
        (self.font.face.h_advance_unscaled(glyph) * self.font.scale(self.size)).round()
    }

    fn rasterize(self, glyph: GlyphId) -> Option<Picture> {
        let face = &self.font.face;
        let height = face.height_unscaled() * self.font.scale(self.size);
        let outline = face.outline_glyph(glyph.with_scale(height))?;
        let bounds = outline.px_bounds();
        // A damaged font can claim a glyph thousands of ems wide.
        if bounds.width().max(bounds.height()) > 4.0 * f32::from(self.size) {
            return None;
        }
        let corner = Vec2::new(bounds.min.x, bounds.min.y);
        let size = Vec2::new(bounds.width(), bounds.height()).as_ivec2();
        let mut coverage = vec![0; size.element_product() as usize];
        outline.draw(|x, y, covered| {
            coverage[(y * size.x as u32 + x) as usize] = (covered * 255.0 + 0.5) as u8;
        });
        Some(Picture { corner, size, coverage })
    }
}

/// How much of each pixel a glyph covers.
struct Picture {
    /// From the pen, on the baseline.
    corner: Vec2,
    size: IVec2,
    coverage: Vec<u8>,
}

impl Picture {
    fn draw(&self, canvas: &mut Canvas<'_>, pen: Vec2, paint: Paint) {
        let area = Area { corner: (pen + self.corner).as_ivec2(), size: self.size };
        for (first, row) in canvas.rows(area) {
            let coverage = &self.coverage[(first.y * self.size.x + first.x) as usize..];
            for (pixel, &covered) in row.iter_mut().zip(coverage) {
                *pixel = paint.over(*pixel, f32::from(covered) / 255.0);
            }
        }
    }
}

/// The glyphs drawn so far, by font, size and glyph.
#[derive(Default)]
pub(super) struct Glyphs {
    pictures: HashMap<(u64, u16, GlyphId), Option<Picture>>,
    bytes: usize,
}

impl Glyphs {
    /// Draws `text` below `top`. An `align` of 0 starts each line there, and 1 ends it there.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas<'_>,
        typeface: Typeface<'_>,
        text: &str,
        (top, align): (Vec2, f32),
        paint: Paint,
    ) {
        if self.bytes > CACHE_BYTES {
            *self = Self::default();
        }
        // A counter would otherwise allocate in whichever frame first shows each digit.
        if text.bytes().any(|byte| byte.is_ascii_digit()) {
            typeface.lay_out("0123456789", |typeface, glyph, _| _ = self.picture(typeface, glyph));
        }
        let (frame, reach) = (Vec2::new(canvas.width as f32, canvas.height as f32), typeface.size);
        let margin = Vec2::splat(4.0 * f32::from(reach));
        for (row, line) in text.lines().enumerate() {
            let left = -align * typeface.lay_out(line, |_, _, _| {});
            let baseline = typeface.ascent() + row as f32 * typeface.leading();
            let start = (top + Vec2::new(left, baseline)).round();
            typeface.lay_out(line, |typeface, glyph, along| {
                let pen = start + Vec2::X * along;
                let is_near = pen.cmpge(-margin).all() && pen.cmple(frame + margin).all();
                if is_near && let Some(picture) = self.picture(typeface, glyph) {
                    picture.draw(canvas, pen, paint);
                }
            });
        }
    }

    fn picture(&mut self, typeface: Typeface<'_>, glyph: GlyphId) -> Option<&Picture> {
        let entry = self.pictures.entry((typeface.font.id, typeface.size, glyph));
        let picture = entry.or_insert_with(|| {
            let picture = typeface.rasterize(glyph);
            self.bytes += size_of::<Picture>() + picture.as_ref().map_or(0, |p| p.coverage.len());
            picture
        });
        picture.as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::super::canvas::sketch;
    use super::*;
    use crate::color::Color;

    fn written(glyphs: &mut Glyphs, text: &str, size: f32) -> Vec<String> {
        let (typeface, paint) = (Typeface::new(Font::built_in(), size), Paint::new(Color::WHITE));
        sketch(64, 64, |canvas| glyphs.draw(canvas, typeface, text, (Vec2::ZERO, 0.0), paint))
    }

    #[test]
    fn a_letter_is_solid_inside_and_soft_at_its_edges() {
        let picture = written(&mut Glyphs::default(), "O", 40.0).concat();
        assert!(picture.matches('#').count() > 100 && picture.matches('+').count() > 100);
    }

    #[test]
    fn text_as_editors_save_it_looks_like_clean_text() {
        let glyphs = &mut Glyphs::default();
        let clean = written(glyphs, "a   b\nc", 14.0);
        assert_eq!(written(glyphs, "\u{feff}a\tb\r\nc\r\n", 14.0), clean);
        assert_ne!(written(glyphs, "a   bc", 14.0), clean);
    }

    #[test]
    fn a_counter_needs_no_new_glyphs() {
        let mut glyphs = Glyphs::default();
        written(&mut glyphs, "0", 14.0);
        let before = glyphs.bytes;
        written(&mut glyphs, "987\n654\n321", 14.0);
        assert_eq!(glyphs.bytes, before);
    }

    #[test]
    fn text_that_keeps_growing_does_not_fill_memory() {
        let (mut glyphs, mut most) = (Glyphs::default(), 0);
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
            let Ok(font) = Font::decode(bytes) else { continue };
            let (typeface, paint) = (Typeface::new(&font, 20.0), Paint::new(Color::WHITE));
            let picture = sketch(200, 50, |canvas| {
                Glyphs::default().draw(
                    canvas,
                    typeface,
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
