//! The axis-aligned bounding box.

use glam::{Affine3, Mat3, Vec3};
use serde::{Deserialize, Serialize};

/// A box whose sides follow the axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aabb {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The corner with the greatest coordinates.
    pub max: Vec3,
}

impl Aabb {
    /// The box around nothing: its union with another box is that box.
    pub(crate) const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The box that holds only the origin.
    pub(crate) const ORIGIN: Self = Self { min: Vec3::ZERO, max: Vec3::ZERO };

    /// The smallest box around `points`.
    pub(crate) fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let grow = |so_far: Self, point| so_far.union(Self { min: point, max: point });
        points.into_iter().fold(Self::EMPTY, grow)
    }

    /// The smallest box around both.
    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The point in the middle.
    pub fn center(self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// The length of each side.
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// Whether the two have a point in common.
    #[inline]
    pub(crate) fn touches(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// This box with every side moved outwards by `margin`.
    pub(crate) fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The box around all the places that this one passes as it moves by `motion`.
    pub(crate) fn swept(self, motion: Vec3) -> Self {
        self.union(Self { min: self.min + motion, max: self.max + motion })
    }

    /// The box of all sums of a point in this one and a point in `other`.
    pub(crate) fn minkowski_sum(self, other: Self) -> Self {
        Self { min: self.min + other.min, max: self.max + other.max }
    }

    /// Half of the area of the sides. A ray's chance of meeting the box is in proportion to it.
    pub(crate) fn half_area(self) -> f32 {
        let size = self.size();
        size.x * size.y + size.y * size.z + size.z * size.x
    }

    /// The smallest box around this one once `matrix` has moved it.
    pub(crate) fn transformed(self, matrix: &Affine3) -> Self {
        let center = matrix.transform_point3(self.center());
        let reach = Mat3::abs(&matrix.matrix3) * (self.size() * 0.5);
        Self { min: center - reach, max: center + reach }
    }
}
