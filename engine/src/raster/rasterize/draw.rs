//! Draw calls: the bin entries that were not hidden pass through the geometry stage, a packet at a time.

use super::buffer::VisibilityBuffer;
use super::instanced::{EntryGroup, InstancedDraw};
use super::job::{AlphaTest, BlendedEntry, FadedTree, MaskedTriangles, TileJob, TileVisibility};
use super::primitives::DrawnPacket;
use super::queues::SmallQueues;
use super::small;
use crate::material::AlphaMode;
use crate::mesh::MeshData;
use crate::raster::cull::bins::{BinEntry, Rect};
use crate::raster::cull::meshlets::MeshletCuller;
use crate::raster::geometry::assemble::assemble;
use crate::raster::geometry::setup::{SetUpTriangle, set_up_singly};
use crate::raster::geometry::viewport::TileViewport;
use crate::raster::instances::Instance;
use crate::raster::pass::{ModelView, ModelViews};
use crate::simd::*;

/// Instances lie all over memory, so each is asked for this many entries before it is drawn.
pub const PREFETCH_DISTANCE: usize = 2 * LANES;

/// The triangles that are on their way to the depth test.
#[derive(Default)]
pub struct TriangleDrawer {
    instanced: Box<InstancedDraw>,
    small: SmallQueues,
    /// Triangles that were set up one at a time.
    pub set_up: Vec<SetUpTriangle>,
}

impl TriangleDrawer {
    /// Draws the opaque and the masked entries, and sets the blended ones aside.
    #[inline(never)]
    #[simd]
    pub fn draw_entries<S: Simd>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        visibility: &mut TileVisibility,
        batch: &[BinEntry],
        alpha_test: AlphaTest<'_>,
    ) {
        for start in (0..batch.len()).step_by(LANES) {
            let entries = eight(batch, start);
            let instances = each!(lane in LANES => job.pass.instances.get(entries[lane].instance));
            let model_views = ModelViews::new(simd, job.pass, job.viewport.view, &instances);
            let later = batch.get(start + PREFETCH_DISTANCE..).unwrap_or_default();
            prefetch_instances(job, &later[..later.len().min(LANES)]);
            let present = first_lanes(batch.len() - start);
            let group =
                EntryGroup { entries: &entries, instances: &instances, model_views: &model_views };
            let faded = if job.pass.has_fades {
                set_faded_aside(job, visibility, &group, present)
            } else {
                0
            };
            let present = present & !faded;
            let drawn = self.instanced.draw(job, visibility, &mut self.small, &group, present);
            for lane in set_bits(present & !drawn).map(|lane| lane % LANES) {
                let entry = entries[lane];
                let instance = instances[lane];
                let model_view = &model_views.lane(lane);
                prefetch_meshlet(job, batch.get(start + lane + 1));
                match instance.material().alpha_mode {
                    _ if instance.material().is_opaque() => {
                        self.draw_entry::<S, true>(simd, job, visibility, entry, model_view)
                    }
                    AlphaMode::Opaque | AlphaMode::Mask(_) => {
                        self.set_up_entry(simd, job, visibility, entry, model_view);
                        let triangles = &self.set_up[..];
                        let masked = MaskedTriangles::new(instance, model_view, triangles);
                        alpha_test(job, visibility, &masked);
                        self.set_up.clear();
                    }
                    AlphaMode::Blend | AlphaMode::Add => {
                        let depth = center_depth(instance, model_view);
                        visibility.blended.push(BlendedEntry { entry: *entry, depth, tree: None });
                    }
                }
            }
        }
        self.small.draw(simd, job, visibility);
    }

    /// Adds an entry's triangles to [`TriangleDrawer::set_up`], and draws none.
    #[inline(always)]
    pub fn set_up_entry<S: Simd>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        visibility: &mut TileVisibility,
        entry: &BinEntry,
        model_view: &ModelView,
    ) {
        self.draw_entry::<S, false>(simd, job, visibility, entry, model_view);
    }

    /// Triangles that are not `OPAQUE` are only set up.
    #[inline(always)]
    fn draw_entry<S: Simd, const OPAQUE: bool>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        visibility: &mut TileVisibility,
        entry: &BinEntry,
        model_view: &ModelView,
    ) {
        let mesh = job.pass.instances.get(entry.instance).mesh();
        let call = |meshlet| DrawCall { instance: entry.instance, mesh, meshlet, model_view };
        if entry.meshlet != BinEntry::WHOLE || mesh.meshlets.count == 1 {
            let meshlet = if entry.meshlet == BinEntry::WHOLE { 0 } else { entry.meshlet };
            return self.draw_meshlet::<S, OPAQUE>(simd, job, visibility, &call(meshlet as usize));
        }
        for group in 0..mesh.meshlets.bounds.len() {
            for lane in
                set_bits(meshlets_showing(simd, job, &visibility.buffer, model_view, mesh, group))
            {
                self.draw_meshlet::<S, OPAQUE>(simd, job, visibility, &call(group * LANES + lane));
            }
        }
    }

    #[inline(never)]
    #[simd]
    fn draw_meshlet<S: Simd, const OPAQUE: bool>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        visibility: &mut TileVisibility,
        call: &DrawCall<'_>,
    ) {
        let DrawCall { instance, mesh, meshlet, model_view } = *call;
        let viewport = &job.viewport;
        for index in mesh.meshlets.packets_of(meshlet) {
            let packet = &mesh.meshlets.packets[index];
            let assembled = assemble(simd, viewport, model_view, packet);
            if !(assembled.small | assembled.large).any_true() {
                continue;
            }
            let first_id = visibility.primitives.next_id();
            let list = &mut self.set_up;
            if OPAQUE {
                let ids = lane_numbers(simd) + first_id;
                self.small.push(&assembled.corners, ids, assembled.small, assembled.back);
            } else if assembled.small.any_true() {
                small::set_up(viewport, &assembled.corners, assembled.small, first_id, list);
            }
            let mut back = assembled.back.to_bitmask();
            let large = assembled.large.to_bitmask();
            if large != 0 {
                back |= set_up_singly(simd, viewport, model_view, packet, large, first_id, list);
            }
            let drawn = DrawnPacket { instance, packet: index as u32, back: back as u8 };
            visibility.primitives.packets.push(drawn);
            if OPAQUE {
                if !self.set_up.is_empty() {
                    self.draw_set_up(simd, job, visibility);
                }
                self.small.draw_if_full(simd, job, visibility);
            }
        }
    }

    /// Draws and forgets the triangles that were set up one at a time.
    #[inline(never)]
    #[simd]
    fn draw_set_up<S: Simd>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        visibility: &mut TileVisibility,
    ) {
        let TileVisibility { buffer, primitives, .. } = visibility;
        let wins_tie = &primitives.tie_breaker(job.pass.instances);
        for SetUpTriangle { triangle, id } in &self.set_up {
            match buffer.multisampled {
                true => buffer.draw_triangle::<S, true>(simd, triangle, *id, wins_tie),
                false => buffer.draw_triangle::<S, false>(simd, triangle, *id, wins_tie),
            }
        }
        self.set_up.clear();
    }
}

/// The view depth of the centre of an instance's mesh.
#[inline(always)]
fn center_depth(instance: Instance<'_>, model_view: &ModelView) -> f32 {
    model_view.matrix.transform_point3(instance.mesh().bounds.center()).z
}

/// Lists the `present` entries that are faded among the blended ones, and returns which they were.
#[inline(never)]
fn set_faded_aside<S: Simd>(
    job: &TileJob<'_>,
    visibility: &mut TileVisibility,
    group: &EntryGroup<'_, S>,
    present: u64,
) -> u64 {
    let camera = job.pass.camera;
    let mut faded = 0;
    for lane in set_bits(present) {
        let instance = group.instances[lane];
        let Some(fade) = instance.fade() else { continue };
        let root = camera.rotation * (fade.position - camera.position);
        visibility.blended.push(BlendedEntry {
            entry: *group.entries[lane],
            depth: center_depth(instance, &group.model_views.lane(lane)),
            tree: Some(FadedTree { id: fade.tree, depth: root.z }),
        });
        faded |= 1 << lane;
    }
    faded
}

/// One meshlet of one instance.
struct DrawCall<'a> {
    instance: u32,
    mesh: &'a MeshData,
    meshlet: usize,
    model_view: &'a ModelView,
}

#[inline(always)]
pub fn prefetch_instances(job: &TileJob<'_>, entries: &[BinEntry]) {
    entries.iter().for_each(|entry| job.pass.instances.get(entry.instance).prefetch());
}

/// A dense mesh is far larger than the cache.
#[inline(always)]
fn prefetch_meshlet(job: &TileJob<'_>, entry: Option<&BinEntry>) {
    if let Some(entry) = entry.filter(|entry| entry.meshlet != BinEntry::WHOLE) {
        let meshlets = &job.pass.instances.get(entry.instance).mesh().meshlets;
        let packets = &meshlets.packets[meshlets.packets_of(entry.meshlet as usize)];
        packets.iter().map(Some).for_each(prefetch);
    }
}

/// A bit for each meshlet of a group that faces the eye, touches the tile and is not hidden.
#[inline(never)]
#[simd]
fn meshlets_showing<S: Simd>(
    simd: S,
    job: &TileJob<'_>,
    buffer: &VisibilityBuffer,
    model_view: &ModelView,
    mesh: &MeshData,
    group: usize,
) -> u64 {
    let TileViewport { view, tile, .. } = job.viewport;
    let culled = MeshletCuller::new(view, model_view).cull(simd, mesh, group);
    let samples = culled.bounds.samples;
    let end = tile.origin + tile.size;
    let [across, down] = each!(axis in 2 => {
        samples.first[axis].simd_lt(end[axis]) & samples.last[axis].simd_ge(tile.origin[axis])
    });
    let mut showing = (culled.showing & across & down).to_bitmask();
    if job.pass.culling.occlusion {
        for lane in set_bits(showing) {
            let rect = Rect::within(tile.origin, samples.first_of(lane), samples.last_of(lane));
            showing ^= u64::from(buffer.hides(simd, rect, culled.bounds.nearest[lane])) << lane;
        }
    }
    showing
}
