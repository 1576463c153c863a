//! Putting a tile's records in order from near to far.

use crate::raster::gather::Gather;
use crate::raster::gather::bins::Record;
use crate::raster::view::View;

const MOST_SLABS: usize = 1024;

/// A tile's records, sorted into slabs of depth. Which slab a record is in does not depend on which
/// worker gathered it, so neither does anything that is decided slab by slab.
#[derive(Default)]
pub(super) struct Slabs {
    pub records: Vec<Record>,
    /// Where each slab ends in `records`.
    pub ends: Vec<u32>,
}

impl Slabs {
    /// A counting sort, over the range of depths that this tile has.
    pub fn sort(&mut self, gather: &Gather, tile: usize, view: &View) {
        let count = gather.count(tile);
        // A positive float's bits grow with its logarithm, which spaces slabs as perspective does.
        let perspective = view.lens.perspective;
        let key =
            |nearest: f32| if perspective { nearest.to_bits() as i32 as f32 } else { nearest };
        let (mut least, mut most) = (f32::MAX, f32::MIN);
        gather.for_each_record(tile, |&Record { nearest, .. }| {
            least = if least < nearest { least } else { nearest };
            most = if most > nearest { most } else { nearest };
        });

        let (least, most) = (key(least), key(most));
        let slabs = (count / 32).clamp(32, MOST_SLABS);
        let (scale, last) = (slabs as f32 / (most - least), (slabs - 1) as f32);
        let slab = |record: &Record| {
            let place = (most - key(record.nearest)) * scale;
            // Adding 2²³ leaves the nearest whole number in the lowest bits.
            let whole = if place < last { place } else { last } + (1 << 23) as f32;
            whole.to_bits() as usize % MOST_SLABS
        };
        let mut ends = [0; MOST_SLABS];
        gather.for_each_record(tile, |record| ends[slab(record)] += 1);
        let mut start = 0;
        for end in &mut ends[..slabs] {
            start += std::mem::replace(end, start);
        }

        if self.records.len() < count {
            self.records.resize(count, Record::default());
        }
        let records = &mut self.records[..];
        gather.for_each_record(tile, |record| {
            let end = &mut ends[slab(record)];
            records[*end as usize] = *record;
            *end += 1;
        });
        self.ends.clear();
        self.ends.reserve(MOST_SLABS);
        self.ends.extend_from_slice(&ends[..slabs]);
    }

    /// The slabs, nearest first.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = &[Record]> {
        let mut start = 0;
        self.ends.iter().map(move |&end| {
            &self.records[std::mem::replace(&mut start, end as usize)..end as usize]
        })
    }
}

/// Records that passed a test whose outcome the processor cannot predict.
#[derive(Default)]
pub(super) struct Shortlist {
    pub room: Vec<Record>,
    count: usize,
}

impl Shortlist {
    pub fn all(&self) -> &[Record] {
        &self.room[..self.count]
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Adds the records that pass, and returns them. Each is written, and kept only by being counted.
    #[inline(always)]
    pub fn add(&mut self, records: &[Record], passes: impl Fn(&Record) -> bool) -> &[Record] {
        self.room.resize(self.room.len().max(self.count + records.len()), Record::default());
        let (room, mut added) = (&mut self.room[self.count..], 0);
        for record in records {
            room[added] = *record;
            added += usize::from(passes(record));
        }
        self.count += added;
        &room[..added]
    }
}
