//! The job of writing some seconds of the clock to files.

use kuzure_core::progress::Progress;
use kuzure_render::Camera;
use kuzure_rewind::clock::DAY;
use kuzure_rigid::executor_of;
use web_time::Instant;

use super::Clock;
use crate::{JobError, Outputs, Settings, World};

/// The longest film, in seconds. Each takes about 0.3 MB.
const MAX_SECONDS: u32 = 3600;

/// Which seconds of the [`clock`] to film. By default, five from midnight, and nothing is written.
#[derive(Clone, Debug)]
#[must_use]
pub struct ClockOptions {
    at: u32,
    seconds: u32,
    seed: u64,
    settings: Settings,
    outputs: Outputs,
}

impl Default for ClockOptions {
    fn default() -> Self {
        let (settings, outputs) = Default::default();
        Self { at: 0, seconds: 5, seed: 0, settings, outputs }
    }
}

impl ClockOptions {
    /// The first time to show, in seconds since midnight.
    pub fn at(self, second: u32) -> Self {
        Self { at: second % DAY, ..self }
    }

    /// How many seconds to show, from 1 to 3,600.
    pub fn seconds(self, seconds: u32) -> Self {
        Self { seconds, ..self }
    }

    /// The random seed. Each gives a different motion.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    crate::machine::machine_options!();

    /// What to write. The clock sets its own camera, and a PNG shows the last of the times.
    pub fn outputs(self, outputs: Outputs) -> Self {
        Self { outputs, ..self }
    }
}

/// The result of filming the [`clock`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClockReport {
    /// The times that were shown, such as `23:59:59`.
    pub times: Vec<String>,
    /// The frame of the trajectory that shows each.
    pub formed_frames: Vec<usize>,
    /// The least and the greatest corner of a box that holds the face and lies in the camera's
    /// view, in metres. No bar appears or vanishes in it.
    pub view: [[f32; 3]; 2],
    /// The mean milliseconds of physics for one second.
    pub solve_ms: f64,
}

/// Films some seconds of a [`Clock`]. The first time shows in the first frame, and the next one
/// second later.
///
/// ```
/// use kuzure::{ClockOptions, clock};
///
/// let report = clock(&ClockOptions::default().at(86_399).seconds(2), &())?;
/// assert_eq!(report.times, ["23:59:59", "00:00:00"]);
/// # Ok::<(), kuzure::JobError>(())
/// ```
pub fn clock(options: &ClockOptions, progress: &dyn Progress) -> Result<ClockReport, JobError> {
    let seconds = options.seconds;
    if !(1..=MAX_SECONDS).contains(&seconds) {
        return Err(JobError::new(format!(
            "seconds must be from 1 to {MAX_SECONDS}, not {seconds}"
        )));
    }
    let executor = executor_of(&World::new(options.settings.clone())?).clone();
    let mut outputs = options.outputs.prepare_for("clock", None)?;
    if outputs.look.camera != Camera::default() {
        return Err(JobError::new("the clock is seen from the front, and takes no camera"));
    }
    let [width, height] = outputs.look.size;
    let Clock(clock) = Clock::new(width as f32 / height as f32, options.seed)?;
    let camera = clock.camera();
    outputs.look.camera = Camera::look_at(camera.eye.into(), camera.target.into(), camera.fov)
        .map_err(JobError::new)?;
    outputs.look.still = Some(f64::from(seconds - 1));

    let start = Instant::now();
    let film = clock.film(options.at, seconds, progress).map_err(JobError::new)?;
    let solve_ms = 1000.0 * start.elapsed().as_secs_f64() / f64::from(seconds);
    let mut recording = kuzure_files::recording();
    film.record(&mut recording).map_err(JobError::new)?;
    outputs.write(&recording, &executor, progress)?;
    let view = [camera.visible.min.into(), camera.visible.max.into()];
    Ok(ClockReport { times: film.times(), formed_frames: film.formed_frames(), view, solve_ms })
}
