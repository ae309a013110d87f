//! Parallel loops for stages of a few microseconds each.
//!
//! A solver step has about a hundred stages, each of which must end before the next begins. Waking
//! a sleeping thread takes longer than most of them, so helpers spin for the length of one scope.

#![allow(unsafe_code)]

use std::cell::Cell;

use std::ops::Range;
use std::sync::atomic::{AtomicPtr, Ordering};

use std::time::Duration;

use super::queue::StageQueue;
use crate::clock;

/// Shares the tasks of each stage between the leading thread, which is worker 0, and its helpers.
///
/// A loop returns only if every one of its tasks has returned. A panic on any thread unwinds from
/// the loop in which it happened.
#[derive(Debug)]
pub struct ParallelScope<'a> {
    queue: Option<&'a StageQueue>,
    /// While it is timed, the time so far in loops that threads can share. The `Cell` also keeps a
    /// scope from being `Sync`, which it must not be: only the leader may post stages.
    parallel_time: Cell<Option<Duration>>,
}

impl<'a> ParallelScope<'a> {
    /// The calling thread alone.
    pub const fn serial() -> Self {
        Self { queue: None, parallel_time: Cell::new(None) }
    }

    pub(super) fn new(queue: &'a StageQueue) -> Self {
        Self { queue: Some(queue), parallel_time: Cell::new(None) }
    }

    /// How many threads may take tasks. Workers are numbered below this.
    pub fn workers(&self) -> usize {
        self.queue.map_or(1, StageQueue::workers)
    }

    /// Starts to sum the time spent in loops of several tasks, however many threads there are.
    pub fn start_timing(&self) {
        self.parallel_time.set(Some(Duration::ZERO));
    }

    /// That sum, or 0 if the scope is not timed.
    pub fn parallel_time(&self) -> Duration {
        self.parallel_time.get().unwrap_or_default()
    }

    /// Whether work should be cut into tasks: there are helpers, or the scope is timed as if there were.
    pub fn wants_tasks(&self) -> bool {
        self.queue.is_some() || self.parallel_time.get().is_some()
    }

    /// Calls `stage(worker, task)` once for each task below `tasks`, and returns when all are done.
    #[inline]
    pub fn run(&self, tasks: usize, stage: impl Fn(usize, usize) + Sync) {
        let start = self.parallel_time.get().filter(|_| tasks > 1).map(|sum| (sum, clock::now()));
        match self.queue {
            Some(queue) if tasks > 1 => queue.post(tasks, &stage, false),
            _ => (0..tasks).for_each(|task| stage(0, task)),
        }
        if let Some((sum, start)) = start {
            self.parallel_time.set(Some(sum + (clock::now() - start)));
        }
    }

    /// Calls `stage(worker, range)` on ranges that cover `0..len`. All but the last are a multiple
    /// of `grain` long.
    #[inline]
    pub fn for_ranges(&self, len: usize, grain: usize, stage: impl Fn(usize, Range<usize>) + Sync) {
        // A few tasks a worker even out their speeds; more would only cost claims.
        let tasks = if self.wants_tasks() { 4 * self.workers() } else { 1 };
        let size = len.div_ceil(tasks).max(1).next_multiple_of(grain);
        self.run(len.div_ceil(size), |worker, task| {
            stage(worker, task * size..len.min((task + 1) * size));
        });
    }

    /// Like [`ParallelScope::for_ranges`], with `stage(start, items)` given its own part of a slice.
    #[inline]
    pub fn for_chunks<T: Send>(
        &self,
        items: &mut [T],
        grain: usize,
        stage: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let start = AtomicPtr::new(items.as_mut_ptr());
        self.for_ranges(items.len(), grain, |_, range| {
            // SAFETY: the ranges lie within the slice, do not overlap, and are each given out once.
            let part = unsafe {
                let first = start.load(Ordering::Relaxed).add(range.start);
                std::slice::from_raw_parts_mut(first, range.len())
            };
            stage(range.start, part);
        });
    }

    /// The scope's last stage, with one task an item. A helper that finds none left goes to sleep.
    pub(super) fn finish_with<T: Send>(&self, items: &mut [T], job: impl Fn(usize, &mut T) + Sync) {
        let start = AtomicPtr::new(items.as_mut_ptr());
        // SAFETY: each index is within the slice, and is given out once.
        let stage =
            |_, index| job(index, unsafe { &mut *start.load(Ordering::Relaxed).add(index) });
        match self.queue {
            Some(queue) => queue.post(items.len(), &stage, true),
            None => (0..items.len()).for_each(|index| stage(0, index)),
        }
    }
}
