//! One point of a contact, for the solvers that take points one at a time.

use kuzure_core::math::{Real, Vec3};

use crate::body::{Mass, Twist};
use crate::contact::{Axes, Spots};

/// A place at which two bodies can push on each other.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    /// The bodies' indices in the columns that the methods are given.
    pub slots: [usize; 2],
    pub normal: Vec3,
    pub arms: [Vec3; 2],
}

/// Bodies to push.
pub(super) struct Columns<'a> {
    pub velocity: &'a mut [Twist],
    pub mobility: &'a [Mass],
    pub planar: bool,
}

impl Point {
    pub fn new(slots: [usize; 2], axes: &Axes<f32>, spots: &Spots, index: usize) -> Self {
        let offset = axes.offset(spots, index);
        Self { slots, normal: axes.normal, arms: [axes.arm_a + offset, axes.arm_b + offset] }
    }

    /// The velocity or displacement of the second body against the first, here.
    pub fn relative(&self, motion: &[Twist]) -> Vec3 {
        motion[self.slots[1]].at(self.arms[1]) - motion[self.slots[0]].at(self.arms[0])
    }

    /// How fast, or how far, the point opens.
    pub fn opening(&self, motion: &[Twist]) -> f32 {
        self.relative(motion).dot(self.normal)
    }

    /// The mass that an impulse along a unit vector meets.
    pub fn mass_along(&self, direction: Vec3, bodies: &Columns<'_>) -> f32 {
        let give = |side: usize| {
            let push = Twist::push(direction, self.arms[side]);
            bodies.mobility[self.slots[side]].respond(push, bodies.planar).dot(push)
        };
        (give(0) + give(1)).inverse_or_zero()
    }

    /// Gives the second body an impulse, and the first its opposite.
    pub fn apply(&self, impulse: Vec3, bodies: &mut Columns<'_>) {
        for (side, impulse) in [-impulse, impulse].into_iter().enumerate() {
            let (slot, push) = (self.slots[side], Twist::push(impulse, self.arms[side]));
            bodies.velocity[slot] =
                bodies.velocity[slot] + bodies.mobility[slot].respond(push, bodies.planar);
        }
    }

    /// The velocity of the second body against the first, in the plane of the contact.
    pub fn slip(&self, motion: &[Twist]) -> Vec3 {
        let velocity = self.relative(motion);
        velocity - self.normal * velocity.dot(self.normal)
    }

    /// Opposes the slip with an impulse of at most `limit`, and returns it. It never adds energy.
    pub fn rub(&self, limit: f32, bodies: &mut Columns<'_>) -> Vec3 {
        let slip = self.slip(bodies.velocity);
        let direction = slip.normalized();
        let impulse = direction * -(slip.length() * self.mass_along(direction, bodies)).min(limit);
        self.apply(impulse, bodies);
        impulse
    }
}

/// A point that must open by at least some amount.
#[derive(Clone, Debug)]
pub(super) struct Row {
    pub point: Point,
    pub impulse: f32,
    needed: f32,
    mass: f32,
}

impl Row {
    pub fn new(point: Point, needed: f32, bodies: &Columns<'_>) -> Self {
        Self { point, impulse: 0.0, needed, mass: point.mass_along(point.normal, bodies) }
    }
}

/// Seeks the least pushes that open each row as it needs, and leaves their effect in `bodies`.
pub(super) fn meet_needs(rows: &mut [Row], bodies: &mut Columns<'_>, sweeps: usize) {
    for _ in 0..sweeps {
        let (mut moved, mut total) = (0.0, 0.0);
        for row in rows.iter_mut() {
            let lack = row.needed - row.point.opening(bodies.velocity);
            let change = (lack * row.mass).max(-row.impulse);
            if change != 0.0 {
                row.point.apply(row.point.normal * change, bodies);
                row.impulse += change;
            }
            (moved, total) = (moved + change.abs(), total + row.impulse);
        }
        if moved <= 1e-6 * total {
            break;
        }
    }
}
