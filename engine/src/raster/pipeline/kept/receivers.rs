//! Whether a changed caster may shade what a tile shows.
//!
//! What the tile shows lies in a thin frustum, which a row of eight spheres covers. A caster matters only if it
//! touches one of those on that sphere's way to the light.

use glam::{Vec3, Vec4};

use crate::raster::geometry::viewport::{TileViewport, ViewPoints};
use crate::raster::light::lists::LightLists;
use crate::raster::light::shadow::projection::ShadowProjection;
use crate::raster::light::shadow::requests::ReceiverDepths;
use crate::raster::light::shadow::{SHADOW_REACH, ShadowMaps};
use crate::simd::*;

/// How many texels to the side of a point a filter reads. It allows for their being twice as large.
const FILTER_REACH: f32 = 3.5;

/// A tile that has been drawn, and what it has read shadow maps for.
pub struct ShadedTile<'a> {
    pub viewport: &'a TileViewport<'a>,
    pub depths: ReceiverDepths,
    pub lights: &'a LightLists,
    pub maps: &'a ShadowMaps,
}

impl ShadedTile<'_> {
    /// Whether any of the `casters`, each a centre and a radius, may cast a shadow into it.
    #[inline(never)]
    #[simd]
    pub fn may_be_shaded<S: Simd>(&self, simd: S, casters: &[Vec4]) -> bool {
        Receivers::new(simd, self.viewport, self.depths).may_be_shaded(
            casters,
            self.lights,
            self.maps,
        )
    }
}

/// Eight spheres around what a tile shows.
struct Receivers<S: Simd> {
    /// Their centres, each with the depth at its far end, where texels are largest.
    points: ViewPoints<S>,
    radius: F32s<S>,
    eye: Vec3,
}

/// The ways from those spheres to one light.
struct Ways<S: Simd> {
    direction: Vec3s<S>,
    length: F32s<S>,
    /// The size of a texel at each start.
    texel: F32s<S>,
}

impl<S: Simd> Receivers<S> {
    #[inline(always)]
    fn new(simd: S, viewport: &TileViewport<'_>, depths: ReceiverDepths) -> Self {
        let view = viewport.view;
        let rays = viewport.rays();
        let nearest = view.inv_depth(depths.nearest);
        let step = (view.inv_depth(depths.furthest) - nearest) / LANES as f32;
        let [start, middle, end] =
            each!(k in 3 => counting_from(simd, k as f32 / 2.0) * step + nearest);
        let size = viewport.pixel_size().as_vec2();
        let center =
            rays.points(each!(k in 2 => floats(simd, (size[k] - 1.0) / 2.0)), middle).position;
        let distances = each!(corner in LANES => {
            let pixels = each!(k in 2 => floats(simd, if corner >> k & 1 == 0 { -1.0 } else { size[k] }));
            (rays.points(pixels, [start, end][corner / 4]).position - center).length()
        });
        let mut radius = distances[0];
        each!(k in LANES => radius = radius.at_least(distances[k]));
        let depth = start.abs().at_least(end.abs());
        let points = ViewPoints { position: center, depth };
        Self { points, radius: radius * 1.01 + depth * 1e-5, eye: view.projection.position }
    }

    #[inline(always)]
    fn may_be_shaded(&self, casters: &[Vec4], lights: &LightLists, maps: &ShadowMaps) -> bool {
        let simd = self.radius.simd;
        for sun in &lights.suns {
            let Some(number) = sun.shadow_map else { continue };
            let ways = Ways {
                direction: Vec3s::splat(simd, sun.light.toward),
                length: floats(simd, f32::INFINITY),
                texel: 1.0 / maps.suns[number].locate(self.points).density,
            };
            if self.touch(&ways, casters) {
                return true;
            }
        }
        for lamp in &lights.lamps {
            let Some(map) = lamp.shadow_map.map(|number| &maps.lamps[number]) else { continue };
            let offset = Vec3s::splat(simd, lamp.from_eye) - self.points.position;
            let length = offset.length();
            // Texels grow with the distance from a lamp, and none is larger than this at the far side of a sphere.
            let coarsest = (length + self.radius) * (1.0 / 60.0);
            let growth = (length + self.radius) / length;
            let texel = (growth / map.locate(self.points).density).at_most(coarsest);
            let ways = Ways { direction: offset * (1.0 / length.at_least(1e-30)), length, texel };
            if map.reaches(self.points.position, self.radius).any_true()
                && self.touch(&ways, casters)
            {
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn touch(&self, ways: &Ways<S>, casters: &[Vec4]) -> bool {
        let simd = self.radius.simd;
        let reach = self.radius + ways.texel * FILTER_REACH;
        // A filter also notices what lies a little way below a point.
        let below = ways.texel * -SHADOW_REACH;
        for caster in casters {
            let offset = Vec3s::splat(simd, caster.truncate() - self.eye) - self.points.position;
            let along = offset.dot(ways.direction).at_least(below).at_most(ways.length);
            let gap = offset - ways.direction * along;
            let limit = reach + caster.w;
            if !gap.dot(gap).simd_gt(limit * limit).all_true() {
                return true;
            }
        }
        false
    }
}
