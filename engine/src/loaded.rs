//! Data that may have come from a file, and may get a newer version when that file is edited.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// One version of some data. It never changes, and [`Loaded::latest`] leads to the newest.
pub(crate) struct Loaded<T> {
    data: Arc<T>,
    origin: Option<Arc<Origin<T>>>,
}

/// What all versions and clones of one load share.
pub(crate) struct Origin<T> {
    /// Absolute, because the working folder may change.
    path: PathBuf,
    latest: Mutex<Arc<T>>,
}

impl<T> Origin<T> {
    /// Makes `data` the newest version, and returns the one that was.
    pub fn replace(&self, data: Arc<T>) -> Arc<T> {
        std::mem::replace(&mut self.latest.lock().unwrap_or_else(PoisonError::into_inner), data)
    }

    pub fn latest(&self) -> Arc<T> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl<T> Loaded<T> {
    pub fn in_memory(data: impl Into<Arc<T>>) -> Self {
        Self { data: data.into(), origin: None }
    }

    pub fn from_file(data: Arc<T>, path: PathBuf) -> Self {
        let origin = Origin { path, latest: Mutex::new(data.clone()) };
        Self { data, origin: Some(Arc::new(origin)) }
    }

    pub fn latest_of(origin: Arc<Origin<T>>) -> Self {
        Self { data: origin.latest(), origin: Some(origin) }
    }

    pub fn data(&self) -> &Arc<T> {
        &self.data
    }

    /// The absolute path of its file.
    pub fn source(&self) -> Option<&Path> {
        Some(&self.origin.as_ref()?.path)
    }

    /// It lives for as long as any version or clone of this load does.
    pub fn origin(&self) -> Weak<Origin<T>> {
        self.origin.as_ref().map_or_else(Weak::new, Arc::downgrade)
    }

    /// The newest version, unless it is this one.
    pub fn newer(&self) -> Option<Self> {
        let data = self.origin.as_ref()?.latest();
        (!Arc::ptr_eq(&data, &self.data)).then(|| Self { data, origin: self.origin.clone() })
    }

    pub fn latest(&self) -> Self {
        self.newer().unwrap_or_else(|| self.clone())
    }

    /// The same for all versions and clones of one load, and for no other that is alive.
    pub fn identity(&self) -> usize {
        match &self.origin {
            Some(origin) => Arc::as_ptr(origin).addr(),
            None => Arc::as_ptr(&self.data).addr(),
        }
    }
}

impl<T> Clone for Loaded<T> {
    fn clone(&self) -> Self {
        Self { data: self.data.clone(), origin: self.origin.clone() }
    }
}

impl<T> Deref for Loaded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.data
    }
}
