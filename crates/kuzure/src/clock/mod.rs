//! The clock: each second, tumbling pieces meet as the time and fall apart.

#[cfg(feature = "unfall")]
mod film;

#[cfg(feature = "unfall")]
pub use film::{ClockOptions, ClockReport, clock};
pub use kuzure_rewind::clock::{Bar, ClockStyle, Quad};

#[cfg(feature = "render")]
use {
    kuzure_render::{Camera, Options, view_of},
    kuzure_rewind::clock::ClockCamera,
};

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
    /// A [toss](ClockStyle::Toss) for a picture that is `aspect` times as wide as it is high, from
    /// 0.4 to 40.
    pub fn new(aspect: f32, seed: u64) -> Result<Self, JobError> {
        Self::with_style(ClockStyle::Toss, aspect, seed)
    }

    /// A clock of either style.
    ///
    /// ```
    /// use kuzure::{Clock, ClockStyle};
    ///
    /// let mut clock = Clock::with_style(ClockStyle::Floor, 16.0 / 9.0, 0)?;
    /// let mut formed = clock.bars(45_296.0)?.into_iter().filter(|block| block.age == 0.0);
    /// assert!(formed.all(|block| block.rotation == [0.0, 0.0, 0.0, 1.0]));
    /// # Ok::<(), kuzure::JobError>(())
    /// ```
    pub fn with_style(style: ClockStyle, aspect: f32, seed: u64) -> Result<Self, JobError> {
        kuzure_rewind::clock::Clock::new(style, aspect, seed).map(Self).map_err(JobError::new)
    }

    /// Gives every second one colour, in sRGB.
    #[must_use]
    pub fn color(self, color: [u8; 3]) -> Self {
        Self(self.0.color(color))
    }

    /// Sets the camera of the [`picture`](Self::picture), as [`Outputs::camera`](crate::Outputs::camera)
    /// takes it. A toss takes only `auto`.
    #[cfg(feature = "render")]
    pub fn camera(mut self, camera: &str) -> Result<Self, JobError> {
        self.0.camera = self.aim(camera.parse().map_err(JobError::new)?)?;
        Ok(self)
    }

    #[cfg(feature = "render")]
    fn aim(&self, camera: Camera) -> Result<ClockCamera, JobError> {
        if camera == Camera::default() {
            return Ok(self.0.camera);
        } else if self.0.style() == ClockStyle::Toss {
            return Err(JobError::new("the toss is seen from the front, and takes no camera"));
        }
        let size = [(1e4 * self.0.aspect()) as u32, 10_000];
        let view = view_of(self.0.bounds(), &Options { camera, size, ..Options::default() });
        Ok(ClockCamera { eye: view.eye().into(), target: view.target().into(), fov: view.fov() })
    }

    /// The least and the greatest x and y, in metres, of a toss's picture, in which no bar appears
    /// or vanishes, or of the space between a floor's walls.
    pub fn view(&self) -> [[f32; 2]; 2] {
        let bounds = self.0.bounds();
        [bounds.min, bounds.max].map(|corner| [corner.x, corner.y])
    }

    /// The clock at a time as flat faces, in the order in which to paint them on a dark background.
    pub fn picture(&mut self, time: f64) -> Result<Vec<Quad>, JobError> {
        self.0.picture(time).map_err(JobError::new)
    }

    /// The bars at a time, given in seconds since any midnight. The first call computes the
    /// seconds that are present, and later ones each new second: a toss at once, and a floor a
    /// little in every call. On a floor, the seconds travel toward +z, and show their time at z = 0.
    pub fn bars(&mut self, time: f64) -> Result<Vec<Bar>, JobError> {
        self.0.bars(time).map_err(JobError::new)
    }
}
