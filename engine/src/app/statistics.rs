//! What frames cost.

use std::time::Duration;

use crate::overlay::Hud;
use crate::overlay::statistics::FrameGraph;
use crate::render::Counts;
use crate::render::renderer::Report;

/// The time spent on one thing.
#[derive(Clone, Copy, Default)]
pub(super) struct Timing {
    /// In the latest frame.
    pub last: Duration,
    /// In all frames.
    pub total: Duration,
}

impl Timing {
    pub fn begin_frame(&mut self) {
        self.last = Duration::ZERO;
    }

    pub fn add(&mut self, time: Duration) {
        self.last += time;
        self.total += time;
    }
}

#[derive(Default)]
pub(super) struct Statistics {
    pub counts: Counts,
    pub last_frame: Duration,
    pub pipeline: Vec<(&'static str, Timing)>,
    /// The rest of the last finished frame.
    outside_pipeline: Duration,
    graph: FrameGraph,
    /// Kept only when asked for, because it grows for as long as the game runs.
    pub every_frame: Option<Vec<Duration>>,
}

impl Statistics {
    pub fn new(keep_every_frame: bool) -> Self {
        Self { every_frame: keep_every_frame.then(Vec::new), ..Self::default() }
    }

    pub fn reset(&mut self) {
        *self = Self::new(self.every_frame.is_some());
    }

    pub fn add_drawing(&mut self, report: &Report) {
        self.counts = report.counts;
        self.pipeline.resize(report.stages.len(), Default::default());
        for ((name, timing), stage) in self.pipeline.iter_mut().zip(&report.stages) {
            *name = stage.0;
            timing.begin_frame();
            timing.add(stage.1);
        }
    }

    /// Adds the statistics overlay to `hud`.
    pub fn show(&self, hud: &mut Hud, scale: f32, is_temporal: bool) {
        let stages = self.pipeline.iter().map(|&(name, time)| (name, time.last));
        self.graph.show(
            hud,
            &self.counts,
            format_args!("{scale:.2}{}", if is_temporal { " temporal" } else { "" }),
            stages.chain([("other systems", self.outside_pipeline)]),
        );
    }

    pub fn end_frame(&mut self, time: Duration) {
        self.last_frame = time;
        self.outside_pipeline = time.saturating_sub(self.pipeline.iter().map(|it| it.1.last).sum());
        self.graph.record(time);
        if let Some(every_frame) = &mut self.every_frame {
            every_frame.push(time);
        }
    }
}
