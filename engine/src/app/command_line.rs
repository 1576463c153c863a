//! The flags that any game can opt in to.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::options::Options;
use crate::error::{Error, Result};
use crate::frame::Frame;
use crate::limits;
use crate::render::{RenderScale, RenderSettings};
use crate::simd::SimdLevel;

/// A flag of the game's own, for [`Options::from_args_with`].
#[derive(Clone, Debug)]
pub struct Flag(Arg);

impl Flag {
    /// `--name PLACEHOLDER`, whose value must parse as a `T`.
    pub fn value<T: FromStr<Err: Display>>(
        name: &'static str,
        placeholder: &'static str,
        help: &'static str,
    ) -> Self {
        let check: fn(&str) -> Result<String> =
            |text| text.parse::<T>().map(|_| text.to_owned()).map_err(Error::new);
        Self(option(name, placeholder, help).value_parser(check))
    }

    /// `--name`, with no value.
    pub fn switch(name: &'static str, help: &'static str) -> Self {
        let flag = Arg::new(name).long(name).help(help);
        // It is stored as text, like every other flag of a game's.
        Self(flag.action(ArgAction::Set).num_args(0).default_missing_value("true"))
    }
}

impl Options {
    /// The options on the command line: `--headless`, `--frames`, `--screenshot`, `--replay` and
    /// the others that `--help` lists.
    ///
    /// It ends the process after `--help` and `--version`, and with status 2 after a bad flag. A
    /// recording that cannot be read is an error.
    pub fn from_args() -> Result<Self> {
        Self::from_args_with([])
    }

    /// Like [`Options::from_args`], with more flags, which [`Options::flag`] then reads. One with
    /// the name of an engine's flag replaces it, so a later engine's new flags break no game.
    ///
    /// ```no_run
    /// # use cubelet::prelude::*;
    /// let options = Options::from_args_with([Flag::value::<u32>("lives", "N", "Lives to spend")])?;
    /// let lives: u32 = options.flag("lives")?.unwrap_or(3);
    /// # Ok::<(), cubelet::Error>(())
    /// ```
    pub fn from_args_with(flags: impl IntoIterator<Item = Flag>) -> Result<Self> {
        let own = Vec::from_iter(flags.into_iter().map(|flag| flag.0));
        for (index, flag) in own.iter().enumerate() {
            let name = flag.get_id().as_str();
            if name.is_empty() || name.starts_with('-') || name.contains(['=', ' ']) {
                let rule = "give it without the dashes, and with no `=` or space";
                return Err(Error::new(format_args!("{name:?} cannot name a flag; {rule}")));
            }
            if name == "help" || is_among(&own[..index], name) {
                return Err(Error::new(format_args!("there already is a flag --{name}")));
            }
        }
        #[cfg(not(target_family = "wasm"))]
        let given = command(&own).get_matches();
        #[cfg(target_family = "wasm")]
        let given = command(&own)
            .no_binary_name(true)
            .try_get_matches_from(crate::page::flags())
            .map_err(Error::new)?;
        read(&given, &own).with_recorded()
    }
}

fn is_among(flags: &[Arg], name: &str) -> bool {
    flags.iter().any(|flag| flag.get_id() == name)
}

fn command(own: &[Arg]) -> Command {
    let built_in = built_in().into_iter().filter(|flag| !is_among(own, flag.get_id().as_str()));
    let engine = Command::new("cubelet").version(env!("CARGO_PKG_VERSION"));
    engine.disable_version_flag(true).args_override_self(true).args(own).args(built_in)
}

fn option(name: &'static str, placeholder: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(placeholder).help(help).allow_negative_numbers(true)
}

fn built_in() -> Vec<Arg> {
    let file = |name, help| option(name, "FILE", help).value_parser(value_parser!(PathBuf));
    let number = |name, help| option(name, "N", help).value_parser(value_parser!(u64));
    let switch = |name, help| Arg::new(name).long(name).help(help).action(ArgAction::SetTrue);
    vec![
        file("scene", "Show a scene (.json) or a model (.glb, .gltf, .obj)"),
        option("size", "WxH", "The frame's size in pixels [default: 1280x720]").value_parser(size),
        switch("fullscreen", "Start with the window covering its display"),
        switch("mute", "Open no sound device"),
        switch("inspect", "Open the inspector, which F12 closes and opens"),
        option(
            "render-scale",
            "SHARE",
            "Draw the world at this share of the frame's size [default: 1]",
        )
        .value_parser(within(RenderScale::SMALLEST..=1.0)),
        switch("crisp", "Scale the world up as squares, not smoothly"),
        switch("temporal", "Build each picture from earlier frames too"),
        option("target-rate", "FPS", "Move the render scale to hold this frame rate; 0 holds none")
            .value_parser(within(0.0..=1000.0)),
        switch("headless", "Use no window and no devices; every frame lasts 1/60 s"),
        number("skip", "First run N frames at once, without drawing them"),
        number("frames", "Stop after N frames; 0 draws once without advancing"),
        number("seed", "Seed the game's random numbers [default: 0]"),
        file("screenshot", "Write the last frame as a PNG or a JPEG"),
        file("depths", "Write the last frame's view depths as .npy or .pfm"),
        file("ids", "Write the last frame's entity ids as .npy or .pfm"),
        file("normals", "Write the last frame's normals as .npy or .pfm"),
        file("rgba", "Write the last frame with no background as .png or .npy"),
        file("stats", "Write frame times and counts as JSON"),
        file("trace", "Write when each system and each job ran, for Perfetto"),
        file("save-scene", "Write the world after the last frame as a scene"),
        file("audio", "Write all the sound as a WAV file"),
        file("record", "Write each frame's input, length and size"),
        file("replay", "Play a recording, and stop with its last frame"),
        number("threads", "Work on N threads [default: one for each core]")
            .value_parser(value_parser!(u64).range(1..=limits::THREADS)),
        option("simd", "LEVEL", "Use this SIMD level, such as baseline [default: the fastest]")
            .value_parser(SimdLevel::from_str),
        switch("no-backface-culling", "Draw triangles that face away"),
        switch("no-frustum-culling", "Do not skip entities outside the view"),
        switch("no-occlusion-culling", "Do not skip entities behind others"),
        switch("full-redraw", "Draw every tile in every frame"),
        switch("version", "Print the engine's version").action(ArgAction::Version),
    ]
}

fn size(text: &str) -> Result<(u32, u32)> {
    let sides = text.split_once(['x', 'X']);
    let sides = sides.and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    let (width, height) = sides.ok_or("expected a width and a height, such as 1280x720")?;
    Frame::check_size(width, height)?;
    Ok((width, height))
}

fn within(range: RangeInclusive<f32>) -> impl Fn(&str) -> Result<f32> + Clone {
    move |text| {
        let refusal =
            || format!("expected a number from {} to {}", range.start(), range.end()).into();
        text.parse().ok().filter(|number| range.contains(number)).ok_or_else(refusal)
    }
}

fn read(given: &ArgMatches, own: &[Arg]) -> Options {
    let engines = |name| (!is_among(own, name)).then_some(given);
    let file = |name| engines(name)?.get_one::<PathBuf>(name).cloned();
    let number = |name| engines(name)?.get_one::<u64>(name).copied();
    let float = |name| engines(name)?.get_one::<f32>(name).copied();
    let switch = |name| engines(name).is_some_and(|given| given.get_flag(name));
    let own_flag = |flag: &Arg| {
        let name = flag.get_id().as_str();
        Some((name.to_owned(), given.get_one::<String>(name)?.clone()))
    };
    let default = Options::default();
    Options {
        size: engines("size")
            .and_then(|given| given.get_one("size").copied())
            .unwrap_or(default.size),
        fullscreen: switch("fullscreen"),
        mute: switch("mute"),
        inspect: switch("inspect"),
        threads: number("threads").map(|threads| threads as usize),
        simd: engines("simd")
            .and_then(|given| given.get_one("simd").copied())
            .unwrap_or(default.simd),
        settings: RenderSettings {
            backface_culling: !switch("no-backface-culling"),
            frustum_culling: !switch("no-frustum-culling"),
            occlusion_culling: !switch("no-occlusion-culling"),
            full_redraw: switch("full-redraw"),
            ..default.settings
        },
        render_scale: RenderScale {
            scale: float("render-scale").unwrap_or(default.render_scale.scale),
            smooth: !switch("crisp"),
            temporal: switch("temporal"),
            target_rate: float("target-rate"),
        },
        seed: number("seed").unwrap_or(default.seed),
        flags: own.iter().filter_map(own_flag).collect(),
        scene: file("scene"),
        headless: switch("headless"),
        skip: number("skip").unwrap_or(default.skip),
        frames: number("frames"),
        screenshot: file("screenshot"),
        depths: file("depths"),
        ids: file("ids"),
        normals: file("normals"),
        rgba: file("rgba"),
        stats: file("stats"),
        trace: file("trace"),
        save_scene: file("save-scene"),
        audio: file("audio"),
        record: file("record"),
        replay: file("replay"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_games_flag_replaces_any_of_the_engines() {
        for name in built_in().iter().map(|flag| flag.get_id().to_string().leak() as &str) {
            let own = [Flag::value::<String>(name, "WORD", "The game's").0];
            let given = command(&own).get_matches_from(["game", &format!("--{name}"), "word"]);
            let flags = [(name.to_owned(), "word".to_owned())].into();
            assert_eq!(read(&given, &own), Options { flags, ..Options::default() });
        }
    }
}
