//! Starting a run in a page, and telling the page how it went.

use crate::app::AnyApp;
use crate::assets::file::Disk;
use crate::error::Result;
use crate::page;
use crate::platform::runner::{HEADLESS_FRAME, Runner};

pub(in crate::platform) fn run(app: &mut dyn AnyApp) -> Result {
    if !app.options().headless {
        let cause = "App::run cannot wait in a browser; call App::launch in its place";
        return report(Err(cause.into()));
    }
    let mut runner = Runner::start(app, &Disk)?;
    let skipped = runner.skip(app, || false);
    let ticks = std::iter::repeat_with(|| runner.tick(app, HEADLESS_FRAME, None));
    let mut ticks = std::iter::once(skipped).chain(ticks);
    let outcome = ticks.find(|is_last| *is_last != Ok(false)).transpose().map(drop);
    report(runner.finish(app, outcome))
}

pub(in crate::platform) fn launch(mut app: Box<dyn AnyApp>) -> Result {
    if app.options().headless {
        return run(&mut *app);
    }
    #[cfg(feature = "window")]
    let started = Runner::start(&mut *app, &Disk).and_then(|mut runner| {
        // A game that has quit meanwhile ends with the page's first frame.
        runner.skip(&mut *app, || false)?;
        let finish = |mut app: Box<dyn AnyApp>, mut runner: Runner, outcome| {
            _ = report(runner.finish(&mut *app, outcome));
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
