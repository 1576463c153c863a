//! Glyph bitmaps, and a cache of them.

use std::collections::HashMap;

use ab_glyph::{Font as _, GlyphId};
use glam::{IVec2, Vec2};

use super::canvas::{Canvas, Paint, Rect, saturate};
use super::text::ScaledFont;
use crate::error::warn_once;
use crate::limits;

/// Bytes of glyph bitmaps that are kept, so that text which keeps changing size cannot fill memory.
const CACHE_BYTES: usize = 16 << 20;
/// An outline's width is rounded to this many steps in a pixel.
const OUTLINE_STEPS: f32 = 4.0;

/// How much of each pixel a glyph covers.
struct Bitmap {
    /// From the pen, on the baseline.
    corner: Vec2,
    size: IVec2,
    coverage: Vec<u8>,
}

impl Bitmap {
    fn of(scaled: ScaledFont<'_>, glyph: GlyphId) -> Option<Self> {
        let face = &scaled.font.face;
        let height = face.height_unscaled() * scaled.scale;
        let outline = face.outline_glyph(glyph.with_scale(height))?;
        let bounds = outline.px_bounds();
        if bounds.width().max(bounds.height()) > scaled.overhang() {
            return None;
        }
        let corner = Vec2::new(bounds.min.x, bounds.min.y);
        let size = Vec2::new(bounds.width(), bounds.height()).as_ivec2();
        let mut coverage = vec![0; size.element_product() as usize];
        outline.draw(|x, y, covered| {
            coverage[(y * size.x as u32 + x) as usize] = (covered * 255.0 + 0.5) as u8;
        });
        Some(Self { corner, size, coverage })
    }

    fn at(&self, pixel: IVec2) -> u8 {
        let is_inside = pixel.cmpge(IVec2::ZERO).all() && pixel.cmplt(self.size).all();
        if is_inside { self.coverage[(pixel.y * self.size.x + pixel.x) as usize] } else { 0 }
    }

    /// The glyph grown by `radius` on all sides: its dilation by a disc.
    fn dilated(&self, radius: f32) -> Self {
        let margin = radius.ceil() as i32;
        let size = self.size + 2 * margin;
        let mut coverage = vec![0; size.element_product() as usize];
        let square = |from: IVec2, to: IVec2| {
            (from.y..=to.y).flat_map(move |y| (from.x..=to.x).map(move |x| IVec2::new(x, y)))
        };
        for pixel in square(IVec2::ZERO, self.size - 1).filter(|&pixel| self.at(pixel) > 0) {
            // Only a pixel on the glyph's edge can reach further than its neighbours do.
            let is_buried = square(pixel - 1, pixel + 1).all(|near| self.at(near) == u8::MAX);
            let reach = IVec2::splat(if is_buried { 0 } else { margin });
            let own = f32::from(self.at(pixel)) / 255.0;
            for offset in square(-reach, reach) {
                let covered = saturate(radius + own - offset.as_vec2().length());
                let to = pixel + offset + margin;
                let level = &mut coverage[(to.y * size.x + to.x) as usize];
                *level = ((covered * 255.0 + 0.5) as u8).max(*level);
            }
        }
        Self { corner: self.corner - margin as f32, size, coverage }
    }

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

/// Where a text goes.
#[derive(Clone, Copy, Default)]
pub(super) struct Placement {
    /// A point on its upper edge.
    pub top: Vec2,
    /// 0 starts each line below that point, and 1 ends it there.
    pub align: f32,
}

#[derive(PartialEq, Eq, Hash)]
struct GlyphKey {
    font: u64,
    size: u16,
    glyph: GlyphId,
    outline_steps: u8,
}

/// The glyphs drawn so far.
#[derive(Default)]
pub(super) struct GlyphCache {
    bitmaps: HashMap<GlyphKey, Option<Bitmap>, foldhash::fast::FixedState>,
    bytes: usize,
}

impl GlyphCache {
    /// Draws `text`, with each glyph grown by `outline` pixels.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas<'_>,
        scaled: ScaledFont<'_>,
        text: &str,
        Placement { top, align }: Placement,
        paint: Paint,
        outline: f32,
    ) {
        if self.bytes > CACHE_BYTES {
            *self = Self::default();
        }
        let widest = limits::TEXT_OUTLINE as f32;
        if outline > widest {
            warn_once!(
                "a text's outline of {outline} pixels is drawn thinner; the limit is {widest}"
            );
        }
        let steps = (outline.clamp(0.0, widest) * OUTLINE_STEPS).round() as u8;
        // A counter would otherwise allocate in whichever frame first shows each digit.
        if text.bytes().any(|byte| byte.is_ascii_digit()) {
            scaled.lay_out("0123456789", |scaled, glyph, _| _ = self.bitmap(scaled, glyph, steps));
        }
        let frame = canvas.size();
        let margin = Vec2::splat(scaled.overhang() + f32::from(steps) / OUTLINE_STEPS);
        for (row, line) in scaled.lines(text).enumerate() {
            let baseline = scaled.ascent() + row as f32 * scaled.line_height();
            if !(-margin.y..=frame.y + margin.y).contains(&(top.y + baseline)) {
                continue;
            }
            let left = if align == 0.0 { 0.0 } else { -align * scaled.lay_out(line, |_, _, _| {}) };
            let start = (top + Vec2::new(left, baseline)).round();
            scaled.lay_out(line, |scaled, glyph, along| {
                let pen = start + Vec2::X * along;
                let is_near = pen.cmpge(-margin).all() && pen.cmple(frame + margin).all();
                if is_near && let Some(bitmap) = self.bitmap(scaled, glyph, steps) {
                    bitmap.draw(canvas, pen, paint);
                }
            });
        }
    }

    fn bitmap(
        &mut self,
        scaled: ScaledFont<'_>,
        glyph: GlyphId,
        outline_steps: u8,
    ) -> Option<&Bitmap> {
        let key = GlyphKey { font: scaled.font.id, size: scaled.size, glyph, outline_steps };
        let bitmap = self.bitmaps.entry(key).or_insert_with(|| {
            let mut bitmap = Bitmap::of(scaled, glyph);
            if outline_steps > 0 {
                bitmap =
                    bitmap.map(|plain| plain.dilated(f32::from(outline_steps) / OUTLINE_STEPS));
            }
            self.bytes += size_of::<Bitmap>() + bitmap.as_ref().map_or(0, |it| it.coverage.len());
            bitmap
        });
        bitmap.as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::super::canvas::sketch;
    use super::super::font::Font;
    use super::*;
    use crate::color::Color;

    fn written(glyphs: &mut GlyphCache, text: &str, size: f32) -> Vec<String> {
        let (scaled, paint) = (ScaledFont::new(Font::built_in(), size), Paint::new(Color::WHITE));
        sketch(64, 64, |canvas| glyphs.draw(canvas, scaled, text, Placement::default(), paint, 0.0))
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
                    Placement::default(),
                    paint,
                    0.0,
                );
            });
            drawn += usize::from(picture.concat().contains('+'));
        }
        assert!(drawn > 50 * rounds);
    }
}
