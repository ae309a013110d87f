//! The options that every job has: `threads` and `simd`.

use kuzure_core::executor::Executor;

use crate::JobError;

/// An executor with this many threads, or by default one per core.
pub(crate) fn executor(threads: Option<usize>) -> Result<Executor, JobError> {
    Executor::from_option(threads).map_err(|error| JobError::new(format!("threads {error}")))
}

/// The builders `threads` and `simd`, for options that keep them in a field `settings`.
#[cfg(feature = "render")]
macro_rules! machine_options {
    () => {
        /// The threads to use. The default is one per core, and the result is the same.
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
