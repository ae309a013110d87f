//! A stable counting sort that threads share.

#![allow(unsafe_code)]

use std::ops::Range;

use kuzure_core::executor::{DisjointSlice, ParallelScope};

/// Each part has a count for every bucket, and one thread sums those, so more would not pay.
const MAX_PARTS: usize = 8;

/// The shortest stretch of the input that is worth a part.
const PART_GRAIN: usize = 1024;

/// Only its memory is kept from sort to sort.
#[derive(Clone, Debug, Default)]
pub(crate) struct CountingSort {
    /// For each part of the input and each bucket: a count, and then where its next item goes.
    cursors: Vec<Vec<u32>>,
    /// Where each bucket starts, and then where the last ends.
    starts: Vec<u32>,
}

impl CountingSort {
    /// Fills `sorted` with the items of an input of length `len`, bucket by bucket.
    ///
    /// # Safety
    /// `items` yields each item of a stretch of the input, after its bucket. It is called twice for
    /// each stretch, and must yield the same buckets both times.
    pub unsafe fn sort<T, I>(
        &mut self,
        (len, items): (usize, impl Fn(Range<usize>) -> I + Sync),
        buckets: usize,
        sorted: &mut Vec<T>,
        scope: &ParallelScope<'_>,
    ) where
        T: Copy + Default + Send + Sync,
        I: Iterator<Item = (usize, T)>,
    {
        let most = if scope.wants_tasks() { scope.workers().clamp(2, MAX_PARTS) } else { 1 };
        let parts = (len / PART_GRAIN).clamp(1, most);
        let stretch = |part: usize| items(len * part / parts..len * (part + 1) / parts);
        self.cursors.resize_with(self.cursors.len().max(parts), Vec::new);
        let cursors = &mut self.cursors[..parts];
        scope.for_chunks(cursors, 1, |first, cursors| {
            for (part, counts) in (first..).zip(cursors) {
                counts.clear();
                counts.resize(buckets, 0);
                stretch(part).for_each(|(bucket, _)| counts[bucket] += 1);
            }
        });
        let mut end = 0;
        self.starts.clear();
        self.starts.extend((0..buckets).map(|bucket| {
            let start = end;
            for counts in cursors.iter_mut() {
                end += std::mem::replace(&mut counts[bucket], end);
            }
            start
        }));
        self.starts.push(end);
        sorted.resize(end as usize, T::default());
        let sorted = DisjointSlice::new(sorted);
        scope.for_chunks(cursors, 1, |first, cursors| {
            for (part, cursors) in (first..).zip(cursors) {
                stretch(part).for_each(|(bucket, item)| {
                    // SAFETY: the part has a place of its own for each item that it counted.
                    unsafe { *sorted.get_mut(cursors[bucket] as usize) = item };
                    cursors[bucket] += 1;
                });
            }
        });
    }

    /// Where the items of some buckets were put.
    pub fn range(&self, buckets: Range<usize>) -> Range<usize> {
        self.starts[buckets.start] as usize..self.starts[buckets.end] as usize
    }
}

#[cfg(test)]
mod tests {
    use kuzure_core::executor::Executor;

    use super::*;

    #[test]
    fn it_is_a_stable_sort_on_any_number_of_threads() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (len, buckets, threads) in [(0, 0, 1), (9, 40, 2), (5000, 33, 1), (9000, 2000, 5)] {
            let mut items: Vec<_> = (0..len).map(|item| (rng.usize(..buckets), item)).collect();
            let (mut sort, mut sorted) = (CountingSort::default(), Vec::new());
            let input = (len, |range: Range<usize>| items[range].iter().map(|&it| (it.0, it)));
            Executor::new(threads).scope_if(true, |scope| {
                // SAFETY: the items do not change.
                unsafe { sort.sort(input, buckets, &mut sorted, scope) }
            });
            items.sort_by_key(|item| item.0);
            assert_eq!(sorted, items);
            let lower = items.partition_point(|item| item.0 < buckets / 2);
            assert_eq!(sort.range(buckets / 2..buckets), lower..len);
        }
    }
}
