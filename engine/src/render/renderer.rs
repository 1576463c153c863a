//! From a world to pixels.

use std::time::Duration;

use hecs::World;

use super::settings::{Counts, RenderSettings};
use crate::scene::Environment;
use crate::scene::hierarchy::Hierarchy;
use crate::workers::Workers;

/// Everything that a frame is drawn from.
pub(crate) struct Subject<'a> {
    pub world: &'a World,
    pub hierarchy: &'a Hierarchy,
    pub environment: &'a Environment,
    pub settings: &'a RenderSettings,
}

/// Where a frame is drawn to. Its size has passed `Frame::check_size`.
pub(crate) struct Target<'a> {
    pub width: u32,
    pub height: u32,
    /// `0x00RRGGBB`, top row first. Every one is written.
    pub pixels: &'a mut [u32],
    /// If asked for, each pixel's view depth: infinity where nothing solid was drawn.
    pub depths: Option<&'a mut [f32]>,
}

/// What drawing a frame found and cost.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Report {
    pub counts: Counts,
    /// The wall time of each pipeline stage, in order.
    pub stages: [(&'static str, Duration); 4],
}

/// The render system, and the memory that it keeps between frames.
#[derive(Default)]
pub(crate) struct Renderer {}

impl Renderer {
    pub fn draw(&mut self, subject: &Subject<'_>, target: Target<'_>, _: &Workers) -> Report {
        target.pixels.fill(subject.environment.background.to_hex());
        if let Some(depths) = target.depths {
            depths.fill(f32::INFINITY);
        }
        Report::default()
    }
}
