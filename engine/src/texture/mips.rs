//! A texture at every size from full down to one texel.

use crate::color::{decode_level, encode_level};
use crate::simd::Row;

/// Where one size of the picture lies in [`Mips::texels`].
#[derive(Clone, Copy)]
pub(crate) struct Level {
    pub width: u32,
    pub height: u32,
    pub start: u32,
}

/// The mip chain. Each level repeats its first column and row after its last, so that the four
/// texels around any point are two adjacent pairs, even where the texture wraps.
pub(crate) struct Mips {
    /// Red in the lowest byte, then green, blue and alpha.
    pub texels: Vec<u32>,
    pub levels: Vec<Level>,
    /// For the sampler, each level's width and height, and the bits of its stride and its start.
    pub layouts: Vec<Row>,
}

impl Mips {
    pub fn new(width: u32, height: u32, rgba: &[[u8; 4]]) -> Self {
        let mut mips = Self { texels: Vec::new(), levels: Vec::new(), layouts: Vec::new() };
        let mut level = mips.push(width, height, |_, x, y| rgba[(y * width + x) as usize]);
        while level.width > 1 || level.height > 1 {
            let (width, height) = ((level.width / 2).max(1), (level.height / 2).max(1));
            level = mips.push(width, height, |mips, x, y| {
                mips.average(level, overlaps(x, level.width), overlaps(y, level.height))
            });
        }
        mips
    }

    pub fn texel(&self, level: Level, x: u32, y: u32) -> [u8; 4] {
        self.texels[(level.start + y * (level.width + 1) + x) as usize].to_le_bytes()
    }

    fn push(
        &mut self,
        width: u32,
        height: u32,
        texel: impl Fn(&Self, u32, u32) -> [u8; 4],
    ) -> Level {
        let (start, stride) = (self.texels.len(), width as usize + 1);
        self.texels.reserve_exact(stride * (height as usize + 1));
        for y in 0..height {
            for x in 0..width {
                self.texels.push(u32::from_le_bytes(texel(self, x, y)));
            }
            self.texels.push(self.texels[start + y as usize * stride]);
        }
        self.texels.extend_from_within(start..start + stride);
        let level = Level { width, height, start: start as u32 };
        self.levels.push(level);
        self.layouts.push([
            width as f32,
            height as f32,
            f32::from_bits(width + 1),
            f32::from_bits(level.start),
        ]);
        level
    }

    /// The weighted mean of some texels, in linear light.
    fn average(
        &self,
        level: Level,
        columns: impl Iterator<Item = (u32, f32)> + Clone,
        rows: impl Iterator<Item = (u32, f32)>,
    ) -> [u8; 4] {
        let mut sum = glam::Vec4::ZERO;
        for (y, tall) in rows {
            for (x, wide) in columns.clone() {
                let [r, g, b, a] = self.texel(level, x, y);
                let light = glam::vec4(decode_level(r), decode_level(g), decode_level(b), a.into());
                sum += light * (wide * tall);
            }
        }
        [encode_level(sum.x), encode_level(sum.y), encode_level(sum.z), (sum.w + 0.5) as u8]
    }
}

/// The texels along a side of `size` that lie under texel `index` of the next level, and their
/// weights. An odd side shares its texels out in thirds that drift from one end to the other.
fn overlaps(index: u32, size: u32) -> impl Iterator<Item = (u32, f32)> + Clone {
    let (weights, count) = match size {
        1 => ([1.0; 3], 1),
        _ if size.is_multiple_of(2) => ([0.5; 3], 2),
        _ => ([size / 2 - index, size / 2, index + 1].map(|part| part as f32 / size as f32), 3),
    };
    (2 * index..).zip(weights).take(count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_level_is_the_mean_light_of_an_odd_picture() {
        let mut texels = [[0, 0, 0, 255]; 15];
        texels[14] = [255; 4];
        let mips = Mips::new(5, 3, &texels);
        let grey = encode_level(1.0 / 15.0);
        assert_eq!(mips.texel(*mips.levels.last().unwrap(), 0, 0), [grey, grey, grey, 255]);
    }
}
