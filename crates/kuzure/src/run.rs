//! The job of simulating a scene.

use std::io;
use std::time::{Duration, Instant};

use kuzure_core::executor::Executor;
use kuzure_core::frames::{Actor, Motion, Recording, Sink, Stage};
use kuzure_core::math::Pose;
use kuzure_core::progress::{Progress, tick};
use kuzure_files::scene::SceneSpec;

use crate::{
    Backward, BodyId, BodyKind, BodyRef, IslandSolver, JobError, Outputs, Scene, Settings, Simd,
    World,
};

/// The most steps in a run.
const MAX_STEPS: u64 = 100_000_000;

/// The most states of moving bodies in a recording. Each takes 60 bytes.
const MAX_STATES: u64 = 100_000_000;

/// The colours of bodies that name none, taken in turn.
pub(crate) const COLORS: [[u8; 3]; 5] =
    [[230, 120, 110], [230, 190, 110], [150, 220, 120], [120, 190, 230], [190, 140, 230]];

/// The colour of static bodies that name none.
const SCENERY: [u8; 3] = [150, 154, 162];

/// How to [`run`] a scene. By default it runs for the scene's `seconds` and writes nothing.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RunOptions {
    length: Option<Length>,
    settings: Settings,
    outputs: Outputs,
    backward: Option<Backward>,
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

    /// Takes the threads and the SIMD path from these settings. The scene gives the rest.
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// What to write. Without outputs, nothing is recorded.
    pub fn outputs(self, outputs: Outputs) -> Self {
        Self { outputs, ..self }
    }

    /// Computes the scene's past by [`World::step_backward`]. The report then holds the earliest
    /// state, and the outputs play forward from there to the scene as it is given.
    pub fn backward(self, backward: Backward) -> Self {
        Self { backward: Some(backward), ..self }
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

/// What came of a [`run`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunReport {
    /// The steps that were taken.
    pub steps: u64,
    /// The threads that the engine had.
    pub threads: usize,
    /// The SIMD path that ran.
    pub simd: Simd,
    /// The mean time of a step in milliseconds, without loading, recording or output.
    pub step_ms: f64,
    /// The final [`World::state_hash`].
    pub state_hash: u64,
    /// The final state of each body of the scene, in order, unless it was removed.
    pub bodies: Vec<Option<BodyReport>>,
}

/// The state of a body at the end of a [`run`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyReport {
    /// Its name, if the scene gave it one.
    pub name: Option<String>,
    /// In metres.
    pub position: [f32; 3],
    /// A unit quaternion `[x, y, z, w]`.
    pub rotation: [f32; 4],
    /// In m/s.
    pub velocity: [f32; 3],
    /// In rad/s.
    pub angular_velocity: [f32; 3],
    /// Whether it is asleep.
    pub asleep: bool,
    /// The solver that its island had, if it had one.
    pub solver: Option<IslandSolver>,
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
    let outputs = options.outputs.prepare(scene)?;
    let (mut world, ids) = scene.world(options.settings.clone())?;
    let mut ids: Vec<_> = ids.into_iter().map(Some).collect();
    let mut recording = (!options.outputs.is_empty()).then(Recording::default);
    let sink = recording.as_mut().map(|recording| recording as &mut dyn Sink);
    let busy = match options.backward {
        None => forward((spec, steps), (&mut world, &mut ids), sink, progress)?,
        Some(backward) => rewind((spec, steps, backward), (&mut world, &ids), sink, progress)?,
    };
    if let Some(recording) = &recording {
        outputs.write(recording, &Executor::new(world.threads()), progress)?;
    }

    let report = |body: BodyRef, name: &Option<String>| BodyReport {
        name: name.clone(),
        position: body.position(),
        rotation: body.rotation(),
        velocity: body.velocity(),
        angular_velocity: body.angular_velocity(),
        asleep: body.is_asleep(),
        solver: body.solver(),
    };
    let bodies = bodies(&world, &ids).zip(&spec.bodies);
    Ok(RunReport {
        steps,
        threads: world.threads(),
        simd: world.simd(),
        step_ms: 1000.0 * busy.as_secs_f64() / steps.max(1) as f64,
        state_hash: world.state_hash(),
        bodies: bodies.map(|(body, spec)| Some(report(body?, &spec.name))).collect(),
    })
}

/// Takes the steps, and returns the time that they took.
fn forward(
    (spec, steps): (&SceneSpec, u64),
    (world, ids): (&mut World, &mut [Option<BodyId>]),
    mut sink: Option<&mut dyn Sink>,
    progress: &dyn Progress,
) -> Result<Duration, JobError> {
    if let Some(sink) = &mut sink {
        introduce(*sink, spec, world, ids).map_err(JobError::new)?;
    }
    let (mut removals, mut busy) = (removals(spec), Duration::ZERO);
    for step in 0..=steps {
        if step > 0 {
            let start = Instant::now();
            world.step(spec.dt)?;
            busy += start.elapsed();
        }
        let mut removed = Vec::new();
        while let Some((_, index)) = removals.pop_if(|(due, _)| *due <= step) {
            ids[index].take().map(|id| world.remove(id)).transpose()?;
            removed.push(index);
        }
        if let Some(sink) = &mut sink {
            record(*sink, motions(world, ids), &removed).map_err(JobError::new)?;
        }
        tick(progress, "simulating", step as usize, steps as usize).map_err(JobError::cancelled)?;
    }
    Ok(busy)
}

/// The same into the past, where no body has been removed yet.
fn rewind(
    (spec, steps, backward): (&SceneSpec, u64, Backward),
    (world, ids): (&mut World, &[Option<BodyId>]),
    sink: Option<&mut dyn Sink>,
    progress: &dyn Progress,
) -> Result<Duration, JobError> {
    // A step of no length checks the options.
    world.step_backward(0.0, backward)?;
    let (mut frames, mut busy) = (Vec::<Vec<_>>::new(), Duration::ZERO);
    for step in 0..=steps {
        if step > 0 {
            let start = Instant::now();
            world.step_backward(spec.dt, backward).map_err(|error| {
                JobError::new(format!("{:.2} s into the past: {error}", step as f32 * spec.dt))
            })?;
            busy += start.elapsed();
        }
        if sink.is_some() {
            frames.push(motions(world, ids).collect());
        }
        tick(progress, "simulating", step as usize, steps as usize).map_err(JobError::cancelled)?;
    }
    if let Some(sink) = sink {
        introduce(sink, spec, world, ids).map_err(JobError::new)?;
        while let Some(frame) = frames.pop() {
            record(sink, frame.into_iter(), &[]).map_err(JobError::new)?;
        }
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

fn bodies<'w>(
    world: &'w World,
    ids: &[Option<BodyId>],
) -> impl Iterator<Item = Option<BodyRef<'w>>> {
    ids.iter().map(|&id| world.body(id?).ok())
}

pub(crate) fn motion(body: &BodyRef) -> Motion {
    Motion {
        pose: Pose { position: body.position().into(), rotation: body.rotation().into() },
        velocity: body.velocity().into(),
        angular_velocity: body.angular_velocity().into(),
        energy: body.energy(),
    }
}

/// Opens a stream, and spawns every body.
fn introduce(
    sink: &mut dyn Sink,
    spec: &SceneSpec,
    world: &World,
    ids: &[Option<BodyId>],
) -> io::Result<()> {
    let &SceneSpec { dt, gravity, planar, ground, .. } = spec;
    sink.begin(&Stage { dt, gravity: gravity.into(), planar, ground })?;
    for (index, (body, spec)) in bodies(world, ids).flatten().zip(&spec.bodies).enumerate() {
        let usual =
            if spec.kind == BodyKind::Static { SCENERY } else { COLORS[index % COLORS.len()] };
        let actor = Actor {
            shape: spec.shape.clone(),
            kind: spec.kind,
            mass: if spec.kind == BodyKind::Dynamic { body.mass() } else { 0.0 },
            surface: spec.surface,
            color: spec.color.unwrap_or(usual),
            name: spec.name.clone(),
        };
        sink.spawn(&actor, &motion(&body))?;
    }
    Ok(())
}

fn motions(world: &World, ids: &[Option<BodyId>]) -> impl Iterator<Item = Option<Motion>> {
    bodies(world, ids).map(|body| body.as_ref().map(motion))
}

/// Sends one frame.
fn record(
    sink: &mut dyn Sink,
    motions: impl Iterator<Item = Option<Motion>>,
    removed: &[usize],
) -> io::Result<()> {
    removed.iter().try_for_each(|&index| sink.despawn(index))?;
    for (index, motion) in motions.enumerate() {
        motion.map_or(Ok(()), |motion| sink.moved(index, &motion))?;
    }
    sink.end_frame()
}
