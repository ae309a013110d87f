//! Sharing slices among a crew, in parts that do not depend on the number of threads.

use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use kuzure_core::executor::ParallelScope;

/// The items in each task of a plain loop: enough to outweigh handing it out.
const GRAIN: usize = 2048;

/// The bounds of equal parts of `0..len`.
pub fn even_bounds(len: usize) -> Vec<usize> {
    (0..len).step_by(GRAIN.max(len / 64)).chain([len]).collect()
}

/// The range of one part.
#[inline(always)]
pub fn range(bounds: &[usize], task: usize) -> Range<usize> {
    bounds[task]..bounds[task + 1]
}

/// A slice cut into parts, each of which one task takes.
pub struct Parts<'a, T>(Vec<Mutex<&'a mut [T]>>);

impl<'a, T> Parts<'a, T> {
    /// Cuts a slice at bounds that rise from 0.
    pub fn new(mut items: &'a mut [T], bounds: &[usize]) -> Self {
        let mut cut = |len| items.split_off_mut(..len).expect("the bounds lie within the slice");
        Self(bounds.windows(2).map(|pair| Mutex::new(cut(pair[1] - pair[0]))).collect())
    }

    /// Takes a part, once.
    pub fn take(&self, task: usize) -> &'a mut [T] {
        std::mem::take(&mut *self.0[task].lock().expect("nothing panics under this lock"))
    }
}

/// Calls `job` with the number and range of each part, and returns the results in order.
pub fn map<R: Send + Sync>(
    scope: &ParallelScope<'_>,
    bounds: &[usize],
    job: impl Fn(usize, Range<usize>) -> R + Sync,
) -> Vec<R> {
    let results: Vec<_> = bounds[1..].iter().map(|_| OnceLock::new()).collect();
    scope.run(results.len(), |_, task| {
        results[task].get_or_init(|| job(task, range(bounds, task)));
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// The running sums of some lengths, from 0 to their total.
pub fn bounds_of(lengths: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut bounds = vec![0];
    lengths.into_iter().for_each(|len| bounds.push(bounds[bounds.len() - 1] + len));
    bounds
}

/// A vector of `item(index)`. Fresh pages cost more than most arithmetic, so the crew shares them.
#[allow(unsafe_code)]
pub fn filled<T: Send>(
    scope: &ParallelScope<'_>,
    len: usize,
    item: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let mut items = Vec::with_capacity(len);
    scope.for_chunks(&mut items.spare_capacity_mut()[..len], 64, |start, part| {
        for (slot, index) in part.iter_mut().zip(start..) {
            slot.write(item(index));
        }
    });
    // SAFETY: the parts cover `0..len`, and each wrote all of its slots.
    unsafe { items.set_len(len) };
    items
}
