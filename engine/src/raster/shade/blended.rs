//! Blended surfaces, drawn from far to near over what is opaque: the painter's algorithm of Newell,
//! Newell and Sancha, "A Solution to the Hidden Surface Problem" (1972).
//!
//! A surface that is marked as blended may still be solid in places. Those parts first write their
//! depth, through the alpha test, so that they hide what is behind them whatever the order.
//!
//! A faded tree is blended as a whole. Its depths are drawn first, so that only its nearest surface shows,
//! and are taken back afterwards.

use std::cmp::Ordering;
use std::ops::Range;

use super::attributes::{self, Paint};
use super::blend_target::BlendTarget;
use super::discard::{Discarder, SolidPixels};
use super::forward::ForwardPacket;
use super::plan::{Path, Plan};
use super::queue::OrderedQueue;
use super::sprites::TileSprites;
use crate::material::AlphaMode;
use crate::raster::geometry::setup::SetUpTriangle;
use crate::raster::instances::{Instance, Instances};
use crate::raster::material::alpha_test::AlphaTester;
use crate::raster::material::attributes::TriangleOffsets;
use crate::raster::material::maps::InstanceMap;
use crate::raster::material::triangles::{InstanceGroup, PacketTriangles, PlacedInstance};
use crate::raster::rasterize::buffer::VisibilityBuffer;
use crate::raster::rasterize::coverage::Coverage;
use crate::raster::rasterize::draw::TriangleDrawer;
use crate::raster::rasterize::job::{BlendedEntry, MaskedTriangles, TileJob, TileVisibility};
use crate::raster::rasterize::primitives::by_packet;
use crate::shader::interpreter::GROUPS;
use crate::simd::*;

/// Packets take turns in this many places of the attribute table, which is more than can have samples waiting.
const PACKET_RING: usize = (GROUPS + 2) * LANES;

/// The blended instances of a tile.
pub struct BlendedTile<'a> {
    pub job: &'a TileJob<'a>,
    pub drawer: &'a mut TriangleDrawer,
    pub visibility: &'a mut TileVisibility,
}

/// The memory that faded trees are drawn with.
pub struct FadeScratch<'a> {
    pub alpha_tester: &'a mut AlphaTester,
    pub solid: &'a mut SolidPixels,
    pub saved_depths: &'a mut Vec<f32>,
}

/// A blended instance, with its triangles set up.
pub struct BlendedInstance<'a, 'b, S: Simd> {
    placed: PlacedInstance<'a, 'b, S>,
    /// The view depth that it is sorted by.
    depth: f32,
    pub triangles: &'b mut [SetUpTriangle],
}

impl<'a> BlendedTile<'a> {
    /// The numbers of all its entries.
    pub fn entries(&self) -> Range<usize> {
        0..self.visibility.blended.len()
    }

    /// Shows `visit` each of the `chosen` instances of some `entries` in turn. It returns whether the
    /// visibility buffer has taken any of their IDs; if not, they are used again.
    #[inline(always)]
    pub fn for_each_instance<S: Simd>(
        &mut self,
        simd: S,
        entries: Range<usize>,
        chosen: impl Fn(Instance<'_>) -> bool,
        mut visit: impl FnMut(BlendedInstance<'a, '_, S>, &mut TileVisibility) -> bool,
    ) {
        let Self { job, drawer, visibility } = self;
        let blended = std::mem::take(&mut visibility.blended);
        let runs = blended[entries].chunk_by(|a, b| a.entry.instance == b.entry.instance);
        let mut runs = runs.filter(|run| chosen(job.pass.instances.get(run[0].entry.instance)));
        while let Some(first) = runs.next() {
            let eight: [_; LANES] =
                std::array::from_fn(|lane| if lane == 0 { Some(first) } else { runs.next() });
            let group = InstanceGroup::new(
                simd,
                job,
                eight.map(|run| run.unwrap_or(first)[0].entry.instance),
            );
            for (lane, run) in eight.into_iter().flatten().enumerate() {
                let packets_before = visibility.primitives.packets.len();
                let placed = group.get(lane);
                let model_view = placed.model_view();
                for BlendedEntry { entry, .. } in run {
                    if !(job.pass.culling.occlusion
                        && visibility.buffer.hides(simd, entry.rect, entry.nearest))
                    {
                        drawer.set_up_entry(simd, job, visibility, entry, &model_view);
                    }
                }
                let instance = BlendedInstance {
                    placed,
                    depth: turn_of(&run[0]),
                    triangles: &mut drawer.set_up,
                };
                if instance.triangles.is_empty() || !visit(instance, visibility) {
                    visibility.primitives.packets.truncate(packets_before);
                }
                drawer.set_up.clear();
            }
        }
        visibility.blended = blended;
    }

    /// Writes the depth of the parts whose alpha is 1, and perhaps their IDs.
    #[inline(never)]
    #[simd]
    pub fn draw_solid_parts<S: Simd>(&mut self, simd: S, tester: &mut AlphaTester, with_ids: bool) {
        let job = self.job;
        self.visibility.buffer.depth_only = !with_ids;
        self.for_each_instance(
            simd,
            self.entries(),
            may_be_solid,
            #[inline(always)]
            |blended, visibility| {
                let masked = MaskedTriangles {
                    instance: blended.placed.instance,
                    model_view: &blended.placed.model_view(),
                    triangles: blended.triangles,
                    cutoff: 1.0,
                };
                tester.draw(simd, job, visibility, &masked);
                with_ids
            },
        );
    }

    /// Blends the instances in by the depths of their centres, each one's triangles in their mesh's order.
    /// The sprites take their turns among them.
    #[inline(never)]
    #[simd]
    pub fn blend<S: Simd>(
        &mut self,
        simd: S,
        blender: &mut Blender<'a>,
        sprites: &mut TileSprites<'_>,
        fades: &mut FadeScratch<'_>,
    ) {
        let job = self.job;
        let instances = job.pass.instances;
        let tree = |blended: &BlendedEntry| blended.tree.map(|tree| tree.id);
        self.visibility.blended.sort_unstable_by(|a, b| {
            match turn_of(b).partial_cmp(&turn_of(a)) {
                None | Some(Ordering::Equal) => break_tie(a, b, instances),
                Some(order) => order,
            }
        });

        let mut start = 0;
        while let Some(first) = self.visibility.blended.get(start).copied() {
            let rest = &self.visibility.blended[start..];
            let entries =
                start..start + rest.iter().take_while(|it| tree(it) == tree(&first)).count();
            start = entries.end;
            if first.tree.is_none() {
                self.blend_entries(simd, entries, blender, sprites);
                continue;
            }
            // The sprites behind the tree must not find its depths.
            blender.finish(simd);
            sprites.blend_behind(
                simd,
                turn_of(&first),
                job,
                &self.visibility.buffer,
                blender.target.light,
            );
            fades.saved_depths.clear();
            fades.saved_depths.extend_from_slice(&self.visibility.buffer.inv_depth);
            self.draw_tree_depths(simd, entries.clone(), blender, fades);
            self.blend_entries(simd, entries, blender, sprites);
            self.visibility.buffer.inv_depth.copy_from_slice(fades.saved_depths);
        }
        blender.finish(simd);
        sprites.blend_behind(simd, f32::MIN, job, &self.visibility.buffer, blender.target.light);
    }

    /// Writes the depth of a faded tree's parts that would be solid without the fade.
    #[inline(never)]
    #[simd]
    fn draw_tree_depths<S: Simd>(
        &mut self,
        simd: S,
        entries: Range<usize>,
        blender: &mut Blender<'a>,
        fades: &mut FadeScratch<'_>,
    ) {
        let job = self.job;
        let Blender { target, queue, coverage, .. } = blender;
        let mut holes = Discarder { solid: fades.solid, batch: target.batch, queue, coverage };
        self.visibility.buffer.depth_only = true;
        self.for_each_instance(
            simd,
            entries,
            |instance| {
                matches!(instance.material().alpha_mode, AlphaMode::Opaque | AlphaMode::Mask(_))
            },
            #[inline(always)]
            |blended, visibility| {
                let instance = blended.placed.instance;
                let model_view = blended.placed.model_view();
                let masked = MaskedTriangles::new(instance, &model_view, blended.triangles);
                match instance.material().coverage_shader() {
                    Some(_) => holes.draw(simd, job, visibility, &masked),
                    None => fades.alpha_tester.draw(simd, job, visibility, &masked),
                }
                false
            },
        );
    }

    #[inline(never)]
    #[simd]
    fn blend_entries<S: Simd>(
        &mut self,
        simd: S,
        entries: Range<usize>,
        blender: &mut Blender<'a>,
        sprites: &mut TileSprites<'_>,
    ) {
        let job = self.job;
        let mut appearance = None;
        self.for_each_instance(
            simd,
            entries,
            |_| true,
            #[inline(always)]
            |blended, visibility| {
                let TileVisibility { buffer, primitives, .. } = &*visibility;
                let BlendedInstance { placed, depth, triangles } = blended;
                let instance = placed.instance;
                if sprites.any_behind(depth) {
                    blender.finish(simd);
                    sprites.blend_behind(simd, depth, job, buffer, blender.target.light);
                }
                if appearance.replace(instance.appearance()) != appearance {
                    blender.change_plan(simd, Plan::new(instance, &blender.target.context.needs));
                }
                // The parts of one clipped triangle share no sample, so their order does not matter.
                let sources = &placed.mesh.meshlets.sources;
                triangles.sort_unstable_by_key(|triangle| {
                    sources[primitives.position_in_meshlets(triangle.id)]
                });
                for triangles in by_packet(triangles) {
                    let packet = placed.triangles(primitives.of(triangles[0].id));
                    blender.add(simd, &packet, triangles, buffer);
                }
                false
            },
        );
    }
}

/// The view depth at which an entry takes its turn.
#[inline(always)]
fn turn_of(blended: &BlendedEntry) -> f32 {
    blended.tree.map_or(blended.depth, |tree| tree.depth)
}

/// The order of two entries whose turns are equal, or are not numbers.
#[inline(never)]
fn break_tie(a: &BlendedEntry, b: &BlendedEntry, instances: Instances<'_>) -> Ordering {
    let tree = |blended: &BlendedEntry| blended.tree.map(|tree| tree.id);
    let id = |blended: &BlendedEntry| instances.get(blended.entry.instance).id();
    turn_of(b)
        .total_cmp(&turn_of(a))
        .then_with(|| tree(a).cmp(&tree(b)))
        .then_with(|| b.depth.total_cmp(&a.depth))
        .then_with(|| id(a).cmp(&id(b)))
}

/// Whether an instance's alpha may be 1 somewhere, and then hides what is behind.
fn may_be_solid(instance: Instance<'_>) -> bool {
    let material = instance.material();
    let most_alpha =
        || InstanceMap::color_of(instance).map_or(255, |map| *map.texels().alpha_range().end());
    material.alpha_mode == AlphaMode::Blend
        && instance.fade().is_none()
        && material.transmission <= 0.0
        && material.coverage_shader().is_none()
        && instance.color().a * f32::from(most_alpha()) >= 255.0
}

/// Shades blended triangles and blends them in, in the order in which they come.
pub struct Blender<'a> {
    target: BlendTarget<'a>,
    queue: &'a mut OrderedQueue,
    coverage: &'a mut Coverage,
    /// That of the samples in the queue.
    plan: Option<Plan<'a>>,
    /// The next packet's number in the attribute table.
    next_packet: usize,
}

impl<'a> Blender<'a> {
    pub fn new(
        target: BlendTarget<'a>,
        queue: &'a mut OrderedQueue,
        coverage: &'a mut Coverage,
    ) -> Self {
        Self { target, queue, coverage, plan: None, next_packet: 0 }
    }

    #[inline(always)]
    fn change_plan<S: Simd>(&mut self, simd: S, plan: Plan<'a>) {
        if self.plan != Some(plan) {
            self.finish(simd);
            self.plan = Some(plan);
        }
    }

    /// Adds some triangles of one packet.
    #[inline(never)]
    #[simd]
    fn add<S: Simd>(
        &mut self,
        simd: S,
        packet: &PacketTriangles<'_, '_, S>,
        triangles: &[SetUpTriangle],
        buffer: &VisibilityBuffer,
    ) {
        let Self { target, queue, coverage, plan: Some(plan), next_packet } = self else { return };
        let forward = match plan.path {
            Path::Forward => {
                Some(ForwardPacket::new(simd, target.context, target.lights, plan, packet))
            }
            _ => None,
        };
        // Many packets show nowhere, and need no attributes.
        let mut number = None;
        for set_up @ SetUpTriangle { triangle, id } in triangles {
            if let Some(forward) = &forward
                && let Some(brush) = forward.brush(simd, set_up)
            {
                target.blend_all(simd, plan, queue);
                brush.paint(simd, triangle, &mut coverage.list, buffer, target.light);
                continue;
            }
            let spans = coverage.find(simd, triangle, buffer);
            if spans.is_empty() {
                continue;
            }
            if number.is_none() {
                let table = target.batch.attributes.packet(*next_packet);
                let color = packet.placed.instance.color();
                let paint = Paint { color, lights: Some(target.lights), baked: None };
                attributes::fill(simd, target.context, plan, &paint, packet, table);
                number = Some(*next_packet as i32);
                *next_packet = (*next_packet + 1) % PACKET_RING;
            }
            let offsets = TriangleOffsets::new(ints(simd, number.unwrap_or(0)), ints(simd, *id));
            queue.push_triangle(triangle, offsets, spans, |samples| {
                target.blend(simd, plan, samples)
            });
        }
    }

    /// Blends in all that is waiting.
    #[inline(always)]
    fn finish<S: Simd>(&mut self, simd: S) {
        if let Some(plan) = &self.plan {
            self.target.blend_all(simd, plan, self.queue);
            self.next_packet = 0;
        }
    }
}
