//! A way that has been found, and following it.

use glam::{Vec3, Vec3Swizzles};

/// Straight stretches over the ground, from [`Context::find_path`](crate::Context::find_path). The default
/// leads nowhere.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    /// From the start to the end.
    points: Vec<Vec3>,
    /// How many of them lie behind.
    passed: usize,
    /// How near a corner counts as being there.
    tolerance: f32,
}

impl Route {
    pub(super) fn new(points: Vec<Vec3>, tolerance: f32) -> Self {
        Self { points, passed: 1, tolerance }
    }

    /// The corners that lie ahead. The last is the end.
    pub fn corners(&self) -> &[Vec3] {
        &self.points[self.passed..]
    }

    /// The length of the whole way, from where it started.
    pub fn length(&self) -> f32 {
        self.points.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
    }

    /// The level direction in which a walker at `position` goes on, of length 1, or zero once it has
    /// arrived. The corners that it has reached are dropped.
    pub fn heading(&mut self, position: Vec3) -> Vec3 {
        while let Some(&corner) = self.corners().first() {
            let ahead = (corner - position).xz();
            let stretch = (corner - self.points[self.passed - 1]).xz();
            // A fast walker can step over a corner without ever being near it.
            if ahead.length() > self.tolerance && ahead.dot(stretch) > 0.0 {
                return (corner - position).with_y(0.0).normalize();
            }
            self.passed += 1;
        }
        Vec3::ZERO
    }
}
