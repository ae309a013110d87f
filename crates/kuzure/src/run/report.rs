//! What a run tells of its end, and of what happened on the way.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use kuzure_files::scene::SceneSpec;

use super::film::bodies;
use crate::{BodyId, BodyRef, Event, IslandSolver, Simd, World};

/// The most events in a report.
const MAX_EVENTS: usize = 100_000;

/// What came of a [`run`](crate::run).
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
    /// The same for each joint, unless it has gone.
    pub joints: Vec<Option<JointReport>>,
    /// The first 100,000 events, in order.
    pub events: Vec<EventReport>,
}

/// The state of a body at the end of a [`run`](crate::run).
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
    /// The number that the scene gave it.
    pub user_data: u64,
    /// The solver that its island had, if it had one.
    pub solver: Option<IslandSolver>,
}

/// The state of a joint at the end of a [`run`](crate::run).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointReport {
    /// Its name, if the scene gave it one.
    pub name: Option<String>,
    /// Its angle in radians, or its offset or length in metres.
    pub position: f32,
    /// On its second body, in newtons.
    pub force: [f32; 3],
    /// On its second body, in newton metres.
    pub torque: [f32; 3],
}

/// An [`Event`] of a [`run`](crate::run), which names things by their index in the scene.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EventReport {
    /// The end of its step, in seconds.
    pub time: f32,
    /// What happened.
    pub kind: EventKind,
    /// Its bodies, a sensor first. `None` is the ground or the world, or no second body.
    pub bodies: [Option<usize>; 2],
    /// The joint that broke.
    pub joint: Option<usize>,
}

/// Which [`Event`] happened. It prints in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum EventKind {
    ContactBegan,
    ContactEnded,
    SensorEntered,
    SensorLeft,
    JointBroke,
    SetAside,
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ContactBegan => "contact_began",
            Self::ContactEnded => "contact_ended",
            Self::SensorEntered => "sensor_entered",
            Self::SensorLeft => "sensor_left",
            Self::JointBroke => "joint_broke",
            Self::SetAside => "set_aside",
        })
    }
}

/// Gathers events from step to step.
pub(super) struct Log {
    indices: BTreeMap<BodyId, usize>,
    events: Vec<EventReport>,
}

impl Log {
    pub fn new(ids: &[BodyId]) -> Self {
        Self { indices: ids.iter().copied().zip(0..).collect(), events: Vec::new() }
    }

    pub fn note(&mut self, events: &[Event], time: f32) {
        for &event in events.iter().take(MAX_EVENTS - self.events.len()) {
            let (kind, bodies, joint) = match event {
                Event::ContactBegan(bodies) => (EventKind::ContactBegan, bodies, None),
                Event::ContactEnded(bodies) => (EventKind::ContactEnded, bodies, None),
                Event::SensorEntered { sensor, body, .. } => {
                    (EventKind::SensorEntered, [Some(sensor), Some(body)], None)
                }
                Event::SensorLeft { sensor, body, .. } => {
                    (EventKind::SensorLeft, [Some(sensor), Some(body)], None)
                }
                Event::JointBroke { bodies, user_data, .. } => {
                    (EventKind::JointBroke, bodies, Some(user_data as usize))
                }
                Event::SetAside(body) => (EventKind::SetAside, [Some(body), None], None),
                _ => continue,
            };
            let bodies = bodies.map(|body| self.indices.get(&body?).copied());
            self.events.push(EventReport { time, kind, bodies, joint });
        }
    }
}

impl RunReport {
    pub(super) fn new(
        (spec, steps): (&SceneSpec, u64),
        (world, ids): (&World, &[Option<BodyId>]),
        busy: Duration,
        log: Log,
    ) -> Self {
        let report = |body: BodyRef, name: &Option<String>| BodyReport {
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
        let bodies = bodies(world, ids).zip(&spec.bodies);
        Self {
            steps,
            threads: world.threads(),
            simd: world.simd(),
            step_ms: 1000.0 * busy.as_secs_f64() / steps.max(1) as f64,
            state_hash: world.state_hash(),
            bodies: bodies.map(|(body, spec)| Some(report(body?, &spec.name))).collect(),
            joints,
            events: log.events,
        }
    }
}
