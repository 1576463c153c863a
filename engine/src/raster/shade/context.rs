//! What the loops know about the tile and the batch that they shade.

use std::cell::Cell;
use std::time::Duration;

use super::plan::{Plan, TileNeeds};
use super::queue::SampleGroup;
use crate::clock::Instant;
use crate::raster::geometry::viewport::Rays;
use crate::raster::light::ambient_occlusion::TileOcclusion;
use crate::raster::light::indirect::IndirectLight;
use crate::raster::light::lists::LightLists;
use crate::raster::light::shadow::ShadowMaps;
use crate::raster::material::attributes::AttributeTable;
use crate::raster::material::sampler::Sharpness;
use crate::raster::rasterize::job::TileJob;
use crate::raster::view::View;
use crate::simd::*;

/// All that finding a tile's surfaces takes.
#[derive(Clone, Copy)]
pub struct TileContext<'a> {
    pub job: &'a TileJob<'a>,
    pub view: &'a View,
    pub rays: Rays,
    pub needs: TileNeeds,
}

impl<'a> TileContext<'a> {
    pub fn new(job: &'a TileJob<'a>, needs: TileNeeds) -> Self {
        Self { job, view: job.viewport.view, rays: job.viewport.rays(), needs }
    }

    #[inline(always)]
    pub fn sharpness(&self) -> Sharpness {
        Sharpness { anisotropy: self.needs.anisotropy, footprint: self.job.pass.footprint }
    }
}

/// All that lighting them takes besides.
#[derive(Clone, Copy)]
pub struct TileLights<'a> {
    pub lists: &'a LightLists,
    pub indirect: IndirectLight<'a>,
    pub shadows: &'a ShadowMaps,
    /// It is for opaque surfaces alone.
    pub occlusion: Option<&'a TileOcclusion>,
}

impl TileLights<'_> {
    /// The light on matte surfaces with these unit normals, where there are no lamps and no shadows.
    #[inline(always)]
    pub fn prelight<S: Simd>(&self, normal: Vec3s<S>) -> Vec3s<S> {
        let mut light = self.indirect.irradiance(normal);
        for sun in &self.lists.suns {
            let n_dot_l = normal.along(sun.light.toward).at_least(0.0);
            light = light + Vec3s::splat(n_dot_l.simd, sun.light.color) * n_dot_l;
        }
        light
    }
}

/// A batch whose surfaces have been found, and can be lit.
#[derive(Clone, Copy)]
pub struct LitBatch<'a> {
    pub tile: &'a TileContext<'a>,
    pub lights: &'a TileLights<'a>,
    pub plan: &'a Plan<'a>,
    pub attributes: &'a AttributeTable,
    pub samples: &'a [SampleGroup],
    pub shadow_clock: &'a ShadowClock,
}

/// The time that shadow lookups take. Reading the clock around each would slow them, so only some are timed.
#[derive(Default)]
pub struct ShadowClock {
    /// The lookups until the next that is timed.
    countdown: Cell<u32>,
    pub spent: Cell<Duration>,
}

impl ShadowClock {
    /// A prime, so that it does not keep falling on the same light.
    const PERIOD: u32 = 13;

    #[inline(always)]
    pub fn time<T>(&self, look_up: impl FnOnce() -> T) -> T {
        let countdown = self.countdown.get();
        self.countdown.set(countdown.checked_sub(1).unwrap_or(Self::PERIOD - 1));
        let start = (countdown == 0).then(Instant::now);
        let result = look_up();
        if let Some(start) = start {
            self.spent.set(self.spent.get() + start.elapsed() * Self::PERIOD);
        }
        result
    }
}
