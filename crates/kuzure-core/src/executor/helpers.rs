//! Where a crew's helpers come from: threads of our own, or a host's pool.

#![allow(unsafe_code)]

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::{fmt, thread};

use super::crew::{Board, Finally, wait_until};

/// A host's own threads, for a world to work on.
pub trait ThreadPool: Send + Sync {
    /// How many tasks it can run at once.
    fn threads(&self) -> usize;

    /// Calls `task` `count` times, side by side if it can, and returns when all calls have. They may
    /// run on any threads and in any order, even one after another.
    fn run(&self, count: usize, task: &(dyn Fn() + Sync));
}

impl fmt::Debug for dyn ThreadPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadPool").field("threads", &self.threads()).finish()
    }
}

impl PartialEq for dyn ThreadPool {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::addr_eq(self, other)
    }
}

/// Threads that sleep between crews. Unlike a pool's jobs, calling them allocates nothing.
#[derive(Debug)]
pub(super) struct Helpers(Arc<Bell>);

#[derive(Debug, Default)]
struct Bell {
    call: Mutex<Call>,
    rung: Condvar,
    /// The helpers that hold the board of the call.
    present: AtomicUsize,
}

#[derive(Debug, Default)]
struct Call {
    /// Its lifetime is a lie, which [`Helpers::attend`] makes good.
    board: Option<&'static Board>,
    number: u64,
    is_taken: bool,
    is_over: bool,
}

impl Bell {
    fn call(&self) -> MutexGuard<'_, Call> {
        self.call.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, worker: usize) {
        let mut answered = 0;
        loop {
            let is_idle = |call: &mut Call| {
                !call.is_over && (call.board.is_none() || call.number == answered)
            };
            let call = self.rung.wait_while(self.call(), is_idle);
            let call = call.unwrap_or_else(PoisonError::into_inner);
            let Some(board) = call.board else { return };
            answered = call.number;
            self.present.fetch_add(1, Ordering::Relaxed);
            drop(call);
            board.help(worker);
            self.present.fetch_sub(1, Ordering::Release);
        }
    }
}

impl Helpers {
    /// Starts one thread fewer than `workers`, or as many as the system lets it.
    pub fn start(workers: usize) -> Self {
        let bell = Arc::<Bell>::default();
        for worker in 1..workers {
            let (bell, name) = (bell.clone(), format!("kuzure-helper-{worker}"));
            _ = thread::Builder::new().name(name).spawn(move || bell.serve(worker));
        }
        Self(bell)
    }

    /// Has the threads help at a board while `lead` runs, unless they are at another.
    pub fn attend<R>(&self, board: &Board, lead: impl FnOnce() -> R) -> R {
        let mut call = self.0.call();
        if std::mem::replace(&mut call.is_taken, true) {
            drop(call);
            return lead();
        }
        // SAFETY: a helper takes the board only from the call, and counts itself present while it
        // still holds the lock. Before this returns or unwinds, the board has left the call and
        // nobody is present.
        call.board = Some(unsafe { &*std::ptr::from_ref(board) });
        call.number += 1;
        drop(call);
        let _dismiss = Finally(|| {
            self.0.call().board = None;
            board.close();
            wait_until(|| self.0.present.load(Ordering::Acquire) == 0);
            self.0.call().is_taken = false;
        });
        self.0.rung.notify_all();
        lead()
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        self.0.call().is_over = true;
        self.0.rung.notify_all();
    }
}
