//! A voice's place in its sound, and the reading of samples from there at any pitch.

use super::resample::{ONE, Window};
use super::sinc::Filter;
use super::sound::{Decoder, Sound};

/// A moving position in a sound.
#[derive(Clone)]
pub(super) struct Playhead {
    pub pitch: f32,
    sound: Sound,
    /// The time that it repeats from, if it does.
    loop_start: Option<f32>,
    /// Whether the left and the right are averaged, for a sound that comes from one point.
    mono: bool,
    position: u64,
    has_looped: bool,
    decoder: LazyDecoder,
}

/// A voice that is never audible needs no decoder, and a copy of a voice makes its own.
#[derive(Default)]
struct LazyDecoder(Option<Box<dyn Decoder>>);

impl Clone for LazyDecoder {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl Playhead {
    pub fn new(sound: &Sound, loop_start: Option<f32>, mono: bool) -> Self {
        Self {
            pitch: 1.0,
            sound: Sound(sound.0.latest()),
            loop_start,
            mono,
            position: 0,
            has_looped: false,
            decoder: LazyDecoder::default(),
        }
    }

    /// Seconds into the sound.
    pub fn time(&self) -> f64 {
        self.position as f64 / ONE as f64 / f64::from(self.sound.rate())
    }

    pub fn seek(&mut self, seconds: f64) {
        self.move_to((seconds * f64::from(self.sound.rate()) * ONE as f64).round() as u128);
    }

    /// Goes on from the same time in the newest version of the sound's file.
    pub fn use_latest_sound(&mut self) {
        if let Some(newer) = self.sound.0.newer() {
            let time = self.time();
            self.sound = Sound(newer);
            self.decoder = LazyDecoder::default();
            self.seek(time);
        }
    }

    /// The first sample that is repeated. A time that is not in the sound counts as its start.
    fn first_of_loop(&self) -> Option<usize> {
        let first = (f64::from(self.loop_start?) * f64::from(self.sound.rate())).round() as usize;
        Some(if first < self.sound.length() { first } else { 0 })
    }

    fn move_to(&mut self, position: u128) {
        let end = u128::from(self.end());
        self.has_looped |= position >= end;
        self.position = match self.first_of_loop().map(|first| first as u128 * u128::from(ONE)) {
            Some(start) if position >= end => start + (position - start) % (end - start),
            _ => position.min(end),
        } as u64;
    }

    pub fn is_at_end(&self) -> bool {
        self.position == self.end()
    }

    /// Moves on by `count` samples of an output that has `rate` of them a second.
    pub fn skip(&mut self, count: u64, rate: u32) {
        self.move_to(u128::from(self.position) + u128::from(count) * u128::from(self.step(rate)));
    }

    /// Fills `out` with the next samples, or as much of it as there are samples left, and returns
    /// that part. `window` is scratch space.
    pub fn play<'a>(
        &mut self,
        out: &'a mut [[f32; 2]],
        rate: u32,
        window: &mut Window,
    ) -> &'a [[f32; 2]] {
        let step = self.step(rate);
        let fraction = self.position % ONE;
        let remaining =
            if self.loop_start.is_some() { u64::MAX } else { self.end() - self.position };
        let count = remaining.div_ceil(step).min(out.len() as u64);
        let out = &mut out[..count as usize];
        if step == ONE && fraction == 0 {
            self.read(0, out.len(), window);
            window.copy_to(out);
        } else {
            let filter = Filter::for_speed(step as f64 / ONE as f64);
            let passed = ((fraction + count * step) / ONE) as usize;
            self.read(filter.taps_before(), passed + filter.taps, window);
            window.resample(filter, fraction, step, out);
        }
        self.skip(count, rate);
        out
    }

    fn end(&self) -> u64 {
        self.sound.length() as u64 * ONE
    }

    /// How far the position moves for each sample of output.
    fn step(&self, rate: u32) -> u64 {
        let speed = f64::from(self.pitch) * f64::from(self.sound.rate()) / f64::from(rate);
        (speed * ONE as f64).ceil() as u64
    }

    /// Fills `window` with `count` samples, starting `before` the position. Around the sound there is
    /// silence, or the loop again.
    fn read(&mut self, before: usize, count: usize, window: &mut Window) {
        let length = self.sound.length();
        let index = (self.position / ONE) as usize;
        let first_of_loop = self.first_of_loop();
        window.resize(0);
        let mut next = match first_of_loop.filter(|&first| first == 0 || self.has_looped) {
            Some(first) if (first..first + before).contains(&index) => {
                length - 1 - (first + before - index - 1) % (length - first)
            }
            _ => {
                window.resize(before.saturating_sub(index));
                index.saturating_sub(before)
            }
        };
        let decoder = self.decoder.0.get_or_insert_with(|| self.sound.decoder());
        while window.len() < count && next < length {
            let run = decoder.samples_from(next);
            let run = &run[..run.len().min(count - window.len()).min(length - next)];
            window.extend(run);
            next += run.len();
            if next == length {
                next = first_of_loop.unwrap_or(length);
            }
        }
        window.resize(count);
        if self.mono {
            window.mix_down();
        }
    }
}
