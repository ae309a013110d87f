//! The clock in the terminal.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use console::Term;
use kuzure::{Clock, JobError};

use super::screen::Screen;
use crate::watcher::Watcher;

/// Frames a second, unless the user chooses.
const FPS: f64 = 30.0;

pub struct Show {
    /// The second of the day to start from, in place of the local time.
    pub at: Option<u32>,
    pub seconds: Option<u32>,
    pub seed: u64,
    pub fps: Option<f64>,
}

/// The terminal's other screen with no cursor, until this is dropped.
struct Takeover;

impl Takeover {
    fn begin() -> Self {
        let _ = send("\x1b[?1049h\x1b[?25l");
        Self
    }
}

impl Drop for Takeover {
    fn drop(&mut self) {
        let _ = send("\x1b[0m\x1b[?25h\x1b[?1049l");
    }
}

fn send(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush())
}

impl Show {
    /// Runs until the time is up, the user interrupts or the terminal is gone.
    pub fn run(&self, watcher: &Watcher) -> Result<String, JobError> {
        // A whole number of frames in a second puts one on the second itself.
        let fps = self.fps.filter(|fps| fps.is_finite()).unwrap_or(FPS).round().clamp(1.0, 240.0);
        let (terminal, started, _takeover) = (Term::stdout(), Instant::now(), Takeover::begin());
        let elapsed = || started.elapsed().as_secs_f64();
        let time = || self.at.map_or_else(super::now, |at| f64::from(at) + elapsed());
        let open = || {
            let screen = Screen::new(terminal.size());
            Clock::new(screen.aspect(), self.seed).map(|clock| (screen, clock))
        };
        let ((mut screen, mut clock), mut physics) = (open()?, Duration::ZERO);
        while !watcher.is_interrupted() && self.seconds.is_none_or(|most| elapsed() < most.into()) {
            if screen.size() != terminal.size() {
                (screen, clock) = open()?;
            }
            let start = Instant::now();
            let bars = clock.bars((time() * fps).floor() / fps)?;
            physics += start.elapsed();
            if send(&screen.update(&bars, clock.view())).is_err() {
                break;
            }
            std::thread::sleep(Duration::from_secs_f64((1.001 - (time() * fps).fract()) / fps));
        }
        let share = 100.0 * physics.as_secs_f64() / elapsed();
        Ok(format!("ran for {:.0} s; physics took {share:.2}% of a core", elapsed()))
    }
}
