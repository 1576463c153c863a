//! Sets of instances, for counting what became of them.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::instances::Instances;
use crate::simd::set_bits;
use crate::workers::{BATCH, Workers};

/// Bytes that one job counts.
const JOB: usize = 16 * 1024;

/// A bit for each instance. Every worker has its own, so that none waits for another's cache.
#[derive(Default)]
pub struct BitSet(pub Vec<u8>);

impl BitSet {
    pub fn reset(&mut self, instances: Instances<'_>) {
        self.0.clear();
        self.0.resize(instances.0.len() * BATCH / 8, 0);
    }

    #[inline(always)]
    pub fn set_if(&mut self, instance: u32, condition: bool) {
        self.0[instance as usize / 8] |= u8::from(condition) << (instance % 8);
    }

    #[inline(always)]
    pub fn contains(&self, instance: u32) -> bool {
        self.0.get(instance as usize / 8).is_some_and(|byte| byte >> (instance % 8) & 1 == 1)
    }

    /// Its instances, in order.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        let words = self.0.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
        words
            .zip((0..).step_by(64))
            .flat_map(|(word, first)| set_bits(word).map(move |bit| first + bit as u32))
    }

    /// Adds some of the eight instances from `first`, which is a multiple of eight.
    #[inline(always)]
    pub fn set_eight(&mut self, first: u32, bits: u64) {
        self.0[first as usize / 8] |= bits as u8;
    }

    /// Becomes the union of `parts`, and returns how many instances that is.
    pub fn unite<'a>(
        &mut self,
        parts: impl Iterator<Item = &'a Self> + Clone + Sync,
        workers: &Workers,
    ) -> u64 {
        let total = AtomicU64::new(0);
        self.0.resize(parts.clone().next().map_or(0, |part| part.0.len()), 0);
        workers.for_each(self.0.chunks_mut(JOB).enumerate(), |(job, union)| {
            union.fill(0);
            for part in parts.clone() {
                union.iter_mut().zip(&part.0[job * JOB..]).for_each(|(all, one)| *all |= one);
            }
            let words = union.as_chunks().0.iter();
            total.fetch_add(
                words.map(|word| u64::from(u64::from_le_bytes(*word).count_ones())).sum(),
                Relaxed,
            );
        });
        total.into_inner()
    }
}
