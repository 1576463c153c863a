//! The alpha test: a masked triangle writes depth only where its alpha reaches the cutoff.
//!
//! It runs while the tile is rasterized, after an early depth test, and reads nothing but alpha. A triangle
//! uses one mip level, the nearest; where perspective spreads its levels too far, each block does.

use glam::{IVec2, Vec2};

use super::addressing::{Addressing, nearest_centers};
use super::barycentrics::{Barycentrics, Plane, centroid};
use super::filter::{OPAQUE, QuadTap};
use super::maps::InstanceMap;
use super::mip_level::Detail;
use super::uv_planes::{UvPlanes, corner_uvs};
use crate::material::AlphaMode;
use crate::raster::geometry::setup::SetUpTriangle;
use crate::raster::geometry::triangle::{BLOCK_HEIGHT, BLOCK_WIDTH, Block, Triangle};
use crate::raster::grid::{FOUR_SAMPLES, STRIDE, SUBPIXELS};
use crate::raster::rasterize::buffer::VisibilityBuffer;
use crate::raster::rasterize::coverage::{MOST_SPANS, SpanList};
use crate::raster::rasterize::job::{MaskedTriangles, TileJob, TileVisibility};
use crate::raster::rasterize::primitives::{TieBreaker, by_packet, triangle_of};
use crate::simd::*;
use crate::texture::layout::LevelSize;
use crate::texture::{TextureData, alpha};

/// A triangle has one level if none of it is further than this from that at its centre.
const EVEN: f32 = 0.4;

/// One worker's list of a triangle's spans, and of those among them that passed the early depth test.
pub struct AlphaTester {
    spans: SpanList,
    showing: [u16; MOST_SPANS],
    count: usize,
}

impl Default for AlphaTester {
    fn default() -> Self {
        Self { spans: SpanList::default(), showing: [0; _], count: 0 }
    }
}

/// The alpha of one instance, but for that of its vertices.
struct AlphaSource<'a> {
    /// The texture's size, as levels of detail are chosen for it.
    size: Vec2,
    /// `None` if it has no texture, or one without alpha.
    texture: Option<&'a TextureData>,
    addressing: Addressing,
    last_level: usize,
    factor: f32,
    cutoff: f32,
    /// The cutoff over the factor as a byte, if mip levels have cutoffs of their own.
    cutoff_byte: Option<u8>,
}

/// One mip level of an [`AlphaSource`].
#[derive(Clone, Copy)]
struct AlphaLevel<'a> {
    /// Empty if there is no texture.
    quads: &'a [i32],
    size: LevelSize,
    snaps: bool,
    cutoff: f32,
}

/// One triangle, the same in every lane. Its planes count pixels from the first of its box.
struct MaskedTriangle<'a, S: Simd> {
    source: &'a AlphaSource<'a>,
    id: i32,
    uvs: UvPlanes<S>,
    vertex_alpha: Option<Plane<S>>,
}

impl AlphaTester {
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
        let TileVisibility { buffer, primitives, .. } = visibility;
        let mesh = masked.instance.mesh();
        let texels = InstanceMap::color_of(masked.instance).map(|map| map.texels());
        let source =
            &AlphaSource::new(masked, texels.as_deref().map(|it| &**it), job.pass.footprint);
        let wins_tie = &primitives.tie_breaker(job.pass.instances);
        for triangles in by_packet(masked.triangles) {
            let packet = primitives.of(triangles[0].id).packet as usize;
            // Most triangles of a crowded mask are hidden, so these wait for one that is not.
            let mut planes = None;
            for &SetUpTriangle { ref triangle, id } in triangles {
                if buffer.hides_triangle(simd, triangle)
                    || !(buffer.multisampled || self.list_spans(simd, triangle, buffer))
                {
                    continue;
                }
                if planes.is_none() {
                    let barycentrics = Barycentrics::new(
                        simd,
                        &job.viewport,
                        masked.model_view,
                        &mesh.meshlets.packets[packet],
                    );
                    planes = Some((
                        UvPlanes::new(
                            &barycentrics,
                            corner_uvs(simd, mesh, packet, &source.addressing),
                        ),
                        barycentrics,
                    ));
                }
                let Some((uvs, barycentrics)) = &planes else { continue };
                let lane = triangle_of(id);
                let origin = triangle.first >> u32::from(buffer.multisampled);
                let mut masked = MaskedTriangle {
                    source,
                    id,
                    uvs: uvs.of_triangle(lane, origin),
                    vertex_alpha: None,
                };
                if let Some(colors) = mesh.meshlets.colors.get(packet) {
                    masked.vertex_alpha =
                        Some(barycentrics.plane_of(colors, 3).of_triangle(lane, origin));
                }
                if buffer.multisampled {
                    let weights =
                        each!(k in 2 => barycentrics.weights[k].of_triangle(lane, origin));
                    masked.draw_multisampled(simd, triangle, &weights, buffer, wins_tie);
                    continue;
                }
                match masked.even_detail(triangle.size) {
                    Some(even) if masked.is_plain() => {
                        self.test_spans::<S, true>(simd, &masked, Some(even), buffer, wins_tie)
                    }
                    even => self.test_spans::<S, false>(simd, &masked, even, buffer, wins_tie),
                }
            }
        }
    }

    /// Lists the spans of a triangle that pass the depth test, and returns whether there are any.
    #[inline(never)]
    #[simd]
    fn list_spans<S: Simd>(
        &mut self,
        simd: S,
        triangle: &Triangle,
        buffer: &VisibilityBuffer,
    ) -> bool {
        self.spans.scan(simd, triangle, &[]);
        let mut count = 0;
        for number in 0..self.spans.len() {
            // Each is written, and kept only by being counted.
            self.showing[count % MOST_SPANS] = number as u16;
            count += usize::from(self.spans.test(simd, number, buffer).shows.any_true());
        }
        self.count = count;
        count > 0
    }

    /// With `PLAIN`, the triangle [is plain](MaskedTriangle::is_plain) and has one level of detail.
    #[inline(never)]
    #[simd]
    fn test_spans<S: Simd, const PLAIN: bool>(
        &self,
        simd: S,
        masked: &MaskedTriangle<'_, S>,
        even: Option<Detail<S>>,
        buffer: &mut VisibilityBuffer,
        wins_tie: TieBreaker<'_>,
    ) {
        let mut level = masked.source.level(even.unwrap_or(Detail(floats(simd, 0.0))), 0);
        for &number in &self.showing[..self.count] {
            let span = self.spans.test(simd, usize::from(number) % MOST_SPANS, buffer);
            if !PLAIN && even.is_none() {
                // A span's first pixel is always covered, whatever hides it.
                level = masked.level_at(span.in_box, 0);
            }
            let is_solid = span.shows & masked.passes::<PLAIN>(&level, span.in_box);
            buffer.draw_rows(
                span.index,
                [is_solid.select(span.inv_depth, floats(simd, f32::NAN))],
                masked.id,
                wins_tie,
            );
        }
    }
}

impl<'a> AlphaSource<'a> {
    #[inline(always)]
    fn new(masked: &MaskedTriangles<'a>, texels: Option<&'a TextureData>, footprint: f32) -> Self {
        let MaskedTriangles { instance, cutoff, .. } = *masked;
        let material = instance.material();
        let factor = instance.color().a;
        let texture = texels.filter(|it| *it.alpha_range().start() < 255);
        let addressing = InstanceMap::color_of(instance).map(|map| map.addressing());
        let addressing = addressing.unwrap_or_default();
        let mipmapped = texture.filter(|_| addressing.has_mips());
        // The solid parts of a blended surface must not grow, or they would hide what shows through.
        let keeps_cover = matches!(material.alpha_mode, AlphaMode::Mask(_)) && cutoff <= factor;
        Self {
            size: texture.map_or(Vec2::ONE, |it| it.size.as_vec2() * footprint),
            texture,
            addressing,
            last_level: mipmapped.map_or(0, |it| alpha::last_level(it.size)),
            factor,
            cutoff,
            cutoff_byte: keeps_cover.then_some((cutoff / factor * 255.0 + 0.5) as u8),
        }
    }

    /// The level that is nearest to the level of detail in one lane.
    #[inline(always)]
    fn level<S: Simd>(&self, detail: Detail<S>, lane: usize) -> AlphaLevel<'a> {
        let Some(texture) = self.texture else {
            return AlphaLevel {
                quads: &[],
                size: LevelSize::default(),
                snaps: false,
                cutoff: self.cutoff,
            };
        };
        let number = detail.nearest_level(lane, self.last_level);
        let level = texture.alpha_level(number);
        let own_cutoff = self.cutoff_byte.and_then(|byte| level.cutoffs.get(usize::from(byte)));
        let is_magnified = detail.0[lane] == 0.0 || !self.addressing.has_mips();
        AlphaLevel {
            quads: &level.quads,
            size: texture.level_sizes[number],
            snaps: is_magnified && self.addressing.is_crisp(),
            cutoff: own_cutoff.map_or(self.cutoff, |cutoff| cutoff * self.factor),
        }
    }
}

impl<'a, S: Simd> MaskedTriangle<'a, S> {
    /// Whether its alpha comes from a texture alone, whose addressing [is plain](Addressing::is_plain).
    #[inline(always)]
    fn is_plain(&self) -> bool {
        self.source.texture.is_some()
            && self.source.addressing.is_plain()
            && self.vertex_alpha.is_none()
    }

    /// In the first lane, the one level of detail of a box of pixels that perspective hardly distorts.
    #[inline(always)]
    fn even_detail(&self, box_size: IVec2) -> Option<Detail<S>> {
        match self.source.texture.filter(|_| self.source.addressing.has_mips()) {
            Some(_) => self.uvs.even_detail(box_size, self.source.size, EVEN),
            None => Some(Detail(floats(self.uvs.inv_w.0.x.simd, 0.0))),
        }
    }

    /// The level at the pixel in one lane.
    #[inline(always)]
    fn level_at(&self, pixels: [F32s<S>; 2], lane: usize) -> AlphaLevel<'a> {
        self.source.level(self.uvs.at(pixels).detail(self.source.size), lane % LANES)
    }

    /// The alpha test.
    #[inline(always)]
    fn passes<const PLAIN: bool>(&self, level: &AlphaLevel<'_>, pixels: [F32s<S>; 2]) -> Mask<S> {
        let addressing = &self.source.addressing;
        let mut alpha = floats(pixels[0].simd, OPAQUE);
        if PLAIN || !level.quads.is_empty() {
            let uv = addressing.wrapped::<S, PLAIN>(self.uvs.at(pixels).uv);
            let positions = match !PLAIN && level.snaps {
                true => nearest_centers(uv, &level.size),
                false => addressing.positions::<S, PLAIN>(uv, &level.size),
            };
            let tap = QuadTap::new(positions, &level.size);
            alpha = tap.mix(gather(level.quads, tap.index));
        }
        if !PLAIN && let Some(plane) = &self.vertex_alpha {
            /// Rounding must not take a solid surface under a cutoff of 1.
            const ROUNDING: f32 = 1.0001;
            alpha *= plane.at(pixels) / self.uvs.inv_w.at(pixels) * ROUNDING;
        }
        (alpha * self.source.factor).simd_ge(level.cutoff * OPAQUE)
    }

    /// With multisampling a pixel's samples share one verdict. A block is four pixels by two, which take
    /// a lane each. `weights` are the triangle's barycentric ones.
    #[inline(never)]
    #[simd]
    fn draw_multisampled(
        &self,
        simd: S,
        triangle: &Triangle,
        weights: &[Plane<S>; 2],
        buffer: &mut VisibilityBuffer,
        wins_tie: TieBreaker<'_>,
    ) {
        let even = self.even_detail((triangle.size + 1) >> 1);
        let mut level = self.source.level(even.unwrap_or(Detail(floats(simd, 0.0))), 0);
        triangle.walk::<S, true>(
            simd,
            #[inline(always)]
            |block| {
                let in_front = buffer.in_front(&block);
                if !(in_front[0] | in_front[1] | in_front[2] | in_front[3]).any_true() {
                    return;
                }
                let pixels = BlockPixels::of(&block, triangle.first >> 1);
                let points =
                    centroid(&self.uvs.inv_w, weights, pixels.centers, pixels.first_covered);
                if even.is_none() {
                    level = self.level_at(
                        points,
                        pixels.are_covered.to_bitmask().trailing_zeros() as usize,
                    );
                }
                let passes: F32s<S> = self.passes::<false>(&level, points).to_vector().bitcast();
                let rows = each!(row in 4 => {
                    let pixel = (lane_numbers(simd) >> 1) + (row / 2 * BLOCK_WIDTH / 2) as i32;
                    let is_solid = permute(passes, pixel).bitcast::<I32s<S>>().simd_lt(0);
                    is_solid.select(block.rows[row], floats(simd, f32::NAN))
                });
                buffer.draw_rows::<S, BLOCK_HEIGHT>(block.index, rows, self.id, wins_tie);
            },
        );
    }
}

/// The pixels of a multisampled block. Positions are in pixels from the centre of an origin.
struct BlockPixels<S: Simd> {
    centers: [F32s<S>; 2],
    are_covered: Mask<S>,
    /// The first sample of each that is covered.
    first_covered: [F32s<S>; 2],
}

impl<S: Simd> BlockPixels<S> {
    #[inline(always)]
    fn of(&Block { index, rows }: &Block<S>, origin: IVec2) -> Self {
        let simd = rows[0].simd;
        let x = (lane_numbers(simd) & 3) + ((index % STRIDE / 2) as i32 - origin.x);
        let y = (lane_numbers(simd) >> 2) + ((index / STRIDE / 2) as i32 - origin.y);
        let centers = [x.to_float(), y.to_float()];
        let (a, b) = rows[0].deinterleave(rows[2]);
        let (c, d) = rows[1].deinterleave(rows[3]);
        let mut pixels =
            Self { centers, are_covered: Mask::splat(simd, false), first_covered: centers };
        each!(step in 4 => {
            let sample = 3 - step;
            let is_covered = [a, b, c, d][sample].simd_eq([a, b, c, d][sample]);
            let offset = FOUR_SAMPLES[sample].as_vec2() / SUBPIXELS as f32;
            pixels.are_covered |= is_covered;
            pixels.first_covered = each!(axis in 2 => {
                is_covered.select(centers[axis] + offset[axis], pixels.first_covered[axis])
            });
        });
        pixels
    }
}
