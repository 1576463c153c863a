//! One tile, from its visibility buffer to its pixels.

use std::time::Duration;

use glam::IVec2;

use super::batch::Batch;
use super::blend_target::BlendTarget;
use super::blended::{BlendedTile, Blender, FadeScratch};
use super::context::{TileContext, TileLights};
use super::data::{DataPass, DataTile};
use super::discard::{Discarder, SolidPixels};
use super::motion::MotionPass;
use super::opaque::{FinishedPixels, OpaqueShader, OpaqueTile};
use super::plan::TileNeeds;
use super::queue::OrderedQueue;
use super::sprite_bins::SpriteBins;
use super::sprites::{SortedSprite, TileSprites};
use crate::raster::grid::TILE;
use crate::raster::light::ambient_occlusion::{OcclusionMap, TileOcclusion};
use crate::raster::light::indirect::IndirectLight;
use crate::raster::light::lists::LightLists;
use crate::raster::light::shadow::ShadowMaps;
use crate::raster::light::shadow::requests::{PageRequests, ReceiverDepths};
use crate::raster::material::alpha_test::AlphaTester;
use crate::raster::material::maps::Bakes;
use crate::raster::output::background;
use crate::raster::output::bloom::Bloom;
use crate::raster::output::finish::{IN_LIGHT_BUFFER, TilePixels};
use crate::raster::output::light_buffer::LightBuffer;
use crate::raster::output::target::{Output, PixelRect, Plane};
use crate::raster::past::PastPlaces;
use crate::raster::rasterize::coverage::Coverage;
use crate::raster::rasterize::job::{MaskedTriangles, TileJob, TileVisibility};
use crate::raster::rasterize::visible::VisiblePackets;
use crate::raster::uniforms::{Background, DrawMode, FrameUniforms, ToneUniforms};
use crate::recycle;
use crate::simd::*;

/// What the tiles of a slice are shaded with, and where they go.
pub struct Shading<'a, 'target> {
    pub uniforms: &'a FrameUniforms<'a>,
    pub lights: &'a LightLists,
    pub indirect: IndirectLight<'a>,
    pub shadows: &'a ShadowMaps,
    pub occlusion: Option<&'a OcclusionMap>,
    pub bakes: &'a Bakes,
    pub sprites: &'a SpriteBins,
    pub bloom: Option<&'a Bloom>,
    pub output: &'a Output<'target>,
    /// What motion is measured from, if the output has a plane for it.
    pub past: &'a PastPlaces,
    /// The row of the view's tiles at which the slice starts.
    pub first_row: i32,
}

/// One worker's memory for shading.
#[derive(Default)]
pub struct TileShader {
    lights: LightLists,
    visible: VisiblePackets,
    occlusion: Box<TileOcclusion>,
    opaque: OpaqueShader,
    batch: Box<Batch>,
    /// These two serve blended triangles, and those with a shader that discards.
    queue: OrderedQueue,
    coverage: Coverage,
    solid: Box<SolidPixels>,
    alpha_tester: Box<AlphaTester>,
    sprites: Vec<SortedSprite>,
    saved_depths: Vec<f32>,
    data: DataPass,
    motion: MotionPass,
    light: LightBuffer,
    pixels: Box<TilePixels>,
}

impl TileShader {
    /// See [`recycle::equalize_capacity`].
    pub fn equalize_capacity<O>(owners: &mut [O], part: impl Fn(&mut O) -> &mut Self) {
        LightLists::equalize_capacity(owners, |owner| &mut part(owner).lights);
        Coverage::equalize_capacity(owners, |owner| &mut part(owner).coverage);
        recycle::equalize_capacity(owners, |owner| &mut part(owner).sprites);
        VisiblePackets::equalize_capacity(owners, |owner| &mut part(owner).visible);
        OpaqueShader::equalize_capacity(owners, |owner| &mut part(owner).opaque);
        Batch::equalize_capacity(owners, |owner| &mut part(owner).batch);
        DataPass::equalize_capacity(owners, |owner| &mut part(owner).data);
        MotionPass::equalize_capacity(owners, |owner| &mut part(owner).motion);
        recycle::equalize_capacity(owners, |owner| &mut part(owner).saved_depths);
    }

    /// The time that looking up shadows has taken since the last call.
    pub fn take_shadow_time(&mut self) -> Duration {
        self.batch.shadow_clock.spent.take()
    }

    /// An [`AlphaTest`](crate::raster::rasterize::job::AlphaTest).
    #[inline(always)]
    pub fn draw_with_holes<S: Simd>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        visibility: &mut TileVisibility,
        masked: &MaskedTriangles<'_>,
    ) {
        let Self { solid, batch, queue, coverage, alpha_tester, .. } = self;
        match masked.instance.material().coverage_shader() {
            Some(_) => {
                Discarder { solid, batch, queue, coverage }.draw(simd, job, visibility, masked)
            }
            None => alpha_tester.draw(simd, job, visibility, masked),
        }
    }

    /// Requests the shadow pages under everything that a tile shows.
    #[simd]
    pub fn request_shadows<S: Simd>(
        &mut self,
        simd: S,
        mut tile: BlendedTile<'_>,
        shadows: &ShadowMaps,
        lights: &LightLists,
    ) -> ReceiverDepths {
        let viewport = &tile.job.viewport;
        self.lights.cull_to_tile(viewport, lights);
        if !self.lights.have_shadows() {
            return ReceiverDepths::NONE;
        }
        let requests = PageRequests::new(shadows, &self.lights, viewport);
        if tile.visibility.has_opaque() {
            requests.add_opaque(simd, &tile.visibility.buffer);
        }
        tile.for_each_instance(
            simd,
            tile.entries(),
            |instance| instance.receives_shadows() && !instance.material().unlit,
            #[inline(always)]
            |instance, visibility| {
                for set_up in instance.triangles {
                    requests.add_spans(
                        simd,
                        self.coverage.find(simd, &set_up.triangle, &visibility.buffer),
                    );
                }
                false
            },
        );
        requests.depths.get()
    }

    #[simd]
    pub fn shade_tile<S: Simd>(
        &mut self,
        simd: S,
        mut tile: BlendedTile<'_>,
        shading: &Shading<'_, '_>,
    ) {
        let Shading { uniforms, bloom, output, first_row, .. } = *shading;
        let job = tile.job;
        let grid = &job.viewport.view.grid;
        let origin =
            job.viewport.pixel_origin() + IVec2::Y * ((first_row * TILE) >> grid.pixel_bits());
        let rect = PixelRect { origin, size: job.viewport.pixel_size() };
        let has_blending =
            !tile.visibility.blended.is_empty() || shading.sprites.touch(job.viewport.tile.number);
        let shows_depth = uniforms.mode == DrawMode::Depth;
        let light_is_final = !(shows_depth
            || has_blending
            || grid.multisampled
            || bloom.is_some()
            || output.has(Plane::Alpha));

        self.light.start(uniforms.tone.headroom());
        self.lights.cull_to_tile(&job.viewport, shading.lights);
        self.visible.find(simd, tile.visibility);
        if shows_depth {
            background::draw_depths(
                simd,
                &mut self.light,
                job.viewport.view,
                &tile.visibility.buffer,
            );
        } else {
            self.shade_opaque(simd, job, tile.visibility, shading, light_is_final);
            if has_blending {
                if output.has(Plane::Motion) {
                    self.motion.note_unblended(&self.light);
                }
                self.blend(simd, &mut tile, shading);
            }
        }

        if Plane::ALL.into_iter().any(|plane| plane != Plane::Color && output.has(plane)) {
            let data = DataTile {
                job,
                visibility: tile.visibility,
                visible: &self.visible.list,
                light: &self.light,
                output,
                rect,
            };
            self.data.deliver(simd, &data, &mut self.batch.attributes);
            if output.has(Plane::Motion) {
                let was_blended = has_blending && !shows_depth;
                self.motion.deliver(
                    simd,
                    &data,
                    shading.past,
                    was_blended,
                    &mut self.batch.attributes,
                );
            }
        }
        if let Some(bloom) = bloom {
            let number = job.viewport.tile.number + (first_row * grid.tiles.x) as usize;
            return bloom.keep(simd, number, &mut self.light, rect.size);
        }
        if !light_is_final {
            self.pixels.encode(
                simd,
                &self.light.light,
                &self.light.shaded,
                rect.size,
                uniforms.tone,
            );
        }
        self.pixels.deliver(simd, output, Plane::Color, rect);
    }

    /// Shades the background and the opaque surfaces.
    #[inline(always)]
    fn shade_opaque<S: Simd>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        visibility: &TileVisibility,
        shading: &Shading<'_, '_>,
        light_is_final: bool,
    ) {
        let Self { lights, visible, occlusion, opaque, batch, light, pixels, .. } = self;
        let uniforms = shading.uniforms;
        let buffer = &visibility.buffer;
        let tone = uniforms.tone;
        let background = match uniforms.background {
            _ if !visible.has_background => None,
            Background::Color(color) if light_is_final => {
                Some(tone.flat_color(Vec3s::splat(simd, color))[0])
            }
            _ => {
                background::draw(simd, light, &job.viewport, buffer, &uniforms.background);
                Some(IN_LIGHT_BUFFER)
            }
        };
        if let Some(color @ 0..) = background.filter(|_| visible.list.is_empty()) {
            return pixels.0.fill(color);
        }
        let occlusion = shading.occlusion.map(|map| {
            map.enlarge(simd, job.viewport.view, job.viewport.pixel_origin(), buffer, occlusion);
            &**occlusion
        });
        let mut tile = OpaqueTile {
            context: &TileContext::new(job, TileNeeds::new(uniforms, lights, buffer.multisampled)),
            lights: &TileLights {
                lists: lights,
                indirect: shading.indirect,
                shadows: shading.shadows,
                occlusion,
            },
            bakes: shading.bakes,
            visibility,
            visible: &visible.list,
            batch,
            light,
            finished: light_is_final.then_some(FinishedPixels { pixels, tone, background }),
        };
        opaque.shade(simd, &mut tile);
        if buffer.multisampled {
            light.share_among_samples(simd, buffer);
        }
    }

    /// Blends the tile's blended instances and its sprites in.
    #[inline(always)]
    fn blend<S: Simd>(&mut self, simd: S, tile: &mut BlendedTile<'_>, shading: &Shading<'_, '_>) {
        let Self { lights, visible, batch, queue, coverage, sprites, light, .. } = self;
        let Self { alpha_tester, solid, saved_depths, .. } = self;
        let job = tile.job;
        let output = shading.output;
        let needs_ids =
            [Plane::Id, Plane::Normal, Plane::Motion].into_iter().any(|it| output.has(it));
        tile.draw_solid_parts(simd, alpha_tester, needs_ids);
        if needs_ids {
            visible.find(simd, tile.visibility);
        }
        let target = BlendTarget {
            context: &TileContext::new(
                job,
                TileNeeds::new(shading.uniforms, lights, job.viewport.view.grid.multisampled),
            ),
            lights: &TileLights {
                lists: lights,
                indirect: shading.indirect,
                shadows: shading.shadows,
                occlusion: None,
            },
            batch,
            light,
            has_alpha: output.has(Plane::Alpha),
        };
        let mut sprites = TileSprites::sort(
            shading.sprites,
            shading.uniforms.particles,
            job.viewport.tile.number,
            sprites,
        );
        let mut tile = BlendedTile { job, drawer: tile.drawer, visibility: tile.visibility };
        let mut fades = FadeScratch { alpha_tester, solid, saved_depths };
        tile.blend(simd, &mut Blender::new(target, queue, coverage), &mut sprites, &mut fades);
    }

    /// Finishes a tile whose light `bloom` has kept.
    #[simd]
    pub fn finish_bloom<S: Simd>(
        &mut self,
        simd: S,
        bloom: &Bloom,
        number: usize,
        rect: PixelRect,
        tone: ToneUniforms,
        output: &Output<'_>,
    ) {
        bloom.compose(simd, number, rect, tone, &mut self.pixels);
        self.pixels.deliver(simd, output, Plane::Color, rect);
    }
}
