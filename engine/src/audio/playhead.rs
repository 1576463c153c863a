//! Resampling: reading a sound at any pitch, by cubic interpolation (Catmull and Rom, 1974).

use super::sound::{Decoder, Sound};

/// Positions count samples in fixed point, so that they add up alike however time is divided.
const FRACTION_BITS: u32 = 32;
const ONE: u64 = 1 << FRACTION_BITS;

/// The weights of four neighbouring samples are cubics in the position between the middle two.
/// These are their coefficients from the highest power down, each once for the left and the right.
const CATMULL_ROM: [[f32; 8]; 4] = [
    [-0.5, -0.5, 1.5, 1.5, -1.5, -1.5, 0.5, 0.5],
    [1.0, 1.0, -2.5, -2.5, 2.0, 2.0, -0.5, -0.5],
    [-0.5, -0.5, 0.0, 0.0, 0.5, 0.5, 0.0, 0.0],
    [0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0],
];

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

    /// Adds the next samples to `out`, times left and right gains that run from `from` to `to`.
    pub fn add_to(
        &mut self,
        out: &mut [[f32; 2]],
        rate: u32,
        [from, to]: [[f32; 2]; 2],
        window: &mut Vec<[f32; 2]>,
    ) {
        let (step, mut position) = (self.step(rate), self.position % ONE);
        let remaining =
            if self.loop_start.is_some() { u64::MAX } else { self.end() - self.position };
        let count = remaining.div_ceil(step).min(out.len() as u64);
        self.read(((position + count * step) / ONE) as usize + 4, window);
        let slope = [0, 1].map(|side| (to[side] - from[side]) / out.len() as f32);
        let mut gains = from;
        for out in &mut out[..count as usize] {
            let taps = &window[(position / ONE) as usize..][..4];
            let sample = interpolate(taps.as_flattened(), position as u32 as f32 / ONE as f32);
            for side in 0..2 {
                out[side] += sample[side] * gains[side];
                gains[side] += slope[side];
            }
            position += step;
        }
        self.skip(count, rate);
    }

    fn end(&self) -> u64 {
        self.sound.length() as u64 * ONE
    }

    /// How far the position moves for each sample of output.
    fn step(&self, rate: u32) -> u64 {
        let speed = f64::from(self.pitch) * f64::from(self.sound.rate()) / f64::from(rate);
        (speed * ONE as f64).ceil() as u64
    }

    /// Fills `window` with `count` samples, starting one before the position. Around the sound
    /// there is silence, or the sound again if it loops.
    fn read(&mut self, count: usize, window: &mut Vec<[f32; 2]>) {
        let length = self.sound.length();
        let decoder = self.decoder.0.get_or_insert_with(|| self.sound.decoder());
        window.clear();
        let mut next = match (self.position / ONE) as usize {
            0 if self.loop_start.is_some() => length - 1,
            0 => {
                window.push([0.0; 2]);
                0
            }
            index => index - 1,
        };
        while window.len() < count && next < length {
            let run = decoder.samples_from(next);
            let run = &run[..run.len().min(count - window.len()).min(length - next)];
            window.extend(run.iter().map(|&[left, right]| [left as f32, right as f32]));
            next = if self.loop_start.is_some() {
                (next + run.len()) % length
            } else {
                next + run.len()
            };
        }
        window.resize(count, [0.0; 2]);
        if self.mono {
            window.iter_mut().for_each(|sample| *sample = [(sample[0] + sample[1]) / 2.0; 2]);
        }
    }
}

/// The sample at `share` of the way from the second to the third of four, which are interleaved.
#[inline(always)]
fn interpolate(taps: &[f32], share: f32) -> [f32; 2] {
    let ([a, b, c, d], mut terms) = (CATMULL_ROM, [0.0; 8]);
    for i in 0..8 {
        terms[i] = taps[i] * (((a[i] * share + b[i]) * share + c[i]) * share + d[i]);
    }
    [(terms[0] + terms[4]) + (terms[2] + terms[6]), (terms[1] + terms[5]) + (terms[3] + terms[7])]
}
