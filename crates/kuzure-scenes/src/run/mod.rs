//! Steps a scene forward or backward, and records it.

mod recording;
mod report;

use std::io;
use std::time::Duration;

use kuzure_core::frames::FrameSink;
use kuzure_core::progress::{Progress, report_progress};
use kuzure_core::shape::BodyKind;
use kuzure_files::scene::SceneSpec;
use kuzure_rigid::{Backward, BodyId, BodyRef, World};
use web_time::Instant;

use crate::Error;
pub use recording::{COLORS, actor, motion};
use recording::{begin_stream, bodies, motions, record_frame};
use report::EventLog;
pub use report::{BodyReport, EventKind, EventReport, JointReport, RunReport};

/// The most steps in a run.
const MAX_STEPS: u64 = 100_000_000;

/// The most states of moving bodies in a recording. Each takes 60 bytes.
const MAX_STATES: u64 = 100_000_000;

/// How long a run is.
#[derive(Clone, Copy, Debug)]
pub enum Length {
    /// A number of steps.
    Steps(u64),
    /// A time, which is rounded to whole steps.
    Seconds(f64),
}

/// The number of steps in a run, if it is within the limits. The default length is the scene's.
pub fn step_count(
    spec: &SceneSpec,
    length: Option<Length>,
    is_recorded: bool,
) -> Result<u64, Error> {
    let steps = match length.unwrap_or(Length::Seconds(spec.seconds.into())) {
        Length::Steps(steps) => steps,
        Length::Seconds(seconds) if seconds >= 0.0 => (seconds / f64::from(spec.dt)).round() as u64,
        Length::Seconds(seconds) => {
            return Err(Error::Invalid(format!("seconds must be 0 or more, not {seconds}")));
        }
    };
    if steps > MAX_STEPS {
        return Err(Error::Invalid(format!("the run is over the limit of {MAX_STEPS} steps")));
    }
    let moving = spec.bodies.iter().filter(|body| body.kind != BodyKind::Static).count();
    if is_recorded && moving as u64 * steps > MAX_STATES {
        return Err(Error::Invalid(format!(
            "{moving} bodies for {steps} steps are over the limit of {MAX_STATES} recorded \
                 states; shorten the run, or write no output"
        )));
    }
    Ok(steps)
}

/// Adds actors that are not bodies, such as arrows, to the frame that is being recorded.
pub type Overlay<'a> = dyn FnMut(&mut dyn FrameSink, &World) -> io::Result<()> + 'a;

/// One run of a scene.
pub struct Simulation<'a> {
    spec: &'a SceneSpec,
    world: &'a mut World,
    /// The id of each body of the scene, or `None` once it is removed.
    ids: Vec<Option<BodyId>>,
    steps: u64,
    /// The wall-clock time spent in the world's steps.
    step_time: Duration,
    log: EventLog,
}

impl<'a> Simulation<'a> {
    /// A run of `steps` steps, on the world and ids that were built from `spec`.
    pub fn new(spec: &'a SceneSpec, world: &'a mut World, ids: &[BodyId], steps: u64) -> Self {
        world.set_profiling(true);
        let (log, ids) = (EventLog::new(ids), ids.iter().copied().map(Some).collect());
        Self { spec, world, ids, steps, step_time: Duration::ZERO, log }
    }

    /// Steps forward, and removes bodies at their `remove_at`.
    pub fn forward(
        mut self,
        mut sink: Option<&mut dyn FrameSink>,
        overlay: &mut Overlay,
        progress: &dyn Progress,
    ) -> Result<RunReport, Error> {
        let dt = self.spec.dt;
        if let Some(sink) = &mut sink {
            begin_stream(*sink, self.spec, self.world, &self.ids)?;
        }
        let mut removals = removals(self.spec);
        let shards = self.spec.bodies.iter().zip(&self.ids).filter(|(it, _)| it.skin.is_some());
        let mut whole: Vec<_> = shards.filter_map(|(_, &id)| id).collect();
        for step in 0..=self.steps {
            if step > 0 {
                let start = Instant::now();
                self.world.step(dt)?;
                self.step_time += start.elapsed();
                self.log.extend(self.world.events(), step as f32 * dt);
                // A mesh breaks all at once, even where its shards do not touch.
                if whole.iter().any(|&id| self.world.body(id).is_ok_and(|it| !it.is_asleep())) {
                    for id in whole.drain(..) {
                        self.world.body_mut(id).iter_mut().for_each(|body| body.wake());
                    }
                }
            }
            let mut removed = Vec::new();
            while let Some((_, index)) = removals.pop_if(|(due, _)| *due <= step) {
                self.ids[index].take().map(|id| self.world.remove(id)).transpose()?;
                removed.push(index);
            }
            if let Some(sink) = &mut sink {
                overlay(*sink, self.world)?;
                record_frame(*sink, motions(self.world, &self.ids), &removed)?;
            }
            report_progress(progress, "simulating", step as usize, self.steps as usize)?;
        }
        Ok(self.report())
    }

    /// Steps into the past, where no body is removed. The sink gets the frames in forward order.
    pub fn backward(
        mut self,
        options: Backward,
        sink: Option<&mut dyn FrameSink>,
        progress: &dyn Progress,
    ) -> Result<RunReport, Error> {
        let dt = self.spec.dt;
        // A step of length 0 validates the options.
        self.world.step_backward(0.0, options)?;
        let mut reversed = kuzure_files::recording();
        if sink.is_some() {
            begin_stream(&mut reversed, self.spec, self.world, &self.ids)?;
        }
        for step in 0..=self.steps {
            if step > 0 {
                let start = Instant::now();
                self.world
                    .step_backward(dt, options)
                    .map_err(|source| Error::BackwardStep { seconds: step as f32 * dt, source })?;
                self.step_time += start.elapsed();
            }
            if sink.is_some() {
                record_frame(&mut reversed, motions(self.world, &self.ids), &[])?;
            }
            report_progress(progress, "simulating", step as usize, self.steps as usize)?;
        }
        if let Some(sink) = sink {
            begin_stream(sink, self.spec, self.world, &self.ids)?;
            for frame in (0..reversed.frame_count()).rev() {
                record_frame(sink, reversed.tracks().iter().map(|track| track.at(frame)), &[])?;
            }
            reversed.check()?;
        }
        Ok(self.report())
    }

    fn report(self) -> RunReport {
        let Self { spec, world, ids, steps, step_time, log } = self;
        let body_report = |body: BodyRef, name: &Option<String>| BodyReport {
            name: name.clone(),
            position: body.position(),
            rotation: body.rotation(),
            velocity: body.velocity(),
            angular_velocity: body.angular_velocity(),
            asleep: body.is_asleep(),
            user_data: body.user_data(),
            solver: body.solver(),
        };
        let mut joints = vec![None; spec.joints.len()];
        for joint in world.joints() {
            let index = joint.user_data() as usize;
            joints[index] = Some(JointReport {
                name: spec.joints[index].name.clone(),
                position: joint.position(),
                force: joint.force(),
                torque: joint.torque(),
            });
        }
        let bodies = bodies(world, &ids).zip(&spec.bodies);
        RunReport {
            steps,
            threads: world.threads(),
            simd: world.simd(),
            step_ms: 1000.0 * step_time.as_secs_f64() / steps.max(1) as f64,
            profile: world.profile().cloned().unwrap_or_default(),
            state_hash: world.state_hash(),
            bodies: bodies.map(|(body, spec)| Some(body_report(body?, &spec.name))).collect(),
            joints,
            events: log.events,
        }
    }
}

/// The step after which each body is removed, and its index, latest first.
fn removals(spec: &SceneSpec) -> Vec<(u64, usize)> {
    let step = |seconds: f32| (f64::from(seconds) / f64::from(spec.dt)).round() as u64;
    let bodies = spec.bodies.iter().enumerate();
    let mut removals: Vec<_> =
        bodies.filter_map(|(index, body)| Some((step(body.remove_at?), index))).collect();
    removals.sort_unstable_by(|a, b| b.cmp(a));
    removals
}
