//! One bounce, by Poisson's law: the impulse that would stop the impact, times 1 + e.
//!
//! The inelastic contacts around the two bodies are solved with it, so a ball bounces off a crate
//! on the floor as it would off the floor.

use kuzure_core::math::{Real, Vec3};

use super::ImpactContext;
use crate::dynamics::body::{MassMatrix, SpatialVec};
use crate::dynamics::contact::Forces;
use crate::solver::point::{BodyColumns, PointConstraint, PointJacobian, solve_points};
use crate::tuning::{FAR, MAX_IMPACT_NEIGHBOURS, SLIDING_SPEED};

/// Gauss-Seidel sweeps, at most. A cube that lands flat needs about ten to leave without spin.
const SWEEPS: usize = 40;

#[derive(Clone, Debug, Default)]
pub(super) struct Bounce {
    /// The bodies that take part. The arrays that follow are in the same order.
    bodies: Vec<u32>,
    inv_mass: Vec<MassMatrix>,
    before: Vec<SpatialVec>,
    change: Vec<SpatialVec>,
    after: Vec<SpatialVec>,
    /// The contacts that take part, the one that bounces first.
    contacts: Vec<u32>,
    rows: Vec<PointConstraint>,
    /// The contact and the point of each row.
    sources: Vec<(u32, usize)>,
    /// What the rows' impulses were multiplied by, and the friction that went with them.
    scale: f32,
    friction: Vec3,
}

/// What happens at the contact.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ImpactKind {
    Bounce,
    /// With velocities negated: the bounce that these velocities came from.
    UndoBounce,
    /// With velocities negated: a landing at this speed, with all that rests on it.
    UndoLanding(f32),
}

impl Bounce {
    /// `delta` gives a body's displacement from its reference pose at `time`.
    pub fn solve(
        &mut self,
        contact: u32,
        kind: ImpactKind,
        time: f32,
        context: &ImpactContext<'_>,
        delta: impl Fn(u32) -> SpatialVec,
    ) {
        self.gather(contact, matches!(kind, ImpactKind::UndoLanding(_)), context);
        let (graph, planar) = (&*context.graph, context.step.planar);
        self.inv_mass.clear();
        self.before.clear();
        for &body in &self.bodies {
            let state = &context.bodies.states[body as usize];
            self.inv_mass.push(state.world_inv_mass(planar));
            self.before.push(
                state.velocity
                    + SpatialVec::new(context.free_acceleration(body) * time, Vec3::ZERO),
            );
        }
        self.change.clear();
        self.change.resize(self.bodies.len(), SpatialVec::default());
        let bodies =
            &mut BodyColumns { velocity: &mut self.change, inv_mass: &self.inv_mass, planar };

        self.rows.clear();
        self.sources.clear();
        let lift = if let ImpactKind::UndoLanding(speed) = kind { speed } else { 0.0 };
        let mut own = 0;
        for &member in &self.contacts {
            let (manifold, ends) =
                (&graph.manifolds[member as usize], graph.edges[member as usize].bodies);
            let slots =
                ends.map(|end| self.bodies.iter().position(|&body| body == end).unwrap_or(0));
            let axes = manifold.frame();
            let gaps = manifold.gaps(&axes, delta(ends[0]), delta(ends[1]));
            let nearest =
                if member == contact { gaps.into_iter().fold(FAR, f32::min).max(0.0) } else { 0.0 };
            for index in
                manifold.points().filter(|&index| gaps[index] < nearest + manifold.arms.slop)
            {
                let point = PointJacobian::new(slots, &axes, &manifold.offsets, index);
                // Neighbouring contacts resist only the approach that this impact adds.
                let speed = point.normal_motion(&self.before);
                self.rows.push(PointConstraint::new(
                    point,
                    if member == contact { lift - speed } else { -speed.max(0.0) },
                    bodies,
                ));
                self.sources.push((member, index));
                own += usize::from(member == contact);
            }
        }
        solve_points(&mut self.rows, bodies, SWEEPS);

        // Scaled to minimise kinetic energy, the impulse can be doubled without gaining any,
        // however far the sweeps were from converging.
        let work: f32 =
            self.rows.iter().map(|row| -row.impulse * row.point.normal_motion(&self.before)).sum();
        let stiffness: f32 =
            self.rows.iter().map(|row| row.impulse * row.point.normal_motion(&self.change)).sum();
        let manifold = &graph.manifolds[contact as usize];
        let stop = (work * stiffness.inverse_or_zero()).clamp(0.0, 2.0);
        let scale = match kind {
            ImpactKind::Bounce => stop * (1.0 + manifold.arms.restitution),
            ImpactKind::UndoBounce => stop * (1.0 + 1.0 / manifold.arms.restitution),
            ImpactKind::UndoLanding(_) => 1.0,
        };
        (self.scale, self.friction) = (scale, Vec3::ZERO);
        self.after.clear();
        self.after.extend(
            self.before.iter().zip(&self.change).map(|(&before, &change)| before + change * scale),
        );

        let bodies =
            &mut BodyColumns { velocity: &mut self.after, inv_mass: &self.inv_mass, planar };
        let total: f32 = self.rows[..own].iter().map(|row| row.impulse).sum();
        if total > 0.0 {
            let mut centre = PointJacobian { arms: [Vec3::ZERO; 2], ..self.rows[0].point };
            for row in &self.rows[..own] {
                centre.arms = [0, 1]
                    .map(|side| centre.arms[side] + row.point.arms[side] * (row.impulse / total));
            }
            let (limit, slip) =
                (manifold.plane.friction * total * scale, centre.slip(&self.before));
            if kind == ImpactKind::Bounce {
                self.friction = centre.apply_friction(limit, bodies);
            } else if slip.length() > SLIDING_SPEED {
                // It still slid as it left, so it had slid throughout.
                self.friction = slip.normalized() * limit;
                centre.apply(self.friction, bodies);
            }
        }
    }

    /// Adds the bounce's impulses to the contacts' extra impulses, if they are reported.
    pub fn tally(&self, extra_impulses: &mut [Forces]) {
        if let Some(own) = extra_impulses.get_mut(self.contacts[0] as usize) {
            own.friction += self.friction;
            for (row, &(contact, point)) in self.rows.iter().zip(&self.sources) {
                extra_impulses[contact as usize].normal[point] += row.impulse * self.scale;
            }
        }
    }

    /// Each body that the bounce moved, and the change of its velocity.
    pub fn changes(&self) -> impl Iterator<Item = (u32, SpatialVec)> {
        let changes = self.after.iter().zip(&self.before).map(|(&after, &before)| after - before);
        self.bodies.iter().copied().zip(changes).filter(|(_, change)| {
            *change != SpatialVec::default() && change.dot(*change).is_finite()
        })
    }

    /// Lists the contact, the nearest contacts that support its bodies, and all their bodies.
    fn gather(&mut self, contact: u32, all_resist: bool, context: &ImpactContext<'_>) {
        let graph = &*context.graph;
        self.contacts.clear();
        self.contacts.push(contact);
        self.bodies.clear();
        self.bodies.extend(graph.edges[contact as usize].bodies);
        let mut next = 0;
        while let Some(&body) =
            self.bodies.get(next).filter(|_| self.contacts.len() <= MAX_IMPACT_NEIGHBOURS)
        {
            next += 1;
            if !context.bodies.is_dynamic(body) {
                continue;
            }
            let known = self.contacts.len();
            for other in context.contacts_of(body) {
                if (all_resist || !graph.bouncy[other as usize])
                    && !self.contacts[..known].contains(&other)
                {
                    self.contacts.push(other);
                }
            }
            self.contacts[known..].sort_unstable_by_key(|&other| graph.edges[other as usize].key());
            self.contacts.truncate(MAX_IMPACT_NEIGHBOURS + 1);
            for &other in &self.contacts[known..] {
                let neighbour = graph.edges[other as usize].other(body);
                if !self.bodies.contains(&neighbour) {
                    self.bodies.push(neighbour);
                }
            }
        }
    }
}
