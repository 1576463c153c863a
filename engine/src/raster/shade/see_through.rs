//! Surfaces that show what is behind them. They are shaded triangle by triangle, because their
//! alpha decides what happens to the depth or the colour that is already there.

use std::ops::Range;

use super::canvas::NOWHERE;
use super::faces::{Bodies, Faces};
use super::fragments::{Fragments, ROOM};
use super::gradients::Gradients;
use super::lighting::Lighting;
use super::look::Look;
use super::{Shader, sampler};
use crate::raster::gather::bins::Record;
use crate::raster::visibility::covered::Covered;
use crate::raster::visibility::large::Part;
use crate::raster::visibility::samples::{PLANE, Spots};
use crate::raster::visibility::{Rasterizer, Stencil, TileJob, Visibility};
use crate::simd::*;

/// The parts of one pack, whose planes are worked out once for all.
fn same_pack(a: &Part, b: &Part) -> bool {
    a.id as usize / LANES == b.id as usize / LANES
}

/// The covered pixels, a queue's worth at a time.
fn batches(covered: &Covered) -> impl Iterator<Item = Range<usize>> + use<> {
    let count = covered.count;
    (0..count).step_by(ROOM).map(move |start| start..count.min(start + ROOM))
}

#[inline(always)]
fn interpolate<S: Simd>(
    simd: S,
    gradients: &Gradients<'_, S>,
    spots: &[i32],
    batch: Range<usize>,
    fragments: &mut Fragments,
) {
    for start in batch.clone().step_by(LANES) {
        gradients.interpolate(Spots(load_ints(simd, spots, start)), batch.end - start, fragments);
    }
}

impl<S: Simd> Stencil<S> for Shader {
    #[simd]
    fn draw(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        seen: &mut Visibility,
        parts: &[Part],
        cutoff: f32,
    ) {
        let Self { fragments, covered, .. } = self;
        let wins_tie = seen.sources.tie_breaker(job.pass.instances);
        for parts in parts.chunk_by(same_pack) {
            let drawn = seen.sources.of(parts[0].id);
            let bodies = Bodies::new(simd, job, [drawn.instance; LANES]);
            let look = Look::bare(bodies.instances[0].surface());
            let gradients = Gradients::new(job, &look, &Faces::new(simd, &bodies, 0, drawn));
            for part in parts {
                covered.find(simd, part, &seen.samples);
                for batch in batches(covered) {
                    interpolate(simd, &gradients, &covered.spots, batch.clone(), fragments);
                    sampler::apply(simd, fragments, look.surface);
                    for at in fragments.take() {
                        let present = lane_numbers(simd).simd_lt((batch.len() - at) as i32);
                        let solid = present & fragments.color[3].get(simd, at).simd_ge(cutoff);
                        let pixels = Spots(fragments.spots.get(simd, at)).in_first_plane().places();
                        for plane in 0..seen.samples.planes {
                            let places =
                                solid.select(pixels, ints(simd, NOWHERE)) + (plane * PLANE) as i32;
                            let closeness = &covered.closeness[plane][batch.start + at..][..LANES];
                            seen.samples.draw_each(
                                places.as_slice(),
                                closeness,
                                &[part.id; LANES],
                                &wins_tie,
                            );
                        }
                    }
                }
            }
        }
    }
}

impl Shader {
    /// Mixes in the blended instances from far to near, each one's triangles in their mesh's order.
    #[inline(never)]
    #[simd]
    pub(super) fn blend<S: Simd>(
        &mut self,
        simd: S,
        lighting: &Lighting<'_>,
        rasterizer: &mut Rasterizer,
        seen: &mut Visibility,
    ) {
        let (job, instances) = (lighting.job, lighting.job.pass.instances);
        let mut blended = std::mem::take(&mut seen.blended);
        let id = |record: &Record| instances.get(record.instance).id();
        blended.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(id(&a.0).cmp(&id(&b.0))));

        for records in blended.chunk_by(|a, b| a.0.instance == b.0.instance) {
            let packs_before = seen.sources.packs.len();
            for (record, _) in records {
                rasterizer.set_up_record(simd, job, seen, record);
            }
            // The parts of one clipped triangle share no sample, so their order does not matter.
            rasterizer.parts.sort_unstable_by_key(|part| seen.sources.rank(instances, part.id));
            for parts in rasterizer.parts.chunk_by(same_pack) {
                self.blend_pack(simd, lighting, seen, parts);
            }
            rasterizer.parts.clear();
            seen.sources.packs.truncate(packs_before);
        }
        seen.blended = blended;
    }

    #[inline(always)]
    fn blend_pack<S: Simd>(
        &mut self,
        simd: S,
        lighting: &Lighting<'_>,
        seen: &Visibility,
        parts: &[Part],
    ) {
        let (Self { fragments, covered, canvas, .. }, job) = (self, lighting.job);
        let drawn = seen.sources.of(parts[0].id);
        let bodies = Bodies::new(simd, job, [drawn.instance; LANES]);
        let instance = bodies.instances[0];
        let look = Look::varying(instance.surface(), instance.shape(), lighting);
        let gradients =
            Gradients::new(job, &look, &Faces::new(simd, &bodies, 0, drawn).lit(&look, lighting));
        for part in parts {
            covered.find(simd, part, &seen.samples);
            for batch in batches(covered) {
                interpolate(simd, &gradients, &covered.spots, batch.clone(), fragments);
                for at in fragments.eights() {
                    fragments
                        .closeness
                        .set(at, load_floats(simd, &covered.at_spots, batch.start + at));
                }
                fragments.shade(simd, lighting, &look);
                for at in fragments.take() {
                    let (color, alpha) = (
                        fragments.rgb(simd, at).saturate(),
                        fragments.color[3].get(simd, at).saturate(),
                    );
                    let present = lane_numbers(simd).simd_lt((batch.len() - at) as i32);
                    let pixels = Spots(fragments.spots.get(simd, at)).in_first_plane().places();
                    for plane in 0..seen.samples.planes {
                        let closeness =
                            load_floats(simd, &covered.closeness[plane], batch.start + at);
                        let showing = present & closeness.simd_gt(f32::NEG_INFINITY);
                        canvas.mix(
                            showing.select(pixels + (plane * PLANE) as i32, ints(simd, NOWHERE)),
                            color,
                            alpha,
                        );
                    }
                }
            }
        }
    }
}
