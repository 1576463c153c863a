//! The pixels in which one triangle would be seen, for surfaces that cannot simply write depth.

use super::large::Part;
use super::samples::{STRIDE, Samples, Spot};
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
            |at, covered| {
                let (showing, hidden) =
                    (samples.would_show(at, &covered), floats(simd, f32::NEG_INFINITY));
                let (mut any, mut spots, mut at_spots) = (showing[0], ints(simd, 0), hidden);
                for plane in (0..N).rev() {
                    let run = Spot::new((at % STRIDE) as i32, (at / STRIDE) as i32, plane as i32)
                        .run(ints(simd, part.id));
                    any |= showing[plane];
                    (spots, at_spots) = (
                        showing[plane].select(run.0, spots),
                        showing[plane].select(covered[plane].1, at_spots),
                    );
                }
                let room = self.count..self.count + LANES;
                spots.compress(any).store_slice(&mut self.spots[room.clone()]);
                at_spots.compress(any).store_slice(&mut self.at_spots[room.clone()]);
                for plane in 0..N {
                    let closeness = showing[plane].select(covered[plane].1, hidden);
                    closeness.compress(any).store_slice(&mut self.closeness[plane][room.clone()]);
                }
                self.count += count_true(any);
            },
        );
    }
}
