//! A time in one clip, or in two that are mixed with their cycles in step.

use glam::FloatExt;

use super::clip::{Mask, Pose};
use super::passed::Passed;
use super::repertoire::Repertoire;

#[derive(Clone, Copy)]
pub(super) struct Playhead {
    pub clip: usize,
    /// Seconds into `clip`.
    pub time: f32,
    pub looping: bool,
    pub partner: Option<Partner>,
}

/// A second clip, which is always the same fraction of the way through as the first.
#[derive(Clone, Copy)]
pub(super) struct Partner {
    pub clip: usize,
    /// At most a half.
    pub weight: f32,
}

impl Playhead {
    /// At the start of a clip, or at its end for a negative `speed`.
    pub fn starting(clip: usize, looping: bool, speed: f32, repertoire: &Repertoire) -> Self {
        let time = if speed < 0.0 { repertoire.clips[clip].duration } else { 0.0 };
        Self { clip, time, looping, partner: None }
    }

    pub fn duration(&self, repertoire: &Repertoire) -> f32 {
        repertoire.clips[self.clip].duration
    }

    /// How far through the clip a time is. A clip of one pose has no length, and counts as a second long.
    pub fn phase(&self, time: f32, repertoire: &Repertoire) -> f32 {
        let duration = self.duration(repertoire);
        if duration > 0.0 { time / duration } else { time }
    }

    pub fn is_finished(&self, speed: f32, repertoire: &Repertoire) -> bool {
        let end = if speed < 0.0 { 0.0 } else { self.duration(repertoire) };
        !self.looping && self.time == end
    }

    pub fn seek(&mut self, time: f32, repertoire: &Repertoire) {
        let duration = self.duration(repertoire);
        let time = if self.looping { time.rem_euclid(duration) } else { time.clamp(0.0, duration) };
        // The time is NaN if the speed is, or if a clip with no length loops.
        if !time.is_nan() {
            self.time = time;
        }
    }

    /// Moves on by `seconds`, and notes the stretch that goes by.
    pub fn advance(&mut self, seconds: f32, repertoire: &Repertoire, passed: Option<&mut Passed>) {
        let duration = self.duration(repertoire);
        let seconds = match self.partner {
            // One cycle of the mix lasts the weighted mean of the two clips' lengths.
            Some(Partner { clip, weight }) => {
                seconds * duration / duration.lerp(repertoire.clips[clip].duration, weight)
            }
            None => seconds,
        };
        let before = self.time;
        let unwrapped = before + seconds;
        self.seek(unwrapped, repertoire);
        let Some(passed) = passed else { return };

        // A stretch has the moment that it starts from, and not the one that it stops at.
        let from = self.phase(before, repertoire);
        let to = self.phase(self.time, repertoire);
        if self.looping && seconds.abs() >= duration && seconds != 0.0 {
            passed.add(f32::MIN..f32::MAX);
        } else if seconds > 0.0 && unwrapped < duration {
            passed.add(from..to);
        } else if seconds < 0.0 && unwrapped > 0.0 {
            passed.add(to.next_up()..from.next_up());
        } else if seconds > 0.0 && before < duration {
            passed.add(from..f32::MAX);
            if self.looping {
                passed.add(0.0..to);
            }
        } else if seconds < 0.0 && before > 0.0 {
            passed.add(f32::MIN..from.next_up());
            if self.looping && self.time > 0.0 {
                passed.add(to.next_up()..f32::MAX);
            }
        } else if seconds < 0.0 && self.looping {
            // It stood at the very start, which is also the end.
            passed.add(to.next_up()..f32::MAX);
        }
    }

    /// Sets `pose`, as far as the `mask` reaches. `scratch` only lends its memory.
    pub fn sample(
        &self,
        repertoire: &Repertoire,
        mask: Option<&Mask>,
        pose: &mut Pose,
        scratch: &mut Pose,
    ) {
        pose.copy_from(&repertoire.rest);
        repertoire.clips[self.clip].apply(self.time, mask, pose);
        if let Some(Partner { clip, weight }) = self.partner.filter(|it| it.weight > 0.0) {
            let clip = &repertoire.clips[clip];
            scratch.copy_from(&repertoire.rest);
            clip.apply(self.phase(self.time, repertoire) * clip.duration, mask, scratch);
            pose.blend_from(scratch, 1.0 - weight, mask);
        }
    }
}
