//! Stage 3: find the triangle that each sample of a tile sees.
//!
//! A tile's entries are drawn from near to far. Each is first held against the depth buffer as it
//! stands, and dropped if all of its rectangle is already closer: occlusion culling, after Greene,
//! Kass and Miller, "Hierarchical Z-Buffer Visibility" (1993), though a tile is too small to need their
//! pyramid. Only a depth and an ID are written, so a pixel is shaded once however often it is covered.

mod buckets;
pub mod buffer;
pub mod coords;
pub mod coverage;
pub mod draw;
mod instanced;
pub mod job;
mod occlusion;
pub mod primitives;
mod queues;
mod small;
#[cfg(test)]
mod tests;
pub mod visible;

use self::buckets::{DepthBuckets, Shortlist};
use self::draw::{PREFETCH_DISTANCE, TriangleDrawer, prefetch_instances};
use self::job::{AlphaTest, TileJob, TileVisibility};
use self::occlusion::OcclusionMask;
use super::bit_set::BitSet;
use super::cull::TileBins;
use super::cull::bins::BinEntry;
use crate::recycle;
use crate::simd::*;

/// Once this many entries have been found hidden one by one, the occlusion mask is worth updating.
const HIDDEN_PER_MASK: usize = 32;

/// One worker's memory for the stage.
#[derive(Default)]
pub struct Rasterizer {
    /// The instances that survived occlusion culling in some tile of a camera's view.
    pub drawn: BitSet,
    pub drawer: TriangleDrawer,
    buckets: DepthBuckets,
    occlusion: Box<OcclusionMask>,
    /// The entries of a bucket that pass the occlusion mask.
    unmasked: Shortlist,
    /// The entries that pass the exact occlusion test too, and wait to be drawn.
    batch: Shortlist,
}

impl Rasterizer {
    /// See [`recycle::equalize_capacity`].
    pub fn equalize_capacity<O>(owners: &mut [O], part: impl Fn(&mut O) -> &mut Self) {
        recycle::equalize_capacity(owners, |owner| &mut part(owner).buckets.entries);
        recycle::equalize_capacity(owners, |owner| &mut part(owner).unmasked.room);
        recycle::equalize_capacity(owners, |owner| &mut part(owner).batch.room);
        recycle::equalize_capacity(owners, |owner| &mut part(owner).drawer.set_up);
    }

    /// Draws the tile's buckets from near to far, until nothing further back can show.
    #[simd]
    pub fn draw_tile<S: Simd>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        bins: &TileBins,
        visibility: &mut TileVisibility,
        alpha_test: AlphaTest<'_>,
    ) {
        let Self { drawn, drawer, buckets, occlusion, unmasked, batch } = self;
        match job.drawn {
            Some(depths) => visibility.buffer.load_depths(simd, &job.viewport, depths),
            None => visibility.buffer.clear(simd, &job.viewport, job.pass.depth_only),
        }
        visibility.primitives.clear();
        visibility.blended.clear();
        if bins.count(job.viewport.tile.number) == 0 {
            return;
        }
        let mut draw = |entries: &[BinEntry], visibility: &mut TileVisibility| {
            if !job.pass.depth_only {
                entries.iter().for_each(|entry| drawn.set_if(entry.instance, true));
            }
            drawer.draw_entries(simd, job, visibility, entries, alpha_test);
        };

        buckets.sort(bins, job.viewport.tile.number, job.viewport.view);
        let mut batch_area = 0;
        // The entries that were found hidden since the mask was last updated.
        let mut hidden = 0;
        let mut has_mask = false;
        for mut bucket in buckets.iter().filter(|bucket| !bucket.is_empty()) {
            if hidden >= HIDDEN_PER_MASK {
                let nearest = bucket.iter().map(|each| each.nearest).fold(f32::MIN, f32::max);
                occlusion.update(simd, &visibility.buffer, nearest);
                hidden = 0;
                has_mask = true;
                if occlusion.hides_all() {
                    break;
                }
            }
            if has_mask {
                unmasked.clear();
                bucket = unmasked.add(bucket, |each| !occlusion.hides(each.rect));
            }
            let waiting = batch.all().len();
            let can_hide = job.pass.culling.occlusion;
            let showing = batch.add(
                bucket,
                #[inline(always)]
                |each| !(can_hide && visibility.buffer.hides(simd, each.rect, each.nearest)),
            );
            let soon = showing.len().min(PREFETCH_DISTANCE.saturating_sub(waiting));
            prefetch_instances(job, &showing[..soon]);
            hidden += bucket.len() - showing.len();
            batch_area += showing.iter().map(|each| each.rect.area()).sum::<u32>();
            if is_worth_drawing(batch.all().len(), batch_area) {
                draw(batch.all(), visibility);
                batch.clear();
                batch_area = 0;
            }
        }
        draw(batch.all(), visibility);
        batch.clear();
    }
}

/// Whether a batch of this many entries, whose rectangles add up to `area` samples, should wait no
/// longer. Drawing sooner would hide a little more, but would leave lanes idle.
fn is_worth_drawing(entries: usize, area: u32) -> bool {
    let fills_lanes = entries >= 2 * LANES;
    let hides_much = area >= entries as u32 * 256;
    area >= 1024 && (fills_lanes || hides_much)
}
