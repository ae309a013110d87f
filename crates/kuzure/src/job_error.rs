//! Why a job did not finish.

use std::fmt;

use kuzure_core::progress::Cancelled;
use kuzure_files::FileError;

/// Why a scene could not be opened, or a job did not finish.
///
/// A fault in a file shows as `file:line: cause`. With `{:#}`, the line is quoted below that.
#[derive(Clone, Debug)]
pub struct JobError(Box<Cause>);

#[derive(Clone, Debug)]
enum Cause {
    File(FileError),
    Other(String),
    Cancelled,
}

impl JobError {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self(Box::new(Cause::Other(cause.to_string())))
    }

    pub(crate) fn file(error: FileError) -> Self {
        Self(Box::new(Cause::File(error)))
    }

    pub(crate) fn cancelled(_: Cancelled) -> Self {
        Self(Box::new(Cause::Cancelled))
    }

    /// Whether the job stopped because its [`Progress`](crate::Progress) asked it to.
    pub fn is_cancelled(&self) -> bool {
        matches!(*self.0, Cause::Cancelled)
    }

    /// The line of the input that is at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        if let Cause::File(error) = &*self.0 { error.line() } else { None }
    }
}

impl From<crate::Error> for JobError {
    fn from(error: crate::Error) -> Self {
        Self::new(error)
    }
}

impl From<crate::StructureError> for JobError {
    fn from(error: crate::StructureError) -> Self {
        Self::new(error)
    }
}

impl fmt::Display for JobError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &*self.0 {
            Cause::File(error) => error.fmt(f),
            Cause::Other(cause) => f.write_str(cause),
            Cause::Cancelled => Cancelled.fmt(f),
        }
    }
}

impl std::error::Error for JobError {}
