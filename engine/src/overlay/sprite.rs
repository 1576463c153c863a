//! Stretching a texture over a rectangle of the frame.

use glam::{IVec2, Vec2, Vec4};

use super::canvas::{Area, Canvas, blend, saturate};
use crate::color::{Color, decode_level};
use crate::texture::Texture;

/// The most texels that a pixel averages along each axis, which bounds the cost of a huge texture.
const MOST_TAPS: f32 = 4.0;

/// A rectangle of a texture, in texels.
#[derive(Clone, Debug)]
pub(super) struct Sprite {
    pub texture: Texture,
    pub corner: Vec2,
    pub size: Vec2,
}

impl Sprite {
    pub fn whole(texture: Texture) -> Self {
        let size = Vec2::new(texture.width() as f32, texture.height() as f32);
        Self { texture, corner: Vec2::ZERO, size }
    }

    /// Enlarged texels stay sharp; shrunken ones are averaged.
    pub fn draw(&self, canvas: &mut Canvas<'_>, area: Area, tint: Color) {
        let [r, g, b, a] = tint.to_array().map(saturate);
        let footprint = self.size / area.size.as_vec2();
        let taps = footprint.abs().ceil().min(Vec2::splat(MOST_TAPS));
        let weight = Vec4::new(r, g, b, 1.0) * a / taps.element_product().max(1.0);
        let (step, taps) = (footprint / taps, taps.as_ivec2());
        for (first, row) in canvas.rows(area) {
            for (x, pixel) in (0..).zip(row) {
                let start = self.corner + (first + IVec2::X * x).as_vec2() * footprint;
                let grid = (0..taps.y).flat_map(|y| (0..taps.x).map(move |x| IVec2::new(x, y)));
                let sum: Vec4 =
                    grid.map(|tap| self.tap(start + (tap.as_vec2() + 0.5) * step)).sum();
                let color = sum * weight;
                *pixel = blend(*pixel, color.truncate(), color.w);
            }
        }
    }

    /// Multiplied by alpha, so that the colour of clear texels does not bleed into an average.
    fn tap(&self, at: Vec2) -> Vec4 {
        let x = (at.x as u32).min(self.texture.width() - 1);
        let y = (at.y as u32).min(self.texture.height() - 1);
        let [r, g, b, a] = self.texture.texel(x, y);
        Vec4::new(decode_level(r), decode_level(g), decode_level(b), 1.0) * (f32::from(a) / 255.0)
    }
}
