//! The `classic` solver: impulses that are neither accumulated nor warm-started, and a correction
//! of positions. It shows why stacks sink, and how the first engines stopped them.

use kuzure_core::math::{Real, Vec3};

use super::point::{Columns, Point};
use super::sheet::{Shared, Sheet};
use crate::contact::Forces;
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
pub(super) struct Sweeps {
    points: Vec<Overlap>,
}

/// A point at which two bodies overlap.
#[derive(Debug)]
struct Overlap {
    point: Point,
    mass: f32,
    friction: f32,
    restitution: f32,
    /// Its contact, and its place in that.
    contact: usize,
    index: usize,
    /// All its impulses along the normal and across it, which are only reported.
    pushed: f32,
    rubbed: Vec3,
}

impl Sweeps {
    pub fn solve(&mut self, sheet: &mut Sheet, settings: &Classic, shared: Shared<'_>) {
        let dt = shared.step.dt;
        sort_upward(sheet, shared);
        for (velocity, &acceleration) in sheet.velocity.iter_mut().zip(&sheet.acceleration) {
            *velocity = *velocity + acceleration * dt;
        }
        if settings.mistake == Some(Mistake::Order) {
            advance(sheet, dt);
            self.sweep(sheet, settings.iterations, shared);
        } else {
            self.sweep(sheet, settings.iterations, shared);
            advance(sheet, dt);
        }
        separate(sheet, settings, shared);
        self.report(sheet, shared);
    }

    /// Leaves the mean forces of the step in the manifolds. The next step does not start from them.
    fn report(&self, sheet: &Sheet, shared: Shared<'_>) {
        let (mut points, per_second) = (self.points.iter().peekable(), 1.0 / shared.step.dt);
        for contact in sheet.ties.iter().map(|tie| tie.contact as usize) {
            let (mut normal, mut friction) = ([0.0; 4], Vec3::ZERO);
            while let Some(point) = points.next_if(|point| point.contact == contact) {
                normal[point.index] = point.pushed * per_second;
                friction += point.rubbed * per_second;
            }
            shared.manifolds.update(contact, |manifold| {
                let axes = manifold.axes();
                let grip = Vec3::new(friction.dot(axes.first), friction.dot(axes.second), 0.0);
                manifold.forces = Forces::new(normal, grip, &axes);
            });
        }
    }

    fn sweep(&mut self, sheet: &mut Sheet, iterations: u32, shared: Shared<'_>) {
        let planar = shared.step.planar;
        let bodies =
            &mut Columns { velocity: &mut sheet.velocity, mobility: &sheet.mobility, planar };
        self.points.clear();
        for tie in &sheet.ties {
            let (manifold, slots) = (shared.manifold(tie), tie.slots.map(|slot| slot as usize));
            let axes = manifold.axes();
            let gaps = manifold.gaps(&axes, sheet.drift[slots[0]], sheet.drift[slots[1]]);
            for index in (0..4).filter(|&index| gaps[index] < 0.0) {
                let point = Point::new(slots, &axes, &manifold.spots, index);
                let (friction, restitution) = (manifold.plane.friction, manifold.arms.restitution);
                let mass = point.mass_along(point.normal, bodies);
                let (contact, pushed, rubbed) = (tie.contact as usize, 0.0, Vec3::ZERO);
                self.points.push(Overlap {
                    point,
                    mass,
                    friction,
                    restitution,
                    contact,
                    index,
                    pushed,
                    rubbed,
                });
            }
        }
        for _ in 0..iterations {
            for Overlap { point, mass, friction, restitution, pushed, rubbed, .. } in
                &mut self.points
            {
                let approach = -point.opening(bodies.velocity);
                if approach > 0.0 {
                    let bounce = if approach > BOUNCE_THRESHOLD { *restitution } else { 0.0 };
                    let impulse = (1.0 + bounce) * approach * *mass;
                    point.apply(point.normal * impulse, bodies);
                    *pushed += impulse;
                    *rubbed += point.rub(*friction * impulse, bodies);
                }
            }
        }
    }
}

/// Puts the contacts with the ground first, and the rest from the bottom up.
fn sort_upward(sheet: &mut Sheet, shared: Shared<'_>) {
    let key = |contact: u32| {
        let edge = &shared.edges[contact as usize];
        let centre = shared.states.read(edge.bodies[1] as usize, |state| state.place.position);
        let place = centre + shared.manifolds.read(contact as usize, |manifold| manifold.arms.b);
        (edge.dynamic == [true; 2], -place.dot(shared.step.gravity), edge.colliders)
    };
    sheet.ties.sort_unstable_by(|a, b| {
        let (a, b) = (key(a.contact), key(b.contact));
        a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2))
    });
}

fn advance(sheet: &mut Sheet, dt: f32) {
    for (drift, &velocity) in sheet.drift.iter_mut().zip(&sheet.velocity) {
        *drift = *drift + velocity * dt;
    }
}

/// Corrects each pair once, by the depth that the pairs before it have left.
fn separate(sheet: &mut Sheet, settings: &Classic, shared: Shared<'_>) {
    for tie in &sheet.ties {
        let (manifold, [a, b]) = (shared.manifold(tie), tie.slots.map(|slot| slot as usize));
        let gaps = manifold.gaps(&manifold.axes(), sheet.drift[a], sheet.drift[b]);
        let depth = -gaps.into_iter().fold(f32::INFINITY, Real::simd_min);
        let (inverse_a, inverse_b) = (sheet.mobility[a].mass, sheet.mobility[b].mass);
        let (back, forth) = correct(depth, settings.slop, settings.percent, inverse_a, inverse_b);
        let mut normal = manifold.plane.normal;
        if shared.step.planar {
            normal.z = 0.0;
        }
        for (slot, distance) in [(a, -back), (b, forth)] {
            sheet.drift[slot].linear += normal * distance;
            if settings.mistake == Some(Mistake::Velocity) {
                sheet.velocity[slot].linear += normal * (distance / shared.step.dt);
            }
        }
    }
}
