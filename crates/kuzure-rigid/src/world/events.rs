//! What happened in a step, to be read after it.

use super::World;
use crate::ids::BodyId;
use crate::ids::JointId;

/// Something that happened in a step. See [`World::events`].
///
/// A body in one may have been removed since, and `None` is the ground or the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// Two bodies, of which one [reports its contacts](crate::Body::report_contacts), began to touch.
    ContactBegan([Option<BodyId>; 2]),
    /// They stopped touching. After a bounce this comes one step later.
    ContactEnded([Option<BodyId>; 2]),
    /// A body that is not static began to overlap a [sensor](crate::Body::sensor).
    #[non_exhaustive]
    SensorEntered {
        /// The sensor.
        sensor: BodyId,
        /// The body within it.
        body: BodyId,
    },
    /// It stopped overlapping it.
    #[non_exhaustive]
    SensorLeft {
        /// The sensor.
        sensor: BodyId,
        /// The body that was within it.
        body: BodyId,
    },
    /// A joint bore more than its breaking force or torque, and is gone.
    #[non_exhaustive]
    JointBroke {
        /// The id that it had.
        joint: JointId,
        /// Its bodies.
        bodies: [Option<BodyId>; 2],
        /// Its [user data](crate::Joint::user_data).
        user_data: u64,
    },
    /// A body's motion left the range of `f32`. It is now static where it last was, has no joints, and
    /// collides with nothing. The bodies that it spoiled were stopped, and go on.
    SetAside(BodyId),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Events {
    pub list: Vec<Event>,
    /// The pairs that touched after the last step, sorted.
    pub touching: Vec<[Option<BodyId>; 2]>,
    /// Each sensor with each body that was then within it, sorted.
    pub sensed: Vec<[BodyId; 2]>,
    /// Memory to reuse for the next of each.
    spare: (Vec<[Option<BodyId>; 2]>, Vec<[BodyId; 2]>),
}

impl World {
    /// What happened in the last step, in a fixed order.
    pub fn events(&self) -> &[Event] {
        &self.events.list
    }

    pub(super) fn report_contacts(&mut self) {
        let mut now = std::mem::take(&mut self.events.spare.0);
        let touches = |&contact: &usize| {
            let extra_impulses = self
                .graph
                .extra_impulses
                .get(contact)
                .map_or(0.0, |extra_impulses| extra_impulses.normal.iter().sum());
            let pushed =
                extra_impulses + self.graph.manifolds[contact].normal_force() * self.last_dt > 0.0;
            pushed
                || self
                    .current_contact(contact)
                    .is_some_and(|touch| touch.points().iter().any(|point| point.gap < 0.0))
        };
        let name = |contact: usize| {
            let [a, b] = self.graph.edges[contact].bodies.map(|body| self.bodies.id(body));
            [a.min(b), a.max(b)]
        };
        now.extend(self.reported_contacts().filter(touches).map(name));
        let Events { list, touching, spare, .. } = &mut self.events;
        spare.0 = compare(touching, now, list, [Event::ContactEnded, Event::ContactBegan]);
    }

    pub(super) fn report_sensors(&mut self) {
        let mut now = std::mem::take(&mut self.events.spare.1);
        for &sensor in &self.bodies.sensors {
            for collider in self.colliders.list(self.bodies.infos[sensor as usize].first_collider) {
                let (convex, pose) = self.colliders.current_shape(collider, &self.bodies.states);
                let wanted = |body: u32| self.bodies.is_sensed(sensor, body);
                self.for_each_overlap(&convex, &pose, wanted, |body| {
                    now.extend(
                        self.bodies.id(sensor).zip(self.bodies.id(body)).map(<[BodyId; 2]>::from),
                    );
                });
            }
        }
        let Events { list, sensed, spare, .. } = &mut self.events;
        let left = |[sensor, body]: [BodyId; 2]| Event::SensorLeft { sensor, body };
        spare.1 = compare(
            sensed,
            now,
            list,
            [left, |[sensor, body]| Event::SensorEntered { sensor, body }],
        );
    }
}

/// Replaces a sorted set, with an event for each member that it loses, and then for each that it gains.
/// It returns the old set's memory.
fn compare<T: Copy + Ord>(
    set: &mut Vec<T>,
    mut now: Vec<T>,
    events: &mut Vec<Event>,
    [lost, gained]: [fn(T) -> Event; 2],
) -> Vec<T> {
    now.sort_unstable();
    now.dedup();
    events
        .extend(set.iter().filter(|member| now.binary_search(member).is_err()).copied().map(lost));
    events.extend(
        now.iter().filter(|member| set.binary_search(member).is_err()).copied().map(gained),
    );
    set.clear();
    std::mem::replace(set, now)
}
