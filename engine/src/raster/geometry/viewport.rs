//! Where a tile is in its view, and what its pixels look at.

use glam::{IVec2, Mat3, Vec2, Vec3};

use crate::raster::grid::{SUBPIXELS, Tile};
use crate::raster::view::View;
use crate::simd::*;

#[derive(Clone, Copy)]
pub struct TileViewport<'a> {
    pub view: &'a View,
    pub tile: Tile,
    /// What [`View::project`] gives for the tile's first sample, before its stagger.
    pub origin: IVec2,
    /// Pixels from the view's axis to the centre of the tile's first pixel.
    pub first_pixel: Vec2,
    /// Those of [`Grid`](crate::raster::grid::Grid), at hand for the inner loops.
    pub sample_bits: u32,
    pub stagger: i32,
}

impl<'a> TileViewport<'a> {
    pub fn new(view: &'a View, tile: Tile) -> Self {
        let sample_bits = view.grid.sample_bits();
        let corner = (tile.origin << sample_bits) - view.axis;
        let origin = corner + (1 << sample_bits) / 2 + View::SNAP_ZERO;
        let first_pixel = (corner + SUBPIXELS / 2).as_vec2() / SUBPIXELS as f32;
        Self { view, tile, origin, first_pixel, sample_bits, stagger: view.grid.stagger() }
    }

    /// What [`View::project`] gives for the centre of the tile's first pixel.
    #[inline(always)]
    pub fn snapped_first_pixel(&self) -> IVec2 {
        self.origin + (SUBPIXELS - (1 << self.sample_bits)) / 2
    }

    /// The tile's top left pixel, in its view.
    #[inline(always)]
    pub fn pixel_origin(&self) -> IVec2 {
        self.tile.origin >> self.view.grid.pixel_bits()
    }

    /// The tile's size in pixels.
    #[inline(always)]
    pub fn pixel_size(&self) -> IVec2 {
        self.tile.size >> self.view.grid.pixel_bits()
    }

    pub fn rays(&self) -> Rays {
        let View { projection, to_world, .. } = self.view;
        let across = to_world.x_axis / projection.focal;
        let down = to_world.y_axis / projection.focal;
        let aside = across * self.first_pixel.x + down * self.first_pixel.y;
        let ahead = to_world.z_axis;
        let first = if projection.perspective { aside + ahead } else { aside };
        Rays { across, down, first, parallel: (!projection.perspective).then_some(ahead) }
    }
}

/// The lines of sight through a tile's pixels. Points are offsets from the eye, along the world's axes.
#[derive(Clone, Copy)]
pub struct Rays {
    /// What one pixel to the right and one down add to `first`.
    pub across: Vec3,
    pub down: Vec3,
    /// The first pixel's point at a view depth of 1, or of 0 without perspective.
    first: Vec3,
    /// The one direction of all rays, if there is no perspective.
    parallel: Option<Vec3>,
}

impl Rays {
    /// The same rays along other axes.
    pub fn turned(self, by: &Mat3) -> Self {
        let [across, down, first] = [self.across, self.down, self.first].map(|it| by * it);
        Self { across, down, first, parallel: self.parallel.map(|it| by * it) }
    }

    /// The directions that these positions in the tile look in, as long as one unit of view depth.
    #[inline(always)]
    pub fn directions<S: Simd>(&self, pixels: [F32s<S>; 2]) -> Vec3s<S> {
        match self.parallel {
            Some(ahead) => Vec3s::splat(pixels[0].simd, ahead),
            None => self.on_picture_plane(pixels),
        }
    }

    /// What is seen at these positions in the tile and these view depths.
    #[inline(always)]
    pub fn points<S: Simd>(&self, pixels: [F32s<S>; 2], depth: F32s<S>) -> ViewPoints<S> {
        let on_plane = self.on_picture_plane(pixels);
        let position = match self.parallel {
            Some(ahead) => on_plane + Vec3s::splat(depth.simd, ahead) * depth,
            None => on_plane * depth,
        };
        ViewPoints { position, depth }
    }

    #[inline(always)]
    fn on_picture_plane<S: Simd>(&self, [x, y]: [F32s<S>; 2]) -> Vec3s<S> {
        Vec3s::new(each!(k in 3 => x * self.across[k] + (y * self.down[k] + self.first[k])))
    }
}

/// Eight points that a view sees.
#[derive(Clone, Copy)]
pub struct ViewPoints<S: Simd> {
    /// From the eye, along the world's axes.
    pub position: Vec3s<S>,
    pub depth: F32s<S>,
}
