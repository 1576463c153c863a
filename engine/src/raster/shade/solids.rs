//! Shading the opaque and masked triangles that won samples, pack by pack.

use super::canvas::{FLAT, OWN};
use super::faces::{Bodies, Faces};
use super::gradients::Gradients;
use super::lighting::Lighting;
use super::look::{Grain, Look};
use super::{Shader, srgb};
use crate::raster::visibility::samples::Spots;
use crate::raster::visibility::sources::DrawnPack;
use crate::raster::visibility::{TileJob, Visibility};
use crate::simd::*;

/// By ID, the albedo and the normal of each flat triangle.
#[derive(Default)]
pub(super) struct Swatches(pub Vec<[Row; 2]>);

impl Swatches {
    #[inline(always)]
    fn set<S: Simd>(&mut self, pack: usize, color: Vec3s<S>, normal: Vec3s<S>) {
        self.0.resize(self.0.len().max((pack + 1) * LANES), Default::default());
        let (colors, normals) = (rows(color.extend(color.x)), rows(normal.extend(normal.x)));
        let swatches = each!(lane in LANES => [colors[lane], normals[lane]]);
        self.0[pack * LANES..][..LANES].copy_from_slice(&swatches);
    }

    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, ids: &[i32; LANES]) -> [Vec3s<S>; 2] {
        let swatches = each!(lane in LANES => &self.0[ids[lane] as u32 as usize]);
        each!(k in 2 => Vec3s::truncate(columns(simd, each!(lane in LANES => swatches[lane][k]))))
    }
}

/// What shading one tile's solids keeps track of.
struct Progress<'a> {
    lighting: &'a Lighting<'a>,
    seen: &'a Visibility,
    /// The look of the fragments that are in the queue.
    queued: Option<Look<'a>>,
    has_flats: bool,
}

impl Shader {
    #[inline(never)]
    #[simd]
    pub(super) fn shade_solids<S: Simd>(
        &mut self,
        simd: S,
        lighting: &Lighting<'_>,
        seen: &Visibility,
    ) {
        let (mut shown, packs) = (std::mem::take(&mut self.shown), &seen.sources.packs[..]);
        list_winners(&seen.samples.won, &mut shown);
        self.order.forget();
        let progress = &mut Progress { lighting, seen, queued: None, has_flats: false };
        for start in (0..shown.len()).step_by(LANES) {
            let indices = eight(&shown, start);
            let instances = each!(lane in LANES => packs[*indices[lane] as usize].instance);
            let bodies = Bodies::new(simd, lighting.job, instances);
            for (body, &pack) in shown[start..].iter().take(LANES).enumerate() {
                if let Some(&later) = shown.get(start + body + LANES) {
                    prefetch_pack(lighting.job, &packs[later as usize]);
                }
                let faces = Faces::new(simd, &bodies, body, &packs[pack as usize]);
                self.queue_pack(simd, progress, faces, pack as usize);
            }
        }
        if progress.has_flats {
            self.queue_flats(simd, progress);
        }
        self.finish(simd, progress);
        self.shown = shown;
    }

    #[inline(always)]
    fn queue_pack<'a, S: Simd>(
        &mut self,
        simd: S,
        progress: &mut Progress<'a>,
        faces: Faces<'a, '_, S>,
        pack: usize,
    ) {
        let Progress { lighting, seen, .. } = *progress;
        let look = Look::cheapest(faces.instance.surface(), faces.instance.shape(), lighting);
        if look.grain == Grain::Varying {
            self.canvas.mark(pack, ints(simd, OWN));
            let spots = self.order.spots_of(simd, seen, pack);
            if spots.is_empty() {
                return;
            }
            let gradients = Gradients::new(lighting.job, &look, &faces.lit(&look, lighting));
            for start in spots.clone().step_by(LANES) {
                self.make_room(simd, progress, look);
                let eight = Spots(load_ints(simd, &self.order.spots, start));
                gradients.interpolate(eight, spots.end - start, &mut self.fragments);
            }
            return;
        }

        let (color, normal) = (faces.color, faces.flat_normals());
        let mut even = Mask::from_bitmask(simd, seen.samples.won[pack].into());
        if look.grain == Grain::Flat {
            self.canvas.mark(pack, ints(simd, FLAT));
            self.swatches.set(pack, color, normal);
            progress.has_flats = true;
            // No shadow shows on a face that is turned away from the sun.
            match lighting.shadows {
                Some(shadows) if !look.placed => even &= shadows.turned(normal).z.simd_ge(0.0),
                _ => return,
            }
        }
        self.make_room(simd, progress, Look { grain: Grain::Even, ..look });
        self.fragments.push_faces(even, self.canvas.palette_places(simd, pack), color, normal);
    }

    /// Queues a fragment for each pixel of a flat triangle.
    #[inline(never)]
    #[simd]
    fn queue_flats<S: Simd>(&mut self, simd: S, progress: &mut Progress<'_>) {
        let (look, samples) = (Look::flat(progress.lighting), &progress.seen.samples);
        self.make_room(simd, progress, look);
        samples.for_each_distinct(
            simd,
            #[inline(always)]
            |first, ids| {
                if self.fragments.is_full() {
                    self.finish(simd, progress);
                }
                let (flat, closeness) = (
                    self.canvas.entries(ids).simd_eq(FLAT),
                    load_floats(simd, &samples.closeness, first.place()),
                );
                self.fragments.push_spots(flat, first.run(ids), ids, closeness);
            },
        );
    }

    /// Readies the queue for eight more fragments with this look.
    #[inline(always)]
    fn make_room<'a, S: Simd>(&mut self, simd: S, progress: &mut Progress<'a>, look: Look<'a>) {
        if self.fragments.is_full()
            || !progress.queued.is_some_and(|other| other.queues_with(&look))
        {
            self.finish(simd, progress);
            progress.queued = Some(look);
        }
    }

    /// Empties the queue onto the canvas.
    #[inline(never)]
    #[simd]
    fn finish<S: Simd>(&mut self, simd: S, progress: &Progress<'_>) {
        let Progress { lighting, seen, queued: Some(look), .. } = progress else { return };
        let fragments = &mut *self.fragments;
        fragments.pad();
        for at in fragments.eights() {
            if look.grain == Grain::Flat {
                let [color, normal] = self.swatches.get(simd, fragments.ids.lanes(at));
                fragments.set_rgb(at, color);
                fragments.set_normal(at, normal);
                fragments.places.set(at, Spots(fragments.spots.get(simd, at)).places());
                fragments.depth.set(
                    at,
                    lighting.job.window.view.closenesses(fragments.closeness.get(simd, at)),
                );
            } else if look.grain == Grain::Varying && look.lit && lighting.shadows.is_some() {
                let closeness = bytemuck::cast_slice(&seen.samples.closeness);
                fragments.closeness.set(
                    at,
                    look_up(closeness, fragments.places.get(simd, at)).bitcast::<F32s<S>>(),
                );
            }
        }
        fragments.shade(simd, lighting, look);
        for at in fragments.take() {
            self.canvas.put(fragments.places.get(simd, at), srgb::encode(fragments.rgb(simd, at)));
        }
    }
}

/// Lists the packs that have a bit set.
fn list_winners(won: &[u8], list: &mut Vec<u32>) {
    let mut count = 0;
    list.resize(won.len(), 0);
    for (&bits, pack) in won.iter().zip(0..) {
        list[count] = pack;
        count += usize::from(bits != 0);
    }
    list.truncate(count);
}

/// Starts loading what shading will read of a pack.
#[inline(always)]
fn prefetch_pack(job: &TileJob<'_>, drawn: &DrawnPack) {
    let instance = job.pass.instances.get(drawn.instance);
    instance.prefetch_color();
    prefetch(instance.shape().meshlets.normals.get(drawn.pack as usize));
}
