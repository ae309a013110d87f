//! Bounces, which are found and resolved in the order of their moments before any solver runs.
//!
//! Solvers treat every contact as inelastic. Here each bounce changes its bodies' velocities for the
//! whole step, and sets them back by what that would gain them before the bounce. So
//! a ball leaves from the surface at the right moment, and an impact runs along a row of balls.

mod bounce;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;
use kuzure_core::math::{Quat, Vec3};

use super::Step;
use crate::body::{Bodies, State, Twist};
use crate::collide::Colliders;
use crate::contact::{Graph, NONE};
use crate::joint::Joints;
use crate::tuning::{
    BOUNCE_THRESHOLD, BOUNCES_PER_CONTACT, BRAKING_GAP, BULLET_DRIFTS, UNDONE_FROM,
};
use bounce::{Bounce, Event};

/// Bounces that a step may have besides those that its contacts allow, for small, lively scenes.
const SPARE_BOUNCES: usize = 256;

#[derive(Clone, Debug, Default)]
pub(crate) struct Impacts {
    /// The bits of each foreseen bounce's time, which sort as it does; its name; its contact.
    queue: BinaryHeap<Reverse<(u32, [u32; 2], u32)>>,
    /// For each body, its place in `struck` plus 1, or 0.
    places: Vec<u32>,
    struck: Vec<Struck>,
    bounce: Bounce,
}

#[derive(Clone, Copy, Debug, Default)]
struct Struck {
    body: u32,
    /// Seconds into the step of its last bounce.
    time: f32,
    /// What to add to its displacement over the step.
    setback: Twist,
}

/// The world, as bounces see it.
struct Scene<'a> {
    bodies: &'a mut Bodies,
    colliders: &'a Colliders,
    joints: &'a Joints,
    graph: &'a mut Graph,
    step: &'a Step,
    event: Event,
}

/// What undoing the bounces of a step came to.
#[derive(Default)]
pub(crate) struct Undone {
    /// The highest speed that was found before a bounce, and its contact.
    pub fastest: Option<(f32, u32)>,
    /// A contact that had no restitution to undo its bounce with.
    pub impossible: Option<u32>,
}

impl Impacts {
    /// Gives the bodies that bounce in this step their velocities. The impacts of `bullets`, which are
    /// colliders, count as bounces even without restitution.
    pub fn resolve(
        &mut self,
        bullets: &[u32],
        (bodies, colliders, joints, graph): (&mut Bodies, &Colliders, &Joints, &mut Graph),
        step: &Step,
    ) {
        self.run(
            (&[], bullets),
            &mut Scene { bodies, colliders, joints, graph, step, event: Event::Bounce },
        );
    }

    /// The same backward, for bodies whose velocities are negated. First each contact in `lifts`
    /// opens at the speed that goes with it.
    pub fn undo(
        &mut self,
        lifts: &[(u32, f32)],
        (bodies, colliders, joints, graph): (&mut Bodies, &Colliders, &Joints, &mut Graph),
        step: &Step,
    ) -> Undone {
        self.run(
            (lifts, &[]),
            &mut Scene { bodies, colliders, joints, graph, step, event: Event::Unbounce },
        )
    }

    fn run(&mut self, (lifts, bullets): (&[(u32, f32)], &[u32]), scene: &mut Scene<'_>) -> Undone {
        let (mut allowed, mut undone) = (SPARE_BOUNCES, Undone::default());
        self.places.resize(scene.bodies.states.len(), 0);
        for &(contact, speed) in lifts {
            self.strike((contact, Event::Unland(speed)), 0.0, scene);
        }
        for contact in scene.candidates().intersection(&scene.graph.awake) {
            allowed += BOUNCES_PER_CONTACT;
            self.foresee(contact as u32, scene);
        }
        for pair in bullets.iter().flat_map(|&collider| scene.graph.pairs.of(collider)) {
            let contact = scene.graph.pairs.all[pair as usize].contact;
            if contact != NONE && !scene.graph.bouncy[contact as usize] {
                allowed += 1;
                self.foresee(contact, scene);
            }
        }
        while let Some(Reverse((time, _, contact))) = self.queue.pop() {
            // An earlier bounce may have changed this one, in which case it is queued again.
            if allowed == 0 || self.moment(contact, scene).map(f32::to_bits) != Some(time) {
                continue;
            }
            let restitution = scene.graph.manifolds[contact as usize].arms.restitution;
            if restitution == 0.0 && scene.event == Event::Unbounce {
                undone.impossible.get_or_insert(contact);
                continue;
            }
            allowed -= 1;
            self.strike((contact, scene.event), f32::from_bits(time), scene);
            if scene.event == Event::Unbounce && restitution < 1.0 {
                let speed = scene.speed(contact);
                undone.fastest =
                    undone.fastest.filter(|&(top, _)| top >= speed).or(Some((speed, contact)));
            }
        }
        self.set_back(scene.bodies);
        undone
    }

    /// Moves each body that bounced to where its new velocity would have had to start from.
    fn set_back(&mut self, bodies: &mut Bodies) {
        for Struck { body, setback, .. } in self.struck.drain(..) {
            self.places[body as usize] = 0;
            let State { place, drift, rest, .. } = &mut bodies.states[body as usize];
            *drift = *drift + setback;
            place.position = rest.anchor + drift.linear;
            place.rotation =
                (Quat::from_rotation_vector(setback.angular) * place.rotation).normalized();
            rest.fast = 1.0;
        }
    }

    fn history(&self, body: u32) -> Struck {
        let place = self.places[body as usize].checked_sub(1);
        place.map_or_else(Struck::default, |place| self.struck[place as usize])
    }

    fn foresee(&mut self, contact: u32, scene: &Scene<'_>) {
        if let Some(time) = self.moment(contact, scene) {
            self.queue.push(Reverse((
                time.to_bits(),
                scene.graph.edges[contact as usize].colliders,
                contact,
            )));
        }
    }

    /// When a point of the contact will first close fast enough to bounce, if within the step.
    fn moment(&self, contact: u32, scene: &Scene<'_>) -> Option<f32> {
        let [a, b] = scene.graph.edges[contact as usize].bodies;
        let manifold = &scene.graph.manifolds[contact as usize];
        let (axes, states, dt) = (manifold.axes(), &scene.bodies.states, scene.step.dt);
        let opening = axes.opening(states[a as usize].velocity, states[b as usize].velocity);
        let speeds = [0, 1, 2, 3].map(|point| manifold.spots.along(point, opening));
        let threshold = match scene.event {
            Event::Bounce if manifold.arms.restitution > 0.0 => BOUNCE_THRESHOLD,
            Event::Bounce => {
                let tolerance = |body: u32| {
                    if scene.bodies.is_dynamic(body) {
                        states[body as usize].rest.tolerance
                    } else {
                        f32::MAX
                    }
                };
                (BULLET_DRIFTS * tolerance(a).min(tolerance(b)) / dt).max(BOUNCE_THRESHOLD)
            }
            _ => UNDONE_FROM,
        };
        let slowest = threshold - scene.step.gravity.length() * dt;
        if !manifold.points().any(|point| -speeds[point] > slowest) {
            return None;
        }

        let start = self.history(a).time.max(self.history(b).time);
        let gaps = manifold.gaps(&axes, self.drift(a, start, scene), self.drift(b, start, scene));
        let pull = (scene.fall(b) - scene.fall(a)).dot(axes.normal);
        // A solver brakes for a gap that is this much wider than the step can close.
        let lead = 2.0 * BRAKING_GAP + 0.5 * pull.abs() * dt * dt;
        let times = manifold.points().filter_map(|point| {
            let (gap, speed) = (gaps[point].max(0.0), -(speeds[point] + pull * start));
            let at_touch = (speed * speed - 2.0 * pull * gap).max(0.0).sqrt();
            let time = start + 2.0 * gap / (speed + at_touch);
            let in_reach = time <= dt + lead / at_touch;
            (speed > 0.0 && at_touch > threshold && in_reach).then_some(time.min(dt))
        });
        times.min_by(f32::total_cmp)
    }

    /// A body's drift at a time after its last bounce.
    fn drift(&self, body: u32, time: f32, scene: &Scene<'_>) -> Twist {
        let state = &scene.bodies.states[body as usize];
        let mut drift = state.drift + self.history(body).setback + state.velocity * time;
        if time > 0.0 {
            drift.linear += scene.fall(body) * (0.5 * time * time);
        }
        drift
    }

    fn strike(&mut self, what: (u32, Event), time: f32, scene: &mut Scene<'_>) {
        let mut bounce = std::mem::take(&mut self.bounce);
        bounce.solve(what, time, scene, |body| self.drift(body, time, scene));
        bounce.tally(&mut scene.graph.surplus);
        for (body, change) in bounce.changes() {
            let velocity = &mut scene.bodies.states[body as usize].velocity;
            *velocity = *velocity + change;
            let place = &mut self.places[body as usize];
            if *place == 0 {
                self.struck.push(Struck { body, ..Struck::default() });
                *place = self.struck.len() as u32;
            }
            let struck = &mut self.struck[*place as usize - 1];
            (struck.time, struck.setback) = (time, struck.setback - change * time);
        }
        for (body, _) in bounce.changes() {
            for contact in
                scene.contacts_of(body).filter(|&contact| scene.candidates()[contact as usize])
            {
                self.foresee(contact, scene);
            }
        }
        self.bounce = bounce;
    }
}

impl Scene<'_> {
    /// The contacts at which a bounce is looked for.
    fn candidates(&self) -> &FixedBitSet {
        if self.event == Event::Bounce { &self.graph.bouncy } else { &self.graph.live }
    }

    /// The speed of a contact's bodies against each other.
    fn speed(&self, contact: u32) -> f32 {
        let [a, b] = self.graph.edges[contact as usize]
            .bodies
            .map(|body| self.bodies.states[body as usize].velocity);
        self.graph.manifolds[contact as usize].axes().relative(a, b).linear.length()
    }

    fn contacts_of(&self, body: u32) -> impl Iterator<Item = u32> {
        self.graph.contacts_of(body, self.bodies, self.colliders)
    }

    /// The acceleration of a body until it bounces: gravity, unless something carries it.
    fn fall(&self, body: u32) -> Vec3 {
        let carries = |contact: u32| self.graph.manifolds[contact as usize].load() > 0.0;
        let flies = self.bodies.is_dynamic(body)
            && self.joints.of(body).next().is_none()
            && !self.contacts_of(body).any(carries);
        self.step.gravity
            * if flies { self.bodies.states[body as usize].load.gravity_scale } else { 0.0 }
    }
}
