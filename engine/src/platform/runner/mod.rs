//! What every platform's loop does: counting, recording, replaying and showing frames, and at the
//! end writing the run's files. It reads no clock and no device, and is given what they say.

#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;
use std::vec;

use super::ladder::ScaleLadder;
use super::resolution::DynamicResolution;
use crate::app::recording::{self, FrameInput, Recorder};
use crate::app::{AnyApp, Options};
use crate::assets::data_files::{COLOR_FORMATS, NUMBER_FORMATS, data_format};
use crate::assets::file::{self, FileSource};
use crate::assets::{WavWriter, check_scene_name};
use crate::error::{Error, Result};
use crate::frame::Frame;
use crate::input::InputEvent;
use crate::raster::Change;
use crate::render::{AutomaticScale, FrameData};

/// A longer gap between frames, such as a sleep of the machine, counts as this many seconds.
pub(super) const LONGEST_FRAME: f32 = 0.25;
/// The length of each frame of a headless run.
pub(super) const HEADLESS_FRAME: f32 = 1.0 / 60.0;
/// The frames a second that a screen holds by itself.
const SMOOTH_RATE: u32 = 60;
/// Seconds between two checks of the scenes' files for edits.
const RELOAD_INTERVAL: f32 = 0.25;

/// Where a platform shows frames.
pub(super) trait Screen {
    /// The size in pixels, or `None` while it has none, as when a window is minimized.
    fn size(&self) -> Option<(u32, u32)>;
    /// Asks for another size, which the platform is free to refuse.
    fn request_size(&mut self, size: (u32, u32));
    /// Whether it has lost the last frame since this was last asked, as a window may when it is uncovered.
    fn take_exposure(&mut self) -> bool {
        false
    }
    /// Lends the screen's own pixels to `draw`, and then shows them. Unless `draw` says that nothing has
    /// changed since the last frame, it has written them all.
    fn present(&mut self, draw: &mut dyn FnMut(&mut [u32]) -> Result<Change>) -> Result;
}

/// One run of a game, from [`Runner::start`] to [`Runner::finish`].
#[derive(Default)]
pub(super) struct Runner {
    /// The platform adds the events that have come in for the next frame.
    pub input: Vec<InputEvent>,
    /// The platform sets this to make the next frame the last.
    pub stopping: bool,
    pub screenshot: Option<PathBuf>,
    /// The last frame's number, if it is known. Neither this nor `frames_done` counts skipped frames.
    pub length: Option<u64>,
    pub frames_done: u64,
    frames_to_skip: u64,
    replay: Option<vec::IntoIter<FrameInput>>,
    recorder: Option<Recorder>,
    audio: Option<WavWriter>,
    resolution: DynamicResolution,
    ladder: ScaleLadder,
    seconds_to_reload: f32,
    is_finished: bool,
}

impl Runner {
    /// Reads the run's files, and fails now if those that it is to write cannot be written. From
    /// here on, everything that the game loads comes from `files`.
    pub fn start(app: &mut dyn AnyApp, files: &'static dyn FileSource) -> Result<Self> {
        file::set_source(files);
        let options = app.options().clone();
        outputs(&options).try_for_each(|path| file::check_writable(path))?;
        check_files_differ(&options)?;
        options.save_scene.as_deref().map(check_scene_name).transpose()?;
        for path in [&options.depths, &options.ids, &options.normals].into_iter().flatten() {
            data_format(path, NUMBER_FORMATS)?;
        }
        options.rgba.as_deref().map(|path| data_format(path, COLOR_FORMATS)).transpose()?;
        let replay = options.replay.as_deref().map(recording::read_frames).transpose()?;
        let recorded_length = replay.as_ref().map(|frames| frames.len() as u64);
        // A recording's last frame is always drawn.
        let frames_to_skip =
            options.skip.min(recorded_length.unwrap_or(u64::MAX).saturating_sub(1));
        let recorded_length = recorded_length.map(|length| length - frames_to_skip);
        app.begin_run()?;
        let recorder = options.record.as_deref().map(|path| Recorder::create(path, &options));
        Ok(Self {
            length: options.frames.into_iter().chain(recorded_length).min(),
            frames_to_skip,
            replay: replay.map(Vec::into_iter),
            recorder: recorder.transpose()?,
            audio: options.audio.as_deref().map(WavWriter::create).transpose()?,
            screenshot: options.screenshot,
            ..Self::default()
        })
    }

    /// Runs the frames that are not to be drawn, as a headless run would, and returns whether the run is over.
    pub fn skip(&mut self, app: &mut dyn AnyApp, is_interrupted: fn() -> bool) -> Result<bool> {
        if self.frames_to_skip == 0 {
            return Ok(false);
        }
        while self.frames_to_skip > 0 {
            let seconds = self.feed(app, HEADLESS_FRAME, None, Vec::new())?;
            app.step_into(seconds, &mut [])?;
            self.frames_to_skip -= 1;
            self.write_sound(app)?;
            if app.is_quitting() || is_interrupted() {
                app.draw();
                self.frames_done = 1;
                return Ok(true);
            }
        }
        app.reset_statistics();
        Ok(false)
    }

    fn write_sound(&mut self, app: &dyn AnyApp) -> Result {
        self.audio.iter_mut().try_for_each(|file| file.append(app.audio.heard()))
    }

    pub fn is_replay(&self) -> bool {
        self.replay.is_some()
    }

    /// The time from the start of the latest frame to the start of the next, unless that is up to
    /// the display.
    #[cfg_attr(not(feature = "window"), allow(dead_code, reason = "only a window is paced"))]
    pub fn frame_interval(&self, app: &dyn AnyApp) -> Option<Duration> {
        if self.is_replay() {
            return Some(Duration::from_secs_f32(app.time.real_delta().min(LONGEST_FRAME)));
        }
        Duration::from_secs(1).checked_div(app.window.frame_rate?)
    }

    /// Runs one frame, `seconds` after the one before by the platform's clock, and returns whether
    /// it was the last. With no screen, it draws to the app's own frame.
    pub fn tick(
        &mut self,
        app: &mut dyn AnyApp,
        seconds: f32,
        screen: Option<&mut dyn Screen>,
    ) -> Result<bool> {
        let (old_size, screen_size) = (app.size(), screen.as_ref().and_then(|it| it.size()));
        // Without a screen, the clock must have no say in what the game does.
        let loading = if screen.is_some() { app.scenes.poll_preloads() } else { Vec::new() };
        let mut seconds = seconds.min(LONGEST_FRAME);
        // While the inspector has paused the game, it is only drawn, and that is no frame of the run.
        let is_paused = app.inspect(&mut self.input, seconds, !self.stopping);
        if !is_paused {
            seconds = self.feed(app, seconds, screen_size, loading)?;
        } else if let Some((width, height)) = screen_size.filter(|_| !self.is_replay()) {
            app.resize(width, height)?;
        }
        let is_at_end = !is_paused && self.length.is_some_and(|it| self.frames_done + 1 >= it);
        let is_last = self.stopping || is_at_end;
        self.seconds_to_reload -= seconds;
        if is_last {
            app.reload_error = None;
        } else if screen.is_some() && !self.is_replay() && self.seconds_to_reload <= 0.0 {
            self.seconds_to_reload = RELOAD_INTERVAL;
            app.watch_scenes();
        }
        match screen.zip(screen_size) {
            None => app.step(seconds)?,
            Some((screen, size)) if size == app.size() => {
                if screen.take_exposure() || is_last || self.frames_done == 0 {
                    app.presentation.forget_pixels();
                }
                screen.present(&mut |pixels| {
                    app.presentation.is_on_screen = true;
                    let outcome = app.step_into(seconds, pixels);
                    app.presentation.is_on_screen = false;
                    outcome?;
                    // The screen's pixels can vanish with the display, so a screenshot needs a copy.
                    let is_wanted = is_last || app.is_quitting() || self.screenshot.is_some();
                    if is_wanted && app.presentation.change != Change::Nothing {
                        app.keep_frame(pixels);
                    }
                    Ok(app.presentation.change)
                })?
            }
            // A replay keeps its recorded size, whatever the screen's.
            Some((screen, (width, _))) => {
                app.step(seconds)?;
                screen.present(&mut |pixels| {
                    copy_to_corner(app.frame(), pixels, width as usize);
                    Ok(Change::All)
                })?;
                if app.size() != old_size {
                    screen.request_size(app.size());
                }
            }
        }
        if !is_paused {
            self.frames_done += 1;
            self.write_sound(app)?;
        }
        Ok(is_last || app.is_quitting())
    }

    /// Gives the app the size, the input and the progress of `loading` for its next frame, and returns the
    /// frame's length. In a replay, all of those come from the recording.
    fn feed(
        &mut self,
        app: &mut dyn AnyApp,
        seconds: f32,
        size: Option<(u32, u32)>,
        loading: Vec<f32>,
    ) -> Result<f32> {
        let input = std::mem::take(&mut self.input);
        let render_scale = app.render_scale.target_rate.filter(|&rate| rate > 0.0).map(|rate| {
            self.resolution.next(app.render_scale.scale, app.frame_time().as_secs_f32(), rate)
        });
        let automatic_scale = size.and_then(|size| self.choose_scale(app, size));
        let size = size.unwrap_or(app.size());
        let mut frame = FrameInput {
            seconds,
            size,
            input,
            render_scale,
            automatic_scale,
            loading,
            ..FrameInput::default()
        };
        if let Some(replay) = &mut self.replay {
            frame = replay.next().unwrap_or(FrameInput { size: app.size(), ..Default::default() });
            app.repeat_interventions(&frame)?;
        }
        app.add_interventions(&mut frame, self.is_replay());
        if self.length == Some(0) && self.frames_to_skip == 0 {
            frame.seconds = 0.0;
            frame.input.clear();
        }
        app.resize(frame.size.0, frame.size.1)?;
        app.render_scale.scale = frame.render_scale.unwrap_or(app.render_scale.scale);
        app.presentation.automatic_scale = frame.automatic_scale;
        // `Input` ignores such events too, and JSON has no way to write them.
        frame.input.retain(|event| event.is_finite());
        if let Some(recorder) = &mut self.recorder {
            recorder.append(&frame)?;
        }
        frame.input.drain(..).for_each(|event| app.input.send(event));
        app.scenes.progress = frame.loading;
        self.input = frame.input;
        Ok(frame.seconds)
    }

    /// The scale at which a screen of this size holds its frame rate, unless it is to draw what the game asks for.
    fn choose_scale(&mut self, app: &dyn AnyApp, size: (u32, u32)) -> Option<AutomaticScale> {
        if !app.render_scale.is_automatic() || self.screenshot.is_some() || self.is_replay() {
            self.ladder = ScaleLadder::default();
            return None;
        }
        // A frame that drew nothing says nothing of what drawing costs.
        if app.presentation.world_change != Change::Nothing {
            let rate = app
                .window
                .frame_rate
                .filter(|&rate| rate > 0)
                .map_or(SMOOTH_RATE, |rate| rate.min(SMOOTH_RATE));
            self.ladder.add_frame(app.frame_time().as_secs_f32(), rate as f32, size);
        }
        self.ladder.scale()
    }

    /// Writes the run's files, and unless its `outcome` is a failure gives the game its last calls.
    /// Returns all failures as one. After the first time it does nothing.
    pub fn finish(&mut self, app: &mut dyn AnyApp, outcome: Result) -> Result {
        if self.is_finished {
            return outcome;
        }
        let written = self.write_files(app);
        if outcome.is_err() {
            return join([outcome, written]);
        }
        let left = leave(app);
        let ended = app.end();
        join([written, left, ended])
    }

    /// Writes every file that it can, once.
    pub fn write_files(&mut self, app: &mut dyn AnyApp) -> Result {
        if std::mem::replace(&mut self.is_finished, true) {
            return Ok(());
        }
        app.presentation.automatic_scale = None;
        let Options { save_scene, stats, trace, depths, ids, normals, rgba, .. } =
            app.options().clone();
        let screenshot = self.screenshot.as_ref().filter(|_| self.frames_done > 0);
        let outcomes = [
            save_scene.map_or(Ok(()), |path| app.save_scene(path)),
            screenshot.map_or(Ok(()), |path| app.frame().save(path)),
            stats.map_or(Ok(()), |path| app.save_statistics(&path)),
            trace.map_or(Ok(()), |path| app.save_trace(&path)),
        ];
        let mut data = FrameData::default();
        if [&depths, &ids, &normals, &rgba].iter().any(|path| path.is_some()) {
            data.transparent = true;
            app.draw_data(&mut data);
        }
        let more = [
            depths.map(|path| data.save_depths(path)),
            ids.map(|path| data.save_ids(path)),
            normals.map(|path| data.save_normals(path)),
            rgba.map(|path| data.save_rgba(path)),
        ];
        join(outcomes.into_iter().chain(more.into_iter().flatten()))
    }
}

/// Makes every call of [`App::on_leave`](crate::App::on_leave).
pub(super) fn leave(app: &mut dyn AnyApp) -> Result {
    join(app.leave())
}

fn join(outcomes: impl IntoIterator<Item = Result>) -> Result {
    let failures = outcomes.into_iter().filter_map(Result::err);
    failures.reduce(|first, next| Error::new(format_args!("{first}; {next}"))).map_or(Ok(()), Err)
}

/// The files that a run writes.
pub(super) fn outputs(options: &Options) -> impl Iterator<Item = &PathBuf> {
    let Options { screenshot, stats, trace, save_scene, audio, record, .. } = options;
    let Options { depths, ids, normals, rgba, .. } = options;
    [screenshot, depths, ids, normals, rgba, stats, trace, save_scene, audio, record]
        .into_iter()
        .flatten()
}

/// Refuses to write over another of the run's files. Only a scene may be saved where it came from.
fn check_files_differ(options: &Options) -> Result {
    let files = [
        ("--scene", &options.scene),
        ("--replay", &options.replay),
        ("--save-scene", &options.save_scene),
        ("--screenshot", &options.screenshot),
        ("--depths", &options.depths),
        ("--ids", &options.ids),
        ("--normals", &options.normals),
        ("--rgba", &options.rgba),
        ("--stats", &options.stats),
        ("--trace", &options.trace),
        ("--audio", &options.audio),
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

/// Copies as much of `frame` as fits to the top left of `pixels`, and makes the rest black.
fn copy_to_corner(frame: &Frame, pixels: &mut [u32], width: usize) {
    pixels.fill(0);
    let shared = width.min(frame.width() as usize);
    for (to, from) in pixels.chunks_mut(width).zip(frame.pixels().chunks(frame.width() as usize)) {
        to[..shared].copy_from_slice(&from[..shared]);
    }
}
