//! What frames cost, and the file that reports it.

use std::path::Path;
use std::time::Duration;

use serde_json::json;

use super::stepping::App;
use crate::assets::file;
use crate::error::{Error, Result};
use crate::overlay::Hud;
use crate::overlay::statistics::FrameGraph;
use crate::render::Counts;
use crate::render::renderer::Report;
use crate::scene::Eye;

const VERSION: u32 = 1;

/// The time spent on one thing.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    /// In the latest frame.
    pub last: Duration,
    /// In all frames.
    total: Duration,
}

impl Tally {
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
    pub pipeline: Vec<(&'static str, Tally)>,
    /// The rest of the last finished frame.
    outside_pipeline: Duration,
    graph: FrameGraph,
    /// Kept only when asked for, because it grows for as long as the game runs.
    every_frame: Option<Vec<Duration>>,
}

impl Statistics {
    pub fn new(keep_every_frame: bool) -> Self {
        Self { every_frame: keep_every_frame.then(Vec::new), ..Self::default() }
    }

    pub fn add_drawing(&mut self, report: &Report) {
        self.counts = report.counts;
        self.pipeline.resize(report.stages.len(), Default::default());
        for ((name, tally), stage) in self.pipeline.iter_mut().zip(&report.stages) {
            *name = stage.0;
            tally.begin_frame();
            tally.add(stage.1);
        }
    }

    /// Adds the statistics overlay to `hud`.
    pub fn show(&self, hud: &mut Hud) {
        let stages = self.pipeline.iter().map(|&(name, time)| (name, time.last));
        self.graph.show(
            hud,
            &self.counts,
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

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

impl<S: 'static> App<S> {
    pub(crate) fn save_statistics(&self, path: &Path) -> Result {
        let Statistics { counts, pipeline, every_frame, .. } = &self.statistics;
        let mean = |time: Tally| milliseconds(time.total.div_f64(self.time.frame().max(1) as f64));
        let systems = self.schedule.systems().map(|system| {
            let stage = format!("{:?}", system.stage);
            json!({ "stage": stage, "name": system.name, "ms": mean(system.time) })
        });
        let stages = pipeline.iter().map(|&(name, time)| json!({ "name": name, "ms": mean(time) }));
        let eye = Eye::find(&self.world);
        let report = json!({
            "version": VERSION,
            "frame_ms": Vec::from_iter(every_frame.iter().flatten().copied().map(milliseconds)),
            "systems": Vec::from_iter(systems),
            "pipeline": Vec::from_iter(stages),
            "threads": self.workers.count(),
            "simd": self.workers.simd.to_string(),
            "size": self.size(),
            "entities": self.world.len(),
            "triangles": counts.triangles,
            "drawn": counts.drawn,
            "frustum_culled": counts.frustum_culled,
            "occlusion_culled": counts.occlusion_culled,
            "camera_position": eye.map(|eye| eye.position().to_array()),
            "camera_forward": eye.map(|eye| eye.forward().to_array()),
        });
        file::replace(path, |out| {
            serde_json::to_writer_pretty(&mut *out, &report).map_err(Error::new)?;
            Ok(writeln!(out)?)
        })
    }
}
