//! Scratch space for each worker of a crew.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::ParallelScope;

/// One value a worker, kept between steps so that its memory is reused. A clone starts empty.
#[derive(Debug, Default)]
pub struct PerWorker<T>(Vec<Slot<T>>);

/// Aligned so that two workers never write to one cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
struct Slot<T>(Mutex<T>);

impl<T: Default> PerWorker<T> {
    /// Makes sure that each of the crew's workers has a value.
    pub fn reserve(&mut self, scope: &ParallelScope<'_>) {
        self.0.resize_with(self.0.len().max(scope.workers()), Slot::default);
    }

    /// A worker's own value.
    pub fn get(&self, worker: usize) -> MutexGuard<'_, T> {
        self.0[worker].0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Every worker's value.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|slot| slot.0.get_mut().unwrap_or_else(PoisonError::into_inner))
    }
}

impl<T> Clone for PerWorker<T> {
    fn clone(&self) -> Self {
        Self(Vec::new())
    }
}
