//! Frustum culling, and where bounding volumes fall on the screen.
//!
//! Every bound here errs on the large side, by more than rounding and snapping can move a vertex. That
//! is why culling never changes a pixel.

use glam::IVec2;

use super::slab::Slab;
use crate::raster::grid::{Grid, TILE};
use crate::raster::instances::BoundingSpheres;
use crate::raster::view::View;
use crate::simd::*;

/// A generous bound on the rounding of a transformed point, relative to the numbers that went in.
const ROUNDING: f32 = 4e-6;
/// Past this distance squares overflow, and nothing is drawn.
const FURTHEST: f32 = 1e18;

/// The least and the greatest of some value, in each lane.
#[derive(Clone, Copy)]
struct Interval<S: Simd> {
    low: F32s<S>,
    high: F32s<S>,
}

impl<S: Simd> Interval<S> {
    #[inline(always)]
    fn around(center: F32s<S>, half: F32s<S>) -> Self {
        Self { low: center - half, high: center + half }
    }

    #[inline(always)]
    fn overlaps(self, low: f32, high: f32) -> Mask<S> {
        self.high.simd_ge(low) & self.low.simd_le(high)
    }
}

/// Eight rectangles of samples or of tiles, each from its first column and row to its last.
#[derive(Clone, Copy)]
pub struct Rects<S: Simd> {
    pub first: [I32s<S>; 2],
    /// Less than the first in an empty rectangle.
    pub last: [I32s<S>; 2],
}

impl<S: Simd> Rects<S> {
    #[inline(always)]
    pub fn are_empty(&self) -> Mask<S> {
        self.first[0].simd_gt(self.last[0]) | self.first[1].simd_gt(self.last[1])
    }

    #[inline(always)]
    pub fn first_of(&self, lane: usize) -> IVec2 {
        IVec2::new(self.first[0][lane], self.first[1][lane])
    }

    #[inline(always)]
    pub fn last_of(&self, lane: usize) -> IVec2 {
        IVec2::new(self.last[0][lane], self.last[1][lane])
    }
}

/// What eight volumes may cover.
#[derive(Clone, Copy)]
pub struct ScreenBounds<S: Simd> {
    /// The samples of the grid that are inside.
    pub samples: Rects<S>,
    /// No point of the volume has a greater inverse depth.
    pub nearest: F32s<S>,
    /// The longer side on the screen, in samples, before it is cut to the grid.
    pub extent: F32s<S>,
}

impl<S: Simd> ScreenBounds<S> {
    /// From positions across and down the screen, in eye space at depth 1.
    #[inline(always)]
    fn new(view: &View, positions: [Interval<S>; 2], nearest_depth: F32s<S>) -> Self {
        let size = view.grid.size.as_vec2();
        let first = each!(axis in 2 => {
            let low = positions[axis].low * view.sample_focal + view.centers[0][axis];
            low.at_least(0.0).at_most(size[axis]).ceil().to_int()
        });
        let last = each!(axis in 2 => {
            let high = positions[axis].high * view.sample_focal + view.centers[1][axis];
            high.at_most(size[axis] - 1.0).at_least(-1.0).floor().to_int()
        });
        let [width, height] = each!(axis in 2 => positions[axis].high - positions[axis].low);
        Self {
            samples: Rects { first, last },
            nearest: view.inv_depths(nearest_depth.at_least(view.projection.near)),
            extent: width.at_least(height) * view.sample_focal,
        }
    }

    #[inline(always)]
    pub fn hold_samples(&self) -> Mask<S> {
        !self.samples.are_empty()
    }

    /// The tiles that each touches.
    #[inline(always)]
    pub fn tiles(&self, grid: &Grid) -> Rects<S> {
        let Rects { first, last } = self.samples;
        let overlap = TILE - grid.pitch;
        Rects {
            first: each!(axis in 2 => grid.in_pitches((first[axis] - overlap).max(0))),
            last: each!(axis in 2 => grid.in_pitches(last[axis]).min(grid.tiles[axis] - 1)),
        }
    }
}

/// Eight spheres in eye space.
#[derive(Clone, Copy)]
pub struct Spheres<S: Simd> {
    center: Vec3s<S>,
    radius: F32s<S>,
}

impl<S: Simd> Spheres<S> {
    #[inline(always)]
    pub fn new(view: &View, BoundingSpheres { center, radius }: BoundingSpheres<S>) -> Self {
        let offset = center - Vec3s::splat(radius.simd, view.projection.position);
        let magnitude = offset.x.abs() + offset.y.abs() + offset.z.abs() + radius;
        Self {
            center: offset.transformed(&view.projection.rotation),
            radius: (radius + magnitude * ROUNDING) * view.stretch,
        }
    }

    /// Whether the numbers mean anything. NaN and infinity in the centre show in the radius.
    #[inline(always)]
    pub fn are_valid(&self) -> Mask<S> {
        self.radius.simd_lt(FURTHEST * ROUNDING)
    }

    /// Whether each sphere is at least partly inside all six planes of the frustum.
    #[inline(always)]
    pub fn in_frustum(&self, view: &View) -> Mask<S> {
        let Self { center, radius } = *self;
        let [low, high] = view.corners;
        let w = view.perspective_or_one(center.z);
        let [across, down] = each!(axis in 2 => {
            let sides = Interval::around(center.axis(axis), radius * view.reach[axis]);
            sides.high.simd_ge(w * low[axis]) & sides.low.simd_le(w * high[axis])
        });
        let depths = Interval::around(center.z, radius);
        depths.overlaps(view.projection.near, view.projection.far) & across & down
    }

    /// Whether each sphere is wholly beyond the near plane, as [`Spheres::screen_bounds`] needs.
    #[inline(always)]
    pub fn clear_near_plane(&self, view: &View) -> Mask<S> {
        (self.center.z - self.radius).simd_ge(view.projection.near)
    }

    /// A point `d` from a centre that is seen at `t` is seen at `t + (d.x - t d.z) / depth`, and
    /// that numerator is at most `radius √(1 + t²)`.
    #[inline(always)]
    pub fn screen_bounds(&self, view: &View) -> ScreenBounds<S> {
        let Self { center, radius } = *self;
        let nearest = center.z - radius;
        let mut positions = each!(axis in 2 => Interval::around(center.axis(axis), radius));
        if view.projection.perspective {
            let shrink = 1.0 / center.z;
            let size = radius / nearest;
            positions = each!(axis in 2 => {
                let seen = center.axis(axis) * shrink;
                Interval::around(seen, size * (seen * seen + 1.0).sqrt())
            });
        }
        ScreenBounds::new(view, positions, nearest)
    }
}

/// Eight oriented boxes in eye space.
pub struct OrientedBoxes<S: Simd> {
    center: Vec3s<S>,
    /// From the centre to the middles of three faces.
    half_axes: [Vec3s<S>; 3],
    /// Covers the rounding of the vertices inside.
    slack: F32s<S>,
}

/// Where eight boxes are in a view.
pub struct ProjectedBoxes<S: Simd> {
    pub bounds: ScreenBounds<S>,
    /// Whether each is at least partly inside the frustum.
    pub in_frustum: Mask<S>,
}

impl<S: Simd> OrientedBoxes<S> {
    /// From boxes in the space of meshes, none of whose vertices is further out than `radius`.
    #[inline(always)]
    pub fn new(matrices: &Affines<S>, center: Vec3s<S>, half: Vec3s<S>, radius: F32s<S>) -> Self {
        let [a, b, c] = matrices.axes;
        let size = matrices.translation.abs() + (a.abs() + b.abs() + c.abs()) * radius;
        Self {
            center: matrices.point(center),
            half_axes: [a * half.x, b * half.y, c * half.z],
            slack: (size.x + size.y + size.z) * ROUNDING,
        }
    }

    #[inline(always)]
    pub fn project(&self, view: &View) -> ProjectedBoxes<S> {
        let [a, b, c] = self.half_axes;
        let reach = a.abs() + b.abs() + c.abs() + Vec3s::new([self.slack; 3]);
        let depths = Interval::around(self.center.z, reach.z);
        let [across, down] =
            each!(axis in 2 => self.positions(view, axis, reach.axis(axis), depths));
        let [low, high] = view.corners;
        let in_frustum = depths.overlaps(view.projection.near, view.projection.far)
            & across.overlaps(low.x, high.x)
            & down.overlaps(low.y, high.y);
        ProjectedBoxes { bounds: ScreenBounds::new(view, [across, down], depths.low), in_frustum }
    }

    /// The slab along the box in one lane.
    #[inline(never)]
    #[simd]
    pub fn slab(&self, simd: S, view: &View, lane: usize) -> Option<Slab> {
        let mut corners = Vec3s::splat(simd, self.center.lane(lane));
        for (half, bits) in self.half_axes.iter().zip([0b1010_1010, 0b1100_1100, 0b1111_0000]) {
            corners = corners + Vec3s::splat(simd, half.lane(lane)) * signs(simd, bits);
        }
        Slab::around(view, corners, self.slack[lane])
    }

    /// The positions on the screen along one axis, in which the box extends `reach` from its centre.
    #[inline(always)]
    fn positions(
        &self,
        view: &View,
        axis: usize,
        reach: F32s<S>,
        depths: Interval<S>,
    ) -> Interval<S> {
        let sides = Interval::around(self.center.axis(axis), reach);
        if !view.projection.perspective {
            return sides;
        }
        // The axis-aligned box around the box, cut at the near plane, is loose but always right.
        let near = view.projection.near;
        let most = 1.0 / depths.low.at_least(near);
        let least = 1.0 / depths.high.at_least(near);
        let low = (sides.low * most).at_most(sides.low * least);
        let high = (sides.high * most).at_least(sides.high * least);

        // The same bound as for spheres is tight when the box is small beside its distance.
        let seen = self.center.axis(axis) / self.center.z.at_least(near);
        let [a, b, c] =
            each!(k in 3 => (self.half_axes[k].axis(axis) - seen * self.half_axes[k].z).abs());
        let tight = Interval::around(seen, (a + b + c + (seen.abs() + 1.0) * self.slack) * most);
        let is_ahead = self.center.z.simd_ge(near);
        Interval {
            low: is_ahead.select(tight.low.at_least(low), low),
            high: is_ahead.select(tight.high.at_most(high), high),
        }
    }
}
