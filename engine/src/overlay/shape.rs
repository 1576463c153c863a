//! Smooth shapes, from the signed distance to a rounded box. A circle is a box that is all corners, and a
//! line is a long thin one.

use std::ops::Range;

use glam::{Vec2, Vec4};

use super::canvas::{Canvas, FAR, Paint, Rect, Wash, blend, saturate};
use crate::color::{Color, Srgb};

/// A box with round corners, in the frame's pixels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub center: Vec2,
    pub half_size: Vec2,
    pub radius: f32,
    /// Where its own X axis points, of length 1.
    pub across: Vec2,
}

/// A band along the inside of a shape's edge, or round the letters of a text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outline {
    pub width: f32,
    pub color: Color,
}

impl Shape {
    /// A point in the box's own axes, from its centre.
    pub fn to_own(self, point: Vec2) -> Vec2 {
        let offset = point - self.center;
        Vec2::new(offset.dot(self.across), self.across.perp_dot(offset))
    }

    /// From the edge to a point. It is negative inside.
    pub fn distance(self, point: Vec2) -> f32 {
        let radius = self.radius.max(0.0).min(self.half_size.min_element());
        let beyond = self.to_own(point).abs() - (self.half_size - radius);
        beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0) - radius
    }

    /// The pixels that it may touch, unless it has no place or no size.
    pub fn bounds(self) -> Option<Rect> {
        let reach =
            self.across.abs() * self.half_size.x + self.across.perp().abs() * self.half_size.y;
        let is_sound = (self.center + reach).is_finite() && self.half_size.cmpgt(Vec2::ZERO).all();
        let corner = (self.center - reach).floor().clamp(-FAR, FAR).as_ivec2();
        let end = (self.center + reach).ceil().clamp(-FAR, FAR).as_ivec2();
        is_sound.then_some(Rect { corner, size: end - corner })
    }

    /// Visits the pixels that the shape touches, in runs, with the centre and the distance of the first.
    /// Within `rim` of the edge, a run is one pixel.
    ///
    /// A distance also says how far the edge cannot be, so a row is crossed in a few long strides.
    pub fn scan(
        self,
        canvas: &mut Canvas<'_>,
        rim: f32,
        mut visit: impl FnMut(&mut [u32], Vec2, f32),
    ) {
        let Some(bounds) = self.bounds() else { return };
        // Between its left and right ends, an upright box is the same all along a row.
        let ends = self.radius.min(self.half_size.min_element()).max(rim + 0.5);
        let middle = if self.across == Vec2::X { self.half_size.x - ends } else { 0.0 };
        for (first, row) in canvas.rows(bounds) {
            let start = (bounds.corner + first).as_vec2() + 0.5;
            let Range { start: mut x, end } = self.span(start, row.len());
            while x < end {
                let point = start + Vec2::X * x as f32;
                let distance = self.distance(point);
                let to_edge = if distance < 0.0 { -distance - rim } else { distance } - 0.5;
                let aside = point.x - self.center.x;
                let stride = if aside.abs() < middle { middle - aside } else { to_edge };
                let length = (usize::from(stride as u16) + 1).min(end - x);
                if distance < 0.5 {
                    visit(&mut row[x..x + length], point, distance);
                }
                x += length;
            }
        }
    }

    /// Those of `count` pixels from `start` to the right that may touch the box.
    fn span(self, start: Vec2, count: usize) -> Range<usize> {
        let own = self.to_own(start);
        let step = Vec2::new(self.across.x, -self.across.y);
        let reach = self.half_size + 1.0;
        let [a, b] = [(-reach - own) / step, (reach - own) / step];
        let enters = a.x.min(b.x).max(a.y.min(b.y));
        let leaves = a.x.max(b.x).min(a.y.max(b.y));
        enters as usize..((leaves + 1.0) as usize).min(count)
    }

    pub fn fill(self, canvas: &mut Canvas<'_>, color: Color, outline: Option<Outline>) {
        let Some(bounds) = self.bounds() else { return };
        let width = outline.map_or(0.0, |outline| outline.width.max(0.0));
        let inner = Paint::new(color);
        let outer = outline.map_or(Vec4::ZERO, |it| Paint::new(it.color).premultiplied());
        let area = 4.0 * self.half_size.element_product();
        let wash = Wash::new(inner, canvas.clip(bounds).size.element_product().min(area as i32));
        self.scan(canvas, width, |pixels, _, distance| {
            let inside = coverage(distance + width);
            if inside == 1.0 {
                return wash.cover(pixels);
            }
            // One blend for both, so that nothing shows through where they meet.
            let color = inner.premultiplied() * inside + outer * (coverage(distance) - inside);
            pixels.iter_mut().for_each(|pixel| *pixel = blend(Srgb::tables(), *pixel, color));
        });
    }
}

/// How much of a pixel a shape covers, if its centre is this far outside.
pub(super) fn coverage(distance: f32) -> f32 {
    saturate(0.5 - distance)
}

#[cfg(test)]
mod tests {
    use glam::{IVec2, vec2};

    use super::super::canvas::sketch;
    use super::*;

    #[test]
    fn rounded_corners_are_soft_and_alike() {
        let shape = Shape {
            center: vec2(6.5, 4.5),
            half_size: vec2(5.5, 4.5),
            radius: 4.0,
            across: Vec2::X,
        };
        #[rustfmt::skip]
        assert_eq!(sketch(13, 9, |canvas| shape.fill(canvas, Color::WHITE, None)), [
            "..+++###+++..",
            ".++#######++.",
            ".+#########+.",
            ".+#########+.",
            ".###########.",
            ".+#########+.",
            ".+#########+.",
            ".++#######++.",
            "..+++###+++..",
        ]);
    }

    #[test]
    fn an_outline_lies_inside_the_edge() {
        let shape = Shape {
            center: vec2(4.0, 3.0),
            half_size: vec2(2.0, 3.0),
            radius: 0.0,
            across: Vec2::Y,
        };
        let outline = Some(Outline { width: 1.0, color: Color::WHITE });
        #[rustfmt::skip]
        assert_eq!(sketch(8, 6, |canvas| shape.fill(canvas, Color::WHITE.with_alpha(0.0), outline)), [
            "........",
            ".######.",
            ".#....#.",
            ".#....#.",
            ".######.",
            "........",
        ]);
    }

    #[test]
    fn long_strides_skip_no_pixel_of_an_edge() {
        let random = &mut fastrand::Rng::with_seed(1);
        for round in 0..400 {
            let mut point = || vec2(random.f32(), random.f32()) * 40.0;
            let across = if round % 2 == 0 { Vec2::X } else { (point() - 20.0).normalize() };
            let shape =
                Shape { center: point(), half_size: point() / 2.0, radius: point().x, across };
            let rim = point().x / 8.0;
            let mut pixels = vec![0; 40 * 40];
            let seen =
                |distance: f32| (100.0 * (coverage(distance) + coverage(distance + rim))) as u32;
            shape.scan(&mut Canvas::new(40, 40, &mut pixels), rim, |run, _, it| run.fill(seen(it)));
            let bounds = shape.bounds().unwrap();
            for (index, pixel) in (0..).zip(pixels) {
                let at = IVec2::new(index % 40, index / 40);
                if bounds.contains(at.as_vec2()) {
                    assert!(
                        pixel.abs_diff(seen(shape.distance(at.as_vec2() + 0.5))) <= 1,
                        "{shape:?}"
                    );
                }
            }
        }
    }
}
