//! What is derived from a texture's texels when a frame first needs it.

use std::sync::{Mutex, OnceLock, PoisonError};

/// A value that is built on first use. When it goes out of date, its memory is kept for the next.
#[derive(Default)]
pub(super) struct Lazy<T> {
    value: OnceLock<T>,
    spare: Mutex<T>,
}

impl<T: Default> Lazy<T> {
    /// The value. If there is none yet, `build` makes it out of the last one, or of a default one.
    #[inline(always)]
    pub fn get(&self, build: impl FnOnce(&mut T)) -> &T {
        self.value.get_or_init(|| {
            let mut spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner);
            build(&mut spare);
            std::mem::take(&mut spare)
        })
    }

    pub fn invalidate(&mut self) {
        if let Some(value) = self.value.take() {
            self.spare = Mutex::new(value);
        }
    }
}
