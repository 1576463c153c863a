//! How much faster more workers would be, predicted from traces of one.

use std::collections::BTreeMap;
use std::path::Path;

use cubelet::prelude::*;
use cubelet::{Error, Result};
use cubelet_tests::{Trace, TracedFrame};

use crate::options::Settings;
use crate::timing::{RUNS, Record, TwoDigits, mean, timed_frames};
use crate::workloads::Workload;

pub const COLUMNS: [&str; 5] = ["1 worker, ms", "16, predicted", "8", "4", "2"];
const WORKERS: [usize; 4] = [16, 8, 4, 2];

/// A row of [`COLUMNS`], followed by what two workers really gain.
pub fn of_workload(workload: &Workload, settings: &Settings) -> Result<String> {
    let (scene, folder) = ((workload.build)(&mut settings.dice()), tempfile::tempdir()?);
    let path = folder.path().join("trace.json");
    let mut options = Settings { threads: Some(1), ..*settings }.options(scene.size);
    (options.headless, options.frames) = (true, Some(settings.frames.into()));
    options.trace = Some(path.clone());

    let (mut runs, mut two) = (Vec::new(), Record::default());
    for _ in 0..RUNS {
        scene.spawn_in(App::with_options((), options.clone())?)?.0.run()?;
        runs.push(timed(&read(&path)?, settings.frames));
        two.run(scene.spawn(&Settings { threads: Some(2), ..*settings })?.0, settings.frames)?;
    }
    let best = |index| {
        let tries = runs.iter().map(|run: &Vec<TracedFrame>| &run[index]);
        tries.min_by(|a: &&TracedFrame, b| a.predict(1).total_cmp(&b.predict(1))).cloned()
    };
    let frames = Vec::from_iter((0..runs[0].len()).filter_map(best));
    let measured = TwoDigits(predict(&frames, 1) / two.time());
    Ok(format!("{} {measured}x |", row(workload.name, &frames)))
}

/// A row of [`COLUMNS`] for a game's own trace, whose first third warms up.
pub fn of_trace(path: &Path) -> Result<String> {
    let frames = read(path)?;
    Ok(row(&path.display().to_string(), &frames[frames.len() / 3..]))
}

fn read(path: &Path) -> Result<Vec<TracedFrame>> {
    match Trace::read(path)? {
        Trace { threads: 1, frames } if !frames.is_empty() => Ok(frames),
        _ => Err(Error::new("a prediction needs frames from --threads 1").at(path.display())),
    }
}

/// The frames that are timed. They are counted from the end, since a long trace loses its start.
fn timed(kept: &[TracedFrame], frames: u32) -> Vec<TracedFrame> {
    let from_end = timed_frames(frames).map(|frame| (frames - frame) as usize);
    from_end.iter().map(|&back| kept[kept.len().saturating_sub(back + 1)].clone()).collect()
}

fn predict(frames: &[TracedFrame], workers: usize) -> f64 {
    mean(frames.iter().map(|frame| frame.predict(workers)))
}

fn row(name: &str, frames: &[TracedFrame]) -> String {
    let one = predict(frames, 1);
    let gains = WORKERS.map(|workers| format!(" {}x |", TwoDigits(one / predict(frames, workers))));
    format!("| `{name}` | {} | {} |{}", ceiling(frames, 8), TwoDigits(one), gains.concat())
}

/// Where workers wait longest, and for what share of a frame.
fn ceiling(frames: &[TracedFrame], workers: usize) -> String {
    let mut waits = BTreeMap::<_, f64>::new();
    for phase in frames.iter().flat_map(|frame| &frame.phases) {
        let wait = phase.predict(workers) - phase.time / workers as f64;
        *waits.entry((&phase.name, phase.jobs.is_empty())).or_default() += wait;
    }
    let longest = waits.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
    longest.map_or(String::new(), |((name, is_serial), wait)| {
        let kind = if is_serial { "serial parts" } else { "uneven jobs" };
        let share = 100.0 * wait / frames.len() as f64 / predict(frames, workers);
        format!("{kind} of `{}`, {share:.0}%", name.rsplit("::").next().unwrap_or(name))
    })
}
