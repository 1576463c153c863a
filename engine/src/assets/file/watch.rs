//! Noticing that files have changed.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::read::real_path;
use super::source::{Metadata, source};

/// Files, and the time and length that each had when it was last seen. A missing one has none.
#[derive(Default)]
pub(crate) struct Watch(BTreeMap<PathBuf, Option<Metadata>>);

impl Watch {
    /// Watches one file. Like [`Watch::add`], it comes before reading.
    pub fn of(path: &Path) -> Self {
        let mut watch = Self::default();
        watch.add(path);
        watch
    }

    /// Call this before reading the file, so that an edit during the read still counts as a change.
    pub fn add(&mut self, path: &Path) {
        if let Ok(path) = source().absolute(path) {
            self.0.entry(path).or_insert_with_key(|path| source().metadata(path).ok());
        }
    }

    /// Also watches the files of `newer`, as they looked there.
    pub fn merge(&mut self, newer: Self) {
        self.0.extend(newer.0);
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    pub fn retain(&mut self, keep: impl Fn(&Path) -> bool) {
        self.0.retain(|path, _| keep(path));
    }

    /// Overlooks what has happened to these files so far.
    pub fn accept(&mut self, real_paths: &HashSet<PathBuf>) {
        for (path, seen) in &mut self.0 {
            let now = source().metadata(path).ok();
            if now != *seen && real_paths.contains(&real_path(path)) {
                *seen = now;
            }
        }
    }

    /// Makes the file with this real path count as changed, even if its time and its length are the same.
    #[cfg(feature = "inspector")]
    pub fn mark_changed(&mut self, file: &Path) {
        let own = self.0.iter_mut().filter(|(path, _)| real_path(path) == file);
        own.for_each(|(_, seen)| *seen = None);
    }

    /// Whether any file has changed since the last call.
    pub fn changed(&mut self) -> bool {
        let mut changed = false;
        for (path, seen) in &mut self.0 {
            let now = source().metadata(path).ok();
            changed |= std::mem::replace(seen, now) != now;
        }
        changed
    }
}
