//! One thing on the HUD: its look, its place, and drawing it.

use std::fmt;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::anchor::Anchor;
use super::canvas::{Canvas, Paint, Rect};
use super::depths::Depths;
use super::font::Font;
use super::glyphs::{GlyphCache, Placement};
use super::shape::{Outline, Shape};
use super::sprite::Sprite;
use super::text::ScaledFont;
use crate::color::Color;
use crate::scene::projector::Projector;
use crate::scene::views::CameraView;
use crate::stamp::Fingerprint;
use crate::workers::Workers;

/// The room between text and the edge of its background, in ems.
const PADDING: f32 = 0.4;

pub(super) enum Content {
    Text { letters: String, font: Font, size: f32, wrap: Option<f32> },
    Rect(Vec2),
    Sprite(Vec2, Sprite),
}

/// The HUD's state when an item was added. All but the scale is in the frame's own pixels.
#[derive(Clone)]
pub(super) struct Screen {
    pub scale: f32,
    pub size: Vec2,
    /// What items are clipped to.
    pub window: Rect,
    pub cursor: Option<Vec2>,
    /// For the camera that shows at the cursor.
    pub projector: Option<Arc<Projector>>,
}

impl Default for Screen {
    fn default() -> Self {
        Self {
            scale: 1.0,
            size: Vec2::ZERO,
            window: Rect::EVERYWHERE,
            cursor: None,
            projector: None,
        }
    }
}

/// What drawing keeps from one frame to the next.
#[derive(Default)]
pub(super) struct Scratch {
    glyphs: GlyphCache,
    sprite_columns: Vec<u32>,
}

/// Something just added to the [`Hud`](crate::Hud), whose look can still be changed.
pub struct HudItem {
    pub(super) content: Content,
    /// Where its own X axis points. An item that has this is not snapped to whole pixels.
    pub(super) across: Option<Vec2>,
    position: Vec2,
    screen: Screen,
    anchor: Anchor,
    pivot: Option<Anchor>,
    world_point: Option<Vec3>,
    shows_through_walls: bool,
    color: Color,
    background: Option<Color>,
    outline: Option<Outline>,
    radius: f32,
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

    /// Sets the colour of text or a shape, or tints a sprite.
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

    /// Breaks the lines of a text that are wider than this, at spaces where it can. Other items ignore it.
    pub fn wrap(&mut self, width: f32) -> &mut Self {
        if let Content::Text { wrap, .. } = &mut self.content {
            *wrap = Some(width);
        }
        self
    }

    /// Draws a band round the letters of a text, or along the inside of any other item's edge.
    pub fn outline(&mut self, width: f32, color: Color) -> &mut Self {
        self.outline = (width > 0.0).then_some(Outline { width: width * self.screen.scale, color });
        self
    }

    /// Rounds off the corners of a rectangle, a sprite or a background.
    pub fn rounded(&mut self, radius: f32) -> &mut Self {
        self.radius = radius * self.screen.scale;
        self
    }

    /// Turns a shape or a sprite clockwise about its centre. Text ignores it.
    pub fn rotated(&mut self, angle: f32) -> &mut Self {
        if !matches!(self.content, Content::Text { .. }) {
            self.across = Some(Vec2::from_angle(angle).rotate(self.across.unwrap_or(Vec2::X)));
        }
        self
    }

    /// Cuts a sprite into nine, so that a border of this many texels keeps its width at any size. Other
    /// items ignore it, and so does a sprite that is turned or rounded.
    pub fn sliced(&mut self, texels: f32) -> &mut Self {
        if let Content::Sprite(_, sprite) = &mut self.content {
            sprite.border = texels;
        }
        self
    }

    /// Counts the position from where a point of the world is seen, in each camera's picture. The item is
    /// left out where the point is behind the camera, or behind a solid surface.
    pub fn in_world(&mut self, point: Vec3) -> &mut Self {
        self.world_point = Some(point);
        self
    }

    /// Keeps solid surfaces from hiding an item that is [in the world](HudItem::in_world).
    pub fn through_walls(&mut self) -> &mut Self {
        self.shows_through_walls = true;
        self
    }

    /// Whether the [cursor](crate::Hud::cursor) is on the item, as it looks after the calls so far. It does
    /// not know what will cover the item, be that a later one or a wall.
    pub fn is_hovered(&self) -> bool {
        let origin = match (self.world_point, &self.screen.projector) {
            (None, _) => Some(self.screen.size * self.anchor.fraction()),
            (Some(point), projector) => projector.as_ref().and_then(|it| it.pixel_of(point)),
        };
        origin.zip(self.screen.cursor).is_some_and(|(origin, cursor)| {
            let size = self.extent();
            let shape = self.shape(self.corner(origin, size), size);
            self.screen.window.contains(cursor) && shape.distance(cursor.floor() + 0.5) <= 0.0
        })
    }
}

/// Placing and drawing.
impl HudItem {
    pub(super) fn new(position: Vec2, content: Content, screen: Screen) -> Self {
        Self {
            content,
            across: None,
            position,
            screen,
            anchor: Anchor::TopLeft,
            pivot: None,
            world_point: None,
            shows_through_walls: false,
            color: Color::WHITE,
            background: None,
            outline: None,
            radius: 0.0,
        }
    }

    /// Adds all that it is drawn from.
    pub(super) fn add_to(&self, print: &mut Fingerprint) {
        let Self {
            ref content,
            across,
            position,
            screen: Screen { scale, size, window, cursor: _, projector: _ },
            anchor,
            pivot,
            world_point,
            shows_through_walls,
            color,
            background,
            outline,
            radius,
        } = *self;
        print.add(std::mem::discriminant(content));
        match content {
            Content::Text { letters, font, size, wrap } => {
                print.add((letters, font.0.id, size.to_bits(), wrap.map(f32::to_bits)))
            }
            Content::Rect(size) => print.floats(size.as_ref()),
            Content::Sprite(extent, Sprite { texture, corner, size, border }) => {
                print.floats(extent.as_ref()).floats(corner.as_ref()).floats(size.as_ref());
                print.add((texture.current().stamp, border.to_bits()))
            }
        };
        let bits = |color: Color| color.to_array().map(f32::to_bits);
        print.floats(&[position.x, position.y, scale, size.x, size.y, radius]);
        print.add((
            window.corner,
            window.size,
            anchor as u8,
            pivot.map(|it| it as u8),
            shows_through_walls,
        ));
        print.add(across.map(|it| it.to_array().map(f32::to_bits)));
        print.add(world_point.map(|it| it.to_array().map(f32::to_bits)));
        print.add((
            bits(color),
            background.map(bits),
            outline.map(|it| (it.width.to_bits(), bits(it.color))),
        ));
    }

    pub(super) fn is_in_world(&self) -> bool {
        self.world_point.is_some()
    }

    pub(super) fn can_be_hidden(&self) -> bool {
        self.is_in_world() && !self.shows_through_walls
    }

    pub(super) fn draw(
        &self,
        canvas: &mut Canvas<'_>,
        views: &[CameraView],
        depths: &Depths<'_>,
        scratch: &mut Scratch,
        workers: &Workers,
    ) {
        let Some(point) = self.world_point else {
            canvas.window = self.screen.window;
            return self.draw_from(
                canvas.size() * self.anchor.fraction(),
                canvas,
                scratch,
                workers,
            );
        };
        for (index, view) in views.iter().enumerate() {
            let Some(projector) = Projector::new(view) else { continue };
            let Some(pixel) = projector.pixel_of(point) else { continue };
            // An item slides out of the picture, and is judged there by the nearest pixel inside.
            let last = view.corner + view.size - 1;
            let nearest = pixel.as_uvec2().min(last).max(view.corner);
            let depth = projector.to_eye(point).z;
            let is_covered =
                views[index + 1..].iter().any(|above| above.contains(nearest.as_vec2()));
            let is_behind = self.can_be_hidden() && depths.hides(nearest, canvas.width, depth);
            if !is_covered && !is_behind && depth <= view.eye.camera.far.into() {
                let picture = Rect { corner: view.corner.as_ivec2(), size: view.size.as_ivec2() };
                canvas.window = self.screen.window.within(picture);
                self.draw_from(pixel, canvas, scratch, workers);
            }
        }
    }

    /// Draws it with its position counted from `origin`.
    fn draw_from(
        &self,
        origin: Vec2,
        canvas: &mut Canvas<'_>,
        scratch: &mut Scratch,
        workers: &Workers,
    ) {
        if let Some((scaled, text)) = self.text() {
            return self.draw_text(origin, canvas, scaled, text, &mut scratch.glyphs);
        }
        let size = self.extent();
        let corner = self.corner(origin, size);
        if let Some(color) = self.background {
            self.fill(canvas, corner, size, color, None);
        }
        let Content::Sprite(_, sprite) = &self.content else {
            return self.fill(canvas, corner, size, self.color, self.outline);
        };
        let rect = Rect::snapped(corner, size);
        if !self.is_plain_box() {
            sprite.draw_over(canvas, self.shape(corner, size), self.color);
        } else if sprite.border > 0.0 {
            for (slice, part) in sprite.slices(rect, self.screen.scale) {
                slice.draw(canvas, part, self.color, &mut scratch.sprite_columns, workers);
            }
        } else {
            sprite.draw(canvas, rect, self.color, &mut scratch.sprite_columns, workers);
        }
        if self.outline.is_some() {
            self.fill(canvas, corner, size, Color::BLACK.with_alpha(0.0), self.outline);
        }
    }

    fn draw_text(
        &self,
        origin: Vec2,
        canvas: &mut Canvas<'_>,
        scaled: ScaledFont<'_>,
        text: &str,
        glyphs: &mut GlyphCache,
    ) {
        let padding = self.padding();
        let margin = scaled.overhang() + 2.0 * padding + self.outline.map_or(0.0, |it| it.width);
        let frame = canvas.size();
        // This holds for any smaller text too.
        let is_off_screen = |size: Vec2| {
            let corner = self.corner(origin, size);
            (corner + size + margin).min_element() < 0.0 || (corner - margin).cmpgt(frame).any()
        };
        if is_off_screen(scaled.size_bound(text)) {
            return;
        }
        let size = scaled.measure(text);
        if size.x <= 0.0 || is_off_screen(size) {
            return;
        }
        let padded = size + 2.0 * padding;
        let corner = self.corner(origin, padded);
        if let Some(color) = self.background {
            self.fill(canvas, corner, padded, color, None);
        }
        let align = self.pivot_fraction().x;
        let top =
            Rect::snapped(corner, padded).corner.as_vec2() + padding + Vec2::X * size.x * align;
        let placement = Placement { top, align };
        if let Some(Outline { width, color }) = self.outline {
            glyphs.draw(canvas, scaled, text, placement, Paint::new(color), width);
        }
        glyphs.draw(canvas, scaled, text, placement, Paint::new(self.color), 0.0);
    }

    fn fill(
        &self,
        canvas: &mut Canvas<'_>,
        corner: Vec2,
        size: Vec2,
        color: Color,
        outline: Option<Outline>,
    ) {
        if self.is_plain_box() && outline.is_none() {
            canvas.fill(Rect::snapped(corner, size), color);
        } else {
            self.shape(corner, size).fill(canvas, color, outline);
        }
    }

    fn is_plain_box(&self) -> bool {
        self.across.is_none() && self.radius <= 0.0
    }

    fn shape(&self, corner: Vec2, size: Vec2) -> Shape {
        let rect = Rect::snapped(corner, size);
        let (corner, size) = match self.across {
            Some(_) => (corner, size),
            None => (rect.corner.as_vec2(), rect.size.as_vec2()),
        };
        let across = self.across.unwrap_or(Vec2::X);
        Shape { center: corner + size / 2.0, half_size: size / 2.0, radius: self.radius, across }
    }

    fn text(&self) -> Option<(ScaledFont<'_>, &str)> {
        let Content::Text { letters, font, size, wrap } = &self.content else { return None };
        let scale = self.screen.scale;
        Some((ScaledFont::new(font, size * scale).wrapping(wrap.map(|it| it * scale)), letters))
    }

    fn padding(&self) -> f32 {
        match (&self.content, self.background) {
            (Content::Text { size, .. }, Some(_)) => (size * self.screen.scale * PADDING).round(),
            _ => 0.0,
        }
    }

    /// Its width and height in the frame's pixels.
    fn extent(&self) -> Vec2 {
        match self.content {
            Content::Rect(size) | Content::Sprite(size, _) => size * self.screen.scale,
            Content::Text { .. } => {
                self.text().map_or(Vec2::ZERO, |(scaled, text)| scaled.measure(text))
                    + 2.0 * self.padding()
            }
        }
    }

    /// Where its top left corner is, if it has this size and its position is counted from `origin`.
    fn corner(&self, origin: Vec2, size: Vec2) -> Vec2 {
        origin + self.position * self.screen.scale - size * self.pivot_fraction()
    }

    fn pivot_fraction(&self) -> Vec2 {
        self.pivot.unwrap_or(self.anchor).fraction()
    }
}

impl fmt::Debug for HudItem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "HudItem(at {})", self.position)
    }
}
