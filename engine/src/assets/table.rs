//! The table of what is loaded, so that nothing is decoded or held twice.
//!
//! Its entries never change, and are found by a hash of the bytes that they were made from. So an
//! entry cannot go stale, and all threads share the table. It keeps nothing alive.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};

use crate::error::Result;

/// A hash that tells one content from another, within this process.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(content: impl Hash) -> Self {
        // The seed is random, so that no two files can be made to collide.
        static HASHER: LazyLock<foldhash::quality::RandomState> = LazyLock::new(Default::default);
        Self(HASHER.hash_one(content))
    }
}

#[derive(Default)]
struct Table {
    entries: HashMap<(TypeId, Fingerprint), Weak<dyn Any + Send + Sync>>,
    /// How many entries there may be before the dead ones are dropped.
    room: usize,
}

fn table() -> MutexGuard<'static, Table> {
    static TABLE: LazyLock<Mutex<Table>> = LazyLock::new(Mutex::default);
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The `T` that is loaded under `key`, or else the one that `load` makes.
pub(super) fn get_or_load<T: Any + Send + Sync>(
    key: Fingerprint,
    load: impl FnOnce() -> Result<Arc<T>>,
) -> Result<Arc<T>> {
    if let Some(known) = get(key) {
        return Ok(known);
    }
    let loaded = load()?;
    // Another thread may have been decoding the same bytes.
    Ok(get(key).unwrap_or_else(|| insert(key, loaded)))
}

pub(super) fn get<T: Any + Send + Sync>(key: Fingerprint) -> Option<Arc<T>> {
    let entry = table().entries.get(&(TypeId::of::<T>(), key))?.upgrade()?;
    entry.downcast().ok()
}

pub(super) fn insert<T: Any + Send + Sync>(key: Fingerprint, loaded: Arc<T>) -> Arc<T> {
    let mut table = table();
    if table.entries.len() >= table.room {
        table.entries.retain(|_, entry| entry.strong_count() > 0);
        table.room = 2 * table.entries.len();
    }
    let entry: Weak<T> = Arc::downgrade(&loaded);
    table.entries.insert((TypeId::of::<T>(), key), entry);
    loaded
}
