//! Instanced drawing: several instances of one small indexed mesh at once, an instance in each lane.
//!
//! A packet transforms each corner of each triangle. Here a vertex is transformed once, however many
//! triangles meet there. The arithmetic is the same, and so are the pixels.

use super::buffer::VisibilityBuffer;
use super::job::{TileJob, TileVisibility};
use super::primitives::{DrawnPacket, PACKET_LEN, packet_of, triangle_of};
use super::queues::SmallQueues;
use crate::mesh::indexed::{CORNERS, IndexedMesh};
use crate::raster::cull::bins::{BinEntry, Rect};
use crate::raster::geometry::assemble::{Boxes, cull_back_faces};
use crate::raster::instances::Instance;
use crate::raster::pass::ModelViews;
use crate::raster::view::{ScreenVertices, View};
use crate::simd::*;

/// With fewer instances than this, packets are faster.
const FEWEST: u32 = 3;

/// Eight bin entries, with their instances and matrices.
pub struct EntryGroup<'a, S: Simd> {
    pub entries: &'a [&'a BinEntry; LANES],
    pub instances: &'a [Instance<'a>; LANES],
    pub model_views: &'a ModelViews<S>,
}

/// Those of a group that share one mesh.
struct SameMesh<'a, S: Simd> {
    group: &'a EntryGroup<'a, S>,
    mesh: &'a IndexedMesh,
    lanes: u64,
}

/// Where eight instances are on the screen.
struct Projected<S: Simd> {
    /// Which have only small triangles that need no clipping. The rest holds for those alone.
    are_small: Mask<S>,
    boxes: Boxes<S>,
    /// The greatest inverse depth of each.
    nearest: F32s<S>,
}

impl<S: Simd> Projected<S> {
    /// Which of the `candidates` may show in the tile. Their spheres have passed the same test, but the
    /// vertices are a closer fit.
    #[inline(always)]
    fn showing(
        &self,
        job: &TileJob<'_>,
        buffer: &VisibilityBuffer,
        candidates: Mask<S>,
    ) -> Mask<S> {
        let simd = self.nearest.simd;
        let samples = self.boxes.samples(&job.viewport);
        let touching = candidates & !samples.are_empty();
        if !job.pass.culling.occlusion {
            return touching;
        }
        let rects = Rect::pack(&samples);
        let mut hidden = 0;
        for lane in true_lanes(touching) {
            let is_hidden = buffer.hides(simd, Rect::unpack(rects[lane]), self.nearest[lane]);
            hidden |= u64::from(is_hidden) << lane;
        }
        touching & !Mask::from_bitmask(simd, hidden)
    }
}

/// The vertices of a mesh on the screen: x, y and the bits of the inverse depth.
#[repr(align(32))]
pub struct InstancedDraw([[[i32; LANES]; 3]; CORNERS]);

impl Default for InstancedDraw {
    fn default() -> Self {
        Self([Default::default(); CORNERS])
    }
}

impl InstancedDraw {
    /// Draws those of the `present` lanes that share a small opaque mesh, and returns which they were.
    #[inline(always)]
    pub fn draw<S: Simd>(
        &mut self,
        job: &TileJob<'_>,
        visibility: &mut TileVisibility,
        queues: &mut SmallQueues,
        group: &EntryGroup<'_, S>,
        present: u64,
    ) -> u64 {
        let EntryGroup { entries, instances, model_views } = *group;
        let simd = model_views.matrices.translation.x.simd;
        let meshes = each!(lane in LANES => instances[lane].mesh());
        let whole_and_opaque = each!(lane in LANES => {
            (entries[lane].meshlet == BinEntry::WHOLE) & instances[lane].material().is_opaque()
        });
        let mut remaining = present & bits_of(whole_and_opaque);
        let mut drawn = 0;
        while remaining.count_ones() >= FEWEST {
            let mesh = meshes[remaining.trailing_zeros() as usize % LANES];
            let lanes =
                remaining & bits_of(each!(lane in LANES => std::ptr::eq(meshes[lane], mesh)));
            remaining &= !lanes;
            if let Some(mesh) = mesh.indexed.as_ref().filter(|_| lanes.count_ones() >= FEWEST) {
                drawn |=
                    self.draw_mesh(simd, job, visibility, queues, &SameMesh { group, mesh, lanes });
            }
        }
        drawn
    }

    #[inline(never)]
    #[simd]
    fn draw_mesh<S: Simd>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        visibility: &mut TileVisibility,
        queues: &mut SmallQueues,
        same: &SameMesh<'_, S>,
    ) -> u64 {
        let EntryGroup { entries, instances, model_views } = *same.group;
        let viewport = job.viewport;
        let projected = self.project(simd, viewport.view, same.mesh, model_views);
        let taken = projected.are_small & Mask::from_bitmask(simd, same.lanes);
        let chosen = projected.showing(job, &visibility.buffer, taken);
        let packets = same.mesh.triangles.len().div_ceil(PACKET_LEN) as u32;
        let mut first_ids = ints(simd, 0);
        for lane in true_lanes(chosen) {
            first_ids[lane] = visibility.primitives.next_id();
            let drawn = |packet| DrawnPacket { instance: entries[lane].instance, packet, back: 0 };
            visibility.primitives.packets.extend((0..packets).map(drawn));
            if !job.pass.depth_only {
                instances[lane].prefetch_color();
            }
        }

        let mirrored = Mask::from_bitmask(simd, model_views.mirrored);
        let double_sided = Mask::from_bitmask(simd, model_views.double_sided);
        for (triangle, number) in same.mesh.triangles.iter().zip(0..) {
            let corners = each!(k in 3 => self.vertex(simd, triangle[k]));
            let facing = cull_back_faces(&corners, mirrored, double_sided);
            let drawn = chosen & facing.is_drawn & Boxes::around(&corners).touch(&viewport);
            let ids = first_ids + number;
            queues.push(&corners, ids, drawn, drawn & facing.is_back);
            for id in true_lanes(drawn & facing.is_back).map(|lane| ids[lane]) {
                visibility.primitives.packets[packet_of(id)].back |= 1 << triangle_of(id);
            }
            queues.draw_if_full(simd, job, visibility);
        }
        taken.to_bitmask()
    }

    /// The vertex stage.
    #[inline(always)]
    fn project<S: Simd>(
        &mut self,
        simd: S,
        view: &View,
        mesh: &IndexedMesh,
        model_views: &ModelViews<S>,
    ) -> Projected<S> {
        let mut boxes = Boxes { low: [ints(simd, i32::MAX); 2], high: [ints(simd, i32::MIN); 2] };
        let mut least_z = floats(simd, f32::INFINITY);
        let mut nearest = floats(simd, f32::NEG_INFINITY);
        for (slot, &corner) in self.0.iter_mut().zip(&mesh.corners) {
            let eye = model_views.matrices.point(Vec3s::splat(simd, corner));
            let ScreenVertices { x, y, inv_depth } = view.project(eye);
            *slot = [x.to_array(), y.to_array(), inv_depth.bitcast::<I32s<S>>().to_array()];
            boxes.low = [boxes.low[0].min(x), boxes.low[1].min(y)];
            boxes.high = [boxes.high[0].max(x), boxes.high[1].max(y)];
            least_z = least_z.at_most(eye.z);
            nearest = nearest.at_least(inv_depth);
        }
        let needs_no_clipping = least_z.simd_ge(view.projection.near) & boxes.are_guarded();
        Projected { are_small: needs_no_clipping & boxes.are_small(), boxes, nearest }
    }

    #[inline(always)]
    fn vertex<S: Simd>(&self, simd: S, index: u8) -> ScreenVertices<S> {
        let slot = &self.0[usize::from(index) % CORNERS];
        let [x, y, inv_depth] = each!(k in 3 => I32s::load_array_ref(simd, &slot[k]));
        ScreenVertices { x, y, inv_depth: inv_depth.bitcast() }
    }
}
