//! Bloom: a fraction of all light is spread widely, as a lens spreads it.
//!
//! No tile can be finished until all are lit, so each tile's light is kept until then. It is averaged
//! into *cells*, which a [`Pyramid`] blurs.

use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::{IVec2, Vec4};

use super::finish::TilePixels;
use super::light_buffer::{LightBuffer, TileLight};
use super::pyramid::{Level, Pyramid};
use super::target::PixelRect;
use super::tone::with_known_curve;
use crate::raster::grid::{Grid, SPAN, STRIDE, TILE};
use crate::raster::uniforms::ToneUniforms;
use crate::simd::*;
use crate::workers::Workers;

/// A cell's side, in pixels.
const CELL: usize = 4;
const TILE_CELLS: usize = TILE as usize / CELL;

#[derive(Default)]
struct KeptTile {
    light: Box<TileLight>,
    /// The mean of each cell.
    cells: [[Row; TILE_CELLS]; TILE_CELLS],
}

#[derive(Default)]
pub struct Bloom {
    tiles: Vec<Mutex<KeptTile>>,
    pyramid: Pyramid,
}

impl Bloom {
    /// Makes room for a view's tiles, unless it has no bloom.
    pub fn start(&mut self, grid: &Grid, tone: &ToneUniforms) -> Option<&mut Self> {
        (tone.bloom > 0.0).then(|| {
            self.tiles.resize_with(self.tiles.len().max(grid.end_tile()), Mutex::default);
            self
        })
    }

    fn tile(&self, number: usize) -> MutexGuard<'_, KeptTile> {
        self.tiles[number].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the light of a tile that is `size` pixels large out of the buffer.
    #[inline(never)]
    #[simd]
    pub fn keep<S: Simd>(&self, simd: S, number: usize, buffer: &mut LightBuffer, size: IVec2) {
        let KeptTile { light, cells } = &mut *self.tile(number);
        std::mem::swap(light, &mut buffer.light);
        let height = (size.y as usize).min(TILE as usize);
        for x in (0..size.x.min(TILE) as usize).step_by(SPAN) {
            // Along the picture's edges, a cell has fewer pixels.
            let columns = lane_numbers(simd) + x as i32;
            let cell_width =
                (size.x - (columns & -(CELL as i32))).min(CELL as i32).to_float::<F32s<S>>();
            let weight = columns.simd_lt(size.x).select(1.0 / cell_width, floats(simd, 0.0));
            for (cells, top) in cells.iter_mut().zip((0..height).step_by(CELL)) {
                let rows = top..height.min(top + CELL);
                let weight = weight * (1.0 / rows.len() as f32);
                let mut sum = Vec3s::splat(simd, glam::Vec3::ZERO);
                for y in rows {
                    sum = sum
                        + light.mean(
                            simd,
                            x,
                            y,
                            #[inline(always)]
                            |light| light,
                        );
                }
                // Each vector now has a pixel of the first cell, and then one of the second.
                let [a, b, c, d] = transpose_halves((sum * weight).extend(floats(simd, 0.0)));
                store_floats((a + b) + (c + d), cells.as_flattened_mut(), x);
            }
        }
    }

    /// Blurs the light that was kept.
    pub fn spread(&mut self, grid: &Grid, workers: &Workers) {
        let Self { tiles, pyramid } = self;
        let picture = pyramid.start((grid.pixels() + (CELL as i32 - 1)) / CELL as i32);
        let width = picture.size.x as usize;
        let side = TILE_CELLS >> grid.pixel_bits();
        let bands =
            picture.texels.chunks_mut(side * width).zip(tiles.chunks_mut(grid.tiles.x as usize));
        workers.for_each(bands, |(band, tiles)| {
            for (tile, left) in tiles.iter_mut().zip((0..width).step_by(side)) {
                let cells = &tile.get_mut().unwrap_or_else(PoisonError::into_inner).cells;
                for (row, cells) in band.chunks_mut(width).zip(cells) {
                    row[left..]
                        .iter_mut()
                        .zip(&cells[..side])
                        .for_each(|(texel, cell)| *texel = Vec4::from(*cell));
                }
            }
        });
        pyramid.blur(workers);
    }

    /// Encodes a kept tile, with the spread light mixed in.
    #[inline(never)]
    #[simd]
    pub fn compose<S: Simd>(
        &self,
        simd: S,
        number: usize,
        rect: PixelRect,
        tone: ToneUniforms,
        pixels: &mut TilePixels,
    ) {
        let tile = self.tile(number);
        let mut glows = [StoredVec3::default(); TILE as usize + CELL];
        for x in (0..rect.size.x.min(TILE) as usize).step_by(SPAN) {
            let first_pixel = rect.origin + IVec2::new(x as i32, 0);
            glow_down_strip(
                simd,
                self.pyramid.blurred(),
                first_pixel,
                rect.size.y,
                tone.bloom,
                &mut glows,
            );
            encode_strip(
                simd,
                &tile.light,
                x,
                &glows[CELL / 2..][..rect.size.y as usize],
                tone,
                pixels,
            );
        }
    }
}

/// Enlarges the `blurred` light, times `strength`, for the spans under a first pixel. They start half a cell
/// above it, at the centre of a row of cells, since from each such row to the next the glow is a straight line.
#[inline(always)]
fn glow_down_strip<S: Simd>(
    simd: S,
    blurred: &Level,
    first_pixel: IVec2,
    height: i32,
    strength: f32,
    glows: &mut [StoredVec3],
) {
    let cell = first_pixel / CELL as i32;
    let columns = each!(k in 4 => (cell.x - 1 + k as i32).clamp(0, blurred.size.x - 1) as usize);
    // The centre of the cell before the span is 2.5 pixels before that of its first pixel.
    let across = counting_from(simd, 2.5) * (1.0 / CELL as f32);
    let weights = each!(k in 4 => (1.0 - (across - k as f32).abs()).at_least(0.0) * strength);
    let mut upper = glow_along_row(blurred.row(cell.y - 1), columns, weights);
    let rows = (height as usize + CELL / 2).div_ceil(CELL);
    for (glows, y) in glows.as_chunks_mut::<CELL>().0.iter_mut().take(rows).zip(cell.y..) {
        let lower = glow_along_row(blurred.row(y), columns, weights);
        let step = (lower - upper) * floats(simd, 1.0 / CELL as f32);
        let mut glow = upper + step * floats(simd, 0.5);
        each!(row in 4 => {
            glows[row].set(glow);
            glow = glow + step;
        });
        upper = lower;
    }
}

/// The weighted sum of four cells of a row.
#[inline(always)]
fn glow_along_row<S: Simd>(row: &[Vec4], columns: [usize; 4], weights: [F32s<S>; 4]) -> Vec3s<S> {
    let [a, b, c, d] =
        each!(k in 4 => Vec3s::splat(weights[k].simd, row[columns[k]].truncate()) * weights[k]);
    (a + b) + (c + d)
}

#[inline(never)]
#[simd]
fn encode_strip<S: Simd>(
    simd: S,
    light: &TileLight,
    x: usize,
    glows: &[StoredVec3],
    tone: ToneUniforms,
    pixels: &mut TilePixels,
) {
    // With these limits the compiler can see that every span is inside the tile.
    let x = x.min(TILE as usize - SPAN);
    let own_weight = floats(simd, 1.0 - tone.bloom);
    with_known_curve!(tone, |tone| for (y, glow) in (0..TILE as usize).zip(glows) {
        let mapped = light.mean(
            simd,
            x,
            y,
            #[inline(always)]
            |light| tone.map(light * own_weight + glow.get(simd)),
        );
        let slot = y * STRIDE + x;
        store_ints(
            tone.encode(mapped, lane_numbers(simd) + slot as i32, floats(simd, 1.0)),
            &mut pixels.0,
            slot,
        );
    });
}
