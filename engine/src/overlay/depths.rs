//! The depth test for what is drawn over a finished frame.

use glam::UVec2;

/// How far behind a surface something still shows, as a fraction of its depth: enough for rounding.
const DEPTH_BIAS: f64 = 1e-3;

/// The view depths that lines and labels are tested against.
pub(crate) struct Depths<'a> {
    /// One for each of the canvas's pixels.
    pub values: &'a [f32],
    /// How many pixels from a pixel's centre its depth may have been taken, as happens with several samples
    /// and with a render scale.
    pub error: usize,
}

impl Depths<'_> {
    /// Whether the surface at a pixel hides a point at this view depth.
    pub(super) fn hides(&self, pixel: UVec2, width: u32, depth: f64) -> bool {
        is_behind(depth, self.farthest((pixel.y * width + pixel.x) as usize, width))
    }

    /// The farthest that the surface can be at a pixel's centre, judged by its slope there.
    pub(super) fn farthest(&self, index: usize, width: u32) -> f32 {
        let own = self.values[index];
        let slope = |stride: usize| {
            let neighbours =
                [index.checked_sub(stride), Some(index + stride)].into_iter().flatten();
            let steps = neighbours.filter_map(|other| Some((self.values.get(other)? - own).abs()));
            // A step on one side only is the edge of something, and no slope.
            steps.reduce(f32::min).filter(|step| step.is_finite()).unwrap_or(0.0)
        };
        own + slope(self.error) + slope(self.error * width as usize)
    }
}

pub(super) fn is_behind(depth: f64, surface: f32) -> bool {
    let is_in_front = depth - depth.abs() * DEPTH_BIAS <= surface.into();
    !is_in_front
}
