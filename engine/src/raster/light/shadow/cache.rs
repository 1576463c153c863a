//! The page cache: shadow pages are kept from frame to frame, and found again by what is in them.
//!
//! A page's key is a hash of all that decides its texels: the light's view, the page's position, and each
//! caster that may touch it. So nothing has to be marked as changed, and a kept page equals a fresh one.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use crate::limits;
use crate::raster::grid::TILE;

/// The texels of a page.
pub const PAGE_LEN: usize = (TILE * TILE) as usize;
/// Once there are this many, pages are kept only for as long as one view needs them.
const MOST_KEPT: usize = limits::SHADOW_CACHE_BYTES as usize / size_of::<[f32; PAGE_LEN]>();
/// Lookups count texels in 32 bits.
const MOST_SLOTS: usize = i32::MAX as usize / PAGE_LEN - 1;
/// Memory that this many frames in a row have had no use for is given back.
const PATIENCE: u32 = 120;

#[derive(Clone, Copy, Default)]
struct Slot {
    key: Option<u64>,
    /// The value of [`PageCache::round`] when it was last needed.
    last_used: u64,
}

#[derive(Default)]
pub struct PageCache {
    /// Inverse depths as the light sees them. The first slot stays empty, and serves for all such pages.
    texels: Vec<f32>,
    slots: Vec<Slot>,
    by_key: HashMap<u64, usize, FixedState>,
    /// Counts the times that pages were asked for.
    round: u64,
    /// The value of `round` when the frame began, and the pages that it has asked for since.
    first_round: u64,
    frame_pages: usize,
    /// The frames since the size was last looked at, and the most pages that any of them asked for.
    recent_frames: u32,
    recent_pages: usize,
    /// Where the search for a slot to reuse goes on, as in the clock algorithm of virtual memory.
    hand: usize,
}

/// The slots for frames that ask for this many pages. The spare ones hold what was lately in view.
fn slots_for(pages: usize) -> usize {
    ((pages + pages / 2).min(MOST_KEPT).max(pages) + 1).min(MOST_SLOTS)
}

impl PageCache {
    pub fn start_frame(&mut self) {
        self.first_round = self.round;
        self.recent_pages = self.recent_pages.max(std::mem::take(&mut self.frame_pages));
        self.recent_frames += 1;
        if self.recent_frames == PATIENCE {
            let enough = slots_for(std::mem::take(&mut self.recent_pages));
            self.recent_frames = 0;
            if self.slots.len() > 2 * enough {
                self.shrink(enough);
            }
        }
    }

    fn shrink(&mut self, slots: usize) {
        self.by_key.retain(|_, slot| *slot < slots);
        self.by_key.shrink_to(4 * slots);
        self.slots.truncate(slots);
        self.slots.shrink_to_fit();
        self.texels.truncate(slots * PAGE_LEN);
        self.texels.shrink_to(slots * PAGE_LEN);
    }

    /// Makes room for a view that needs this many pages.
    pub fn start_round(&mut self, pages: usize) {
        self.round += 1;
        self.frame_pages += pages;
        let needed = self.frame_pages.min(MOST_KEPT).max(pages);
        if self.slots.len() <= needed.min(MOST_SLOTS - 1) {
            let slots = slots_for(needed);
            self.slots.resize(slots, Slot::default());
            self.texels.reserve_exact(slots * PAGE_LEN - self.texels.len());
            self.texels.resize(self.texels.len().max(PAGE_LEN), f32::NEG_INFINITY);
            self.by_key.reserve(4 * slots);
        }
    }

    /// The slot of the page with this key, if it is still here.
    pub fn find(&mut self, key: u64) -> Option<usize> {
        let slot = *self.by_key.get(&key)?;
        self.slots[slot].last_used = self.round;
        Some(slot)
    }

    /// Finds a slot for a page that is about to be drawn. It comes after a round has found all that it can.
    pub fn insert(&mut self, key: u64) -> Option<usize> {
        let frame_fits = self.frame_pages < self.slots.len();
        let unused_since = if frame_fits { self.first_round } else { self.round - 1 };
        let count = self.slots.len() - 1;
        let mut candidates = (0..count).map(|step| (self.hand + step) % count + 1);
        let slot = candidates.find(|&slot| self.slots[slot].last_used <= unused_since)?;
        self.hand = slot;
        if let Some(old) = self.slots[slot].key {
            self.by_key.remove(&old);
        }
        self.by_key.insert(key, slot);
        self.slots[slot] = Slot { key: Some(key), last_used: self.round };
        self.texels.resize(self.texels.len().max((slot + 1) * PAGE_LEN), 0.0);
        Some(slot)
    }

    /// The texels of each slot.
    pub fn pages_mut(&mut self) -> &mut [[f32; PAGE_LEN]] {
        self.texels.as_chunks_mut().0
    }

    #[inline(always)]
    pub fn texels(&self) -> &[f32] {
        &self.texels
    }
}
