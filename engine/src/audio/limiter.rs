//! A peak limiter. Where the sum would clip, it is turned down at once, and later back up.

use super::sound::{Sample, quantize};

const FULL_SCALE: f32 = 32768.0;
/// Seconds for which the gain stays down. That outlasts half a wave of the lowest tone, whose shape
/// would be flattened if the gain rose between its peaks.
const HOLD: f32 = 0.03;
/// From then on the gain's logarithm rises with this acceleration, so that 80 dB take half a second.
const ACCELERATION: f32 = 100.0;

#[derive(Clone)]
pub(super) struct Limiter {
    gain: f32,
    /// Seconds since it last turned the sum down.
    calm: f32,
}

impl Default for Limiter {
    fn default() -> Self {
        Self { gain: 1.0, calm: 0.0 }
    }
}

impl Limiter {
    pub fn apply(&mut self, sum: &[[f32; 2]], out: &mut [Sample], rate: u32) {
        let period = 1.0 / rate as f32;
        for (out, &[left, right]) in out.iter_mut().zip(sum) {
            if self.gain < 1.0 {
                self.calm += period;
                let rise = ACCELERATION * (self.calm - HOLD).max(0.0) * period;
                self.gain = (self.gain * (1.0 + rise)).min(1.0);
            }
            let peak = left.abs().max(right.abs());
            if peak * self.gain > FULL_SCALE {
                self.gain = FULL_SCALE / peak;
                self.calm = 0.0;
            }
            let gain = self.gain / FULL_SCALE;
            *out = [quantize(left * gain), quantize(right * gain)];
        }
    }
}
