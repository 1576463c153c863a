//! A wide blur, as a pyramid that is filtered down and then back up: Jimenez, "Next Generation Post
//! Processing in Call of Duty: Advanced Warfare" (2014).

use glam::{IVec2, Vec4};

use crate::workers::Workers;

/// Rows in one job.
const BAND: usize = 16;

/// A picture. Past its edges, it goes on as it ended.
#[derive(Default)]
pub struct Level {
    pub size: IVec2,
    pub texels: Vec<Vec4>,
}

#[derive(Default)]
pub struct Pyramid {
    /// Each is half the size of the last. There may be more than are in use.
    levels: Vec<Level>,
    /// The number of the smallest in use.
    top: usize,
}

impl Pyramid {
    /// Makes room for a picture of this size, and lends it out to be filled in.
    pub fn start(&mut self, size: IVec2) -> &mut Level {
        // The widest blur reaches over about a third of the picture, whatever its size.
        self.top = (size.min_element() / 4).max(1).ilog2().max(2) as usize;
        self.levels.resize_with(self.levels.len().max(self.top + 1), Level::default);
        for (number, level) in self.levels[..=self.top].iter_mut().enumerate() {
            level.size = (size + ((1 << number) - 1)) >> number as u32;
            level.texels.resize(level.size.element_product() as usize, Vec4::ZERO);
        }
        &mut self.levels[0]
    }

    pub fn blur(&mut self, workers: &Workers) {
        for number in 0..self.top {
            let [finer, coarser] =
                self.levels.get_disjoint_mut([number, number + 1]).expect("both are in use");
            coarser.for_each_row(workers, |y, row| finer.downsample(y, row));
        }
        for number in (0..self.top).rev() {
            let [finer, coarser] =
                self.levels.get_disjoint_mut([number, number + 1]).expect("both are in use");
            // Each level but the first, which is barely blurred, weighs the same in the end.
            let own_weight = if number == 0 { 0.0 } else { 1.0 / (self.top - number + 1) as f32 };
            finer.for_each_row(workers, |y, row| coarser.upsample(y, row, own_weight));
        }
    }

    /// The picture, once it has been blurred.
    #[inline(always)]
    pub fn blurred(&self) -> &Level {
        &self.levels[0]
    }
}

impl Level {
    #[inline(always)]
    pub fn row(&self, y: i32) -> &[Vec4] {
        let width = self.size.x as usize;
        &self.texels[y.clamp(0, self.size.y - 1) as usize * width..][..width]
    }

    fn for_each_row(&mut self, workers: &Workers, work: impl Fn(i32, &mut [Vec4]) + Sync) {
        let width = self.size.x as usize;
        workers.for_each(self.texels.chunks_mut(BAND * width).enumerate(), |(band, texels)| {
            for (y, row) in (band * BAND..).zip(texels.chunks_mut(width)) {
                work(y as i32, row);
            }
        });
    }

    /// Fills in row `y` of the next coarser level, through a filter of 1, 3, 3, 1 along each axis.
    fn downsample(&self, y: i32, coarser: &mut [Vec4]) {
        let filter = |[a, b, c, d]: [Vec4; 4]| (a + d) + (b + c) * 3.0;
        let [a, b, c, d] = [-1, 0, 1, 2].map(|step| self.row(2 * y + step));
        let column = |x: usize| {
            let x = x.min(a.len() - 1);
            filter([a[x], b[x], c[x], d[x]])
        };
        let mut before = [column(0); 2];
        for (x, texel) in coarser.iter_mut().enumerate() {
            let after = [column(2 * x + 1), column(2 * x + 2)];
            *texel = filter([before[0], before[1], after[0], after[1]]) * (1.0 / 64.0);
            before = after;
        }
    }

    /// Mixes itself into row `y` of the next finer level, which keeps `own_weight`. The filter is 5, 10, 1
    /// along each axis, from the side that a texel is on.
    fn upsample(&self, y: i32, finer: &mut [Vec4], own_weight: f32) {
        let filter = |[near, middle, far]: [Vec4; 3]| (near + middle + middle) * 5.0 + far;
        let side = if y % 2 == 0 { -1 } else { 1 };
        let [near, middle, far] = [side, 0, -side].map(|step| self.row(y / 2 + step));
        let scale = (1.0 - own_weight) / 256.0;
        let column = |x: usize| {
            let x = x.min(middle.len() - 1);
            filter([near[x], middle[x], far[x]]) * scale
        };
        let mut left = column(0);
        let mut center = left;
        for (x, pair) in finer.chunks_mut(2).enumerate() {
            let right = column(x + 1);
            pair[0] = pair[0] * own_weight + filter([left, center, right]);
            if let Some(second) = pair.get_mut(1) {
                *second = *second * own_weight + filter([right, center, left]);
            }
            left = center;
            center = right;
        }
    }
}
