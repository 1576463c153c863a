//! Recorded sound, held as samples or still compressed.

use std::fmt;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::limits;
use crate::loaded::Loaded;

/// The left and the right level at one instant.
pub(crate) type Sample = [i16; 2];

/// A compressed sound of up to this many seconds is decoded once, when it is loaded.
const LONGEST_DECODED: usize = 10;

/// From a level between -1 and 1 to 16 bits. It clips beyond that range, and NaN is silence.
pub(crate) fn quantize(level: f32) -> i16 {
    (level * 32768.0 + 0.5f32.copysign(level)) as i16
}

/// Compressed samples, which each voice decodes as it plays.
pub(crate) trait Stream: Send + Sync {
    fn decoder(self: Arc<Self>) -> Box<dyn Decoder>;
}

/// Reads a sound at any position, and fastest in order.
pub(crate) trait Decoder: Send + Sync {
    /// One or more samples, the first of which is the sound's sample number `first`.
    fn samples_from(&mut self, first: usize) -> &[Sample];
}

impl Decoder for Arc<Vec<Sample>> {
    fn samples_from(&mut self, first: usize) -> &[Sample] {
        &self[first..]
    }
}

impl Stream for Vec<Sample> {
    fn decoder(self: Arc<Self>) -> Box<dyn Decoder> {
        Box::new(self)
    }
}

/// A recording that [`Audio::play`](crate::Audio::play) plays. Clones share its data.
///
/// ```
/// # use cubelet::Sound;
/// let square_wave = (0..4800).map(|index| if index % 100 < 50 { 0.2 } else { -0.2 });
/// let beep = Sound::from_samples(48_000, square_wave)?;
/// assert_eq!(beep.duration(), 0.1);
/// # Ok::<(), cubelet::Error>(())
/// ```
#[derive(Clone)]
pub struct Sound(pub(crate) Loaded<Recording>);

/// The data behind a [`Sound`].
pub(crate) struct Recording {
    samples: Arc<dyn Stream>,
    /// At least 1.
    length: usize,
    rate: u32,
}

impl Sound {
    /// A mono sound of `rate` samples a second, each between -1 and 1. Fails if there are none, or
    /// if their number or rate is past its [limit](crate::limits).
    pub fn from_samples(rate: u32, samples: impl IntoIterator<Item = f32>) -> Result<Self> {
        let samples = samples.into_iter().take(limits::SOUND_SAMPLES as usize + 1);
        limits::check("samples", samples.size_hint().0 as u64, limits::SOUND_SAMPLES)?;
        Self::from_stereo(rate, samples.map(|level| [quantize(level); 2]).collect())
    }

    /// How many seconds it lasts at its own pitch.
    pub fn duration(&self) -> f32 {
        (self.length() as f64 / f64::from(self.rate())) as f32
    }

    fn from_stereo(rate: u32, samples: Vec<Sample>) -> Result<Self> {
        Self::check_size(rate, samples.len() as u64)?;
        Ok(Self(Loaded::in_memory(Recording {
            length: samples.len(),
            samples: Arc::new(samples),
            rate,
        })))
    }

    /// A short sound is decoded now, since many voices may play it at once.
    pub(crate) fn from_stream(rate: u32, length: u64, samples: Arc<dyn Stream>) -> Result<Self> {
        Self::check_size(rate, length)?;
        let sound = Self(Loaded::in_memory(Recording { samples, length: length as usize, rate }));
        if sound.length() > LONGEST_DECODED * rate.min(96_000) as usize {
            return Ok(sound);
        }
        Self::from_stereo(rate, sound.to_samples())
    }

    fn check_size(rate: u32, length: u64) -> Result {
        if rate == 0 || length == 0 {
            return Err(Error::new(format_args!("no sound: {length} samples at {rate} a second")));
        }
        limits::check("samples a second", rate.into(), limits::SAMPLE_RATE)?;
        limits::check("samples", length, limits::SOUND_SAMPLES)
    }

    pub(crate) fn to_samples(&self) -> Vec<Sample> {
        let (mut decoder, mut samples) = (self.decoder(), Vec::with_capacity(self.length()));
        while samples.len() < self.length() {
            let run = decoder.samples_from(samples.len());
            samples.extend(run.iter().take(self.length() - samples.len()));
        }
        samples
    }

    pub(crate) fn rate(&self) -> u32 {
        self.0.rate
    }

    pub(super) fn length(&self) -> usize {
        self.0.length
    }

    pub(super) fn decoder(&self) -> Box<dyn Decoder> {
        self.0.samples.clone().decoder()
    }
}

/// Two sounds are equal if one is a clone of the other.
impl PartialEq for Sound {
    fn eq(&self, other: &Self) -> bool {
        self.0.identity() == other.0.identity()
    }
}

impl fmt::Debug for Sound {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Sound({} samples at {} Hz)", self.length(), self.rate())
    }
}
