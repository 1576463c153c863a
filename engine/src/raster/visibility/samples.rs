//! A tile's depth buffer, and the ID of the triangle that won each sample.

use glam::IVec2;

use crate::raster::gather::bins::Rect;
use crate::raster::grid::TILE;
use crate::raster::view::View;
use crate::simd::*;

/// From one row to the next. The margin lets a kernel work on eight pixels from any column.
pub(in crate::raster) const STRIDE: usize = TILE as usize + LANES;
/// From one of a pixel's samples to the next. The margin is for the rows of a tiny triangle.
pub(in crate::raster) const PLANE: usize = STRIDE * (TILE as usize + 4);

/// The ID of a sample that no triangle covers.
pub(in crate::raster) const BACKGROUND: i32 = 0;

/// A sample of a tile and a lane of a pack, a byte each: column, row, plane, lane.
#[derive(Clone, Copy)]
pub(in crate::raster) struct Spot(pub i32);

/// Eight of [`Spot`].
#[derive(Clone, Copy)]
pub(in crate::raster) struct Spots<S: Simd>(pub I32s<S>);

impl Spot {
    #[inline(always)]
    pub fn new(x: i32, y: i32, plane: i32) -> Self {
        Self(x | y << 8 | plane << 16)
    }

    /// The index of its sample.
    #[inline(always)]
    pub fn place(self) -> usize {
        let [x, y, plane, _] = self.0.to_le_bytes().map(usize::from);
        plane * PLANE + y * STRIDE + x
    }

    /// This spot and the seven to its right, each with the lane of one of `ids`.
    #[inline(always)]
    pub fn run<S: Simd>(self, ids: I32s<S>) -> Spots<S> {
        Spots((lane_numbers(ids.simd) + self.0) | (ids & (LANES as i32 - 1)) << 24)
    }
}

impl<S: Simd> Spots<S> {
    /// The columns and the rows.
    #[inline(always)]
    pub fn pixels(self) -> [F32s<S>; 2] {
        [(self.0 & 255).to_float(), (self.0 >> 8 & 255).to_float()]
    }

    #[inline(always)]
    pub fn planes(self) -> I32s<S> {
        self.0 >> 16 & 3
    }

    #[inline(always)]
    pub fn in_first_plane(self) -> Self {
        Self(self.0 & !(3 << 16))
    }

    #[inline(always)]
    pub fn lanes(self) -> I32s<S> {
        self.0 >> 24
    }

    /// The indices of their samples.
    #[inline(always)]
    pub fn places(self) -> I32s<S> {
        self.planes() * PLANE as i32 + (self.0 >> 8 & 255) * STRIDE as i32 + (self.0 & 255)
    }
}

/// One plane of pixels for each sample.
#[derive(Default)]
pub(in crate::raster) struct Samples {
    /// Outside the tile this is infinite, so nothing is ever drawn there.
    pub closeness: Vec<f32>,
    pub ids: Vec<i32>,
    pub size: IVec2,
    pub planes: usize,
}

impl Samples {
    /// Starts a tile. Clearing to the far plane's closeness is all that far clipping takes.
    #[inline(always)]
    pub fn clear<S: Simd>(&mut self, simd: S, size: IVec2, planes: usize, far: f32) {
        if (size, planes) != (self.size, self.planes) {
            self.closeness.clear();
            self.closeness.resize(planes * PLANE, f32::INFINITY);
            self.ids.clear();
            self.ids.resize(planes * PLANE, BACKGROUND);
            (self.size, self.planes) = (size, planes);
        }
        let mut row = [f32::INFINITY; TILE as usize];
        row[..size.x as usize].fill(far);
        for start in self.row_starts() {
            let (closeness, ids) =
                (&mut self.closeness[start..][..row.len()], &mut self.ids[start..][..row.len()]);
            for x in (0..row.len()).step_by(LANES) {
                F32s::from_slice(simd, &row[x..][..LANES])
                    .store_slice(&mut closeness[x..][..LANES]);
                ints(simd, BACKGROUND).store_slice(&mut ids[x..][..LANES]);
            }
        }
    }

    /// Where each row of each plane starts.
    #[inline(always)]
    pub fn row_starts(&self) -> impl Iterator<Item = usize> + use<> {
        let rows = self.size.y as usize;
        (0..self.planes * rows).map(move |row| row / rows * PLANE + row % rows * STRIDE)
    }

    /// Where each run of eight pixels starts, in the first plane.
    #[inline(always)]
    pub fn strips(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.size.y as usize * LANES)
            .map(|strip| strip / LANES * STRIDE + strip % LANES * LANES)
    }

    /// Fills in a row's view depths, each from its pixel's closest sample.
    pub fn copy_depths(&self, view: &View, y: usize, row: &mut [f32]) {
        for (x, depth) in row.iter_mut().enumerate() {
            let samples = (0..self.planes).map(|plane| plane * PLANE + y * STRIDE + x);
            let solid = samples.filter(|&at| self.ids[at] != BACKGROUND);
            *depth =
                solid.map(|at| view.closeness(self.closeness[at])).fold(f32::INFINITY, f32::min);
        }
    }

    /// Whether every sample in `rect` is already closer than `nearest`. A tie is not hidden, because
    /// it might win.
    #[inline(always)]
    pub fn hide<S: Simd>(&self, simd: S, rect: Rect, nearest: f32) -> bool {
        let (left, top) = (usize::from(rect.left), usize::from(rect.top));
        let (last_column, last_row) =
            (usize::from(rect.right) - left, usize::from(rect.bottom) - top);
        let corner = top * STRIDE + left;
        if last_column < LANES && last_row < 4 && self.planes == 1 {
            // The commonest case takes no branch that depends on its size.
            let area = &self.closeness[corner..][..3 * STRIDE + LANES];
            let [a, b, c, d] = each!(row in 4 => F32s::from_slice(simd, &area[row.min(last_row) * STRIDE..][..LANES]));
            return a.min(b).min(c.min(d)).simd_le(nearest).to_bitmask() & ((2 << last_column) - 1)
                == 0;
        }
        for plane in 0..self.planes {
            for x in (0..last_column + 1).step_by(LANES) {
                let mut furthest = floats(simd, f32::INFINITY);
                for y in 0..last_row + 1 {
                    let at = plane * PLANE + corner + y * STRIDE + x;
                    furthest = furthest.min(F32s::from_slice(simd, &self.closeness[at..][..LANES]));
                }
                if (furthest.simd_le(nearest)
                    & lane_numbers(simd).simd_le((last_column - x) as i32))
                .any_true()
                {
                    return false;
                }
            }
        }
        true
    }

    /// The least closeness of any sample.
    #[inline(always)]
    pub fn furthest<S: Simd>(&self, simd: S) -> f32 {
        let mut least = floats(simd, f32::INFINITY);
        for start in self.row_starts() {
            let row = &self.closeness[start..][..TILE as usize];
            let [a, b, c, d, e, f, g, h] =
                each!(strip in LANES => load_floats(simd, row, strip * LANES));
            least = least.min(a.min(b).min(c.min(d)).min(e.min(f).min(g.min(h))));
        }
        least.reduce_min()
    }

    /// Shows `visit` every sample's ID, eight pixels of a row at a time, with the first one's spot.
    /// A pixel is shaded once for each triangle in it, so an ID that an earlier sample of the same
    /// pixel has reads as the background.
    #[inline(always)]
    pub fn for_each_distinct<S: Simd>(&self, simd: S, mut visit: impl FnMut(Spot, I32s<S>)) {
        for y in 0..self.size.y {
            let row = &self.ids[y as usize * STRIDE..];
            for x in (0..self.size.x).step_by(LANES) {
                let first = load_ints(simd, row, x as usize);
                visit(Spot::new(x, y, 0), first);
                if self.planes == 1 {
                    continue;
                }
                let ids = each!(plane in 4 => load_ints(simd, row, plane * PLANE + x as usize));
                for plane in 1..ids.len() {
                    let repeated = ids[plane].simd_eq(first)
                        | ids[plane].simd_eq(ids[plane / 2])
                        | ids[plane].simd_eq(ids[plane - 1]);
                    if !repeated.all_true() {
                        visit(
                            Spot::new(x, y, plane as i32),
                            repeated.select(ints(simd, BACKGROUND), ids[plane]),
                        );
                    }
                }
            }
        }
    }

    /// The depth test for eight pixels in a row, given what a triangle covers of each sample.
    #[inline(always)]
    pub fn draw_pixels<S: Simd, const N: usize>(
        &mut self,
        at: usize,
        samples: [(Mask<S>, F32s<S>); N],
        id: i32,
        wins_tie: &impl Fn(i32, i32) -> bool,
    ) {
        for (sample, &(covered, closeness)) in samples.iter().enumerate() {
            self.draw_eight(sample * PLANE + at, covered, closeness, id, wins_tie);
        }
    }

    /// Which of eight pixels in a row a triangle would be seen in, for each sample.
    #[inline(always)]
    pub fn would_show<S: Simd, const N: usize>(
        &self,
        at: usize,
        samples: &[(Mask<S>, F32s<S>); N],
    ) -> [Mask<S>; N] {
        let mut showing = [samples[0].0; N];
        for (sample, (showing, &(covered, closeness))) in
            showing.iter_mut().zip(samples).enumerate()
        {
            let old =
                F32s::from_slice(closeness.simd, &self.closeness[sample * PLANE + at..][..LANES]);
            *showing = covered & closeness.simd_ge(old);
        }
        showing
    }

    /// The depth test for the `covered` ones of eight samples in a row. `wins_tie` is asked when `id`
    /// is exactly as close as the ID that it is given.
    #[inline(always)]
    fn draw_eight<S: Simd>(
        &mut self,
        at: usize,
        covered: Mask<S>,
        closeness: F32s<S>,
        id: i32,
        wins_tie: &impl Fn(i32, i32) -> bool,
    ) {
        let simd = closeness.simd;
        let (depths, ids) = (&mut self.closeness[at..at + LANES], &mut self.ids[at..at + LANES]);
        let (old, old_ids) = (F32s::from_slice(simd, depths), I32s::from_slice(simd, ids));
        let wins = covered & closeness.simd_gt(old);
        wins.select(closeness, old).store_slice(depths);
        wins.select(ints(simd, id), old_ids).store_slice(ids);
        let ties = (covered & closeness.simd_eq(old)).to_bitmask();
        if ties != 0 {
            break_ties(ids, ties, id, wins_tie);
        }
    }

    /// The depth test for single samples, given as their places, closenesses and IDs.
    #[inline(always)]
    pub fn draw_each(
        &mut self,
        places: &[i32],
        closeness: &[f32],
        ids: &[i32],
        wins_tie: &impl Fn(i32, i32) -> bool,
    ) {
        let (depths, winners) = (&mut self.closeness[..], &mut self.ids[..]);
        let winners = &mut winners[..depths.len()];
        for ((&at, &closeness), &id) in places.iter().zip(closeness).zip(ids) {
            let (depth, winner) =
                (&mut depths[at as u32 as usize], &mut winners[at as u32 as usize]);
            if closeness == *depth {
                break_ties(std::slice::from_mut(winner), 1, id, wins_tie);
            }
            *winner = std::hint::select_unpredictable(closeness > *depth, id, *winner);
            *depth = if closeness > *depth { closeness } else { *depth };
        }
    }
}

#[cold]
#[inline(never)]
fn break_ties(ids: &mut [i32], ties: u64, id: i32, wins_tie: &impl Fn(i32, i32) -> bool) {
    for lane in set_bits(ties) {
        if wins_tie(id, ids[lane]) {
            ids[lane] = id;
        }
    }
}
