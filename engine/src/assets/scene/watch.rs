//! Noticing that files have changed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Files, and how each looked when it was last seen.
#[derive(Default)]
pub(super) struct Watch(BTreeMap<PathBuf, Stamp>);

/// A file's time and length, or `None` while it is missing.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Watch {
    /// Call this before reading the file, so that an edit during the read still counts as a change.
    pub fn add(&mut self, path: &Path) {
        if let Ok(path) = std::path::absolute(path) {
            self.0.entry(path).or_insert_with_key(|path| stamp(path));
        }
    }

    /// Also watches the files of `newer`, as they looked there.
    pub fn merge(&mut self, newer: Self) {
        self.0.extend(newer.0);
    }

    /// Whether any file has changed since the last call.
    pub fn changed(&mut self) -> bool {
        let mut changed = false;
        for (path, seen) in &mut self.0 {
            let now = stamp(path);
            changed |= std::mem::replace(seen, now) != now;
        }
        changed
    }
}
