//! Depth buckets: a counting sort that puts a tile's entries roughly in order from near to far.

use crate::raster::cull::TileBins;
use crate::raster::cull::bins::BinEntry;
use crate::raster::view::View;

const MAX_BUCKETS: usize = 1024;

/// A tile's entries, sorted into buckets of depth. Which bucket an entry is in does not depend on which
/// worker binned it, so neither does anything that is decided bucket by bucket.
pub struct DepthBuckets {
    pub entries: Vec<BinEntry>,
    /// Where each bucket ends in `entries`.
    ends: [u32; MAX_BUCKETS],
    buckets: usize,
}

impl Default for DepthBuckets {
    fn default() -> Self {
        Self { entries: Vec::new(), ends: [0; _], buckets: 0 }
    }
}

impl DepthBuckets {
    /// A counting sort, over the range of depths that this tile has.
    pub fn sort(&mut self, bins: &TileBins, tile: usize, view: &View) {
        let count = bins.count(tile);
        // A positive float's bits grow with its logarithm, which spaces buckets as perspective does.
        let perspective = view.projection.perspective;
        let key =
            |nearest: f32| if perspective { nearest.to_bits() as i32 as f32 } else { nearest };
        let mut least = f32::MAX;
        let mut most = f32::MIN;
        bins.for_each_entry(tile, |&BinEntry { nearest, .. }| {
            least = if least < nearest { least } else { nearest };
            most = if most > nearest { most } else { nearest };
        });

        let [least, most] = [least, most].map(key);
        let buckets = (count / 32).clamp(32, MAX_BUCKETS);
        let scale = buckets as f32 / (most - least);
        let last = (buckets - 1) as f32;
        let bucket = |entry: &BinEntry| {
            let position = (most - key(entry.nearest)) * scale;
            // Adding 2²³ leaves the nearest whole number in the lowest bits.
            let whole = if position < last { position } else { last } + (1 << 23) as f32;
            whole.to_bits() as usize % MAX_BUCKETS
        };
        let ends = &mut self.ends;
        ends[..buckets].fill(0);
        bins.for_each_entry(tile, |entry| ends[bucket(entry)] += 1);
        let mut start = 0;
        for end in &mut ends[..buckets] {
            start += std::mem::replace(end, start);
        }

        if self.entries.len() < count {
            self.entries.resize(count, BinEntry::default());
        }
        let entries = &mut self.entries[..];
        bins.for_each_entry(tile, |entry| {
            let end = &mut ends[bucket(entry)];
            entries[*end as usize] = *entry;
            *end += 1;
        });
        self.buckets = buckets;
    }

    /// The buckets, nearest first.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = &[BinEntry]> {
        let mut start = 0;
        self.ends[..self.buckets].iter().map(move |&end| {
            &self.entries[std::mem::replace(&mut start, end as usize)..end as usize]
        })
    }
}

/// Entries that passed a test whose outcome the processor cannot predict.
#[derive(Default)]
pub struct Shortlist {
    pub room: Vec<BinEntry>,
    count: usize,
}

impl Shortlist {
    pub fn all(&self) -> &[BinEntry] {
        &self.room[..self.count]
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Adds the entries that pass, and returns them. Each is written, and kept only by being counted.
    #[inline(always)]
    pub fn add(&mut self, entries: &[BinEntry], passes: impl Fn(&BinEntry) -> bool) -> &[BinEntry] {
        self.room.resize(self.room.len().max(self.count + entries.len()), BinEntry::default());
        let room = &mut self.room[self.count..];
        let mut added = 0;
        for entry in entries {
            room[added] = *entry;
            added += usize::from(passes(entry));
        }
        self.count += added;
        &room[..added]
    }
}
