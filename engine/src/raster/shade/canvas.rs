//! The colours of a tile's samples. Like a GPU's sRGB target it keeps eight bits a channel, and
//! mixes in linear light.

use super::srgb;
use crate::raster::grid::{FOUR_SAMPLES, TILE};
use crate::raster::visibility::samples::{BACKGROUND, PLANE, STRIDE, Samples};
use crate::simd::*;

/// In the palette, a triangle that won no sample.
const UNSEEN: i32 = 0;
/// In the palette, a triangle that won a sample and has no single colour.
const SEEN: i32 = -1;

/// A place in the margin, for lanes that have nothing to write.
pub(super) const NOWHERE: i32 = TILE;

#[derive(Default)]
pub(super) struct Canvas {
    /// `0x00RRGGBB`: a plane for each sample, laid out like [`Samples`], and then the palette, which
    /// has an entry for each ID.
    pub colors: Vec<i32>,
    palette: usize,
    background: i32,
}

impl Canvas {
    #[inline(always)]
    pub fn reset(&mut self, samples: &Samples, ids: i32, background: u32) {
        (self.palette, self.background) = (samples.planes * PLANE, background as i32);
        self.colors.resize(self.palette, 0);
        self.colors.resize(self.palette + ids as usize, UNSEEN);
    }

    /// Notes in the palette which triangles won a sample.
    #[inline(always)]
    pub fn mark_seen<S: Simd>(&mut self, simd: S, samples: &Samples) {
        let palette = &mut self.colors[self.palette..];
        samples.for_each_distinct(
            simd,
            #[inline(always)]
            |_, ids| {
                palette[ids[0] as u32 as usize] = SEEN;
                if !is_uniform(ids) {
                    ids.to_array().into_iter().for_each(|id| palette[id as u32 as usize] = SEEN);
                }
            },
        );
    }

    /// Which triangles of a pack won a sample.
    #[inline(always)]
    pub fn seen_lanes<S: Simd>(&self, simd: S, pack: usize) -> Mask<S> {
        load_ints(simd, &self.colors, self.palette + pack * LANES).simd_eq(SEEN)
    }

    /// Where the colours of a pack's triangles go.
    #[inline(always)]
    pub fn palette_places<S: Simd>(&self, simd: S, pack: usize) -> I32s<S> {
        lane_numbers(simd) + (self.palette + pack * LANES) as i32
    }

    #[inline(always)]
    pub fn put<S: Simd>(&mut self, places: I32s<S>, colors: I32s<S>) {
        if is_uniform(places - lane_numbers(places.simd)) {
            colors.store_slice(&mut self.colors[places[0] as usize..][..LANES]);
        } else {
            let all = &mut self.colors[..];
            (0..LANES).for_each(|lane| all[places[lane] as u32 as usize] = colors[lane]);
        }
    }

    /// Colours the samples that had no fragment of their own: from the palette, or from an earlier
    /// sample of the same pixel and triangle.
    #[inline(never)]
    #[simd]
    pub fn fill_in<S: Simd>(&mut self, simd: S, samples: &Samples) {
        let (colors, palette) = self.colors.split_at_mut(self.palette);
        palette[BACKGROUND as usize] = self.background;
        for at in samples.strips() {
            let first_ids = load_ints(simd, &samples.ids, at);
            let first = from_palette(palette, first_ids, load_ints(simd, colors, at));
            first.store_slice(&mut colors[at..at + LANES]);
            for plane in 1..samples.planes {
                let (ids, mut color) = (load_ints(simd, &samples.ids, plane * PLANE + at), first);
                if !ids.simd_eq(first_ids).all_true() {
                    color = from_palette(palette, ids, load_ints(simd, colors, plane * PLANE + at));
                    for earlier in (0..plane).map(|earlier| earlier * PLANE + at) {
                        color = ids
                            .simd_eq(load_ints(simd, &samples.ids, earlier))
                            .select(load_ints(simd, colors, earlier), color);
                    }
                }
                color.store_slice(&mut colors[plane * PLANE + at..][..LANES]);
            }
        }
    }

    /// Mixes `color` into what is at `places`, no two of which are the same sample.
    #[inline(always)]
    pub fn mix<S: Simd>(&mut self, places: I32s<S>, color: Vec3s<S>, alpha: F32s<S>) {
        let behind = srgb::decode(look_up(&self.colors, places));
        self.put(places, srgb::encode(behind.lerp(color, alpha)));
    }

    /// Leaves the mean of each pixel's samples in the first plane.
    #[inline(never)]
    #[simd]
    pub fn resolve<S: Simd>(&mut self, simd: S, samples: &Samples) {
        if samples.planes == 1 {
            return;
        }
        // Only pixels on an edge need the arithmetic, so they are collected to fill the lanes.
        let (mut edges, mut count) = ([NOWHERE; STRIDE + 2 * LANES], 0);
        for at in samples.strips() {
            let [a, b, c, d] =
                each!(plane in 4 => load_ints(simd, &self.colors, plane * PLANE + at));
            let mixed = ((a ^ b) | (a ^ c) | (a ^ d)).simd_gt(0);
            (lane_numbers(simd) + at as i32)
                .compress(mixed)
                .store_slice(&mut edges[count..count + LANES]);
            count += count_true(mixed);
            if count >= STRIDE {
                while count >= LANES {
                    count -= LANES;
                    self.average(load_ints(simd, &edges, count));
                }
            }
        }
        edges[count..].fill(NOWHERE);
        for start in (0..count).step_by(LANES) {
            self.average(load_ints(simd, &edges, start));
        }
    }

    #[inline(always)]
    fn average<S: Simd>(&mut self, places: I32s<S>) {
        let [a, b, c, d] =
            each!(plane in 4 => srgb::decode(look_up(&self.colors[plane * PLANE..], places)));
        self.put(
            places,
            srgb::encode((a + b + c + d) * floats(places.simd, 1.0 / FOUR_SAMPLES.len() as f32)),
        );
    }
}

/// The palette's colour for each ID that has one, and `own` for the rest.
#[inline(always)]
fn from_palette<S: Simd>(palette: &[i32], ids: I32s<S>, own: I32s<S>) -> I32s<S> {
    let colors = if is_uniform(ids) {
        ints(ids.simd, palette[ids[0] as usize])
    } else {
        look_up(palette, ids)
    };
    colors.simd_eq(SEEN).select(own, colors)
}
