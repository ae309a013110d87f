//! One bounce, by Poisson's law: the impulse that would stop the impact, times 1 + e.
//!
//! The inelastic contacts around the two bodies brace them, so a ball bounces off a crate on the
//! floor as it would off the floor.

use kuzure_core::math::{Real, Vec3};

use super::Scene;
use crate::body::{Mass, Twist};
use crate::contact::Forces;
use crate::solve::point::{Columns, Point, Row, meet_needs};
use crate::tuning::{FAR, MAX_BRACES, SLIDING_SPEED};

/// Gauss-Seidel sweeps, at most. A cube that lands flat needs about ten to leave without spin.
const SWEEPS: usize = 40;

#[derive(Clone, Debug, Default)]
pub(super) struct Bounce {
    /// The bodies that take part. The columns that follow are in the same order.
    bodies: Vec<u32>,
    mobility: Vec<Mass>,
    before: Vec<Twist>,
    change: Vec<Twist>,
    after: Vec<Twist>,
    /// The contacts that take part, the one that bounces first.
    contacts: Vec<u32>,
    rows: Vec<Row>,
    /// The contact and the point of each row.
    sources: Vec<(u32, usize)>,
    /// What the rows' impulses were multiplied by, and the friction that went with them.
    scale: f32,
    friction: Vec3,
}

/// What happens at the contact.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Event {
    Bounce,
    /// With velocities negated: the bounce that these velocities came from.
    Unbounce,
    /// With velocities negated: a landing at this speed, with all that rests on it.
    Unland(f32),
}

impl Bounce {
    /// `drift` gives a body's drift at `time`.
    pub fn solve(
        &mut self,
        (contact, event): (u32, Event),
        time: f32,
        scene: &Scene<'_>,
        drift: impl Fn(u32) -> Twist,
    ) {
        self.gather(contact, matches!(event, Event::Unland(_)), scene);
        let (graph, planar) = (&*scene.graph, scene.step.planar);
        self.mobility.clear();
        self.before.clear();
        for &body in &self.bodies {
            let state = &scene.bodies.states[body as usize];
            self.mobility.push(state.mobility(planar));
            self.before.push(state.velocity + Twist::new(scene.fall(body) * time, Vec3::ZERO));
        }
        self.change.clear();
        self.change.resize(self.bodies.len(), Twist::default());
        let bodies = &mut Columns { velocity: &mut self.change, mobility: &self.mobility, planar };

        self.rows.clear();
        self.sources.clear();
        let lift = if let Event::Unland(speed) = event { speed } else { 0.0 };
        let mut own = 0;
        for &member in &self.contacts {
            let (manifold, ends) =
                (&graph.manifolds[member as usize], graph.edges[member as usize].bodies);
            let slots =
                ends.map(|end| self.bodies.iter().position(|&body| body == end).unwrap_or(0));
            let axes = manifold.axes();
            let gaps = manifold.gaps(&axes, drift(ends[0]), drift(ends[1]));
            let nearest =
                if member == contact { gaps.into_iter().fold(FAR, f32::min).max(0.0) } else { 0.0 };
            for index in
                manifold.points().filter(|&index| gaps[index] < nearest + manifold.arms.slop)
            {
                let point = Point::new(slots, &axes, &manifold.spots, index);
                // A brace need not stop what the solver was already to stop.
                let speed = point.opening(&self.before);
                self.rows.push(Row::new(
                    point,
                    if member == contact { lift - speed } else { -speed.max(0.0) },
                    bodies,
                ));
                self.sources.push((member, index));
                own += usize::from(member == contact);
            }
        }
        meet_needs(&mut self.rows, bodies, SWEEPS);

        // Scaled to the least kinetic energy along this impulse, it can be doubled at no gain,
        // however far the sweeps were from converging.
        let work: f32 =
            self.rows.iter().map(|row| -row.impulse * row.point.opening(&self.before)).sum();
        let stiffness: f32 =
            self.rows.iter().map(|row| row.impulse * row.point.opening(&self.change)).sum();
        let manifold = &graph.manifolds[contact as usize];
        let stop = (work * stiffness.inverse_or_zero()).clamp(0.0, 2.0);
        let scale = match event {
            Event::Bounce => stop * (1.0 + manifold.arms.restitution),
            Event::Unbounce => stop * (1.0 + 1.0 / manifold.arms.restitution),
            Event::Unland(_) => 1.0,
        };
        (self.scale, self.friction) = (scale, Vec3::ZERO);
        self.after.clear();
        self.after.extend(
            self.before.iter().zip(&self.change).map(|(&before, &change)| before + change * scale),
        );

        let bodies = &mut Columns { velocity: &mut self.after, mobility: &self.mobility, planar };
        let total: f32 = self.rows[..own].iter().map(|row| row.impulse).sum();
        if total > 0.0 {
            let mut centre = Point { arms: [Vec3::ZERO; 2], ..self.rows[0].point };
            for row in &self.rows[..own] {
                centre.arms = [0, 1]
                    .map(|side| centre.arms[side] + row.point.arms[side] * (row.impulse / total));
            }
            let (limit, slip) =
                (manifold.plane.friction * total * scale, centre.slip(&self.before));
            if event == Event::Bounce {
                self.friction = centre.rub(limit, bodies);
            } else if slip.length() > SLIDING_SPEED {
                // It still slid as it left, so it had slid throughout.
                self.friction = slip.normalized() * limit;
                centre.apply(self.friction, bodies);
            }
        }
    }

    /// Adds the bounce's impulses to the contacts' accounts, if they are kept.
    pub fn tally(&self, surplus: &mut [Forces]) {
        if let Some(own) = surplus.get_mut(self.contacts[0] as usize) {
            own.friction += self.friction;
            for (row, &(contact, point)) in self.rows.iter().zip(&self.sources) {
                surplus[contact as usize].normal[point] += row.impulse * self.scale;
            }
        }
    }

    /// Each body that the bounce moved, and the change of its velocity.
    pub fn changes(&self) -> impl Iterator<Item = (u32, Twist)> {
        let changes = self.after.iter().zip(&self.before).map(|(&after, &before)| after - before);
        self.bodies
            .iter()
            .copied()
            .zip(changes)
            .filter(|(_, change)| *change != Twist::default() && change.dot(*change).is_finite())
    }

    /// Lists the contact, the nearest contacts that brace its bodies, and all their bodies.
    fn gather(&mut self, contact: u32, all_brace: bool, scene: &Scene<'_>) {
        let graph = &*scene.graph;
        self.contacts.clear();
        self.contacts.push(contact);
        self.bodies.clear();
        self.bodies.extend(graph.edges[contact as usize].bodies);
        let mut next = 0;
        while let Some(&body) = self.bodies.get(next).filter(|_| self.contacts.len() <= MAX_BRACES)
        {
            next += 1;
            if !scene.bodies.is_dynamic(body) {
                continue;
            }
            let known = self.contacts.len();
            for other in scene.contacts_of(body) {
                if (all_brace || !graph.bouncy[other as usize])
                    && !self.contacts[..known].contains(&other)
                {
                    self.contacts.push(other);
                }
            }
            self.contacts[known..]
                .sort_unstable_by_key(|&other| graph.edges[other as usize].colliders);
            self.contacts.truncate(MAX_BRACES + 1);
            for &other in &self.contacts[known..] {
                let neighbour = graph.edges[other as usize].other(body);
                if !self.bodies.contains(&neighbour) {
                    self.bodies.push(neighbour);
                }
            }
        }
    }
}
