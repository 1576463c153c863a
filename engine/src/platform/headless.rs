//! Runs with no window and no devices.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use super::run::Run;
use crate::app::App;
use crate::app::recording::Cue;
use crate::assets::file;
use crate::error::{Error, Result};

const FRAME_SECONDS: f32 = 1.0 / 60.0;
/// How long a run lasts that wanted a window and has no end of its own.
const STAND_IN: Duration = Duration::from_secs(3);
const STAND_IN_PICTURE: &str = "cubelet.png";
const BETWEEN_REPORTS: Duration = Duration::from_millis(500);

/// Steps as fast as it can, until the run is over or `patience` has passed.
pub(super) fn play<S: 'static>(
    app: &mut App<S>,
    run: &mut Run,
    patience: Option<Duration>,
) -> Result {
    let mut progress = Progress::new();
    loop {
        let mut live = Cue { seconds: FRAME_SECONDS, size: app.size(), input: Vec::new() };
        let seconds = run.cue(app, &mut live)?;
        app.step(seconds)?;
        let impatient = patience.is_some_and(|limit| progress.start.elapsed() > limit);
        if run.is_at_end() || app.is_quitting() || impatient {
            return Ok(());
        }
        progress.report(run);
    }
}

/// Takes the place of a window that could not be opened, so that a first run shows something on
/// any machine.
pub(super) fn stand_in<S: 'static>(app: &mut App<S>, run: &mut Run, reason: &Error) -> Result {
    let picture = run.screenshot.get_or_insert_with(|| STAND_IN_PICTURE.into());
    file::check_writable(picture)?;
    // Here and below, a closed pipe is no reason to stop.
    let _ = writeln!(io::stderr(), "{reason}; running headless to draw {}", picture.display());
    let start = Instant::now();
    play(app, run, run.length.is_none().then_some(STAND_IN))?;
    let (frames, (width, height)) = (run.frames_begun, app.size());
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
        let next_report = io::stderr().is_terminal().then(|| start + BETWEEN_REPORTS);
        Self { start, next_report, longest_line: 0 }
    }

    fn report(&mut self, run: &Run) {
        if self.next_report.is_none_or(|due| Instant::now() < due) {
            return;
        }
        self.next_report = Some(Instant::now() + BETWEEN_REPORTS);
        let done = run.frames_begun;
        let rate = done as f64 / self.start.elapsed().as_secs_f64();
        self.show(&match run.length {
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
