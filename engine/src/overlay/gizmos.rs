//! Debug lines in the world, drawn by a digital differential analyser (DDA) with a depth test.

use std::f32::consts::TAU;

use glam::{DVec3, Mat4, UVec2, Vec3};

use super::canvas::{Canvas, Paint};
use crate::color::Color;
use crate::geometry::Aabb;
use crate::scene::Transform;
use crate::scene::projector::Projector;
use crate::scene::views::CameraView;

/// Straight segments in a circle.
const CIRCLE_SEGMENTS: u8 = 32;
/// How far behind a surface a line still shows, as a share of its depth: enough for rounding.
const DEPTH_BIAS: f64 = 1e-3;

/// Draws thin lines in the world for the next frame, to show what a game is thinking. Solid things
/// in front of a line hide it.
///
/// ```
/// # use cubelet::prelude::*;
/// # let (mut gizmos, guard) = (Gizmos::default(), Transform::IDENTITY);
/// gizmos.axes(guard);
/// gizmos.line(guard.position, guard.position + guard.forward() * 8.0, Color::hex(0xffff00));
/// ```
#[derive(Debug, Default)]
pub struct Gizmos {
    lines: Vec<([Vec3; 2], Paint)>,
}

impl Gizmos {
    /// A straight line, one pixel wide.
    pub fn line(&mut self, from: Vec3, to: Vec3, color: Color) {
        self.lines.push(([from, to], Paint::new(color)));
    }

    /// The edges of a cube of side 1, placed by a [`Transform`] or a matrix.
    pub fn cuboid(&mut self, place: impl Into<Mat4>, color: Color) {
        let (place, paint) = (place.into(), Paint::new(color));
        let corner = |bits: u8| {
            let sides = [1, 2, 4].map(|axis| if bits & axis == 0 { -0.5 } else { 0.5 });
            place.transform_point3(sides.into())
        };
        for axis in [1, 2, 4] {
            let starts = (0..8).filter(|bits| bits & axis == 0);
            self.lines.extend(starts.map(|bits| ([corner(bits), corner(bits | axis)], paint)));
        }
    }

    /// The edges of a box that follows the world's axes.
    pub fn aabb(&mut self, bounds: Aabb, color: Color) {
        self.cuboid(Transform::from_position(bounds.center()).with_scale(bounds.size()), color);
    }

    /// Three circles around a point.
    pub fn sphere(&mut self, center: Vec3, radius: f32, color: Color) {
        let paint = Paint::new(color);
        for (u, v) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)] {
            let point = |segment: u8| {
                let (sin, cos) =
                    libm::sincosf(TAU * f32::from(segment) / f32::from(CIRCLE_SEGMENTS));
                center + (u * cos + v * sin) * radius
            };
            self.lines.extend((0..CIRCLE_SEGMENTS).map(|at| ([point(at), point(at + 1)], paint)));
        }
    }

    /// The own X, Y and Z of a [`Transform`] or a matrix, in red, green and blue.
    pub fn axes(&mut self, place: impl Into<Mat4>) {
        let place = place.into();
        for axis in Vec3::AXES {
            let color = Color::rgb(axis.x, axis.y, axis.z);
            self.line(place.w_axis.truncate(), place.transform_point3(axis), color);
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub(crate) fn draw(
        &self,
        canvas: &mut Canvas<'_>,
        depths: &Depths<'_>,
        mut views: &[CameraView],
    ) {
        while let [view, above @ ..] = views {
            views = above;
            let Some(projector) = Projector::new(view) else { continue };
            for (ends, paint) in &self.lines {
                if let Some(ends) = clip(ends.map(|end| projector.to_eye(end)), &projector) {
                    draw_line((canvas, depths), (view, above), &projector, ends, paint);
                }
            }
        }
    }

    pub(crate) fn clear(&mut self) {
        self.lines.clear();
    }
}

/// The view depths that lines are tested against.
pub(crate) struct Depths<'a> {
    /// One for each of the canvas's pixels.
    pub values: &'a [f32],
    /// How many pixels from a pixel's centre its depth may have been taken, as happens with several samples
    /// and with a render scale.
    pub error: usize,
}

impl Depths<'_> {
    /// The farthest that the surface can be at a pixel's centre, judged by its slope there.
    fn farthest(&self, index: usize, width: u32) -> f32 {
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

/// The part of a line of eye space that is between the near and far planes.
fn clip([a, b]: [DVec3; 2], projector: &Projector) -> Option<[DVec3; 2]> {
    let (near, far) = (f64::from(projector.camera.near), f64::from(projector.camera.far));
    let is_inside = (a + b).is_finite() && a.z.max(b.z) >= near && a.z.min(b.z) <= far;
    is_inside.then(|| {
        [a, b].map(|end| match end.z.max(near).min(far) {
            depth if depth == end.z => end,
            depth => a.lerp(b, (depth - a.z) / (b.z - a.z)).with_z(depth),
        })
    })
}

/// Paints one pixel in each column that the line crosses, or in each row if it is steep.
fn draw_line(
    (canvas, depths): (&mut Canvas<'_>, &Depths<'_>),
    (view, above): (&CameraView, &[CameraView]),
    projector: &Projector,
    ends: [DVec3; 2],
    paint: &Paint,
) {
    let [a, b] = ends.map(|end| projector.project(end) - view.corner.as_dvec2());
    let (size, first) =
        (view.size.as_dvec2(), (view.corner.y * canvas.width + view.corner.x) as usize);
    let strides = [1, canvas.width as usize];
    let (along, across) = if (b - a).x.abs() >= (b - a).y.abs() { (0, 1) } else { (1, 0) };
    let first_center_from = |at: f64| (at - 0.5).ceil().clamp(0.0, size[along]) as usize;
    let [weight_a, weight_b] = ends.map(|end| 1.0 / projector.spread(end.z));

    for step in first_center_from(a[along].min(b[along]))..first_center_from(a[along].max(b[along]))
    {
        let share = (step as f64 + 0.5 - a[along]) / (b[along] - a[along]);
        let side = a[across] + (b[across] - a[across]) * share;
        if !(0.0..size[across]).contains(&side) {
            continue;
        }
        let (from_a, from_b) = (weight_a * (1.0 - share), weight_b * share);
        let depth = (ends[0].z * from_a + ends[1].z * from_b) / (from_a + from_b);
        let index = |side: f64| {
            first + step * strides[along] + side.min(size[across] - 1.0) as usize * strides[across]
        };
        // The line passes between two pixel centres. On a surface, its depth is between theirs.
        let [before, after] =
            [side - 0.5, side + 0.5].map(|side| depths.farthest(index(side), canvas.width));
        let surface = before.max(after);
        let (at, width) = (index(side) as u32, canvas.width);
        let is_covered =
            above.iter().any(|it| it.contains(UVec2::new(at % width, at / width).as_vec2()));
        if depth - depth.abs() * DEPTH_BIAS <= surface.into() && !is_covered {
            let pixel = &mut canvas.pixels[index(side)];
            *pixel = paint.over(*pixel, 1.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::super::canvas::sketch;
    use super::*;
    use crate::scene::Camera;

    /// 8 by 6 pixels, with a wall at view depth 5 in the right half.
    fn drawn(camera: Camera, add: impl FnOnce(&mut Gizmos)) -> Vec<String> {
        let (mut world, mut gizmos) = (hecs::World::new(), Gizmos::default());
        let camera = world.spawn((Transform::IDENTITY, camera));
        let view = CameraView::of(&world, camera, UVec2::new(8, 6));
        add(&mut gizmos);
        let depths = Vec::from_iter((0..48).map(|at| if at % 8 < 4 { f32::INFINITY } else { 5.0 }));
        sketch(8, 6, |canvas| {
            gizmos.draw(canvas, &Depths { values: &depths, error: 1 }, view.as_slice())
        })
    }

    #[test]
    fn a_wall_hides_lines_behind_it_but_not_on_it() {
        let picture = drawn(Camera::orthographic(6.0), |gizmos| {
            for (y, z) in [(2.5, -4.0), (0.5, -5.0), (-1.5, -6.0)] {
                gizmos.line(vec3(-1e6, y, z), vec3(3.0, y, z), Color::WHITE);
            }
        });
        #[rustfmt::skip]
        assert_eq!(picture, [
            "#######.",
            "........",
            "#######.",
            "........",
            "####....",
            "........",
        ]);
    }

    #[test]
    fn a_line_from_behind_the_camera_is_cut_and_keeps_its_perspective() {
        let picture = drawn(Camera::perspective(TAU / 4.0), |gizmos| {
            for x in [-3.0, 3.0] {
                gizmos.line(vec3(x, 0.01, 50.0), vec3(x, 0.01, -900.0), Color::WHITE);
            }
        });
        // The columns right of the centre see the line at depths 18, 6, 3.6 and 2.6.
        assert_eq!(picture[2], "####..##");
        assert_eq!(picture.concat().matches('#').count(), 6);
    }

    #[test]
    fn lines_with_no_place_draw_nothing() {
        let picture = drawn(Camera::default(), |gizmos| {
            for bad in [f32::NAN, f32::INFINITY] {
                gizmos.line(vec3(bad, 0.0, -2.0), Vec3::NEG_Z, Color::WHITE);
                gizmos.sphere(Vec3::NEG_Z, bad, Color::WHITE);
                gizmos.cuboid(Transform::at(0.0, bad, -3.0), Color::WHITE);
            }
            gizmos.line(Vec3::NEG_Z, Vec3::NEG_Z, Color::WHITE);
            gizmos.line(Vec3::Z, Vec3::ONE, Color::WHITE);
        });
        assert_eq!(picture.concat(), ".".repeat(48));
    }
}
