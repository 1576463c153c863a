//! Keyframes, and the values between them, interpolated as the glTF 2.0 specification says.

use std::sync::Arc;

use glam::{Quat, Vec4};

use crate::scene::Transform;

/// The values of everything that a model's animations drive.
#[derive(Clone, Default)]
pub(crate) struct Pose {
    pub transforms: Vec<Transform>,
    /// The morph weights of each part that has some driven, end to end.
    pub weights: Vec<f32>,
}

/// Which of a pose's values belong to a layer.
pub(crate) struct Mask {
    pub transforms: Vec<bool>,
    pub weights: Vec<bool>,
}

/// One named animation.
pub(crate) struct Clip {
    pub name: String,
    /// The time of the last key.
    pub duration: f32,
    pub channels: Vec<Channel>,
}

/// A curve, and what it drives.
pub(crate) struct Channel {
    /// An index into the pose's transforms, or that of the first of some weights.
    pub target: usize,
    pub property: Property,
    pub curve: Arc<Curve>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Property {
    Position,
    Rotation,
    Scale,
    /// This many morph weights.
    Weights(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// A Hermite spline. Each key has three values: the in-tangent, the value and the out-tangent.
    Cubic,
}

/// At least one key, at finite times that never decrease, with as many values as they need.
pub(crate) struct Curve {
    pub interpolation: Interpolation,
    pub times: Vec<f32>,
    /// Each value is a row of `columns` vectors. Only morph weights need more than one.
    pub values: Vec<Vec4>,
    pub columns: usize,
}

impl Pose {
    pub fn copy_from(&mut self, other: &Self) {
        self.transforms.clone_from(&other.transforms);
        self.weights.clone_from(&other.weights);
    }

    /// Makes this the pose that is `weight` of the way from `other` to it, as far as the `mask` reaches.
    pub fn blend_from(&mut self, other: &Self, weight: f32, mask: Option<&Mask>) {
        for (index, (own, other)) in self.transforms.iter_mut().zip(&other.transforms).enumerate() {
            if mask.is_none_or(|mask| mask.transforms[index]) {
                own.position = other.position.lerp(own.position, weight);
                own.rotation = other.rotation.slerp(own.rotation, weight).normalize();
                own.scale = other.scale.lerp(own.scale, weight);
            }
        }
        for (index, (own, other)) in self.weights.iter_mut().zip(&other.weights).enumerate() {
            if mask.is_none_or(|mask| mask.weights[index]) {
                *own = other + (*own - other) * weight;
            }
        }
    }
}

impl Mask {
    fn has(&self, channel: &Channel) -> bool {
        match channel.property {
            Property::Weights(_) => self.weights.get(channel.target) == Some(&true),
            _ => self.transforms[channel.target],
        }
    }
}

impl Clip {
    /// Overwrites the properties that this clip drives with their values at `time`, as far as the `mask`
    /// reaches.
    pub fn apply(&self, time: f32, mask: Option<&Mask>, Pose { transforms, weights }: &mut Pose) {
        let channels = self.channels.iter().filter(|it| mask.is_none_or(|mask| mask.has(it)));
        for &Channel { target, property, ref curve } in channels {
            let linear = |column| curve.at(time, column, Vec4::lerp);
            match property {
                Property::Position => transforms[target].position = linear(0).truncate(),
                Property::Scale => transforms[target].scale = linear(0).truncate(),
                Property::Rotation => {
                    transforms[target].rotation = rotation(curve.at(time, 0, slerp))
                }
                Property::Weights(count) => {
                    for (column, four) in weights[target..][..count].chunks_mut(4).enumerate() {
                        four.copy_from_slice(&linear(column).to_array()[..four.len()]);
                    }
                }
            }
        }
    }
}

impl Curve {
    /// One column of the value at `time`. Before the first key and after the last, it is that key's.
    fn at(&self, time: f32, column: usize, mix: impl Fn(Vec4, Vec4, f32) -> Vec4) -> Vec4 {
        let value = |row: usize| self.values[row * self.columns + column];
        let key = |index: usize| match self.interpolation {
            Interpolation::Cubic => value(3 * index + 1),
            _ => value(index),
        };
        let next = self.times.partition_point(|&key| key <= time);
        let last = next.saturating_sub(1);
        if next == 0 || next == self.times.len() {
            return key(last);
        }
        let span = self.times[next] - self.times[last];
        let t = (time - self.times[last]) / span;
        let (from, to) = (key(last), key(next));
        match self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear => mix(from, to, t),
            Interpolation::Cubic => {
                let (out_tangent, in_tangent) = (value(3 * last + 2), value(3 * next));
                let bend = (out_tangent * (1.0 - t) - in_tangent * t) * (span * t * (1.0 - t));
                from.lerp(to, t * t * (3.0 - 2.0 * t)) + bend
            }
        }
    }
}

/// A quaternion needs normalizing, because a file's keys are rounded and a spline changes its length.
fn rotation(value: Vec4) -> Quat {
    value.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

fn slerp(from: Vec4, to: Vec4, t: f32) -> Vec4 {
    rotation(from).slerp(rotation(to), t).into()
}
