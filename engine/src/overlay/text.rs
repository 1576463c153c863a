//! Text layout: where each glyph goes, and where lines end.

use ab_glyph::{Font as _, GlyphId};
use glam::Vec2;

use super::font::{Font, FontData, Glyph};
use crate::error::warn_once;
use crate::limits;

/// Spaces between tab stops.
const TAB: f32 = 4.0;
/// In ems, the largest glyph, advance or overhang of a sound font. A damaged one can claim thousands.
const LARGEST_GLYPH: f32 = 4.0;

/// A font at a size in whole pixels.
#[derive(Clone, Copy)]
pub(crate) struct ScaledFont<'a> {
    pub(super) font: &'a FontData,
    pub(super) size: u16,
    /// Pixels in one of the font's own units.
    pub(super) scale: f32,
    /// The width at which lines are broken, if they are.
    wrap: Option<f32>,
}

/// Where the next glyph of a line goes.
#[derive(Default)]
struct Pen {
    x: f32,
    /// The id of the last glyph's font, and that glyph, for kerning.
    previous: Option<(u64, GlyphId)>,
}

impl<'a> ScaledFont<'a> {
    pub fn new(font: &'a Font, size: f32) -> Self {
        if size.round() > limits::TEXT_SIZE as f32 {
            warn_once!("text of size {size} is drawn smaller; the limit is {}", limits::TEXT_SIZE);
        }
        let (font, size) = (font.data(), (size.round() as u16).min(limits::TEXT_SIZE as u16));
        Self { font, size, scale: f32::from(size) / font.units_per_em, wrap: None }
    }

    pub fn wrapping(self, wrap: Option<f32>) -> Self {
        Self { wrap, ..self }
    }

    /// The lines of `text`. They end at `\n`, and where they get too wide: at a space, or within a word
    /// that is too wide by itself.
    pub fn lines(self, mut text: &str) -> impl Iterator<Item = &str> {
        std::iter::from_fn(move || {
            let first = text.chars().next()?;
            let end = match self.wrap {
                Some(width) if first != '\n' => self.fit(text, width).len().max(first.len_utf8()),
                _ => text.find('\n').unwrap_or(text.len()),
            };
            let (line, rest) = match text.split_at(end) {
                (line, "") => (line, ""),
                (line, rest) if rest.starts_with([' ', '\n']) => (line, &rest[1..]),
                (line, rest) => {
                    line.rfind(' ').map_or((line, rest), |at| (&line[..at], &text[at + 1..]))
                }
            };
            text = rest;
            Some(line)
        })
    }

    /// The start of `text` that fits in one line of this width. It looks no further than that.
    pub fn fit(self, text: &str, width: f32) -> &str {
        let mut pen = Pen::default();
        let fitting = text.char_indices().take_while(|&(_, character)| {
            self.write(character, &mut pen);
            character != '\n' && pen.x <= width
        });
        let last = fitting.last();
        &text[..last.map_or(0, |(at, character)| at + character.len_utf8())]
    }

    /// The width of the longest line, and the height of all of them.
    pub fn measure(self, text: &str) -> Vec2 {
        let widths = self.lines(text).map(|line| self.lay_out(line, |_, _, _| {}));
        let line_height = self.line_height();
        widths.fold(Vec2::ZERO, |all, width| Vec2::new(all.x.max(width), all.y + line_height))
    }

    /// At least what [`ScaledFont::measure`] gives, found without looking up any glyph.
    pub fn size_bound(self, text: &str) -> Vec2 {
        let may_end_line = |&byte: &u8| byte == b'\n' || self.wrap.is_some();
        let lines = 1 + text.bytes().filter(may_end_line).count();
        Vec2::new(text.len() as f32 * self.overhang(), lines as f32 * self.line_height().abs())
    }

    /// How far a glyph may reach from its pen.
    pub fn overhang(self) -> f32 {
        LARGEST_GLYPH * f32::from(self.size)
    }

    pub(super) fn line_height(self) -> f32 {
        (self.font.line_height * self.scale).ceil()
    }

    /// From the top of a line to its baseline.
    pub(super) fn ascent(self) -> f32 {
        let face = &self.font.face;
        (face.ascent_unscaled() + face.line_gap_unscaled() / 2.0) * self.scale
    }

    /// Hands each glyph of a line to `place` with its distance from the start, and returns the width.
    pub(super) fn lay_out(self, line: &str, mut place: impl FnMut(Self, GlyphId, f32)) -> f32 {
        let mut pen = Pen::default();
        for character in line.chars() {
            if let Some((scaled, glyph, x)) = self.write(character, &mut pen) {
                place(scaled, glyph, x);
            }
        }
        pen.x
    }

    /// Moves the pen past a character, and returns its font, its glyph and where that starts, if it has one.
    #[inline]
    fn write(self, character: char, pen: &mut Pen) -> Option<(Self, GlyphId, f32)> {
        if character == '\t' {
            let (scaled, space) = self.find(' ');
            let stop = (TAB * scaled.whole_pixels(space.advance)).max(1.0);
            *pen = Pen { x: ((pen.x / stop).floor() + 1.0) * stop, previous: None };
        }
        if character.is_control() || character == '\u{feff}' {
            return None;
        }
        let (scaled @ Self { font, .. }, glyph) = self.find(character);
        if let Some((_, before)) = pen.previous.filter(|&(id, _)| id == font.id) {
            pen.x += scaled.whole_pixels(font.face.kern_unscaled(before, glyph.id));
        }
        let start = pen.x;
        pen.x += scaled.whole_pixels(glyph.advance);
        pen.previous = Some((font.id, glyph.id));
        Some((scaled, glyph.id, start))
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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_end_at_spaces_and_line_breaks_and_within_a_word_only_if_they_must() {
        let font = ScaledFont::new(Font::built_in(), 20.0);
        let lines = |text, letters: f32| {
            Vec::from_iter(font.wrapping(Some(font.measure("m").x * letters)).lines(text))
        };
        assert_eq!(lines("one two three", 7.0), ["one two", "three"]);
        assert_eq!(lines("one two three", 6.0), ["one", "two", "three"]);
        assert_eq!(lines("a\n\nb\n", 9.0), ["a", "", "b"]);
        assert_eq!(lines("größer", 4.0), ["größ", "er"]);
        assert_eq!(lines("ab", f32::NAN), ["a", "b"]);
    }
}
