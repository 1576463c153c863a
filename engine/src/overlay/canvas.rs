//! Blending onto finished pixels, in linear light.

use std::ops::Range;
use std::sync::LazyLock;

use glam::{IVec2, Vec3};

use crate::color::{Color, decode_level, encode_level};

/// A frame's `0x00RRGGBB` pixels, top row first.
pub(crate) struct Canvas<'a> {
    pub width: u32,
    pub height: u32,
    pub pixels: &'a mut [u32],
}

/// A rectangle of whole pixels, which may reach outside the canvas.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    pub corner: IVec2,
    pub size: IVec2,
}

impl Canvas<'_> {
    /// The visible part of each row of `area`, after its first pixel's place within the area.
    pub(super) fn rows(&mut self, area: Area) -> impl Iterator<Item = (IVec2, &mut [u32])> {
        let columns = visible(area.corner.x, area.size.x, self.width);
        let rows = visible(area.corner.y, area.size.y, self.height);
        let count = if columns.is_empty() { 0 } else { rows.len() };
        let all = self.pixels.chunks_exact_mut(self.width as usize).enumerate();
        all.skip(rows.start).take(count).map(move |(y, row)| {
            (IVec2::new(columns.start as i32, y as i32) - area.corner, &mut row[columns.clone()])
        })
    }

    pub(super) fn fill(&mut self, area: Area, color: Color) {
        let paint = Paint::new(color);
        if paint.alpha == 1.0 {
            self.rows(area).for_each(|(_, row)| row.fill(paint.solid));
        } else if paint.alpha > 0.0 {
            // Channels blend apart, so the 256 greys give the answer for every pixel.
            let over_grey: [u32; 256] =
                std::array::from_fn(|level| paint.over(level as u32 * 0x01_0101, 1.0));
            for pixel in self.rows(area).flat_map(|(_, row)| row) {
                let [_, r, g, b] = pixel.to_be_bytes().map(|level| over_grey[usize::from(level)]);
                *pixel = r & 0xff_0000 | g & 0xff00 | b & 0xff;
            }
        }
    }
}

fn visible(start: i32, length: i32, side: u32) -> Range<usize> {
    let inside = |at: i32| at.clamp(0, side as i32) as usize;
    inside(start)..inside(start.saturating_add(length))
}

/// One colour, ready to be laid on many pixels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Paint {
    light: Vec3,
    alpha: f32,
    solid: u32,
}

impl Paint {
    pub fn new(color: Color) -> Self {
        let [r, g, b, alpha] = color.to_array().map(saturate);
        Self { light: Vec3::new(r, g, b), alpha, solid: color.to_hex() }
    }

    /// `pixel` once this much of it is covered.
    pub fn over(&self, pixel: u32, coverage: f32) -> u32 {
        match self.alpha * coverage {
            1.0 => self.solid,
            alpha => blend(pixel, self.light * alpha, alpha),
        }
    }
}

/// Brings a channel into 0 to 1. NaN is 0.
pub(super) fn saturate(channel: f32) -> f32 {
    if channel > 0.0 { channel.min(1.0) } else { 0.0 }
}

/// Lays `light`, which is already multiplied by `alpha`, over a pixel.
pub(super) fn blend(pixel: u32, light: Vec3, alpha: f32) -> u32 {
    /// Finer than the darkest sRGB levels, so that each of them survives the trip through light.
    const STEPS: usize = 8191;
    static LEVELS: LazyLock<[u8; STEPS + 1]> =
        LazyLock::new(|| std::array::from_fn(|step| encode_level(step as f32 / STEPS as f32)));

    if alpha == 0.0 {
        return pixel;
    }
    let [_, r, g, b] = pixel.to_be_bytes();
    let mixed = light + Vec3::from([r, g, b].map(decode_level)) * (1.0 - alpha);
    let encode = |light: f32| LEVELS[((light * STEPS as f32 + 0.5) as usize).min(STEPS)];
    let [r, g, b] = mixed.to_array().map(encode);
    u32::from_be_bytes([0, r, g, b])
}

/// What `draw` leaves on a black canvas, as rows of `#` for white, `.` for black and `+` between.
#[cfg(test)]
pub(super) fn sketch(width: u32, height: u32, draw: impl FnOnce(&mut Canvas<'_>)) -> Vec<String> {
    let mut pixels = vec![0; (width * height) as usize];
    draw(&mut Canvas { width, height, pixels: &mut pixels });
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
            let light = Vec3::splat(decode_level(level));
            assert_eq!(blend(0x12_3456, light, 1.0), u32::from(level) * 0x01_0101);
        }
    }

    #[test]
    fn a_translucent_fill_mixes_in_linear_light() {
        let mut pixels = [0x00_00ff];
        let area = Area { corner: IVec2::ZERO, size: IVec2::ONE };
        Canvas { width: 1, height: 1, pixels: &mut pixels }
            .fill(area, Color::rgba(1.0, 0.0, 0.0, 0.5));
        assert_eq!(pixels, [0xbc_00bc]);
    }
}
