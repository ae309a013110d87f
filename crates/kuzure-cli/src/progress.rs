//! The progress bar, and Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use kuzure::Progress;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// Work that is shorter than this shows no bar, which would only flicker.
const BAR_DELAY: Duration = Duration::from_millis(300);

/// Shows progress if standard error is a terminal, and cancels the job on Ctrl-C.
pub struct TerminalProgress {
    bar: ProgressBar,
    started: Instant,
    interrupted: Arc<AtomicBool>,
}

impl TerminalProgress {
    pub fn start() -> Self {
        // The first signal lets the job delete its temporary files, and a second ends it at once.
        // Where no handler can be set, a signal keeps its default action.
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [
            SIGINT,
            SIGTERM,
            #[cfg(unix)]
            signal_hook::consts::SIGHUP,
        ] {
            let _ = flag::register_conditional_default(signal, interrupted.clone())
                .and_then(|_| flag::register(signal, interrupted.clone()));
        }
        let style = ProgressStyle::with_template("{msg:>14} {wide_bar} {percent:>3}% {eta:>4}");
        let bar =
            ProgressBar::new(1).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar, started: Instant::now(), interrupted }
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// Prints a warning on standard error, above the bar.
    pub fn note(&self, note: &str) {
        self.bar.suspend(|| crate::print_to_stderr(format_args!("note: {note}")));
    }
}

impl Progress for TerminalProgress {
    fn report(&self, stage: &str, done: u64, total: u64) -> bool {
        if !self.bar.is_hidden() && self.started.elapsed() > BAR_DELAY {
            if self.bar.message() != stage || self.bar.length() != Some(total) {
                self.bar.reset();
                self.bar.set_length(total);
                self.bar.set_message(stage.to_string());
            }
            self.bar.set_position(done);
        }
        !self.is_interrupted()
    }
}

impl Drop for TerminalProgress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
