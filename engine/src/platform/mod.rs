//! What a game runs on: a desktop with a window and gamepads, a browser, or nothing at all.
//!
//! Each platform is a loop around [`runner::Runner::tick`], which it gives the time, the input and
//! a screen.

#[cfg(all(feature = "window", not(target_family = "wasm")))]
mod desktop;
#[cfg(feature = "window")]
mod events;
#[cfg(not(target_family = "wasm"))]
mod headless;
#[cfg(not(target_family = "wasm"))]
mod interrupt;
mod ladder;
#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(feature = "gamepad")]
mod pads;
mod resolution;
mod runner;
#[cfg(target_family = "wasm")]
mod web;

use crate::app::{App, Context};
use crate::error::Result;
#[cfg(not(target_family = "wasm"))]
use native as host;
#[cfg(target_family = "wasm")]
use web as host;

impl<S: 'static> App<S> {
    /// Runs the game as its [`Options`](crate::Options) say: in a window or a page unless they are
    /// headless, until it quits, its window is closed, Ctrl-C is pressed or the last frame is reached.
    /// Then it writes the files that they ask for. It does so after an error or a panic too.
    ///
    /// In a browser it returns at once and the game goes on, so make it the last line of `main`.
    /// Where no window can be opened it says why on standard error, runs headless for a few
    /// seconds, and writes the last frame to `cubelet.png`.
    ///
    /// # Panics
    /// If it is to open a window from any thread but the main one.
    pub fn launch(self) -> Result {
        host::launch(Box::new(self))
    }

    /// Like [`App::launch`], and calls `at_end` when the run is over, unless the game has failed. A
    /// phone can drop a hidden page without ending its run, so save with [`App::on_leave`].
    pub fn launch_then(mut self, at_end: impl FnOnce(&mut Self) -> Result + 'static) -> Result {
        self.at_end = Some(Box::new(at_end));
        self.launch()
    }

    /// Like [`App::launch`], but it keeps the app and always waits for the end. It may be called
    /// again, on this app or another, and then opens a new window. A browser cannot wait, so there
    /// it fails unless it is headless.
    ///
    /// # Panics
    /// If it is to open a window from any thread but the main one.
    pub fn run(&mut self) -> Result {
        host::run(self)
    }

    /// Adds a call that comes whenever the player may be gone for good: when a run ends in any way but
    /// by the game's own error or panic, and each time that a page is hidden. It is the place to save.
    ///
    /// A recording does not hold these calls, so they should leave the game as it is. An error from one
    /// is the run's, or a warning if the page is only hidden.
    ///
    /// ```no_run
    /// # use cubelet::prelude::*;
    /// let mut app = App::with_state(1200);
    /// app.on_leave(|ctx| cubelet::save_json("best.json", &ctx.state));
    /// app.launch()?;
    /// # Ok::<(), cubelet::Error>(())
    /// ```
    pub fn on_leave(&mut self, call: impl FnMut(&mut Context<S>) -> Result + 'static) -> &mut Self {
        self.on_leave.push(Box::new(call));
        self
    }
}
