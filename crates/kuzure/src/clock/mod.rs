//! The clock: each second, tumbling bars meet as the time and fall apart.

#[cfg(feature = "unfall")]
mod film;

#[cfg(feature = "unfall")]
pub use film::{ClockOptions, ClockReport, clock};
pub use kuzure_rewind::clock::Bar;

use crate::JobError;

/// The bars of a clock at any time of day, in constant memory.
///
/// It reads no clock itself, and what it shows depends only on the time that it is asked for. So
/// the time may jump, as it does after a sleep or at midnight.
///
/// ```
/// let mut clock = kuzure::Clock::new(16.0 / 9.0, 0)?;
/// let bars = clock.bars(11.0 * 3600.0 + 11.0 * 60.0 + 11.0)?;
/// // Six ones of two bars each, and two colons.
/// assert_eq!(bars.iter().filter(|bar| bar.age == 0.0).count(), 16);
/// # Ok::<(), kuzure::JobError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Clock(kuzure_rewind::clock::Clock);

impl Clock {
    /// A clock for a picture that is `aspect` times as wide as it is high, from 0.4 to 40.
    pub fn new(aspect: f32, seed: u64) -> Result<Self, JobError> {
        kuzure_rewind::clock::Clock::new(aspect, seed).map(Self).map_err(JobError::new)
    }

    /// The least and the greatest x and y of the picture, in metres. No bar appears or vanishes
    /// between them.
    pub fn view(&self) -> [[f32; 2]; 2] {
        self.0.view()
    }

    /// The bars at a time, given in seconds since any midnight. On the first call, and once a
    /// second after that, it computes a second's motion.
    pub fn bars(&mut self, time: f64) -> Result<Vec<Bar>, JobError> {
        self.0.bars(time).map_err(JobError::new)
    }
}
