//! The crate's error type.

use kuzure_core::progress::Cancelled;

/// Why a source could not become pieces.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The source is empty, damaged or of a kind that cannot be drawn.
    #[error("{0}")]
    Invalid(String),
    /// The budget is too small.
    #[error(
        "a budget of {budget} is too small to show the target; allow at least {minimum} pieces"
    )]
    TooFew {
        /// The pieces that were allowed.
        budget: usize,
        /// A budget that works.
        minimum: usize,
    },
    /// The progress callback cancelled the job.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// The motion could not be computed.
    #[cfg(feature = "unfall")]
    #[error(transparent)]
    Rewind(#[from] kuzure_rewind::Error),
}

#[cfg(feature = "unfall")]
pub(crate) fn invalid(cause: impl ToString) -> Error {
    Error::Invalid(cause.to_string())
}
