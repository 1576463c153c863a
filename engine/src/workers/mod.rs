//! The threads that share a frame's work: fork and join, with jobs taken from one queue.

mod pool;
pub(crate) mod trace;

use std::any::type_name_of_val;
use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError};

use hecs::{Query, World};

use self::pool::Pool;
use self::trace::{OpenSpan, SpanKind, Trace};
use crate::error::{Error, Result};
use crate::limits;
use crate::simd::SimdLevel;

/// Entities in one job: enough to dwarf the cost of taking it, few enough to share out evenly.
pub(crate) const BATCH: usize = 2048;

/// A number of threads that take jobs from a queue, and the SIMD level that they use.
#[derive(Clone)]
pub(crate) struct Workers {
    /// All but the calling thread, which is the first worker. `None` if that is the only one.
    pool: Option<Arc<Pool>>,
    count: usize,
    pub simd: SimdLevel,
    trace: Option<Arc<Trace>>,
}

impl Workers {
    /// `threads` workers, or one for each core.
    pub fn new(threads: Option<usize>, simd: SimdLevel) -> Result<Self> {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let count = threads.unwrap_or_else(|| cores().min(limits::THREADS as usize));
        if count == 0 {
            return Err(Error::new("0 threads; at least 1 is needed"));
        }
        limits::check("threads", count as u64, limits::THREADS)?;
        // A page has one thread.
        let count = if cfg!(target_family = "wasm") { 1 } else { count };
        let pool = (count > 1).then(|| Pool::new(count - 1).map(Arc::new)).transpose();
        let pool = pool.map_err(|e| Error::new(e).at("starting threads"))?;
        Ok(Self { pool, count, simd, trace: None })
    }

    /// With `true`, keeps a timeline of all that they do in frames.
    pub fn with_trace(self, traced: bool) -> Self {
        Self { trace: traced.then(Arc::default), ..self }
    }

    pub fn trace(&self) -> Option<&Trace> {
        self.trace.as_deref()
    }

    /// Begins a span of the trace, if there is one.
    pub fn span(&self, kind: SpanKind, name: &'static str) -> Option<OpenSpan<'_>> {
        self.trace()?.open(kind, name)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Does every job, each on whichever worker is free.
    pub fn for_each<J>(&self, jobs: impl Iterator<Item = J> + Send, work: impl Fn(J) + Sync) {
        self.fork(type_name_of_val(&work), &mut vec![(); self.count], jobs, |(), job| work(job));
    }

    /// Like [`Workers::for_each`], with one worker for each of `states`, which it may change.
    pub fn for_each_with<T: Send, J>(
        &self,
        states: &mut [T],
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(&mut T, J) + Sync,
    ) {
        self.fork(type_name_of_val(&work), states, jobs, work);
    }

    /// Calls `work` for every match of the query `Q`.
    pub fn query<Q: Query>(&self, world: &World, work: impl Fn(Q::Item<'_>) + Sync)
    where
        for<'a> Q::Item<'a>: Send,
    {
        let mut query = world.query::<Q>();
        let states = &mut vec![(); self.count];
        let batches = query.iter_batched(BATCH as u32);
        self.fork(type_name_of_val(&work), states, batches, |(), batch| batch.for_each(&work));
    }

    /// `name` is what a trace calls the jobs.
    fn fork<T: Send, J>(
        &self,
        name: &'static str,
        states: &mut [T],
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(&mut T, J) + Sync,
    ) {
        // Waking other threads would cost more than a lone job can repay.
        let is_worth_sharing = jobs.size_hint().1.is_none_or(|most| most > 1);
        let (own, others) = states.split_first_mut().expect("each worker has a state");
        let queue = Mutex::new(jobs);
        let others = Mutex::new((1..).zip(others));
        let span = self.span(SpanKind::Fork, name);
        let drain = |(worker, state): (usize, &mut T)| {
            let do_job: &mut dyn FnMut() -> bool =
                &mut || next(&queue).map(|job| work(state, job)).is_some();
            match &span {
                Some(span) => span.time_jobs(worker, do_job),
                None => while do_job() {},
            }
        };
        let drain: &(dyn Fn((usize, &mut T)) + Sync) = &drain;
        match self.pool.as_ref().filter(|_| is_worth_sharing) {
            Some(pool) => pool.run(&mut || drain((0, own)), &|| next(&others).map_or((), drain)),
            None => drain((0, own)),
        }
    }
}

fn next<I: Iterator>(queue: &Mutex<I>) -> Option<I::Item> {
    queue.lock().unwrap_or_else(PoisonError::into_inner).next()
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;

    fn workers(count: usize) -> Workers {
        Workers::new(Some(count), SimdLevel::default()).unwrap()
    }

    #[test]
    fn one_worker_is_the_calling_thread() {
        let workers = workers(1);
        let caller = std::thread::current().id();
        assert!(workers.pool.is_none());
        workers.for_each(0..100, |_| assert_eq!(std::thread::current().id(), caller));
    }

    #[test]
    fn every_job_is_done_once_even_in_forks_within_forks() {
        let workers = workers(5);
        let sum = AtomicUsize::new(0);
        for _ in 0..500 {
            workers.for_each(0..10, |outer| {
                workers.for_each(0..10, |inner| _ = sum.fetch_add(outer * 10 + inner, Relaxed));
            });
        }
        assert_eq!(sum.into_inner(), 500 * 4950);
    }

    #[test]
    fn a_panic_on_any_worker_reaches_the_caller_and_leaves_all_workers_usable() {
        let workers = workers(3);
        let all_inside = Barrier::new(3);
        for doomed in [0, 1, 2] {
            let run = || {
                workers.for_each_with(&mut [0, 1, 2], 0..3, |worker, _| {
                    all_inside.wait();
                    assert_ne!(*worker, doomed);
                });
            };
            assert!(catch_unwind(AssertUnwindSafe(run)).is_err());
        }
    }
}
