//! This crate's error.

use std::io;

use kuzure_core::progress::Cancelled;
use kuzure_files::FileError;

/// Why a scene could not be built or simulated.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An option is out of range, or the input cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// A file cannot be read, or has an error.
    #[error(transparent)]
    File(#[from] FileError),
    /// The engine rejected a call.
    #[error(transparent)]
    Engine(#[from] kuzure_rigid::Error),
    /// A backward step failed.
    #[error("{seconds:.2} s into the past: {source}")]
    BackwardStep {
        /// How long before the scene's start the step ended.
        seconds: f32,
        /// The engine's error.
        source: kuzure_rigid::Error,
    },
    /// Frames could not be recorded.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The progress callback asked to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
