//! Conversion of errors and arrays, and handling of Ctrl-C.

use std::fmt::Display;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use kuzure::Progress;
use kuzure_core::executor::Executor;
use numpy::{Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// The time between checks for Ctrl-C. Checking more often would contend for the GIL.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

pub type Table<'py, T> = PyReadonlyArray2<'py, T>;

pub fn value_error(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// An executor with this many threads, or by default one per core.
pub fn executor(threads: Option<usize>) -> PyResult<Executor> {
    Executor::from_option(threads).map_err(|error| value_error(format_args!("threads {error}")))
}

pub fn rows<'a, T: Element, const N: usize>(table: &'a Table<T>) -> PyResult<&'a [[T; N]]> {
    Ok(table.as_slice()?.as_chunks().0)
}

pub fn table<T: Element, const N: usize>(
    py: Python<'_>,
    rows: Vec<[T; N]>,
) -> PyResult<Bound<'_, PyArray2<T>>> {
    let shape = [rows.len(), N];
    PyArray1::from_vec(py, rows.into_flattened()).reshape(shape)
}

/// Cancels a job when a signal handler raises. It holds the time of the last check, and the exception.
struct SignalCheck(Mutex<(Instant, Option<PyErr>)>);

impl Progress for SignalCheck {
    fn report(&self, _: &str, _: u64, _: u64) -> bool {
        let Ok(mut state) = self.0.lock() else { return false };
        if state.1.is_none() && state.0.elapsed() > SIGNAL_INTERVAL {
            *state = (Instant::now(), Python::attach(|py| py.check_signals().err()));
        }
        state.1.is_none()
    }
}

/// Runs a job without the GIL, until Ctrl-C. The job must report progress from the caller's thread.
pub fn interruptible<T: Send, E: Display + Send>(
    py: Python<'_>,
    job: impl FnOnce(&dyn Progress) -> Result<T, E> + Send,
) -> PyResult<T> {
    let signal_check = SignalCheck(Mutex::new((Instant::now(), None)));
    let result = py.detach(|| job(&signal_check));
    let signal = signal_check.0.into_inner().ok().and_then(|state| state.1);
    signal.map_or_else(|| result.map_err(value_error), Err)
}

/// As [`interruptible`], for a job that reports from other threads, where Python delivers no signals.
pub fn interruptible_parallel<T: Send, E: Display + Send>(
    py: Python<'_>,
    job: impl FnOnce(&dyn Progress) -> Result<T, E> + Send,
) -> PyResult<T> {
    let keep_running = &AtomicBool::new(true);
    interruptible(py, |signal_check| {
        let (running, ended) = channel::<()>();
        thread::scope(|scope| {
            let worker = scope.spawn(move || {
                let _running = running;
                job(&|_: &str, _, _| keep_running.load(Ordering::Relaxed))
            });
            while ended.recv_timeout(SIGNAL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                keep_running.store(signal_check.report("", 0, 0), Ordering::Relaxed);
            }
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}
