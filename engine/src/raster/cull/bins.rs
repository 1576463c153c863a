//! Bins: for each tile, the list of what may touch it.

use glam::IVec2;

use super::bounds::Rects;
use crate::raster::grid::TILE;
use crate::simd::*;

/// Entries in one block of a list.
const BLOCK: usize = 128;
/// Entries in a cache line.
const AHEAD: usize = 4;

/// An instance, or one meshlet of it, that may cover a rectangle of samples.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub struct BinEntry {
    pub instance: u32,
    /// [`BinEntry::WHOLE`], or the one meshlet that this is about.
    pub meshlet: u32,
    /// No point of it has a greater inverse depth.
    pub nearest: f32,
    /// The first and last sample, counted within the tile.
    pub rect: Rect,
}

impl BinEntry {
    pub const WHOLE: u32 = u32::MAX;
}

/// Samples of a tile, from the first to the last inclusive.
#[derive(Clone, Copy, Default)]
#[repr(C, align(4))]
pub struct Rect {
    pub left: u8,
    pub top: u8,
    pub right: u8,
    pub bottom: u8,
}

impl Rect {
    /// The part of a rectangle that is in the tile at `origin`, which it must touch.
    #[inline(always)]
    pub fn within(origin: IVec2, first: IVec2, last: IVec2) -> Self {
        let first = (first - origin).max(IVec2::ZERO);
        let last = (last - origin).min(IVec2::splat(TILE - 1));
        Self { left: first.x as u8, top: first.y as u8, right: last.x as u8, bottom: last.y as u8 }
    }

    /// Eight rectangles that lie within a tile, each in the four bytes of a lane.
    #[inline(always)]
    pub fn pack<S: Simd>(Rects { first, last }: &Rects<S>) -> I32s<S> {
        first[0] | first[1] << 8 | last[0] << 16 | last[1] << 24
    }

    #[inline(always)]
    pub fn unpack(packed: i32) -> Self {
        let [left, top, right, bottom] = packed.to_le_bytes();
        Self { left, top, right, bottom }
    }

    #[inline(always)]
    pub fn area(self) -> u32 {
        u32::from(self.right - self.left + 1) * u32::from(self.bottom - self.top + 1)
    }
}

/// One worker's lists. Each is a chain of blocks from one pool, so that memory follows the whole
/// frame's needs and not the worst that each tile ever saw.
#[derive(Default)]
pub struct Bins {
    /// For each tile, where in `entries` its list ends. 0 is an empty list.
    ends: Vec<u32>,
    /// For each tile, how many blocks it has.
    lengths: Vec<u32>,
    /// For each block in use, where the list ended before it was added.
    earlier: Vec<u32>,
    entries: Vec<BinEntry>,
}

impl Bins {
    /// Empties the lists, and makes sure of room for `blocks` and some more.
    pub fn reset(&mut self, tiles: usize, blocks: usize) {
        for list in [&mut self.ends, &mut self.lengths] {
            list.clear();
            list.resize(tiles, 0);
        }
        self.earlier.clear();
        if self.earlier.capacity() < blocks + blocks / 4 {
            self.entries = Vec::with_capacity(2 * blocks * BLOCK);
            self.earlier.reserve_exact(2 * blocks);
        }
    }

    /// The most blocks that one worker could need for the entries of all.
    pub fn blocks_for<'a>(all: impl Iterator<Item = &'a Self>, tiles: usize) -> usize {
        let entries = all.flat_map(|bins| (0..bins.ends.len()).map(|tile| bins.count(tile)));
        tiles + entries.sum::<usize>() / BLOCK
    }

    /// Adds `entry` to one tile, if it is wanted.
    #[inline(always)]
    pub fn push(&mut self, tile: usize, wanted: &[bool], entry: BinEntry) {
        if wanted.get(tile) == Some(&false) {
            return;
        }
        let mut end = self.ends[tile] as usize;
        if end.is_multiple_of(BLOCK) {
            end = self.add_block(tile);
        }
        self.entries[end] = entry;
        // Too many lists grow at once for the processor to see where each is going.
        prefetch(self.entries.get(end + AHEAD).map(|entry| &entry.instance));
        self.ends[tile] = end as u32 + 1;
    }

    #[cold]
    fn add_block(&mut self, tile: usize) -> usize {
        let start = self.earlier.len() * BLOCK;
        self.earlier.push(self.ends[tile]);
        self.lengths[tile] += 1;
        if self.entries.len() <= start {
            self.entries.resize(start + BLOCK, BinEntry::default());
        }
        prefetch(self.entries.get(start + BLOCK));
        start
    }

    /// How many entries a tile has.
    pub fn count(&self, tile: usize) -> usize {
        let end = self.ends[tile] as usize;
        self.lengths[tile] as usize * BLOCK - (end.next_multiple_of(BLOCK) - end)
    }

    /// A tile's entries, a block at a time.
    #[inline(always)]
    pub fn blocks(&self, tile: usize) -> impl Iterator<Item = &[BinEntry]> {
        let mut end = self.ends[tile] as usize;
        std::iter::from_fn(move || {
            let block = end.checked_sub(1)? / BLOCK;
            let entries = &self.entries[block * BLOCK..end];
            end = self.earlier[block] as usize;
            // Blocks lie far apart, where the processor cannot guess the next.
            prefetch(self.entries[..end].last_chunk::<BLOCK>());
            Some(entries)
        })
    }
}
