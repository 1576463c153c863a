//! Shadow maps (Williams, "Casting Curved Shadows on Curved Surfaces", 1978), drawn only where they
//! are read, as in Lefohn, Sengupta and Owens, "Resolution-Matched Shadow Maps" (2007).
//!
//! A light's map is far too large to draw whole. It is a *virtual shadow map*: a stack of layers of
//! different sharpness, each cut into *pages* of one tile. A frame takes three steps:
//!
//! 1. Every sample that the camera sees requests its page, in [`pages`].
//! 2. [`plan`] finds which of those the [`cache`] still has, and the driver draws the rest with the
//!    stages that draw the picture.
//! 3. Lighting reads them through [`pcf`].

pub mod cache;
mod clipmap;
mod cube_map;
pub mod pages;
pub mod pcf;
pub mod plan;
mod projection;
mod signature;

use glam::Vec3;

use self::cache::PageCache;
use self::clipmap::Clipmap;
use self::cube_map::CubeMap;
use self::pages::PageTable;
use self::pcf::{Receivers, ShadowFilter};
use self::projection::Layer;
use super::lists::VisibleLight;
use crate::error::warn_once;
use crate::limits;
use crate::raster::geometry::assemble::TileViewport;
use crate::raster::material::columns::Column;
use crate::raster::rasterize::coverage::Coverage;
use crate::raster::view::View;
use crate::simd::*;

/// The shadow maps of one view, and the pages that are kept from earlier ones.
#[derive(Default)]
pub struct ShadowMaps {
    sun: Option<Clipmap>,
    local: Vec<CubeMap>,
    /// The layers of all maps, in the order of their pages.
    layers: Vec<Layer>,
    table: PageTable,
    pub cache: PageCache,
}

impl ShadowMaps {
    /// The number of the sun's map. Those of local lights count from 0.
    pub const SUN: usize = usize::MAX;

    /// Lays out a map for the sun, and one for each of `lights` that casts shadows.
    pub fn start(&mut self, view: &View, toward_sun: Option<Vec3>, lights: &mut [VisibleLight]) {
        self.layers.clear();
        self.local.clear();
        self.sun = toward_sun.map(|toward| Clipmap::new(view, toward, &mut self.layers));
        let mut casting = lights.iter_mut().filter(|visible| visible.light.casts_shadows);
        for visible in casting.by_ref().take(limits::SHADOWED_LIGHTS as usize) {
            visible.shadow_map = Some(self.local.len());
            self.local.push(CubeMap::new(view, visible, &mut self.layers));
        }
        if casting.next().is_some() {
            warn_once!(
                "some lights cast no shadows; the limit is {} in view",
                limits::SHADOWED_LIGHTS
            );
        }
        self.table.resize(Layer::end_of(&self.layers));
    }

    pub fn clear_requests(&mut self) {
        self.table.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.layers.is_empty()
    }

    #[inline(always)]
    pub fn has_sun(&self) -> bool {
        self.sun.is_some()
    }

    /// Whether no shadow can show on surfaces with these normals, where there are no local lights.
    #[inline(always)]
    pub fn face_away_from_sun<S: Simd>(&self, normal: Vec3s<S>) -> Mask<S> {
        normal.along(self.sun.as_ref().map_or(Vec3::ZERO, |sun| sun.toward)).simd_le(0.0)
    }

    /// Requests the pages of the sun and of `lights` under some samples.
    #[inline(always)]
    pub fn request<S: Simd>(
        &self,
        simd: S,
        viewport: &TileViewport<'_>,
        lights: &[VisibleLight],
        samples: &Coverage,
    ) {
        if let Some(sun) = &self.sun {
            self.table.request(simd, sun, viewport, samples);
        }
        for map in lights.iter().filter_map(|light| light.shadow_map) {
            self.table.request(simd, &self.local[map], viewport, samples);
        }
    }

    /// Finds the share of one light that reaches each receiver.
    #[inline(always)]
    pub fn look_up<S: Simd>(
        &self,
        simd: S,
        map: usize,
        receivers: &Receivers<'_>,
        filter: &mut ShadowFilter,
        visibility: &mut Column<f32>,
    ) {
        match (self.local.get(map), &self.sun) {
            (Some(local), _) => {
                filter.compute_taps(simd, local, &self.table, receivers, visibility)
            }
            (None, Some(sun)) => filter.compute_taps(simd, sun, &self.table, receivers, visibility),
            (None, None) => unreachable!("only a light with a map is looked up"),
        }
        filter.compare(simd, self.cache.texels(), receivers.cast_shadows, visibility);
    }
}
