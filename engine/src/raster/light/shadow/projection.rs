//! What the shadow maps of all kinds of light have in common: layers of pages, and finding a point.

use glam::IVec2;

use crate::raster::geometry::viewport::ViewPoints;
use crate::raster::grid::{Grid, SUBPIXELS, TILE};
use crate::raster::view::{View, ViewProjection};
use crate::simd::*;

/// Each page repeats this many texels of its neighbours, so that no filter has to leave it.
pub const BORDER: i32 = 2;
/// From one page to the next, in texels.
pub const PITCH: i32 = TILE - 2 * BORDER;
/// A texel is from this many pixels wide to twice as many.
pub const SHARPNESS: f32 = 0.85;

/// One view from a light, with one size of texel.
#[derive(Clone, Copy)]
pub struct Layer {
    pub projection: ViewProjection,
    /// The column and the row of its first page. Page (0, 0) starts on the view's axis.
    pub corner: IVec2,
    /// Pages across and down.
    pub size: IVec2,
    /// Pages are numbered through all layers; this is the number of its first.
    pub first_page: usize,
}

impl Layer {
    /// One more than the number of the last page of these layers.
    pub fn end_of(layers: &[Self]) -> usize {
        layers.last().map_or(0, |last| last.first_page + last.size.element_product() as usize)
    }

    /// The column and the row of one of its pages.
    pub fn position_of(&self, page: usize) -> IVec2 {
        let index = (page - self.first_page) as i32;
        self.corner + IVec2::new(index % self.size.x, index / self.size.x)
    }

    /// A view whose tiles are the pages from `first` to `last`.
    pub fn view(&self, first: IVec2, last: IVec2, first_tile: usize) -> View {
        let grid = Grid::of_tiles(last - first + 1, PITCH, first_tile);
        View::new(self.projection, grid, (BORDER - first * PITCH) * SUBPIXELS)
    }
}

/// Eight points in a shadow map. All numbers of pages are small enough for floats to hold exactly.
pub struct MapPoints<S: Simd> {
    /// The number of the first page of each one's layer, and the pages across that layer.
    pub first_page: F32s<S>,
    pub layer_width: F32s<S>,
    /// Pages from the layer's corner, across and down. They lie inside the layer.
    pub position: [F32s<S>; 2],
    /// As the light's view has it.
    pub inv_depth: F32s<S>,
    /// Turns a difference in inverse depth into a height towards the light, in texels.
    pub height_scale: F32s<S>,
    /// The texels in a unit of the world.
    pub density: F32s<S>,
}

impl<S: Simd> MapPoints<S> {
    /// The number of the page that each is in.
    #[inline(always)]
    pub fn pages(&self) -> I32s<S> {
        let [column, row] = each!(axis in 2 => self.position[axis].floor());
        (row * self.layer_width + column + self.first_page).to_int()
    }
}

/// Keeps a position inside a layer that is `size` pages large, without moving it by any amount that shows.
#[inline(always)]
pub fn inside_layer<S: Simd>(position: F32s<S>, size: F32s<S>) -> F32s<S> {
    position.at_least(0.0).at_most(size * (1.0 - f32::EPSILON))
}

/// How one kind of light sees the world. Positions are counted from the camera, along the world's axes.
pub trait ShadowProjection {
    /// Whether [`ShadowProjection::reaches`] is always true.
    const REACHES_EVERYWHERE: bool;

    /// Whether the light may get to within `margin` of each position.
    fn reaches<S: Simd>(&self, position: Vec3s<S>, margin: F32s<S>) -> Mask<S>;

    /// Where points are in the map. The points of one layer fill a convex part of the world, in which
    /// straight lines stay straight.
    fn locate<S: Simd>(&self, points: ViewPoints<S>) -> MapPoints<S>;

    /// The slopes of planes with these normals in the world, through these positions. The height rises by
    /// `x / z` for each texel across and by `y / z` for each one down, and `z < 0` faces the light.
    fn slopes<S: Simd>(&self, position: Vec3s<S>, normal: Vec3s<S>) -> Vec3s<S>;
}

/// The least size of a texel at a view depth, which is about that of a pixel there.
#[derive(Clone, Copy)]
pub struct TexelSize {
    pub per_depth: f32,
    pub least: f32,
}

impl TexelSize {
    /// For pixels that are as large as a [footprint](crate::raster::pass::Pass::footprint).
    pub fn of_pixels(view: &View, footprint: f32) -> Self {
        let ViewProjection { perspective, focal, near, .. } = view.projection;
        let pixel = SHARPNESS / focal * footprint;
        let least = if perspective { pixel * near } else { pixel };
        Self { per_depth: if perspective { pixel } else { 0.0 }, least: least.clamp(1e-15, 1e15) }
    }

    #[inline(always)]
    pub fn at<S: Simd>(&self, depth: F32s<S>) -> F32s<S> {
        (depth.abs() * self.per_depth).at_least(self.least)
    }
}
