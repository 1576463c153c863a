//! Sorting the samples of a visibility buffer into the queues of their plans.

use super::queue::{Layout, OpaqueQueue, SampleGroup, Samples, Strays};
use crate::raster::grid::{SPAN, TILE};
use crate::raster::material::attributes::TriangleOffsets;
use crate::raster::output::light_buffer::SplitSpans;
use crate::raster::rasterize::buffer::{VisibilityBuffer, first_of_their_triangles};
use crate::raster::rasterize::coords::{SampleCoords, coord};
use crate::raster::rasterize::primitives::{TRIANGLE_BITS, packet_of};
use crate::simd::*;

/// A packet's *route* has its number in the attribute table in this many low bits, and its plan's above them.
const PACKET_BITS: u32 = 16;
/// The route of the background, and of the packets that need no fragments.
pub const NO_ROUTE: i32 = -1;

#[inline(always)]
pub fn route(plan: usize, packet: usize) -> i32 {
    (plan << PACKET_BITS | packet) as i32
}

pub struct Sorter<'a> {
    /// By packet of the primitive table.
    pub routes: &'a [i32],
    /// By plan.
    pub queues: &'a mut [OpaqueQueue],
    /// Shades a batch, given the number of its plan.
    pub shade: &'a mut dyn FnMut(usize, &[SampleGroup]),
}

/// Eight samples as the visibility buffer has them.
#[derive(Clone, Copy)]
struct Visible<S: Simd> {
    coords: I32s<S>,
    ids: I32s<S>,
    inv_depth: F32s<S>,
}

impl<S: Simd> Visible<S> {
    #[inline(always)]
    fn of_columns([coords, ids, inv_depth]: [I32s<S>; 3]) -> Self {
        Self { coords, ids, inv_depth: inv_depth.bitcast() }
    }

    #[inline(always)]
    fn routed(self, routes: I32s<S>) -> Samples<S> {
        let triangles = TriangleOffsets::new(routes & ((1 << PACKET_BITS) - 1), self.ids);
        Samples {
            coords: SampleCoords(self.coords),
            triangles,
            inv_depth: self.inv_depth,
            coverage: self.ids,
        }
    }
}

impl Sorter<'_> {
    /// Has every sample shaded that is the first of its triangle in its pixel. Returns the spans in which
    /// the samples of a pixel differ.
    #[inline(never)]
    #[simd]
    pub fn sort<S: Simd, const MULTISAMPLED: bool>(
        mut self,
        simd: S,
        buffer: &VisibilityBuffer,
    ) -> SplitSpans {
        // With these the compiler can drop the other case, and see that every span is inside the buffer.
        assert!(buffer.multisampled == MULTISAMPLED);
        let size = buffer
            .pixels()
            .as_uvec2()
            .min(glam::UVec2::splat(TILE as u32 >> u32::from(MULTISAMPLED)));
        let height = size.y as usize;

        let mut split = SplitSpans::default();
        let mut later_samples = Strays::<3>::default();
        for x in (0..(size.x as usize).div_ceil(SPAN)).map(|strip| strip * SPAN) {
            let mut y = 0;
            while y < height {
                let id = buffer.first_id_at(x, y);
                if buffer.shows_only(simd, x, y, id) {
                    let top = y;
                    y += 1;
                    while y < height && buffer.shows_only(simd, x, y, id) {
                        y += 1;
                    }
                    self.add_run(simd, buffer, x, top..y, id);
                    continue;
                }
                let ids = buffer.ids_at(simd, x, y);
                let inv_depths = buffer.inv_depths_at(simd, x, y);
                let coords = SampleCoords::span(simd, coord(x, y, 0)).0;
                let is_split = MULTISAMPLED
                    && !(ids[0].simd_eq(ids[1]) & ids[0].simd_eq(ids[2]) & ids[0].simd_eq(ids[3]))
                        .all_true();
                let layout = if is_split { Layout::Span } else { Layout::CenteredSpan };
                self.add(Visible { coords, ids: ids[0], inv_depth: inv_depths[0] }, layout);
                if is_split {
                    split.insert(x, y);
                    let are_first = first_of_their_triangles(ids);
                    each!(k in 3 => {
                        let columns = [coords + coord(0, 0, k + 1), ids[k + 1], inv_depths[k + 1].bitcast()];
                        if let Some(columns) = later_samples.push(columns, are_first[k + 1].to_bitmask()) {
                            self.add_scattered(simd, columns);
                        }
                    });
                }
                y += 1;
            }
        }
        if let Some(columns) = later_samples.take(simd) {
            self.add_scattered(simd, columns);
        }
        split
    }

    /// Adds spans that lie under each other, and show one triangle at every sample.
    #[inline(always)]
    fn add_run<S: Simd>(
        &mut self,
        simd: S,
        buffer: &VisibilityBuffer,
        x: usize,
        mut rows: std::ops::Range<usize>,
        id: i32,
    ) {
        let route = self.routes[packet_of(id)];
        let plan = (route >> PACKET_BITS) as usize;
        let Some(queue) = self.queues.get_mut(plan) else { return };
        let coords = SampleCoords::span(simd, coord(x, rows.start, 0)).0;
        let mut samples = Visible { coords, ids: ints(simd, id), inv_depth: floats(simd, 0.0) }
            .routed(ints(simd, route));
        while !rows.is_empty() {
            let inv_depths = rows.clone().map(
                #[inline(always)]
                |y| buffer.inv_depths_at(simd, x, y)[0],
            );
            rows.start += queue.push_run(&mut samples, inv_depths);
            if queue.is_full() {
                (self.shade)(plan, queue.take());
            }
        }
    }

    #[inline(never)]
    #[simd]
    fn add_scattered<S: Simd>(&mut self, _simd: S, columns: [I32s<S>; 3]) {
        self.add(Visible::of_columns(columns), Layout::Scattered);
    }

    /// Keeps eight samples together if they have one plan, and otherwise adds them to their plans' strays.
    #[inline(always)]
    fn add<S: Simd>(&mut self, visible: Visible<S>, layout: Layout) {
        let routes = gather(self.routes, visible.ids >> TRIANGLE_BITS);
        let samples = visible.routed(routes);
        let plans = routes >> PACKET_BITS;
        let mut waiting = plans.simd_gt(NO_ROUTE).to_bitmask();
        while waiting != 0 {
            let plan = plans[waiting.trailing_zeros() as usize % LANES];
            let have_plan = plans.simd_eq(plan).to_bitmask();
            let queue = &mut self.queues[plan as usize];
            match have_plan == first_lanes(LANES) {
                true => queue.push_group(&samples, layout, false),
                false => queue.push_strays(&samples, have_plan),
            }
            if queue.is_full() {
                (self.shade)(plan as usize, queue.take());
            }
            waiting &= !have_plan;
        }
    }
}
