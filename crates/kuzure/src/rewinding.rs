//! What the jobs that compute a past share.

use kuzure_rewind::Error;

use crate::JobError;

pub(crate) fn failure(error: Error) -> JobError {
    match error {
        Error::Cancelled(cancelled) => JobError::cancelled(cancelled),
        other => JobError::new(other),
    }
}
