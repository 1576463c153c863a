//! Sorting a tile's samples by the pack that won them.

use std::ops::Range;

use crate::raster::grid::{FOUR_SAMPLES, TILE};
use crate::raster::visibility::Visibility;
use crate::raster::visibility::samples::Samples;
use crate::simd::*;

pub(super) struct Order {
    /// The spots that need a fragment, pack after pack.
    pub spots: Vec<i32>,
    /// Where each pack's spots end.
    pub ends: Vec<u32>,
}

impl Default for Order {
    fn default() -> Self {
        Self {
            spots: vec![0; (TILE * TILE) as usize * FOUR_SAMPLES.len() + LANES],
            ends: Vec::new(),
        }
    }
}

impl Order {
    /// Starts a tile. It is sorted only when a pack's spots are asked for.
    pub fn forget(&mut self) {
        self.ends.clear();
    }

    /// A counting sort, which moves eight at once where they belong to one pack. A mixed eight
    /// keeps its background spots, because skipping them is a branch that cannot be predicted.
    #[inline(never)]
    #[simd]
    fn sort<S: Simd>(&mut self, simd: S, samples: &Samples, packs: usize) {
        self.ends.resize(packs, 0);
        let (ends, spots) = (&mut self.ends[..], &mut self.spots[..]);
        samples.for_each_distinct(
            simd,
            #[inline(always)]
            |_, ids| {
                let packs = ids >> LANES.ilog2();
                if !is_uniform(packs) {
                    packs.to_array().into_iter().for_each(|pack| ends[pack as usize] += 1);
                } else if packs[0] != 0 {
                    ends[packs[0] as usize] += LANES as u32;
                }
            },
        );
        let mut start = 0;
        for end in ends.iter_mut() {
            start += std::mem::replace(end, start);
        }
        samples.for_each_distinct(
            simd,
            #[inline(always)]
            |first, ids| {
                let (packs, run) = (ids >> LANES.ilog2(), first.run(ids).0);
                if !is_uniform(packs) {
                    for (pack, spot) in packs.to_array().into_iter().zip(run.to_array()) {
                        let end = &mut ends[pack as usize];
                        spots[*end as usize] = spot;
                        *end += 1;
                    }
                } else if packs[0] != 0 {
                    let end = &mut ends[packs[0] as usize];
                    run.store_slice(&mut spots[*end as usize..][..LANES]);
                    *end += LANES as u32;
                }
            },
        );
    }

    /// Where a pack's spots are. It must not be the first pack, which is the background's.
    #[inline(always)]
    pub fn spots_of<S: Simd>(&mut self, simd: S, seen: &Visibility, pack: usize) -> Range<usize> {
        if self.ends.is_empty() {
            self.sort(simd, &seen.samples, seen.sources.packs.len());
        }
        self.ends[pack - 1] as usize..self.ends[pack] as usize
    }
}
