//! Debug lines in the world, drawn by a digital differential analyser (DDA) with a depth test.

use std::f32::consts::TAU;

use glam::{DVec3, Mat4, UVec2, Vec3};

use super::canvas::{Canvas, Paint};
use super::depths::{Depths, is_behind};
use crate::color::Color;
use crate::geometry::Aabb;
use crate::scene::Transform;
use crate::scene::projector::Projector;
use crate::scene::views::CameraView;
use crate::stamp::Fingerprint;

/// Straight segments in a circle.
const CIRCLE_SEGMENTS: u8 = 32;

/// Draws lines in the world for the next frame, to show what a game is thinking. Solid things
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
    lines: Vec<Line>,
    /// `None` is one pixel.
    width: Option<f32>,
}

#[derive(Debug)]
struct Line {
    ends: [Vec3; 2],
    paint: Paint,
    width: f32,
}

impl Gizmos {
    /// Sets the width of all later lines in pixels, in later frames too. It starts at 1, which is the least.
    pub fn set_width(&mut self, pixels: f32) {
        self.width = Some(pixels.max(1.0));
    }

    /// A straight line.
    pub fn line(&mut self, from: Vec3, to: Vec3, color: Color) {
        self.add([from, to], Paint::new(color));
    }

    fn add(&mut self, ends: [Vec3; 2], paint: Paint) {
        self.lines.push(Line { ends, paint, width: self.width.unwrap_or(1.0) });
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
            starts.for_each(|bits| self.add([corner(bits), corner(bits | axis)], paint));
        }
    }

    /// The edges of a box that follows the world's axes.
    pub fn aabb(&mut self, bounds: Aabb, color: Color) {
        self.cuboid(Transform::from_position(bounds.center()).with_scale(bounds.size()), color);
    }

    /// A circle that faces along `normal`, so that one with `Vec3::Y` lies on the ground.
    pub fn circle(&mut self, center: Vec3, normal: Vec3, radius: f32, color: Color) {
        let (u, v) = normal.normalize_or(Vec3::Y).any_orthonormal_pair();
        self.ring(center, [u, v], radius, Paint::new(color));
    }

    /// Three circles around a point.
    pub fn sphere(&mut self, center: Vec3, radius: f32, color: Color) {
        for axes in [[Vec3::X, Vec3::Y], [Vec3::Y, Vec3::Z], [Vec3::Z, Vec3::X]] {
            self.ring(center, axes, radius, Paint::new(color));
        }
    }

    fn ring(&mut self, center: Vec3, [u, v]: [Vec3; 2], radius: f32, paint: Paint) {
        let point = |segment: u8| {
            let (sin, cos) = libm::sincosf(TAU * f32::from(segment) / f32::from(CIRCLE_SEGMENTS));
            center + (u * cos + v * sin) * radius
        };
        (0..CIRCLE_SEGMENTS).for_each(|at| self.add([point(at), point(at + 1)], paint));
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

    /// Adds all that its lines are drawn from.
    pub(crate) fn add_to(&self, print: &mut Fingerprint) {
        for Line { ends: [from, to], paint, width } in &self.lines {
            print
                .floats(from.as_ref())
                .floats(to.as_ref())
                .floats(paint.color.as_ref())
                .add(width.to_bits());
        }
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
            let picture = Picture { view, above, projector: &projector, depths };
            for line in &self.lines {
                if let Some(ends) = clip(line.ends.map(|end| projector.to_eye(end)), &projector) {
                    draw_line(canvas, &picture, ends, line);
                }
            }
        }
    }

    pub(crate) fn clear(&mut self) {
        self.lines.clear();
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

/// One camera's part of the frame.
struct Picture<'a> {
    view: &'a CameraView,
    /// The views that lie over it.
    above: &'a [CameraView],
    projector: &'a Projector,
    depths: &'a Depths<'a>,
}

/// Paints a span in each column that the line crosses, or in each row if it is steep. `ends` are in eye
/// space. The depth is tested at the line's middle, so that a wide one on the ground shows whole.
fn draw_line(canvas: &mut Canvas<'_>, picture: &Picture<'_>, ends: [DVec3; 2], line: &Line) {
    let &Picture { view, above, projector, depths } = picture;
    let [a, b] = ends.map(|end| projector.project(end) - view.corner.as_dvec2());
    let (size, first) =
        (view.size.as_dvec2(), (view.corner.y * canvas.width + view.corner.x) as usize);
    let strides = [1, canvas.width as usize];
    let (along, across) = if (b - a).x.abs() >= (b - a).y.abs() { (0, 1) } else { (1, 0) };
    let first_center_from = |at: f64| (at - 0.5).ceil().clamp(0.0, size[along]) as usize;
    let [weight_a, weight_b] = ends.map(|end| 1.0 / projector.spread(end.z));
    // A slanting line needs longer spans to be as wide.
    let slant = if line.width > 1.0 { (b - a).length() / (b - a)[along].abs() } else { 1.0 };
    let span = (f64::from(line.width) * slant).round().min(2.0 * size[across]);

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
        if is_behind(depth, before.max(after)) {
            continue;
        }
        let start = (side - (span - 1.0) / 2.0).floor();
        for side in start.max(0.0) as u32..(start + span).min(size[across]) as u32 {
            let at = index(side.into());
            let pixel = UVec2::new(at as u32 % canvas.width, at as u32 / canvas.width);
            if !above.iter().any(|it| it.contains(pixel.as_vec2())) {
                canvas.pixels[at] = line.paint.over(canvas.pixels[at], 1.0);
            }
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
    fn a_wide_line_spreads_to_both_sides_and_a_circle_faces_along_its_normal() {
        let picture = drawn(Camera::orthographic(6.0), |gizmos| {
            gizmos.circle(vec3(2.0, -2.5, -4.0), Vec3::Y, 1.0, Color::WHITE);
            gizmos.set_width(3.0);
            gizmos.line(vec3(-3.0, 1.5, -6.0), vec3(3.0, 1.5, -6.0), Color::WHITE);
        });
        #[rustfmt::skip]
        assert_eq!(picture, [
            ".###....",
            ".###....",
            ".###....",
            "........",
            "........",
            ".....##.",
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
