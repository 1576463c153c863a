//! Data that is derived from several things at once, so that none of them can own it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// What has not been asked for in this many frames is forgotten.
const PATIENCE: u32 = 120;

type Table<K, V> = HashMap<K, Arc<Entry<V>>, foldhash::fast::FixedState>;

/// Values that are made when a tile first needs them, and kept while they are in use.
pub struct Derived<K, V> {
    /// Those of earlier frames, which all threads read without a lock.
    kept: Table<K, V>,
    new: Mutex<Table<K, V>>,
    frames: u32,
}

pub struct Entry<V> {
    value: OnceLock<V>,
    is_used: AtomicBool,
}

/// A value of a [`Derived`].
pub struct Found<'a, V>(Cow<'a, Arc<Entry<V>>>);

impl<K, V> Default for Derived<K, V> {
    fn default() -> Self {
        Self { kept: Table::default(), new: Mutex::default(), frames: 0 }
    }
}

impl<K: Eq + Hash, V> Derived<K, V> {
    pub fn start_frame(&mut self) {
        self.kept.extend(self.new.get_mut().unwrap_or_else(PoisonError::into_inner).drain());
        self.frames = (self.frames + 1) % PATIENCE;
        if self.frames == 0 {
            self.kept.retain(|_, entry| entry.is_used.swap(false, Relaxed));
        }
    }

    /// What `make` gives must depend on nothing but the key.
    #[inline]
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> Found<'_, V> {
        let entry = match self.kept.get(&key) {
            Some(entry) => Cow::Borrowed(entry),
            None => {
                let mut new = self.new.lock().unwrap_or_else(PoisonError::into_inner);
                let empty = || Arc::new(Entry { value: OnceLock::new(), is_used: false.into() });
                Cow::Owned(new.entry(key).or_insert_with(empty).clone())
            }
        };
        entry.value.get_or_init(make);
        // Writing it every time would take it out of the other threads' caches.
        if !entry.is_used.load(Relaxed) {
            entry.is_used.store(true, Relaxed);
        }
        Found(entry)
    }
}

impl<V> std::ops::Deref for Found<'_, V> {
    type Target = V;

    #[inline]
    fn deref(&self) -> &V {
        self.0.value.get().expect("it was made when it was found")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_made_once_while_it_is_in_use_and_is_then_forgotten() {
        let mut derived = Derived::default();
        assert_eq!([*derived.get('a', || 1), *derived.get('b', || 1)], [1, 1]);
        for _ in 0..2 * PATIENCE {
            assert_eq!(*derived.get('a', || 2), 1);
            derived.start_frame();
        }
        assert_eq!([*derived.get('a', || 2), *derived.get('b', || 2)], [1, 2]);
    }
}
