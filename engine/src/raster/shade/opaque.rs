//! Deferred shading of the opaque and masked triangles in a visibility buffer.
//!
//! Each visible packet gets a plan and its attributes. Then one walk over the buffer hands each span to the
//! queue of its plan.
//!
//! If nothing is to be blended in, averaged or spread, the light is final as soon as it is found. It then
//! goes straight to the pixels, and triangles of one colour need no fragments: they go in a *palette*, by
//! their IDs.

use std::mem::take;

use super::attributes::{self, Paint, triangle_colors};
use super::batch::Batch;
use super::context::{TileContext, TileLights};
use super::fragments::Fragments;
use super::plan::{Path, Plan};
use super::queue::{Layout, OpaqueQueue, SampleGroup};
use super::sort::{NO_ROUTE, Sorter, route};
use crate::raster::derived::Found;
use crate::raster::instances::{Appearance, Instance};
use crate::raster::material::baked_colors::BakedColors;
use crate::raster::material::maps::Bakes;
use crate::raster::material::triangles::{PlacedInstance, for_each_instance};
use crate::raster::output::finish::TilePixels;
use crate::raster::output::light_buffer::LightBuffer;
use crate::raster::output::tone::with_known_curve;
use crate::raster::rasterize::coords::slot_of;
use crate::raster::rasterize::job::TileVisibility;
use crate::raster::rasterize::primitives::{BACKGROUND, PACKET_LEN};
use crate::raster::uniforms::ToneUniforms;
use crate::recycle::{self, recycle};
use crate::simd::*;

/// A new plan is compared with this many of the latest. An equal one that is missed costs only time.
const PLANS_SEARCHED: usize = 32;

/// One worker's memory for the opaque triangles of a tile.
#[derive(Default)]
pub struct OpaqueShader {
    /// By ID. The entries of triangles that have fragments are black.
    palette: Vec<i32>,
    /// By packet of the primitive table.
    routes: Vec<i32>,
    plans: Vec<Plan<'static>>,
    /// By plan.
    queues: Vec<OpaqueQueue>,
}

/// The tile that is being shaded.
pub struct OpaqueTile<'a> {
    pub context: &'a TileContext<'a>,
    pub lights: &'a TileLights<'a>,
    pub bakes: &'a Bakes,
    pub visibility: &'a TileVisibility,
    /// The packets that are seen.
    pub visible: &'a [u32],
    pub batch: &'a mut Batch,
    pub light: &'a mut LightBuffer,
    /// `None` if the light must wait in the light buffer.
    pub finished: Option<FinishedPixels<'a>>,
}

/// Where light goes if it is final.
pub struct FinishedPixels<'a> {
    pub pixels: &'a mut TilePixels,
    pub tone: ToneUniforms,
    /// The background's entry in the palette, if any of it shows.
    pub background: Option<i32>,
}

/// The plans of a tile.
struct PlanList<'a> {
    plans: Vec<Plan<'a>>,
    /// The last instance that was asked about, and the answer.
    last: Option<Appearance>,
    chosen: ChosenPlans<'a>,
}

/// The plans of one instance, by their indices.
#[derive(Default)]
struct ChosenPlans<'a> {
    usual: usize,
    /// For the packets that have `colors`.
    baked: usize,
    colors: Option<Found<'a, BakedColors>>,
}

impl<'a> PlanList<'a> {
    #[inline(always)]
    fn choose<S: Simd>(&mut self, simd: S, instance: Instance<'a>, tile: &OpaqueTile<'a>) {
        let appearance = Some(instance.appearance());
        if self.last == appearance {
            return;
        }
        self.last = appearance;
        let plan = Plan::new(instance, &tile.context.needs);
        let colors =
            plan.map_to_bake().and_then(|map| map.baked(simd, instance.mesh(), tile.bakes));
        let colors = colors.filter(|colors| !colors.is_empty());
        let usual = self.find_or_add(plan);
        let baked =
            if colors.is_some() { self.find_or_add(plan.with_baked_colors()) } else { usual };
        self.chosen = ChosenPlans { usual, baked, colors };
    }

    fn find_or_add(&mut self, plan: Plan<'a>) -> usize {
        let latest = self.plans.len().saturating_sub(PLANS_SEARCHED)..self.plans.len();
        latest.rev().find(|&index| self.plans[index] == plan).unwrap_or_else(|| {
            self.plans.push(plan);
            self.plans.len() - 1
        })
    }
}

impl OpaqueShader {
    /// See [`recycle::equalize_capacity`].
    pub fn equalize_capacity<O>(owners: &mut [O], part: impl Fn(&mut O) -> &mut Self) {
        recycle::equalize_capacity(owners, |owner| &mut part(owner).palette);
        recycle::equalize_capacity(owners, |owner| &mut part(owner).routes);
        recycle::equalize_capacity(owners, |owner| &mut part(owner).plans);
        recycle::equalize_capacity(owners, |owner| &mut part(owner).queues);
    }

    #[inline(never)]
    #[simd]
    pub fn shade<S: Simd>(&mut self, simd: S, tile: &mut OpaqueTile<'_>) {
        let mut plans = PlanList {
            plans: recycle(take(&mut self.plans)),
            last: None,
            chosen: ChosenPlans::default(),
        };
        let routed = self.route_packets(simd, tile, &mut plans);
        let plans = plans.plans;
        let buffer = &tile.visibility.buffer;
        if let Some(FinishedPixels { pixels, tone, background }) = &mut tile.finished
            && (background.is_some() || routed < tile.visible.len())
        {
            self.palette[BACKGROUND as usize] = background.unwrap_or(0);
            pixels.fill_from_palette(simd, &tile.light.light, buffer, &self.palette, *tone);
        }
        if routed > 0 {
            self.queues.resize_with(self.queues.len().max(plans.len()), OpaqueQueue::default);
            let shade =
                &mut |plan: usize, samples: &[SampleGroup]| tile.shade(simd, &plans[plan], samples);
            let sorter = Sorter { routes: &self.routes, queues: &mut self.queues, shade };
            tile.light.light.split = match buffer.multisampled {
                true => sorter.sort::<S, true>(simd, buffer),
                false => sorter.sort::<S, false>(simd, buffer),
            };
            for (plan, queue) in plans.iter().zip(&mut self.queues) {
                queue.close_strays(simd);
                tile.shade(simd, plan, queue.take());
            }
        }
        self.plans = recycle(plans);
    }

    /// Fills in the palette, the routes and the attribute table. Returns how many packets have a route.
    #[inline(always)]
    fn route_packets<'a, S: Simd>(
        &mut self,
        simd: S,
        tile: &mut OpaqueTile<'a>,
        plans: &mut PlanList<'a>,
    ) -> usize {
        let OpaqueTile { context, lights, visibility, visible, .. } = *tile;
        let palette_tone = tile.finished.as_ref().map(|finished| finished.tone);
        let packets = &visibility.primitives.packets[..];
        self.palette.resize(self.palette.len().max(packets.len() * PACKET_LEN), 0);
        self.routes.resize(self.routes.len().max(packets.len()), NO_ROUTE);
        let palette = &mut self.palette.as_chunks_mut::<PACKET_LEN>().0[..packets.len()];
        let routes = &mut self.routes[..packets.len()];
        let mut routed = 0;
        for_each_instance(
            simd,
            context.job,
            packets,
            visible,
            #[inline(always)]
            |placed: &PlacedInstance<'a, '_, S>, visible| {
                plans.choose(simd, placed.instance, tile);
                let ChosenPlans { usual, baked, ref colors } = plans.chosen;
                let colors = colors.as_deref().map_or(&[][..], Vec::as_slice);
                let plan = &plans.plans[usual];
                let color = placed.instance.color();
                if let Some(tone) = palette_tone.as_ref().filter(|_| plan.path == Path::OneColor) {
                    for packet in visible.iter().map(|&packet| packet as usize) {
                        let light = triangle_colors(
                            simd,
                            lights,
                            plan,
                            color,
                            &placed.triangles(&packets[packet]),
                        );
                        palette[packet] =
                            tone.flat_color(light + Vec3s::splat(simd, plan.emissive)).to_array();
                        routes[packet] = NO_ROUTE;
                    }
                    return;
                }
                for (number, packet) in visible.iter().map(|&packet| packet as usize).enumerate() {
                    // A dense mesh is far larger than the cache.
                    if let Some(&later) = visible.get(number + 2) {
                        placed.prefetch(&packets[later as usize]);
                    }
                    let triangles = placed.triangles(&packets[packet]);
                    let corners = colors.get(triangles.packet).and_then(Option::as_ref);
                    let index = if corners.is_some() { baked } else { usual };
                    let paint = Paint { color, lights: Some(lights), baked: corners };
                    let table = tile.batch.attributes.packet(routed);
                    attributes::fill(simd, context, &plans.plans[index], &paint, &triangles, table);
                    palette[packet] = [0; _];
                    routes[packet] = route(index, routed);
                    routed += 1;
                }
            },
        );
        routed
    }
}

impl OpaqueTile<'_> {
    /// Shades one batch.
    #[inline(never)]
    #[simd]
    fn shade<S: Simd>(&mut self, simd: S, plan: &Plan<'_>, samples: &[SampleGroup]) {
        if samples.is_empty() {
            return;
        }
        self.batch.shade(simd, self.context, self.lights, plan, samples);
        let fragments = &self.batch.groups.fragments;
        match &mut self.finished {
            Some(finished) => finished.store(simd, plan, samples, fragments),
            None => store(simd, plan, samples, fragments, self.light),
        }
    }
}

impl FinishedPixels<'_> {
    #[inline(never)]
    #[simd]
    fn store<S: Simd>(
        &mut self,
        simd: S,
        plan: &Plan<'_>,
        samples: &[SampleGroup],
        fragments: &[Fragments],
    ) {
        let pixels = &mut self.pixels.0;
        with_known_curve!(self.tone, |tone| for (samples, fragments) in
            samples.iter().zip(fragments)
        {
            let slots = samples.get(simd).coords.slots();
            let colors = tone.shaded_color(fragments.outgoing(plan).get(simd), slots);
            match samples.layout {
                Layout::Scattered => {
                    (0..LANES).for_each(|lane| pixels[slots[lane] as u32 as usize] = colors[lane])
                }
                Layout::Span | Layout::CenteredSpan => {
                    store_ints(colors, pixels, slot_of(samples.first_coord()))
                }
            }
        });
    }
}

#[inline(never)]
#[simd]
fn store<S: Simd>(
    simd: S,
    plan: &Plan<'_>,
    samples: &[SampleGroup],
    fragments: &[Fragments],
    buffer: &mut LightBuffer,
) {
    let shaded = f32::from(plan.path != Path::OneColor);
    for (samples, fragments) in samples.iter().zip(fragments) {
        let light = fragments.outgoing(plan).get(simd);
        match samples.layout {
            Layout::Scattered => buffer.scatter(samples.get(simd).coords.slots(), light, shaded),
            Layout::Span | Layout::CenteredSpan => {
                buffer.store(slot_of(samples.first_coord()), light, shaded)
            }
        }
    }
}
