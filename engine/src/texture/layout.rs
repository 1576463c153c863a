//! The tiled layout of texels in memory, after Hakura and Gupta, "The Design and Analysis of a Cache
//! Architecture for Texture Mapping" (1997).
//!
//! A picture is cut into upright strips, each stored row by row. Texels that are close in the picture
//! are then close in memory, whichever way a surface is turned. Each strip repeats the column and the
//! row that follow it, so the four texels around any point are two adjacent pairs, even where the
//! texture wraps.
//!
//! A texel is a `u32` with red in its lowest byte, then green, blue and alpha.

use glam::{IVec2, UVec2, Vec2};

use crate::simd::LANES;

/// A strip is `1 << STRIP_BITS` texels wide.
pub(crate) const STRIP_BITS: u32 = 4;
pub(crate) const STRIP: usize = 1 << STRIP_BITS;
/// From one row of a strip to the next.
pub(crate) const ROW_STRIDE: usize = STRIP + 1;
/// Enough mip levels for the largest texture.
pub(crate) const MOST_LEVELS: usize = 16;

/// Positions between texels are counted in 1/128, so that a weight fits a signed byte.
pub(crate) const FRACTION_BITS: u32 = 7;
pub(crate) const TEXEL: i32 = 1 << FRACTION_BITS;

/// The size of a mip level, in the forms that finding its texels takes.
#[derive(Clone, Copy, Default)]
pub(crate) struct LevelSize {
    pub width: i32,
    /// In fractions of a texel.
    pub sides: IVec2,
    /// The same, as floats.
    pub scale: Vec2,
    pub strip_stride: i32,
}

impl LevelSize {
    /// For one level of a texture of this size.
    pub fn of(size: UVec2, level: usize) -> Self {
        let size = level_size(size, level);
        let sides = size.as_ivec2() << FRACTION_BITS;
        let strip_stride = strip_stride(size) as i32;
        Self { width: size.x as i32, sides, scale: sides.as_vec2(), strip_stride }
    }
}

/// The size of a mip level, given that of level 0.
#[inline]
pub(crate) fn level_size(size: UVec2, level: usize) -> UVec2 {
    (size >> level as u32).max(UVec2::ONE)
}

/// How many mip levels lead from this size down to one texel.
#[inline]
pub(crate) fn level_count(size: UVec2) -> usize {
    size.max_element().ilog2() as usize + 1
}

/// From one strip to the next.
#[inline]
fn strip_stride(size: UVec2) -> usize {
    (size.y as usize + 1) * ROW_STRIDE
}

/// The room that a picture takes, with a margin that lets a whole vector be read from any texel.
#[inline]
pub(super) fn tiled_len(size: UVec2) -> usize {
    (size.x as usize).div_ceil(STRIP) * strip_stride(size) + LANES
}

/// Where a texel is.
#[inline]
pub(crate) fn index(size: UVec2, x: u32, y: u32) -> usize {
    x as usize / STRIP * strip_stride(size) + y as usize * ROW_STRIDE + x as usize % STRIP
}

/// Puts a picture, given row after row, into the tiled layout.
pub(super) fn tile(size: UVec2, rows: &[[u8; 4]], tiled: &mut Vec<u32>) {
    match tiled.len() {
        // Fresh memory is zero already, so this way it is written only once.
        0 => *tiled = vec![0; tiled_len(size)],
        _ => tiled.resize(tiled_len(size), 0),
    }
    let tiled = bytemuck::cast_slice_mut::<_, [u8; 4]>(tiled);
    let width = size.x as usize;
    for y in 0..=size.y {
        let row = &rows[(y % size.y) as usize * width..][..width];
        for x in (0..width).step_by(STRIP) {
            let to = &mut tiled[index(size, x as u32, y)..][..ROW_STRIDE];
            match row[x..].first_chunk::<ROW_STRIDE>() {
                Some(whole) => to.copy_from_slice(whole),
                None => {
                    to[..width - x].copy_from_slice(&row[x..]);
                    to[width - x] = row[0];
                }
            }
        }
    }
}

/// Fills in the column and the row that each strip repeats.
pub(super) fn repeat_borders(size: UVec2, tiled: &mut [u32]) {
    for left in (0..size.x).step_by(STRIP) {
        let width = (size.x - left).min(STRIP as u32);
        let start = index(size, left, 0);
        let next = index(size, (left + width) % size.x, 0);
        for row in (0..size.y as usize).map(|y| y * ROW_STRIDE) {
            tiled[start + row + width as usize] = tiled[next + row];
        }
        tiled.copy_within(start..start + ROW_STRIDE, index(size, left, size.y));
    }
}

/// Every texel of a tiled picture at least once, in runs, and none of its padding.
pub(super) fn runs(size: UVec2, tiled: &[u32]) -> impl Iterator<Item = &[u32]> {
    let rest = size.x as usize % STRIP;
    let (whole, last) = tiled.split_at(index(size, size.x - rest as u32, 0));
    std::iter::once(whole).chain(last.chunks_exact(ROW_STRIDE).map(move |row| &row[..rest]))
}

/// A tiled picture, row after row.
pub(super) fn untile(size: UVec2, tiled: &[u32]) -> Vec<u32> {
    let mut rows = vec![0; size.x as usize * size.y as usize];
    for (row, y) in rows.chunks_mut(size.x as usize).zip(0..) {
        for (run, x) in row.chunks_mut(STRIP).zip((0..).step_by(STRIP)) {
            run.copy_from_slice(&tiled[index(size, x, y)..][..run.len()]);
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_texel_has_its_wrapped_neighbours_to_the_right_and_below() {
        for size in [UVec2::ONE, UVec2::new(16, 2), UVec2::new(17, 3), UVec2::new(45, 7)] {
            let number = |x: u32, y: u32| y % size.y * size.x + x % size.x;
            let rows = Vec::from_iter((0..size.element_product()).map(u32::to_ne_bytes));
            let mut tiled = Vec::new();
            tile(size, &rows, &mut tiled);
            let mut repeated = vec![0; tiled.len()];
            let places = (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y)));
            places.clone().for_each(|(x, y)| repeated[index(size, x, y)] = number(x, y));
            repeat_borders(size, &mut repeated);
            assert_eq!(repeated, tiled);
            for (x, y) in places {
                let quad =
                    [0, 1, ROW_STRIDE, ROW_STRIDE + 1].map(|by| tiled[index(size, x, y) + by]);
                assert_eq!(
                    quad,
                    [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(i, j)| number(x + i, y + j))
                );
            }
        }
    }
}
