//! Temporal upscaling: building a picture from the samples of many frames. Karis, "High-Quality Temporal
//! Supersampling" (2014), and Yang, Liu and Salvi, "A Survey of Temporal Antialiasing Techniques" (2020).
//!
//! Each frame is drawn with its own [`jitter`], and with the [`motion`] and the [`trace`] of every sample. From
//! those come the [`guides`], by which the [`resolve`] blends the samples into the [`history`].

mod guides;
mod history;
mod jitter;
pub mod motion;
mod resolve;
pub mod trace;

use glam::{IVec2, UVec2};

use self::guides::Guides;
use self::history::History;
use self::jitter::{Jitter, Stillness};
use self::resolve::{Place, Resolve, SpanPlaces};
use super::picture::Picture;
use super::target::{Plane, Target};
use crate::raster::grid::SUBPIXELS;
use crate::simd::*;
use crate::stamp::Fingerprint;
use crate::workers::Workers;

/// Rows in one job.
const BAND: usize = 16;
/// Textures and shadows are drawn for pixels this much smaller than the frame's, since blending softens them.
const SHARPENING: f32 = 0.65;
/// How many frames the history counts for when a view is first found to stand still.
const FIRST_STILL_AGE: f32 = 2.0;

/// How a frame is to be drawn for [`Temporal`].
#[derive(Clone, Copy)]
pub struct Jittered {
    /// How far the picture is moved, in subpixels.
    pub offset: IVec2,
    /// See [`Pass::footprint`](crate::raster::pass::Pass::footprint).
    pub footprint: f32,
}

/// What one view has built so far.
#[derive(Default)]
pub struct Temporal {
    jitter: Jitter,
    guides: Guides,
    history: History,
    spare: History,
    spans: Vec<SpanPlaces>,
    /// Whether the last picture has yet to be resolved.
    is_due: bool,
}

impl Temporal {
    /// Starts a frame that is `drawn` at one size and `built` at another, which is no smaller.
    pub fn start_frame(&mut self, drawn: UVec2, built: UVec2) -> Jittered {
        if self.history.size != built {
            self.history.resize(built);
            self.spare.resize(built);
            self.guides.forget();
            self.jitter = Jitter::default();
        }
        let scale = drawn.y as f32 / built.y as f32;
        self.jitter.advance(scale);
        Jittered { offset: self.jitter.offset(), footprint: scale * SHARPENING }
    }

    /// Takes the frame's picture, and returns whether that changes what is built. A picture through a camera
    /// that `has_moved` is surely new.
    pub fn add(&mut self, picture: &Picture, has_moved: bool) -> bool {
        let print = || Fingerprint::new().add(picture.plane(Plane::Color)).finish();
        self.jitter.note((!has_moved).then(print));
        self.is_due = !self.is_settled();
        self.is_due
    }

    /// Whether the same picture again would change nothing.
    pub fn is_settled(&self) -> bool {
        self.jitter.stillness == Stillness::Settled
    }

    /// Fills in the colours of a target of the built size. It must follow each [`Temporal::add`] that was a change.
    pub fn show(&mut self, picture: &Picture, target: &mut Target<'_>, workers: &Workers) {
        let Self { jitter, guides, history, spare, spans, is_due } = self;
        let Target { size, stride, .. } = *target;
        let pixel_bands = target.planes[Plane::Color as usize].chunks_mut(BAND * stride);
        if !std::mem::take(is_due) {
            return workers.for_each(history.bands(BAND).zip(pixel_bands), |(rows, pixels)| {
                for (row, pixels) in rows.zip(pixels.chunks_mut(stride)) {
                    row.copy_to(&mut pixels[..size.x as usize]);
                }
            });
        }

        let offset = jitter.offset();
        let enlargement = size.as_vec2() / picture.size.as_vec2();
        guides.update(picture, offset.as_vec2() / SUBPIXELS as f32, enlargement, workers);
        spans.clear();
        spans.extend((0..size.x).step_by(LANES).map(|x| {
            let column = |lane: usize| (x + lane as u32).min(size.x - 1);
            SpanPlaces::new(
                each!(lane in LANES => Place::of(column(lane), picture.size.x, size.x, offset.x)),
            )
        }));
        let resolve = Resolve {
            guides,
            history: history.sampler(),
            spans,
            mean_weight: Place::mean_weight(enlargement.y.recip()),
            still_age: match jitter.stillness {
                Stillness::Settling(count) => Some(FIRST_STILL_AGE + count as f32),
                Stillness::Changing | Stillness::Settled => None,
            },
        };
        workers.for_each(
            spare.bands(BAND).zip(pixel_bands).enumerate(),
            |(band, (rows, pixels))| {
                for (y, (mut row, pixels)) in
                    ((band * BAND) as u32..).zip(rows.zip(pixels.chunks_mut(stride)))
                {
                    let place = Place::of(y, picture.size.y, size.y, offset.y);
                    dispatch!(workers.simd, simd => {
                                            resolve.fetch(simd, y, place, &mut row);
                    resolve.blend(simd, place, &mut row);
                    });
                    row.repeat_ends(size.x as usize);
                    row.copy_to(&mut pixels[..size.x as usize]);
                }
            },
        );
        spare.repeat_top_and_bottom();
        std::mem::swap(history, spare);
    }
}
