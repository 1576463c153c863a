//! The file that `--trace` writes: JSON in Chrome's Trace Event Format, which Perfetto shows.

use std::io::Write;
use std::path::Path;

use serde::Serialize;

use super::driver::AnyApp;
use super::schedule::function_path;
use crate::assets::file;
use crate::error::{Error, Result, warn};
use crate::workers::trace::{Span, SpanKind, Trace};

const VERSION: u32 = 1;

/// What the format calls a complete event. Times are in microseconds.
#[derive(Serialize)]
struct Event {
    name: &'static str,
    cat: &'static str,
    ph: &'static str,
    ts: f64,
    dur: f64,
    pid: u32,
    tid: u32,
}

impl From<Span> for Event {
    fn from(Span { kind, name, worker, start, end }: Span) -> Self {
        let cat = match kind {
            SpanKind::Frame => "frame",
            SpanKind::System => "system",
            SpanKind::Fork => "fork",
            SpanKind::Job => "job",
            SpanKind::Serial => "serial",
        };
        let [ts, dur] = [start, end - start].map(|nanoseconds| nanoseconds as f64 / 1000.0);
        // Viewers take thread 0 for the system's idle task.
        Self { name: function_path(name), cat, ph: "X", ts, dur, pid: 1, tid: worker + 1 }
    }
}

impl dyn AnyApp {
    pub(crate) fn save_trace(&self, path: &Path) -> Result {
        let (spans, dropped) = self.workers.trace().map(Trace::spans).unwrap_or_default();
        if dropped > 0 {
            let limit = crate::limits::TRACE_SPANS;
            warn(format_args!(
                "{}: the first frames are left out; the limit is {limit} events",
                path.display()
            ));
        }
        file::replace(path, |out| write(out, spans, self.workers.count(), dropped))
    }
}

/// One event a line. The events come first, because a viewer may stop at a key that it does not know.
fn write(out: &mut dyn Write, spans: Vec<Span>, threads: usize, dropped: u64) -> Result {
    write!(out, r#"{{"traceEvents":["#)?;
    for (index, span) in spans.into_iter().enumerate() {
        out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut *out, &Event::from(span)).map_err(Error::new)?;
    }
    Ok(writeln!(out, "\n],\"version\":{VERSION},\"threads\":{threads},\"dropped\":{dropped}}}")?)
}
