//! The samples of a view, and the tiles that they are drawn in.
//!
//! Multisampling (Akeley, "RealityEngine Graphics", 1993) takes four samples in each pixel. Culling
//! and rasterizing treat them as a picture of twice the width and height, whose rows and columns are
//! staggered into a rotated grid:
//!
//! ```text
//!     . a . .      Even rows of samples sit 1/8 pixel to the right, and odd rows to the left.
//!     . . . b      Even columns sit 1/8 pixel up, and odd columns down.
//!     c . . .
//!     . . d .
//! ```

use glam::{IVec2, UVec2};

use crate::simd::*;

/// Vertices snap to 1/256 pixel, as on most GPUs, so coverage is decided in exact integers.
pub const SUBPIXEL_BITS: u32 = 8;
pub const SUBPIXELS: i32 = 1 << SUBPIXEL_BITS;

/// A tile's side, in samples. Its depths and IDs, 36 KiB, stay in cache while it is drawn.
pub const TILE: i32 = 1 << TILE_BITS;
pub const TILE_BITS: u32 = 6;
/// The pixels in a *span*: a run along a row, which one vector holds.
pub const SPAN: usize = LANES;
/// From one row of a tile's buffer to the next. The margin lets a span start at any column.
pub const STRIDE: usize = TILE as usize + SPAN;
/// The length of a tile's buffer, with a margin of rows too.
pub const BUFFER_LEN: usize = STRIDE * STRIDE;

/// How far multisampling moves rows and columns of samples, in subpixels.
pub const STAGGER: i32 = 32;
/// Where that leaves a pixel's samples, in subpixels from its centre.
pub const FOUR_SAMPLES: [IVec2; 4] =
    [IVec2::new(-32, -96), IVec2::new(96, -32), IVec2::new(-96, 32), IVec2::new(32, 96)];

/// Enough for a multiplication to divide by the pitch exactly, for any sample of a grid.
const PER_PITCH_BITS: u32 = 20;

/// The samples of one view.
#[derive(Clone, Copy)]
pub struct Grid {
    /// In samples.
    pub size: IVec2,
    pub multisampled: bool,
    /// Tiles across and down.
    pub tiles: IVec2,
    /// From one tile to the next. Where it is less than [`TILE`], tiles overlap.
    pub pitch: i32,
    /// One over the pitch, with [`PER_PITCH_BITS`] bits after the point.
    per_pitch: i32,
    /// Tiles are numbered through all the views of a pass; this is the number of this grid's first.
    pub first_tile: usize,
}

/// The samples of one job.
#[derive(Clone, Copy)]
pub struct Tile {
    pub number: usize,
    /// The top left sample, in the grid.
    pub origin: IVec2,
    /// Less than [`TILE`] along the grid's right and bottom edges.
    pub size: IVec2,
}

impl Grid {
    /// The grid of a picture.
    pub fn of_pixels(pixels: IVec2, multisampled: bool) -> Self {
        let size = pixels << u32::from(multisampled);
        let tiles = (size + (TILE - 1)) >> TILE_BITS;
        let per_pitch = (1 << PER_PITCH_BITS) / TILE;
        Self { size, multisampled, tiles, pitch: TILE, per_pitch, first_tile: 0 }
    }

    /// A grid of whole tiles that are `pitch` samples apart.
    pub fn of_tiles(tiles: IVec2, pitch: i32, first_tile: usize) -> Self {
        let size = (tiles - 1) * pitch + TILE;
        let per_pitch = ((1 << PER_PITCH_BITS) + pitch - 1) / pitch;
        Self { size, multisampled: false, tiles, pitch, per_pitch, first_tile }
    }

    /// Numbers of samples, divided by the pitch and rounded down.
    #[inline(always)]
    pub fn in_pitches<S: Simd>(&self, samples: I32s<S>) -> I32s<S> {
        (samples * self.per_pitch) >> PER_PITCH_BITS
    }

    /// Its size in pixels.
    pub fn pixels(&self) -> IVec2 {
        self.size >> self.pixel_bits()
    }

    /// A pixel is `1 << pixel_bits` samples wide.
    #[inline(always)]
    pub fn pixel_bits(&self) -> u32 {
        self.multisampled.into()
    }

    /// Samples are `1 << sample_bits` subpixels apart.
    #[inline(always)]
    pub fn sample_bits(&self) -> u32 {
        SUBPIXEL_BITS - self.pixel_bits()
    }

    /// How far a sample is moved from the middle of its cell, in subpixels along either axis.
    #[inline(always)]
    pub fn stagger(&self) -> i32 {
        if self.multisampled { STAGGER } else { 0 }
    }

    /// One more than the number of the last tile.
    pub fn end_tile(&self) -> usize {
        self.first_tile + self.tiles.element_product() as usize
    }

    /// The number of the tile in this column and row.
    #[inline(always)]
    pub fn tile_number(&self, column: i32, row: i32) -> usize {
        self.first_tile + (row * self.tiles.x + column) as usize
    }

    pub fn tile(&self, number: usize) -> Tile {
        let index = (number - self.first_tile) as i32;
        let origin = IVec2::new(index % self.tiles.x, index / self.tiles.x) * self.pitch;
        Tile { number, origin, size: (self.size - origin).min(IVec2::splat(TILE)) }
    }
}

/// Shows `visit` the column and the row where each span starts, in a tile of this many pixels. It goes down
/// one upright strip after another, so that spans which follow each other are close together.
#[inline(always)]
pub fn for_each_span(pixels: IVec2, mut visit: impl FnMut(usize, usize)) {
    // With these limits the compiler can see that every span is inside a tile's buffers.
    let size = pixels.as_uvec2().min(UVec2::splat(TILE as u32));
    for strip in 0..(size.x as usize).div_ceil(SPAN) {
        for y in 0..size.y as usize {
            visit(strip * SPAN, y);
        }
    }
}
