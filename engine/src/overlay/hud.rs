//! Text, rectangles and sprites in screen space.

use std::fmt::{self, Display, Write};
use std::ops::Range;

use glam::{IVec2, Vec2};

use super::canvas::{Canvas, Paint, Rect};
use super::font::Font;
use super::sprite::Sprite;
use super::text::{GlyphCache, ScaledFont};
use crate::color::Color;
use crate::texture::Texture;
use crate::workers::Workers;

/// The room between text and the edge of its background, in ems.
const PADDING: f32 = 0.4;

/// A corner, the middle of a side, or the centre: of the frame, or of something on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Anchor {
    #[default]
    TopLeft,
    Top,
    TopRight,
    Left,
    Center,
    Right,
    BottomLeft,
    Bottom,
    BottomRight,
}

impl Anchor {
    /// How far across and down it is, from 0 to 1.
    pub(crate) fn fraction(self) -> Vec2 {
        Vec2::new(f32::from(self as u8 % 3), f32::from(self as u8 / 3)) / 2.0
    }
}

/// Draws over the next frame, in the order of the calls. Nothing stays for the frame after.
///
/// Positions and sizes are in pixels, with X to the right and Y down.
///
/// ```
/// # use cubelet::prelude::*;
/// # let (mut hud, score) = (Hud::default(), 12);
/// hud.rect(vec2(10.0, 10.0), vec2(200.0, 16.0), Color::hex(0xd04040));
/// hud.text(vec2(-10.0, 10.0), format_args!("Score {score}")).size(24.0).anchor(Anchor::TopRight);
/// ```
pub struct Hud {
    items: Vec<HudItem>,
    /// The text of every item, end to end, so that a steady frame allocates nothing.
    letters: String,
    font: Option<Font>,
    scale: f32,
    scratch: Scratch,
}

/// What drawing keeps from one frame to the next.
#[derive(Default)]
struct Scratch {
    glyphs: GlyphCache,
    sprite_columns: Vec<u32>,
}

impl Hud {
    /// Writes white text, 16 pixels to the em. `\n` starts a new line.
    pub fn text(&mut self, position: Vec2, text: impl Display) -> &mut HudItem {
        let start = self.letters.len();
        // A `Display` that fails has written what it could.
        _ = write!(self.letters, "{text}");
        let (letters, font) = (start..self.letters.len(), self.font.clone().unwrap_or_default());
        self.add(position, Content::Text { letters, font, size: 16.0 })
    }

    /// Fills a rectangle. A colour with alpha lets the scene show through.
    pub fn rect(&mut self, position: Vec2, size: Vec2, color: Color) -> &mut HudItem {
        self.add(position, Content::Rect(size)).color(color)
    }

    /// Fills a rectangle whose corners are quarter circles.
    pub(crate) fn rounded_rect(&mut self, position: Vec2, size: Vec2, radius: f32, color: Color) {
        self.add(position, Content::RoundedRect(size, radius)).color(color);
    }

    /// Stretches a picture over a rectangle. Enlarged, its texels stay sharp.
    pub fn sprite(&mut self, position: Vec2, size: Vec2, texture: &Texture) -> &mut HudItem {
        self.add(position, Content::Sprite(size, Sprite::whole(texture.clone())))
    }

    /// The width and height that [`Hud::text`] would take at this size, in the current font.
    pub fn measure(&self, text: &str, size: f32) -> Vec2 {
        let font = self.font.as_ref().unwrap_or_else(|| Font::built_in());
        ScaledFont::new(font, size * self.scale).measure(text) / self.scale
    }

    /// Sets the font of all later text, in later frames too.
    pub fn set_font(&mut self, font: Font) {
        self.font = Some(Font(font.0.latest()));
    }

    /// Multiplies all later positions and sizes, in later frames too. With the frame's height over
    /// 720, a layout made for 720 lines fits any window.
    pub fn set_scale(&mut self, scale: f32) {
        self.scale = scale;
    }

    fn add(&mut self, position: Vec2, content: Content) -> &mut HudItem {
        let index = self.items.len();
        self.items.push(HudItem {
            content,
            position,
            scale: self.scale,
            anchor: Anchor::TopLeft,
            pivot: None,
            color: Color::WHITE,
            background: None,
        });
        &mut self.items[index]
    }

    /// Lets `draw` add items in the frame's own pixels, whatever scale the game has chosen.
    pub(crate) fn unscaled(&mut self, draw: impl FnOnce(&mut Self)) {
        let scale = std::mem::replace(&mut self.scale, 1.0);
        draw(self);
        self.scale = scale;
    }

    /// Lets `draw` add items in the built-in font and at scale 1, whatever the game has chosen.
    pub(super) fn unstyled(&mut self, draw: impl FnOnce(&mut Self)) {
        let font = self.font.take();
        self.unscaled(draw);
        self.font = font;
    }

    pub(crate) fn draw(&mut self, canvas: &mut Canvas<'_>, workers: &Workers) {
        for item in &self.items {
            item.draw(canvas, &self.letters, &mut self.scratch, workers);
        }
    }

    /// Takes the newest version of a font whose file has been edited.
    pub(crate) fn use_latest_font(&mut self) {
        self.font = self.font.take().map(|font| Font(font.0.latest()));
    }

    pub(crate) fn clear(&mut self) {
        self.items.clear();
        self.letters.clear();
    }
}

impl Default for Hud {
    fn default() -> Self {
        let (items, letters, scratch) = Default::default();
        Self { items, letters, font: None, scale: 1.0, scratch }
    }
}

impl fmt::Debug for Hud {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Hud({} items)", self.items.len())
    }
}

#[derive(Debug)]
enum Content {
    Text { letters: Range<usize>, font: Font, size: f32 },
    Rect(Vec2),
    RoundedRect(Vec2, f32),
    Sprite(Vec2, Sprite),
}

/// Something just added to the [`Hud`], whose look can still be changed.
#[derive(Debug)]
pub struct HudItem {
    content: Content,
    position: Vec2,
    scale: f32,
    anchor: Anchor,
    pivot: Option<Anchor>,
    color: Color,
    background: Option<Color>,
}

impl HudItem {
    /// Counts the position from this point of the frame, to the same point of the item.
    pub fn anchor(&mut self, anchor: Anchor) -> &mut Self {
        self.anchor = anchor;
        self
    }

    /// Chooses the point of the item that is at the position, where that is not the anchor. Lines
    /// of text line up on its side.
    pub fn pivot(&mut self, pivot: Anchor) -> &mut Self {
        self.pivot = Some(pivot);
        self
    }

    /// Sets the colour of text or a rectangle, or tints a sprite.
    pub fn color(&mut self, color: Color) -> &mut Self {
        self.color = color;
        self
    }

    /// Fills the item's rectangle first. Text gets a margin inside it.
    pub fn background(&mut self, color: Color) -> &mut Self {
        self.background = Some(color);
        self
    }

    /// Sets the pixels to the em of text, up to [`limits::TEXT_SIZE`](crate::limits::TEXT_SIZE).
    /// Other items ignore it.
    pub fn size(&mut self, pixels: f32) -> &mut Self {
        if let Content::Text { size, .. } = &mut self.content {
            *size = pixels;
        }
        self
    }

    /// Shows only this part of a sprite's texture, in texels, for a sprite sheet. Other items
    /// ignore it.
    pub fn region(&mut self, corner: Vec2, size: Vec2) -> &mut Self {
        if let Content::Sprite(_, sprite) = &mut self.content {
            (sprite.corner, sprite.size) = (corner, size);
        }
        self
    }

    fn draw(
        &self,
        canvas: &mut Canvas<'_>,
        all_letters: &str,
        scratch: &mut Scratch,
        workers: &Workers,
    ) {
        match &self.content {
            Content::Rect(size) => {
                let rect = self.prepare(canvas, size * self.scale);
                canvas.fill(rect, self.color);
            }
            Content::RoundedRect(size, radius) => {
                let rect = self.prepare(canvas, size * self.scale);
                canvas.fill_rounded(rect, radius * self.scale, self.color);
            }
            Content::Sprite(size, sprite) => {
                let rect = self.prepare(canvas, size * self.scale);
                sprite.draw(canvas, rect, self.color, &mut scratch.sprite_columns, workers);
            }
            Content::Text { letters, font, size } => {
                let (text, em) = (&all_letters[letters.clone()], size * self.scale);
                let scaled = ScaledFont::new(font, em);
                let padding = self.background.map_or(0.0, |_| (em * PADDING).round());
                let margin = scaled.overhang() + 2.0 * padding;
                if self.is_off_screen(canvas, scaled.size_bound(text), margin) {
                    return;
                }
                let size = scaled.measure(text);
                if size.x > 0.0 && !self.is_off_screen(canvas, size, margin) {
                    let rect = self.prepare(canvas, size + 2.0 * padding);
                    let align = self.pivot_fraction().x;
                    let top = rect.corner.as_vec2() + padding + Vec2::X * size.x * align;
                    scratch.glyphs.draw(canvas, scaled, text, (top, align), Paint::new(self.color));
                }
            }
        }
    }

    /// Where the top left corner of an item of this size is on the canvas.
    fn corner(&self, canvas: &Canvas<'_>, size: Vec2) -> Vec2 {
        let position = canvas.size() * self.anchor.fraction() + self.position * self.scale;
        position - size * self.pivot_fraction()
    }

    /// Whether an item of this size, or a smaller one, is more than `margin` outside the canvas.
    fn is_off_screen(&self, canvas: &Canvas<'_>, size: Vec2, margin: f32) -> bool {
        let corner = self.corner(canvas, size);
        (corner + size + margin).min_element() < 0.0 || (corner - margin).cmpgt(canvas.size()).any()
    }

    fn pivot_fraction(&self) -> Vec2 {
        self.pivot.unwrap_or(self.anchor).fraction()
    }

    /// Finds the pixels of an item of this size, and gives them their background.
    fn prepare(&self, canvas: &mut Canvas<'_>, size: Vec2) -> Rect {
        /// Far outside any frame, and small enough that sums of pixels cannot overflow.
        const FAR: Vec2 = Vec2::splat(1e9);

        let corner = self.corner(canvas, size);
        // Both edges are rounded, so that rectangles which meet leave no gap.
        let [start, end] = [corner, corner + size].map(|edge| {
            let edge = if (corner + size).is_finite() { edge } else { FAR };
            (edge + 0.5).floor().clamp(-FAR, FAR).as_ivec2()
        });
        // What is thinner than a pixel would come and go as it moves, so it gets the pixel that it is in.
        let is_thin =
            size.cmpgt(Vec2::ZERO) & size.cmplt(Vec2::ONE) & start.abs().cmplt(FAR.as_ivec2());
        let middle = (corner + size / 2.0).floor().as_ivec2();
        let rect = Rect {
            corner: IVec2::select(is_thin, middle, start),
            size: IVec2::select(is_thin, IVec2::ONE, end - start),
        };
        if let Some(color) = self.background {
            canvas.fill(rect, color);
        }
        rect
    }
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::super::canvas::sketch;
    use super::*;

    fn drawn(width: u32, height: u32, add: impl FnOnce(&mut Hud)) -> Vec<String> {
        let mut hud = Hud::default();
        add(&mut hud);
        let workers = Workers::new(Some(1), Default::default()).unwrap();
        sketch(width, height, |canvas| hud.draw(canvas, &workers))
    }

    #[test]
    fn rectangles_are_placed_from_their_anchors_and_clipped() {
        let picture = drawn(8, 5, |hud| {
            hud.rect(vec2(-1.0, -1.0), vec2(3.0, 2.0), Color::WHITE);
            hud.rect(vec2(-1.0, 0.0), vec2(2.0, 1.0), Color::WHITE).anchor(Anchor::BottomRight);
            hud.rect(Vec2::ZERO, vec2(2.0, 1.0), Color::WHITE).anchor(Anchor::Center);
            hud.rect(vec2(8.0, 0.0), vec2(1.0, 2.0), Color::WHITE.with_alpha(0.5))
                .pivot(Anchor::TopRight);
        });
        #[rustfmt::skip]
        assert_eq!(picture, [
            "##.....+",
            ".......+",
            "...##...",
            "........",
            ".....##.",
        ]);
    }

    #[test]
    fn what_is_thinner_than_a_pixel_is_one_pixel_thick() {
        let texture = Texture::new(1, 1, &[255; 4]).unwrap();
        let picture = drawn(6, 3, |hud| {
            hud.rect(vec2(0.0, 0.6), vec2(3.0, 0.7), Color::WHITE);
            hud.rect(vec2(4.1, 0.0), vec2(0.1, 2.0), Color::WHITE);
            hud.sprite(vec2(0.0, 2.1), vec2(2.0, 0.2), &texture);
        });
        #[rustfmt::skip]
        assert_eq!(picture, [
            "###.#.",
            "....#.",
            "##....",
        ]);
    }

    #[test]
    fn sprites_are_sharp_when_enlarged_and_averaged_when_shrunk() {
        let (white, clear) = ([255; 4], [255, 0, 0, 0]);
        let checker = Texture::new(2, 2, [white, clear, clear, white].as_flattened()).unwrap();
        let picture = drawn(8, 3, |hud| {
            hud.sprite(vec2(0.0, -1.0), vec2(4.0, 4.0), &checker);
            hud.sprite(vec2(5.0, 0.0), Vec2::ONE, &checker);
            hud.sprite(vec2(6.0, 2.0), vec2(2.0, 1.0), &checker).region(Vec2::Y, vec2(2.0, 1.0));
        });
        #[rustfmt::skip]
        assert_eq!(picture, [
            "##...+..",
            "..##....",
            "..##...#",
        ]);
    }

    #[test]
    fn lines_of_text_line_up_on_the_anchored_side() {
        let anchored =
            drawn(60, 40, |hud| _ = hud.text(Vec2::ZERO, "abc\nd").anchor(Anchor::TopRight));
        let by_hand = drawn(60, 40, |hud| {
            hud.text(vec2(60.0 - hud.measure("abc", 16.0).x, 0.0), "abc\n  d");
        });
        assert_eq!(anchored, by_hand);
        assert!(anchored.concat().contains('+'));
    }

    #[test]
    fn text_that_is_partly_off_screen_shows_the_rest_of_itself() {
        for pivot in [Anchor::TopLeft, Anchor::Center, Anchor::BottomRight] {
            let at = |side: u32, position: Vec2| {
                drawn(side, side, |hud| {
                    let text = hud.text(position, "jW\t\t\t\t\t\tÅ@\n".repeat(12));
                    text.size(8.0).pivot(pivot).background(Color::BLACK);
                })
            };
            let whole = at(340, Vec2::splat(170.0));
            assert!(whole.concat().contains('+'));
            for (x, y) in (0..17 * 17).map(|tile| (tile % 17 * 20, tile / 17 * 20)) {
                let expected = Vec::from_iter(whole[y..y + 20].iter().map(|row| &row[x..x + 20]));
                assert_eq!(at(20, 170.0 - vec2(x as f32, y as f32)), expected);
            }
        }
    }

    #[test]
    fn scale_multiplies_positions_and_sizes() {
        let at = |scale: f32, unit: f32| {
            drawn(60, 40, |hud| {
                hud.set_scale(scale);
                hud.rect(vec2(20.0, 2.0) * unit, vec2(3.0, 4.0) * unit, Color::WHITE);
                hud.text(Vec2::ONE * unit, "Hi").size(10.0 * unit).background(Color::hex(0x808080));
            })
        };
        assert_eq!(at(2.0, 1.0), at(1.0, 2.0));
        assert_ne!(at(2.0, 1.0), at(1.0, 1.0));
    }

    #[test]
    fn items_with_no_place_or_size_draw_nothing() {
        let texture = Texture::new(1, 1, &[255; 4]).unwrap();
        let picture = drawn(30, 30, |hud| {
            for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, -3e9] {
                hud.text(vec2(bad, 0.0), "x").background(Color::WHITE);
                hud.text(vec2(0.0, bad), "x");
                hud.rect(vec2(0.0, bad), Vec2::ONE, Color::WHITE);
                hud.sprite(vec2(bad, 0.0), Vec2::ONE, &texture);
            }
            for bad in [f32::NAN, 0.0, -5.0] {
                hud.text(Vec2::ZERO, "x").size(bad).background(Color::WHITE);
                hud.text(Vec2::ZERO, "x").color(Color::WHITE.with_alpha(bad));
                hud.rect(Vec2::splat(9.0), vec2(bad, 5.0), Color::WHITE);
                hud.sprite(Vec2::splat(9.0), vec2(5.0, bad), &texture);
            }
        });
        assert_eq!(picture.concat(), ".".repeat(900));
    }
}
