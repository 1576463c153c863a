//! Easing curves, after Penner, "Programming Macromedia Flash MX" (2002).

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

/// How a motion speeds up and slows down.
///
/// ```
/// # use cubelet::prelude::*;
/// let mut fade = Timer::once(2.0);
/// fade.tick(1.0);
/// let color = Color::BLACK.lerp(Color::WHITE, Ease::In.at(fade.fraction()));
/// assert_eq!(color.r, 0.125);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ease {
    /// One speed all the way.
    Linear,
    /// Starts slowly: t³.
    In,
    /// Ends slowly: `In` backwards.
    Out,
    /// Starts and ends slowly: the smoothstep, 3t² - 2t³.
    #[default]
    InOut,
    /// Goes a tenth too far, and comes back.
    Back,
    /// Swings about the end, as on a spring.
    Elastic,
    /// Falls to the end, and bounces three times.
    Bounce,
}

impl Ease {
    /// How far along the motion is, after this `fraction` of its time. It is exactly 0 up to the start,
    /// and exactly 1 from the end on.
    pub fn at(self, fraction: f32) -> f32 {
        /// Makes [`Ease::Back`] overshoot by 10%.
        const OVERSHOOT: f32 = 1.70158;

        if !(fraction > 0.0 && fraction < 1.0) {
            return f32::from(fraction >= 1.0);
        }
        let t = fraction;
        let left = 1.0 - t;
        match self {
            Self::Linear => t,
            Self::In => t * t * t,
            Self::Out => 1.0 - left * left * left,
            Self::InOut => t * t * (3.0 - 2.0 * t),
            Self::Back => 1.0 - left * left * ((OVERSHOOT + 1.0) * left - OVERSHOOT),
            Self::Elastic => 1.0 - libm::exp2f(-10.0 * t) * libm::cosf(t * TAU / 0.3),
            Self::Bounce => bounce(t),
        }
    }
}

/// A fall of one unit of time, and three bounces, each of which lasts half as long as the one before.
fn bounce(fraction: f32) -> f32 {
    let time = fraction * 2.75;
    let (top, half_length) = match time {
        ..1.0 => (0.0, 1.0),
        ..2.0 => (1.5, 0.5),
        ..2.5 => (2.25, 0.25),
        _ => (2.625, 0.125),
    };
    let height = half_length * half_length - (time - top) * (time - top);
    1.0 - height
}
