//! Adds voices up. It uses only arithmetic that IEEE 754 defines exactly, in a fixed order, so the
//! samples are the same on every machine.

use super::limiter::Limiter;
use super::playhead::Playhead;
use super::ramp::{FLICKS_PER_SECOND, Ramp};
use super::resample::Window;
use super::sound::Sample;
use crate::limits;

/// Ramps are evaluated this many samples apart, and gains are linear in between.
const BLOCK: usize = 256;
/// The shortest change of a level that is not heard as a click: 10 ms.
const SHORTEST_RAMP: u64 = FLICKS_PER_SECOND / 100;

/// One playing of a sound, by which [`Audio`](crate::Audio) changes or stops it. After its end,
/// calls that name it do nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Voice(pub(super) u64);

/// What is done to a voice. Lengths are in flicks.
#[derive(Clone)]
pub(super) enum Command {
    /// Starts it in silence. Voices are started in rising order.
    Start(Playhead),
    Fade {
        volume: f32,
        length: u64,
    },
    FadeOut {
        length: u64,
    },
    /// Sets the left and the right gain, which multiply the volume.
    Pan([f32; 2]),
    Pitch(f32),
    UseLatestSound,
}

/// The mixer's state for one voice.
#[derive(Clone)]
struct Channel {
    voice: Voice,
    playhead: Playhead,
    volume: Ramp,
    pan: [Ramp; 2],
    is_fading_out: bool,
    /// Until a voice has begun to play, its levels can jump.
    has_begun: bool,
    /// Whether it is among those that are being mixed.
    is_audible: bool,
}

impl Channel {
    fn gains(&self, time: u64) -> [f32; 2] {
        self.pan.map(|side| side.at(time) * self.volume.at(time))
    }

    fn peak(&self, now: u64) -> f32 {
        self.pan[0].peak(now).max(self.pan[1].peak(now)) * self.volume.peak(now)
    }

    fn is_over(&self, now: u64) -> bool {
        self.playhead.is_at_end() || (self.is_fading_out && self.volume.remaining(now) == 0)
    }
}

#[derive(Clone, Default)]
pub(super) struct Mixer {
    /// In the order of their voices.
    channels: Vec<Channel>,
    /// The flicks that have been mixed or skipped.
    now: u64,
    limiter: Limiter,
    /// Scratch space for the indices of the audible channels.
    audible: Vec<usize>,
    /// Scratch space for a channel's own samples.
    window: Window,
}

impl Mixer {
    pub fn has_voices(&self) -> bool {
        !self.channels.is_empty()
    }

    /// Whether more voices would be heard than can be mixed.
    pub fn is_overfull(&self) -> bool {
        let audible = self.channels.iter().filter(|channel| channel.peak(self.now) > 0.0);
        self.channels.len() as u64 > limits::VOICES && audible.count() as u64 > limits::VOICES
    }

    pub fn is_playing(&self, voice: Voice) -> bool {
        self.find(voice).is_some_and(|index| !self.channels[index].is_over(self.now))
    }

    /// Seconds into a voice's sound, unless it has ended or is fading out.
    pub fn time(&self, voice: Voice) -> Option<f64> {
        let channel = &self.channels[self.find(voice)?];
        (!channel.is_fading_out && !channel.playhead.is_at_end()).then(|| channel.playhead.time())
    }

    pub fn apply(&mut self, voice: Voice, command: Command) {
        if let Command::Start(playhead) = command {
            return self.channels.push(Channel {
                voice,
                playhead,
                volume: Ramp::default(),
                pan: [Ramp::default(); 2],
                is_fading_out: false,
                has_begun: false,
                is_audible: false,
            });
        }
        let Some(index) = self.find(voice) else { return };
        let (channel, now) = (&mut self.channels[index], self.now);
        let shortest = if channel.has_begun { SHORTEST_RAMP } else { 0 };
        match command {
            Command::Fade { volume, length } if !channel.is_fading_out => {
                channel.volume.aim(volume, now, length.max(shortest));
            }
            // A fade-out can be hurried, but not put off.
            Command::FadeOut { length }
                if !channel.is_fading_out
                    || length.max(shortest) < channel.volume.remaining(now) =>
            {
                channel.volume.aim(0.0, now, length.max(shortest));
                channel.is_fading_out = true;
            }
            Command::Pan(gains) => {
                channel
                    .pan
                    .iter_mut()
                    .zip(gains)
                    .for_each(|(side, to)| side.aim(to, now, shortest));
            }
            Command::Pitch(pitch) => channel.playhead.pitch = pitch,
            Command::UseLatestSound => channel.playhead.use_latest_sound(),
            _ => {}
        }
    }

    /// Fills `out` with the next samples, of which there are `rate` a second.
    pub fn mix(&mut self, out: &mut [Sample], rate: u32) {
        self.choose_audible();
        if self.audible.is_empty() {
            out.fill([0; 2]);
            self.limiter = Limiter::default();
        } else {
            let mut start = self.now;
            for out in out.chunks_mut(BLOCK) {
                let end = start.wrapping_add(duration(out.len() as u64, rate));
                let sum = &mut [[0.0; 2]; BLOCK][..out.len()];
                let scratch = &mut [[0.0; 2]; BLOCK][..out.len()];
                for &index in &self.audible {
                    let channel = &mut self.channels[index];
                    let samples = channel.playhead.play(scratch, rate, &mut self.window);
                    add(sum, samples, channel.gains(start), channel.gains(end));
                }
                self.limiter.apply(sum, out, rate);
                start = end;
            }
        }
        self.skip(out.len() as u64, rate);
    }

    /// Lets the time of `count` samples pass. Voices end up exactly where mixing would leave them.
    pub fn skip(&mut self, count: u64, rate: u32) {
        self.now = self.now.wrapping_add(duration(count, rate));
        self.channels.retain_mut(|channel| {
            // One that was audible has just been mixed, which moved it.
            if !std::mem::take(&mut channel.is_audible) {
                channel.playhead.skip(count, rate);
            }
            channel.has_begun |= count > 0;
            !channel.is_over(self.now)
        });
    }

    fn find(&self, voice: Voice) -> Option<usize> {
        self.channels.binary_search_by_key(&voice, |channel| channel.voice).ok()
    }

    /// Voice virtualization: only the loudest voices are mixed, and the others just keep time.
    fn choose_audible(&mut self) {
        let Self { channels, audible, now, .. } = self;
        let peak = |index: usize| channels[index].peak(*now);
        audible.clear();
        audible.extend((0..channels.len()).filter(|&index| peak(index) > 0.0));
        let most = limits::VOICES as usize;
        if audible.len() > most {
            audible
                .select_nth_unstable_by(most, |&a, &b| peak(b).total_cmp(&peak(a)).then(a.cmp(&b)));
            audible.truncate(most);
            audible.sort_unstable();
        }
        audible.iter().for_each(|&index| channels[index].is_audible = true);
    }
}

/// Adds `samples` times left and right gains, which run from `from` to `to` over the whole `sum`.
fn add(sum: &mut [[f32; 2]], samples: &[[f32; 2]], from: [f32; 2], to: [f32; 2]) {
    let slope = [0, 1].map(|side| (to[side] - from[side]) / sum.len() as f32);
    let mut gains = from;
    for (sum, sample) in sum.iter_mut().zip(samples) {
        for side in 0..2 {
            sum[side] += sample[side] * gains[side];
            gains[side] += slope[side];
        }
    }
}

/// The flicks that `count` samples last.
fn duration(count: u64, rate: u32) -> u64 {
    count.wrapping_mul(FLICKS_PER_SECOND / u64::from(rate))
}
