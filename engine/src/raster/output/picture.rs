//! A picture of the renderer's own, for a view that cannot be drawn straight to where it is shown.

use glam::UVec2;

use super::target::{Plane, Target};

#[derive(Clone, Default)]
pub struct Picture {
    pub size: UVec2,
    /// By [`Plane`]. One that is not wanted is empty.
    pub planes: [Vec<u32>; Plane::ALL.len()],
}

impl Picture {
    /// Makes room for the planes that are `wanted`, and lends them out to be drawn.
    pub fn target(&mut self, size: UVec2, wanted: impl Fn(Plane) -> bool) -> Target<'_> {
        let count = size.element_product() as usize;
        let mut kinds = Plane::ALL.into_iter();
        self.size = size;
        // Views of several sizes take turns, so a plane never shrinks.
        let planes = self.planes.each_mut().map(|words| {
            let count = if kinds.next().is_some_and(&wanted) { count } else { 0 };
            words.resize(words.len().max(count), 0);
            &mut words[..count]
        });
        Target { size, stride: size.x as usize, planes }
    }

    /// A plane that the last target had.
    #[inline]
    pub fn plane(&self, plane: Plane) -> &[u32] {
        let words = &self.planes[plane as usize];
        &words[..words.len().min(self.size.element_product() as usize)]
    }
}
