//! The threads that share a frame's work.

use std::cell::OnceCell;
use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError};

use hecs::{Query, World};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};
use crate::limits;
use crate::simd::SimdLevel;

/// Entities in one job: enough to dwarf the cost of taking it, few enough to share out evenly.
pub(crate) const BATCH: usize = 2048;

thread_local! {
    /// The pool that this thread is a member of. rayon allocates for work sent from outside a pool,
    /// and lets a thread join only one in its life.
    static HOME: OnceCell<Option<Arc<ThreadPool>>> = const { OnceCell::new() };
}

/// A number of threads that take jobs from a queue, and the SIMD level that they use.
#[derive(Clone)]
pub(crate) struct Workers {
    pool: Arc<ThreadPool>,
    count: usize,
    pub simd: SimdLevel,
}

impl Workers {
    /// `threads` workers, or one for each core.
    pub fn new(threads: Option<usize>, simd: SimdLevel) -> Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let count = threads.unwrap_or(cores.min(limits::THREADS as usize));
        if count == 0 {
            return Err(Error::new("0 threads; at least 1 is needed"));
        }
        limits::check("threads", count as u64, limits::THREADS)?;

        let builder = |size| ThreadPoolBuilder::new().num_threads(size);
        let join = || builder(count.max(cores)).use_current_thread().build().ok().map(Arc::new);
        let pool = match HOME.with(|home| home.get_or_init(join).clone()) {
            Some(home) if home.current_num_threads() >= count => home,
            _ => {
                Arc::new(builder(count).build().map_err(|e| Error::new(e).at("starting threads"))?)
            }
        };
        // A thread allocates when it first looks for work, which would otherwise be in some frame.
        pool.broadcast(|_| rayon::yield_now());
        Ok(Self { pool, count, simd })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Does every job, each on whichever worker is free.
    pub fn for_each<J>(&self, jobs: impl Iterator<Item = J> + Send, work: impl Fn(J) + Sync) {
        self.for_each_with(&mut vec![(); self.count], jobs, |(), job| work(job));
    }

    /// Like [`Workers::for_each`], with one worker for each of `states`, which it may change.
    pub fn for_each_with<T: Send, J>(
        &self,
        states: &mut [T],
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(&mut T, J) + Sync,
    ) {
        // Waking other threads would cost more than a lone job can repay.
        if let (0..=1, Some(0..=1)) = jobs.size_hint() {
            return jobs.for_each(|job| work(&mut states[0], job));
        }
        let queue = Mutex::new(jobs);
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let drain = |state: &mut T| std::iter::from_fn(next).for_each(|job| work(state, job));
        self.pool.install(|| fork(states, &drain));
    }

    /// Calls `work` for every match of the query `Q`.
    pub fn query<Q: Query>(&self, world: &World, work: impl Fn(Q::Item<'_>) + Sync)
    where
        for<'a> Q::Item<'a>: Send,
    {
        let mut query = world.query::<Q>();
        self.for_each(query.iter_batched(BATCH as u32), |batch| batch.for_each(&work));
    }
}

fn fork<T: Send>(states: &mut [T], run: &(impl Fn(&mut T) + Sync)) {
    match states {
        [] => {}
        [only] => run(only),
        _ => {
            let (first, second) = states.split_at_mut(states.len() / 2);
            rayon::join(|| fork(first, run), || fork(second, run));
        }
    }
}
