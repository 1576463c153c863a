//! Keeping the engine's destructors out of a game's build.

use std::borrow::BorrowMut;
use std::ops::{Deref, DerefMut};

/// A value on the heap, whose destructor is found at run time.
///
/// Rust compiles the destructor of a type, and of every type inside it, again in each crate that drops one. For
/// the engine's larger parts, that would be half the work of rebuilding a small game.
pub(crate) struct Opaque<T>(Box<dyn BorrowMut<T>>);

impl<T: 'static> Opaque<T> {
    /// The destructor is compiled wherever this is, so call it from code that is not generic.
    pub fn new(value: T) -> Self {
        Self(Box::new(value))
    }
}

impl<T: Default + 'static> Default for Opaque<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> Deref for Opaque<T> {
    type Target = T;

    fn deref(&self) -> &T {
        (*self.0).borrow()
    }
}

impl<T> DerefMut for Opaque<T> {
    fn deref_mut(&mut self) -> &mut T {
        (*self.0).borrow_mut()
    }
}
