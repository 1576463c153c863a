//! The linear light at each sample of a tile, with a plane for each channel.
//!
//! With multisampling most spans show the same light at all four samples of each pixel. Those hold it in the
//! first sample's slots alone. The others are *split*.

use crate::raster::grid::{BUFFER_LEN, SPAN, STRIDE, TILE};
use crate::raster::rasterize::buffer::VisibilityBuffer;
use crate::raster::rasterize::coords::SAMPLE_SLOTS;
use crate::simd::*;

/// For each upright strip of a tile, a bit for each span that is split.
#[derive(Clone, Copy, Default)]
pub struct SplitSpans([u64; TILE as usize / SPAN]);

impl SplitSpans {
    /// Whether the span that holds this pixel is split.
    #[inline(always)]
    pub fn contains(&self, x: usize, y: usize) -> bool {
        self.0[x / SPAN % self.0.len()] >> (y % TILE as usize) & 1 == 1
    }

    #[inline(always)]
    pub fn insert(&mut self, x: usize, y: usize) {
        self.0[x / SPAN % self.0.len()] |= 1 << (y % TILE as usize);
    }
}

/// One number for each slot.
#[repr(align(64))]
pub struct Channel(pub [f32; BUFFER_LEN]);

impl Default for Channel {
    fn default() -> Self {
        Self([0.0; _])
    }
}

/// The light of a tile.
#[derive(Default)]
pub struct TileLight {
    pub channels: [Channel; 3],
    pub split: SplitSpans,
}

#[derive(Default)]
pub struct LightBuffer {
    pub light: Box<TileLight>,
    /// How much of each sample's light was shaded pixel by pixel. A flat colour has 0, and is not dithered.
    /// So over the background this is the opacity of what was blended in.
    pub shaded: Box<Channel>,
    /// See [`ToneUniforms::headroom`](crate::raster::ToneUniforms::headroom).
    pub headroom: f32,
}

impl TileLight {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, slot: usize) -> Vec3s<S> {
        Vec3s::new(each!(k in 3 => load_floats(simd, &self.channels[k].0, slot)))
    }

    /// The mean of `map` over the samples of each pixel in a span.
    #[inline(always)]
    pub fn mean<S: Simd>(
        &self,
        simd: S,
        x: usize,
        y: usize,
        map: impl Fn(Vec3s<S>) -> Vec3s<S>,
    ) -> Vec3s<S> {
        let slot = y * STRIDE + x;
        let first = map(self.get(simd, slot));
        if !self.split.contains(x, y) {
            return first;
        }
        // Adding in pairs makes the mean of four equal samples exactly what they are.
        let [b, c, d] = each!(k in 3 => map(self.get(simd, slot + SAMPLE_SLOTS[k + 1])));
        ((first + b) + (c + d)) * floats(simd, 0.25)
    }
}

impl LightBuffer {
    /// Starts a tile. Every sample that is read later must be stored first.
    pub fn start(&mut self, headroom: f32) {
        self.light.split = SplitSpans::default();
        self.headroom = headroom;
    }

    /// The three channels, and then [`LightBuffer::shaded`].
    #[inline(always)]
    pub(super) fn planes(&mut self) -> [&mut [f32; BUFFER_LEN]; 4] {
        let [red, green, blue] = &mut self.light.channels;
        [&mut red.0, &mut green.0, &mut blue.0, &mut self.shaded.0]
    }

    /// Writes the eight slots from `slot`.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, slot: usize, light: Vec3s<S>, shaded: f32) {
        let values = light.clamp_to(self.headroom).extend(floats(light.x.simd, shaded));
        let planes = self.planes();
        each!(k in 4 => store_floats(values[k], planes[k], slot));
    }

    /// Writes any eight slots. Where lanes name the same one, the first is written last.
    #[inline(always)]
    pub fn scatter<S: Simd>(&mut self, slots: I32s<S>, light: Vec3s<S>, shaded: f32) {
        let values = light.clamp_to(self.headroom).extend(floats(slots.simd, shaded));
        let slots = slots.cast_unsigned().to_array();
        let planes = self.planes();
        each!(step in LANES => {
            let lane = LANES - 1 - step;
            each!(k in 4 => planes[k][slots[lane] as usize] = values[k][lane]);
        });
    }

    /// Makes sure that the span which holds this pixel is split, and leaves its light as it is.
    #[inline(always)]
    pub fn split<S: Simd>(&mut self, simd: S, x: usize, y: usize) {
        if self.light.split.contains(x, y) {
            return;
        }
        self.light.split.insert(x, y);
        let slot = y * STRIDE + x / SPAN * SPAN;
        for plane in self.planes() {
            let first = load_floats(simd, plane, slot);
            each!(k in 3 => store_floats(first, plane, slot + SAMPLE_SLOTS[k + 1]));
        }
    }

    /// In split spans, gives each sample the light of the first one that shows the same triangle.
    #[inline(never)]
    #[simd]
    pub fn share_among_samples<S: Simd>(&mut self, simd: S, buffer: &VisibilityBuffer) {
        let split = self.light.split;
        for (x, rows) in (0..TILE as usize / 2).step_by(SPAN).zip(split.0) {
            for y in set_bits(rows).map(|y| y % (TILE as usize / 2)) {
                let ids = buffer.ids_at(simd, x, y);
                let slots = SAMPLE_SLOTS.map(|offset| y * STRIDE + x + offset);
                let planes = self.planes();
                each!(k in 4 => {
                    let mut samples = each!(sample in 4 => load_floats(simd, planes[k], slots[sample]));
                    each!(sample in 4 => if sample > 0 {
                        for earlier in 0..sample {
                            samples[sample] = ids[sample].simd_eq(ids[earlier]).select(samples[earlier], samples[sample]);
                        }
                        store_floats(samples[sample], planes[k], slots[sample]);
                    });
                });
            }
        }
    }
}
