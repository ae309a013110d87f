//! The final state of a run, and its events.

use std::collections::BTreeMap;
use std::fmt;

use kuzure_core::lanes::Simd;
use kuzure_rigid::{BodyId, Event, IslandSolver, Profile};

/// The most events in a report.
const MAX_EVENTS: usize = 100_000;

/// The result of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunReport {
    /// The steps that were taken.
    pub steps: u64,
    /// The number of threads available.
    pub threads: usize,
    /// The SIMD path that ran.
    pub simd: Simd,
    /// The mean time of a step in milliseconds, without loading, recording or output.
    pub step_ms: f64,
    /// The times of the stages of the forward steps.
    pub profile: Profile,
    /// The final `World::state_hash`.
    pub state_hash: u64,
    /// The final state of each body of the scene, in order, unless it was removed.
    pub bodies: Vec<Option<BodyReport>>,
    /// The final state of each joint, in order, unless it broke or was removed.
    pub joints: Vec<Option<JointReport>>,
    /// The first 100,000 events, in order.
    pub events: Vec<EventReport>,
}

/// The state of a body at the end of a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyReport {
    /// Its name, if the scene gave it one.
    pub name: Option<String>,
    /// The position, in metres.
    pub position: [f32; 3],
    /// A unit quaternion `[x, y, z, w]`.
    pub rotation: [f32; 4],
    /// The linear velocity, in m/s.
    pub velocity: [f32; 3],
    /// The angular velocity, in rad/s.
    pub angular_velocity: [f32; 3],
    /// Whether it is asleep.
    pub asleep: bool,
    /// The number that the scene gave it.
    pub user_data: u64,
    /// The solver that its island had, if it had one.
    pub solver: Option<IslandSolver>,
}

/// The state of a joint at the end of a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointReport {
    /// Its name, if the scene gave it one.
    pub name: Option<String>,
    /// Its angle in radians, or its offset or length in metres.
    pub position: f32,
    /// The force on its second body, in newtons.
    pub force: [f32; 3],
    /// The torque on its second body, in newton metres.
    pub torque: [f32; 3],
}

/// An `Event` of a run, which refers to bodies and joints by their index in the scene.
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

/// Which `Event` happened. It prints in snake case.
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
pub(super) struct EventLog {
    /// Each body's index in the scene.
    indices: BTreeMap<BodyId, usize>,
    pub events: Vec<EventReport>,
}

impl EventLog {
    pub fn new(ids: &[BodyId]) -> Self {
        Self { indices: ids.iter().copied().zip(0..).collect(), events: Vec::new() }
    }

    pub fn extend(&mut self, events: &[Event], time: f32) {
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
