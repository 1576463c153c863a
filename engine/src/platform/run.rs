//! What every run does, with a window or without: counting, recording and replaying its frames,
//! and writing its files.

use std::collections::HashMap;
use std::path::PathBuf;
use std::vec;

use super::interrupt::Interrupt;
use crate::app::recording::{self, Cue, Recorder};
use crate::app::{App, Options};
use crate::assets::{check_scene_name, file};
use crate::error::{Error, Result};

pub(super) struct Run {
    pub screenshot: Option<PathBuf>,
    /// The last frame's number, if it is known.
    pub length: Option<u64>,
    pub frames_begun: u64,
    replay: Option<vec::IntoIter<Cue>>,
    recorder: Option<Recorder>,
    interrupt: Option<Interrupt>,
}

impl Run {
    /// Reads the run's files, and fails now if those that it is to write cannot be written.
    pub fn begin<S: 'static>(app: &mut App<S>) -> Result<Self> {
        let options = app.options().clone();
        let Options { screenshot, stats, save_scene, record, .. } = &options;
        let outputs = || [screenshot, stats, save_scene, record].into_iter().flatten();
        outputs().try_for_each(|path| file::check_writable(path))?;
        check_apart(&options)?;
        save_scene.as_deref().map(check_scene_name).transpose()?;
        let replay = options.replay.as_deref().map(recording::read_cues).transpose()?;
        let recorded_length = replay.as_ref().map(|cues| cues.len() as u64);
        options.scene.iter().try_for_each(|path| app.view_scene(path))?;
        // A user's test has nothing to write, and Ctrl-C should still end all of it.
        let ends_gently = !options.headless || outputs().next().is_some();
        Ok(Self {
            screenshot: screenshot.clone(),
            length: options.frames.into_iter().chain(recorded_length).min(),
            frames_begun: 0,
            replay: replay.map(Vec::into_iter),
            recorder: record.as_deref().map(|path| Recorder::create(path, &options)).transpose()?,
            interrupt: ends_gently.then(Interrupt::listen),
        })
    }

    /// Gives the app the size and input of its next frame, and returns the frame's length. They
    /// are those of `live`, whose input is used up, unless this is a replay.
    pub fn cue<S: 'static>(&mut self, app: &mut App<S>, live: &mut Cue) -> Result<f32> {
        if let Some(replay) = &mut self.replay {
            *live = replay.next().unwrap_or(Cue { size: app.size(), ..Cue::default() });
        }
        if self.length == Some(0) {
            live.seconds = 0.0;
            live.input.clear();
        }
        self.frames_begun += 1;
        app.resize(live.size.0, live.size.1)?;
        // Only what `Input` takes is kept: JSON has no way to write the rest.
        live.input.retain(|&event| {
            let taken = app.input.events().len();
            app.input.send(event);
            app.input.events().len() > taken
        });
        if let Some(recorder) = &mut self.recorder {
            recorder.append(live)?;
        }
        live.input.clear();
        Ok(live.seconds)
    }

    #[cfg(feature = "window")]
    pub fn is_replay(&self) -> bool {
        self.replay.is_some()
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupt.as_ref().is_some_and(Interrupt::came)
    }

    /// Whether the frame that was cued last ends the run, whatever the game does.
    pub fn is_at_end(&self) -> bool {
        self.length.is_some_and(|length| self.frames_begun >= length) || self.is_interrupted()
    }

    /// Writes every file that it can, and returns the first failure.
    pub fn finish<S: 'static>(self, app: &mut App<S>) -> Result {
        let screenshot = self.screenshot.iter().try_for_each(|path| app.frame().save(path));
        let stats = app.options().stats.iter().try_for_each(|path| app.save_statistics(path));
        let scene = app.options().save_scene.clone().map_or(Ok(()), |path| app.save_scene(path));
        screenshot.and(stats).and(scene)
    }
}

/// Refuses to write over another of the run's files. Only a scene may be saved where it came from.
fn check_apart(options: &Options) -> Result {
    let files = [
        ("--scene", &options.scene),
        ("--replay", &options.replay),
        ("--save-scene", &options.save_scene),
        ("--screenshot", &options.screenshot),
        ("--stats", &options.stats),
        ("--record", &options.record),
    ];
    let mut uses = HashMap::new();
    for (flag, path) in files {
        if let Some(path) = path
            && let Some(other) = uses.insert(file::real_path(path), flag)
            && (other, flag) != ("--scene", "--save-scene")
        {
            let cause = format!("{other} and {flag} name the same file");
            return Err(Error::new(cause).at(path.display()));
        }
    }
    Ok(())
}
