//! Stage 4: colour each pixel of a tile once.
//!
//! Work goes pack by pack. A triangle that is one colour all over, such as a plain cube's, is shaded
//! as a single *fragment*, and its pixels look that colour up by ID. Any other makes a fragment for
//! each of its pixels. Either way fragments queue up, and go through texturing, lighting and encoding
//! eight at a time.

mod backdrop;
mod canvas;
mod faces;
mod fragments;
mod lighting;
mod order;
mod sampler;
mod see_through;
mod srgb;

use self::canvas::Canvas;
use self::faces::{Faces, Gradients};
use self::fragments::Fragments;
use self::lighting::Lighting;
use self::order::Order;
use super::output::Output;
use super::scenery::{Lamp, Scenery, Style};
use super::shadow::Shadows;
use super::visibility::covered::Covered;
use super::visibility::samples::{STRIDE, Spots};
use super::visibility::{Rasterizer, TileJob, Visibility};
use crate::material::Surface;
use crate::mesh::Shape;
use crate::recycle;
use crate::simd::*;

/// What a tile is shaded with.
pub(super) struct Shading<'a> {
    pub job: &'a TileJob<'a>,
    pub scenery: &'a Scenery<'a>,
    pub shadows: Option<&'a Shadows>,
}

/// What the fragments of one instance need. Those with equal looks share a queue.
#[derive(Clone, Copy)]
struct Look<'a> {
    surface: &'a Surface,
    /// Whether light changes across a triangle. If not, it is worked out once for each.
    lit_by_pixel: bool,
    /// Whether fragments need to know where they are.
    placed: bool,
    wireframe: bool,
}

impl<'a> Look<'a> {
    /// Just enough to find a surface's alpha.
    fn bare(surface: &'a Surface) -> Self {
        Self { surface, lit_by_pixel: false, placed: false, wireframe: false }
    }

    #[inline(always)]
    fn new(surface: &'a Surface, shape: &Shape, lighting: &Lighting<'_>) -> Self {
        static WIRE: Surface = Surface { unlit: true, ..Surface::PLAIN };
        if lighting.scenery.style == Style::Wireframe {
            return Self { wireframe: true, ..Self::bare(&WIRE) };
        }
        let by_place = !surface.unlit && (lighting.changes_with_place() || surface.specular > 0.0);
        let lit_by_pixel = by_place || (!surface.unlit && !shape.meshlets.normals.is_empty());
        Self {
            surface,
            lit_by_pixel,
            placed: by_place || lighting.scenery.haze.is_some(),
            wireframe: false,
        }
    }

    /// Whether each triangle is one colour all over.
    #[inline(always)]
    fn is_even(&self, shape: &Shape) -> bool {
        !(self.lit_by_pixel || self.placed || self.wireframe)
            && self.surface.texture.is_none()
            && shape.meshlets.colors.is_empty()
    }

    #[inline(always)]
    fn queues_with(&self, other: &Self) -> bool {
        std::ptr::eq(self.surface, other.surface) && self.lit_by_pixel == other.lit_by_pixel
    }
}

/// One worker's memory for the stage.
#[derive(Default)]
pub(super) struct Shader {
    canvas: Canvas,
    fragments: Box<Fragments>,
    order: Order,
    pub covered: Covered,
    /// The lamps that may reach the tile.
    lamps: Vec<Lamp>,
}

impl Shader {
    /// See [`recycle::level`].
    pub fn level<O>(owners: &mut [O], part: impl Fn(&mut O) -> &mut Self) {
        recycle::level(owners, |owner| &mut part(owner).canvas.colors);
        recycle::level(owners, |owner| &mut part(owner).order.ends);
        recycle::level(owners, |owner| &mut part(owner).lamps);
    }

    #[simd]
    pub fn shade_tile<S: Simd>(
        &mut self,
        simd: S,
        shading: &Shading<'_>,
        rasterizer: &mut Rasterizer,
        seen: &mut Visibility,
        output: &Output<'_>,
    ) {
        let (window, scenery) = (&shading.job.window, shading.scenery);
        self.canvas.reset(&seen.samples, seen.sources.next_id(), scenery.background);
        if scenery.style == Style::Depth {
            backdrop::paint_depths(&mut self.canvas, window.view, &seen.samples);
        } else {
            let mut lamps = std::mem::take(&mut self.lamps);
            let lighting = Lighting::new(shading, &mut lamps);
            self.shade_solids(simd, &lighting, seen);
            self.canvas.fill_in(simd, &seen.samples);
            if let Some(sky) = &scenery.sky {
                backdrop::paint_sky(simd, &mut self.canvas, window, &seen.samples, sky);
            }
            if !seen.blended.is_empty() {
                self.blend(simd, &lighting, rasterizer, seen);
            }
            self.lamps = lamps;
        }
        self.canvas.resolve(simd, &seen.samples);

        let colors: &[u32] = bytemuck::cast_slice(&self.canvas.colors);
        output.deliver(
            window.tile,
            #[inline(always)]
            |y, row| row.copy_from_slice(&colors[y * STRIDE..][..row.len()]),
            |y, row| seen.samples.copy_depths(window.view, y, row),
        );
    }

    /// Shades every opaque or masked triangle that won a sample.
    #[inline(never)]
    #[simd]
    fn shade_solids<S: Simd>(&mut self, simd: S, lighting: &Lighting<'_>, seen: &Visibility) {
        if seen.sources.packs.len() == 1 {
            return;
        }
        self.canvas.mark_seen(simd, &seen.samples);
        let (mut queued, mut is_sorted) = (None::<Look<'_>>, false);
        for (index, drawn) in seen.sources.packs.iter().enumerate().skip(1) {
            let lanes = self.canvas.seen_lanes(simd, index);
            if !lanes.any_true() {
                continue;
            }
            let draw = &seen.sources.draws[drawn.draw as usize];
            let instance = lighting.job.pass.instances.get(draw.instance);
            let look = Look::new(instance.surface(), instance.shape(), lighting);
            if let Some(other) = queued
                .replace(look)
                .filter(|other| !other.queues_with(&look) || self.fragments.is_full())
            {
                self.finish_solids(simd, lighting, &other, seen);
            }

            let faces = Faces::new(simd, lighting.job, draw, drawn).lit(&look, lighting);
            if look.is_even(instance.shape()) {
                self.fragments.push_faces(
                    lanes,
                    self.canvas.palette_places(simd, index),
                    faces.color(),
                );
                continue;
            }
            if !std::mem::replace(&mut is_sorted, true) {
                self.order.sort(simd, &seen.samples, seen.sources.packs.len());
            }
            let (gradients, spots) =
                (Gradients::new(lighting.job, &look, &faces), self.order.spots_of(index));
            for start in spots.clone().step_by(LANES) {
                if self.fragments.is_full() {
                    self.finish_solids(simd, lighting, &look, seen);
                }
                let eight = Spots(load_ints(simd, &self.order.spots, start));
                gradients.interpolate(eight, spots.end - start, &mut self.fragments);
            }
        }
        if let Some(look) = queued {
            self.finish_solids(simd, lighting, &look, seen);
        }
    }

    /// Empties the queue onto the canvas.
    #[inline(never)]
    #[simd]
    fn finish_solids<S: Simd>(
        &mut self,
        simd: S,
        lighting: &Lighting<'_>,
        look: &Look<'_>,
        seen: &Visibility,
    ) {
        let fragments = &mut *self.fragments;
        if let Some(shadows) = lighting.shadows.filter(|_| look.lit_by_pixel) {
            fragments.find_sunlight(
                simd,
                shadows,
                &lighting.job.window,
                &seen.samples.closeness,
                |fragments, at| fragments.places.get(simd, at),
            );
        }
        fragments.shade(simd, lighting, look);
        for at in fragments.take() {
            self.canvas.put(fragments.places.get(simd, at), srgb::encode(fragments.rgb(simd, at)));
        }
    }
}
