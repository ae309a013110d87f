//! The job of writing some seconds of the clock to files.

use std::io;

use kuzure_core::executor::Executor;
use kuzure_core::frames::{FrameSink, Recording};
use kuzure_core::math::Vec3;
use kuzure_core::progress::{Progress, report_progress};
use kuzure_render::Camera;
use web_time::Instant;

use super::{Clock, DAY, LEAD, RATE, face};
use crate::{JobError, Outputs, Settings, World};

/// The longest film, in seconds. Each takes about 0.3 MB.
const MAX_SECONDS: u32 = 3600;

/// The camera's distance, in widths of the face. From here the sides of the bars just show.
const DISTANCE: f32 = 3.0;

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

    /// Chooses another take.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    crate::machine::machine_options!();

    /// What to write. The clock sets its own camera, and a PNG shows the last of the times.
    pub fn outputs(self, outputs: Outputs) -> Self {
        Self { outputs, ..self }
    }
}

/// What came of filming the [`clock`].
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
    let threads = World::new(options.settings.clone())?.threads();
    let mut outputs = options.outputs.prepare_for("clock", None)?;
    if outputs.look.camera != Camera::default() {
        return Err(JobError::new("the clock is seen from the front, and takes no camera"));
    }
    let [width, height] = outputs.look.size;
    let clock = Clock::new(width as f32 / height as f32, options.seed)?;

    // The picture is the clock's view where the layers end, and is smaller in front of that.
    let (space, distance) = (clock.space(), DISTANCE * face::SIZE[0]);
    let target = Vec3 { z: space.min.z, ..space.centre() };
    let fov = 2.0 * libm::atanf(0.5 * space.size().y / distance);
    let eye = target + Vec3::new(0.0, 0.0, distance);
    outputs.look.camera = Camera::look_at(eye.into(), target.into(), fov).map_err(JobError::new)?;
    outputs.look.still = Some(f64::from(seconds - 1));

    let shown = || (options.at..options.at + seconds).map(|second| second % DAY);
    let (start, mut layers) = (Instant::now(), Vec::new());
    for second in shown() {
        report_progress(progress, "rewinding", layers.len(), seconds as usize)
            .map_err(JobError::cancelled)?;
        layers.push(clock.solve(second)?);
    }
    let solve_ms = 1000.0 * start.elapsed().as_secs_f64() / f64::from(seconds);
    let recording = overlay(&layers).map_err(JobError::new)?;
    outputs.write(&recording, &Executor::new(threads), progress)?;

    let shrink = 1.0 - space.size().z / distance;
    let half = space.size().component_mul(Vec3::new(0.5 * shrink, 0.5 * shrink, 0.5));
    let text = |second| face::fields(second).map(|field| format!("{field:02}")).join(":");
    Ok(ClockReport {
        times: shown().map(text).collect(),
        formed_frames: (0..layers.len()).map(|index| index * RATE).collect(),
        view: [(space.centre() - half).into(), (space.centre() + half).into()],
        solve_ms,
    })
}

/// One recording of layers that are a second apart, from the moment when the first is formed.
fn overlay(layers: &[Recording]) -> io::Result<Recording> {
    let mut film = kuzure_files::recording();
    film.begin(layers[0].header())?;
    // For each bar of each layer, its number in the film while it is present.
    let mut cast: Vec<_> = layers.iter().map(|layer| vec![None; layer.tracks().len()]).collect();
    let lead = LEAD as usize * RATE;
    for frame in 0..=layers.len() * RATE {
        let (first, last) = (frame.saturating_sub(lead) / RATE, (frame + lead) / RATE);
        for (index, layer) in layers.iter().enumerate().take(last + 1).skip(first) {
            for (track, actor) in layer.tracks().iter().zip(&mut cast[index]) {
                film.set_motion(actor, track.at(frame + lead - index * RATE), || {
                    track.actor().clone()
                })?;
            }
        }
        film.end_frame()?;
    }
    Ok(film)
}
