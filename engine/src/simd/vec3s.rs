//! Eight 3D vectors, and eight matrices.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use glam::{Affine3, Mat3, Vec3};

use super::lanes::{F32s, I32s, LANES, Limit, Mask, each, floats};
use super::shuffles::permute;
use super::tables::columns;

/// A 3D vector in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Vec3s<S: Simd> {
    pub x: F32s<S>,
    pub y: F32s<S>,
    pub z: F32s<S>,
}

impl<S: Simd> Vec3s<S> {
    #[inline(always)]
    pub fn new([x, y, z]: [F32s<S>; 3]) -> Self {
        Self { x, y, z }
    }

    /// The first three of four columns.
    #[inline(always)]
    pub fn truncate([x, y, z, _]: [F32s<S>; 4]) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn extend(self, w: F32s<S>) -> [F32s<S>; 4] {
        [self.x, self.y, self.z, w]
    }

    #[inline(always)]
    pub fn splat(simd: S, vector: Vec3) -> Self {
        Self::new(each!(k in 3 => floats(simd, vector[k])))
    }

    #[inline(always)]
    pub fn load(simd: S, axes: &[[f32; LANES]; 3]) -> Self {
        Self::new(each!(k in 3 => F32s::load_array_ref(simd, &axes[k])))
    }

    #[inline(always)]
    pub fn to_arrays(self) -> [[f32; LANES]; 3] {
        each!(k in 3 => self.axis(k).to_array())
    }

    #[inline(always)]
    pub fn from_lanes(simd: S, lanes: [Vec3; LANES]) -> Self {
        Self::truncate(columns(simd, each!(lane in LANES => lanes[lane].extend(0.0).to_array())))
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn axis(&self, axis: usize) -> F32s<S> {
        [self.x, self.y, self.z][axis]
    }

    /// For each lane, the vector in the lane that `lanes` names.
    #[inline(always)]
    pub fn permute(&self, lanes: I32s<S>) -> Self {
        Self::new(each!(k in 3 => permute(self.axis(k), lanes)))
    }

    #[inline(always)]
    pub fn at_least(self, low: Self) -> Self {
        Self::new(each!(k in 3 => self.axis(k).at_least(low.axis(k))))
    }

    #[inline(always)]
    pub fn at_most(self, high: Self) -> Self {
        Self::new(each!(k in 3 => self.axis(k).at_most(high.axis(k))))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> F32s<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The dot product with one vector for all lanes.
    #[inline(always)]
    pub fn along(self, axis: Vec3) -> F32s<S> {
        self.x * axis.x + self.y * axis.y + self.z * axis.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub fn length(self) -> F32s<S> {
        self.dot(self).sqrt()
    }

    /// A zero vector stays zero.
    #[inline(always)]
    pub fn normalize(self) -> Self {
        self * (1.0 / self.dot(self).at_least(f32::MIN_POSITIVE).sqrt())
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::new([self.x.abs(), self.y.abs(), self.z.abs()])
    }

    #[inline(always)]
    pub fn max_element(self) -> F32s<S> {
        self.x.at_least(self.y).at_least(self.z)
    }

    #[inline(always)]
    pub fn saturate(self) -> Self {
        Self::new([self.x.saturate(), self.y.saturate(), self.z.saturate()])
    }

    /// Each component from 0 to `most`. NaN is 0.
    #[inline(always)]
    pub fn clamp_to(self, most: f32) -> Self {
        Self::new(each!(k in 3 => self.axis(k).at_least(0.0).at_most(most)))
    }

    /// `self` at 0, and `other` at 1.
    #[inline(always)]
    pub fn lerp(self, other: Self, weight: F32s<S>) -> Self {
        self + (other - self) * weight
    }

    #[inline(always)]
    pub fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self::new([mask.select(yes.x, no.x), mask.select(yes.y, no.y), mask.select(yes.z, no.z)])
    }

    /// Each lane multiplied by the one `matrix`.
    #[inline(always)]
    pub fn transformed(self, matrix: &Mat3) -> Self {
        Self::new(each!(k in 3 => self.along(matrix.row(k))))
    }
}

macro_rules! lane_wise {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Simd> $operator for Vec3s<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::new([self.x.$method(other.x), self.y.$method(other.y), self.z.$method(other.z)])
            }
        }
    )*};
}
lane_wise!(Add add, Sub sub, Mul mul);

impl<S: Simd> Mul<F32s<S>> for Vec3s<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: F32s<S>) -> Self {
        self * Self::new([factor; 3])
    }
}

/// An affine matrix in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Affines<S: Simd> {
    pub axes: [Vec3s<S>; 3],
    pub translation: Vec3s<S>,
}

impl<S: Simd> Affines<S> {
    #[inline(always)]
    pub fn splat(simd: S, matrix: &Affine3) -> Self {
        let axes = each!(k in 3 => Vec3s::splat(simd, matrix.matrix3.col(k)));
        Self { axes, translation: Vec3s::splat(simd, matrix.translation) }
    }

    #[inline(always)]
    pub fn from_lanes(simd: S, lanes: [&Affine3; LANES]) -> Self {
        let [[a, b, c, d], [e, f, g, h], [i, j, k, l]] = each!(part in 3 => {
            columns(simd, each!(lane in LANES => lanes[lane].to_cols_array().as_chunks().0[part]))
        });
        let axes = [Vec3s::new([a, b, c]), Vec3s::new([d, e, f]), Vec3s::new([g, h, i])];
        Self { axes, translation: Vec3s::new([j, k, l]) }
    }

    /// Translation × rotation × scale, with the same bits as glam's.
    #[inline(always)]
    pub fn compose(translation: Vec3s<S>, [x, y, z, w]: [F32s<S>; 4], scale: Vec3s<S>) -> Self {
        let doubled = Vec3s::new([x + x, y + y, z + z]);
        let Vec3s { x: xx, y: xy, z: xz } = doubled * x;
        let Vec3s { y: yy, z: yz, .. } = doubled * y;
        let Vec3s { x: wx, y: wy, z: wz } = doubled * w;
        let zz = doubled.z * z;
        let axes = [
            Vec3s::new([1.0 - (yy + zz), xy + wz, xz - wy]) * scale.x,
            Vec3s::new([xy - wz, 1.0 - (xx + zz), yz + wx]) * scale.y,
            Vec3s::new([xz + wy, yz - wx, 1.0 - (xx + yy)]) * scale.z,
        ];
        Self { axes, translation }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Affine3 {
        let [x, y, z] = each!(k in 3 => self.axes[k].lane(lane));
        Affine3::from_cols(x, y, z, self.translation.lane(lane))
    }

    #[inline(always)]
    pub fn vector(&self, vector: Vec3s<S>) -> Vec3s<S> {
        self.axes[0] * vector.x + self.axes[1] * vector.y + self.axes[2] * vector.z
    }

    #[inline(always)]
    pub fn point(&self, point: Vec3s<S>) -> Vec3s<S> {
        self.vector(point) + self.translation
    }

    /// A bound on how much longer the matrix makes any vector; exact unless it shears.
    #[inline(always)]
    pub fn stretch(&self) -> F32s<S> {
        let [x, y, z] = self.axes;
        let xy = x.dot(y).abs();
        let xz = x.dot(z).abs();
        let yz = y.dot(z).abs();
        Vec3s::new([x.dot(x) + xy + xz, y.dot(y) + xy + yz, z.dot(z) + xz + yz])
            .max_element()
            .sqrt()
    }
}
