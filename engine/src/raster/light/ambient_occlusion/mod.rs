//! Ambient occlusion: the light from all sides is weaker where other surfaces are near.
//!
//! Once all tiles have been rasterized, their depths are gathered at half size, and the [`horizons`] are found in
//! those. The result is blurred, and each tile enlarges its part as it is shaded. Both filters mix only texels
//! of about the same depth, so that nothing spills over an edge as a halo.

mod horizons;
mod image;

use glam::IVec2;

use self::horizons::{Horizons, NO_SURFACE};
use self::image::HalfImage;
use crate::raster::grid::{BUFFER_LEN, Grid, STRIDE, TILE, for_each_span};
use crate::raster::rasterize::buffer::VisibilityBuffer;
use crate::raster::rasterize::coords::SAMPLE_SLOTS;
use crate::raster::rasterize::primitives::BACKGROUND;
use crate::raster::uniforms::OcclusionUniforms;
use crate::raster::view::View;
use crate::simd::*;
use crate::workers::Workers;

/// The texels that the blur and the enlarging read around a pixel's own.
const FILTER_REACH: usize = 2;
/// Depths that differ by this share of the radius are not mixed.
const TOLERANCE: f32 = 0.5;
/// The samples of a pixel share their occlusion if their depths differ by less than this share of that.
const SAME_SURFACE: f32 = 0.5;
/// The texels that are read for one row of a tile.
const ROW_TEXELS: usize = TILE as usize / 2 + LANES;

/// The occlusion of one view. That of a tile which is kept stays as it is.
#[derive(Default)]
pub struct OcclusionMap {
    depths: HalfImage,
    raw: HalfImage,
    blurred: HalfImage,
    per_tolerance: f32,
}

/// By slot, the share of the light from all sides that reaches each sample of a tile.
pub struct TileOcclusion(pub [f32; BUFFER_LEN]);

impl Default for TileOcclusion {
    fn default() -> Self {
        Self([1.0; _])
    }
}

impl OcclusionMap {
    /// How many tiles away a change can show.
    pub fn reach(view: &View) -> i32 {
        let texels = Horizons::reach(view).max(2) + FILTER_REACH;
        texels.div_ceil(tile_texels(&view.grid)) as i32
    }

    /// Works it out for the tiles that have a visibility `buffer`.
    pub fn update<'a>(
        &mut self,
        view: &View,
        uniforms: OcclusionUniforms,
        buffer: &(dyn Fn(usize) -> Option<&'a VisibilityBuffer> + Sync),
        workers: &Workers,
    ) {
        let Self { depths, raw, blurred, per_tolerance } = self;
        let margin = Horizons::reach(view).max(2 * LANES);
        depths.fit(view.grid.pixels(), margin, NO_SURFACE);
        raw.fit(view.grid.pixels(), margin, 0.0);
        blurred.fit(view.grid.pixels(), margin, 0.0);
        *per_tolerance = 1.0 / (uniforms.radius * TOLERANCE);

        let horizons = Horizons::new(view, uniforms, depths);
        let tiles = Tiles { grid: &view.grid, buffer, workers };
        tiles.fill(depths, |tile| dispatch!(workers.simd, simd => gather_depths(simd, view, tile)));
        tiles.fill(
            raw,
            |tile| dispatch!(workers.simd, simd => find_horizons(simd, &horizons, depths, tile)),
        );
        tiles.fill(
            blurred,
            |tile| dispatch!(workers.simd, simd => blur(simd, raw, depths, *per_tolerance, tile)),
        );
    }

    /// Enlarges the part under the tile whose first pixel is at `origin`.
    #[inline(never)]
    #[simd]
    pub fn enlarge<S: Simd>(
        &self,
        simd: S,
        view: &View,
        origin: IVec2,
        buffer: &VisibilityBuffer,
        out: &mut TileOcclusion,
    ) {
        let pixels = buffer.pixels().min(IVec2::splat(TILE)).as_uvec2();
        let spans = (pixels.x as usize).div_ceil(LANES);
        // An even pixel lies on a texel, and an odd one half way between two.
        let neighbours = each!(k in 2 => (lane_numbers(simd) + k as i32) >> 1);
        for y in 0..pixels.y as usize {
            let [depths, values] = each!(image in 2 => each!(row in 2 => {
                let first = self.depths.index(origin.x as usize / 2, (origin.y as usize + y + row) / 2);
                [&self.depths, &self.blurred][image].texels[first..].first_chunk::<ROW_TEXELS>().expect("there is a margin")
            }));
            for x in (0..spans).map(|span| span * LANES) {
                let [depths, values] = each!(image in 2 => each!(row in 2 => load_floats(simd, [depths, values][image][row], x / 2)));
                let around = TexelQuads {
                    depths: each!(k in 4 => permute(depths[k / 2], neighbours[k % 2])),
                    values: each!(k in 4 => permute(values[k / 2], neighbours[k % 2])),
                    is_between_rows: y % 2 == 1,
                };
                let slot = y * STRIDE + x;
                let inv_depths = buffer.inv_depths_at(simd, x, y);
                let first = view.inv_depths(inv_depths[0]);
                let share = around.open_share(first, self.per_tolerance);
                store_floats(share, &mut out.0, slot);
                if buffer.multisampled {
                    each!(k in 3 => {
                        let depth = view.inv_depths(inv_depths[k + 1]);
                        let is_same = ((depth - first).abs() * self.per_tolerance).simd_lt(SAME_SURFACE).all_true();
                        store_floats(if is_same { share } else { around.open_share(depth, self.per_tolerance) }, &mut out.0, slot + SAMPLE_SLOTS[k + 1]);
                    });
                }
            }
        }
    }
}

/// The four texels around each of eight pixels.
struct TexelQuads<S: Simd> {
    depths: [F32s<S>; 4],
    values: [F32s<S>; 4],
    /// If not, the last two are the same as the first two.
    is_between_rows: bool,
}

impl<S: Simd> TexelQuads<S> {
    /// The share of the light that reaches surfaces at these depths.
    #[inline(always)]
    fn open_share(&self, depth: F32s<S>, per_tolerance: f32) -> F32s<S> {
        let mut mean = Mean::new(depth, per_tolerance);
        each!(k in 2 => mean.add(self.values[k], self.depths[k], 1.0));
        if self.is_between_rows {
            each!(k in 2 => mean.add(self.values[2 + k], self.depths[2 + k], 1.0));
        }
        1.0 - mean.get()
    }
}

/// A tile's side in texels.
fn tile_texels(grid: &Grid) -> usize {
    (TILE >> grid.pixel_bits()) as usize / 2
}

/// The tiles that are being drawn.
struct Tiles<'a, 'b> {
    grid: &'a Grid,
    buffer: &'a (dyn Fn(usize) -> Option<&'b VisibilityBuffer> + Sync),
    workers: &'a Workers,
}

/// One tile's texels of an image.
struct TileTexels<'a> {
    buffer: &'a VisibilityBuffer,
    /// The column and the row of the first, and the image from there on.
    x: usize,
    y: usize,
    texels: &'a mut [f32],
    stride: usize,
}

impl Tiles<'_, '_> {
    fn fill(&self, image: &mut HalfImage, fill: impl Fn(TileTexels<'_>) + Sync) {
        let side = tile_texels(self.grid);
        let stride = image.stride;
        self.workers.for_each(image.bands(side).zip(0..), |(band, row)| {
            for column in 0..self.grid.tiles.x {
                if let Some(buffer) = (self.buffer)(self.grid.tile_number(column, row)) {
                    let x = column as usize * side;
                    fill(TileTexels {
                        buffer,
                        x,
                        y: row as usize * side,
                        texels: &mut band[x..],
                        stride,
                    });
                }
            }
        });
    }
}

impl TileTexels<'_> {
    /// Fills each span, given its column and row in the image.
    #[inline(always)]
    fn fill<S: Simd>(self, texels: impl Fn(usize, usize) -> F32s<S>) {
        for_each_span(
            (self.buffer.pixels() + 1) / 2,
            #[inline(always)]
            |x, y| {
                store_floats(texels(self.x + x, self.y + y), self.texels, y * self.stride + x);
            },
        );
    }
}

/// Takes the first sample of every other pixel.
#[inline(never)]
#[simd]
fn gather_depths<S: Simd>(simd: S, view: &View, tile: TileTexels<'_>) {
    let TileTexels { buffer, x: left, y: top, .. } = tile;
    let evens = lane_numbers(simd) << 1 & 7;
    let is_left = lane_numbers(simd).simd_lt(4);
    tile.fill(
        #[inline(always)]
        |x, y| {
            let [first, second] = each!(half in 2 => {
                let column = 2 * (x - left) + half * LANES;
                let row = 2 * (y - top);
                let is_background = buffer.ids_at(simd, column, row)[0].simd_eq(BACKGROUND);
                let depth = view.inv_depths(buffer.inv_depths_at(simd, column, row)[0]);
                permute(is_background.select(floats(simd, NO_SURFACE), depth), evens)
            });
            is_left.select(first, second)
        },
    );
}

#[inline(never)]
#[simd]
fn find_horizons<S: Simd>(simd: S, horizons: &Horizons, depths: &HalfImage, tile: TileTexels<'_>) {
    tile.fill(
        #[inline(always)]
        |x, y| horizons.occlusion(simd, depths, x, y),
    );
}

/// A tent filter of 3x3 texels. It leaves out a lone dark one, which is the tip of a corner: there the
/// neighbours are on other faces, and give a wrong normal.
#[inline(never)]
#[simd]
fn blur<S: Simd>(
    simd: S,
    raw: &HalfImage,
    depths: &HalfImage,
    per_tolerance: f32,
    tile: TileTexels<'_>,
) {
    const TENT: [f32; 3] = [1.0, 2.0, 1.0];
    tile.fill(#[inline(always)] |x, y| {
        let center = depths.index(x, y);
        let mut mean = Mean::new(load_floats(simd, &depths.texels, center), per_tolerance);
        each!(row in 3 => {
            let first = center + row * depths.stride - depths.stride - 1;
            let [values, depths] = each!(k in 2 => &[raw, depths][k].texels[first..first + LANES + 2]);
            each!(k in 3 => mean.add(load_floats(simd, values, k), load_floats(simd, depths, k), TENT[row] * TENT[k]));
        });
        mean.without_outlier()
    });
}

/// The mean of the values whose depths are near some points' own. With none, it is 0.
struct Mean<S: Simd> {
    depth: F32s<S>,
    per_tolerance: f32,
    sum: F32s<S>,
    weight: F32s<S>,
    /// The most that one value has added to the sum.
    largest: F32s<S>,
}

impl<S: Simd> Mean<S> {
    #[inline(always)]
    fn new(depth: F32s<S>, per_tolerance: f32) -> Self {
        Self {
            depth,
            per_tolerance,
            sum: floats(depth.simd, 0.0),
            weight: floats(depth.simd, 1e-3),
            largest: floats(depth.simd, 0.0),
        }
    }

    #[inline(always)]
    fn add(&mut self, value: F32s<S>, depth: F32s<S>, weight: f32) {
        let weight =
            (weight - (depth - self.depth).abs() * (self.per_tolerance * weight)).at_least(0.0);
        self.sum += value * weight;
        self.weight += weight;
        self.largest = self.largest.at_least(value * weight);
    }

    #[inline(always)]
    fn get(&self) -> F32s<S> {
        self.sum / self.weight
    }

    /// The same, but less where one value makes up more than half of it.
    #[inline(always)]
    fn without_outlier(&self) -> F32s<S> {
        self.sum.at_most((self.sum - self.largest) * 2.0) / self.weight
    }
}
