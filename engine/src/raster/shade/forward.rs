//! Forward shading, for the blended surfaces that smoke, fire and glass are mostly made of: those with one
//! colour for each triangle and at most a colour map, which they read at one level of detail. Each span goes
//! from its texels to the light buffer in one go, with no fragments in between.

use super::attributes::triangle_colors;
use super::context::{TileContext, TileLights};
use super::plan::Plan;
use glam::Vec3;

use crate::material::MapKind;
use crate::raster::geometry::setup::SetUpTriangle;
use crate::raster::geometry::triangle::Triangle;
use crate::raster::light::fog::Fog;
use crate::raster::material::addressing::Addressing;
use crate::raster::material::even_sampler::{EvenSampler, least_detail};
use crate::raster::material::triangles::PacketTriangles;
use crate::raster::material::uv_planes::{UvPlanes, corner_uvs};
use crate::raster::output::blend::Source;
use crate::raster::output::light_buffer::LightBuffer;
use crate::raster::rasterize::buffer::VisibilityBuffer;
use crate::raster::rasterize::coverage::{Span, SpanList};
use crate::raster::rasterize::primitives::triangle_of;
use crate::raster::view::View;
use crate::simd::*;
use crate::texture::CurrentTexels;
use crate::texture::quads::DIAGONALS;

/// A triangle has one level of detail if none of it is further than this from that at its centre.
const EVEN: f32 = 0.04;

/// What the triangles of one packet are painted with.
pub struct ForwardPacket<'a, S: Simd> {
    colors: Vec3s<S>,
    alpha: f32,
    is_additive: bool,
    fog: Option<Fog>,
    view: &'a View,
    /// See [`Pass::footprint`](crate::raster::pass::Pass::footprint).
    footprint: f32,
    map: Option<ColorMap<'a, S>>,
}

struct ColorMap<'a, S: Simd> {
    texels: CurrentTexels<'a>,
    addressing: Addressing,
    planes: UvPlanes<S>,
    /// Whether all UVs are from 0 to 1.
    stays_inside: bool,
}

/// What one of them is.
pub struct Brush<'a, S: Simd> {
    color: Vec3s<S>,
    alpha: F32s<S>,
    is_additive: bool,
    fog: Option<Fog>,
    view: &'a View,
    texture: Option<BrushTexture<'a, S>>,
}

struct BrushTexture<'a, S: Simd> {
    /// They count pixels from the first of the triangle's box.
    planes: UvPlanes<S>,
    sampler: EvenSampler<'a, S>,
    stays_inside: bool,
    /// Whether it does, and its addressing is plain.
    is_plain: bool,
}

impl<'a, S: Simd> ForwardPacket<'a, S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        tile: &TileContext<'a>,
        lights: &TileLights<'_>,
        plan: &Plan<'a>,
        packet: &PacketTriangles<'_, '_, S>,
    ) -> Self {
        let color = packet.placed.instance.color();
        let map = match plan.maps.get(MapKind::Color) {
            Some(map) => {
                let addressing = map.addressing();
                let barycentrics = packet.barycentrics(&tile.job.viewport);
                let uvs = corner_uvs(simd, packet.placed.mesh, packet.packet, &addressing);
                let [u, v] = each!(k in 2 => (Vec3s::new(uvs[k]) - Vec3s::splat(simd, Vec3::splat(0.5))).abs().max_element());
                let stays_inside = u.at_least(v).simd_le(0.5).all_true();
                Some(ColorMap {
                    texels: map.texels(),
                    addressing,
                    planes: UvPlanes::new(&barycentrics, uvs),
                    stays_inside,
                })
            }
            None => None,
        };
        let colors = triangle_colors(simd, lights, plan, color, packet);
        Self {
            colors,
            alpha: color.a,
            is_additive: plan.is_additive(),
            fog: plan.fog,
            view: tile.view,
            footprint: tile.job.pass.footprint,
            map,
        }
    }

    /// `None` for a triangle whose level of detail changes too much, or is too fine.
    #[inline(always)]
    pub fn brush(
        &self,
        simd: S,
        SetUpTriangle { triangle, id }: &SetUpTriangle,
    ) -> Option<Brush<'_, S>> {
        let Self { colors, alpha, is_additive, fog, view, .. } = *self;
        let lane = triangle_of(*id);
        let mut texture = None;
        if let Some(ColorMap { texels, addressing, planes, stays_inside }) = &self.map {
            let planes = planes.of_triangle(lane, triangle.first);
            let detail =
                planes.even_detail(triangle.size, texels.size.as_vec2() * self.footprint, EVEN)?;
            let used = if addressing.has_mips() { detail.0[0] } else { 0.0 };
            if used < least_detail(texels) {
                return None;
            }
            let sampler = EvenSampler::new(*addressing, texels, detail);
            let is_plain = *stays_inside && addressing.is_plain();
            texture = Some(BrushTexture { planes, sampler, stays_inside: *stays_inside, is_plain });
        }
        Some(Brush {
            color: Vec3s::splat(simd, colors.lane(lane)),
            alpha: floats(simd, alpha),
            is_additive,
            fog,
            view,
            texture,
        })
    }
}

impl<S: Simd> Brush<'_, S> {
    /// Blends the triangle in. `spans` is room to work in.
    #[inline(always)]
    pub fn paint(
        &self,
        simd: S,
        triangle: &Triangle,
        spans: &mut SpanList,
        buffer: &VisibilityBuffer,
        light: &mut LightBuffer,
    ) {
        match &self.texture {
            // This is particle trimming: the clear corners of a picture are not even scanned.
            Some(BrushTexture { planes, sampler, stays_inside: true, .. }) => {
                spans.scan(simd, triangle, &planes.half_planes(DIAGONALS, sampler.reach()))
            }
            _ => spans.scan(simd, triangle, &[]),
        }
        let is_in_range = |values: F32s<S>, most: f32| (0.0..=most).contains(&values[0]);
        let is_plain = self.fog.is_none()
            && is_in_range(self.alpha, 1.0)
            && (0..3).all(|k| is_in_range(self.color.axis(k), light.headroom));
        match &self.texture {
            Some(texture) if is_plain && texture.is_plain => {
                self.paint_textured::<true>(simd, texture, spans, buffer, light)
            }
            Some(texture) => self.paint_textured::<false>(simd, texture, spans, buffer, light),
            None => self.paint_flat(simd, spans, buffer, light),
        }
    }

    #[inline(never)]
    #[simd]
    fn paint_flat(
        &self,
        simd: S,
        spans: &SpanList,
        buffer: &VisibilityBuffer,
        light: &mut LightBuffer,
    ) {
        for number in 0..spans.len() {
            self.blend::<false>(&spans.test(simd, number, buffer), self.color, self.alpha, light);
        }
    }

    /// With `PLAIN`, the texture is plain, there is no fog, and no texel can take the brush out of range.
    #[inline(never)]
    #[simd]
    fn paint_textured<const PLAIN: bool>(
        &self,
        simd: S,
        BrushTexture { planes, sampler, .. }: &BrushTexture<'_, S>,
        spans: &SpanList,
        buffer: &VisibilityBuffer,
        light: &mut LightBuffer,
    ) {
        for number in 0..spans.len() {
            let span = spans.test(simd, number, buffer);
            if !span.shows.any_true() {
                continue;
            }
            let texels = sampler.sample::<PLAIN>(planes.at(span.in_box).uv);
            // Much of a puff of smoke is clear.
            if (texels.have_alpha() & span.shows).any_true() {
                self.blend::<PLAIN>(
                    &span,
                    texels.color(self.color),
                    texels.alpha(self.alpha),
                    light,
                );
            }
        }
    }

    #[inline(always)]
    fn blend<const PLAIN: bool>(
        &self,
        span: &Span<S>,
        mut color: Vec3s<S>,
        mut alpha: F32s<S>,
        light: &mut LightBuffer,
    ) {
        if !PLAIN {
            if let Some(fog) = &self.fog {
                color = fog.apply(color, self.view.inv_depths(span.inv_depth));
            }
            color = color.clamp_to(light.headroom);
            alpha = alpha.saturate();
        }
        light.blend(
            span.index,
            &Source::new(color, self.is_additive),
            span.shows.select(alpha, floats(alpha.simd, 0.0)),
        );
    }
}
