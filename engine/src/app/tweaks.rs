//! Numbers that the inspector can slide.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

#[derive(Default)]
pub(crate) struct Tweaks {
    /// Those that have been slid.
    values: BTreeMap<String, f32>,
    /// What the game gave as each one's default. It is behind a lock, because they are read on any thread.
    defaults: Mutex<BTreeMap<String, f32>>,
}

impl Tweaks {
    pub(super) fn get(&self, name: &str, default: f32) -> f32 {
        self.values.get(name).copied().unwrap_or(default)
    }

    pub fn set(&mut self, name: String, value: f32) {
        self.values.insert(name, value);
    }

    /// Gives a number its slider.
    pub(super) fn note(&self, name: &str, default: f32) {
        let mut defaults = self.defaults.lock().unwrap_or_else(PoisonError::into_inner);
        match defaults.get_mut(name) {
            Some(known) => *known = default,
            None => _ = defaults.insert(name.to_owned(), default),
        }
    }

    /// Each name that has been noted, and its value.
    #[cfg(feature = "inspector")]
    pub(super) fn asked_for(&self) -> Vec<(String, f32)> {
        let defaults = self.defaults.lock().unwrap_or_else(PoisonError::into_inner);
        defaults.iter().map(|(name, &default)| (name.clone(), self.get(name, default))).collect()
    }
}
