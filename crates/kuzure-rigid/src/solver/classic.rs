//! The `classic` solver: impulses that are neither accumulated nor warm-started, and a correction
//! of positions. It shows why stacks sink, and how the first engines stopped them.

use kuzure_core::math::{Real, Vec3};

use super::point::{BodyColumns, PointJacobian};
use super::set::{SolverContext, SolverSet};
use crate::dynamics::contact::Forces;
use crate::settings::{Classic, Mistake};
use crate::tuning::BOUNCE_THRESHOLD;

/// How far to move two overlapping bodies apart: the first against the contact's normal and the
/// second along it, in metres.
///
/// Of the `depth` beyond `slop`, the share `percent` is removed, and the lighter body moves more.
/// Two bodies that cannot move, with inverse masses of 0, stay where they are.
///
/// ```
/// let (floor, cube) = kuzure_rigid::correct(0.06, 0.01, 0.2, 0.0, 1.0);
/// assert_eq!(floor, 0.0);
/// assert!((cube - 0.01).abs() < 1e-6);
/// ```
pub fn correct(depth: f32, slop: f32, percent: f32, inv_m1: f32, inv_m2: f32) -> (f32, f32) {
    if inv_m1 + inv_m2 == 0.0 {
        return (0.0, 0.0);
    }
    let push = (depth - slop).max(0.0) / (inv_m1 + inv_m2) * percent;
    (push * inv_m1, push * inv_m2)
}

#[derive(Debug, Default)]
pub(super) struct ClassicSolver {
    points: Vec<Overlap>,
}

/// A point at which two bodies overlap.
#[derive(Debug)]
struct Overlap {
    point: PointJacobian,
    mass: f32,
    friction: f32,
    restitution: f32,
    /// Its contact, and its index among that contact's points.
    contact: usize,
    index: usize,
    /// All its impulses along the normal and across it, which are only reported.
    normal_impulse: f32,
    friction_impulse: Vec3,
}

impl ClassicSolver {
    pub fn solve(&mut self, set: &mut SolverSet, settings: &Classic, context: SolverContext<'_>) {
        let dt = context.step.dt;
        sort_upward(set, context);
        for (velocity, &acceleration) in set.velocity.iter_mut().zip(&set.acceleration) {
            *velocity = *velocity + acceleration * dt;
        }
        if settings.mistake == Some(Mistake::Order) {
            advance(set, dt);
            self.sweep(set, settings.iterations, context);
        } else {
            self.sweep(set, settings.iterations, context);
            advance(set, dt);
        }
        separate(set, settings, context);
        self.report(set, context);
    }

    /// Leaves the mean forces of the step in the manifolds. The next step does not start from them.
    fn report(&self, set: &SolverSet, context: SolverContext<'_>) {
        let (mut points, per_second) = (self.points.iter().peekable(), 1.0 / context.step.dt);
        for contact in set.contacts.iter().map(|entry| entry.contact as usize) {
            let (mut normal, mut friction) = ([0.0; 4], Vec3::ZERO);
            while let Some(point) = points.next_if(|point| point.contact == contact) {
                normal[point.index] = point.normal_impulse * per_second;
                friction += point.friction_impulse * per_second;
            }
            let axes = context.manifolds.get(contact).frame();
            let local_friction =
                Vec3::new(friction.dot(axes.tangent1), friction.dot(axes.tangent2), 0.0);
            context.set_forces(contact as u32, Forces::new(normal, local_friction, &axes));
        }
    }

    fn sweep(&mut self, set: &mut SolverSet, iterations: u32, context: SolverContext<'_>) {
        let planar = context.step.planar;
        let bodies =
            &mut BodyColumns { velocity: &mut set.velocity, inv_mass: &set.inv_mass, planar };
        self.points.clear();
        for entry in &set.contacts {
            let (manifold, slots) =
                (context.manifold(entry), entry.slots.map(|slot| slot as usize));
            let axes = manifold.frame();
            let gaps = manifold.gaps(&axes, set.delta[slots[0]], set.delta[slots[1]]);
            for index in (0..4).filter(|&index| gaps[index] < 0.0) {
                let point = PointJacobian::new(slots, &axes, &manifold.offsets, index);
                let (friction, restitution) = (manifold.plane.friction, manifold.arms.restitution);
                let mass = point.mass_along(point.normal, bodies);
                let (contact, normal_impulse, friction_impulse) =
                    (entry.contact as usize, 0.0, Vec3::ZERO);
                self.points.push(Overlap {
                    point,
                    mass,
                    friction,
                    restitution,
                    contact,
                    index,
                    normal_impulse,
                    friction_impulse,
                });
            }
        }
        for _ in 0..iterations {
            for Overlap {
                point,
                mass,
                friction,
                restitution,
                normal_impulse,
                friction_impulse,
                ..
            } in &mut self.points
            {
                let approach = -point.normal_motion(bodies.velocity);
                if approach > 0.0 {
                    let bounce = if approach > BOUNCE_THRESHOLD { *restitution } else { 0.0 };
                    let impulse = (1.0 + bounce) * approach * *mass;
                    point.apply(point.normal * impulse, bodies);
                    *normal_impulse += impulse;
                    *friction_impulse += point.apply_friction(*friction * impulse, bodies);
                }
            }
        }
    }
}

/// Puts the contacts with the ground first, and the rest from the bottom up.
fn sort_upward(set: &mut SolverSet, context: SolverContext<'_>) {
    let key = |contact: u32| {
        let edge = &context.edges[contact as usize];
        let centre = context.states.get(edge.bodies[1] as usize).pose.position;
        let place = centre + context.manifolds.get(contact as usize).arms.b;
        (edge.dynamic == [true; 2], -place.dot(context.step.gravity), edge.key())
    };
    set.contacts.sort_unstable_by(|a, b| {
        let (a, b) = (key(a.contact), key(b.contact));
        a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2))
    });
}

fn advance(set: &mut SolverSet, dt: f32) {
    for (delta, &velocity) in set.delta.iter_mut().zip(&set.velocity) {
        *delta = *delta + velocity * dt;
    }
}

/// Corrects each pair once, by the depth that the pairs before it have left.
fn separate(set: &mut SolverSet, settings: &Classic, context: SolverContext<'_>) {
    for entry in &set.contacts {
        let (manifold, [a, b]) = (context.manifold(entry), entry.slots.map(|slot| slot as usize));
        let gaps = manifold.gaps(&manifold.frame(), set.delta[a], set.delta[b]);
        let depth = -gaps.into_iter().fold(f32::INFINITY, Real::simd_min);
        let (inverse_a, inverse_b) = (set.inv_mass[a].mass, set.inv_mass[b].mass);
        let (back, forth) = correct(depth, settings.slop, settings.percent, inverse_a, inverse_b);
        let mut normal = manifold.plane.normal;
        if context.step.planar {
            normal.z = 0.0;
        }
        for (slot, distance) in [(a, -back), (b, forth)] {
            set.delta[slot].linear += normal * distance;
            if settings.mistake == Some(Mistake::Velocity) {
                set.velocity[slot].linear += normal * (distance / context.step.dt);
            }
        }
    }
}
