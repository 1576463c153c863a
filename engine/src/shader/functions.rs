//! The built-in functions of the OpenGL Shading Language specification, chapter 8, as methods.

use std::f32::consts::{FRAC_PI_2, LN_2, LOG2_E};

use super::graph::{self, Operation};
use super::values::{Bool, Components, Float, Float2, Float3, Float4, apply};

fn derivative(of: Float, axis: usize) -> Float {
    Float(graph::extend(|graph| {
        let id = graph.id(of.0);
        graph.derivative(id, axis)
    }))
}

macro_rules! for_each_component {
    ($($name:ident)*) => {$(
        /// These work on each component by itself.
        impl $name {
            /// The size, without the sign.
            pub fn abs(self) -> Self {
                apply(Operation::Abs, &[self])
            }

            /// -1, 0 or 1.
            pub fn sign(self) -> Self {
                let zero = Self::from(0.0);
                apply(Operation::Less, &[zero, self]) - apply(Operation::Less, &[self, zero])
            }

            /// Rounds down.
            pub fn floor(self) -> Self {
                apply(Operation::Floor, &[self])
            }

            /// Rounds up.
            pub fn ceil(self) -> Self {
                -(-self).floor()
            }

            /// Rounds to the nearest whole number, and halves up.
            pub fn round(self) -> Self {
                (self + 0.5).floor()
            }

            /// What is left after rounding down.
            pub fn fract(self) -> Self {
                self - self.floor()
            }

            /// GLSL's `mod`: the remainder, with the sign of `divisor`.
            pub fn modulo(self, divisor: impl Into<Self>) -> Self {
                let divisor: Self = divisor.into();
                self - divisor * (self / divisor).floor()
            }

            /// The lesser of the two. If this one is NaN, it is `other`.
            pub fn min(self, other: impl Into<Self>) -> Self {
                apply(Operation::Min, &[self, other.into()])
            }

            /// The greater of the two. If this one is NaN, it is `other`.
            pub fn max(self, other: impl Into<Self>) -> Self {
                apply(Operation::Max, &[self, other.into()])
            }

            /// The nearest value from `low` to `high`.
            pub fn clamp(self, low: impl Into<Self>, high: impl Into<Self>) -> Self {
                self.max(low).min(high)
            }

            /// This where `share` is 0, and `other` where it is 1.
            pub fn mix(self, other: impl Into<Self>, share: impl Into<Self>) -> Self {
                let other: Self = other.into();
                let share: Self = share.into();
                self + (other - self) * share
            }

            /// 0 below `edge`, and 1 from there on.
            pub fn step(self, edge: impl Into<Self>) -> Self {
                apply(Operation::LessOrEqual, &[edge.into(), self])
            }

            /// Eases from 0 at `start` to 1 at `end`.
            pub fn smoothstep(self, start: impl Into<Self>, end: impl Into<Self>) -> Self {
                let start: Self = start.into();
                let end: Self = end.into();
                let share = ((self - start) / (end - start)).clamp(0.0, 1.0);
                share * share * (3.0 - share * 2.0)
            }

            /// The square root.
            pub fn sqrt(self) -> Self {
                apply(Operation::Sqrt, &[self])
            }

            /// One over the square root.
            pub fn inversesqrt(self) -> Self {
                1.0 / self.sqrt()
            }

            /// Two to this power.
            pub fn exp2(self) -> Self {
                apply(Operation::Exp2, &[self])
            }

            /// The logarithm to base 2. It is -126 for what is not positive.
            pub fn log2(self) -> Self {
                apply(Operation::Log2, &[self])
            }

            /// e to this power.
            pub fn exp(self) -> Self {
                (self * LOG2_E).exp2()
            }

            /// The natural logarithm.
            pub fn log(self) -> Self {
                self.log2() * LN_2
            }

            /// This to the power of `exponent`. It is 0 for what is not positive.
            pub fn pow(self, exponent: impl Into<Self>) -> Self {
                let exponent: Self = exponent.into();
                (self.log2() * exponent).exp2() * apply(Operation::Less, &[Self::from(0.0), self])
            }

            /// The sine, of radians.
            pub fn sin(self) -> Self {
                apply(Operation::Sin, &[self])
            }

            /// The cosine, of radians.
            pub fn cos(self) -> Self {
                (self + FRAC_PI_2).sin()
            }

            /// The tangent, of radians.
            pub fn tan(self) -> Self {
                self.sin() / self.cos()
            }

            /// The angle of the point with this y and that `x`, from -π to π. With an `x` of 1, it is
            /// the arctangent.
            pub fn atan(self, x: impl Into<Self>) -> Self {
                apply(Operation::Atan2, &[self, x.into()])
            }

            /// The angle that has this sine.
            pub fn asin(self) -> Self {
                self.atan((1.0 - self * self).max(0.0).sqrt())
            }

            /// The angle that has this cosine.
            pub fn acos(self) -> Self {
                FRAC_PI_2 - self.asin()
            }

            /// How much it changes with one pixel to the right. Positions, the depth and texture
            /// coordinates change; all other inputs count as constant.
            pub fn dfdx(self) -> Self {
                Self::from_fn(|component| derivative(self.get(component), 0))
            }

            /// How much it changes with one pixel down.
            pub fn dfdy(self) -> Self {
                Self::from_fn(|component| derivative(self.get(component), 1))
            }

            /// How much it changes over a pixel, for smoothing a pattern's edges.
            pub fn fwidth(self) -> Self {
                self.dfdx().abs() + self.dfdy().abs()
            }
        }
    )*};
}
for_each_component!(Float Float2 Float3 Float4);

macro_rules! geometry {
    ($($name:ident)*) => {$(
        impl $name {
            /// The dot product.
            pub fn dot(self, other: impl Into<Self>) -> Float {
                let other: Self = other.into();
                let products = self * other;
                (1..Self::COUNT).fold(products.x, |sum, component| sum + products.get(component))
            }

            /// The length.
            pub fn length(self) -> Float {
                self.dot(self).sqrt()
            }

            /// The distance to another point.
            pub fn distance(self, other: impl Into<Self>) -> Float {
                (self - other).length()
            }

            /// The same direction at length 1. Zero stays zero.
            pub fn normalize(self) -> Self {
                self * self.dot(self).max(f32::MIN_POSITIVE).inversesqrt()
            }

            /// This direction after it bounces off a surface with this unit normal.
            pub fn reflect(self, normal: impl Into<Self>) -> Self {
                let normal: Self = normal.into();
                self - normal * (self.dot(normal) * 2.0)
            }
        }
    )*};
}
geometry!(Float2 Float3 Float4);

impl Float {
    /// Whether it is less than `other`.
    pub fn lt(self, other: impl Into<Self>) -> Bool {
        Bool(apply(Operation::Less, &[self, other.into()]))
    }

    /// Whether it is no greater than `other`.
    pub fn le(self, other: impl Into<Self>) -> Bool {
        Bool(apply(Operation::LessOrEqual, &[self, other.into()]))
    }

    /// Whether it is greater than `other`.
    pub fn gt(self, other: impl Into<Self>) -> Bool {
        other.into().lt(self)
    }

    /// Whether it is no less than `other`.
    pub fn ge(self, other: impl Into<Self>) -> Bool {
        other.into().le(self)
    }

    /// Whether the two are equal.
    pub fn equals(self, other: impl Into<Self>) -> Bool {
        Bool(apply(Operation::Equal, &[self, other.into()]))
    }

    /// [`Float3::noise`] along a line.
    pub fn noise(self) -> Self {
        Float3::new(self, 0.0, 0.0).noise()
    }
}

impl Float2 {
    /// Adds a third component.
    pub fn extend(self, z: impl Into<Float>) -> Float3 {
        Float3::new(self.x, self.y, z)
    }

    /// [`Float3::noise`] in a plane.
    pub fn noise(self) -> Float {
        self.extend(0.0).noise()
    }
}

impl Float3 {
    /// The first two components.
    pub fn xy(self) -> Float2 {
        Float2::new(self.x, self.y)
    }

    /// The first and the last component: a place on the ground.
    pub fn xz(self) -> Float2 {
        Float2::new(self.x, self.z)
    }

    /// Adds a fourth component.
    pub fn extend(self, w: impl Into<Float>) -> Float4 {
        Float4::new(self.x, self.y, self.z, w)
    }

    /// The cross product.
    pub fn cross(self, other: impl Into<Self>) -> Self {
        let Self { x, y, z } = other.into();
        Self::new(self.y * z - self.z * y, self.z * x - self.x * z, self.x * y - self.y * x)
    }

    /// Smooth value noise from 0 to 1, whose hills and hollows are about a unit apart.
    pub fn noise(self) -> Float {
        apply(Operation::Noise, &[self.x, self.y, self.z])
    }
}

impl Float4 {
    /// The first three components: a colour without its alpha, which is `w`.
    pub fn rgb(self) -> Float3 {
        Float3::new(self.x, self.y, self.z)
    }
}
