//! A slab on the screen: the space between two parallel lines. One that runs along a long, thin box is
//! a separating axis test, which keeps a diagonal box out of most tiles of its bounding rectangle.

use glam::{IVec2, Vec2};

use crate::raster::grid::TILE;
use crate::raster::view::View;
use crate::simd::*;

/// In samples. It covers snapping and the stagger of multisampling.
const MARGIN: f32 = 3.0;

pub struct Slab {
    /// Of unit length, across the slab.
    normal: Vec2,
    /// How far along that the two lines are, in samples.
    low: f32,
    high: f32,
}

impl Slab {
    /// Around a box whose corners in eye space are in the lanes, numbered by a bit for each axis. Its
    /// contents may be rounded by `slack`. `None` if it crosses the near plane.
    #[inline(always)]
    pub fn around<S: Simd>(view: &View, corners: Vec3s<S>, slack: f32) -> Option<Self> {
        if !corners.z.simd_ge(view.projection.near + slack).all_true() {
            return None;
        }
        let per_w = 1.0 / view.perspective_or_one(corners.z - slack);
        let [x, y] = each!(axis in 2 => corners.axis(axis) * per_w * view.sample_focal);
        let edges = [1, 2, 4].map(|corner| Vec2::new(x[corner] - x[0], y[corner] - y[0]));
        let longest =
            edges.into_iter().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let normal = longest?.perp().try_normalize()?;

        let distances = x * normal.x + y * normal.y;
        let size = x.abs() + y.abs();
        let rounding = (size + view.sample_focal) * per_w * (4.0 * slack) + size * 1e-5 + MARGIN;
        let center = normal.dot(view.centers[0]);
        let low = (distances - rounding).reduce_min() + center;
        let high = (distances + rounding).reduce_max() + center;
        let is_finite = (distances + rounding).abs().simd_lt(f32::MAX).all_true();
        is_finite.then_some(Self { normal, low, high })
    }

    /// Whether it misses the tile whose first sample is `origin`.
    #[inline(always)]
    pub fn misses(&self, origin: IVec2) -> bool {
        let half = TILE as f32 / 2.0;
        let middle = self.normal.dot(origin.as_vec2() + half);
        let reach = self.normal.abs().element_sum() * half;
        middle + reach < self.low || middle - reach > self.high
    }
}
