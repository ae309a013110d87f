//! The renderer's error type.

use std::io;

use kuzure_core::progress::Cancelled;
use kuzure_files::FileError;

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
    /// A named output was refused, or could not be written.
    #[error(transparent)]
    File(#[from] FileError),
    /// The job was cancelled through its `Progress`.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Returns [`Error::Invalid`] with `message` unless `condition` holds.
pub(crate) fn require(condition: bool, message: impl FnOnce() -> String) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(Error::Invalid(message())) }
}
