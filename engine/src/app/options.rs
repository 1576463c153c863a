//! How a game is run.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::render::{RenderScale, RenderSettings};
use crate::simd::SimdLevel;

/// How a game is run. [`Options::from_args`] fills them from the command line.
///
/// The fields from `scene` on are for [`App::run`](crate::App::run), and
/// [`App::step`](crate::App::step) does not act on them.
///
/// ```
/// # use cubelet::prelude::*;
/// let mut options = Options::default();
/// options.size = (320, 180);
/// let app = App::with_options((), options)?;
/// # Ok::<(), cubelet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The frame's width and height in pixels, by default 1280 by 720.
    pub size: (u32, u32),
    /// Starts with [`WindowSettings::fullscreen`](crate::WindowSettings::fullscreen) on.
    pub fullscreen: bool,
    /// Opens no sound device. Voices play all the same, unheard.
    pub mute: bool,
    /// Starts with the inspector open, and lets F12 close and open it. It needs the Cargo feature `inspector`.
    pub inspect: bool,
    /// How many threads work on a frame. The default, `None`, is one for each core.
    pub threads: Option<usize>,
    /// The default is the fastest level.
    pub simd: SimdLevel,
    /// The renderer's switches at the start.
    pub settings: RenderSettings,
    /// The render scale at the start.
    pub render_scale: RenderScale,
    /// For the game to seed its random numbers with; a recording keeps it. The default is 0.
    pub seed: u64,
    /// The game's own [`Flag`](crate::Flag)s that were given, by name; a recording keeps them.
    pub flags: BTreeMap<String, String>,
    /// A scene or model file to show.
    pub scene: Option<PathBuf>,
    /// Runs with no window and no devices, as fast as it can, and every frame lasts 1/60 s.
    pub headless: bool,
    /// Runs this many frames first, at once and without drawing them. `frames` counts those that follow.
    pub skip: u64,
    /// Stops after this many frames. With 0, one frame is drawn in which no time passes.
    pub frames: Option<u64>,
    /// Where to write the last frame, as [`Frame::save`](crate::Frame::save) does.
    pub screenshot: Option<PathBuf>,
    /// Where to write the last frame's depths, as [`FrameData`](crate::FrameData) does.
    pub depths: Option<PathBuf>,
    /// The same for its entities' ids.
    pub ids: Option<PathBuf>,
    /// The same for its normals.
    pub normals: Option<PathBuf>,
    /// The same for its colours, on a transparent background.
    pub rgba: Option<PathBuf>,
    /// Where to write statistics, as JSON.
    pub stats: Option<PathBuf>,
    /// Where to write when each system and each job ran, in Chrome's trace format.
    pub trace: Option<PathBuf>,
    /// Where to write the world after the last frame, as a scene.
    pub save_scene: Option<PathBuf>,
    /// Where to write all the sound that is mixed, as a WAV file.
    pub audio: Option<PathBuf>,
    /// Where to write each frame's input, length and size.
    pub record: Option<PathBuf>,
    /// A recording whose frames are played. [`Options::replaying`] takes its options too.
    pub replay: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            size: (1280, 720),
            fullscreen: false,
            mute: false,
            inspect: false,
            threads: None,
            simd: SimdLevel::default(),
            settings: RenderSettings::default(),
            render_scale: RenderScale::default(),
            seed: 0,
            flags: BTreeMap::new(),
            scene: None,
            headless: false,
            skip: 0,
            frames: None,
            screenshot: None,
            depths: None,
            ids: None,
            normals: None,
            rgba: None,
            stats: None,
            trace: None,
            save_scene: None,
            audio: None,
            record: None,
            replay: None,
        }
    }
}

impl Options {
    /// The value of one of the game's own flags, if it was given. A switch reads as `true`.
    pub fn flag<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let parse = |text: &String| {
            text.parse().map_err(|cause| Error::new(format_args!("--{name} {text:?}: {cause}")))
        };
        self.flags.get(name).map(parse).transpose()
    }
}
