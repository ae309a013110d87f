//! The lock-free queue from which a scope's threads claim the tasks of one stage at a time.
//!
//! The leader never waits for a helper that has not claimed a task.

#![allow(unsafe_code)]

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::MAX_THREADS;

/// A stage: it is called with the number of a worker and of a task.
type Stage<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Spins before a waiting thread offers its core to others, in case threads outnumber cores.
const SPINS_BEFORE_YIELD: u32 = 2000;

#[derive(Debug, Default)]
#[repr(align(128))]
struct CachePadded<T>(T);

#[derive(Debug)]
pub(super) struct StageQueue {
    workers: usize,
    /// Set once no further stage will be posted.
    is_closed: AtomicBool,
    has_panicked: AtomicBool,
    /// The payload of a task's panic.
    panic: Mutex<Option<Box<dyn Any + Send>>>,
    /// Points to the current [`Stage`].
    stage: CachePadded<AtomicPtr<()>>,
    /// The tasks of the current stage that have returned or panicked.
    finished: CachePadded<AtomicUsize>,
    /// Each worker's unclaimed tasks, as `first << 32 | end`. A worker gets the same range of every
    /// stage, so that its data stays in its core's cache. Idle workers steal from the ends.
    ranges: [CachePadded<AtomicU64>; MAX_THREADS],
}

impl StageQueue {
    pub fn new(workers: usize) -> Self {
        Self {
            workers: workers.clamp(1, MAX_THREADS),
            is_closed: AtomicBool::default(),
            has_panicked: AtomicBool::default(),
            panic: Mutex::default(),
            stage: CachePadded::default(),
            finished: CachePadded::default(),
            ranges: [const { CachePadded(AtomicU64::new(0)) }; MAX_THREADS],
        }
    }

    pub fn workers(&self) -> usize {
        self.workers
    }

    /// Lets the helpers leave, once no task is left to claim.
    pub fn close(&self) {
        self.is_closed.store(true, Ordering::Release);
    }

    /// Offers a stage's tasks, takes part in them, and returns when all have returned. If one
    /// panicked, so does this, after the others have finished.
    pub fn post(&self, tasks: usize, stage: Stage<'_>, is_last: bool) {
        assert!(u32::try_from(tasks).is_ok(), "too many tasks in one stage");
        self.stage.0.store((&raw const stage).cast_mut().cast(), Ordering::Relaxed);
        self.finished.0.store(0, Ordering::Relaxed);
        let edge = |worker: usize| tasks as u64 * worker as u64 / self.workers as u64;
        for (worker, range) in self.ranges[..self.workers].iter().enumerate() {
            range.0.store(edge(worker) << 32 | edge(worker + 1), Ordering::Release);
        }
        if is_last {
            self.close();
        }
        // A panic ends a call of `work` early, and the other tasks must still be counted.
        while self.work(0) > 0 && self.has_panicked.load(Ordering::Relaxed) {}
        spin_until(|| self.finished.0.load(Ordering::Acquire) == tasks);
        if self.has_panicked.load(Ordering::Relaxed) {
            self.has_panicked.store(false, Ordering::Relaxed);
            let payload = self.panic.lock().unwrap_or_else(PoisonError::into_inner).take();
            resume_unwind(payload.expect("the payload is stored before the flag"));
        }
    }

    /// Runs tasks as they are posted, until the queue closes.
    pub fn help(&self, worker: usize) {
        let is_closed = Cell::new(worker >= self.workers);
        while !is_closed.get() {
            spin_until(|| {
                is_closed.set(self.is_closed.load(Ordering::Acquire));
                self.work(worker) > 0 || is_closed.get()
            });
        }
    }

    /// Runs tasks until one panics or none is left to claim, and returns how many. It never unwinds.
    fn work(&self, worker: usize) -> usize {
        let mut claimed = 0;
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            while let Some(task) = self.claim(worker) {
                claimed += 1;
                // SAFETY: `post` stored the pointer before it offered this task, and neither returns
                // nor unwinds until this task is counted as finished.
                let stage = unsafe { *self.stage.0.load(Ordering::Relaxed).cast::<Stage<'_>>() };
                stage(worker, task);
            }
        }));
        if let Err(payload) = outcome {
            *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(payload);
            self.has_panicked.store(true, Ordering::Relaxed);
        }
        if claimed > 0 {
            // This also publishes the flag, so the leader cannot take a failed stage for a whole one.
            self.finished.0.fetch_add(claimed, Ordering::Release);
        }
        claimed
    }

    fn claim(&self, worker: usize) -> Option<usize> {
        (worker..self.workers).chain(0..worker).find_map(|owner| {
            let take = |range: u64| {
                let rest = if owner == worker { range + (1 << 32) } else { range.wrapping_sub(1) };
                (range >> 32 < range & 0xffff_ffff).then_some(rest)
            };
            let range = &self.ranges[owner].0;
            let before = range.fetch_update(Ordering::Acquire, Ordering::Relaxed, take).ok()?;
            Some(if owner == worker { before >> 32 } else { (before & 0xffff_ffff) - 1 } as usize)
        })
    }
}

pub(super) fn spin_until(done: impl Fn() -> bool) {
    let mut spins = 0;
    while !done() {
        if spins < SPINS_BEFORE_YIELD {
            spins += 1;
            std::hint::spin_loop();
        } else {
            std::thread::yield_now();
        }
    }
}
