//! The job of writing some seconds of the clock to files.

use kuzure_core::progress::Progress;
use kuzure_render::{Camera, Floor};
use kuzure_rewind::clock::{ClockCamera, ClockStyle, DAY, FOG_COLOR, Film, WALL_COLOR};
use kuzure_rigid::executor_of;

use super::Clock;
use crate::{JobError, Outputs, Settings, World};

/// The longest film, in seconds.
const MAX_SECONDS: u32 = 3600;

/// Which seconds of the [`clock`] to film. By default, five of the toss from midnight, and
/// nothing is written.
#[derive(Clone, Debug)]
#[must_use]
pub struct ClockOptions {
    at: u32,
    seconds: u32,
    seed: u64,
    style: ClockStyle,
    color: Option<[u8; 3]>,
    settings: Settings,
    outputs: Outputs,
}

impl Default for ClockOptions {
    fn default() -> Self {
        let (settings, outputs) = Default::default();
        Self { at: 0, seconds: 5, seed: 0, style: ClockStyle::Toss, color: None, settings, outputs }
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

    /// How the pieces come to show the time.
    pub fn style(self, style: ClockStyle) -> Self {
        Self { style, ..self }
    }

    /// One colour for every second, in sRGB, in place of six in turn.
    pub fn color(self, color: [u8; 3]) -> Self {
        Self { color: Some(color), ..self }
    }

    crate::machine::machine_options!();

    /// What to write. A toss takes no camera, and a PNG shows the last of the times.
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
    /// The least and the greatest corner of a box around the first time, in the camera's view,
    /// in metres. Nothing appears or vanishes in it.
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
    let look = &mut outputs.look;
    let aspect = look.size[0] as f32 / look.size[1] as f32;
    let clock = Clock::with_style(options.style, aspect, options.seed)?;
    let mut clock = options.color.into_iter().fold(clock, Clock::color);
    let aim = |camera| {
        let ClockCamera { eye, target, fov } = clock.aim(camera)?;
        Camera::look_at(eye.into(), target.into(), fov).map_err(JobError::new)
    };
    (look.camera, look.camera_to) = (aim(look.camera)?, look.camera_to.map(aim).transpose()?);
    look.still = Some(f64::from(seconds - 1));
    let walls = match look.backdrop.floor {
        Floor::Color(color) => color,
        _ => WALL_COLOR,
    };

    let mut recording = kuzure_files::recording();
    let film = clock.0.film([options.at, seconds], walls, &mut recording, progress);
    let Film { times, formed_frames, view, dolly, solve_time } = film.map_err(JobError::new)?;
    if dolly.is_some() {
        (look.dolly, look.is_printed) = (dolly, true);
        look.backdrop.background.get_or_insert(FOG_COLOR);
    }
    outputs.write(&recording, &executor, progress)?;
    let (view, solve_ms) = ([view.min.into(), view.max.into()], 1000.0 * solve_time.as_secs_f64());
    Ok(ClockReport { times, formed_frames, view, solve_ms })
}
