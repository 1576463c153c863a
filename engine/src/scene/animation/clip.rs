//! Keyframes, and the values between them.

use std::sync::Arc;

use glam::{Quat, Vec4};

use crate::scene::Transform;

/// One named animation.
pub(crate) struct Clip {
    pub name: String,
    /// The time of the last key.
    pub duration: f32,
    pub channels: Vec<Channel>,
}

/// A curve, and what it drives.
pub(crate) struct Channel {
    /// An index into the pose.
    pub target: usize,
    pub property: Property,
    pub curve: Arc<Curve>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Property {
    Position,
    Rotation,
    Scale,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// A Hermite spline. Each key has three values: the slope in, the value and the slope out.
    Cubic,
}

/// At least one key, at finite times that never decrease, with as many values as they need.
pub(crate) struct Curve {
    pub interpolation: Interpolation,
    pub times: Vec<f32>,
    pub values: Vec<Vec4>,
}

impl Clip {
    /// Overwrites the properties that this clip drives with their values at `time`.
    pub fn apply(&self, time: f32, pose: &mut [Transform]) {
        for Channel { target, property, curve } in &self.channels {
            let transform = &mut pose[*target];
            match property {
                Property::Position => transform.position = curve.at(time, Vec4::lerp).truncate(),
                Property::Scale => transform.scale = curve.at(time, Vec4::lerp).truncate(),
                Property::Rotation => transform.rotation = rotation(curve.at(time, slerp)),
            }
        }
    }
}

impl Curve {
    /// The value at `time`; before the first key and after the last, that key's.
    fn at(&self, time: f32, mix: fn(Vec4, Vec4, f32) -> Vec4) -> Vec4 {
        let next = self.times.partition_point(|&key| key <= time);
        let last = next.saturating_sub(1);
        if next == 0 || next == self.times.len() {
            return self.key(last);
        }
        let span = self.times[next] - self.times[last];
        let t = (time - self.times[last]) / span;
        let (from, to) = (self.key(last), self.key(next));
        match self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear => mix(from, to, t),
            Interpolation::Cubic => {
                let (leaving, arriving) = (self.values[3 * last + 2], self.values[3 * next]);
                let bend = (leaving * (1.0 - t) - arriving * t) * (span * t * (1.0 - t));
                from.lerp(to, t * t * (3.0 - 2.0 * t)) + bend
            }
        }
    }

    fn key(&self, index: usize) -> Vec4 {
        match self.interpolation {
            Interpolation::Cubic => self.values[3 * index + 1],
            _ => self.values[index],
        }
    }
}

/// Keys are rounded, and splines leave the unit sphere.
fn rotation(value: Vec4) -> Quat {
    value.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

fn slerp(from: Vec4, to: Vec4, t: f32) -> Vec4 {
    rotation(from).slerp(rotation(to), t).into()
}
