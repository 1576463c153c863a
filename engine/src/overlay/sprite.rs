//! Stretching a texture over a rectangle of the frame.
//!
//! A magnified sprite shows the nearest texel. A minified one is box filtered: each pixel averages
//! a grid of taps, with premultiplied alpha.

use glam::{IVec2, Vec2, Vec4};

use super::canvas::{Canvas, Rect, blend, saturate};
use super::shape::{Shape, coverage};
use crate::color::{Color, Srgb};
use crate::texture::{Texture, TextureData};
use crate::workers::Workers;

/// The most texels that a pixel averages along each axis, which bounds the cost of a huge texture.
const MOST_TAPS: usize = 4;
/// A sprite with fewer taps than this is drawn in less time than waking other threads takes.
const FEW_TAPS: usize = 1 << 15;

/// A rectangle of a texture, in texels.
#[derive(Clone, Debug)]
pub(super) struct Sprite {
    pub texture: Texture,
    pub corner: Vec2,
    pub size: Vec2,
    /// The texels along each side that are not stretched across it.
    pub border: f32,
}

impl Sprite {
    pub fn whole(texture: Texture) -> Self {
        let size = texture.size().as_vec2();
        Self { texture, corner: Vec2::ZERO, size, border: 0.0 }
    }

    /// The nine parts of a sprite with a border, each with its part of `rect`. A texel of the border is
    /// `scale` pixels wide, if there is room.
    pub fn slices(&self, rect: Rect, scale: f32) -> impl Iterator<Item = (Self, Rect)> {
        let texels = Vec2::splat(self.border).min(self.size.abs() / 2.0);
        let pixels = (texels * scale).round().as_ivec2().min(rect.size / 2).max(IVec2::ZERO);
        let texels = texels * self.size.signum();
        let from = [Vec2::ZERO, texels, self.size - texels, self.size];
        let to = [IVec2::ZERO, pixels, rect.size - pixels, rect.size];
        (0..9).map(move |part| {
            let source = |step: usize| Vec2::new(from[part % 3 + step].x, from[part / 3 + step].y);
            let target = |step: usize| IVec2::new(to[part % 3 + step].x, to[part / 3 + step].y);
            let corner = self.corner + source(0);
            let slice = Self { corner, size: source(1) - source(0), ..self.clone() };
            (slice, Rect { corner: rect.corner + target(0), size: target(1) - target(0) })
        })
    }

    /// Like [`Sprite::draw`], over a shape that may be turned and have round corners.
    pub fn draw_over(&self, canvas: &mut Canvas<'_>, shape: Shape, tint: Color) {
        let [r, g, b, a] = tint.to_array().map(saturate);
        let footprint = self.size / (2.0 * shape.half_size);
        let taps = footprint.abs().ceil().min(Vec2::splat(MOST_TAPS as f32)).max(Vec2::ONE);
        let texture = self.texture.current();
        let weight = Vec4::new(r, g, b, 1.0) * a / taps.element_product();
        let sampler = Sampler { texture: &texture, columns: &[], weight, srgb: Srgb::tables() };
        // The pixels of an edge must not read the neighbours in a sprite sheet.
        let low = self.corner.min(self.corner + self.size);
        let high = self.corner.max(self.corner + self.size) - 0.5;
        let texel = |at: Vec2| {
            let at = at.min(high).max(low).as_uvec2().min(texture.size - 1);
            texture.texel(at.x, at.y)
        };
        let between_taps = footprint / taps;

        shape.scan(canvas, 0.0, |pixels, first, distance| {
            let weight = weight * coverage(distance);
            let is_plain = weight == Vec4::ONE;
            for (pixel, x) in pixels.iter_mut().zip(0u16..) {
                let own = shape.to_own(first + Vec2::X * f32::from(x));
                let start = self.corner + (own + shape.half_size - 0.5) * footprint;
                let tap = |column: u8, row: u8| {
                    texel(start + (Vec2::new(column.into(), row.into()) + 0.5) * between_taps)
                };
                if is_plain && let opaque @ [.., 255] = tap(0, 0) {
                    *pixel = to_pixel(opaque);
                    continue;
                }
                let mut sum = Vec4::ZERO;
                for row in 0..taps.y as u8 {
                    for column in 0..taps.x as u8 {
                        sum += sampler.premultiplied(tap(column, row));
                    }
                }
                *pixel = blend(sampler.srgb, *pixel, sum * weight);
            }
        });
    }

    /// `columns` is scratch memory.
    pub fn draw(
        &self,
        canvas: &mut Canvas<'_>,
        rect: Rect,
        tint: Color,
        columns: &mut Vec<u32>,
        workers: &Workers,
    ) {
        let [r, g, b, a] = tint.to_array().map(saturate);
        let footprint = self.size / rect.size.as_vec2();
        let taps = footprint.abs().ceil().min(Vec2::splat(MOST_TAPS as f32));
        let visible = canvas.clip(rect);
        if a == 0.0 || taps.min_element() < 1.0 || visible.size.min_element() == 0 {
            return;
        }
        let texture = self.texture.current();
        let last = texture.size - 1;
        // The texels along one axis that a pixel reads, counting pixels from the sprite's corner.
        let texels = |axis: usize, pixel: i32| {
            let start = self.corner[axis] + pixel as f32 * footprint[axis];
            let step = footprint[axis] / taps[axis];
            (0..taps[axis] as u8)
                .map(move |tap| ((start + (f32::from(tap) + 0.5) * step) as u32).min(last[axis]))
        };
        let first = visible.corner.x - rect.corner.x;
        columns.clear();
        columns.extend((first..first + visible.size.x).flat_map(|x| texels(0, x)));

        let weight = Vec4::new(r, g, b, 1.0) * a / taps.element_product();
        let sampler = Sampler { texture: &texture, columns, weight, srgb: Srgb::tables() };
        let is_plain = weight == Vec4::ONE;
        let is_one_to_one = is_plain && columns.is_sorted_by(|left, right| left + 1 == *right);
        let draw_row = |(at, pixels): (IVec2, &mut [u32])| {
            let mut rows = [0; MOST_TAPS];
            rows.iter_mut().zip(texels(1, at.y)).for_each(|(row, texel)| *row = texel);
            match &rows[..taps.y as usize] {
                &[row] if is_one_to_one => sampler.copy_row(row, pixels),
                &[row] if taps.x == 1.0 => sampler.nearest_row(row, pixels),
                rows => sampler.filter_row(rows, pixels),
            }
        };
        if columns.len() * visible.size.y as usize * (taps.y as usize) < FEW_TAPS {
            canvas.rows(rect).for_each(draw_row);
        } else {
            workers.for_each(canvas.rows(rect), draw_row);
        }
    }
}

/// What is the same for every row of a sprite.
struct Sampler<'a> {
    texture: &'a TextureData,
    /// The texel column of each tap, from left to right.
    columns: &'a [u32],
    /// The tint with premultiplied alpha, over the number of taps in a pixel.
    weight: Vec4,
    srgb: &'a Srgb,
}

impl Sampler<'_> {
    /// Draws one untinted texel on each pixel. A run of opaque ones is simply copied.
    fn copy_row(&self, row: u32, mut pixels: &mut [u32]) {
        let mut column = self.columns[0];
        while !pixels.is_empty() {
            let texels = self.texture.texel_run(column, row);
            let texels = &texels[..texels.len().min(pixels.len())];
            let run;
            (run, pixels) = pixels.split_at_mut(texels.len());
            let pairs = run.iter_mut().zip(texels);
            if texels.iter().fold(u32::MAX, |all, texel| all & texel) >> 24 == 255 {
                pairs.for_each(|(pixel, texel)| *pixel = to_pixel(texel.to_le_bytes()));
            } else {
                pairs.for_each(|(pixel, texel)| *pixel = self.over(texel.to_le_bytes(), *pixel));
            }
            column += texels.len() as u32;
        }
    }

    fn nearest_row(&self, row: u32, pixels: &mut [u32]) {
        let is_tinted = self.weight != Vec4::ONE;
        for (pixel, &column) in pixels.iter_mut().zip(self.columns) {
            *pixel = match self.texture.texel(column, row) {
                opaque @ [.., 255] if !is_tinted => to_pixel(opaque),
                texel => self.over(texel, *pixel),
            };
        }
    }

    fn filter_row(&self, rows: &[u32], pixels: &mut [u32]) {
        let columns = self.columns.chunks_exact(self.columns.len() / pixels.len());
        for (pixel, columns) in pixels.iter_mut().zip(columns) {
            let mut sum = Vec4::ZERO;
            for &row in rows {
                for &column in columns {
                    sum += self.premultiplied(self.texture.texel(column, row));
                }
            }
            *pixel = blend(self.srgb, *pixel, sum * self.weight);
        }
    }

    #[inline(always)]
    fn over(&self, texel: [u8; 4], pixel: u32) -> u32 {
        blend(self.srgb, pixel, self.premultiplied(texel) * self.weight)
    }

    /// Multiplying by alpha keeps the colour of clear texels from bleeding into an average.
    #[inline(always)]
    fn premultiplied(&self, [r, g, b, a]: [u8; 4]) -> Vec4 {
        let decode = |level| self.srgb.decode(level);
        Vec4::new(decode(r), decode(g), decode(b), 1.0) * (f32::from(a) * (1.0 / 255.0))
    }
}

#[inline(always)]
fn to_pixel([r, g, b, _]: [u8; 4]) -> u32 {
    u32::from_be_bytes([0, r, g, b])
}
