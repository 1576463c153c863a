//! The window, gamepads and the headless run.

#[cfg(feature = "window")]
mod events;
mod headless;
mod interrupt;
#[cfg(feature = "gamepad")]
mod pads;
mod run;
#[cfg(feature = "window")]
mod screen;
#[cfg(feature = "window")]
mod window;

use crate::app::App;
use crate::error::Result;
use run::Run;

impl<S: 'static> App<S> {
    /// Runs the game as its [`Options`](crate::Options) say: in a window unless they are headless,
    /// until it quits, its window is closed, Ctrl-C is pressed or the last frame is reached. Then
    /// it writes the files that they ask for.
    ///
    /// Where no window can be opened it says why on standard error, runs headless for a few
    /// seconds, and writes the last frame to `cubelet.png`.
    ///
    /// # Panics
    /// If it is to open a window from any thread but the main one.
    pub fn run(&mut self) -> Result {
        let mut run = Run::begin(self)?;
        if self.options().headless {
            headless::play(self, &mut run, None)?;
        } else {
            self.play_in_window(&mut run)?;
        }
        run.finish(self)
    }

    #[cfg(feature = "window")]
    fn play_in_window(&mut self, run: &mut Run) -> Result {
        match screen::connect() {
            Ok(display) => window::play(self, run, display),
            Err(reason) => headless::stand_in(self, run, &reason),
        }
    }

    #[cfg(not(feature = "window"))]
    fn play_in_window(&mut self, run: &mut Run) -> Result {
        headless::stand_in(self, run, &"built without the `window` feature".into())
    }
}
