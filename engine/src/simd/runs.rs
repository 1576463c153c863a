//! Reading a table at eight places, with one bounds check for them all.

use fearless_simd::prelude::*;

use super::lanes::{I32s, LANES};

/// For each lane, `LEN` entries in a row of one table.
pub(crate) struct Runs<'a, T, const LEN: usize> {
    table: &'a [T],
    /// None is greater than the table's length less `LEN`.
    starts: [u32; LANES],
}

impl<'a, T, const LEN: usize> Runs<'a, T, LEN> {
    /// A start that is out of range, as that of an unused lane may be, reads the table's last run.
    ///
    /// # Panics
    /// If the table is shorter than one run.
    #[inline(always)]
    pub fn new<S: Simd>(table: &'a [T], starts: I32s<S>) -> Self {
        let last = table.len().checked_sub(LEN).expect("the table holds a run");
        // The cast can only make the limit smaller.
        Self { table, starts: starts.cast_unsigned().min(last as u32).to_array() }
    }

    #[inline(always)]
    #[allow(unsafe_code, reason = "the performance page says what this gains")]
    pub fn get(&self, lane: usize) -> &'a [T; LEN] {
        let start = self.starts[lane] as usize;
        // SAFETY: `new` has clamped `start`, so that `LEN` entries from it lie inside the table, which
        // is borrowed for `'a`. An array has the layout and the alignment of its entries.
        unsafe { &*self.table.as_ptr().add(start).cast() }
    }
}
