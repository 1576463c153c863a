//! The benchmark's command line.

use std::path::PathBuf;

use clap::{Arg, ArgAction, Command, value_parser};
use cubelet::prelude::*;
use cubelet::{Result, SimdLevel};
use cubelet_tests::Dice;

use crate::{contrasts, games, workloads};

/// What to run, and what to show.
pub struct Request {
    /// The workloads, contrasts and games to run.
    pub names: Vec<&'static str>,
    pub mesa: bool,
    pub predictions: bool,
    /// A game's trace to predict from, in place of any workload.
    pub trace: Option<PathBuf>,
    pub stages: bool,
    pub pictures: Option<PathBuf>,
    pub settings: Settings,
}

/// How the engine is run.
#[derive(Clone, Copy)]
pub struct Settings {
    pub threads: Option<usize>,
    pub simd: SimdLevel,
    pub frames: u32,
    pub seed: u64,
}

impl Request {
    /// Ends the process on a bad flag, and on `--help`.
    pub fn from_args() -> Self {
        let known =
            workloads::ALL.iter().map(|it| it.name).chain(contrasts::all().map(|it| it.name));
        let known = Vec::from_iter(known.chain(games::ALL.iter().map(|it| it.name)));
        let mut command = command().after_help(format!("Names: {}", known.join(", ")));
        let given = command.get_matches_mut();

        let mut names = Vec::new();
        for filter in given.get_many::<String>("name").into_iter().flatten() {
            let whole = known.contains(&filter.as_str());
            let picks = |name: &&str| if whole { name == filter } else { name.contains(filter) };
            if !known.iter().any(picks) {
                let cause = format!("no name has {filter:?} in it; they are {}", known.join(", "));
                command.error(clap::error::ErrorKind::InvalidValue, cause).exit();
            }
            names.extend(known.iter().copied().filter(picks));
        }
        // Only `cargo bench` passes `--bench`; `cargo test --all-targets` must not take minutes.
        if names.is_empty() && given.get_flag("bench") {
            names = known;
        }
        let settings = Settings {
            threads: given.get_one("threads").copied(),
            simd: given.get_one("simd").copied().unwrap_or_default(),
            frames: given.get_one("frames").copied().unwrap_or(60),
            seed: given.get_one("seed").copied().unwrap_or(1),
        };
        let (mesa, stages) = (!given.get_flag("no-mesa"), given.get_flag("stages"));
        let [pictures, trace] = ["pictures", "predict"].map(|name| given.get_one(name).cloned());
        let predictions = !given.get_flag("no-predictions");
        Self { names, mesa, predictions, trace, stages, pictures, settings }
    }
}

fn command() -> Command {
    let switch = |name| Arg::new(name).long(name).action(ArgAction::SetTrue);
    let flag = |name, value| Arg::new(name).long(name).value_name(value);
    let name = Arg::new("name").value_name("NAME").action(ArgAction::Append);
    Command::new("speed").bin_name("cargo bench --bench speed --").args([
        name.help("A name, or a part of several [default: all]"),
        switch("no-mesa").help("Time only the engine"),
        switch("no-predictions").help("Leave out the predictions for more cores"),
        flag("predict", "FILE")
            .value_parser(value_parser!(PathBuf))
            .help("Only predict, from what a game wrote with --threads 1 --trace FILE"),
        switch("stages").help("Show the time of each system and pipeline stage"),
        flag("threads", "N")
            .value_parser(value_parser!(usize))
            .help("The engine's threads; llvmpipe keeps every core [default: every core]"),
        flag("simd", "LEVEL")
            .value_parser(str::parse::<SimdLevel>)
            .help("The engine's SIMD level [default: the fastest]"),
        flag("frames", "N")
            .value_parser(value_parser!(u32).range(1..=1_000_000))
            .help("Frames in a run, of which five are timed [default: 60]"),
        flag("seed", "N").value_parser(value_parser!(u64)).help("Makes other scenes [default: 1]"),
        flag("pictures", "DIR")
            .value_parser(value_parser!(PathBuf))
            .help("Write each last frame to this folder"),
        switch("bench").hide(true),
    ])
}

impl Settings {
    pub fn dice(&self) -> Dice {
        Dice::new(self.seed)
    }

    pub fn app(&self, size: (u32, u32)) -> Result<App> {
        App::with_options((), self.options(size))
    }

    /// For what stands still, which would otherwise be drawn once and cost nothing in the timed frames.
    pub fn redrawn_app(&self, size: (u32, u32)) -> Result<App> {
        let mut app = self.app(size)?;
        app.settings.full_redraw = true;
        Ok(app)
    }

    pub fn options(&self, size: (u32, u32)) -> Options {
        let mut options = Options::default();
        (options.size, options.threads, options.simd) = (size, self.threads, self.simd);
        options
    }
}
