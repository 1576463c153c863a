//! The JSON file that `--stats` writes.

use std::path::Path;
use std::time::Duration;

use serde_json::json;

use super::driver::AnyApp;
use super::statistics::{Statistics, Timing};
use crate::assets::file;
use crate::error::{Error, Result};
use crate::scene::Eye;

const VERSION: u32 = 1;

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

impl dyn AnyApp {
    pub(crate) fn save_statistics(&self, path: &Path) -> Result {
        let Statistics { counts, pipeline, every_frame, .. } = &self.statistics;
        let frames = every_frame.as_ref().map_or(0, Vec::len).max(1);
        let mean = |time: Timing| milliseconds(time.total.div_f64(frames as f64));
        let systems = self.parts().0.schedule.systems().map(|system| {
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
