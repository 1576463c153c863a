//! The opaque triangles that wait for the depth test.

use super::job::{TileJob, TileVisibility};
use super::small::{BackFaces, Chunk, FrontFaces, SmallRasterizer};
use crate::raster::view::ScreenVertices;
use crate::simd::*;

#[derive(Default)]
pub struct SmallQueues {
    front: Box<FrontFaces>,
    back: Box<BackFaces>,
    rasterizer: Box<SmallRasterizer>,
}

impl SmallQueues {
    /// Adds the `chosen` triangles, of which some may be seen from the `back`.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        corners: &[ScreenVertices<S>; 3],
        ids: I32s<S>,
        chosen: Mask<S>,
        back: Mask<S>,
    ) {
        self.front.push(corners, ids, chosen & !back);
        if back.any_true() {
            self.back.push(corners, ids, back);
        }
    }

    /// Makes room for the next [`SmallQueues::push`].
    #[inline(always)]
    pub fn draw_if_full<S: Simd>(
        &mut self,
        simd: S,
        job: &TileJob<'_>,
        visibility: &mut TileVisibility,
    ) {
        if self.back.is_full() {
            self.draw(simd, job, visibility);
        } else if self.front.is_full() {
            self.draw_front(simd, job, visibility);
        }
    }

    /// Draws and forgets them all.
    #[inline(never)]
    #[simd]
    pub fn draw<S: Simd>(&mut self, simd: S, job: &TileJob<'_>, visibility: &mut TileVisibility) {
        self.draw_front(simd, job, visibility);
        for chunk in self.back.take() {
            draw_chunk(simd, job, &mut self.rasterizer, &chunk, true, visibility);
        }
    }

    #[inline(never)]
    #[simd]
    fn draw_front<S: Simd>(&mut self, simd: S, job: &TileJob<'_>, visibility: &mut TileVisibility) {
        for chunk in self.front.take() {
            draw_chunk(simd, job, &mut self.rasterizer, &chunk, false, visibility);
        }
    }
}

#[inline(always)]
fn draw_chunk<S: Simd>(
    simd: S,
    job: &TileJob<'_>,
    rasterizer: &mut SmallRasterizer,
    chunk: &Chunk<'_>,
    mostly_hidden: bool,
    TileVisibility { buffer, primitives, .. }: &mut TileVisibility,
) {
    let wins_tie = &primitives.tie_breaker(job.pass.instances);
    let viewport = &job.viewport;
    match buffer.multisampled {
        true => rasterizer.draw::<S, true>(simd, viewport, chunk, mostly_hidden, buffer, wins_tie),
        false => {
            rasterizer.draw::<S, false>(simd, viewport, chunk, mostly_hidden, buffer, wins_tie)
        }
    }
}
