//! The one pool of threads that serves every crate.

mod crew;
mod helpers;
mod per_worker;
mod scattered;

use std::process;
use std::sync::{Arc, OnceLock};

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

pub use crew::Crew;
use helpers::Helpers;
pub use helpers::ThreadPool;
pub use per_worker::PerWorker;
pub use scattered::Scattered;

/// The most threads that an executor may have.
pub const MAX_THREADS: usize = 256;

/// Runs work on a fixed number of threads. Clones share those threads.
///
/// No thread starts before there is work for it, and where none can start, as in WebAssembly,
/// the work runs on the caller's.
#[derive(Clone, Debug)]
pub struct Executor {
    threads: usize,
    started: Arc<Started>,
}

#[derive(Debug, Default)]
struct Started {
    /// The process that started the threads.
    process: OnceLock<u32>,
    pool: OnceLock<Option<rayon::ThreadPool>>,
    helpers: OnceLock<Helpers>,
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
        Self { threads: threads.clamp(1, MAX_THREADS), started: Arc::default() }
    }

    /// How many threads work at once.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Calls `job` with each index below `count`, and returns the results in order.
    pub fn map<T: Send>(&self, count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        match self.pool() {
            Some(pool) => pool.install(|| (0..count).into_par_iter().map(&job).collect()),
            None => (0..count).map(job).collect(),
        }
    }

    /// Calls `job` with each item and its index.
    pub fn for_each<T: Send>(&self, items: &mut [T], job: impl Fn(usize, &mut T) + Sync) {
        let call = |(index, item): (usize, &mut T)| job(index, item);
        match self.pool() {
            Some(pool) => pool.install(|| items.par_iter_mut().enumerate().for_each(call)),
            None => items.iter_mut().enumerate().for_each(call),
        }
    }

    /// Keeps the threads at hand while `lead` runs on the caller's, for work that comes in many
    /// short stages. They spin between stages, and sleep again when `lead` returns.
    pub fn with_crew<R>(&self, lead: impl FnOnce(&Crew<'_>) -> R) -> R {
        let start = || Helpers::start(self.threads.min(crew::MAX_WORKERS));
        match self.started().map(|started| started.helpers.get_or_init(start)) {
            Some(helpers) => crew::gather(helpers, self.threads, lead),
            None => lead(&Crew::solo()),
        }
    }

    fn pool(&self) -> Option<&rayon::ThreadPool> {
        let builder = || ThreadPoolBuilder::new().thread_name(|index| format!("kuzure-{index}"));
        let start = || builder().num_threads(self.threads).build().ok();
        self.started()?.pool.get_or_init(start).as_ref()
    }

    /// A forked process has none of its parent's threads, and would wait for them for ever.
    fn started(&self) -> Option<&Started> {
        let is_ours = || *self.started.process.get_or_init(process::id) == process::id();
        (self.threads > 1 && !cfg!(target_family = "wasm") && is_ours()).then_some(&self.started)
    }
}

/// As [`Executor::with_crew`], on a host's threads.
pub fn with_crew_of<R: Send>(pool: &dyn ThreadPool, lead: impl FnOnce(&Crew<'_>) -> R + Send) -> R {
    crew::borrow(pool, lead)
}
