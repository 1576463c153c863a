//! A fork-join thread pool that the calling thread works in without becoming a member of it.
//!
//! rayon offers one or the other: a thread outside its pool allocates and sleeps for each job that
//! it sends in, and a thread that joins the pool stays in it for good.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

/// How often a thread offers its core to others before it goes to sleep. A frame's forks follow
/// each other sooner than a sleeping thread can be woken.
const YIELDS: usize = 400;

type Task<'a> = &'a (dyn Fn() + Sync);

pub(super) struct Pool {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    /// How many tasks have been offered. Like `running`, it changes only under the lock, and is
    /// atomic so that a waiting thread can watch it without the lock.
    offers: AtomicUsize,
    /// The pool's threads that are inside the task.
    running: AtomicUsize,
    offered: Condvar,
    finished: Condvar,
}

#[derive(Default)]
struct State {
    task: Option<Task<'static>>,
    /// Whether a call of [`Pool::run`] has the threads.
    taken: bool,
    /// Threads that wait on either condition, so that nobody is woken in vain.
    sleepers: usize,
    panic: Option<Box<dyn Any + Send>>,
    closed: bool,
}

impl Pool {
    pub fn new(threads: usize) -> std::io::Result<Self> {
        let mut pool = Self { shared: Arc::default(), threads: Vec::new() };
        let started = Arc::new(AtomicUsize::new(0));
        for index in 1..=threads {
            let shared = pool.shared.clone();
            let started = started.clone();
            let builder = std::thread::Builder::new().name(format!("cubelet worker {index}"));
            pool.threads.push(builder.spawn(move || {
                started.fetch_add(1, Relaxed);
                shared.serve();
            })?);
        }
        // A thread allocates as it starts, which would otherwise happen in some frame.
        while started.load(Relaxed) < threads {
            std::thread::yield_now();
        }
        Ok(pool)
    }

    /// Runs `own` on this thread. Each of the pool's threads that wakes before it ends runs `task`,
    /// and is waited for. A call from inside a task gets no help.
    pub fn run(&self, own: &mut dyn FnMut(), task: Task<'_>) {
        let shared = &*self.shared;
        let mut state = self.shared.lock();
        if std::mem::replace(&mut state.taken, true) {
            drop(state);
            return own();
        }
        #[allow(
            unsafe_code,
            reason = "safe Rust lends only to threads that it starts for the loan"
        )]
        // SAFETY: only the lifetime changes. A thread copies the task and counts itself as running
        // in one hold of the lock. Below, the task is withdrawn under that lock, and this function
        // neither returns nor unwinds until the count is zero, so no use outlives the borrow.
        let task = unsafe { std::mem::transmute::<Task<'_>, Task<'static>>(task) };
        state.task = Some(task);
        shared.offers.fetch_add(1, Relaxed);
        notify(state, &shared.offered);

        let outcome = catch_unwind(AssertUnwindSafe(own));

        shared.lock().task = None;
        let mut state = shared.wait_until(&shared.finished, || shared.running.load(Relaxed) == 0);
        state.taken = false;
        let theirs = state.panic.take();
        drop(state);
        if let Some(panic) = outcome.err().or(theirs) {
            resume_unwind(panic);
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let mut state = self.shared.lock();
        state.closed = true;
        self.shared.offers.fetch_add(1, Relaxed);
        notify(state, &self.shared.offered);
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the lock once `is_ready` holds under it.
    fn wait_until(&self, signal: &Condvar, is_ready: impl Fn() -> bool) -> MutexGuard<'_, State> {
        (0..YIELDS).take_while(|_| !is_ready()).for_each(|_| std::thread::yield_now());
        let mut state = self.lock();
        while !is_ready() {
            state.sleepers += 1;
            state = signal.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.sleepers -= 1;
        }
        state
    }

    /// The life of one of the pool's threads.
    fn serve(&self) {
        let mut seen = 0;
        loop {
            let state = self.wait_until(&self.offered, || self.offers.load(Relaxed) != seen);
            seen = self.offers.load(Relaxed);
            if state.closed {
                return;
            }
            let Some(task) = state.task else { continue };
            self.running.fetch_add(1, Relaxed);
            drop(state);
            let outcome = catch_unwind(AssertUnwindSafe(task));
            let mut state = self.lock();
            // A second panic is leaked, because dropping it here could panic again.
            std::mem::forget(outcome.err().and_then(|panic| state.panic.replace(panic)));
            self.running.fetch_sub(1, Relaxed);
            notify(state, &self.finished);
        }
    }
}

fn notify(state: MutexGuard<'_, State>, signal: &Condvar) {
    let anyone_sleeps = state.sleepers > 0;
    drop(state);
    if anyone_sleeps {
        signal.notify_all();
    }
}
