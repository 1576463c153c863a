//! Colours that come from no surface: the background, and the depth view.

use glam::UVec2;

use super::light_buffer::LightBuffer;
use crate::raster::geometry::viewport::TileViewport;
use crate::raster::grid::{STRIDE, for_each_span};
use crate::raster::light::environment::{equirectangular, sky};
use crate::raster::rasterize::buffer::VisibilityBuffer;
use crate::raster::rasterize::coords::SAMPLE_SLOTS;
use crate::raster::rasterize::primitives::BACKGROUND;
use crate::raster::uniforms::Background;
use crate::raster::view::View;
use crate::simd::*;

/// Fills the spans in which the background shows, before their surfaces are shaded.
#[inline(never)]
#[simd]
pub fn draw<S: Simd>(
    simd: S,
    light: &mut LightBuffer,
    viewport: &TileViewport<'_>,
    buffer: &VisibilityBuffer,
    background: &Background<'_>,
) {
    let rays = viewport.rays();
    match *background {
        Background::Color(color) => {
            fill(
                simd,
                light,
                buffer,
                0.0,
                #[inline(always)]
                |_| Vec3s::splat(simd, color),
            );
        }
        Background::Sky { colors, .. } => fill(
            simd,
            light,
            buffer,
            1.0,
            #[inline(always)]
            |pixels| {
                let direction = rays.directions(pixels);
                sky(&colors, direction.y / direction.length())
            },
        ),
        Background::Panorama(panorama) => {
            let size = UVec2::new(panorama.width(), panorama.height());
            let intensity = floats(simd, panorama.intensity());
            fill(
                simd,
                light,
                buffer,
                1.0,
                #[inline(always)]
                |pixels| {
                    equirectangular::sample(panorama.pixels(), size, rays.directions(pixels))
                        * intensity
                },
            );
        }
    }
}

#[inline(always)]
fn fill<S: Simd>(
    simd: S,
    light: &mut LightBuffer,
    buffer: &VisibilityBuffer,
    shaded: f32,
    light_at: impl Fn([F32s<S>; 2]) -> Vec3s<S>,
) {
    for_each_span(
        buffer.pixels(),
        #[inline(always)]
        |x, y| {
            let [a, b, c, d] = buffer.ids_at(simd, x, y);
            // No ID is less than the background's.
            if !a.min(b).min(c.min(d)).simd_eq(BACKGROUND).any_true() {
                return;
            }
            let color = light_at([counting_from(simd, x as f32), floats(simd, y as f32)]);
            light.store(y * STRIDE + x, color, shaded);
            if buffer.multisampled && a.max(b).max(c.max(d)).simd_gt(BACKGROUND).any_true() {
                each!(k in 3 => light.store(y * STRIDE + x + SAMPLE_SLOTS[k + 1], color, shaded));
            }
        },
    );
}

/// Shows depth on a logarithmic scale, from white at the near plane to black at the far one.
#[inline(never)]
#[simd]
pub fn draw_depths<S: Simd>(
    simd: S,
    light: &mut LightBuffer,
    view: &View,
    buffer: &VisibilityBuffer,
) {
    // A view without perspective may start at or behind the eye, where there is no logarithm.
    let shift = if view.projection.near > 0.0 { 0.0 } else { 1.0 - view.projection.near };
    let near = log2(floats(simd, view.projection.near + shift));
    let far = log2(floats(simd, view.projection.far + shift).at_most(f32::MAX));
    for_each_span(
        buffer.pixels(),
        #[inline(always)]
        |x, y| {
            let ids = buffer.ids_at(simd, x, y);
            let inv_depths = buffer.inv_depths_at(simd, x, y);
            for sample in 0..buffer.sample_count() {
                let depth = (view.inv_depths(inv_depths[sample]) + shift).at_most(f32::MAX);
                let brightness = ((far - log2(depth)) / (far - near)).saturate();
                let grey = ids[sample]
                    .simd_eq(BACKGROUND)
                    .select(floats(simd, 0.0), srgb::decode(brightness, 1.0));
                light.store(y * STRIDE + x + SAMPLE_SLOTS[sample], Vec3s::new([grey; 3]), 0.0);
            }
            if buffer.multisampled {
                light.light.split.insert(x, y);
            }
        },
    );
}
