//! How long jobs report their progress, and how they are stopped.

/// Watches a long job. Any `Fn(&str, u64, u64) -> bool` is one, and `()` ignores all reports.
pub trait Progress: Sync {
    /// Hears that `done` of the `total` units of `stage` are finished. Returning `false` cancels
    /// the job.
    fn report(&self, stage: &str, done: u64, total: u64) -> bool;
}

impl Progress for () {
    fn report(&self, _: &str, _: u64, _: u64) -> bool {
        true
    }
}

impl<F: Fn(&str, u64, u64) -> bool + Sync> Progress for F {
    fn report(&self, stage: &str, done: u64, total: u64) -> bool {
        self(stage, done, total)
    }
}

/// The watcher asked the job to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// Reports progress, and turns a wish to stop into an error that `?` can pass up.
pub fn report_progress(
    to: &dyn Progress,
    stage: &str,
    done: usize,
    total: usize,
) -> Result<(), Cancelled> {
    if to.report(stage, done as u64, total as u64) { Ok(()) } else { Err(Cancelled) }
}
