//! Finishing a tile: from its light to its pixels. With multisampling this is the resolve, in which a pixel
//! becomes the mean of its tone mapped samples.

use glam::IVec2;

use super::light_buffer::{Channel, TileLight};
use super::target::{Output, PixelRect, Plane};
use super::tone::with_known_curve;
use crate::raster::grid::{BUFFER_LEN, SPAN, STRIDE, TILE, for_each_span};
use crate::raster::rasterize::buffer::VisibilityBuffer;
use crate::raster::uniforms::ToneUniforms;
use crate::simd::*;

/// In a palette, a background whose light is in the light buffer.
pub const IN_LIGHT_BUFFER: i32 = -1;

/// The pixels of a tile, as `0x00RRGGBB`. They wait here so that the target is locked only for a copy.
#[repr(align(64))]
pub struct TilePixels(pub [i32; BUFFER_LEN]);

impl Default for TilePixels {
    fn default() -> Self {
        Self([0; _])
    }
}

impl TilePixels {
    /// Encodes a tile of this size.
    #[inline(never)]
    #[simd]
    pub fn encode<S: Simd>(
        &mut self,
        simd: S,
        light: &TileLight,
        shaded: &Channel,
        size: IVec2,
        tone: ToneUniforms,
    ) {
        with_known_curve!(tone, |tone| for_each_span(
            size,
            #[inline(always)]
            |x, y| {
                let slot = y * STRIDE + x;
                let mapped = light.mean(
                    simd,
                    x,
                    y,
                    #[inline(always)]
                    |light| tone.map(light),
                );
                store_ints(
                    tone.encode(
                        mapped,
                        lane_numbers(simd) + slot as i32,
                        load_floats(simd, &shaded.0, slot),
                    ),
                    &mut self.0,
                    slot,
                );
            }
        ));
    }

    /// Starts a tile with one sample a pixel. `palette` has, by ID, a colour or [`IN_LIGHT_BUFFER`].
    #[inline(never)]
    #[simd]
    pub fn fill_from_palette<S: Simd>(
        &mut self,
        simd: S,
        light: &TileLight,
        visibility: &VisibilityBuffer,
        palette: &[i32],
        tone: ToneUniforms,
    ) {
        with_known_curve!(tone, |tone| for_each_span(
            visibility.size,
            #[inline(always)]
            |x, y| {
                let slot = y * STRIDE + x;
                let mut pixels = gather_coherent(palette, load_ints(simd, &visibility.ids, slot));
                let is_shaded = pixels.simd_lt(0);
                if is_shaded.any_true() {
                    let shaded =
                        tone.shaded_color(light.get(simd, slot), lane_numbers(simd) + slot as i32);
                    pixels = is_shaded.select(shaded, pixels);
                }
                store_ints(pixels, &mut self.0, slot);
            }
        ));
    }

    #[inline(never)]
    #[simd]
    pub fn deliver<S: Simd>(&self, simd: S, output: &Output<'_>, plane: Plane, rect: PixelRect) {
        output.deliver(plane, rect, #[inline(always)] |y, row| {
            // Runs of a length that the compiler knows need no call.
            const RUN: usize = TILE as usize / 2;
            let (runs, rest) = row.as_chunks_mut::<RUN>();
            let from = &self.0[y * STRIDE..][..TILE as usize];
            for (run, from) in runs.iter_mut().zip(from.as_chunks::<RUN>().0) {
                each!(k in 4 => store_words(load_ints(simd, from, k * SPAN), &mut run[k * SPAN..]));
            }
            if !rest.is_empty() {
                rest.copy_from_slice(bytemuck::cast_slice(&from[runs.len() * RUN..][..rest.len()]));
            }
        });
    }
}
