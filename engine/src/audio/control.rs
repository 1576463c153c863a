//! The game's side of its sound: starting and changing voices, and each frame's mix.

use glam::Vec3;
use hecs::{Entity, World};

use super::feed::{Feed, Sender};
use super::mixer::{Command, Mixer, Voice};
use super::playhead::Playhead;
use super::ramp::flicks;
use super::sound::Sample;
use super::source::{AudioSource, Progress, Started, valid_pitch, valid_volume};
use super::spatial::Listener;
use crate::error::warn_once;
use crate::limits;
use crate::scene::Parent;
use crate::scene::hierarchy::Hierarchy;
use crate::transform::Transform;

/// Of a longer frame only the end is mixed, so that no length of frame can exhaust memory.
const LONGEST_HEARD: u64 = 60 * Audio::SAMPLE_RATE as u64;

/// Plays sounds. Systems find it in [`Context::audio`](crate::Context::audio).
///
/// It runs in real time, whether or not the game's [`Time`](crate::Time) is paused or scaled. Its
/// answers follow from the frames' lengths alone, so they are the same in a replay.
///
/// ```
/// # use cubelet::prelude::*;
/// # let click = Sound::from_samples(48_000, [0.5; 1000])?;
/// let mut app = App::new();
/// let voice = app.audio.play(&click);
/// app.step(1.0 / 60.0)?;
/// assert!(app.audio.is_playing(voice));
/// assert_eq!(app.audio.heard(), [[16384, 16384]; 800]);
/// # Ok::<(), cubelet::Error>(())
/// ```
pub struct Audio {
    mixers: Mixers,
    /// One for each voice that is playing, in the order of the voices.
    emitters: Vec<Emitter>,
    /// The name and the volume of each group that has been named.
    groups: Vec<(String, f32)>,
    master_volume: f32,
    voices_started: u64,
    /// The part of a sample that rounding left over from earlier frames.
    remainder: f64,
    heard: Vec<Sample>,
    /// Whether frames are mixed even while a device plays.
    always_mixes: bool,
}

/// The mixer that runs on frame time, and the way to the device's.
#[derive(Default)]
struct Mixers {
    own: Mixer,
    device: Sender,
}

impl Mixers {
    fn send(&mut self, voice: Voice, command: Command) {
        self.device.push(voice, &command);
        self.own.apply(voice, command);
    }
}

/// Where a voice sounds from, and what the mixers were last told about it.
struct Emitter {
    voice: Voice,
    group: usize,
    /// `None` for a sound that plays as recorded.
    position: Option<Vec3>,
    range: (f32, f32),
    gains: [f32; 2],
    component: Option<Component>,
}

/// What a voice's component was like when it was last looked at.
struct Component {
    volume: f32,
    pitch: f32,
    was_found: bool,
}

impl Audio {
    /// Samples a second in [`Audio::heard`].
    pub const SAMPLE_RATE: u32 = 48_000;

    pub(crate) fn new(always_mixes: bool) -> Self {
        Self {
            mixers: Mixers::default(),
            emitters: Vec::new(),
            groups: Vec::new(),
            master_volume: 1.0,
            voices_started: 0,
            remainder: 0.0,
            heard: Vec::new(),
            always_mixes,
        }
    }

    /// Starts a `&Sound` or an [`AudioSource`], with its left and right as they were recorded.
    pub fn play(&mut self, source: impl Into<AudioSource>) -> Voice {
        self.start(&source.into(), None, None)
    }

    /// Starts a sound at a point of the world, panned and faded from the camera.
    pub fn play_at(&mut self, source: impl Into<AudioSource>, position: Vec3) -> Voice {
        self.start(&source.into(), Some(position), None)
    }

    /// Whether a voice has yet to reach its end, or the end of its fade-out.
    pub fn is_playing(&self, voice: Voice) -> bool {
        self.mixers.own.is_playing(voice)
    }

    /// Changes a voice's volume.
    pub fn set_volume(&mut self, voice: Voice, volume: f32) {
        self.fade(voice, volume, 0.0);
    }

    /// Changes a voice's pitch, and with it its speed.
    pub fn set_pitch(&mut self, voice: Voice, pitch: f32) {
        self.mixers.send(voice, Command::Pitch(valid_pitch(pitch)));
    }

    /// Changes a voice's volume evenly over some seconds.
    pub fn fade(&mut self, voice: Voice, volume: f32, seconds: f32) {
        let (volume, length) = (valid_volume(volume), flicks(seconds));
        self.mixers.send(voice, Command::Fade { volume, length });
    }

    /// Fades a voice to silence over some seconds, and then stops it.
    pub fn fade_out(&mut self, voice: Voice, seconds: f32) {
        self.mixers.send(voice, Command::FadeOut { length: flicks(seconds) });
    }

    /// Stops a voice. It fades for 10 ms, since a sudden end would click.
    pub fn stop(&mut self, voice: Voice) {
        self.fade_out(voice, 0.0);
    }

    /// The volume of a group, which is 1 until it is set.
    pub fn group_volume(&self, group: &str) -> f32 {
        self.groups.iter().find(|(name, _)| name == group).map_or(1.0, |&(_, volume)| volume)
    }

    /// Sets the volume that multiplies those of a group's voices, now and to come.
    pub fn set_group_volume(&mut self, group: &str, volume: f32) {
        let index = self.group_index(group);
        self.groups[index].1 = valid_volume(volume);
    }

    /// The volume that multiplies all others, which is 1 until it is set.
    pub fn master_volume(&self) -> f32 {
        self.master_volume
    }

    /// Sets the volume that multiplies all others.
    pub fn set_master_volume(&mut self, volume: f32) {
        self.master_volume = valid_volume(volume);
    }

    /// The left and right samples of the last finished frame, for tests: the same that `--audio`
    /// writes. In a window they are mixed only if that flag or `--mute` is given, and are otherwise empty.
    pub fn heard(&self) -> &[[i16; 2]] {
        &self.heard
    }

    /// How far a component has played.
    pub(crate) fn progress(&self, source: &AudioSource) -> Progress {
        match source.started {
            Started::Not(progress) => progress,
            Started::As(voice) => {
                let time = self.mixers.own.time(voice);
                Progress { time: time.unwrap_or(0.0), is_finished: time.is_none() }
            }
        }
    }

    /// Lets the voices of sounds whose files have been edited go on with the new versions.
    pub(crate) fn use_latest_sounds(&mut self) {
        for emitter in &self.emitters {
            self.mixers.send(emitter.voice, Command::UseLatestSound);
        }
    }

    /// Makes the feed that a device plays. Dropping it disconnects the device.
    #[cfg_attr(not(feature = "window"), allow(dead_code, reason = "only a window has a device"))]
    pub(crate) fn connect(&mut self) -> Feed {
        let feed;
        (self.mixers.device, feed) = Feed::connect(&self.mixers.own);
        feed
    }

    /// Starts, moves and stops the components' voices, and mixes a frame that lasts `seconds`.
    pub(crate) fn update(&mut self, world: &World, hierarchy: &Hierarchy, seconds: f32) {
        self.follow_components(world, hierarchy);
        if !self.emitters.is_empty() {
            self.pan(&Listener::find(world));
        }
        if self.mixers.own.is_overfull() {
            warn_once!("the quietest sounds are left out; the limit is {} voices", limits::VOICES);
        }
        self.mixers.device.flush(&self.mixers.own, seconds);
        self.mix(seconds);
        self.emitters.retain(|emitter| self.mixers.own.is_playing(emitter.voice));
    }

    fn start(
        &mut self,
        source: &AudioSource,
        position: Option<Vec3>,
        component: Option<Component>,
    ) -> Voice {
        let voice = Voice(self.voices_started);
        self.voices_started += 1;
        let progress = match source.started {
            Started::Not(progress) => progress,
            Started::As(_) => Progress::default(),
        };
        let loop_start = source.looping.then_some(source.loop_start);
        let mut playhead = Playhead::new(&source.sound, loop_start, position.is_some());
        playhead.seek(progress.time);
        self.mixers.send(voice, Command::Start(playhead));
        self.set_pitch(voice, source.pitch);
        self.fade(voice, source.volume, source.fade_in - progress.time as f32);
        if progress.is_finished {
            self.stop(voice);
        }
        let (group, range) = (self.group_index(&source.group), (source.near, source.far));
        self.emitters.push(Emitter { voice, group, position, range, gains: [0.0; 2], component });
        voice
    }

    fn group_index(&mut self, group: &str) -> usize {
        self.groups.iter().position(|(name, _)| name == group).unwrap_or_else(|| {
            self.groups.push((group.to_owned(), 1.0));
            self.groups.len() - 1
        })
    }

    fn follow_components(&mut self, world: &World, hierarchy: &Hierarchy) {
        let mut query =
            world.query::<(Entity, &mut AudioSource, Option<&Transform>, Option<&Parent>)>();
        for (entity, source, transform, parent) in query.iter() {
            // An entity that has lost its parent is nowhere, and NaN is heard as silence.
            let position =
                hierarchy.place(entity, transform, parent).map_or(Vec3::NAN, |it| it.translation);
            let (volume, pitch) = (valid_volume(source.volume), valid_pitch(source.pitch));
            let now = Component { volume, pitch, was_found: true };
            let Some(voice) = source.voice() else {
                let voice = self.start(source, source.spatial.then_some(position), Some(now));
                source.started = Started::As(voice);
                continue;
            };
            let Ok(index) = self.emitters.binary_search_by_key(&voice, |it| it.voice) else {
                continue;
            };
            let emitter = &mut self.emitters[index];
            emitter.position = emitter.position.and(Some(position));
            emitter.range = (source.near, source.far);
            let Some(before) = emitter.component.replace(now) else { continue };
            if volume != before.volume {
                self.set_volume(voice, volume);
            }
            if pitch != before.pitch {
                self.set_pitch(voice, pitch);
            }
        }
        for emitter in &mut self.emitters {
            if emitter.component.take_if(|it| !std::mem::take(&mut it.was_found)).is_some() {
                self.mixers.send(emitter.voice, Command::FadeOut { length: 0 });
            }
        }
    }

    /// Tells the mixers what position, group and master volume now make of each voice.
    fn pan(&mut self, listener: &Listener) {
        for emitter in &mut self.emitters {
            let (near, far) = emitter.range;
            let sides = emitter.position.map_or([1.0; 2], |point| listener.gains(point, near, far));
            let gains = sides.map(|side| side * self.groups[emitter.group].1 * self.master_volume);
            if std::mem::replace(&mut emitter.gains, gains) != gains {
                self.mixers.send(emitter.voice, Command::Pan(gains));
            }
        }
    }

    fn mix(&mut self, seconds: f32) {
        let exact = f64::from(seconds) * f64::from(Self::SAMPLE_RATE) + self.remainder;
        self.remainder = exact - exact.round();
        let count = exact.round() as u64;
        let is_wanted = self.always_mixes || !self.mixers.device.is_connected();
        let heard = if is_wanted { count.min(LONGEST_HEARD) } else { 0 };
        if heard < count {
            self.mixers.own.skip(count - heard, Self::SAMPLE_RATE);
        }
        self.heard.resize(heard as usize, [0; 2]);
        if heard > 0 {
            self.mixers.own.mix(&mut self.heard, Self::SAMPLE_RATE);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audio::Sound;

    fn sawtooth() -> Sound {
        Sound::from_samples(44_100, (0..1000).map(|index| index as f32 / 2000.0)).unwrap()
    }

    fn run_frame(audio: &mut Audio) {
        audio.update(&World::new(), &Hierarchy::default(), 1.0 / 64.0);
    }

    #[test]
    fn a_device_that_joins_late_and_keeps_pace_plays_what_the_frames_mix() {
        let mut audio = Audio::new(true);
        let music = audio.play(AudioSource::new(&sawtooth()).with_looping(true).with_fade_in(0.1));
        run_frame(&mut audio);
        let mut feed = audio.connect();
        for frame in 0..20 {
            audio.play_at(AudioSource::new(&sawtooth()).with_pitch(1.3), Vec3::X * frame as f32);
            audio.set_pitch(music, 1.0 + frame as f32 / 10.0);
            run_frame(&mut audio);
            let mut played = [[0; 2]; 750];
            feed.mix(&mut played, Audio::SAMPLE_RATE);
            assert!(played == audio.heard() && played[99] != [0; 2]);
        }
    }

    #[test]
    fn a_device_that_has_stalled_goes_on_with_what_is_playing_now() {
        let mut audio = Audio::new(true);
        let mut feed = audio.connect();
        audio.play(AudioSource::new(&sawtooth()).with_looping(true));
        for _ in 0..200 {
            audio.play(&sawtooth());
            run_frame(&mut audio);
        }
        let mut played = [[0; 2]; 750];
        feed.mix(&mut played, Audio::SAMPLE_RATE);
        assert!(played == audio.heard());
    }

    #[test]
    fn voices_end_in_the_same_frame_with_a_device_and_without() {
        let frames_played = |has_device: bool, pitch: f32| {
            let mut audio = Audio::new(false);
            let _feed = has_device.then(|| audio.connect());
            let voice = audio.play(AudioSource::new(&sawtooth()).with_pitch(pitch));
            let frames = (1..).find(|_| (run_frame(&mut audio), !audio.is_playing(voice)).1);
            assert_eq!(audio.heard().is_empty(), has_device);
            frames
        };
        for pitch in (10..200).map(|percent| percent as f32 / 100.0) {
            assert_eq!(frames_played(true, pitch), frames_played(false, pitch));
        }
    }

    #[test]
    fn a_device_with_another_rate_plays_for_as_long() {
        let mut audio = Audio::new(false);
        let mut feed = audio.connect();
        assert!(!feed.has_voices());
        audio.play(&sawtooth());
        run_frame(&mut audio);
        feed.mix(&mut [[0; 2]; 499], 22_050);
        assert!(feed.has_voices());
        feed.skip(1, 22_050);
        assert!(!feed.has_voices());
    }
}
