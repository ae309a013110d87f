//! A host's thread pool that shows whether a world used threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use kuzure_rigid::ThreadPool;

/// Starts a thread for each task, and counts the calls. A step that uses threads makes one call.
#[derive(Default)]
pub struct CountingPool(AtomicUsize);

impl CountingPool {
    pub fn new() -> Arc<Self> {
        Arc::default()
    }

    pub fn calls(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

impl ThreadPool for CountingPool {
    fn threads(&self) -> usize {
        3
    }

    fn run(&self, count: usize, task: &(dyn Fn() + Sync)) {
        self.0.fetch_add(1, Ordering::Relaxed);
        std::thread::scope(|scope| (0..count).for_each(|_| drop(scope.spawn(task))));
    }
}
