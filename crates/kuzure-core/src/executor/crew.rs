//! Threads that share out stages of a few microseconds each.
//!
//! A solver step has about a hundred stages, each of which must end before the next begins. Waking
//! a sleeping thread takes longer than most of them, so helpers spin for the length of one step.
//! The leader never waits for a helper that has not claimed a task.

#![allow(unsafe_code)]

use std::any::Any;
use std::cell::Cell;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::helpers::{Helpers, ThreadPool};

/// A stage: it is called with the number of a worker and of a task.
type Stage<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Spins before a waiting thread offers its core to others, in case threads outnumber cores.
const SPINS_BEFORE_YIELD: u32 = 2000;

/// More workers than this only contend for the board.
pub(super) const MAX_WORKERS: usize = 32;

/// Hands the tasks of a stage to the caller's thread and its helpers.
#[derive(Debug)]
pub struct Crew<'a> {
    board: Option<&'a Board>,
    /// Only the leader may post stages, so a crew is not `Sync`.
    leader: PhantomData<Cell<()>>,
}

#[derive(Debug, Default)]
#[repr(align(128))]
struct OwnLine<T>(T);

#[derive(Debug, Default)]
pub(super) struct Board {
    workers: usize,
    closed: AtomicBool,
    /// What a helper panicked with.
    panic: Mutex<Option<Box<dyn Any + Send>>>,
    /// Points to the current [`Stage`].
    stage: OwnLine<AtomicPtr<()>>,
    finished: OwnLine<AtomicUsize>,
    /// Each worker's unclaimed tasks, as `first << 32 | end`. A worker gets the same share of every
    /// stage, so that its data stays in its core's cache; the idle take from the others' ends.
    shares: [OwnLine<AtomicU64>; MAX_WORKERS],
}

/// Runs a closure when dropped, and so also on a panic.
pub(super) struct Finally<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

pub(super) fn gather<R>(helpers: &Helpers, threads: usize, lead: impl FnOnce(&Crew<'_>) -> R) -> R {
    let board = Board::new(threads);
    let result = helpers.attend(&board, || board.lead(lead));
    board.end(result)
}

/// Whichever of the pool's calls comes first leads, so that none waits for one that has not begun.
pub(super) fn borrow<R: Send>(
    pool: &dyn ThreadPool,
    lead: impl FnOnce(&Crew<'_>) -> R + Send,
) -> R {
    let (board, arrived) = (Board::new(pool.threads()), AtomicUsize::new(0));
    let (lead, result) = (Mutex::new(Some(lead)), Mutex::new(None));
    let arrive = || match arrived.fetch_add(1, Ordering::Relaxed) {
        0 => {
            let outcome = take(&lead).map(|lead| board.lead(lead));
            *result.lock().unwrap_or_else(PoisonError::into_inner) = outcome;
        }
        worker if worker < board.workers => board.help(worker),
        _ => {}
    };
    pool.run(board.workers, &arrive);
    // In case the pool ran nothing.
    arrive();
    board.end(take(&result).expect("the leader has finished"))
}

fn take<T>(slot: &Mutex<Option<T>>) -> Option<T> {
    slot.lock().unwrap_or_else(PoisonError::into_inner).take()
}

impl Crew<'_> {
    /// The caller's thread alone.
    pub const fn solo() -> Self {
        Self { board: None, leader: PhantomData }
    }

    /// How many threads may take tasks. Workers are numbered below this.
    pub fn workers(&self) -> usize {
        self.board.map_or(1, |board| board.workers)
    }

    /// Calls `stage(worker, task)` once for each task below `tasks`, and returns when all are done.
    #[inline]
    pub fn run(&self, tasks: usize, stage: impl Fn(usize, usize) + Sync) {
        match self.board {
            Some(board) if tasks > 1 => board.post(tasks, &stage),
            _ => (0..tasks).for_each(|task| stage(0, task)),
        }
    }

    /// Calls `stage(worker, range)` on ranges that cover `0..len`. All but the last are a multiple
    /// of `grain` long.
    #[inline]
    pub fn split(
        &self,
        len: usize,
        grain: usize,
        stage: impl Fn(usize, std::ops::Range<usize>) + Sync,
    ) {
        // A few tasks a worker even out their speeds; more would only cost claims.
        let tasks = if self.board.is_some() { 4 * self.workers() } else { 1 };
        let size = len.div_ceil(tasks).max(1).next_multiple_of(grain);
        self.run(len.div_ceil(size), |worker, task| {
            stage(worker, task * size..len.min((task + 1) * size));
        });
    }

    /// Like [`Crew::split`], with `stage(start, items)` given its own part of a slice.
    #[inline]
    pub fn chunks<T: Send>(
        &self,
        items: &mut [T],
        grain: usize,
        stage: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let start = AtomicPtr::new(items.as_mut_ptr());
        self.split(items.len(), grain, |_, range| {
            // SAFETY: the ranges lie within the slice, do not overlap, and are each given out once.
            let part = unsafe {
                let first = start.load(Ordering::Relaxed).add(range.start);
                std::slice::from_raw_parts_mut(first, range.len())
            };
            stage(range.start, part);
        });
    }
}

impl Board {
    fn new(threads: usize) -> Self {
        Self { workers: threads.clamp(1, MAX_WORKERS), ..Self::default() }
    }

    fn lead<R>(&self, lead: impl FnOnce(&Crew<'_>) -> R) -> R {
        let _close = Finally(|| self.close());
        lead(&Crew { board: Some(self), leader: PhantomData })
    }

    pub(super) fn close(&self) {
        self.closed.store(true, Ordering::Relaxed);
    }

    /// Once every helper has left, passes on the panic of any.
    fn end<R>(&self, result: R) -> R {
        take(&self.panic).map_or(result, |panic| resume_unwind(panic))
    }

    fn post(&self, tasks: usize, stage: Stage<'_>) {
        assert!(u32::try_from(tasks).is_ok(), "too many tasks in one stage");
        self.stage.0.store((&raw const stage).cast_mut().cast(), Ordering::Relaxed);
        self.finished.0.store(0, Ordering::Relaxed);
        let edge = |worker: usize| tasks as u64 * worker as u64 / self.workers as u64;
        for (worker, share) in self.shares[..self.workers].iter().enumerate() {
            share.0.store(edge(worker) << 32 | edge(worker + 1), Ordering::Release);
        }
        // Even on a panic, `stage` must outlive every task that a helper has claimed.
        let _wait = Finally(|| {
            let dropped = std::iter::from_fn(|| self.claim(0)).count();
            wait_until(|| self.finished.0.load(Ordering::Acquire) + dropped == tasks);
        });
        self.work(0);
    }

    pub(super) fn help(&self, worker: usize) {
        let help = || {
            while !self.closed.load(Ordering::Relaxed) {
                wait_until(|| self.work(worker) > 0 || self.closed.load(Ordering::Relaxed));
            }
        };
        if let Err(panic) = catch_unwind(AssertUnwindSafe(help)) {
            *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(panic);
        }
    }

    /// Runs tasks until none is left to claim, and returns how many.
    fn work(&self, worker: usize) -> usize {
        let claimed = Cell::new(0);
        let _report = Finally(|| {
            if claimed.get() > 0 {
                self.finished.0.fetch_add(claimed.get(), Ordering::Release);
            }
        });
        while let Some(task) = self.claim(worker) {
            claimed.set(claimed.get() + 1);
            // SAFETY: `post` stored the pointer before it offered this task, and does not return
            // until this task is reported as finished.
            let stage = unsafe { *self.stage.0.load(Ordering::Relaxed).cast::<Stage<'_>>() };
            stage(worker, task);
        }
        claimed.get()
    }

    fn claim(&self, worker: usize) -> Option<usize> {
        (worker..self.workers).chain(0..worker).find_map(|owner| {
            let take = |share: u64| {
                let rest = if owner == worker { share + (1 << 32) } else { share.wrapping_sub(1) };
                (share >> 32 < share & 0xffff_ffff).then_some(rest)
            };
            let share = &self.shares[owner].0;
            let before = share.fetch_update(Ordering::Acquire, Ordering::Relaxed, take).ok()?;
            Some(if owner == worker { before >> 32 } else { (before & 0xffff_ffff) - 1 } as usize)
        })
    }
}

pub(super) fn wait_until(done: impl Fn() -> bool) {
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

#[cfg(test)]
mod tests {
    use crate::executor::Executor;

    #[test]
    fn every_item_is_visited_once_in_every_stage() {
        for threads in [1, 2, 5] {
            let mut items = vec![0; 1003];
            Executor::new(threads).with_crew(|crew| {
                for _ in 0..500 {
                    crew.chunks(&mut items, 7, |start, part| {
                        part.iter_mut().zip(start..).for_each(|(item, index)| *item += index);
                    });
                }
            });
            assert!(items.iter().enumerate().all(|(index, &item)| item == 500 * index));
        }
    }

    #[test]
    #[should_panic(expected = "task 9")]
    fn a_panic_in_a_task_reaches_the_caller() {
        Executor::new(2).with_crew(|crew| crew.run(16, |_, task| assert!(task != 9, "task 9")));
    }
}
