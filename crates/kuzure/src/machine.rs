//! The two options that every job has.

use kuzure_core::executor::{Executor, MAX_THREADS};

use crate::JobError;

/// So many threads, or one a core.
pub(crate) fn executor(threads: Option<usize>) -> Result<Executor, JobError> {
    match threads {
        None => Ok(Executor::default()),
        Some(count @ 1..=MAX_THREADS) => Ok(Executor::new(count)),
        Some(count) => {
            Err(JobError::new(format!("threads must be from 1 to {MAX_THREADS}, not {count}")))
        }
    }
}

/// The builders `threads` and `simd`, for options that keep them in a field `settings`.
#[cfg(feature = "render")]
macro_rules! machine_options {
    () => {
        /// The threads to use. The default is one a core, and the result is the same.
        pub fn threads(self, threads: usize) -> Self {
            Self { settings: self.settings.threads(threads), ..self }
        }

        /// The instruction set of the physics. The result is the same.
        pub fn simd(self, simd: crate::Simd) -> Self {
            Self { settings: self.settings.simd(simd), ..self }
        }
    };
}

#[cfg(feature = "render")]
pub(crate) use machine_options;
