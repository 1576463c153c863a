//! Text, shapes and sprites in screen space.

use std::fmt::{self, Display, Write};
use std::sync::Arc;

use glam::Vec2;

use super::anchor::Anchor;
use super::canvas::{Canvas, Rect};
use super::depths::Depths;
use super::font::Font;
use super::item::{Content, HudItem, Scratch, Screen};
use super::scale::fitting_scale;
use super::sprite::Sprite;
use super::text::ScaledFont;
use crate::color::Color;
use crate::scene::projector::Projector;
use crate::scene::views::CameraView;
use crate::stamp::Fingerprint;
use crate::texture::Texture;
use crate::workers::Workers;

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
#[derive(Default)]
pub struct Hud {
    items: Vec<HudItem>,
    /// The memory of earlier frames' texts, so that a steady frame allocates nothing.
    spare_texts: Vec<String>,
    font: Option<Font>,
    /// What later items are given.
    screen: Screen,
    /// Whether the last frame had an item at a point of the world.
    had_world_items: bool,
    scratch: Scratch,
}

impl Hud {
    /// Writes white text, 16 pixels to the em. `\n` starts a new line.
    pub fn text(&mut self, position: Vec2, text: impl Display) -> &mut HudItem {
        let mut letters = self.spare_texts.pop().unwrap_or_default();
        // A `Display` that fails has written what it could.
        _ = write!(letters, "{text}");
        self.add(position, Content::Text { letters, font: self.font(), size: 16.0, wrap: None })
    }

    /// Fills a rectangle. A colour with alpha lets the scene show through.
    pub fn rect(&mut self, position: Vec2, size: Vec2, color: Color) -> &mut HudItem {
        self.add(position, Content::Rect(size)).color(color)
    }

    /// Fills a circle, whose edge is smooth. For a ring, give it a clear colour and an
    /// [outline](HudItem::outline).
    pub fn circle(&mut self, center: Vec2, radius: f32, color: Color) -> &mut HudItem {
        self.pill(center, Vec2::splat(2.0 * radius), Vec2::X).color(color)
    }

    /// Draws a smooth line with round ends.
    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, color: Color) -> &mut HudItem {
        // A line under a pixel wide is drawn a whole one wide, and fainter.
        let drawn = width.max(self.screen.scale.recip());
        let color = color.with_alpha(color.a * width / drawn);
        let size = Vec2::new(from.distance(to) + drawn, drawn);
        self.pill(from.midpoint(to), size, (to - from).normalize_or(Vec2::X)).color(color)
    }

    fn pill(&mut self, center: Vec2, size: Vec2, across: Vec2) -> &mut HudItem {
        let item = self.add(center, Content::Rect(size));
        item.across = Some(across);
        item.pivot(Anchor::Center).rounded(f32::INFINITY)
    }

    /// Stretches a picture over a rectangle. Enlarged, its texels stay sharp.
    pub fn sprite(&mut self, position: Vec2, size: Vec2, texture: &Texture) -> &mut HudItem {
        self.add(position, Content::Sprite(size, Sprite::whole(texture.clone())))
    }

    /// The width and height that [`Hud::text`] would take at this size, in the current font.
    pub fn measure(&self, text: &str, size: f32) -> Vec2 {
        self.scaled_font(size * self.screen.scale).measure(text) / self.screen.scale
    }

    pub(crate) fn font(&self) -> Font {
        self.font.clone().unwrap_or_default()
    }

    /// The current font, at this many of the frame's own pixels to the em.
    pub(crate) fn scaled_font(&self, size: f32) -> ScaledFont<'_> {
        ScaledFont::new(self.font.as_ref().unwrap_or_else(|| Font::built_in()), size)
    }

    /// The frame's width and height, divided by the [scale](Hud::set_scale).
    pub fn size(&self) -> Vec2 {
        self.screen.size / self.screen.scale
    }

    /// Where the cursor is, divided by the scale. `None` while it is captured, or on a menu or a panel.
    pub fn cursor(&self) -> Option<Vec2> {
        Some(self.screen.cursor? / self.screen.scale)
    }

    /// Shows the items that `add` draws only inside a rectangle, which is counted from the frame's top left
    /// corner. Their positions are counted as ever.
    pub fn clipped<R>(
        &mut self,
        position: Vec2,
        size: Vec2,
        add: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let outer = self.screen.window;
        let scale = self.screen.scale;
        self.screen.window = Rect::snapped(position * scale, size * scale).within(outer);
        let result = add(self);
        self.screen.window = outer;
        result
    }

    /// Sets the font of all later text, in later frames too.
    pub fn set_font(&mut self, font: Font) {
        self.font = Some(Font(font.0.latest()));
    }

    /// Multiplies all later positions and sizes, in later frames too.
    pub fn set_scale(&mut self, scale: f32) {
        self.screen.scale = scale;
    }

    /// Sets the scale that menus have in this frame, which keeps text readable on a screen of any shape.
    /// It is 1 at 1280 by 720. [`Hud::size`] is then at least 544 by 720, unless that would take a scale
    /// below 0.7.
    pub fn scale_to_fit(&mut self) {
        self.set_scale(fitting_scale(self.screen.size));
    }

    fn add(&mut self, position: Vec2, content: Content) -> &mut HudItem {
        let index = self.items.len();
        self.items.push(HudItem::new(position, content, self.screen.clone()));
        &mut self.items[index]
    }

    /// Lets `draw` add items in the frame's own pixels, whatever scale the game has chosen.
    pub(crate) fn unscaled(&mut self, draw: impl FnOnce(&mut Self)) {
        let scale = std::mem::replace(&mut self.screen.scale, 1.0);
        draw(self);
        self.screen.scale = scale;
    }

    /// Lets `draw` add items in the built-in font and at scale 1, whatever the game has chosen.
    pub(super) fn unstyled(&mut self, draw: impl FnOnce(&mut Self)) {
        let font = self.font.take();
        self.unscaled(draw);
        self.font = font;
    }

    /// Tells it the frame's size and where the cursor is. `view_at` finds the camera that shows at a pixel.
    pub(crate) fn begin_frame(
        &mut self,
        size: Vec2,
        cursor: Option<Vec2>,
        view_at: &dyn Fn(Vec2) -> Option<CameraView>,
    ) {
        self.screen.size = size;
        self.screen.cursor = cursor;
        let view = cursor.filter(|_| self.had_world_items).and_then(view_at);
        let projector = view.as_ref().and_then(Projector::new);
        match (self.screen.projector.as_mut().and_then(Arc::get_mut), projector) {
            (Some(kept), Some(projector)) => *kept = projector,
            (_, projector) => self.screen.projector = projector.map(Arc::new),
        }
    }

    /// Adds all that its items are drawn from.
    pub(crate) fn add_to(&self, print: &mut Fingerprint) {
        self.items.iter().for_each(|item| item.add_to(print));
    }

    /// Whether drawing must be given each pixel's depth.
    pub(crate) fn needs_depths(&self) -> bool {
        self.items.iter().any(HudItem::can_be_hidden)
    }

    pub(crate) fn draw(
        &mut self,
        canvas: &mut Canvas<'_>,
        views: &[CameraView],
        depths: &Depths<'_>,
        workers: &Workers,
    ) {
        for item in &self.items {
            item.draw(canvas, views, depths, &mut self.scratch, workers);
        }
    }

    /// Takes the newest version of a font whose file has been edited.
    pub(crate) fn use_latest_font(&mut self) {
        self.font = self.font.take().map(|font| Font(font.0.latest()));
    }

    pub(crate) fn clear(&mut self) {
        self.had_world_items = self.items.iter().any(HudItem::is_in_world);
        self.discard_items();
    }

    /// Like `clear`, after a picture that was no frame of the game.
    pub(crate) fn discard_items(&mut self) {
        // The next frame's first text gets the memory of this one's first.
        for item in self.items.drain(..).rev() {
            if let Content::Text { mut letters, .. } = item.content {
                letters.clear();
                self.spare_texts.push(letters);
            }
        }
    }
}

impl fmt::Debug for Hud {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Hud({} items)", self.items.len())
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
        let depths = Depths { values: &[], error: 0 };
        sketch(width, height, |canvas| hud.draw(canvas, &[], &depths, &workers))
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
                hud.sprite(vec2(bad, 0.0), Vec2::ONE, &texture).rotated(1.0);
                hud.sprite(vec2(bad, 0.0), Vec2::ONE, &texture).sliced(1.0);
                hud.circle(vec2(bad, 9.0), 5.0, Color::WHITE).outline(1.0, Color::WHITE);
                hud.line(vec2(bad, 99.0), vec2(bad, 0.0), 2.0, Color::WHITE);
                hud.clipped(vec2(bad, 0.0), Vec2::ONE, |hud| _ = hud.text(Vec2::ZERO, "x"));
            }
            for bad in [f32::NAN, 0.0, -5.0] {
                hud.text(Vec2::ZERO, "x").size(bad).background(Color::WHITE);
                hud.text(Vec2::ZERO, "x").color(Color::WHITE.with_alpha(bad));
                hud.rect(Vec2::splat(9.0), vec2(bad, 5.0), Color::WHITE);
                hud.sprite(Vec2::splat(9.0), vec2(5.0, bad), &texture);
                hud.sprite(Vec2::splat(9.0), vec2(5.0, bad), &texture).sliced(1.0);
                hud.circle(Vec2::splat(9.0), bad, Color::WHITE);
                hud.line(Vec2::ZERO, Vec2::splat(9.0), bad, Color::WHITE);
            }
        });
        assert_eq!(picture.concat(), ".".repeat(900));
    }
}
