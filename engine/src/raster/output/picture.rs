//! A picture of the renderer's own, for a view that cannot be drawn straight to where it is shown.

use glam::UVec2;

use super::target::{Plane, Target};
use crate::color::Srgb;
use crate::simd::LANES;

/// The words after a plane's last, so that any span can be read whole.
const SLACK: usize = LANES;

#[derive(Clone, Default)]
pub struct Picture {
    pub size: UVec2,
    /// By [`Plane`].
    pub planes: [Vec<u32>; Plane::ALL.len()],
}

impl Picture {
    /// Makes room for the planes that are `wanted`, and lends them out to be drawn.
    pub fn target(&mut self, size: UVec2, wanted: impl Fn(Plane) -> bool) -> Target<'_> {
        let count = size.element_product() as usize;
        let mut kinds = Plane::ALL.into_iter();
        self.size = size;
        // The render scale can change from frame to frame, so a plane never shrinks.
        let planes = self.planes.each_mut().map(|words| {
            let count = if kinds.next().is_some_and(&wanted) { count } else { 0 };
            words.resize(words.len().max(count + SLACK), 0);
            &mut words[..count]
        });
        Target { size, stride: size.x as usize, planes }
    }

    /// The sRGB red, green and blue of each pixel, and its alpha, which they are not multiplied by.
    pub fn rgba(&self, has_alpha: bool) -> impl ExactSizeIterator<Item = [u8; 4]> {
        let alphas = self.plane(Plane::Alpha);
        let srgb = Srgb::tables();
        self.plane(Plane::Color).iter().enumerate().map(move |(index, pixel)| {
            let alpha = if has_alpha { alphas[index] as u8 } else { u8::MAX };
            let [_, red, green, blue] = pixel.to_be_bytes().map(|level| match alpha {
                0 | u8::MAX => level,
                _ => srgb.encode(srgb.decode(level) * 255.0 / f32::from(alpha)),
            });
            [red, green, blue, alpha]
        })
    }

    /// One row of a plane that the last target had. Its last span may run on into other words.
    #[inline(always)]
    pub fn spans(&self, plane: Plane, y: usize) -> &[[i32; LANES]] {
        let width = self.size.x as usize;
        let words = &self.planes[plane as usize][y * width..][..width.next_multiple_of(LANES)];
        bytemuck::cast_slice(words)
    }

    /// A plane that the last target had.
    #[inline]
    pub fn plane(&self, plane: Plane) -> &[u32] {
        let words = &self.planes[plane as usize];
        &words[..words.len().min(self.size.element_product() as usize)]
    }
}
