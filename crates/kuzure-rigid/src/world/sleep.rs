//! Putting islands to sleep, and waking them.

use kuzure_core::shape::BodyKind;

use super::World;
use crate::body::Twist;
use crate::contact::NONE;
use crate::islands::{KINEMATIC, Span};
use crate::tuning::{self, SLEEP_NOISE, SLEEP_WINDOW};

impl World {
    /// Wakes a body and every dynamic body that contacts join it to.
    pub(super) fn wake(&mut self, body: u32) {
        if self.bodies.kinds[body as usize] == BodyKind::Static
            || self.bodies.awake.put(body as usize)
        {
            return;
        }
        self.note_awake_changed();
        let Self { bodies, colliders, graph, pending, .. } = self;
        pending.push(body);
        while let Some(body) = pending.pop() {
            bodies.states[body as usize].rest.stir();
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

    /// Wakes the dynamic bodies of each contact that a collider has.
    pub(super) fn wake_touching(&mut self, collider: u32) {
        let contacts =
            self.graph.pairs.of(collider).map(|pair| self.graph.pairs.all[pair as usize].contact);
        let edges = contacts.filter_map(|contact| self.graph.edges.get(contact as usize));
        self.narrow.touched.extend(edges.flat_map(|edge| edge.dynamic_bodies()));
        while let Some(neighbour) = self.narrow.touched.pop() {
            self.wake(neighbour);
            self.bodies.states[neighbour as usize].rest.stir();
        }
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
                self.put_to_sleep(&Span { bodies: slot..slot + 1, ties: 0..0 });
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
        slow && pace <= earlier + SLEEP_NOISE
            && guests.all(|guest| guest.velocity == Twist::default())
    }

    fn put_to_sleep(&mut self, island: &Span) {
        self.note_awake_changed();
        let Self { bodies, colliders, graph, islands, .. } = self;
        for &body in &islands.bodies[island.bodies.clone()] {
            bodies.awake.remove(body as usize);
            bodies.states[body as usize].velocity = Twist::default();
            for collider in colliders.chain(bodies.infos[body as usize].collider) {
                let is_awake = |end: u32| bodies.is_awake(colliders.owners[end as usize]);
                graph.pairs.mark_awake(collider, |pair| pair.colliders.into_iter().any(is_awake));
            }
        }
        for tie in &islands.ties[island.ties.clone()] {
            graph.awake.remove(tie.contact as usize);
        }
    }
}
