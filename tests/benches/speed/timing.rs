//! Timing the engine's whole frame: every system, and the drawing up to finished pixels.

use std::fmt;
use std::time::{Duration, Instant};

use cubelet::Result;
use cubelet::prelude::*;

use crate::scene::{FRAME_TIME, Orbit};

/// Each timed frame is the best of this many.
pub const RUNS: usize = 3;
/// Frames that follow a camera cut, and tell what a steady one costs in the new view.
const AFTER_CUT: usize = 4;

/// The five frames that are timed, counted from 1. The first third of a run warms up.
pub fn timed_frames(frames: u32) -> [u32; 5] {
    [2, 3, 4, 5, 6].map(|sixths| (frames * sixths).div_ceil(6))
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

pub fn mean(values: impl IntoIterator<Item = f64, IntoIter: ExactSizeIterator>) -> f64 {
    let values = values.into_iter();
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// A measured figure, which prints with no more digits than a second run would repeat.
pub struct TwoDigits(pub f64);

impl fmt::Display for TwoDigits {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rounded: f64 = format!("{:.1e}", self.0).parse().map_err(|_| fmt::Error)?;
        let decimals = (1.0 - rounded.log10().floor()).clamp(0.0, 3.0) as usize;
        write!(out, "{rounded:.decimals$}")
    }
}

/// The best that runs of one scene have done so far.
#[derive(Default)]
pub struct Record {
    best: [Option<Lap>; 5],
    /// The best milliseconds of each frame that follows the warm-up.
    every_frame: Vec<f64>,
    /// The same for a camera cut and the frames after it.
    from_cut: Vec<f64>,
    /// Of the last frame.
    pub counts: Counts,
    pub picture: Frame,
}

/// One timed frame.
struct Lap {
    time: Duration,
    parts: Vec<(String, Duration)>,
}

impl Record {
    pub fn run<S: 'static>(&mut self, mut app: App<S>, frames: u32) -> Result {
        self.time_frames(&mut app, frames)
    }

    /// Like [`Record::run`], for a [spawned scene](crate::scene::Scene::spawn), and then cuts to
    /// another view.
    pub fn run_and_cut(&mut self, mut app: App, frames: u32) -> Result {
        self.time_frames(&mut app, frames)?;
        Orbit::cut(&mut app)?;
        for index in 0..=AFTER_CUT {
            keep_best(&mut self.from_cut, index, time_frame(&mut app)?);
        }
        Ok(())
    }

    fn time_frames<S: 'static>(&mut self, app: &mut App<S>, frames: u32) -> Result {
        for frame in 1..=frames {
            let time = time_frame(app)?;
            if let Some(index) = frame.checked_sub(timed_frames(frames)[0]) {
                keep_best(&mut self.every_frame, index as usize, time);
            }
            for (best, timed) in self.best.iter_mut().zip(timed_frames(frames)) {
                if timed == frame && best.as_ref().is_none_or(|best| time < best.time) {
                    *best = Some(Lap { time, parts: parts(app) });
                }
            }
        }
        (self.counts, self.picture) = (app.counts(), app.frame().clone());
        Ok(())
    }

    /// Milliseconds a frame.
    pub fn time(&self) -> f64 {
        self.mean_of(|lap| lap.time)
    }

    /// The milliseconds of the slowest frame after the warm-up.
    pub fn slowest(&self) -> f64 {
        self.every_frame.iter().copied().fold(0.0, f64::max)
    }

    /// How many times as long the frame of a camera cut took as those after it.
    pub fn cut(&self) -> f64 {
        self.from_cut[0] / mean(self.from_cut[1..].iter().copied())
    }

    /// The milliseconds of each system, then of each stage of the pipeline.
    pub fn parts(&self) -> impl Iterator<Item = (&str, f64)> {
        let parts = self.best[0].iter().flat_map(|lap| &lap.parts).enumerate();
        parts.map(|(index, (name, _))| (name.as_str(), self.mean_of(|lap| lap.parts[index].1)))
    }

    /// The percentage of the entities inside the frustum that occlusion culling dropped.
    pub fn hidden(&self) -> f64 {
        let Counts { drawn, occlusion_culled, .. } = self.counts;
        100.0 * occlusion_culled as f64 / (drawn + occlusion_culled).max(1) as f64
    }

    fn mean_of(&self, time: impl Fn(&Lap) -> Duration) -> f64 {
        mean(self.best.iter().map(|lap| lap.as_ref().map(&time).map_or(f64::NAN, milliseconds)))
    }
}

fn time_frame<S: 'static>(app: &mut App<S>) -> Result<Duration> {
    let start = Instant::now();
    app.step(FRAME_TIME)?;
    Ok(start.elapsed())
}

/// The first run fills `best`, and later ones may lower it.
fn keep_best(best: &mut Vec<f64>, index: usize, time: Duration) {
    best.resize(best.len().max(index + 1), f64::INFINITY);
    best[index] = best[index].min(milliseconds(time));
}

fn parts<S: 'static>(app: &App<S>) -> Vec<(String, Duration)> {
    let short = |path: &str| path.trim_start_matches("cubelet::app::built_in::").to_owned();
    let systems = app.system_times().map(|(_, name, time)| (short(name), time));
    systems
        .chain(app.pipeline_times().map(|(name, time)| (format!("pipeline: {name}"), time)))
        .collect()
}
