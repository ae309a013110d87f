//! The error of a job, and the kind of each inner crate's error.

use std::error::Error;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::{fmt, io};

use kuzure_core::progress::Cancelled;
use kuzure_files::FileError;

/// Why a scene could not be opened, or a job did not finish.
///
/// An error in a file is displayed as `file:line: cause`. With `{:#}`, the line is quoted below.
/// [`Error::source`] gives the underlying error, such as an [`io::Error`] or the engine's
/// [`Error`](crate::Error).
#[derive(Clone, Debug)]
pub struct JobError {
    kind: JobErrorKind,
    // Errors are immutable, so a panic cannot leave one half changed.
    cause: Arc<AssertUnwindSafe<Cause>>,
}

/// The category of a [`JobError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum JobErrorKind {
    /// An option, or the content of a file, is malformed or out of range.
    InvalidInput,
    /// A file could not be read or written, or an external program such as `ffmpeg` failed.
    Io,
    /// The job's [`Progress`](crate::Progress) asked it to stop.
    Cancelled,
    /// The input is valid, but has no solution that the job can find.
    Unsolvable,
}

#[derive(Debug)]
enum Cause {
    Message(String),
    Error(Box<dyn Error + Send + Sync>),
}

impl JobError {
    /// Wraps an inner error with its kind. A bare message means invalid input.
    pub(crate) fn new(cause: impl IntoJobError) -> Self {
        cause.into_job_error()
    }

    pub(crate) fn file(error: FileError) -> Self {
        Self::new(error)
    }

    pub(crate) fn cancelled(error: Cancelled) -> Self {
        Self::new(error)
    }

    pub(crate) fn with_kind(self, kind: JobErrorKind) -> Self {
        Self { kind, ..self }
    }

    fn from_cause(cause: Cause) -> Self {
        Self { kind: JobErrorKind::InvalidInput, cause: Arc::new(AssertUnwindSafe(cause)) }
    }

    /// The category of the error.
    pub fn kind(&self) -> JobErrorKind {
        self.kind
    }

    /// Whether the job stopped because its [`Progress`](crate::Progress) asked it to.
    pub fn is_cancelled(&self) -> bool {
        self.kind == JobErrorKind::Cancelled
    }

    /// The line of the input that has the error, counted from 1.
    pub fn line(&self) -> Option<usize> {
        let Cause::Error(error) = &self.cause.0 else { return None };
        error.downcast_ref::<FileError>()?.line()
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
        match &self.cause.0 {
            Cause::Message(message) => f.write_str(message),
            Cause::Error(error) => fmt::Display::fmt(error, f),
        }
    }
}

impl Error for JobError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        let Cause::Error(error) = &self.cause.0 else { return None };
        // An inner error that only adds context is skipped: callers cannot name its type.
        Some(error.source().unwrap_or(&**error))
    }
}

/// A private `Into<JobError>`, which keeps the inner crates' types out of the public API.
pub(crate) trait IntoJobError {
    fn into_job_error(self) -> JobError;
}

impl IntoJobError for String {
    fn into_job_error(self) -> JobError {
        JobError::from_cause(Cause::Message(self))
    }
}

impl IntoJobError for &str {
    fn into_job_error(self) -> JobError {
        JobError::new(self.to_owned())
    }
}

impl IntoJobError for kuzure_scenes::Error {
    fn into_job_error(self) -> JobError {
        match self {
            Self::Invalid(message) => JobError::new(message),
            Self::File(error) => JobError::new(error),
            Self::Engine(error) => JobError::new(error),
            Self::Io(error) => JobError::new(error),
            Self::Cancelled(error) => JobError::new(error),
            Self::BackwardStep { ref source, .. } => {
                let kind = engine_kind(source);
                JobError::from_cause(Cause::Error(Box::new(self))).with_kind(kind)
            }
        }
    }
}

/// Implements [`IntoJobError`] for error types, each with an expression for its kind.
macro_rules! kinds {
    ($($(#[$feature:meta])* $error:ident: $type:ty => $kind:expr,)*) => {$(
        $(#[$feature])*
        impl IntoJobError for $type {
            fn into_job_error(self) -> JobError {
                let $error = &self;
                let kind = $kind;
                JobError::from_cause(Cause::Error(Box::new(self))).with_kind(kind)
            }
        }
    )*};
}

kinds! {
    _error: Cancelled => JobErrorKind::Cancelled,
    _error: io::Error => JobErrorKind::Io,
    _error: crate::StructureError => JobErrorKind::InvalidInput,
    error: FileError => file_kind(error),
    error: crate::Error => engine_kind(error),
    #[cfg(feature = "render")]
    error: kuzure_render::Error => match error {
        kuzure_render::Error::File(error) => file_kind(error),
        kuzure_render::Error::Cancelled(_) => JobErrorKind::Cancelled,
        kuzure_render::Error::Io(_) | kuzure_render::Error::Ffmpeg(_) => JobErrorKind::Io,
        _ => JobErrorKind::InvalidInput,
    },
    #[cfg(feature = "clock")]
    error: kuzure_rewind::Error => rewind_kind(error),
    #[cfg(feature = "unfall")]
    error: kuzure_targets::Error => match error {
        kuzure_targets::Error::Cancelled(_) => JobErrorKind::Cancelled,
        kuzure_targets::Error::Rewind(error) => rewind_kind(error),
        _ => JobErrorKind::InvalidInput,
    },
}

#[cfg(feature = "clock")]
fn rewind_kind(error: &kuzure_rewind::Error) -> JobErrorKind {
    use kuzure_rewind::Error;
    match error {
        Error::Cancelled(_) => JobErrorKind::Cancelled,
        Error::Sink(_) => JobErrorKind::Io,
        Error::Unsolvable(_) => JobErrorKind::Unsolvable,
        Error::Forward(error) => engine_kind(error),
        _ => JobErrorKind::InvalidInput,
    }
}

fn file_kind(error: &FileError) -> JobErrorKind {
    error.source().map_or(JobErrorKind::InvalidInput, |_| JobErrorKind::Io)
}

#[cfg(feature = "render")]
impl IntoJobError for kuzure_collapse::simulation::CollapseError {
    fn into_job_error(self) -> JobError {
        match self {
            Self::Cancelled(error) => JobError::new(error),
            Self::Rigid(error) => JobError::new(error),
            Self::Recording(error) => JobError::new(error),
            Self::NotConverged => {
                JobError::new(self.to_string()).with_kind(JobErrorKind::Unsolvable)
            }
        }
    }
}

#[cfg(feature = "unfall")]
impl IntoJobError for kuzure_scenes::demo::DemoError {
    fn into_job_error(self) -> JobError {
        match self {
            Self::Collapse(error) => JobError::new(error),
            Self::Recording(error) => JobError::new(error),
            Self::Render(error) => JobError::new(error),
            Self::Rewind(error) => JobError::new(error),
            Self::Targets(error) => JobError::new(error),
        }
    }
}

fn engine_kind(error: &crate::Error) -> JobErrorKind {
    match error {
        crate::Error::RanAway { .. } | crate::Error::NoBounce(_) => JobErrorKind::Unsolvable,
        _ => JobErrorKind::InvalidInput,
    }
}
