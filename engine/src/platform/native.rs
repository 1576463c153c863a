//! A run in a process of its own, which can wait for the game to end.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

#[cfg(feature = "window")]
use super::desktop;
use super::headless;
use super::interrupt::Interrupt;
use super::runner::{self, Runner};
use crate::app::AnyApp;
use crate::assets::file::Disk;
use crate::error::{Result, warn};

pub(super) fn run(app: &mut dyn AnyApp) -> Result {
    let mut runner = Runner::start(app, &Disk)?;
    // A user's test has nothing to write, and Ctrl-C should still end all of it.
    let is_test = app.options().headless && runner::outputs(app.options()).next().is_none();
    let _listening = (!is_test).then(Interrupt::listen);
    match catch_unwind(AssertUnwindSafe(|| play(app, &mut runner))) {
        Ok(outcome) => runner.finish(app, outcome),
        Err(panic) => {
            runner.write_files(app).unwrap_or_else(warn);
            resume_unwind(panic)
        }
    }
}

pub(super) fn launch(mut app: Box<dyn AnyApp>) -> Result {
    run(&mut *app)
}

fn play(app: &mut dyn AnyApp, runner: &mut Runner) -> Result {
    if runner.skip(app, Interrupt::came)? {
        return Ok(());
    }
    if app.options().headless {
        return headless::play(app, runner, None);
    }
    #[cfg(feature = "window")]
    let reason = match desktop::Connection::open() {
        Ok(connection) => return desktop::play(app, runner, connection),
        Err(reason) => reason,
    };
    #[cfg(not(feature = "window"))]
    let reason = "built without the `window` feature".into();
    headless::play_as_fallback(app, runner, &reason)
}
