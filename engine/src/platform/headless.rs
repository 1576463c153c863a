//! Runs with no window and no devices.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use super::interrupt::Interrupt;
use super::runner::{HEADLESS_FRAME, Runner};
use crate::app::AnyApp;
use crate::assets::file;
use crate::clock::Instant;
use crate::error::{Error, Result};

/// How long a run lasts that wanted a window and has no end of its own.
const FALLBACK_LENGTH: Duration = Duration::from_secs(3);
const FALLBACK_PICTURE: &str = "cubelet.png";
const REPORT_INTERVAL: Duration = Duration::from_millis(500);

/// Steps as fast as it can, until the run is over or `timeout` has passed.
pub(super) fn play(app: &mut dyn AnyApp, runner: &mut Runner, timeout: Option<Duration>) -> Result {
    let mut progress = Progress::new();
    while !runner.tick(app, HEADLESS_FRAME, None)?
        && !Interrupt::came()
        && timeout.is_none_or(|timeout| progress.start.elapsed() <= timeout)
    {
        progress.report(runner);
    }
    Ok(())
}

/// Runs instead of a window that could not be opened, so that a first run shows something on any
/// machine.
pub(super) fn play_as_fallback(
    app: &mut dyn AnyApp,
    runner: &mut Runner,
    reason: &Error,
) -> Result {
    let picture = runner.screenshot.get_or_insert_with(|| FALLBACK_PICTURE.into());
    file::check_writable(picture)?;
    // Here and below, a closed pipe is no reason to stop.
    let _ = writeln!(io::stderr(), "{reason}; running headless to draw {}", picture.display());
    let start = Instant::now();
    play(app, runner, runner.length.is_none().then_some(FALLBACK_LENGTH))?;
    let (frames, (width, height)) = (runner.frames_done, app.size());
    let rate = frames as f64 / start.elapsed().as_secs_f64();
    let _ = writeln!(io::stdout(), "{rate:.1} frames a second ({frames} of {width}x{height})");
    Ok(())
}

/// One line on a terminal that is written over as a long run goes on, and erased at its end.
struct Progress {
    start: Instant,
    /// Never, if standard error is no terminal.
    next_report: Option<Instant>,
    longest_line: usize,
}

impl Progress {
    fn new() -> Self {
        let start = Instant::now();
        let next_report = io::stderr().is_terminal().then(|| start + REPORT_INTERVAL);
        Self { start, next_report, longest_line: 0 }
    }

    fn report(&mut self, runner: &Runner) {
        if self.next_report.is_none_or(|due| Instant::now() < due) {
            return;
        }
        self.next_report = Some(Instant::now() + REPORT_INTERVAL);
        let done = runner.frames_done;
        let rate = done as f64 / self.start.elapsed().as_secs_f64();
        self.show(&match runner.length {
            Some(all) => format!("frame {done} of {all}, {:.0} s left", (all - done) as f64 / rate),
            None => format!("frame {done}, {rate:.1} a second; Ctrl-C ends the run"),
        });
    }

    fn show(&mut self, line: &str) {
        self.longest_line = self.longest_line.max(line.len());
        let _ = write!(io::stderr(), "{line:0$}\r", self.longest_line);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.longest_line > 0 {
            self.show("");
        }
    }
}
