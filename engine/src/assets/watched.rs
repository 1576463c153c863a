//! Watching the files of textures, models, sounds, panoramas and fonts while they are in use.
//!
//! Each thread watches what it has loaded, so that tests which run side by side do not see each
//! other's edits. The list is not the app's, because `Model::load` and its like are called without one.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use super::file::{self, Watch};
use super::replacements::Replacements;
use super::table::{self, Fingerprint};
use crate::error::{Error, Result};
use crate::loaded::{Loaded, Origin};

/// A weak handle to something that was loaded, through which it can be given a newer version.
pub(super) trait Follower: Any + Send {
    type Data;

    /// Whether it draws on other files than its own. Those are reloaded first.
    const IS_COMPOSITE: bool = false;

    /// Reads the file, and adds any others that it draws on to `watch`.
    fn read(path: &Path, watch: &mut Watch) -> Result<Self::Data>;
    fn is_in_use(&self) -> bool;
    fn follow(&self, data: &Self::Data, replacements: &mut Replacements);
}

/// Data that is made from the bytes of one file.
pub(super) trait Decode: Any + Send + Sync {
    /// Errors name the file.
    fn decode(bytes: Vec<u8>, path: &Path) -> Result<Arc<Self>>;
}

impl<T: Decode> Follower for Weak<Origin<T>> {
    type Data = Arc<T>;

    fn read(path: &Path, _: &mut Watch) -> Result<Arc<T>> {
        let bytes = file::read(path)?;
        table::get_or_load(Fingerprint::of(&bytes), || T::decode(bytes, path))
    }

    fn is_in_use(&self) -> bool {
        self.strong_count() > 0
    }

    fn follow(&self, data: &Arc<T>, _: &mut Replacements) {
        if let Some(origin) = self.upgrade() {
            origin.replace(data.clone());
        }
    }
}

/// Reads a file, and watches it for as long as a clone of the result lives.
pub(super) fn load<T: Decode>(path: &Path) -> Result<Loaded<T>> {
    let mut watch = Watch::of(path);
    let data = <Weak<Origin<T>>>::read(path, &mut watch)?;
    let path = file::source().absolute(path)?;
    let loaded = Loaded::from_file(data, path.clone());
    add(path, watch, loaded.origin());
    Ok(loaded)
}

/// The followers of one file, whatever their type.
trait Followers: Any + Send {
    /// Drops those that are out of use, and returns how many are left.
    fn prune(&mut self) -> usize;
    /// Takes over others of the same type.
    fn absorb(&mut self, others: Box<dyn Any>);
    fn reload(&self, path: &Path, watch: &mut Watch, replacements: &mut Replacements) -> Result;
}

impl<F: Follower> Followers for Vec<F> {
    fn prune(&mut self) -> usize {
        self.retain(F::is_in_use);
        self.len()
    }

    fn absorb(&mut self, others: Box<dyn Any>) {
        self.extend(*others.downcast::<Self>().expect("an entry's key has its followers' type"));
    }

    fn reload(&self, path: &Path, watch: &mut Watch, replacements: &mut Replacements) -> Result {
        let data = F::read(path, watch)?;
        self.iter().for_each(|follower| follower.follow(&data, replacements));
        Ok(())
    }
}

/// Entries are reloaded in the order of their keys.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    is_composite: bool,
    /// Absolute, because the working folder may change.
    path: PathBuf,
    kind: TypeId,
}

struct Entry {
    watch: Watch,
    followers: Box<dyn Followers>,
    /// Why the latest edit did not load.
    error: Option<Error>,
}

#[derive(Default)]
struct Watched {
    entries: BTreeMap<Key, Entry>,
    /// How many more followers may be added before those that are out of use are dropped.
    room: usize,
    /// Counts the reloads that have succeeded.
    reloads: u64,
}

thread_local!(static WATCHED: RefCell<Watched> = RefCell::default());

impl Watched {
    /// Where both watch a file, this one's idea of it stays, since its followers may have missed an edit.
    fn join(&mut self, others: BTreeMap<Key, Entry>) {
        for (key, other) in others {
            match self.entries.get_mut(&key) {
                Some(entry) => entry.followers.absorb(other.followers),
                None => _ = self.entries.insert(key, other),
            }
        }
    }

    fn prune(&mut self) {
        self.room = 0;
        self.entries.retain(|_, entry| {
            let in_use = entry.followers.prune();
            self.room += in_use;
            in_use > 0
        });
    }
}

/// Keeps `follower` up to date with the file at the absolute `path`. `watch` has the files as they
/// were when it was read.
pub(super) fn add<F: Follower>(path: PathBuf, watch: Watch, follower: F) {
    WATCHED.with_borrow_mut(|watched| {
        match watched.room.checked_sub(1) {
            Some(room) => watched.room = room,
            None => watched.prune(),
        }
        let key = Key { is_composite: F::IS_COMPOSITE, path, kind: TypeId::of::<F>() };
        // Earlier loads that are still in use may have missed an edit, so their watch stays.
        if let Some(entry) = watched.entries.get_mut(&key)
            && let Some(earlier) = (&mut *entry.followers as &mut dyn Any).downcast_mut::<Vec<F>>()
            && earlier.iter().rev().any(F::is_in_use)
        {
            return earlier.push(follower);
        }
        let entry = Entry { watch, followers: Box::new(vec![follower]), error: None };
        watched.entries.insert(key, entry);
    });
}

/// Reads again every file that has changed, and gives its path or its error. After a broken edit the
/// last good version stays.
pub(crate) fn reload_changed(replacements: &mut Replacements) -> Vec<Result<PathBuf>> {
    // The entries are taken out, because reloading a model adds its textures.
    let mut entries = WATCHED.with_borrow_mut(|watched| {
        watched.prune();
        std::mem::take(&mut watched.entries)
    });
    let mut outcomes = Vec::new();
    let mut broken = HashSet::new();
    for (key, entry) in &mut entries {
        // A model would load without a texture that is broken, and so lose its last good version.
        let waits = key.is_composite && entry.watch.files().any(|file| broken.contains(file));
        if !waits && entry.watch.changed() {
            let mut watch = Watch::default();
            let outcome = entry.followers.reload(&key.path, &mut watch, replacements);
            entry.watch.merge(watch);
            entry.error = outcome.clone().err();
            outcomes.push(outcome.map(|()| key.path.clone()));
        }
        if entry.error.is_some() && !key.is_composite {
            broken.insert(key.path.as_path());
        }
    }
    WATCHED.with_borrow_mut(|watched| {
        let added = std::mem::replace(&mut watched.entries, entries);
        watched.join(added);
        watched.reloads += outcomes.iter().flatten().count() as u64;
    });
    outcomes
}

/// All that one thread was watching.
pub(super) struct Handover(BTreeMap<Key, Entry>);

/// Ends this thread's watching, for another thread to [`take_over`].
pub(super) fn hand_over() -> Handover {
    Handover(WATCHED.take().entries)
}

pub(super) fn take_over(Handover(entries): Handover) {
    WATCHED.with_borrow_mut(|watched| {
        watched.prune();
        watched.join(entries);
    });
}

/// A number that changes whenever something is reloaded on this thread, by whichever app.
pub(crate) fn reloads() -> u64 {
    WATCHED.with_borrow(|watched| watched.reloads)
}

/// The error of a file that is in use, and whose latest edit did not load.
pub(crate) fn first_error() -> Option<Error> {
    WATCHED.with_borrow(|watched| watched.entries.values().find_map(|entry| entry.error.clone()))
}

/// Takes the present state of these files for granted, because the engine itself has changed them.
pub(super) fn accept(real_paths: &HashSet<PathBuf>) {
    WATCHED.with_borrow_mut(|watched| {
        watched.entries.values_mut().for_each(|entry| entry.watch.accept(real_paths));
    });
}
