//! Requesting the pages under what a tile shows.
//!
//! A square of pixels, from its nearest sample to its furthest, is a small frustum. Where the eight
//! corners of that fall in one layer and close together, they say which pages the whole square needs.
//! Only the other squares, mostly those on a silhouette, are requested sample by sample.

use std::cell::Cell;

use super::ShadowMaps;
use super::pages::PageTable;
use super::projection::{MapPoints, ShadowProjection};
use crate::raster::geometry::viewport::{Rays, TileViewport, ViewPoints};
use crate::raster::grid::{SPAN, STRIDE};
use crate::raster::light::lists::LightLists;
use crate::raster::rasterize::buffer::{VisibilityBuffer, first_of_their_triangles};
use crate::raster::rasterize::coords::{SampleCoords, coord};
use crate::raster::rasterize::coverage::CoveredSpan;
use crate::raster::rasterize::primitives::BACKGROUND;
use crate::raster::view::View;
use crate::simd::*;

/// The side of a square, in pixels.
const SQUARE: usize = SPAN;
/// A square whose corners are spread over more pages than this is requested sample by sample.
const MOST_PAGES: i32 = 4;

/// Requests pages for one tile.
pub struct PageRequests<'a> {
    maps: &'a ShadowMaps,
    lights: &'a LightLists,
    view: &'a View,
    rays: Rays,
    /// Those of the points whose pages have been requested so far.
    pub depths: Cell<ReceiverDepths>,
}

/// The inverse depths between which a tile reads shadow maps.
#[derive(Clone, Copy)]
pub struct ReceiverDepths {
    pub nearest: f32,
    pub furthest: f32,
}

impl ReceiverDepths {
    pub const NONE: Self = Self { nearest: f32::NEG_INFINITY, furthest: f32::INFINITY };
}

/// The samples of one square that show a surface.
struct Square<'a, S: Simd> {
    buffer: &'a VisibilityBuffer,
    /// The column and the row of its first pixel.
    x: usize,
    y: usize,
    corners: ViewPoints<S>,
    /// No point between the corners is further than this from the nearest of them.
    radius: F32s<S>,
}

/// Runs `$body` with `$map` bound to the shadow map of each light of a tile.
macro_rules! for_each_map {
    ($requests:expr, |$map:ident| $body:expr) => {
        let LightLists { suns, lamps } = $requests.lights;
        for number in suns.iter().filter_map(|sun| sun.shadow_map) {
            let $map = &$requests.maps.suns[number];
            $body;
        }
        for number in lamps.iter().filter_map(|lamp| lamp.shadow_map) {
            let $map = &$requests.maps.lamps[number];
            $body;
        }
    };
}

impl<'a> PageRequests<'a> {
    pub fn new(maps: &'a ShadowMaps, lights: &'a LightLists, viewport: &TileViewport<'a>) -> Self {
        Self {
            maps,
            lights,
            view: viewport.view,
            rays: viewport.rays(),
            depths: Cell::new(ReceiverDepths::NONE),
        }
    }

    #[inline(always)]
    fn note_depths(&self, nearest: f32, furthest: f32) {
        let known = self.depths.get();
        self.depths.set(ReceiverDepths {
            nearest: if nearest > known.nearest { nearest } else { known.nearest },
            furthest: if furthest < known.furthest { furthest } else { known.furthest },
        });
    }

    /// Requests the pages under the opaque surfaces.
    #[inline(never)]
    #[simd]
    pub fn add_opaque<S: Simd>(&self, simd: S, buffer: &VisibilityBuffer) {
        let size = buffer.pixels();
        for y in (0..size.y as usize).step_by(SQUARE) {
            for x in (0..size.x as usize).step_by(SQUARE) {
                if let Some(square) = self.square(simd, buffer, x, y) {
                    for_each_map!(self, |map| self.add_square(map, &square));
                }
            }
        }
    }

    /// Requests the pages under the spans of a blended triangle.
    #[inline(never)]
    #[simd]
    pub fn add_spans<S: Simd>(&self, simd: S, spans: &[CoveredSpan]) {
        let mut nearest = floats(simd, f32::NEG_INFINITY);
        let mut furthest = floats(simd, f32::INFINITY);
        for span in spans {
            let points = self.points(SampleCoords(span.coords.get(simd)), span.inv_depth.get(simd));
            let is_covered = span.coverage.get(simd).simd_gt(0);
            for_each_map!(self, |map| request_points(
                &self.maps.table,
                map,
                points,
                is_covered,
                &mut -1
            ));
            nearest = is_covered.select(span.inv_depth.get(simd).at_least(nearest), nearest);
            furthest = is_covered.select(span.inv_depth.get(simd).at_most(furthest), furthest);
        }
        self.note_depths(nearest.reduce_max(), furthest.reduce_min());
    }

    /// `None` if the square shows no surface.
    #[inline(always)]
    fn square<'b, S: Simd>(
        &self,
        simd: S,
        buffer: &'b VisibilityBuffer,
        x: usize,
        y: usize,
    ) -> Option<Square<'b, S>> {
        let projection = &self.view.projection;
        let mut nearest = floats(simd, f32::NEG_INFINITY);
        let mut furthest = floats(simd, f32::INFINITY);
        let bits = self.view.grid.pixel_bits();
        for block in 0..buffer.sample_count() {
            let corner =
                ((y << bits) + block / 2 * SQUARE) * STRIDE + (x << bits) + block % 2 * SQUARE;
            let samples = corner..corner + (SQUARE - 1) * STRIDE + SQUARE;
            let ids = &buffer.ids[samples.clone()];
            let inv_depths = &buffer.inv_depth[samples];
            each!(row in LANES => {
                // All bits set is NaN, which neither limit takes.
                let is_background = load_ints(simd, ids, row * STRIDE).simd_eq(BACKGROUND);
                let bits = load_floats(simd, inv_depths, row * STRIDE).bitcast::<I32s<S>>();
                let inv_depth: F32s<S> = (bits | is_background.to_vector()).bitcast();
                nearest = inv_depth.at_least(nearest);
                furthest = inv_depth.at_most(furthest);
            });
        }
        if !nearest.simd_ge(furthest).any_true() {
            return None;
        }

        // The frustum reaches past the samples on all sides, which leaves room for rounding.
        let is_far = Mask::from_bitmask(simd, 0b1111_0000);
        let nearest = nearest.reduce_max();
        let furthest = furthest.reduce_min();
        self.note_depths(nearest, furthest);
        let inv_depth = is_far.select(floats(simd, furthest), floats(simd, nearest));
        let depth = self.view.inv_depths(inv_depth);
        let half_pixel = self.view.perspective_or_one(depth) * (0.5 / projection.focal).min(0.5);
        let slack = half_pixel + depth.abs() * 1e-5;
        let depth = is_far.select(depth + slack, depth - slack);
        let pixels = each!(axis in 2 => {
            let sides = each!(lane in LANES => if lane >> axis & 1 == 0 { -1.0 } else { SQUARE as f32 });
            F32s::load_array(simd, sides) + [x, y][axis] as i32 as f32
        });
        let corners = self.rays.points(pixels, depth);
        let opposite = corners.position.permute(7 - lane_numbers(simd));
        let radius = floats(simd, (corners.position - opposite).length().reduce_max());
        Some(Square { buffer, x, y, corners, radius })
    }

    #[inline(always)]
    fn add_square<S: Simd>(&self, map: &impl ShadowProjection, square: &Square<'_, S>) {
        if map.reaches(square.corners.position, square.radius).any_true()
            && !request_box(&self.maps.table, &map.locate(square.corners))
        {
            self.add_samples(square.radius.simd, map, square);
        }
    }

    #[inline(never)]
    #[simd]
    fn add_samples<S: Simd, P: ShadowProjection>(&self, simd: S, map: &P, square: &Square<'_, S>) {
        let Square { buffer, x, y, .. } = *square;
        let mut last_page = -1;
        if !buffer.multisampled {
            let columns = counting_from(simd, x as i32 as f32);
            for y in y..y + SQUARE {
                let depth = self.view.inv_depths(buffer.inv_depths_at(simd, x, y)[0]);
                let points = self.rays.points([columns, floats(simd, y as i32 as f32)], depth);
                let shows_surface = buffer.ids_at(simd, x, y)[0].simd_gt(BACKGROUND);
                request_points(&self.maps.table, map, points, shows_surface, &mut last_page);
            }
            return;
        }
        for y in y..y + SQUARE {
            let ids = buffer.ids_at(simd, x, y);
            let inv_depths = buffer.inv_depths_at(simd, x, y);
            let are_first = first_of_their_triangles(ids);
            for sample in 0..4 {
                if are_first[sample].any_true() {
                    let points = self
                        .points(SampleCoords::span(simd, coord(x, y, sample)), inv_depths[sample]);
                    request_points(
                        &self.maps.table,
                        map,
                        points,
                        are_first[sample],
                        &mut last_page,
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn points<S: Simd>(&self, coords: SampleCoords<S>, inv_depth: F32s<S>) -> ViewPoints<S> {
        self.rays
            .points(coords.positions(self.view.grid.multisampled), self.view.inv_depths(inv_depth))
    }
}

/// Requests the rectangle of pages around some corners, unless it is large or they are in several layers.
#[inline(always)]
fn request_box<S: Simd>(table: &PageTable, corners: &MapPoints<S>) -> bool {
    let pages = corners.pages();
    if is_uniform(pages) {
        table.request(pages[0] as usize);
        return true;
    }
    if !corners.first_page.simd_eq(corners.first_page[0]).all_true() {
        return false;
    }
    let positions: [I32s<S>; 2] = each!(axis in 2 => corners.position[axis].to_int());
    let [left, top] = each!(axis in 2 => positions[axis].reduce_min());
    let [right, bottom] = each!(axis in 2 => positions[axis].reduce_max());
    if (right - left + 1) * (bottom - top + 1) > MOST_PAGES {
        return false;
    }
    let first_page = corners.first_page.to_int::<I32s<S>>()[0];
    let width = corners.layer_width.to_int::<I32s<S>>()[0];
    for first in (top..bottom + 1).map(|row| first_page + row * width) {
        (first + left..first + right + 1).for_each(|page| table.request(page as usize));
    }
    true
}

/// `last_page` is one that has been requested already, or -1.
#[inline(always)]
fn request_points<S: Simd>(
    table: &PageTable,
    map: &impl ShadowProjection,
    points: ViewPoints<S>,
    chosen: Mask<S>,
    last_page: &mut i32,
) {
    let chosen = chosen & map.reaches(points.position, floats(points.depth.simd, 0.0));
    let pages = map.locate(points).pages();
    let mut waiting = (chosen & !pages.simd_eq(*last_page)).to_bitmask();
    while waiting != 0 {
        *last_page = pages[waiting.trailing_zeros() as usize % LANES];
        table.request(*last_page as usize);
        waiting &= !pages.simd_eq(*last_page).to_bitmask();
    }
}
