//! The samples that wait to be shaded with one plan, in groups of eight.
//!
//! A span stays a span, so its light can be stored where it lies. *Strays*, the samples from the edges of
//! surfaces and from narrow triangles, are packed into groups of their own, which keeps the lanes full.

use crate::raster::geometry::triangle::Triangle;
use crate::raster::material::attributes::TriangleOffsets;
use crate::raster::rasterize::coords::{SampleCoords, coord};
use crate::raster::rasterize::coverage::CoveredSpan;
use crate::shader::interpreter::GROUPS;
use crate::simd::*;

/// Eight samples, each of which stands for a triangle's part of a pixel.
#[derive(Clone, Copy)]
pub struct Samples<S: Simd> {
    pub coords: SampleCoords<S>,
    pub triangles: TriangleOffsets<S>,
    pub inv_depth: F32s<S>,
    /// For a triangle that is drawn in order, a bit for each of the pixel's samples that it covers. It is 0
    /// in an unused lane. Opaque triangles have no use for it.
    pub coverage: I32s<S>,
}

/// How the samples of a group lie.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Layout {
    #[default]
    Scattered,
    /// In eight pixels in a row.
    Span,
    /// The same, and each pixel's centre is known to be inside its triangle.
    CenteredSpan,
}

/// [`Samples`] at rest.
#[derive(Clone, Copy, Default)]
pub struct SampleGroup {
    columns: [Stored<i32>; 4],
    /// Whether all samples are known to be of one triangle.
    pub has_one_triangle: bool,
    pub layout: Layout,
}

impl<S: Simd> Samples<S> {
    #[inline(always)]
    fn columns<const COUNT: usize>(&self) -> [I32s<S>; COUNT] {
        let all = [self.coords.0, self.triangles.0, self.inv_depth.bitcast(), self.coverage];
        *all.first_chunk().expect("there are no more")
    }
}

impl SampleGroup {
    #[inline(always)]
    fn set<S: Simd, const COLUMNS: usize>(
        &mut self,
        columns: [I32s<S>; COLUMNS],
        layout: Layout,
        has_one_triangle: bool,
    ) {
        for (stored, column) in self.columns.iter_mut().zip(columns) {
            stored.set(column);
        }
        self.layout = layout;
        self.has_one_triangle = has_one_triangle;
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S) -> Samples<S> {
        let [coords, triangles, inv_depth, coverage] = each!(k in 4 => self.columns[k].get(simd));
        Samples {
            coords: SampleCoords(coords),
            triangles: TriangleOffsets(triangles),
            inv_depth: inv_depth.bitcast(),
            coverage,
        }
    }

    /// The [`coord`](crate::raster::rasterize::coords::coord) of its first sample.
    #[inline(always)]
    pub fn first_coord(&self) -> i32 {
        self.columns[0].0[0]
    }

    /// The offset of its first sample's triangle.
    #[inline(always)]
    pub fn first_triangle(&self) -> i32 {
        self.columns[1].0[0]
    }
}

/// Runs `$body` with `$triangles` bound to the attributes of a group's triangles. It is compiled twice, since
/// one triangle's numbers need only be repeated, where those of several must be gathered.
macro_rules! with_triangles {
    ($simd:expr, $table:expr, $group:expr, |$triangles:ident| $body:expr) => {
        if $group.has_one_triangle {
            let $triangles = $table.one($simd, $group.first_triangle());
            $body
        } else {
            let $triangles = $table.many($group.get($simd).triangles);
            $body
        }
    };
}
pub(super) use with_triangles;

/// Collects chosen lanes of some vectors until there are eight.
pub struct Strays<const COLUMNS: usize> {
    columns: [[i32; 2 * LANES]; COLUMNS],
    count: usize,
}

impl<const COLUMNS: usize> Default for Strays<COLUMNS> {
    fn default() -> Self {
        Self { columns: [[0; _]; _], count: 0 }
    }
}

impl<const COLUMNS: usize> Strays<COLUMNS> {
    /// Adds the lanes whose bits are set, and returns eight if there are now that many.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        mut columns: [I32s<S>; COLUMNS],
        chosen: u64,
    ) -> Option<[I32s<S>; COLUMNS]> {
        let simd = columns[0].simd;
        let compress = Compress::of_bits(simd, chosen);
        let count = self.count % LANES;
        for (new, kept) in columns.iter().zip(&mut self.columns) {
            compress.ints(*new, kept, count);
        }
        self.count = (count + compress.count) % LANES;
        if count + compress.count < LANES {
            return None;
        }
        for (full, kept) in columns.iter_mut().zip(&mut self.columns) {
            *full = load_ints(simd, kept, 0);
            store_ints(load_ints(simd, kept, LANES), kept, 0);
        }
        Some(columns)
    }

    /// Returns those that are left, if there are any. The spare lanes repeat the first.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S) -> Option<[I32s<S>; COLUMNS]> {
        if self.count == 0 {
            return None;
        }
        let is_used = lane_numbers(simd).simd_lt(std::mem::take(&mut self.count) as i32);
        let mut columns = [ints(simd, 0); COLUMNS];
        for (column, stored) in columns.iter_mut().zip(&self.columns) {
            *column = is_used.select(load_ints(simd, stored, 0), ints(simd, stored[0]));
        }
        Some(columns)
    }
}

/// Whoever adds to it must empty it as soon as it [is full](SampleQueue::is_full). It keeps this many of the
/// fields of [`Samples`].
#[derive(Default)]
pub struct SampleQueue<const COLUMNS: usize> {
    groups: [SampleGroup; GROUPS],
    len: usize,
    strays: Strays<COLUMNS>,
}

/// For samples that may be shaded in any order, and more than once.
pub type OpaqueQueue = SampleQueue<3>;
/// For triangles that are drawn one after the other.
pub type OrderedQueue = SampleQueue<4>;

impl<const COLUMNS: usize> SampleQueue<COLUMNS> {
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.len == GROUPS
    }

    #[inline(always)]
    pub fn push_group<S: Simd>(
        &mut self,
        samples: &Samples<S>,
        layout: Layout,
        has_one_triangle: bool,
    ) {
        self.push(samples.columns(), layout, has_one_triangle);
    }

    #[inline(always)]
    pub fn push_strays<S: Simd>(&mut self, samples: &Samples<S>, chosen: u64) {
        if let Some(columns) = self.strays.push(samples.columns(), chosen) {
            self.push(columns, Layout::Scattered, false);
        }
    }

    /// Makes a group of the strays that are left.
    #[inline(always)]
    pub fn close_strays<S: Simd>(&mut self, simd: S) {
        let is_used = lane_numbers(simd).simd_lt(self.strays.count as i32);
        if let Some(mut columns) = self.strays.take(simd) {
            if let Some(coverage) = columns.get_mut(3) {
                *coverage &= is_used.to_vector();
            }
            self.push(columns, Layout::Scattered, false);
        }
    }

    #[inline(always)]
    fn push<S: Simd>(
        &mut self,
        columns: [I32s<S>; COLUMNS],
        layout: Layout,
        has_one_triangle: bool,
    ) {
        self.groups[self.len].set(columns, layout, has_one_triangle);
        self.len += 1;
    }

    /// Empties the queue of its whole groups.
    #[inline(always)]
    pub fn take(&mut self) -> &[SampleGroup] {
        &self.groups[..std::mem::take(&mut self.len)]
    }
}

impl OpaqueQueue {
    /// Adds spans of one triangle that lie under each other, as far as they fit. `samples` has the first,
    /// and is left with the next. Returns how many there were.
    #[inline(always)]
    pub fn push_run<S: Simd>(
        &mut self,
        samples: &mut Samples<S>,
        inv_depths: impl ExactSizeIterator<Item = F32s<S>>,
    ) -> usize {
        let room = &mut self.groups[self.len..];
        let count = room.len().min(inv_depths.len());
        for (group, inv_depth) in room.iter_mut().zip(inv_depths) {
            group.set::<S, 3>(
                Samples { inv_depth, ..*samples }.columns(),
                Layout::CenteredSpan,
                true,
            );
            samples.coords.0 += coord(0, 1, 0);
        }
        self.len += count;
        count
    }
}

impl OrderedQueue {
    /// Adds the spans of a triangle behind all that is here, and has `shade` empty the queue when it is full.
    #[inline(always)]
    pub fn push_triangle<S: Simd>(
        &mut self,
        triangle: &Triangle,
        offsets: TriangleOffsets<S>,
        spans: &[CoveredSpan],
        mut shade: impl FnMut(&[SampleGroup]),
    ) {
        /// A triangle whose box has fewer samples across leaves most of a span empty.
        const WIDE: i32 = 12;
        let simd = offsets.0.simd;
        let is_wide = triangle.size.x >= WIDE;
        if is_wide {
            self.close_strays(simd);
        }
        for span in spans {
            if self.is_full() {
                shade(self.take());
            }
            let samples = Samples {
                coords: SampleCoords(span.coords.get(simd)),
                triangles: offsets,
                inv_depth: span.inv_depth.get(simd),
                coverage: span.coverage.get(simd),
            };
            match is_wide {
                true => self.push_group(&samples, Layout::Span, true),
                false => self.push_strays(&samples, samples.coverage.simd_gt(0).to_bitmask()),
            }
        }
        if self.is_full() {
            shade(self.take());
        }
    }
}
