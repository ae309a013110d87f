//! The job of simulating a scene.

mod film;
mod marks;
mod report;

use std::time::Duration;

use kuzure_core::executor::Executor;
use kuzure_core::frames::FrameSink;
use kuzure_core::progress::{Progress, report_progress};
use kuzure_files::scene::SceneSpec;
use web_time::Instant;

use crate::{Backward, BodyId, BodyKind, JobError, Outputs, Scene, Settings, World};
pub(crate) use film::{COLORS, actor, motion};
use film::{introduce, motions, record};
use marks::Marks;
pub use marks::Show;
use report::Log;
pub use report::{BodyReport, EventKind, EventReport, JointReport, RunReport};

/// The most steps in a run.
const MAX_STEPS: u64 = 100_000_000;

/// The most states of moving bodies in a recording. Each takes 60 bytes.
const MAX_STATES: u64 = 100_000_000;

/// How to [`run`] a scene. By default it runs for the scene's `seconds` and writes nothing.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RunOptions {
    length: Option<Length>,
    settings: Settings,
    outputs: Outputs,
    backward: Option<Backward>,
    shown: Vec<Show>,
}

#[derive(Clone, Copy, Debug)]
enum Length {
    Steps(u64),
    Seconds(f64),
}

impl RunOptions {
    /// Runs for this many steps.
    pub fn steps(self, steps: u64) -> Self {
        Self { length: Some(Length::Steps(steps)), ..self }
    }

    /// Runs for the whole number of steps that is nearest to this time.
    pub fn seconds(self, seconds: f64) -> Self {
        Self { length: Some(Length::Seconds(seconds)), ..self }
    }

    crate::machine::machine_options!();

    /// What to write. Without outputs, nothing is recorded.
    pub fn outputs(self, outputs: Outputs) -> Self {
        Self { outputs, ..self }
    }

    /// Computes the scene's past by [`World::step_backward`]. The report then holds the earliest
    /// state, and the outputs play forward from there to the scene as it is given.
    pub fn backward(self, backward: Backward) -> Self {
        Self { backward: Some(backward), ..self }
    }

    /// Adds a kind of vector to the pictures.
    pub fn show(mut self, vectors: Show) -> Self {
        self.shown.push(vectors);
        self
    }

    fn step_count(&self, spec: &SceneSpec) -> Result<u64, JobError> {
        let steps = match self.length.unwrap_or(Length::Seconds(spec.seconds.into())) {
            Length::Steps(steps) => steps,
            Length::Seconds(seconds) if seconds >= 0.0 => {
                (seconds / f64::from(spec.dt)).round() as u64
            }
            Length::Seconds(seconds) => {
                return Err(JobError::new(format!("seconds must be 0 or more, not {seconds}")));
            }
        };
        if steps > MAX_STEPS {
            return Err(JobError::new(format!("the run is over the limit of {MAX_STEPS} steps")));
        }
        let moving = spec.bodies.iter().filter(|body| body.kind != BodyKind::Static).count();
        if !self.outputs.is_empty() && moving as u64 * steps > MAX_STATES {
            return Err(JobError::new(format!(
                "{moving} bodies for {steps} steps are over the limit of {MAX_STATES} recorded \
                 states; shorten the run, or write no output"
            )));
        }
        Ok(steps)
    }
}

/// Simulates a scene and writes the outputs. They are checked before the first step, and after
/// an error or a cancellation none of them is left half written.
///
/// ```
/// use kuzure::{RunOptions, Scene, SceneOptions, run};
///
/// let scene = Scene::built_in("pile", &SceneOptions::default().pieces(10), &())?;
/// let report = run(&scene, &RunOptions::default().seconds(0.5), &())?;
/// assert_eq!((report.steps, report.bodies.len()), (30, 10));
/// # Ok::<(), kuzure::JobError>(())
/// ```
pub fn run(
    scene: &Scene,
    options: &RunOptions,
    progress: &dyn Progress,
) -> Result<RunReport, JobError> {
    let spec = &scene.spec;
    let steps = options.step_count(spec)?;
    if options.backward.is_some() && !options.shown.is_empty() {
        return Err(JobError::new("vectors cannot be shown in a backward run"));
    }
    let mut outputs = options.outputs.prepare(scene)?;
    let (mut world, ids) = scene.world(options.settings.clone())?;
    let mut log = Log::new(&ids);
    let mut marks = Marks::new(&options.shown, spec, &world);
    marks.prepare(spec, &mut outputs.look);
    let mut ids: Vec<_> = ids.into_iter().map(Some).collect();
    let mut recording = (!options.outputs.is_empty()).then(kuzure_files::recording);
    let sink = recording.as_mut().map(|recording| recording as &mut dyn FrameSink);
    let busy = match options.backward {
        None => {
            let film = sink.map(|sink| (sink, &mut marks));
            forward((spec, steps), (&mut world, &mut ids), film, &mut log, progress)?
        }
        Some(backward) => rewind((spec, steps, backward), (&mut world, &ids), sink, progress)?,
    };
    if let Some(recording) = &recording {
        outputs.write(recording, &Executor::new(world.threads()), progress)?;
    }

    Ok(RunReport::new((spec, steps), (&world, &ids), busy, log))
}

/// Takes the steps, and returns the time that they took.
fn forward(
    (spec, steps): (&SceneSpec, u64),
    (world, ids): (&mut World, &mut [Option<BodyId>]),
    mut film: Option<(&mut dyn FrameSink, &mut Marks)>,
    log: &mut Log,
    progress: &dyn Progress,
) -> Result<Duration, JobError> {
    if let Some((sink, _)) = &mut film {
        introduce(*sink, spec, world, ids).map_err(JobError::new)?;
    }
    let (mut removals, mut busy) = (removals(spec), Duration::ZERO);
    for step in 0..=steps {
        if step > 0 {
            let start = Instant::now();
            world.step(spec.dt)?;
            busy += start.elapsed();
            log.note(world.events(), step as f32 * spec.dt);
        }
        let mut removed = Vec::new();
        while let Some((_, index)) = removals.pop_if(|(due, _)| *due <= step) {
            ids[index].take().map(|id| world.remove(id)).transpose()?;
            removed.push(index);
        }
        if let Some((sink, marks)) = &mut film {
            marks.draw(*sink, world).map_err(JobError::new)?;
            record(*sink, motions(world, ids), &removed).map_err(JobError::new)?;
        }
        report_progress(progress, "simulating", step as usize, steps as usize)
            .map_err(JobError::cancelled)?;
    }
    Ok(busy)
}

/// The same into the past, where no body has been removed yet.
fn rewind(
    (spec, steps, backward): (&SceneSpec, u64, Backward),
    (world, ids): (&mut World, &[Option<BodyId>]),
    sink: Option<&mut dyn FrameSink>,
    progress: &dyn Progress,
) -> Result<Duration, JobError> {
    // A step of no length checks the options.
    world.step_backward(0.0, backward)?;
    let (mut backward_in_time, mut busy) = (kuzure_files::recording(), Duration::ZERO);
    if sink.is_some() {
        introduce(&mut backward_in_time, spec, world, ids).map_err(JobError::new)?;
    }
    for step in 0..=steps {
        if step > 0 {
            let start = Instant::now();
            world.step_backward(spec.dt, backward).map_err(|error| {
                JobError::new(format!("{:.2} s into the past: {error}", step as f32 * spec.dt))
            })?;
            busy += start.elapsed();
        }
        if sink.is_some() {
            record(&mut backward_in_time, motions(world, ids), &[]).map_err(JobError::new)?;
        }
        report_progress(progress, "simulating", step as usize, steps as usize)
            .map_err(JobError::cancelled)?;
    }
    if let Some(sink) = sink {
        introduce(sink, spec, world, ids).map_err(JobError::new)?;
        for frame in (0..backward_in_time.frame_count()).rev() {
            let motions = backward_in_time.tracks().iter().map(|track| track.at(frame));
            record(sink, motions, &[]).map_err(JobError::new)?;
        }
        backward_in_time.check().map_err(JobError::new)?;
    }
    Ok(busy)
}

/// The step after which each body leaves, and its index. The last to leave comes first.
fn removals(spec: &SceneSpec) -> Vec<(u64, usize)> {
    let step = |seconds: f32| (f64::from(seconds) / f64::from(spec.dt)).round() as u64;
    let bodies = spec.bodies.iter().enumerate();
    let mut removals: Vec<_> =
        bodies.filter_map(|(index, body)| Some((step(body.remove_at?), index))).collect();
    removals.sort_unstable_by(|a, b| b.cmp(a));
    removals
}
