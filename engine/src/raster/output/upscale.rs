//! Scaling a picture up, by bilinear or nearest-neighbour interpolation of its sRGB levels.

use super::picture::Picture;
use super::target::{Plane, Target};
use crate::simd::*;
use crate::workers::Workers;

/// Rows in one job.
const BAND: usize = 32;

/// Where eight pixels of a row come from. They span no more than eight of the smaller picture's.
#[derive(Clone, Copy, Default)]
struct Taps {
    first: usize,
    /// From `first` to each one's left neighbour.
    offsets: [i32; LANES],
    /// The weight of its right neighbour, out of 256.
    weights: [i32; LANES],
}

#[derive(Default)]
pub struct Upscaler {
    columns: Vec<Taps>,
    /// For each worker, two rows of the picture mixed into one.
    mixed: Vec<Vec<i32>>,
}

impl Upscaler {
    /// Fills every plane of `target` from a picture that is no larger. Only colours can be `smooth`.
    pub fn copy(
        &mut self,
        picture: &Picture,
        target: &mut Target<'_>,
        smooth: bool,
        workers: &Workers,
    ) {
        self.mixed.resize_with(workers.count(), Vec::new);
        self.mixed.iter_mut().for_each(|row| row.resize(picture.size.x as usize + 2 * LANES, 0));
        for plane in Plane::ALL {
            if target.has(plane) {
                self.copy_plane(picture, plane, target, smooth && plane == Plane::Color, workers);
            }
        }
    }

    fn copy_plane(
        &mut self,
        picture: &Picture,
        plane: Plane,
        target: &mut Target<'_>,
        smooth: bool,
        workers: &Workers,
    ) {
        let from = picture.size;
        let Target { size: to, stride, .. } = *target;
        self.columns.clear();
        self.columns.extend((0..to.x).step_by(LANES).map(|x| {
            let sources = each!(lane in LANES => Source::of((x + lane as u32).min(to.x - 1), from.x, to.x, smooth));
            let first = sources[0].index;
            Taps { first, offsets: sources.map(|it| (it.index - first) as i32), weights: sources.map(|it| it.weight) }
        }));
        let columns = &self.columns;
        let picture_row =
            |y: usize| &picture.plane(plane)[y * from.x as usize..][..from.x as usize];
        let bands = target.planes[plane as usize].chunks_mut(BAND * stride).enumerate();
        workers.for_each_with(&mut self.mixed, bands, |mixed, (band, rows)| {
            for (y, row) in ((band * BAND) as u32..).zip(rows.chunks_mut(stride)) {
                let row = &mut row[..to.x as usize];
                let Source { index, weight } = Source::of(y, from.y, to.y, smooth);
                if from == to {
                    row.copy_from_slice(picture_row(index));
                    continue;
                }
                let lower = picture_row(index + usize::from(weight > 0));
                dispatch!(workers.simd, simd => {
                    mix_rows(simd, picture_row(index), lower, weight, mixed);
                    stretch(simd, mixed, columns, smooth, row);
                });
            }
        });
    }
}

/// Where a column or a row comes from in the smaller picture.
#[derive(Clone, Copy)]
struct Source {
    index: usize,
    /// The weight of the next one, out of 256.
    weight: i32,
}

impl Source {
    /// For number `at` of `to`, in a picture that has `from`.
    fn of(at: u32, from: u32, to: u32, smooth: bool) -> Self {
        let center = (2 * i64::from(at) + 1) * i64::from(from) * 128 / i64::from(to);
        let position =
            if smooth { (center - 128).clamp(0, i64::from(from - 1) * 256) } else { center & !255 };
        Self { index: (position >> 8) as usize, weight: (position & 255) as i32 }
    }
}

#[simd]
fn mix_rows<S: Simd>(simd: S, upper: &[u32], lower: &[u32], weight: i32, mixed: &mut [i32]) {
    mixed[..upper.len()].copy_from_slice(bytemuck::cast_slice(upper));
    if weight == 0 {
        return;
    }
    for (x, lower) in (0..).step_by(LANES).zip(bytemuck::cast_slice::<_, i32>(lower).chunks(LANES))
    {
        let lower = lower.first_chunk().copied().unwrap_or_else(|| eight(lower, 0).map(|it| *it));
        store_ints(
            mix(load_ints(simd, mixed, x), I32s::load_array(simd, lower), ints(simd, weight)),
            mixed,
            x,
        );
    }
}

#[simd]
fn stretch<S: Simd>(simd: S, mixed: &[i32], columns: &[Taps], smooth: bool, row: &mut [u32]) {
    for (taps, run) in columns.iter().zip(row.chunks_mut(LANES)) {
        let offsets = I32s::load_array(simd, taps.offsets);
        let [left, right] = each!(k in 2 => {
            permute(load_ints(simd, mixed, taps.first + k).bitcast(), offsets).bitcast::<I32s<S>>()
        });
        let words =
            if smooth { mix(left, right, I32s::load_array(simd, taps.weights)) } else { left };
        store_words(words, run);
    }
}

/// `from` at a weight of 0, and `to` at 256. Two channels share each 32 bits.
#[inline(always)]
pub(super) fn mix<S: Simd>(from: I32s<S>, to: I32s<S>, weight: I32s<S>) -> I32s<S> {
    let weight: I16Pairs<S> = (weight << 16 | weight).bitcast();
    let [blue_red, green] = each!(k in 2 => {
        let [from, to] = each!(side in 2 => ([from, to][side] >> (8 * k as u32) & 0x00ff_00ff).bitcast::<I16Pairs<S>>());
        ((from << 8) + (to - from) * weight + 128).bitcast::<I32s<S>>()
    });
    (blue_red >> 8 & 0x00ff_00ff) | (green & 0xff00)
}
