//! Late depth writes, for a shader that discards or changes a mask's alpha. The part of the shader that
//! decides this runs while the tile is rasterized, for the pixels that pass an early depth test.

use super::attributes::{self, Paint};
use super::batch::Batch;
use super::context::TileContext;
use super::plan::{Plan, TileNeeds};
use super::queue::{Layout, OrderedQueue, SampleGroup};
use crate::material::AlphaMode;
use crate::raster::geometry::setup::SetUpTriangle;
use crate::raster::geometry::triangle::Block;
use crate::raster::grid::{BUFFER_LEN, STRIDE};
use crate::raster::material::attributes::TriangleOffsets;
use crate::raster::material::triangles::InstanceGroup;
use crate::raster::rasterize::buffer::VisibilityBuffer;
use crate::raster::rasterize::coverage::Coverage;
use crate::raster::rasterize::job::{MaskedTriangles, TileJob, TileVisibility};
use crate::raster::rasterize::primitives::{TieBreaker, by_packet, triangle_of};
use crate::simd::*;

/// For each pixel of a tile, a bit for each triangle of the current packet that is solid there.
pub struct SolidPixels([i32; BUFFER_LEN]);

impl Default for SolidPixels {
    fn default() -> Self {
        Self([0; _])
    }
}

/// The memory that holes are found with.
pub struct Discarder<'a> {
    pub solid: &'a mut SolidPixels,
    pub batch: &'a mut Batch,
    pub queue: &'a mut OrderedQueue,
    pub coverage: &'a mut Coverage,
}

impl Discarder<'_> {
    /// Draws the triangles, less their holes.
    #[inline(never)]
    #[simd]
    pub fn draw<S: Simd>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        visibility: &mut TileVisibility,
        masked: &MaskedTriangles<'_>,
    ) {
        let Self { solid, batch, queue, coverage } = self;
        let TileVisibility { buffer, primitives, .. } = visibility;
        let Some(first) = masked.triangles.first() else { return };
        let needs = TileNeeds {
            coverage_only: true,
            multisampled: buffer.multisampled,
            anisotropy: 1,
            ..TileNeeds::default()
        };
        let tile = &TileContext::new(job, needs);
        let plan = &Plan::new(masked.instance, &needs);
        let group = InstanceGroup::new(simd, job, [primitives.of(first.id).instance; LANES]);
        let wins_tie = &primitives.tie_breaker(job.pass.instances);
        for triangles in by_packet(masked.triangles) {
            let packet = group.get(0).triangles(primitives.of(triangles[0].id));
            let paint = Paint { color: masked.instance.color(), lights: None, baked: None };
            attributes::fill(simd, tile, plan, &paint, &packet, batch.attributes.packet(0));
            for SetUpTriangle { triangle, id } in triangles {
                let spans = coverage.find(simd, triangle, buffer);
                let offsets = TriangleOffsets::new(ints(simd, 0), ints(simd, *id));
                queue.push_triangle(triangle, offsets, spans, |samples| {
                    solid.test(simd, tile, plan, batch, samples)
                });
            }
            queue.close_strays(simd);
            solid.test(simd, tile, plan, batch, queue.take());
            // Where a triangle failed the early test its bit is stale, and it fails the late test too.
            for triangle in triangles {
                match buffer.multisampled {
                    true => solid.draw::<S, true>(simd, triangle, buffer, wins_tie),
                    false => solid.draw::<S, false>(simd, triangle, buffer, wins_tie),
                }
            }
        }
    }
}

impl SolidPixels {
    /// Runs the shader for one batch, and notes its verdicts.
    #[inline(never)]
    #[simd]
    fn test<S: Simd>(
        &mut self,
        simd: S,
        tile: &TileContext<'_>,
        plan: &Plan<'_>,
        batch: &mut Batch,
        samples: &[SampleGroup],
    ) {
        if samples.is_empty() {
            return;
        }
        batch.find_surfaces(simd, tile, plan, samples);
        for (group, fragments) in samples.iter().zip(&batch.groups.fragments) {
            let samples = group.get(simd);
            let is_solid = match plan.alpha_mode {
                AlphaMode::Mask(cutoff) => fragments.surface.alpha.get(simd).simd_ge(cutoff),
                _ => !fragments.surface.discarded.get(simd).simd_gt(0.0),
            };
            let slots = samples.coords.first_samples(tile.needs.multisampled).slots();
            let tested = ints(simd, 1) << samples.triangles.triangles()
                & samples.coverage.simd_gt(0).to_vector();
            let solid = tested & is_solid.to_vector();
            if group.layout == Layout::Scattered {
                for lane in 0..LANES {
                    let bits = &mut self.0[slots[lane] as usize];
                    *bits = *bits & !tested[lane] | solid[lane];
                }
            } else {
                let slot = slots[0] as usize;
                store_ints(load_ints(simd, &self.0, slot) & !tested | solid, &mut self.0, slot);
            }
        }
    }

    /// Draws a triangle where it is solid.
    #[inline(always)]
    fn draw<S: Simd, const MULTISAMPLED: bool>(
        &self,
        simd: S,
        SetUpTriangle { triangle, id }: &SetUpTriangle,
        buffer: &mut VisibilityBuffer,
        wins_tie: TieBreaker<'_>,
    ) {
        let pixel_bits = u32::from(MULTISAMPLED);
        triangle.walk::<S, MULTISAMPLED>(simd, #[inline(always)] |Block { index, rows }| {
            let x = (index % STRIDE) >> pixel_bits;
            let solid_rows = each!(row in 4 => {
                let y = (index / STRIDE + row) >> pixel_bits;
                let pixels = load_ints(simd, &self.0, y * STRIDE + x);
                let samples: I32s<S> = permute(pixels.bitcast(), lane_numbers(simd) >> pixel_bits).bitcast();
                (samples & 1 << triangle_of(*id)).simd_eq(0).select(floats(simd, f32::NAN), rows[row])
            });
            buffer.draw_rows(index, solid_rows, *id, wins_tie);
        });
    }
}
