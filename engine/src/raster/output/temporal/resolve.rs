//! The resolve: each pixel's history is fetched, clamped, and blended with the nearest new sample.

use super::guides::{GuideRow, Guides, brightest, darkest};
use super::history::{HistoryRow, HistorySampler};
use crate::raster::grid::SUBPIXELS;
use crate::raster::output::upscale::mix;
use crate::simd::*;

/// A sample that is `d` of the frame's pixels from a pixel's centre weighs `exp(-FALLOFF d²)` there.
const FALLOFF: f32 = 3.0;
/// Where there is no history, the interpolated samples count as one of this many frames.
const INTERPOLATED_AGE: f32 = 4.0;

/// Where a column or a row of the frame lies among those of the samples.
#[derive(Clone, Copy)]
pub struct Place {
    /// The sample before it, and the way from there to the next, out of 256.
    index: usize,
    fraction: i32,
    /// The weight of the nearer of the two.
    weight: f32,
}

impl Place {
    /// For number `at` of `pixels`, among `samples` that were moved by `jitter` subpixels.
    pub fn of(at: u32, samples: u32, pixels: u32, jitter: i32) -> Self {
        let center =
            ((2 * i64::from(at) + 1) * i64::from(samples) * 128 / i64::from(pixels)) as i32;
        let position = center + jitter - SUBPIXELS / 2;
        let inside = position.clamp(0, (samples as i32 - 1) * SUBPIXELS);
        let nearest = (inside + SUBPIXELS / 2) & -SUBPIXELS;
        let distance =
            (position - nearest) as f32 * pixels as f32 / (samples as i32 * SUBPIXELS) as f32;
        let weight = libm::expf(-FALLOFF * (distance * distance).min(8.0));
        Self { index: (inside / SUBPIXELS) as usize, fraction: inside % SUBPIXELS, weight }
    }

    fn nearest(self) -> usize {
        self.index + usize::from(self.fraction >= SUBPIXELS / 2)
    }

    /// The weight of a sample in a pixel, on average, where this share of the frame's width is drawn.
    pub fn mean_weight(scale: f32) -> f32 {
        (scale * scale * std::f32::consts::PI / FALLOFF).min(0.65)
    }
}

/// The [`Place`]s of a span. They cover no more than eight samples.
#[derive(Clone, Copy, Default)]
pub struct SpanPlaces {
    first_index: usize,
    first_nearest: usize,
    /// These two count from the firsts.
    indices: Stored<i32>,
    nearest: Stored<i32>,
    fractions: Stored<i32>,
    weights: Stored<f32>,
}

impl SpanPlaces {
    /// For each pixel, the word of its nearest sample in a row of guides.
    #[inline(always)]
    fn nearest_of<S: Simd>(&self, simd: S, words: &[i32]) -> I32s<S> {
        pick(simd, words, self.first_nearest, self.nearest.get(simd))
    }

    pub fn new(places: [Place; LANES]) -> Self {
        let first_index = places[0].index;
        let first_nearest = places[0].nearest();
        Self {
            first_index,
            first_nearest,
            indices: Stored(places.map(|it| (it.index - first_index) as i32)),
            nearest: Stored(places.map(|it| (it.nearest() - first_nearest) as i32)),
            fractions: Stored(places.map(|it| it.fraction)),
            weights: Stored(places.map(|it| it.weight)),
        }
    }
}

/// What the rows of one frame are resolved from.
pub struct Resolve<'a> {
    pub guides: &'a Guides,
    pub history: HistorySampler<'a>,
    pub spans: &'a [SpanPlaces],
    pub mean_weight: f32,
    /// The age of the whole history, if the view stands still. Nothing in it is stale then, so none is clamped.
    pub still_age: Option<f32>,
}

impl Resolve<'_> {
    /// Fills row `y` with the history of its pixels. Blending is left to a loop of its own, since one long chain
    /// of steps would keep the processor waiting.
    #[inline(never)]
    #[simd]
    pub fn fetch<S: Simd>(&self, simd: S, y: u32, place: Place, row: &mut HistoryRow<'_>) {
        let motions = self.guides.row(place.nearest()).motions;
        let history = self.history;
        let mut pixels = [lane_numbers(simd), ints(simd, y as i32)];
        for (span, colors) in self.spans.iter().zip(row.spans()) {
            *colors = history.sample(pixels, span.nearest_of(simd, motions)).to_array();
            pixels[0] += LANES as i32;
        }
    }

    /// Clamps that history, and blends the new samples in.
    #[inline(never)]
    #[simd]
    pub fn blend<S: Simd>(&self, simd: S, place: Place, row: &mut HistoryRow<'_>) {
        let GuideRow { colors, lows, highs, .. } = self.guides.row(place.nearest());
        let row_weight = place.weight / self.mean_weight;
        for (span, words) in self.spans.iter().zip(row.spans()) {
            let mut history = I32s::load_array_ref(simd, words);
            let mut age = floats(simd, self.still_age.unwrap_or(0.0));
            if self.still_age.is_none() {
                let low = span.nearest_of(simd, lows);
                history = darkest(brightest(history, low), span.nearest_of(simd, highs));
                age = (low >> 24).to_float();
                let is_new = age.simd_eq(0.0);
                if is_new.any_true() {
                    history = is_new.select(self.interpolate(simd, place, span), history);
                    age = is_new.select(floats(simd, INTERPOLATED_AGE), age);
                }
            }
            let weight = span.weights.get(simd) * row_weight;
            // The square of a level is near enough to its light, which is what a pixel is the mean of.
            let old = levels(history);
            let new = levels(span.nearest_of(simd, colors));
            let light = (old * old).lerp(new * new, weight / (weight + age));
            *words = srgb::pack(Vec3s::new(each!(k in 3 => light.axis(k).at_least(0.0).sqrt())))
                .to_array();
        }
    }

    /// The new samples alone, filtered bilinearly. That stands in where there is no history.
    #[inline(always)]
    fn interpolate<S: Simd>(&self, simd: S, place: Place, span: &SpanPlaces) -> I32s<S> {
        let [upper, lower] = each!(row in 2 => {
            let colors = self.guides.row(place.index + row * usize::from(place.fraction > 0)).colors;
            let [left, right] = each!(k in 2 => pick(simd, colors, span.first_index + k, span.indices.get(simd)));
            mix(left, right, span.fractions.get(simd))
        });
        mix(upper, lower, ints(simd, place.fraction))
    }
}

/// The words at these offsets, of the eight from `first`.
#[inline(always)]
fn pick<S: Simd>(simd: S, words: &[i32], first: usize, offsets: I32s<S>) -> I32s<S> {
    permute(load_ints(simd, words, first).bitcast(), offsets).bitcast()
}

/// The red, green and blue of `0x..RRGGBB`.
#[inline(always)]
fn levels<S: Simd>(words: I32s<S>) -> Vec3s<S> {
    Vec3s::new(each!(k in 3 => (words >> [16, 8, 0][k] & 255).to_float()))
}
