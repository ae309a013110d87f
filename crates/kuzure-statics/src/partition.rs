//! Parallel loops over chunks whose bounds do not depend on the number of threads.
//!
//! The loops take their tasks as trait objects, so that the threading code is compiled once.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use kuzure_core::executor::ParallelScope;

use crate::tuning;

/// The bounds of equal chunks of `0..len`.
pub fn even_bounds(len: usize) -> Vec<usize> {
    bounds_every(len, tuning::MIN_CHUNK_LEN.max(len / tuning::MAX_CHUNKS))
}

fn bounds_every(len: usize, chunk_len: usize) -> Vec<usize> {
    (0..len).step_by(chunk_len).chain([len]).collect()
}

/// The bounds of consecutive chunks of these lengths: their prefix sums, from 0 to the total.
pub fn bounds_of(lengths: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut bounds = vec![0];
    lengths.into_iter().for_each(|len| bounds.push(bounds[bounds.len() - 1] + len));
    bounds
}

/// The range of one chunk.
#[inline(always)]
pub fn range(bounds: &[usize], task: usize) -> Range<usize> {
    bounds[task]..bounds[task + 1]
}

/// A slice split into chunks, each of which one task takes.
pub struct TaskChunks<'a, T>(Vec<Mutex<&'a mut [T]>>);

impl<'a, T> TaskChunks<'a, T> {
    /// Splits a slice at bounds that ascend from 0.
    pub fn new(mut items: &'a mut [T], bounds: &[usize]) -> Self {
        let mut chunks = Vec::with_capacity(bounds.len());
        for pair in bounds.windows(2) {
            let chunk = items.split_off_mut(..pair[1] - pair[0]);
            chunks.push(Mutex::new(chunk.expect("the bounds lie within the slice")));
        }
        Self(chunks)
    }

    /// Takes a chunk. A second call for the same task returns an empty slice.
    pub fn take(&self, task: usize) -> &'a mut [T] {
        std::mem::take(&mut *self.0[task].lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Calls `job` once with each task below `tasks`.
pub fn run(scope: &ParallelScope<'_>, tasks: usize, job: &(dyn Fn(usize) + Sync)) {
    scope.run(tasks, |_, task| job(task));
}

/// Calls `job` with the index and range of each chunk, and returns the results in order.
pub fn map<R: Send>(
    scope: &ParallelScope<'_>,
    bounds: &[usize],
    job: &(dyn Fn(usize, Range<usize>) -> R + Sync),
) -> Vec<R> {
    collect_in_chunks(scope, bounds.len() - 1, 1, |task| job(task, range(bounds, task)))
}

/// The vector of `item(index)` for each index below `len`. Page faults cost more than most
/// arithmetic, so it pays to fill even constant vectors in parallel.
pub fn collect<T: Send>(
    scope: &ParallelScope<'_>,
    len: usize,
    item: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let chunk_len = len.div_ceil(4 * scope.workers()).max(tuning::MIN_COLLECT_LEN);
    collect_in_chunks(scope, len, chunk_len, item)
}

#[allow(unsafe_code)]
fn collect_in_chunks<T: Send>(
    scope: &ParallelScope<'_>,
    len: usize,
    chunk_len: usize,
    item: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let mut items = Vec::with_capacity(len);
    let bounds = bounds_every(len, chunk_len);
    let chunks = TaskChunks::new(items.spare_capacity_mut(), &bounds);
    run(scope, bounds.len() - 1, &|task| {
        for (slot, index) in chunks.take(task).iter_mut().zip(bounds[task]..) {
            slot.write(item(index));
        }
    });
    drop(chunks);
    // SAFETY: the chunks cover `0..len`, and `run` returns only if every task has returned, having
    // written a whole chunk. After a panic it waits for the other tasks and unwinds, with the
    // length still 0.
    unsafe { items.set_len(len) };
    items
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use kuzure_core::executor::Executor;

    use super::*;

    #[test]
    fn collect_returns_every_item_or_unwinds() {
        let executor = Executor::new(3);
        let collect_unless = |failing: usize| {
            let item = |index: usize| {
                assert_ne!(index, failing);
                Box::new(index)
            };
            catch_unwind(AssertUnwindSafe(|| executor.scope(|scope| collect(scope, 1000, item))))
        };
        assert!([0, 500, 999].into_iter().all(|failing| collect_unless(failing).is_err()));
        assert!(collect_unless(1000).unwrap().into_iter().map(|item| *item).eq(0..1000));
    }
}
