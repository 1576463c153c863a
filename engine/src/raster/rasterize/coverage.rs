//! The pixels in which a triangle would pass the depth test, for those that write no depth or write it late.

use glam::{IVec2, Vec3};

use super::buffer::VisibilityBuffer;
use super::coords::{SampleCoords, coord};
use crate::raster::geometry::scan::RowScanner;
use crate::raster::geometry::triangle::{DepthPlane, Triangle, steps_to};
use crate::raster::grid::{SPAN, STRIDE, TILE};
use crate::recycle;
use crate::simd::*;

/// The most spans that one triangle has in a tile.
pub const MOST_SPANS: usize = (TILE * TILE) as usize / SPAN;
const ROOM: usize = MOST_SPANS + LANES;

/// The spans of one triangle without multisampling. Each row's start at its first covered pixel.
pub struct SpanList {
    /// Where each starts in the tile's buffers.
    indices: [i32; ROOM],
    /// The same as a column and a row, counted from the first of the triangle's box.
    columns: [f32; ROOM],
    rows: [f32; ROOM],
    /// The covered pixels from there to the end of the row.
    lengths: [i32; ROOM],
    count: usize,
    depth: DepthPlane<f32>,
}

impl Default for SpanList {
    fn default() -> Self {
        Self {
            indices: [0; _],
            columns: [0.0; _],
            rows: [0.0; _],
            lengths: [0; _],
            count: 0,
            depth: DepthPlane::default(),
        }
    }
}

/// One span of a [`SpanList`].
#[derive(Clone, Copy)]
pub struct Span<S: Simd> {
    pub index: usize,
    /// Its pixels' columns and rows, counted from the first of the triangle's box.
    pub in_box: [F32s<S>; 2],
    pub inv_depth: F32s<S>,
    /// The pixels that the triangle covers, and is not hidden in.
    pub shows: Mask<S>,
}

impl SpanList {
    /// Pixels may be left out where one of the `cuts` is negative. Each is a change to the right, a change
    /// downwards, and a value at the first pixel of the triangle's box.
    #[inline(never)]
    #[simd]
    pub fn scan<S: Simd, const CUTS: usize>(
        &mut self,
        simd: S,
        triangle: &Triangle,
        cuts: &[Vec3; CUTS],
    ) {
        let Triangle { first, size, depth, .. } = *triangle;
        let mut scanner = RowScanner::new(simd, triangle, IVec2::ZERO, 1, size.x);
        let mut rows = lane_numbers(simd);
        let mut count = 0;
        for _ in (0..size.y).step_by(LANES) {
            let mut covered = scanner.next_rows();
            for cut in cuts {
                let crossing = (rows.to_float::<F32s<S>>() * cut.y + cut.z) * (-1.0 / cut.x);
                // NaN cuts nothing off.
                if cut.x.is_sign_positive() {
                    covered.start = (crossing + 1.0)
                        .at_least(covered.start.to_float::<F32s<S>>())
                        .at_most(TILE as f32)
                        .to_int();
                } else {
                    covered.end = (crossing + 1.0)
                        .at_most(covered.end.to_float::<F32s<S>>())
                        .at_least(0.0)
                        .to_int();
                }
            }
            let row_index = (rows + first.y) * STRIDE as i32 + first.x;
            let mut start = covered.start;
            let mut length = (covered.end - start) & rows.simd_lt(size.y).to_vector();
            // Each round takes one span from every row that has any left.
            while length.simd_gt(0).any_true() {
                let compress = Compress::new(simd, length.simd_gt(0));
                let at = count.min(MOST_SPANS);
                compress.ints(row_index + start, &mut self.indices, at);
                compress.floats(start.to_float(), &mut self.columns, at);
                compress.floats(rows.to_float(), &mut self.rows, at);
                compress.ints(length, &mut self.lengths, at);
                count += compress.count;
                start += SPAN as i32;
                length -= SPAN as i32;
            }
            rows += LANES as i32;
        }
        self.count = count;
        self.depth = depth;
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.count.min(MOST_SPANS)
    }

    /// Holds one span against the depth buffer.
    #[inline(always)]
    pub fn test<S: Simd>(&self, simd: S, number: usize, buffer: &VisibilityBuffer) -> Span<S> {
        let index = self.indices[number] as u32 as usize;
        let in_box = [counting_from(simd, self.columns[number]), floats(simd, self.rows[number])];
        let inv_depth = self.depth.at(in_box[0], in_box[1]);
        let in_front = inv_depth.simd_ge(load_floats(simd, &buffer.inv_depth, index));
        Span {
            index,
            in_box,
            inv_depth,
            shows: in_front & lane_numbers(simd).simd_lt(self.lengths[number]),
        }
    }
}

/// A span in which a triangle shows, with or without multisampling.
#[derive(Clone, Copy, Default)]
pub struct CoveredSpan {
    /// For each pixel, a bit for each sample that shows the triangle.
    pub coverage: Stored<i32>,
    /// The [`SampleCoords`] of the first such sample, and the triangle's inverse depth there.
    pub coords: Stored<i32>,
    pub inv_depth: Stored<f32>,
}

/// One worker's memory for the coverage of one triangle after another.
#[derive(Default)]
pub struct Coverage {
    pub list: Box<SpanList>,
    spans: Vec<CoveredSpan>,
}

impl Coverage {
    /// See [`recycle::equalize_capacity`].
    pub fn equalize_capacity<O>(owners: &mut [O], part: impl Fn(&mut O) -> &mut Self) {
        recycle::equalize_capacity(owners, |owner| &mut part(owner).spans);
    }

    /// The spans in which a triangle shows at some sample.
    #[inline(never)]
    #[simd]
    pub fn find<S: Simd>(
        &mut self,
        simd: S,
        triangle: &Triangle,
        buffer: &VisibilityBuffer,
    ) -> &[CoveredSpan] {
        let Self { list, spans } = self;
        spans.clear();
        spans.reserve(MOST_SPANS);
        if buffer.multisampled {
            find_multisampled(simd, triangle, buffer, spans);
            return spans;
        }
        list.scan(simd, triangle, &[]);
        for number in 0..list.len() {
            let Span { index, inv_depth, shows, .. } = list.test(simd, number, buffer);
            if shows.any_true() {
                let first = coord(index % STRIDE, index / STRIDE, 0);
                spans.push(CoveredSpan {
                    coverage: Stored((shows.to_vector() & 1).to_array()),
                    coords: Stored(SampleCoords::span(simd, first).0.to_array()),
                    inv_depth: Stored(inv_depth.to_array()),
                });
            }
        }
        spans
    }
}

/// Each of a pixel's four samples lies on a grid of its own, which is scan converted apart. The spans
/// start at multiples of their length, so that none leaves its quarter of the slots.
#[inline(always)]
fn find_multisampled<S: Simd>(
    simd: S,
    triangle: &Triangle,
    buffer: &VisibilityBuffer,
    spans: &mut Vec<CoveredSpan>,
) {
    let pitch = steps_to(true, 2, 0).x;
    let offsets = each!(sample in 4 => steps_to(true, sample as i32 % 2, sample as i32 / 2));
    let corner: IVec2 = triangle.first >> 1;
    let size: IVec2 = (triangle.size + 1) >> 1;
    let mut scanners =
        each!(sample in 4 => RowScanner::new(simd, triangle, offsets[sample], pitch, size.x));
    for top in (0..size.y).step_by(LANES) {
        let rows = lane_numbers(simd) + top;
        let covered = each!(sample in 4 => scanners[sample].next_rows());
        let start =
            covered[0].start.min(covered[1].start).min(covered[2].start.min(covered[3].start));
        let end = covered[0].end.max(covered[1].end).max(covered[2].end.max(covered[3].end));
        for lane in true_lanes(start.simd_lt(end) & rows.simd_lt(size.y)) {
            let y = (corner.y + rows[lane]) as usize;
            let left = (corner.x + start[lane]) as usize / SPAN * SPAN;
            for x in (left..(corner.x + end[lane]) as usize).step_by(SPAN) {
                let columns = lane_numbers(simd) + (x as i32 - corner.x);
                let behind = buffer.inv_depths_at(simd, x, y);
                let mut coverage = ints(simd, 0);
                let mut first_sample = ints(simd, 0);
                let mut first_inv_depth = floats(simd, triangle.depth.nearest);
                each!(step in 4 => {
                    let sample = 3 - step;
                    let across = (columns * pitch + offsets[sample].x).to_float();
                    let down = floats(simd, (rows[lane] * pitch + offsets[sample].y) as f32);
                    let inv_depth = triangle.depth.at(across, down);
                    let shows = columns.simd_ge(covered[sample].start[lane])
                        & columns.simd_lt(covered[sample].end[lane])
                        & inv_depth.simd_ge(behind[sample]);
                    coverage |= shows.to_vector() & (1 << sample);
                    first_sample = shows.select(ints(simd, sample as i32), first_sample);
                    first_inv_depth = shows.select(inv_depth, first_inv_depth);
                });
                if coverage.simd_gt(0).any_true() {
                    let first = coord(x, y, 0);
                    let coords = SampleCoords::span(simd, first).with_samples(first_sample);
                    spans.push(CoveredSpan {
                        coverage: Stored(coverage.to_array()),
                        coords: Stored(coords.0.to_array()),
                        inv_depth: Stored(first_inv_depth.to_array()),
                    });
                }
            }
        }
    }
}
