//! Damage: the parts of a window that differ from what it shows. A remote desktop sends only those.

use std::num::NonZero;

use softbuffer::Rect;

/// The side of the squares that are compared, in pixels.
const BLOCK: usize = 64;

#[derive(Default)]
pub(super) struct Damage {
    /// A copy of what the window shows, or nothing if that is not known.
    shown: Vec<u32>,
    /// For one row of blocks, which differ.
    blocks: Vec<bool>,
    rects: Vec<Rect>,
}

impl Damage {
    /// To be called when the window shows something that [`Damage::find`] has not seen, or changes its size.
    pub fn forget(&mut self) {
        self.shown.clear();
    }

    /// The rectangles in which the next picture differs from the last, if that is known.
    pub fn find(&mut self, pixels: &[u32], width: usize) -> Option<&[Rect]> {
        let Self { shown, blocks, rects } = self;
        if shown.len() != pixels.len() {
            pixels.clone_into(shown);
            return None;
        }
        rects.clear();
        let bands = pixels.chunks(BLOCK * width).zip(shown.chunks_mut(BLOCK * width));
        for (top, (band, shown)) in (0..).step_by(BLOCK).zip(bands) {
            blocks.clear();
            blocks.resize(width.div_ceil(BLOCK), false);
            for (row, shown) in
                band.chunks(width).zip(shown.chunks_mut(width)).filter(|(row, shown)| row != shown)
            {
                for ((run, shown), differs) in
                    row.chunks(BLOCK).zip(shown.chunks(BLOCK)).zip(&mut *blocks)
                {
                    *differs = *differs || run != shown;
                }
                shown.copy_from_slice(row);
            }
            let mut left = 0;
            for run in blocks.chunk_by(|a, b| a == b) {
                let right = width.min(left + run.len() * BLOCK);
                let size = NonZero::new((right - left) as u32)
                    .zip(NonZero::new((band.len() / width) as u32));
                if let Some((width, height)) = size.filter(|_| run[0]) {
                    rects.push(Rect { x: left as u32, y: top, width, height });
                }
                left = right;
            }
        }
        Some(rects)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_blocks_that_differ_are_damaged() {
        let mut damage = Damage::default();
        let mut find = |pixels: &[u32]| {
            let rects = damage.find(pixels, 200)?.iter();
            Some(Vec::from_iter(rects.map(|it| [it.x, it.y, it.width.get(), it.height.get()])))
        };
        let mut pixels = vec![0; 200 * 100];
        assert_eq!(find(&pixels), None);
        for [x, y] in [[63, 0], [64, 63], [199, 99]] {
            pixels[y * 200 + x] = 1;
        }
        assert_eq!(find(&pixels), Some(vec![[0, 0, 128, 64], [192, 64, 8, 36]]));
        assert_eq!(find(&pixels), Some(vec![]));
    }
}
