//! The history: the picture that has been built so far, and fetching from between its pixels.

use fearless_simd::u16x16;
use glam::UVec2;

use super::motion;
use crate::simd::*;

/// The pixels on each side that repeat the edge, so that no filter has to look for it.
const MARGIN: usize = 2;
/// How far the cubic dips, in Q15. At -0.5 it would be Catmull and Rom's, and this is a little sharper.
const DIP: i16 = (-0.65 * 32768.0) as i16;
/// A weight of 1, across and down.
const WHOLE_ACROSS: i16 = 1 << 6;
const WHOLE_DOWN: i16 = 1 << 14;

/// `0x00RRGGBB` for each pixel.
#[derive(Default)]
pub struct History {
    pub size: UVec2,
    words: Vec<i32>,
}

/// One row of a [`History`], with its margins.
pub struct HistoryRow<'a>(&'a mut [i32]);

impl History {
    pub fn resize(&mut self, size: UVec2) {
        self.size = size;
        self.words.resize(self.stride() * (size.y as usize + 2 * MARGIN), 0);
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        (self.size.x as usize).next_multiple_of(LANES) + LANES
    }

    /// Its rows, in bands of this many.
    pub fn bands(
        &mut self,
        rows: usize,
    ) -> impl Iterator<Item = impl Iterator<Item = HistoryRow<'_>> + Send> + Send {
        let stride = self.stride();
        let inside = &mut self.words[MARGIN * stride..][..self.size.y as usize * stride];
        inside.chunks_mut(rows * stride).map(move |band| band.chunks_mut(stride).map(HistoryRow))
    }

    /// To be called once all rows have been written.
    pub fn repeat_top_and_bottom(&mut self) {
        let stride = self.stride();
        let last = MARGIN + self.size.y as usize - 1;
        for step in 1..=MARGIN {
            self.words
                .copy_within(MARGIN * stride..(MARGIN + 1) * stride, (MARGIN - step) * stride);
            self.words.copy_within(last * stride..(last + 1) * stride, (last + step) * stride);
        }
    }

    pub fn sampler(&self) -> HistorySampler<'_> {
        let stride = self.stride();
        // The filter starts a pixel up and to the left.
        let first = &self.words[(MARGIN - 1) * (stride + 1)..];
        let length = first.len() - 3 * stride;
        HistorySampler {
            rows: each!(row in 4 => &first[row * stride..][..length]),
            stride: stride as i32,
            last: (self.size - 1).as_ivec2().to_array(),
        }
    }
}

/// Filters a [`History`] by a cubic, since a linear filter would blur it a little more in every frame.
#[derive(Clone, Copy)]
pub struct HistorySampler<'a> {
    /// The words from each of the filter's rows on.
    rows: [&'a [i32]; 4],
    stride: i32,
    last: [i32; 2],
}

impl HistorySampler<'_> {
    /// The colours at the ends of a [`motion`] from eight pixels.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, pixels: [I32s<S>; 2], motions: I32s<S>) -> I32s<S> {
        let simd = motions.simd;
        let whole = motion::whole_pixels(motions);
        let [column, row] = each!(k in 2 => (pixels[k] + whole[k]).max(0).min(self.last[k]));
        let first = row * self.stride + column;
        let weights = Weights::new(motion::fractions(motions));
        let sums = if is_uniform(first - lane_numbers(simd)) {
            let first = first[0] as u32 as usize;
            add_rows(each!(row in 4 => {
                let run = &self.rows[row][first..first + LANES + 3];
                weights.filter_row(row, each!(k in 4 => load_ints(simd, run, k)))
            }))
        } else {
            add_rows(each!(row in 4 => {
                let runs = Runs::<f32, 4>::new(bytemuck::cast_slice(self.rows[row]), first);
                let taps = columns(simd, each!(lane in LANES => *runs.get(lane)));
                weights.filter_row(row, each!(k in 4 => taps[k].bitcast()))
            }))
        };
        // A level is worth half of `WHOLE_ACROSS` by now.
        let [blue_red, green] =
            each!(k in 2 => ((sums[k] + WHOLE_ACROSS / 4) >> 5).max(0).min(255));
        (green << 8 | blue_red).bitcast()
    }
}

/// The weights of 4x4 pixels. They work on blue and red at once, and then on green.
struct Weights<S: Simd> {
    /// Pairs of bytes, for the first two columns and for the last two.
    across: [I16Pairs<S>; 2],
    down: [I16Pairs<S>; 4],
}

impl<S: Simd> Weights<S> {
    /// From the way between the middle two rows and columns, in Q15, as [`motion::fractions`] has it.
    #[inline(always)]
    fn new(fraction: I16Pairs<S>) -> Self {
        let simd = fraction.simd;
        // A linear filter, with a dip on either side.
        let rest = WHOLE_DOWN - (fraction >> 1);
        let dip = multiply_q15(multiply_q15(rest, fraction), I16Pairs::splat(simd, DIP));
        let last = multiply_q15(dip, fraction);
        let first = dip - last;
        let second = rest + last - (first + first);
        let down = [first, second, WHOLE_DOWN - first - second - last, last];

        let [first, second, last] = each!(k in 3 => {
            let weight = [first, second, last][k].bitcast::<I32s<S>>() >> 16;
            (repeat_low_halves(weight) + 128) >> 8
        });
        let third = WHOLE_ACROSS - first - second - last;
        Self {
            across: [second << 8 | first & 255, last << 8 | third & 255],
            down: each!(k in 4 => repeat_low_halves(down[k].bitcast())),
        }
    }

    #[inline(always)]
    fn filter_row(&self, row: usize, taps: [I32s<S>; 4]) -> [I16Pairs<S>; 2] {
        let [left, right] = each!(pair in 2 => {
            let [a, b] = each!(k in 2 => taps[2 * pair + k].bitcast::<u16x16<S>>());
            let bytes = [b << 8 | a & 0x00ff, b & 0xff00 | a >> 8];
            each!(k in 2 => dot_byte_pairs(bytes[k].bitcast(), self.across[pair]))
        });
        each!(k in 2 => multiply_q15(left[k] + right[k], self.down[row]))
    }
}

#[inline(always)]
fn add_rows<S: Simd>(rows: [[I16Pairs<S>; 2]; 4]) -> [I16Pairs<S>; 2] {
    each!(k in 2 => (rows[0][k] + rows[1][k]) + (rows[2][k] + rows[3][k]))
}

impl HistoryRow<'_> {
    /// Its pixels, a span at a time.
    #[inline(always)]
    pub fn spans(&mut self) -> &mut [[i32; LANES]] {
        self.0[MARGIN..].as_chunks_mut().0
    }

    /// To be called once the row's `width` pixels have been set.
    pub fn repeat_ends(&mut self, width: usize) {
        let first = self.0[MARGIN];
        let last = self.0[MARGIN + width - 1];
        self.0[..MARGIN].fill(first);
        self.0[MARGIN + width..].fill(last);
    }

    pub fn copy_to(&self, pixels: &mut [u32]) {
        pixels.copy_from_slice(bytemuck::cast_slice(&self.0[MARGIN..][..pixels.len()]));
    }
}
