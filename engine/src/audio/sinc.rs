//! The resampler's filters: sinc functions under a Kaiser window, tabulated for many positions
//! between two samples (Smith and Gossett, 1984).

use std::f64::consts::PI;
use std::sync::OnceLock;

/// The samples that the narrowest filter reads, and the positions that it has weights for. A wider
/// one is smoother, and needs fewer positions.
const TAPS: f64 = 32.0;
const PHASES: f64 = 512.0;
/// As a share of the lower of the two rates. It leaves tones from half that rate on under -40 dB.
const CUTOFF: f64 = 0.445;
/// Side lobes are at -70 dB.
const KAISER_BETA: f64 = 6.8;
/// A sound that is read faster needs a wider filter. There are four to an octave, for five octaves.
const WIDTHS_AN_OCTAVE: f64 = 4.0;
const WIDTHS: usize = 21;

pub(super) struct Filter {
    /// A multiple of eight.
    pub taps: usize,
    phases: u64,
    /// One row for each position from 0 to 1, both included.
    weights: Vec<f32>,
}

impl Filter {
    /// For reading `speed` samples of a sound for each that is heard.
    pub fn for_speed(speed: f64) -> &'static Self {
        static FILTERS: [OnceLock<Filter>; WIDTHS] = [const { OnceLock::new() }; WIDTHS];
        let index = ((libm::log2(speed) * WIDTHS_AN_OCTAVE).ceil() as usize).min(WIDTHS - 1);
        FILTERS[index].get_or_init(|| Self::new(libm::exp2(index as f64 / WIDTHS_AN_OCTAVE)))
    }

    /// How many of the taps come before the sample that a position rounds down to.
    pub fn taps_before(&self) -> usize {
        self.taps / 2 - 1
    }

    /// The weights for a position whose fraction is in 32 bits.
    #[inline(always)]
    pub fn weights(&self, fraction: u32) -> &[f32] {
        let phase = (u64::from(fraction) * self.phases + (1 << 31)) >> 32;
        &self.weights[phase as usize * self.taps..][..self.taps]
    }

    fn new(stretch: f64) -> Self {
        let taps = ((TAPS * stretch).ceil() as usize).next_multiple_of(8);
        let phases = (PHASES / stretch).ceil() as u64;
        let mut filter = Self { taps, phases, weights: Vec::new() };
        for phase in 0..=phases {
            let centre = filter.taps_before() as f64 + phase as f64 / phases as f64;
            let row = Vec::from_iter((0..taps).map(|tap| weight((tap as f64 - centre) / stretch)));
            // With each row adding up to 1, a constant level stays constant.
            let sum: f64 = row.iter().sum();
            filter.weights.extend(row.iter().map(|weight| (weight / sum) as f32));
        }
        filter
    }
}

fn weight(distance: f64) -> f64 {
    let share = distance / (TAPS / 2.0);
    if share.abs() >= 1.0 {
        return 0.0;
    }
    let angle = 2.0 * PI * CUTOFF * distance;
    let sinc = if angle == 0.0 { 1.0 } else { libm::sin(angle) / angle };
    // Less its value at the ends, the window has no step there.
    sinc * (bessel_i0(KAISER_BETA * (1.0 - share * share).sqrt()) - 1.0)
}

fn bessel_i0(x: f64) -> f64 {
    let mut sum = 1.0;
    let mut term = 1.0;
    for index in 1..20 {
        term *= x * x / f64::from(4 * index * index);
        sum += term;
    }
    sum
}
