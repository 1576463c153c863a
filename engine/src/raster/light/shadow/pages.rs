//! The page table: which pages of the shadow maps were requested, and where each is kept.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use crate::simd::*;

/// The entry of a page that has been requested, until it is given its start.
const REQUESTED: i32 = -1;

#[derive(Default)]
pub struct PageTable {
    /// For each page, where it starts among the cache's texels. 0 is a page that shadows nothing.
    starts: Vec<AtomicI32>,
    requested: Mutex<Vec<usize>>,
}

impl PageTable {
    /// Makes sure of room for this many pages.
    pub fn resize(&mut self, pages: usize) {
        self.starts.resize_with(pages.max(self.starts.len()), AtomicI32::default);
        self.requested.get_mut().unwrap_or_else(PoisonError::into_inner).reserve(pages);
    }

    /// Forgets all requests.
    pub fn clear(&mut self) {
        for page in self.requested.get_mut().unwrap_or_else(PoisonError::into_inner).drain(..) {
            *self.starts[page].get_mut() = 0;
        }
    }

    #[inline(always)]
    pub fn request(&self, page: usize) {
        // Reading first lets every core keep the entry in its cache.
        if self.starts[page].load(Relaxed) == 0 {
            self.request_new(page);
        }
    }

    #[cold]
    fn request_new(&self, page: usize) {
        if self.starts[page].swap(REQUESTED, Relaxed) == 0 {
            self.requested.lock().unwrap_or_else(PoisonError::into_inner).push(page);
        }
    }

    /// The requested pages, in order.
    pub fn requested(&mut self) -> &[usize] {
        let requested = self.requested.get_mut().unwrap_or_else(PoisonError::into_inner);
        requested.sort_unstable();
        requested
    }

    pub fn set_start(&mut self, page: usize, start: usize) {
        *self.starts[page].get_mut() = start as i32;
    }

    #[inline(always)]
    pub fn starts<S: Simd>(&self, pages: I32s<S>) -> I32s<S> {
        if is_uniform(pages) {
            return ints(pages.simd, self.starts[pages[0] as usize].load(Relaxed));
        }
        let entries = Runs::<_, 1>::new(&self.starts, pages);
        I32s::load_array(pages.simd, each!(lane in LANES => entries.get(lane)[0].load(Relaxed)))
    }
}
