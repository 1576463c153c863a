//! Drawing several instances of one small mesh at once, an instance in each lane.
//!
//! A pack transforms each corner of each triangle. Here a corner is transformed once, however many
//! triangles meet there. The arithmetic is the same, and so are the pixels.

use super::assemble::{Boxes, facing};
use super::sources::DrawnPack;
use super::{Rasterizer, TileJob, Visibility};
use crate::material::AlphaMode;
use crate::mesh::cage::{CORNERS, Cage};
use crate::raster::gather::bins::Record;
use crate::raster::instances::Instance;
use crate::raster::pass::Poses;
use crate::raster::view::{Snapped, View};
use crate::simd::*;

/// With fewer instances than this, packs are faster.
const FEWEST: u32 = 3;

/// Eight records of a wave.
type Members<'a, S> = (&'a [&'a Record; LANES], &'a [Instance<'a>; LANES], &'a Poses<S>);

/// The corners of a cage on the screen: x, y and the bits of the closeness.
#[repr(align(32))]
pub(super) struct Projected([[[i32; LANES]; 3]; CORNERS]);

impl Default for Projected {
    fn default() -> Self {
        Self([Default::default(); CORNERS])
    }
}

impl Projected {
    /// Projects the cage, and returns which instances have only small triangles that need no clipping.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, view: &View, cage: &Cage, poses: &Poses<S>) -> Mask<S> {
        let mut boxes = Boxes { low: [ints(simd, i32::MAX); 2], high: [ints(simd, i32::MIN); 2] };
        let mut nearest = floats(simd, f32::INFINITY);
        for (slot, &corner) in self.0.iter_mut().zip(&cage.corners) {
            let eye = poses.matrices.point(Vec3s::splat(simd, corner));
            let Snapped { x, y, closeness } = view.snap(eye);
            *slot = [x.to_array(), y.to_array(), closeness.bitcast::<I32s<S>>().to_array()];
            boxes.low = [boxes.low[0].min(x), boxes.low[1].min(y)];
            boxes.high = [boxes.high[0].max(x), boxes.high[1].max(y)];
            nearest = nearest.at_most(eye.z);
        }
        nearest.simd_ge(view.lens.near) & boxes.are_guarded() & boxes.are_small()
    }

    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, corner: u8) -> Snapped<S> {
        let slot = &self.0[usize::from(corner) % CORNERS];
        let [x, y, closeness] = each!(k in 3 => I32s::load_array_ref(simd, &slot[k]));
        Snapped { x, y, closeness: closeness.bitcast() }
    }
}

impl Rasterizer {
    /// Draws those of the `present` lanes that share a small opaque mesh, and returns which they were.
    #[inline(always)]
    pub(super) fn draw_flocks<S: Simd>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        seen: &mut Visibility,
        members @ (records, instances, _): Members<'_, S>,
        present: u64,
    ) -> u64 {
        let shapes = each!(lane in LANES => instances[lane].shape());
        let mut left = present
            & bits_of(each!(lane in LANES => {
                (records[lane].meshlet == Record::WHOLE)
                    & matches!(instances[lane].surface().alpha_mode, AlphaMode::Opaque)
            }));
        let mut drawn = 0;
        while left.count_ones() >= FEWEST {
            let shape = shapes[left.trailing_zeros() as usize % LANES];
            let same = left & bits_of(each!(lane in LANES => std::ptr::eq(shapes[lane], shape)));
            left &= !same;
            if let Some(cage) = shape.cage.as_ref().filter(|_| same.count_ones() >= FEWEST) {
                drawn |= self.draw_flock(simd, job, seen, members, cage, same);
            }
        }
        drawn
    }

    #[inline(never)]
    #[simd]
    fn draw_flock<S: Simd>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        seen: &mut Visibility,
        (records, instances, poses): Members<'_, S>,
        cage: &Cage,
        chosen: u64,
    ) -> u64 {
        let window = job.window;
        let chosen =
            self.cage.fill(simd, window.view, cage, poses) & Mask::from_bitmask(simd, chosen);
        let mut first_ids = ints(simd, 0);
        for lane in true_lanes(chosen) {
            first_ids[lane] = seen.sources.next_id();
            let drawn = |pack| DrawnPack { instance: records[lane].instance, pack, back: 0 };
            seen.sources.packs.extend((0..cage.triangles.len().div_ceil(LANES) as u32).map(drawn));
        }

        let mirrored = Mask::from_bitmask(simd, poses.mirrored);
        let double_sided = Mask::from_bitmask(simd, poses.double_sided);
        for (triangle, number) in cage.triangles.iter().zip(0..) {
            // Asked for one by one, the tints arrive while there is other work to do.
            if let Some(instance) = instances.get(number as usize).filter(|_| !job.depth_only) {
                instance.prefetch_color();
            }
            let corners = each!(k in 3 => self.cage.get(simd, triangle[k]));
            let (drawn, back) = facing(&corners, mirrored, double_sided);
            let (drawn, ids) =
                (chosen & drawn & Boxes::around(&corners).touch(&window), first_ids + number);
            self.queue.push(&corners, ids, drawn);
            for id in true_lanes(drawn & back).map(|lane| ids[lane] as usize) {
                seen.sources.packs[id / LANES].back |= 1 << (id % LANES);
            }
            if self.queue.is_full() {
                self.flush(simd, job, seen);
            }
        }
        chosen.to_bitmask()
    }
}
