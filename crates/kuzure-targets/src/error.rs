//! Why there is no target.

use kuzure_core::progress::Cancelled;

/// Why a source could not become pieces.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The source is empty, damaged or of a kind that cannot be drawn.
    #[error("{0}")]
    Unusable(String),
    /// The budget is too small.
    #[error("a budget of {budget} is too small to show the target; allow at least {least} pieces")]
    TooFew {
        /// The pieces that were allowed.
        budget: usize,
        /// A budget that works.
        least: usize,
    },
    /// The watcher asked to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

pub(crate) fn unusable(cause: impl ToString) -> Error {
    Error::Unusable(cause.to_string())
}
