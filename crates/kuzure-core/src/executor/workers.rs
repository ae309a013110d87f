//! Where a scope's helpers come from: threads of our own, or a host's pool.

#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::{fmt, thread};

use super::ParallelScope;
use super::queue::{StageQueue, spin_until};

/// The body of a scope. It is called once.
pub(super) type Leader<'a> = &'a mut (dyn FnMut(&ParallelScope<'_>) + Send);

/// A host's own threads, for a world to work on.
pub trait ThreadPool: Send + Sync {
    /// How many tasks it can run at once.
    fn threads(&self) -> usize;

    /// Calls `task` `count` times, side by side if it can, and returns when all calls have. They may
    /// run on any threads and in any order, even one after another.
    fn run(&self, count: usize, task: &(dyn Fn() + Sync));
}

impl fmt::Debug for dyn ThreadPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadPool").field("threads", &self.threads()).finish()
    }
}

impl PartialEq for dyn ThreadPool {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::addr_eq(self, other)
    }
}

/// Runs a scope's body, and closes its queue even if the body panics.
fn lead_queue(queue: &StageQueue, lead: Leader<'_>) -> thread::Result<()> {
    let outcome = catch_unwind(AssertUnwindSafe(|| lead(&ParallelScope::new(queue))));
    queue.close();
    outcome
}

/// Whichever of the pool's calls comes first leads, so that none waits for one that has not begun.
pub(super) fn run_on_pool(pool: &dyn ThreadPool, workers: usize, lead: Leader<'_>) {
    let (queue, arrived) = (StageQueue::new(workers), AtomicUsize::new(0));
    let leader = Mutex::new((lead, Ok(())));
    let arrive = || match arrived.fetch_add(1, Ordering::Relaxed) {
        0 => {
            let (lead, outcome) = &mut *leader.lock().unwrap_or_else(PoisonError::into_inner);
            *outcome = lead_queue(&queue, *lead);
        }
        worker => queue.help(worker),
    };
    pool.run(workers, &arrive);
    // In case the pool ran nothing.
    arrive();
    let (_, outcome) = leader.into_inner().unwrap_or_else(PoisonError::into_inner);
    outcome.unwrap_or_else(|payload| resume_unwind(payload));
}

/// Threads that sleep between scopes. Waking them allocates nothing.
#[derive(Debug)]
pub(super) struct WorkerThreads(Arc<WakeSignal>);

#[derive(Debug, Default)]
struct WakeSignal {
    request: Mutex<Request>,
    changed: Condvar,
    /// The helpers that hold a reference to the request's queue.
    active: AtomicUsize,
}

#[derive(Debug, Default)]
struct Request {
    /// It really lives only as long as a call of [`WorkerThreads::run`].
    queue: Option<&'static StageQueue>,
    /// Counts requests, so that a helper answers each once.
    epoch: u64,
    is_busy: bool,
    is_shut_down: bool,
}

impl WakeSignal {
    fn lock(&self) -> MutexGuard<'_, Request> {
        self.request.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, worker: usize) {
        let mut answered = 0;
        loop {
            let is_idle = |request: &mut Request| {
                !request.is_shut_down && (request.queue.is_none() || request.epoch == answered)
            };
            let request = self.changed.wait_while(self.lock(), is_idle);
            let request = request.unwrap_or_else(PoisonError::into_inner);
            let Some(queue) = request.queue else { return };
            answered = request.epoch;
            self.active.fetch_add(1, Ordering::Relaxed);
            drop(request);
            queue.help(worker);
            self.active.fetch_sub(1, Ordering::Release);
        }
    }
}

impl WorkerThreads {
    /// Starts one thread fewer than `workers`, or as many as the system lets it.
    pub fn start(workers: usize) -> Self {
        let signal = Arc::<WakeSignal>::default();
        for worker in 1..workers {
            let (signal, name) = (signal.clone(), format!("kuzure-{worker}"));
            _ = thread::Builder::new().name(name).spawn(move || signal.serve(worker));
        }
        Self(signal)
    }

    /// Runs a scope with so many workers, or serially if the threads are busy with another scope.
    pub fn run(&self, workers: usize, lead: Leader<'_>) {
        let queue = StageQueue::new(workers);
        let mut request = self.0.lock();
        if std::mem::replace(&mut request.is_busy, true) {
            drop(request);
            return lead(&ParallelScope::serial());
        }
        // SAFETY: a helper takes the queue only from the request, and counts itself active while it
        // still holds the lock. Nothing below unwinds or returns until the queue has left the
        // request and no helper is active.
        request.queue = Some(unsafe { &*std::ptr::from_ref(&queue) });
        request.epoch += 1;
        drop(request);
        self.0.changed.notify_all();
        let outcome = lead_queue(&queue, lead);
        self.0.lock().queue = None;
        spin_until(|| self.0.active.load(Ordering::Acquire) == 0);
        self.0.lock().is_busy = false;
        outcome.unwrap_or_else(|payload| resume_unwind(payload));
    }
}

impl Drop for WorkerThreads {
    fn drop(&mut self) {
        self.0.lock().is_shut_down = true;
        self.0.changed.notify_all();
    }
}
