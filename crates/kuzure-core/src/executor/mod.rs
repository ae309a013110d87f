//! The one thread pool that serves every crate.

mod disjoint;
mod per_worker;
mod queue;
mod scope;
mod workers;

use std::process;
use std::sync::{Arc, OnceLock};

pub use disjoint::DisjointSlice;
pub use per_worker::PerWorker;
pub use scope::ParallelScope;
pub use workers::ThreadPool;
use workers::WorkerThreads;

/// The most threads that an executor may have.
pub const MAX_THREADS: usize = 256;

/// The most threads in a scope of many short stages. More would only contend for its queue.
const MAX_SPINNING: usize = 32;

/// A thread count outside `1..=MAX_THREADS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("must be from 1 to {MAX_THREADS}, not {0}")]
pub struct BadThreadCount(usize);

/// Runs work on its own threads or on a host's. Clones share those threads.
///
/// No thread starts before there is work for it, and where none can start, as in WebAssembly,
/// the work runs on the calling thread.
#[derive(Clone, Debug)]
pub struct Executor(Threads);

#[derive(Clone, Debug)]
enum Threads {
    Own(Arc<OwnThreads>),
    Host(Arc<dyn ThreadPool>),
}

#[derive(Debug, Default)]
struct OwnThreads {
    count: usize,
    /// The process that started the threads.
    process: OnceLock<u32>,
    workers: OnceLock<WorkerThreads>,
}

impl Default for Executor {
    /// The executor with one thread a core, which the whole process shares.
    fn default() -> Self {
        static SHARED: OnceLock<Executor> = OnceLock::new();
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        SHARED.get_or_init(|| Self::new(cores())).clone()
    }
}

impl Executor {
    /// An executor with its own threads, between 1 and [`MAX_THREADS`] of them.
    pub fn new(threads: usize) -> Self {
        let count = threads.clamp(1, MAX_THREADS);
        Self(Threads::Own(Arc::new(OwnThreads { count, ..OwnThreads::default() })))
    }

    /// The executor for a user's `threads` option: that many threads, or by default one a core.
    pub fn from_option(threads: Option<usize>) -> Result<Self, BadThreadCount> {
        match threads {
            None => Ok(Self::default()),
            Some(count @ 1..=MAX_THREADS) => Ok(Self::new(count)),
            Some(count) => Err(BadThreadCount(count)),
        }
    }

    /// An executor that runs on a host's threads, and starts none.
    pub fn on_pool(pool: Arc<dyn ThreadPool>) -> Self {
        Self(Threads::Host(pool))
    }

    /// How many threads work at once.
    pub fn threads(&self) -> usize {
        match &self.0 {
            Threads::Own(own) => own.count,
            Threads::Host(pool) => pool.threads(),
        }
    }

    /// Calls `job` with each index below `count`, and returns the results in order.
    pub fn map<T: Send>(&self, count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let mut results: Vec<Option<T>> = (0..count).map(|_| None).collect();
        self.for_each(&mut results, |index, result| *result = Some(job(index)));
        results.into_iter().flatten().collect()
    }

    /// Calls `job` with each item and its index. Each item is a task of its own.
    pub fn for_each<T: Send>(&self, items: &mut [T], job: impl Fn(usize, &mut T) + Sync) {
        self.scope_of(items.len().min(MAX_THREADS), |scope| scope.finish_with(items, &job));
    }

    /// Runs `lead` with the other threads ready to help, for work that comes in many short stages.
    /// They spin between stages, and sleep again when `lead` returns.
    pub fn scope<R: Send>(&self, lead: impl FnOnce(&ParallelScope<'_>) -> R + Send) -> R {
        self.scope_of(MAX_SPINNING, lead)
    }

    /// As [`Executor::scope`] if `is_parallel`, and else on the calling thread alone.
    pub fn scope_if<R: Send>(
        &self,
        is_parallel: bool,
        lead: impl FnOnce(&ParallelScope<'_>) -> R + Send,
    ) -> R {
        self.scope_of(if is_parallel { MAX_SPINNING } else { 1 }, lead)
    }

    fn scope_of<R: Send>(
        &self,
        most: usize,
        lead: impl FnOnce(&ParallelScope<'_>) -> R + Send,
    ) -> R {
        // Erasing the closure's type compiles its body once, and the threads' code once for all.
        let (mut lead, mut result) = (Some(lead), None);
        self.dispatch(most, &mut |scope| result = lead.take().map(|lead| lead(scope)));
        result.expect("the leader has run")
    }

    fn dispatch(&self, most: usize, lead: workers::Leader<'_>) {
        let count = self.threads().min(most);
        match &self.0 {
            Threads::Host(pool) if count > 1 => workers::run_on_pool(&**pool, count, lead),
            Threads::Own(own) if count > 1 && own.is_usable() => {
                own.workers.get_or_init(|| WorkerThreads::start(own.count)).run(count, lead);
            }
            _ => lead(&ParallelScope::serial()),
        }
    }
}

impl OwnThreads {
    /// WebAssembly has no threads, and a forked process has none of its parent's.
    fn is_usable(&self) -> bool {
        !cfg!(target_family = "wasm") && *self.process.get_or_init(process::id) == process::id()
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    /// A host's pool that starts a thread for each call, and counts them.
    #[derive(Default)]
    struct Spawning(AtomicUsize);

    impl ThreadPool for Spawning {
        fn threads(&self) -> usize {
            3
        }

        fn run(&self, count: usize, task: &(dyn Fn() + Sync)) {
            self.0.fetch_add(count, Ordering::Relaxed);
            std::thread::scope(|threads| (0..count).for_each(|_| drop(threads.spawn(task))));
        }
    }

    #[test]
    fn every_item_is_visited_once_in_every_stage() {
        for threads in [1, 2, 5] {
            let mut items = vec![0; 1003];
            Executor::new(threads).scope(|scope| {
                for _ in 0..500 {
                    scope.for_chunks(&mut items, 7, |start, part| {
                        part.iter_mut().zip(start..).for_each(|(item, index)| *item += index);
                    });
                }
            });
            assert!(items.iter().enumerate().all(|(index, &item)| item == 500 * index));
        }
    }

    #[test]
    fn a_map_runs_side_by_side_and_may_nest() {
        let pool = Arc::<Spawning>::default();
        for executor in [Executor::new(3), Executor::on_pool(pool.clone())] {
            let all_three = Barrier::new(3);
            let sums = executor.map(3, |outer| {
                all_three.wait();
                executor.map(4, |inner| 10 * outer + inner).iter().sum::<usize>()
            });
            assert_eq!(sums, [6, 46, 86]);
        }
        assert!(pool.0.load(Ordering::Relaxed) >= 3);
    }

    #[test]
    fn a_stage_in_which_a_helper_panicked_does_not_return() {
        let executor = Executor::new(2);
        let (both, mut has_returned) = (Barrier::new(2), false);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            executor.scope(|scope| {
                scope.run(2, |worker, _| {
                    both.wait();
                    assert!(worker == 0, "the helper's task");
                });
                has_returned = true;
            });
        }));
        assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&"the helper's task"));
        assert!(!has_returned);
        assert_eq!(executor.map(3, |index| index), [0, 1, 2]);
    }
}
