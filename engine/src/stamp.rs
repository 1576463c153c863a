//! Telling one state of some data from every other, so that what was derived from it can be kept.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::quality::{FixedState, FoldHasher};

/// A number that no other stamp has. Unlike an address, it is never handed out again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stamp(u64);

impl Default for Stamp {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

/// A hash of the values that something was made from. Two that differ share one once in 2⁶⁴ times.
pub(crate) struct Fingerprint(FoldHasher<'static>);

impl Fingerprint {
    #[inline(always)]
    pub fn new() -> Self {
        Self(FixedState::default().build_hasher())
    }

    #[inline(always)]
    pub fn add(&mut self, value: impl Hash) -> &mut Self {
        value.hash(&mut self.0);
        self
    }

    /// Floats count by their bits.
    #[inline(always)]
    pub fn floats(&mut self, numbers: &[f32]) -> &mut Self {
        self.0.write(bytemuck::cast_slice(numbers));
        self
    }

    #[inline(always)]
    pub fn finish(&self) -> u64 {
        self.0.finish()
    }
}
