//! Recordings: a line of JSON for the options, then one for each frame.
//!
//! A frame's line is written before the frame runs, so a recording holds the frame that crashed.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::options::Options;
use crate::assets::file;
use crate::error::{Error, Result};
use crate::frame::Frame;
use crate::input::InputEvent;
use crate::render::{AutomaticScale, RenderScale};

const VERSION: u64 = 1;

/// The options that decide what a run shows. Threads and the SIMD level do not.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    version: u64,
    seed: u64,
    size: (u32, u32),
    scene: Option<PathBuf>,
    backface_culling: bool,
    frustum_culling: bool,
    occlusion_culling: bool,
    flags: BTreeMap<String, String>,
    /// A menu can show it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    fullscreen: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    render_scale: Option<RenderScale>,
}

/// All that one frame takes from outside the game.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FrameInput {
    pub seconds: f32,
    pub size: (u32, u32),
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub input: Vec<InputEvent>,
    /// Only while it follows a target frame rate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub render_scale: Option<f32>,
    /// Only while a window has chosen one by itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub automatic_scale: Option<AutomaticScale>,
    /// How far each scene that is being read in the background has got.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub loading: Vec<f32>,
    /// The tweaks that the inspector has moved since the last frame.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tweaks: BTreeMap<String, f32>,
    /// The edits that it has made to the level since then.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<serde_json::Value>,
}

pub(crate) struct Recorder {
    path: PathBuf,
    file: Box<dyn Write>,
    line: Vec<u8>,
}

impl Recorder {
    pub fn create(path: &Path, options: &Options) -> Result<Self> {
        let header = Header {
            version: VERSION,
            seed: options.seed,
            size: options.size,
            scene: options.scene.clone(),
            backface_culling: options.settings.backface_culling,
            frustum_culling: options.settings.frustum_culling,
            occlusion_culling: options.settings.occlusion_culling,
            flags: options.flags.clone(),
            fullscreen: options.fullscreen,
            render_scale: Some(options.render_scale).filter(|&it| it != RenderScale::default()),
        };
        file::replace(path, |out| write_line(out, &header))?;
        let file =
            file::open_to_append(path).map_err(|cause| Error::new(cause).at(path.display()))?;
        Ok(Self { path: path.to_owned(), file, line: Vec::new() })
    }

    /// Hands the line to the system at once and in one piece, where no crash can lose it.
    pub fn append(&mut self, frame: &FrameInput) -> Result {
        self.line.clear();
        write_line(&mut self.line, frame)?;
        self.file.write_all(&self.line).map_err(|cause| Error::new(cause).at(self.path.display()))
    }
}

fn write_line(out: &mut dyn Write, value: &impl Serialize) -> Result {
    serde_json::to_writer(&mut *out, value).map_err(Error::new)?;
    Ok(writeln!(out)?)
}

/// The frames of a recording.
pub(crate) fn read_frames(path: &Path) -> Result<Vec<FrameInput>> {
    Ok(read(path)?.1)
}

fn read(path: &Path) -> Result<(Header, Vec<FrameInput>)> {
    file::utf8(&file::read(path)?).and_then(parse).map_err(|error| error.at(path.display()))
}

fn parse(bytes: &[u8]) -> Result<(Header, Vec<FrameInput>)> {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n').zip(1u64..);
    let mut lines = lines.filter(|(line, _)| !line.trim_ascii().is_empty());
    let at_line = |number| move |error: Error| error.at(format_args!("line {number}"));

    let (first, number) = lines.next().ok_or("not a recording: the file is empty")?;
    let header = parse_header(first).map_err(at_line(number))?;
    let mut frames = Vec::new();
    for (line, number) in lines {
        match parse_frame(line) {
            Ok(frame) => frames.push(frame),
            // A full disk or a power cut can leave the last line half written.
            Err(_) if !line.ends_with(b"\n") && is_cut_short(line) => break,
            Err(error) => return Err(at_line(number)(error)),
        }
    }
    Ok((header, frames))
}

fn is_cut_short(line: &[u8]) -> bool {
    serde_json::from_slice::<serde_json::Value>(line).is_err_and(|error| error.is_eof())
}

fn parse_header(line: &[u8]) -> Result<Header> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    let Versioned { version } = parse_line(line).map_err(|error| error.at("not a recording"))?;
    if version != VERSION {
        return Err(Error::new(format_args!("version {version}; this engine reads {VERSION}")));
    }
    let header: Header = parse_line(line)?;
    Frame::check_size(header.size.0, header.size.1)?;
    Ok(header)
}

fn parse_frame(line: &[u8]) -> Result<FrameInput> {
    let frame: FrameInput = parse_line(line)?;
    Frame::check_size(frame.size.0, frame.size.1)?;
    super::time::check_length(frame.seconds)?;
    Ok(frame)
}

fn parse_line<T: DeserializeOwned>(line: &[u8]) -> Result<T> {
    serde_json::from_slice(line.trim_ascii_end()).map_err(|error| {
        // serde_json sees one line at a time, so the line number that it gives is always 1.
        Error::new(error.to_string().replace(" at line 1 column ", " at column "))
    })
}

impl Options {
    /// The options of a recording, set to replay it headless: what a test of a game needs.
    ///
    /// ```no_run
    /// # use cubelet::prelude::*;
    /// # fn my_game(options: Options) -> cubelet::Result<App> { App::with_options((), options) }
    /// let mut app = my_game(Options::replaying("tests/level-1.replay")?)?;
    /// app.run()?;
    /// app.frame().assert_matches("tests/level-1.png");
    /// # Ok::<(), cubelet::Error>(())
    /// ```
    pub fn replaying(recording: impl AsRef<Path>) -> Result<Self> {
        let replay = Some(recording.as_ref().to_owned());
        Self { replay, headless: true, ..Self::default() }.with_recorded()
    }

    /// Takes over the options of the recording to replay, if there is one. A scene that is named
    /// here wins, since files move, and so does a culling that is off. The game's other flags stay.
    pub(super) fn with_recorded(mut self) -> Result<Self> {
        let Some(path) = &self.replay else { return Ok(self) };
        let (header, _) = read(path)?;
        self.settings.backface_culling &= header.backface_culling;
        self.settings.frustum_culling &= header.frustum_culling;
        self.settings.occlusion_culling &= header.occlusion_culling;
        self.render_scale = header.render_scale.unwrap_or_default();
        let Header { seed, size, flags, scene, fullscreen, .. } = header;
        self.flags.extend(flags);
        Ok(Self { seed, size, fullscreen, scene: self.scene.or(scene), ..self })
    }
}
