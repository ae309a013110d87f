//! What can go wrong.

use std::io;

use kuzure_core::progress::Cancelled;

/// Why a picture was not made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options or the recording cannot give the output that was asked for.
    #[error("{0}")]
    Invalid(String),
    /// `ffmpeg` is missing, or it failed.
    #[error("{0}")]
    Ffmpeg(String),
    /// An output could not be written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The watcher asked the job to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Refuses, with the reason from `why`, unless `fine`.
pub(crate) fn require(fine: bool, why: impl FnOnce() -> String) -> Result<(), Error> {
    if fine { Ok(()) } else { Err(Error::Invalid(why())) }
}
