//! The clock in the terminal.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use console::Term;
use kuzure::{Clock, ClockStyle, JobError};

use super::screen::Screen;
use crate::progress::TerminalProgress;

/// Frames per second, unless the user chooses.
const FPS: f64 = 30.0;

pub struct LiveClock {
    /// The second of the day to start from, in place of the local time.
    pub at: Option<u32>,
    pub seconds: Option<u32>,
    pub seed: u64,
    pub style: ClockStyle,
    pub color: Option<[u8; 3]>,
    pub camera: Option<String>,
    pub fps: Option<f64>,
}

/// Switches the terminal to its alternate screen and hides the cursor, until it is dropped.
struct AlternateScreen;

impl AlternateScreen {
    fn begin() -> Self {
        let _ = send("\x1b[?1049h\x1b[?25l");
        Self
    }
}

impl Drop for AlternateScreen {
    fn drop(&mut self) {
        let _ = send("\x1b[0m\x1b[?25h\x1b[?1049l");
    }
}

fn send(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush())
}

impl LiveClock {
    /// Runs until the time is up, the user interrupts or the terminal is gone.
    pub fn run(&self, progress: &TerminalProgress) -> Result<String, JobError> {
        // A whole frame rate puts a frame exactly on each second.
        let fps = self.fps.filter(|fps| fps.is_finite()).unwrap_or(FPS).round().clamp(1.0, 240.0);
        let (terminal, started, _alternate_screen) =
            (Term::stdout(), Instant::now(), AlternateScreen::begin());
        let elapsed = || started.elapsed().as_secs_f64();
        let time = || self.at.map_or_else(super::now, |at| f64::from(at) + elapsed());
        let open = || {
            let screen = Screen::new(terminal.size());
            let clock = Clock::with_style(self.style, screen.aspect(), self.seed)?;
            let clock = self.color.into_iter().fold(clock, Clock::color);
            clock.camera(self.camera.as_deref().unwrap_or("auto")).map(|clock| (screen, clock))
        };
        let ((mut screen, mut clock), mut physics) = (open()?, Duration::ZERO);
        while !progress.is_interrupted()
            && self.seconds.is_none_or(|limit| elapsed() < limit.into())
        {
            if screen.size() != terminal.size() {
                (screen, clock) = open()?;
            }
            let start = Instant::now();
            let picture = clock.picture((time() * fps).floor() / fps)?;
            physics += start.elapsed();
            if send(&screen.update(&picture)).is_err() {
                break;
            }
            std::thread::sleep(Duration::from_secs_f64((1.001 - (time() * fps).fract()) / fps));
        }
        let percent = 100.0 * physics.as_secs_f64() / elapsed();
        Ok(format!("ran for {:.0} s; physics took {percent:.2}% of a core", elapsed()))
    }
}
