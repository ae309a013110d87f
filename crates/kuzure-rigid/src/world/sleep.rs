//! Putting islands to sleep, and waking them.

use kuzure_core::shape::BodyKind;

use super::World;
use crate::body::{Bodies, Twist};
use crate::collide::Colliders;
use crate::contact::{Graph, NONE};
use crate::islands::{KINEMATIC, Span};
use crate::tuning::{self, SLEEP_NOISE, SLEEP_WINDOW};

impl World {
    /// Wakes a body and every dynamic body that contacts and joints join it to.
    pub(super) fn wake(&mut self, body: u32) {
        if self.bodies.kinds[body as usize] == BodyKind::Static
            || self.bodies.awake.put(body as usize)
        {
            return;
        }
        self.note_awake_changed();
        let Self { bodies, colliders, graph, joints, pending, .. } = self;
        pending.push(body);
        while let Some(body) = pending.pop() {
            bodies.states[body as usize].rest.stir();
            joints.mark_awake(body, |ends| {
                let dynamic = ends.map(|end| bodies.is_dynamic(end).then_some(end));
                pending.extend(
                    dynamic.into_iter().flatten().filter(|&end| !bodies.awake.put(end as usize)),
                );
                dynamic != [None; 2]
            });
            for collider in colliders.chain(bodies.infos[body as usize].collider) {
                graph.pairs.mark_awake(collider, |pair| {
                    if pair.contact != NONE {
                        graph.awake.insert(pair.contact as usize);
                        let ends = graph.edges[pair.contact as usize].dynamic_bodies();
                        pending.extend(ends.filter(|&end| !bodies.awake.put(end as usize)));
                    }
                    true
                });
            }
        }
    }

    /// Wakes a body, and keeps it awake through two whole sleep windows.
    pub(super) fn rouse(&mut self, body: u32) {
        self.wake(body);
        self.bodies.states[body as usize].rest.stir();
    }

    /// Rouses the bodies of each joint that a body has.
    pub(super) fn rouse_jointed(&mut self, body: u32) {
        self.narrow
            .touched
            .extend(self.joints.of(body).flat_map(|joint| self.joints.links[joint as usize].ends));
        self.rouse_touched();
    }

    fn rouse_touched(&mut self) {
        while let Some(body) = self.narrow.touched.pop() {
            self.rouse(body);
        }
    }

    /// Makes every pair, contact and joint awake just if its bodies are, or it is about to be looked at.
    pub(crate) fn follow_sleep(&mut self) {
        let Self { bodies, colliders, graph, joints, placer, .. } = self;
        for collider in 0..colliders.owners.len() as u32 {
            rest_pairs(collider, graph, (bodies, colliders));
        }
        placer.moved.iter().for_each(|&collider| graph.pairs.mark_awake(collider, |_| true));
        for contact in graph.live.ones() {
            graph.awake.set(contact, bodies.is_astir(graph.edges[contact].bodies));
        }
        for joint in joints.slots.taken().map(|joint| joint as usize) {
            joints.awake.set(joint, bodies.is_astir(joints.links[joint].ends));
        }
        self.note_awake_changed();
    }

    /// Wakes the dynamic bodies of each contact that a collider has.
    pub(super) fn wake_touching(&mut self, collider: u32) {
        let contacts =
            self.graph.pairs.of(collider).map(|pair| self.graph.pairs.all[pair as usize].contact);
        let edges = contacts.filter_map(|contact| self.graph.edges.get(contact as usize));
        self.narrow.touched.extend(edges.flat_map(|edge| edge.dynamic_bodies()));
        self.rouse_touched();
    }

    /// Makes sure that the next step sees a body which was just moved, and wakes what it touched.
    pub(super) fn disturb(&mut self, body: u32) {
        let mut collider = self.bodies.infos[body as usize].collider;
        while collider != NONE {
            self.wake_touching(collider);
            self.placer.place_once(collider);
            self.graph.pairs.mark_awake(collider, |_| true);
            collider = self.colliders.chain(collider).nth(1).unwrap_or(NONE);
        }
        self.rouse_jointed(body);
        self.wake(body);
    }

    pub(super) fn note_awake_changed(&mut self) {
        self.graph.changed = true;
        self.placer.invalidate();
    }

    /// At the end of each window, puts to sleep the islands that have come to rest.
    pub(super) fn let_islands_sleep(&mut self, dt: f32) {
        self.window += dt;
        if !self.settings.sleep || self.window + 0.5 * dt < SLEEP_WINDOW {
            return;
        }
        self.window = 0.0;
        for island in 0..self.islands.list.len() {
            let span = self.islands.list[island].clone();
            if self.is_at_rest(&span) {
                self.put_to_sleep(&span);
            }
        }
        for slot in self.islands.kinematic.bodies.clone() {
            if self.bodies.states[self.islands.bodies[slot] as usize].velocity == Twist::default() {
                self.put_to_sleep(&Span { bodies: slot..slot + 1, ..Span::default() });
            }
        }
        for &body in &self.islands.bodies {
            let rest = &mut self.bodies.states[body as usize].rest;
            (rest.earlier_pace, rest.pace) = (rest.pace, 0.0);
        }
        self.find_islands();
    }

    fn is_at_rest(&self, island: &Span) -> bool {
        let (states, mut pace, mut earlier) = (&self.bodies.states, 0.0_f32, 0.0_f32);
        let slow = self.islands.bodies[island.bodies.clone()].iter().all(|&body| {
            let rest = &states[body as usize].rest;
            (pace, earlier) = (pace.max(rest.pace), earlier.max(rest.earlier_pace));
            rest.pace.max(rest.earlier_pace) < tuning::sleep_speed(rest.tolerance)
        });
        let ties = self.islands.ties[island.ties.clone()].iter();
        let mut guests = ties.flat_map(|tie| {
            let side = tie.slots.iter().position(|&slot| slot == KINEMATIC)?;
            Some(&states[self.graph.edges[tie.contact as usize].bodies[side] as usize])
        });
        let joints = self.islands.joints[island.joints.clone()].iter();
        let mut ends = joints.flat_map(|tie| self.joints.links[tie.contact as usize].ends);
        slow && pace <= earlier + SLEEP_NOISE
            && ends.all(|end| {
                self.bodies.is_dynamic(end) || states[end as usize].velocity == Twist::default()
            })
            && guests.all(|guest| guest.velocity == Twist::default())
    }

    fn put_to_sleep(&mut self, island: &Span) {
        self.note_awake_changed();
        let Self { bodies, colliders, graph, joints, islands, .. } = self;
        for &body in &islands.bodies[island.bodies.clone()] {
            bodies.awake.remove(body as usize);
            bodies.states[body as usize].velocity = Twist::default();
            for collider in colliders.chain(bodies.infos[body as usize].collider) {
                rest_pairs(collider, graph, (bodies, colliders));
            }
        }
        for tie in &islands.ties[island.ties.clone()] {
            graph.awake.remove(tie.contact as usize);
        }
        for tie in &islands.joints[island.joints.clone()] {
            joints.awake.remove(tie.contact as usize);
        }
    }
}

/// Leaves awake just those pairs of a collider that have a body which is.
pub(super) fn rest_pairs(
    collider: u32,
    graph: &mut Graph,
    (bodies, colliders): (&Bodies, &Colliders),
) {
    let is_awake = |end: u32| bodies.is_awake(colliders.owners[end as usize]);
    graph.pairs.mark_awake(collider, |pair| pair.colliders.into_iter().any(is_awake));
}
