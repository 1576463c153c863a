//! Starting a run in a page, and telling the page how it went.

use crate::app::App;
use crate::assets::file::Disk;
use crate::error::Result;
use crate::page;
use crate::platform::runner::{HEADLESS_FRAME, Runner};

pub(in crate::platform) fn run<S: 'static>(app: &mut App<S>) -> Result {
    if !app.options().headless {
        let cause = "App::run cannot wait in a browser; call App::launch in its place";
        return report(Err(cause.into()));
    }
    let mut runner = Runner::start(app, &Disk)?;
    let mut ticks = std::iter::repeat_with(|| runner.tick(app, HEADLESS_FRAME, None));
    let outcome = ticks.find(|is_last| *is_last != Ok(false)).transpose().map(drop);
    report(runner.finish(app, outcome))
}

pub(in crate::platform) fn launch<S: 'static>(mut app: App<S>) -> Result {
    if app.options().headless {
        return run(&mut app);
    }
    #[cfg(feature = "window")]
    let started = Runner::start(&mut app, &Disk).and_then(|runner| {
        let finish = |mut app, mut runner: Runner, outcome| {
            _ = report(runner.finish(&mut app, outcome));
        };
        super::event_loop::spawn(app, runner, Box::new(finish))
    });
    #[cfg(not(feature = "window"))]
    let started: Result = Err("built without the `window` feature".into());
    started.map(|()| page::show("running", "")).or_else(|error| report(Err(error)))
}

fn report(outcome: Result) -> Result {
    match &outcome {
        Ok(()) => page::show("ended", "The game has ended. Reload the page to play again."),
        Err(error) => page::show("failed", &error.to_string()),
    }
    outcome
}
