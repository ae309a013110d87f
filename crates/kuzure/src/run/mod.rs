//! The job `run`: simulating a scene.

use kuzure_core::frames::FrameSink;
use kuzure_core::progress::Progress;
use kuzure_rigid::executor_of;
use kuzure_scenes::run::{Length, Simulation, step_count};
use kuzure_scenes::vectors::WorldOverlay;

use crate::{Backward, JobError, Outputs, Scene, Settings};
pub use kuzure_render::overlay::Show;
pub use kuzure_scenes::run::{BodyReport, EventKind, EventReport, JointReport, RunReport};
pub(crate) use kuzure_scenes::run::{COLORS, actor, motion};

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

    /// Computes the scene's past by [`World::step_backward`](crate::World::step_backward). The
    /// report then holds the earliest state, and the outputs play forward from there to the scene.
    pub fn backward(self, backward: Backward) -> Self {
        Self { backward: Some(backward), ..self }
    }

    /// Adds a kind of vector to the pictures.
    pub fn show(mut self, vectors: Show) -> Self {
        self.shown.push(vectors);
        self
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
    let (spec, is_recorded) = (&scene.spec, !options.outputs.is_empty());
    let steps = step_count(spec, options.length, is_recorded).map_err(JobError::new)?;
    if options.backward.is_some() && !options.shown.is_empty() {
        return Err(JobError::new("vectors cannot be shown in a backward run"));
    }
    let mut outputs = options.outputs.prepare(scene)?;
    let (mut world, ids) = scene.world(options.settings.clone())?;
    let mut overlay = WorldOverlay::new(&options.shown, spec, &world);
    outputs.look.simd = world.simd();
    overlay.prepare(spec, &mut outputs.look);

    let mut recording = is_recorded.then(kuzure_files::recording);
    let sink = recording.as_mut().map(|recording| recording as &mut dyn FrameSink);
    let simulation = Simulation::new(spec, &mut world, &ids, steps);
    let report = match options.backward {
        None => simulation.forward(sink, &mut |sink, world| overlay.draw(sink, world), progress),
        Some(backward) => simulation.backward(backward, sink, progress),
    };
    let report = report.map_err(JobError::new)?;
    if let Some(recording) = &recording {
        outputs.write(recording, executor_of(&world), progress)?;
    }
    Ok(report)
}
