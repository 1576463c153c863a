//! A sound, and how to play it.

use std::borrow::Cow;

use super::mixer::Voice;
use super::sound::Sound;

/// A [`Sound`] and how to play it. Hand one to [`Audio::play`](crate::Audio::play), or make it a
/// component.
///
/// A component starts in the frame in which it is added, and stops when it or its entity is gone.
/// Changes to `volume`, `pitch`, `near` and `far` are followed while it plays; the other fields are
/// read when it starts. To play it again, insert a clone.
///
/// ```
/// # use cubelet::prelude::*;
/// # let hum = Sound::from_samples(8000, [0.5; 100])?;
/// let mut app = App::new();
/// let source = AudioSource::new(&hum).with_looping(true).with_spatial(true);
/// app.world.spawn((Transform::at(2.0, 0.0, -1.0), source));
/// app.step(0.1)?;
/// assert!(app.audio.heard().iter().all(|[left, right]| left < right));
/// # Ok::<(), cubelet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AudioSource {
    /// What is played.
    pub sound: Sound,
    /// Multiplies the samples. The default is 1, and the most is 100.
    pub volume: f32,
    /// Multiplies the speed, so 2 is an octave higher. The default is 1, and the range 1/16 to 16.
    pub pitch: f32,
    /// Whether it repeats, without a gap, until it is stopped.
    pub looping: bool,
    /// The time in the sound, in seconds, that it repeats from. What comes before is played once, as
    /// an intro. The default is 0.
    pub loop_start: f32,
    /// Seconds in which the volume rises from 0 at the start. The default is 0.
    pub fade_in: f32,
    /// The group whose volume multiplies its own. The default is `"effects"`.
    pub group: Cow<'static, str>,
    /// Whether a component is heard from its entity's position. Otherwise it plays as recorded.
    pub spatial: bool,
    /// A spatial sound has its full volume up to this distance, and half of it at twice the
    /// distance. The default is 1.
    pub near: f32,
    /// A spatial sound is silent from this distance on. The default is 100.
    pub far: f32,
    pub(super) started: Started,
}

/// Whether a component has started. A clone has not.
#[derive(Debug)]
pub(super) enum Started {
    /// It will start from here.
    Not(Progress),
    As(Voice),
}

impl Clone for Started {
    fn clone(&self) -> Self {
        Self::Not(Progress::default())
    }
}

/// How far a component has played.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    /// Seconds into its sound.
    pub time: f64,
    pub is_finished: bool,
}

impl AudioSource {
    /// Plays `sound` once, as it was recorded.
    pub fn new(sound: &Sound) -> Self {
        Self {
            sound: sound.clone(),
            volume: 1.0,
            pitch: 1.0,
            looping: false,
            loop_start: 0.0,
            fade_in: 0.0,
            group: "effects".into(),
            spatial: false,
            near: 1.0,
            far: 100.0,
            started: Started::Not(Progress::default()),
        }
    }

    /// Sets the volume.
    #[must_use]
    pub fn with_volume(self, volume: f32) -> Self {
        Self { volume, ..self }
    }

    /// Sets the pitch.
    #[must_use]
    pub fn with_pitch(self, pitch: f32) -> Self {
        Self { pitch, ..self }
    }

    /// Sets whether it repeats.
    #[must_use]
    pub fn with_looping(self, looping: bool) -> Self {
        Self { looping, ..self }
    }

    /// Makes it repeat from this many seconds into the sound.
    #[must_use]
    pub fn with_loop_start(self, seconds: f32) -> Self {
        Self { looping: true, loop_start: seconds, ..self }
    }

    /// Sets the seconds in which it fades in.
    #[must_use]
    pub fn with_fade_in(self, seconds: f32) -> Self {
        Self { fade_in: seconds, ..self }
    }

    /// Sets the group, such as `"music"`.
    #[must_use]
    pub fn with_group(self, group: impl Into<Cow<'static, str>>) -> Self {
        Self { group: group.into(), ..self }
    }

    /// Sets whether it is heard from its entity's position.
    #[must_use]
    pub fn with_spatial(self, spatial: bool) -> Self {
        Self { spatial, ..self }
    }

    /// Sets the distances between which a spatial sound fades from full volume to silence.
    #[must_use]
    pub fn with_range(self, near: f32, far: f32) -> Self {
        Self { near, far, ..self }
    }

    /// The voice of a component, from the end of its first frame on.
    pub fn voice(&self) -> Option<Voice> {
        match self.started {
            Started::Not(_) => None,
            Started::As(voice) => Some(voice),
        }
    }

    /// The same source, which has not started and will do so from `progress`.
    pub(crate) fn resuming(self, progress: Progress) -> Self {
        Self { started: Started::Not(progress), ..self }
    }

    /// Takes over the voice of the component that this one replaces.
    pub(crate) fn carry_on_from(&mut self, old: &Self) {
        self.started = match old.started {
            Started::Not(progress) => Started::Not(progress),
            Started::As(voice) => Started::As(voice),
        };
    }
}

impl From<&Sound> for AudioSource {
    fn from(sound: &Sound) -> Self {
        Self::new(sound)
    }
}

/// The nearest volume that can be played.
pub(crate) fn valid_volume(volume: f32) -> f32 {
    if volume.is_nan() { 0.0 } else { volume.clamp(0.0, 100.0) }
}

/// The nearest pitch that can be played.
pub(crate) fn valid_pitch(pitch: f32) -> f32 {
    if pitch.is_nan() { 1.0 } else { pitch.clamp(1.0 / 16.0, 16.0) }
}
