//! Putting islands to sleep, and waking them.

use kuzure_core::executor::ParallelScope;
use kuzure_core::math::Quat;
use kuzure_core::shape::BodyKind;
use serde::{Deserialize, Serialize};

use super::World;
use crate::dynamics::body::{Bodies, BodyState, SpatialVec};
use crate::dynamics::collider::Colliders;
use crate::dynamics::contact::ContactGraph;
use crate::dynamics::island::{IslandRange, KINEMATIC};
use crate::ids::NONE;
use crate::tuning::{
    self, ROCKING_REACH, ROCKING_SPEED, ROCKING_TIME, SLEEP_HORIZON, SLEEP_NOISE, SLEEP_WINDOW,
};

/// A body's motion at the end of the last sleep window.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SleepHistory {
    /// Linear and angular.
    velocity: [[f32; 3]; 2],
    /// Seconds for which the body had been under its sleep speed.
    slow_time: f32,
    /// A position and a rotation, and the seconds for which it has only rocked about them.
    anchor: ([f32; 3], [f32; 4]),
    rocking_time: f32,
}

impl SleepHistory {
    /// Whether a slow body may only be turning round, as a ball does at the top of its run. A
    /// steady acceleration `a` keeps a body under the speed `v` for at most `2 v / a`.
    fn may_be_turning(&self, state: &BodyState, window: f32) -> bool {
        let [linear, angular] = self.velocity;
        let change = state.velocity - SpatialVec::new(linear.into(), angular.into());
        let acceleration = change.max_body_motion(state.pose, state.extent) / window;
        let limit = tuning::sleep_speed(state.activity.recycle_distance);
        acceleration * SLEEP_HORIZON > limit
            && acceleration * (self.slow_time + window) < 2.0 * limit
    }

    /// Whether it is still near its anchor, and not fast.
    fn is_rocking(&self, BodyState { pose, activity, extent, .. }: &BodyState) -> bool {
        let limit = tuning::sleep_speed(activity.recycle_distance);
        let turn = (pose.rotation * Quat::from(self.anchor.1).inverse()).v * 2.0;
        let moved = SpatialVec::new(pose.position - self.anchor.0.into(), turn);
        activity.max_speed < ROCKING_SPEED * limit
            && moved.max_body_motion(*pose, *extent) < ROCKING_REACH * limit
    }

    fn end_window(&mut self, state: &BodyState, window: f32) {
        let BodyState { pose, velocity, activity, .. } = state;
        if self.is_rocking(state) {
            self.rocking_time += window;
        } else {
            (self.anchor, self.rocking_time) = ((pose.position.into(), pose.rotation.into()), 0.0);
        }
        let is_slow = activity.max_speed < tuning::sleep_speed(activity.recycle_distance);
        self.slow_time = if is_slow { self.slow_time + window } else { 0.0 };
        self.velocity = [velocity.linear.into(), velocity.angular.into()];
    }
}

impl World {
    /// Wakes a body and every dynamic body that contacts and joints join it to.
    pub(super) fn wake(&mut self, body: u32) {
        if self.bodies.kinds[body as usize] == BodyKind::Static
            || self.bodies.awake.put(body as usize)
        {
            return;
        }
        self.on_awake_changed();
        let Self { bodies, colliders, graph, joints, scratch: pending, .. } = self;
        pending.push(body);
        while let Some(body) = pending.pop() {
            bodies.states[body as usize].activity.reset_sleep_timer();
            joints.mark_awake(body, |ends| {
                let dynamic = ends.map(|end| bodies.is_dynamic(end).then_some(end));
                pending.extend(
                    dynamic.into_iter().flatten().filter(|&end| !bodies.awake.put(end as usize)),
                );
                dynamic != [None; 2]
            });
            for collider in colliders.list(bodies.infos[body as usize].first_collider) {
                graph.pairs.mark_awake(collider, |_| true);
                for contact in graph.pairs.contacts_of(collider) {
                    graph.awake.insert(contact as usize);
                    let ends = graph.edges[contact as usize].dynamic_bodies();
                    pending.extend(ends.filter(|&end| !bodies.awake.put(end as usize)));
                }
            }
        }
    }

    /// Wakes a body, and keeps it awake through two whole sleep windows.
    pub(super) fn keep_awake(&mut self, body: u32) {
        self.wake(body);
        self.bodies.states[body as usize].activity.reset_sleep_timer();
        self.bodies.holds[body as usize].unsettle();
    }

    /// Wakes the bodies of each joint that a body has, and resets their sleep timers.
    pub(super) fn wake_jointed(&mut self, body: u32) {
        self.narrow.to_wake.extend(
            self.joints.of(body).flat_map(|joint| self.joints.states[joint as usize].bodies),
        );
        self.wake_listed();
    }

    fn wake_listed(&mut self) {
        while let Some(body) = self.narrow.to_wake.pop() {
            self.keep_awake(body);
        }
    }

    /// Makes every pair, contact and joint awake just if its bodies are, or the next step updates
    /// its collider.
    pub(crate) fn rebuild_awake_sets(&mut self) {
        let Self { bodies, colliders, graph, joints, collider_update, .. } = self;
        for collider in 0..colliders.owners.len() as u32 {
            update_pair_sleep(collider, graph, bodies, colliders);
        }
        collider_update
            .moved
            .iter()
            .for_each(|&collider| graph.pairs.mark_awake(collider, |_| true));
        for contact in graph.live.ones() {
            graph.awake.set(contact, bodies.has_awake_dynamic(graph.edges[contact].bodies));
        }
        for joint in joints.slots.in_use().map(|joint| joint as usize) {
            joints.awake.set(joint, bodies.has_awake_dynamic(joints.states[joint].bodies));
        }
        self.on_awake_changed();
    }

    /// Wakes the dynamic bodies of each contact that a collider has.
    pub(super) fn wake_touching(&mut self, collider: u32) {
        let edges = self
            .graph
            .pairs
            .contacts_of(collider)
            .map(|contact| self.graph.edges[contact as usize]);
        self.narrow.to_wake.extend(edges.flat_map(|edge| edge.dynamic_bodies()));
        self.wake_listed();
    }

    /// Makes sure that the next step sees a body which was just moved, and wakes what it touched.
    pub(super) fn mark_teleported(&mut self, body: u32) {
        self.previous.forget(body);
        let mut collider = self.bodies.infos[body as usize].first_collider;
        while collider != NONE {
            self.wake_touching(collider);
            self.collider_update.mark_moved(collider);
            self.graph.pairs.mark_awake(collider, |_| true);
            collider = self.colliders.list(collider).nth(1).unwrap_or(NONE);
        }
        self.joints.on_teleported(body);
        self.wake_jointed(body);
        self.wake(body);
        self.bodies.holds[body as usize].release();
    }

    pub(super) fn on_awake_changed(&mut self) {
        self.graph.changed = true;
        self.collider_update.invalidate();
    }

    /// At the end of each window, puts to sleep the islands that have come to rest.
    pub(super) fn update_sleep(&mut self, dt: f32, scope: &ParallelScope<'_>) {
        self.sleep_timer += dt;
        if !self.settings.sleep || self.sleep_timer + 0.5 * dt < SLEEP_WINDOW {
            return;
        }
        let window = std::mem::take(&mut self.sleep_timer);
        self.sleep_history.resize(self.bodies.states.len(), SleepHistory::default());
        for island in 0..self.islands.list.len() {
            let island_range = self.islands.list[island].clone();
            if self.is_at_rest(&island_range, window) {
                self.put_to_sleep(&island_range);
            }
        }
        for slot in self.islands.kinematic.bodies.clone() {
            if !self.bodies.moves(self.islands.bodies[slot]) {
                self.put_to_sleep(&IslandRange {
                    bodies: slot..slot + 1,
                    ..IslandRange::default()
                });
            }
        }
        for &body in &self.islands.bodies {
            self.sleep_history[body as usize]
                .end_window(&self.bodies.states[body as usize], window);
            let activity = &mut self.bodies.states[body as usize].activity;
            (activity.previous_max_speed, activity.max_speed) = (activity.max_speed, 0.0);
        }
        self.find_islands(scope);
    }

    fn is_at_rest(&self, island: &IslandRange, window: f32) -> bool {
        let (states, mut max_speed, mut earlier) = (&self.bodies.states, 0.0_f32, 0.0_f32);
        let slow = self.islands.bodies[island.bodies.clone()].iter().all(|&body| {
            let activity = &states[body as usize].activity;
            (max_speed, earlier) =
                (max_speed.max(activity.max_speed), earlier.max(activity.previous_max_speed));
            let (state, history) = (&states[body as usize], &self.sleep_history[body as usize]);
            let is_slow = activity.max_speed.max(activity.previous_max_speed)
                < tuning::sleep_speed(activity.recycle_distance);
            is_slow && !history.may_be_turning(state, window)
                || history.rocking_time >= ROCKING_TIME && history.is_rocking(state)
        });
        let contacts = self.islands.contacts[island.contacts.clone()].iter();
        let mut kinematics = contacts.flat_map(|entry| {
            let side = entry.slots.iter().position(|&slot| slot == KINEMATIC)?;
            Some(self.graph.edges[entry.contact as usize].bodies[side])
        });
        let joints = self.islands.joints[island.joints.clone()].iter();
        let mut ends = joints.flat_map(|entry| self.joints.states[entry.joint as usize].bodies);
        slow && max_speed <= earlier + SLEEP_NOISE
            && ends.all(|end| {
                self.bodies.is_dynamic(end)
                    || states[end as usize].velocity == SpatialVec::default()
            })
            && kinematics.all(|kinematic| !self.bodies.moves(kinematic))
    }

    fn put_to_sleep(&mut self, island: &IslandRange) {
        self.on_awake_changed();
        let Self { bodies, colliders, graph, joints, islands, .. } = self;
        for &body in &islands.bodies[island.bodies.clone()] {
            bodies.awake.remove(body as usize);
            bodies.states[body as usize].velocity = SpatialVec::default();
            for collider in colliders.list(bodies.infos[body as usize].first_collider) {
                update_pair_sleep(collider, graph, bodies, colliders);
            }
        }
        for entry in &islands.contacts[island.contacts.clone()] {
            graph.awake.remove(entry.contact as usize);
        }
        for entry in &islands.joints[island.joints.clone()] {
            joints.awake.remove(entry.joint as usize);
        }
    }
}

/// Leaves awake just those pairs of a collider that have a body which is.
pub(super) fn update_pair_sleep(
    collider: u32,
    graph: &mut ContactGraph,
    bodies: &Bodies,
    colliders: &Colliders,
) {
    let is_awake = |end: u32| bodies.is_awake(colliders.owners[end as usize]);
    graph.pairs.mark_awake(collider, |pair| pair.colliders.into_iter().any(is_awake));
}
