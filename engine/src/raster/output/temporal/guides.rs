//! Guides: what the 3x3 samples around each new one say about the history there.
//!
//! They give the box of colours that the history is clamped to, and the motion of the nearest of them, so that
//! an edge moves with the surface in front. The *age* is how many frames of history count. It starts again where
//! the last picture showed something at another depth: a disocclusion.

use fearless_simd::u8x32;
use glam::{UVec2, Vec2};

use super::{motion, trace};
use crate::raster::output::picture::Picture;
use crate::raster::output::target::Plane;
use crate::simd::*;
use crate::workers::Workers;

/// Rows in one job.
const BAND: usize = 16;
/// The most frames of history that count. More would be smoother, and slower to follow a change.
const OLDEST: f32 = 12.0;
/// Fetching the history from between its pixels blurs it, so it is cut short by this much for each pixel that
/// it moves, up to the speed at which that blur is at its worst.
const PER_SPEED: f32 = 14.0;
const WORST_SPEED: f32 = 0.25;
/// The same for each pixel by which a sample slides past the surface in front of it.
const PER_SLIP: f32 = 6.0;
/// Depth codes that differ by this much are still one surface.
const TOLERANCE: i32 = 2;
/// The most that a point keeps its history through in one frame: in depth codes, and as a share of the height.
const LONGEST_APPROACH: i32 = 16;
const LONGEST_STEP: f32 = 0.1;

/// The guides of one row of samples.
pub struct GuideRow<'a> {
    pub colors: &'a [i32],
    /// The darkest red, green and blue around, under the age in the top byte.
    pub lows: &'a [i32],
    pub highs: &'a [i32],
    /// In pixels of the history.
    pub motions: &'a [i32],
}

/// The lists in a [`GuideRow`].
const GUIDES: usize = 4;

#[derive(Default)]
pub struct Guides {
    /// Row by row, the lists of a [`GuideRow`].
    words: Vec<i32>,
    /// Of one list, which has room to read a span from any of its words.
    length: usize,
    now: DepthRanges,
    before: DepthRanges,
    /// By worker.
    columns: Vec<Columns>,
}

/// For each sample, a [`trace`] word with the nearest and the furthest depth around it, and its age in the
/// next picture. Rows are whole spans long.
#[derive(Default)]
struct DepthRanges {
    size: UVec2,
    jitter: Vec2,
    words: Vec<i32>,
}

/// What some neighbouring samples have between them.
#[derive(Clone, Copy)]
struct Neighbourhood<S: Simd> {
    low: I32s<S>,
    high: I32s<S>,
    /// The trace and the motion of the nearest, and the trace of the furthest.
    nearest: I32s<S>,
    motion: I32s<S>,
    furthest: I32s<S>,
}

/// The neighbourhoods of the upright runs of three samples along a row, after one that repeats the first.
#[derive(Default)]
struct Columns([Vec<i32>; 5]);

impl Guides {
    /// Makes the next picture start with no history.
    pub fn forget(&mut self) {
        self.now.words.clear();
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> GuideRow<'_> {
        let [colors, lows, highs, motions] =
            each!(k in 4 => &self.words[(y * GUIDES + k) * self.length..][..self.length]);
        GuideRow { colors, lows, highs, motions }
    }

    /// Works them out for a picture that was moved by `jitter` pixels, and is built up by an `enlargement`.
    pub fn update(
        &mut self,
        picture: &Picture,
        jitter: Vec2,
        enlargement: Vec2,
        workers: &Workers,
    ) {
        std::mem::swap(&mut self.now, &mut self.before);
        let Self { words, length, now, before, columns } = self;
        let width = picture.size.x as usize;
        let height = picture.size.y as usize;
        let stride = width.next_multiple_of(LANES);
        *length = stride + 2 * LANES;
        words.resize(height * GUIDES * *length, 0);
        now.size = picture.size;
        now.jitter = jitter;
        now.words.resize(height * stride, 0);
        columns.resize_with(workers.count(), Columns::default);
        columns.iter_mut().flat_map(|it| &mut it.0).for_each(|list| list.resize(*length, 0));

        let bands =
            words.chunks_mut(BAND * GUIDES * *length).zip(now.words.chunks_mut(BAND * stride));
        workers.for_each_with(columns, bands.enumerate(), |columns, (band, (guides, ranges))| {
            let rows = guides.chunks_mut(GUIDES * *length).zip(ranges.chunks_mut(stride));
            for (y, (guides, ranges)) in (band * BAND..).zip(rows) {
                let row = RowJob { picture, y, jitter, enlargement, before };
                dispatch!(workers.simd, simd => {
                    columns.fill(simd, picture, y);
                    row.fill(simd, columns, guides, ranges);
                });
            }
        });
    }
}

/// The lower of each channel of two colours.
#[inline(always)]
pub fn darkest<S: Simd>(a: I32s<S>, b: I32s<S>) -> I32s<S> {
    a.bitcast::<u8x32<S>>().min(b.bitcast::<u8x32<S>>()).bitcast()
}

/// The higher.
#[inline(always)]
pub fn brightest<S: Simd>(a: I32s<S>, b: I32s<S>) -> I32s<S> {
    a.bitcast::<u8x32<S>>().max(b.bitcast::<u8x32<S>>()).bitcast()
}

impl<S: Simd> Neighbourhood<S> {
    #[inline(always)]
    fn join(self, other: Self) -> Self {
        Self {
            low: darkest(self.low, other.low),
            high: brightest(self.high, other.high),
            nearest: self.nearest.min(other.nearest),
            motion: other.nearest.simd_lt(self.nearest).select(other.motion, self.motion),
            furthest: self.furthest.max(other.furthest),
        }
    }
}

impl Columns {
    #[inline(never)]
    #[simd]
    fn fill<S: Simd>(&mut self, simd: S, picture: &Picture, y: usize) {
        let width = picture.size.x as usize;
        let rows = [y, y.saturating_sub(1), (y + 1).min(picture.size.y as usize - 1)];
        let count = width.div_ceil(LANES);
        let [colors, traces, motions] = each!(plane in 3 => each!(k in 3 => {
            &picture.spans([Plane::Color, Plane::Trace, Plane::Motion][plane], rows[k])[..count]
        }));
        let [lows, highs, nearests, moves, furthests] =
            self.0.each_mut().map(|list| &mut list[1..].as_chunks_mut().0[..count]);
        for span in 0..count {
            let [own, above, below] = each!(k in 3 => {
                let [color, trace, motion] = each!(plane in 3 => I32s::load_array_ref(simd, &[colors, traces, motions][plane][k][span]));
                Neighbourhood { low: color, high: color, nearest: trace, motion, furthest: trace }
            });
            let column = own.join(above).join(below);
            lows[span] = column.low.to_array();
            highs[span] = column.high.to_array();
            nearests[span] = column.nearest.to_array();
            moves[span] = column.motion.to_array();
            furthests[span] = column.furthest.to_array();
        }
        for list in &mut self.0 {
            list[0] = list[1];
            list[width + 1] = list[width];
        }
    }

    /// The neighbourhoods of the 3x3 samples around those of the span from `x`.
    #[inline(always)]
    fn around<S: Simd>(lists: [&[i32]; 5], simd: S, x: usize) -> Neighbourhood<S> {
        let [left, own, right] = each!(k in 3 => {
            let [low, high, nearest, motion] = each!(list in 4 => load_ints(simd, &lists[list][x..x + LANES + 2], k));
            Neighbourhood { low, high, nearest, motion, furthest: load_ints(simd, &lists[4][x..x + LANES + 2], k) }
        });
        own.join(left).join(right)
    }
}

/// One row of a picture.
struct RowJob<'a> {
    picture: &'a Picture,
    y: usize,
    jitter: Vec2,
    enlargement: Vec2,
    before: &'a DepthRanges,
}

impl RowJob<'_> {
    #[inline(never)]
    #[simd]
    fn fill<S: Simd>(&self, simd: S, columns: &Columns, guides: &mut [i32], ranges: &mut [i32]) {
        let width = self.picture.size.x as usize;
        let count = width.div_ceil(LANES);
        let length = guides.len() / GUIDES;
        let (colors, guides) = guides.split_at_mut(length);
        colors[..width]
            .copy_from_slice(&self.picture.spans(Plane::Color, self.y).as_flattened()[..width]);
        let last = colors[width - 1];
        colors[width..].fill(last);

        let mut lists = guides.chunks_exact_mut(length).chain([ranges]);
        let [lows, highs, moves, ranges] = each!(_k in 4 => {
            &mut lists.next().expect("there are four guides").as_chunks_mut().0[..count]
        });
        let traces = &self.picture.spans(Plane::Trace, self.y)[..count];
        let motions = &self.picture.spans(Plane::Motion, self.y)[..count];
        let columns = columns.0.each_ref().map(|list| &list[..length]);
        let lookback = Lookback::new(self);
        let mut across = counting_from(simd, 0.0);
        for span in 0..count {
            let around = Columns::around(columns, simd, span * LANES);
            let motion = motion::unpack(around.motion);
            let own_motion = motion::unpack(I32s::load_array_ref(simd, &motions[span]));
            let trusted = trusted_frames(I32s::load_array_ref(simd, &traces[span]));
            let oldest = (trusted / restlessness(motion, own_motion) + 0.5).to_int::<I32s<S>>();
            let age = lookback.age(across, around.nearest, motion).min(oldest);
            // What is blended over this picture may be gone in the next.
            let next_age = (age + 1).min((trusted + 0.5).to_int::<I32s<S>>());
            ranges[span] = trace::join(
                trace::first_code(around.nearest),
                trace::first_code(around.furthest),
                next_age,
            )
            .to_array();
            lows[span] = (around.low | age << 24).to_array();
            highs[span] = around.high.to_array();
            moves[span] = motion::pack(each!(k in 2 => motion[k] * self.enlargement[k])).to_array();
            across += LANES as f32;
        }
    }
}

/// The most frames of history that count for still samples with these traces.
#[inline(always)]
fn trusted_frames<S: Simd>(traces: I32s<S>) -> F32s<S> {
    let trust = (!traces & trace::LOW_MOST).to_float::<F32s<S>>();
    trust * trust * (OLDEST / trace::LOW_MOST.pow(2) as f32)
}

/// How many times fewer count for samples with their `own` motion, which are taken to move by the `motion` of the
/// nearest surface around.
#[inline(always)]
fn restlessness<S: Simd>(motion: [F32s<S>; 2], own: [F32s<S>; 2]) -> F32s<S> {
    let slip = (motion[0] - own[0]).abs() + (motion[1] - own[1]).abs();
    let speed = (motion[0].abs() + motion[1].abs()).at_most(WORST_SPEED);
    1.0 + slip * PER_SLIP + speed * PER_SPEED
}

/// From one row of this picture to the depth ranges of the last, which may have had another size.
struct Lookback<'a> {
    ranges: &'a [i32],
    stride: i32,
    /// Where the row's first sample would be in the last picture if it had not moved, and what a pixel is there.
    start: Vec2,
    ratio: Vec2,
    /// The last column and row of that picture.
    last: Vec2,
}

impl<'a> Lookback<'a> {
    #[inline(always)]
    fn new(&RowJob { picture, y, jitter, before, .. }: &RowJob<'a>) -> Self {
        let size = before.size.as_vec2();
        let ratio = size / picture.size.as_vec2();
        let start = (Vec2::new(0.5, y as f32 + 0.5) - jitter) * ratio + before.jitter - 0.5;
        let stride = before.size.x.next_multiple_of(LANES as u32) as i32;
        Self { ranges: &before.words, stride, start, ratio, last: size - 1.0 }
    }

    /// For how many pictures the points in these columns have been seen before this one.
    #[inline(always)]
    fn age<S: Simd>(&self, columns: F32s<S>, traces: I32s<S>, motion: [F32s<S>; 2]) -> I32s<S> {
        if self.ranges.is_empty() {
            return ints(traces.simd, 0);
        }
        let then =
            each!(k in 2 => [columns + motion[0], motion[1]][k] * self.ratio[k] + self.start[k]);
        let inside = each!(k in 2 => then[k].at_least(0.0).at_most(self.last[k]));
        let was_on_screen =
            (then[0] - inside[0]).abs().at_least((then[1] - inside[1]).abs()).simd_le(1.0);
        let [column, row] = each!(k in 2 => (inside[k] + 0.5).to_int::<I32s<S>>());
        let ranges = gather_run(self.ranges, row * self.stride + column);
        let expected = trace::second_code(traces);
        // A point that has leapt, as in a cut, was seen at another size and from another side.
        let is_near = (expected - trace::first_code(traces)).abs().simd_le(LONGEST_APPROACH)
            & motion[0].abs().at_least(motion[1].abs()).simd_le(self.last.y * LONGEST_STEP);
        let is_same = (expected + TOLERANCE).simd_ge(trace::first_code(ranges))
            & (expected - TOLERANCE).simd_le(trace::second_code(ranges));
        ranges & trace::LOW_MOST & (was_on_screen & is_near & is_same).to_vector()
    }
}
