//! A timeline of frames: which worker did each job, and when all but one had nothing to do.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::clock::Instant;
use crate::limits;

/// What a span of time was spent on. A span can lie only inside one of an earlier kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SpanKind {
    Frame,
    System,
    /// From offering jobs to the workers until the last one is done.
    Fork,
    Job,
    /// A part of a frame that is outside every fork.
    Serial,
}

#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub kind: SpanKind,
    /// The type name of a function.
    pub name: &'static str,
    /// The calling thread is worker 0.
    pub worker: u32,
    /// Nanoseconds since the trace was made.
    pub start: u64,
    pub end: u64,
}

pub(crate) struct Trace {
    origin: Instant,
    timeline: Mutex<Timeline>,
}

struct Timeline {
    /// In the order that they ended. When it is full, the oldest makes room.
    spans: VecDeque<Span>,
    room: usize,
    dropped: u64,
    /// When the serial stretch began. There is none inside a fork, or between frames.
    serial_since: Option<u64>,
}

/// A frame, a system or a fork that has begun. It ends when this is dropped, even by a panic.
pub(crate) struct OpenSpan<'a> {
    trace: &'a Trace,
    span: Span,
}

impl Default for Trace {
    fn default() -> Self {
        Self::with_room(limits::TRACE_SPANS as usize)
    }
}

impl Trace {
    fn with_room(room: usize) -> Self {
        let spans = VecDeque::with_capacity(room);
        let timeline = Timeline { spans, room, dropped: 0, serial_since: None };
        Self { origin: Instant::now(), timeline: Mutex::new(timeline) }
    }

    /// Begins a span on the calling thread. A fork inside a job is just a part of that job, and one
    /// between frames is no part of any, so those get `None`.
    pub fn open(&self, kind: SpanKind, name: &'static str) -> Option<OpenSpan<'_>> {
        let mut timeline = self.lock();
        if kind != SpanKind::Frame && timeline.serial_since.is_none() {
            return None;
        }
        let start = self.now();
        timeline.cut_serial(start, kind != SpanKind::Fork);
        Some(OpenSpan { trace: self, span: Span { kind, name, worker: 0, start, end: start } })
    }

    /// The spans of the latest frames, each before those inside it; and how many were left out.
    pub fn spans(&self) -> (Vec<Span>, u64) {
        let Timeline { spans, dropped, .. } = &*self.lock();
        // The oldest frame has lost its beginning, so the rest of it goes too, unless it is alone.
        let cut_short = spans.iter().position(|span| span.kind == SpanKind::Frame).map(|at| at + 1);
        let skipped = cut_short.filter(|&count| *dropped > 0 && count < spans.len()).unwrap_or(0);
        let mut kept = Vec::from_iter(spans.iter().skip(skipped).copied());
        kept.sort_by_key(|span| (span.start, span.kind));
        (kept, dropped + skipped as u64)
    }

    fn now(&self) -> u64 {
        self.origin.elapsed().as_nanos() as u64
    }

    fn lock(&self) -> MutexGuard<'_, Timeline> {
        self.timeline.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Timeline {
    fn push(&mut self, span: Span) {
        if self.spans.len() == self.room {
            self.spans.pop_front();
            self.dropped += 1;
        }
        self.spans.push_back(span);
    }

    /// Ends the serial stretch, if there is one, and may begin the next.
    fn cut_serial(&mut self, now: u64, goes_on: bool) {
        if let Some(start) = self.serial_since.filter(|&start| start < now) {
            self.push(Span { kind: SpanKind::Serial, name: "serial", worker: 0, start, end: now });
        }
        self.serial_since = goes_on.then_some(now);
    }
}

impl OpenSpan<'_> {
    /// Calls `do_job` until it finds none, and records each as a job of this fork.
    pub fn time_jobs(&self, worker: usize, do_job: &mut dyn FnMut() -> bool) {
        let kind = SpanKind::Job;
        let worker = worker as u32;
        let mut start = self.trace.now();
        while do_job() {
            let end = self.trace.now();
            self.trace.lock().push(Span { kind, worker, start, end, ..self.span });
            start = end;
        }
    }
}

impl Drop for OpenSpan<'_> {
    fn drop(&mut self) {
        let mut timeline = self.trace.lock();
        let end = self.trace.now();
        timeline.cut_serial(end, self.span.kind != SpanKind::Frame);
        timeline.push(Span { end, ..self.span });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(trace: &Trace, kind: SpanKind) -> Vec<&'static str> {
        trace.spans().0.iter().filter(|span| span.kind == kind).map(|span| span.name).collect()
    }

    #[test]
    fn a_full_trace_keeps_the_latest_whole_frames() {
        let trace = Trace::with_room(250);
        for name in ["first", "second", "third", "fourth"] {
            let _frame = trace.open(SpanKind::Frame, name);
            let mut jobs = 0..100;
            trace.open(SpanKind::Fork, name).unwrap().time_jobs(0, &mut || jobs.next().is_some());
        }
        assert_eq!(names(&trace, SpanKind::Frame), ["third", "fourth"]);
        assert_eq!(names(&trace, SpanKind::Job), [["third"; 100], ["fourth"; 100]].concat());
        assert!(trace.spans().1 > 200);
    }

    #[test]
    fn forks_inside_forks_and_between_frames_are_left_out() {
        let trace = Trace::with_room(100);
        drop(trace.open(SpanKind::Fork, "before"));
        let frame = trace.open(SpanKind::Frame, "frame");
        let outer = trace.open(SpanKind::Fork, "outer");
        drop(trace.open(SpanKind::Fork, "inner"));
        drop((outer, frame));
        drop(trace.open(SpanKind::Fork, "after"));
        assert_eq!(names(&trace, SpanKind::Fork), ["outer"]);
    }
}
