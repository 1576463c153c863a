//! Blending onto finished pixels in linear light, by the "over" operator of Porter and Duff,
//! "Compositing digital images" (1984).

use glam::{IVec2, Vec2, Vec4};

use crate::color::{Color, Srgb};

/// Far outside any frame, and small enough that sums of pixels cannot overflow.
pub(super) const FAR: Vec2 = Vec2::splat(1e9);

/// A frame's `0x00RRGGBB` pixels, top row first.
pub(crate) struct Canvas<'a> {
    pub width: u32,
    pub height: u32,
    pub pixels: &'a mut [u32],
    /// The HUD draws only inside this.
    pub(super) window: Rect,
}

/// A rectangle of whole pixels, which may reach outside the canvas.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rect {
    pub corner: IVec2,
    pub size: IVec2,
}

impl Rect {
    pub const EVERYWHERE: Self = Self { corner: IVec2::ZERO, size: IVec2::MAX };

    /// The pixels of a rectangle. Both edges are rounded, so that rectangles which meet leave no gap.
    pub fn snapped(corner: Vec2, size: Vec2) -> Self {
        let [start, end] = [corner, corner + size].map(|edge| {
            let edge = if (corner + size).is_finite() { edge } else { FAR };
            (edge + 0.5).floor().clamp(-FAR, FAR).as_ivec2()
        });
        // What is thinner than a pixel would come and go as it moves, so it gets the pixel that it is in.
        let is_thin =
            size.cmpgt(Vec2::ZERO) & size.cmplt(Vec2::ONE) & start.abs().cmplt(FAR.as_ivec2());
        let middle = (corner + size / 2.0).floor().as_ivec2();
        Self {
            corner: IVec2::select(is_thin, middle, start),
            size: IVec2::select(is_thin, IVec2::ONE, end - start),
        }
    }

    /// The part of it that is inside `other`. Its size is never negative.
    pub fn within(self, other: Self) -> Self {
        let end = other.corner.saturating_add(other.size).max(other.corner);
        let corner = self.corner.clamp(other.corner, end);
        Self { corner, size: self.corner.saturating_add(self.size).clamp(corner, end) - corner }
    }

    pub fn contains(self, point: Vec2) -> bool {
        let offset = point - self.corner.as_vec2();
        offset.cmpge(Vec2::ZERO).all() && offset.cmplt(self.size.as_vec2()).all()
    }
}

impl<'a> Canvas<'a> {
    pub fn new(width: u32, height: u32, pixels: &'a mut [u32]) -> Self {
        Self { width, height, pixels, window: Rect::EVERYWHERE }
    }

    pub(super) fn size(&self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    /// The part of `rect` that can be drawn to. Its size is never negative.
    pub(super) fn clip(&self, rect: Rect) -> Rect {
        let size = IVec2::new(self.width as i32, self.height as i32);
        rect.within(self.window).within(Rect { corner: IVec2::ZERO, size })
    }

    /// The visible part of each row of `rect`, and where that part starts within `rect`.
    pub(super) fn rows(&mut self, rect: Rect) -> impl Iterator<Item = (IVec2, &mut [u32])> {
        let Rect { corner, size } = self.clip(rect);
        let count = if size.x == 0 { 0 } else { size.y as usize };
        let rows = self.pixels.chunks_exact_mut(self.width as usize).skip(corner.y as usize);
        rows.take(count).zip(corner.y..).map(move |(row, y)| {
            (corner.with_y(y) - rect.corner, &mut row[corner.x as usize..][..size.x as usize])
        })
    }

    pub(super) fn fill(&mut self, rect: Rect, color: Color) {
        let visible = self.clip(rect).size.element_product();
        if visible > 0 {
            let wash = Wash::new(Paint::new(color), visible);
            self.rows(rect).for_each(|(_, row)| wash.cover(row));
        }
    }
}

/// One colour, ready to cover whole pixels.
pub(super) struct Wash {
    paint: Paint,
    /// Each channel blends by itself, so the 256 greys give the answer for every pixel.
    over_grey: Option<[u32; 256]>,
}

impl Wash {
    /// `count` is about how many pixels it is for.
    pub fn new(paint: Paint, count: i32) -> Self {
        let is_translucent = paint.color.w > 0.0 && paint.color.w < 1.0;
        let table = || std::array::from_fn(|level| paint.over(level as u32 * 0x01_0101, 1.0));
        Self { paint, over_grey: (is_translucent && count > 256).then(table) }
    }

    pub fn cover(&self, pixels: &mut [u32]) {
        if let Some(over_grey) = &self.over_grey {
            for pixel in pixels {
                let [_, r, g, b] = pixel.to_be_bytes().map(|level| over_grey[usize::from(level)]);
                *pixel = r & 0xff_0000 | g & 0xff00 | b & 0xff;
            }
        } else if self.paint.color.w == 1.0 {
            pixels.fill(self.paint.solid);
        } else if self.paint.color.w > 0.0 {
            pixels.iter_mut().for_each(|pixel| *pixel = self.paint.over(*pixel, 1.0));
        }
    }
}

/// One colour, ready to be blended onto many pixels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Paint {
    /// Linear light and straight alpha, each from 0 to 1.
    pub color: Vec4,
    /// The pixel that it gives where it is opaque.
    solid: u32,
}

impl Paint {
    pub fn new(color: Color) -> Self {
        Self { color: color.to_array().map(saturate).into(), solid: color.to_hex() }
    }

    pub fn premultiplied(&self) -> Vec4 {
        self.color.with_w(1.0) * self.color.w
    }

    /// Blends the colour onto a pixel, of which it covers the share `coverage`.
    pub fn over(&self, pixel: u32, coverage: f32) -> u32 {
        match self.color.w * coverage {
            1.0 => self.solid,
            alpha => blend(Srgb::tables(), pixel, self.color.with_w(1.0) * alpha),
        }
    }
}

/// Brings a channel into 0 to 1. NaN is 0.
pub(super) fn saturate(channel: f32) -> f32 {
    if channel > 0.0 { channel.min(1.0) } else { 0.0 }
}

/// Blends `color`, which is linear light with premultiplied alpha, over a pixel.
#[inline(always)]
pub(super) fn blend(srgb: &Srgb, pixel: u32, color: Vec4) -> u32 {
    if color.w == 0.0 {
        return pixel;
    }
    let channel = |light: f32, shift: u32| {
        let below = srgb.decode((pixel >> shift) as u8);
        u32::from(srgb.encode(light + below * (1.0 - color.w))) << shift
    };
    channel(color.x, 16) | channel(color.y, 8) | channel(color.z, 0)
}

/// What `draw` leaves on a black canvas, as rows of `#` for white, `.` for black and `+` between.
#[cfg(test)]
pub(super) fn sketch(width: u32, height: u32, draw: impl FnOnce(&mut Canvas<'_>)) -> Vec<String> {
    let mut pixels = vec![0; (width * height) as usize];
    draw(&mut Canvas::new(width, height, &mut pixels));
    let letter = |pixel: &u32| match pixel {
        0 => '.',
        0xff_ffff => '#',
        _ => '+',
    };
    pixels.chunks(width as usize).map(|row| row.iter().map(letter).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_opaque_blend_keeps_every_level() {
        for level in 0..=255 {
            let color = Vec4::splat(Srgb::tables().decode(level)).with_w(1.0);
            assert_eq!(blend(Srgb::tables(), 0x12_3456, color), u32::from(level) * 0x01_0101);
        }
    }

    #[test]
    fn a_translucent_fill_mixes_in_linear_light() {
        for width in [1, 300] {
            let mut pixels = vec![0x00_00ff; width as usize];
            let rect = Rect { corner: IVec2::ZERO, size: IVec2::splat(999) };
            Canvas::new(width, 1, &mut pixels).fill(rect, Color::rgba(1.0, 0.0, 0.0, 0.5));
            assert_eq!(pixels, vec![0xbc_00bc; width as usize]);
        }
    }
}
