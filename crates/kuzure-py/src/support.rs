//! Errors, arrays and Ctrl-C.

use std::fmt::Display;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use kuzure::Progress;
use numpy::{Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// How long Ctrl-C may go unanswered. Asking more often would contend for the interpreter.
const PATIENCE: Duration = Duration::from_millis(50);

pub type Table<'py, T> = PyReadonlyArray2<'py, T>;

pub fn refuse(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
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

/// Cancels a job when a signal handler raises.
struct Watch(Mutex<(Instant, Option<PyErr>)>);

impl Progress for Watch {
    fn report(&self, _: &str, _: u64, _: u64) -> bool {
        let Ok(mut state) = self.0.lock() else { return false };
        if state.1.is_none() && state.0.elapsed() > PATIENCE {
            *state = (Instant::now(), Python::attach(|py| py.check_signals().err()));
        }
        state.1.is_none()
    }
}

/// Runs a job without the interpreter's lock. It must report its progress from the caller's thread.
pub fn watched<T: Send, E: Display + Send>(
    py: Python<'_>,
    job: impl FnOnce(&dyn Progress) -> Result<T, E> + Send,
) -> PyResult<T> {
    let watch = Watch(Mutex::new((Instant::now(), None)));
    let result = py.detach(|| job(&watch));
    let signal = watch.0.into_inner().ok().and_then(|state| state.1);
    signal.map_or_else(|| result.map_err(refuse), Err)
}

/// The same for a job that reports from other threads, which Python does not tell of signals.
pub fn supervised<T: Send, E: Display + Send>(
    py: Python<'_>,
    job: impl FnOnce(&dyn Progress) -> Result<T, E> + Send,
) -> PyResult<T> {
    let wanted = &AtomicBool::new(true);
    watched(py, |watch| {
        let (running, ended) = channel::<()>();
        thread::scope(|scope| {
            let worker = scope.spawn(move || {
                let _running = running;
                job(&|_: &str, _, _| wanted.load(Ordering::Relaxed))
            });
            while ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                wanted.store(watch.report("", 0, 0), Ordering::Relaxed);
            }
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}
