//! Stage 4: colour each pixel of a tile once.
//!
//! A triangle that is one colour all over, such as a plain cube's, is shaded as a single *fragment*,
//! and its pixels look that colour up by ID. Any other makes a fragment for each of its pixels. Either
//! way fragments queue up, and go through texturing, lighting and encoding eight at a time.

mod backdrop;
mod canvas;
mod faces;
mod fragments;
mod gradients;
mod lighting;
mod look;
mod order;
mod sampler;
mod see_through;
mod solids;
mod srgb;

use self::canvas::Canvas;
use self::fragments::Fragments;
use self::lighting::Lighting;
use self::order::Order;
use self::solids::Swatches;
use super::grid::TILE;
use super::output::Output;
use super::scenery::{Lamp, Scenery, Style};
use super::shadow::Shadows;
use super::visibility::covered::Covered;
use super::visibility::samples::STRIDE;
use super::visibility::{Rasterizer, TileJob, Visibility};
use crate::recycle;
use crate::simd::*;

/// What a tile is shaded with.
pub(super) struct Shading<'a> {
    pub job: &'a TileJob<'a>,
    pub scenery: &'a Scenery<'a>,
    pub shadows: Option<&'a Shadows>,
}

/// One worker's memory for the stage.
#[derive(Default)]
pub(super) struct Shader {
    canvas: Canvas,
    fragments: Box<Fragments>,
    order: Order,
    /// The packs that won a sample.
    shown: Vec<u32>,
    swatches: Swatches,
    pub covered: Covered,
    /// The lamps that may reach the tile.
    lamps: Vec<Lamp>,
}

impl Shader {
    /// See [`recycle::level`].
    pub fn level<O>(owners: &mut [O], part: impl Fn(&mut O) -> &mut Self) {
        recycle::level(owners, |owner| &mut part(owner).canvas.colors);
        recycle::level(owners, |owner| &mut part(owner).order.ends);
        recycle::level(owners, |owner| &mut part(owner).shown);
        recycle::level(owners, |owner| &mut part(owner).swatches.0);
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
        let is_empty = seen.sources.packs.len() == 1 && seen.blended.is_empty();
        if is_empty && scenery.sky.is_none() && scenery.style != Style::Depth {
            let (color, depth) = (scenery.background, f32::INFINITY);
            return output.deliver(
                window.tile,
                #[inline(always)]
                |_, row| row.fill(color),
                |_, row| row.fill(depth),
            );
        }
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
            |y, row| match <&mut [u32; TILE as usize]>::try_from(&mut *row) {
                // A length that the compiler knows needs no call.
                Ok(whole) => whole.copy_from_slice(&colors[y * STRIDE..][..TILE as usize]),
                Err(_) => row.copy_from_slice(&colors[y * STRIDE..][..row.len()]),
            },
            |y, row| seen.samples.copy_depths(window.view, y, row),
        );
    }
}
