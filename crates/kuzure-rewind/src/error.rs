//! The crate's error type.

use kuzure_core::progress::Cancelled;

/// Why there is no history. Pieces are named by their index.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option or the set of pieces cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// One piece cannot be used.
    #[error("piece {piece} {problem}")]
    Piece {
        /// Its index.
        piece: usize,
        /// What is wrong with it, and what would help.
        problem: String,
    },
    /// The input is valid, but no attempt gave a usable motion.
    #[error("{0}")]
    Unsolvable(&'static str),
    /// The forward simulation failed.
    #[error(transparent)]
    Forward(#[from] kuzure_rigid::Error),
    /// The sink failed.
    #[error(transparent)]
    Sink(#[from] std::io::Error),
    /// The progress callback cancelled the job.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

pub(crate) fn require(holds: bool, problem: impl FnOnce() -> String) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Invalid(problem())) }
}

pub(crate) fn piece_error(piece: usize, problem: impl Into<String>) -> Error {
    Error::Piece { piece, problem: problem.into() }
}
