//! The pixels in which one triangle would be seen, for surfaces that cannot simply write depth.

use super::large::Part;
use super::samples::{PLANE, STRIDE, Samples, Spot, Spots};
use super::triangle::ROWS;
use crate::raster::grid::{FOUR_SAMPLES, TILE};
use crate::simd::*;

const ROOM: usize = (TILE * TILE) as usize + LANES;

pub(in crate::raster) struct Covered {
    pub count: usize,
    /// For each pixel, the first of its samples that shows the triangle.
    pub spots: Vec<i32>,
    /// The triangle's closeness there.
    pub at_spots: Vec<f32>,
    /// Its closeness at each sample of each pixel: minus infinity where it does not show.
    pub closeness: [Vec<f32>; FOUR_SAMPLES.len()],
}

impl Default for Covered {
    fn default() -> Self {
        Self {
            count: 0,
            spots: vec![0; ROOM],
            at_spots: vec![0.0; ROOM],
            closeness: FOUR_SAMPLES.map(|_| vec![0.0; ROOM]),
        }
    }
}

impl Covered {
    /// Adds the `chosen` ones of eight spots. There is room for a tile's pixels.
    #[inline(always)]
    pub fn push_spots<S: Simd>(&mut self, spots: Spots<S>, closeness: F32s<S>, chosen: Mask<S>) {
        let squeeze = Squeeze::new(closeness.simd, chosen);
        squeeze.ints(spots.0, &mut self.spots, self.count);
        squeeze.floats(closeness, &mut self.at_spots, self.count);
        self.count += squeeze.count;
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.count + LANES > ROOM
    }

    #[inline(always)]
    pub fn find<S: Simd>(&mut self, simd: S, part: &Part, samples: &Samples) {
        match samples.planes {
            1 => self.find_samples::<S, 1>(simd, part, samples),
            _ => self.find_samples::<S, 4>(simd, part, samples),
        }
    }

    #[inline(never)]
    #[simd]
    fn find_samples<S: Simd, const N: usize>(&mut self, simd: S, part: &Part, samples: &Samples) {
        self.count = 0;
        part.triangle.walk::<S, N>(
            simd,
            #[inline(always)]
            |block| {
                let mut rows = [[floats(simd, 0.0); N]; ROWS];
                for sample in 0..N {
                    for (row, closeness) in rows.iter_mut().zip(block.closeness(sample)) {
                        row[sample] = closeness;
                    }
                }
                for (row, closeness) in rows.iter().enumerate() {
                    self.push(block.place + row * STRIDE, closeness, part.id, samples);
                }
            },
        );
    }

    /// Adds those of the eight pixels from `at` where the triangle is in front at some sample.
    #[inline(always)]
    fn push<S: Simd, const N: usize>(
        &mut self,
        at: usize,
        closeness: &[F32s<S>; N],
        id: i32,
        samples: &Samples,
    ) {
        let simd = closeness[0].simd;
        let (mut any, mut spots) = (Mask::splat(simd, false), ints(simd, 0));
        let mut showing = [floats(simd, f32::NEG_INFINITY); N];
        let mut at_spots = showing[0];
        for plane in (0..N).rev() {
            let in_front =
                closeness[plane].simd_ge(load_floats(simd, &samples.closeness, plane * PLANE + at));
            let run = Spot::new((at % STRIDE) as i32, (at / STRIDE) as i32, plane as i32)
                .run(ints(simd, id));
            any |= in_front;
            spots = in_front.select(run.0, spots);
            at_spots = in_front.select(closeness[plane], at_spots);
            showing[plane] = in_front.select(closeness[plane], showing[plane]);
        }
        for (list, showing) in self.closeness.iter_mut().zip(showing) {
            Squeeze::new(simd, any).floats(showing, list, self.count);
        }
        self.push_spots(Spots(spots), at_spots, any);
    }
}
