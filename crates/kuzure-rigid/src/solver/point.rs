//! One point of a contact, for the solvers that take points one at a time.

use kuzure_core::math::{Real, Vec3};

use crate::dynamics::body::{MassMatrix, SpatialVec};
use crate::dynamics::contact::{ContactFrame, PointOffsets};

/// The Jacobian of one contact point.
#[derive(Clone, Copy, Debug)]
pub(super) struct PointJacobian {
    /// The bodies' indices in the arrays that the methods are given.
    pub slots: [usize; 2],
    pub normal: Vec3,
    pub arms: [Vec3; 2],
}

/// The bodies that impulses act on.
pub(super) struct BodyColumns<'a> {
    pub velocity: &'a mut [SpatialVec],
    pub inv_mass: &'a [MassMatrix],
    pub planar: bool,
}

impl PointJacobian {
    pub fn new(
        slots: [usize; 2],
        axes: &ContactFrame<f32>,
        offsets: &PointOffsets,
        index: usize,
    ) -> Self {
        let offset = axes.offset(offsets, index);
        Self { slots, normal: axes.normal, arms: [axes.arm_a + offset, axes.arm_b + offset] }
    }

    /// The velocity or displacement of the second body relative to the first, here.
    pub fn relative(&self, motion: &[SpatialVec]) -> Vec3 {
        motion[self.slots[1]].at_point(self.arms[1]) - motion[self.slots[0]].at_point(self.arms[0])
    }

    /// The relative velocity or displacement along the normal, positive apart.
    pub fn normal_motion(&self, motion: &[SpatialVec]) -> f32 {
        self.relative(motion).dot(self.normal)
    }

    /// The effective mass along a unit vector.
    pub fn mass_along(&self, direction: Vec3, bodies: &BodyColumns<'_>) -> f32 {
        let inv_mass = |side: usize| {
            let push = SpatialVec::from_force(direction, self.arms[side]);
            bodies.inv_mass[self.slots[side]].response(push, bodies.planar).dot(push)
        };
        (inv_mass(0) + inv_mass(1)).inverse_or_zero()
    }

    /// Gives the second body an impulse, and the first its opposite.
    pub fn apply(&self, impulse: Vec3, bodies: &mut BodyColumns<'_>) {
        for (side, impulse) in [-impulse, impulse].into_iter().enumerate() {
            let (slot, push) = (self.slots[side], SpatialVec::from_force(impulse, self.arms[side]));
            bodies.velocity[slot] =
                bodies.velocity[slot] + bodies.inv_mass[slot].response(push, bodies.planar);
        }
    }

    /// The velocity of the second body relative to the first, in the plane of the contact.
    pub fn slip(&self, motion: &[SpatialVec]) -> Vec3 {
        let velocity = self.relative(motion);
        velocity - self.normal * velocity.dot(self.normal)
    }

    /// Opposes the slip with an impulse of at most `limit`, and returns it. It never adds energy.
    pub fn apply_friction(&self, limit: f32, bodies: &mut BodyColumns<'_>) -> Vec3 {
        let slip = self.slip(bodies.velocity);
        let direction = slip.normalized();
        let impulse = direction * -(slip.length() * self.mass_along(direction, bodies)).min(limit);
        self.apply(impulse, bodies);
        impulse
    }
}

/// A point whose normal motion must reach a target.
#[derive(Clone, Debug)]
pub(super) struct PointConstraint {
    pub point: PointJacobian,
    pub impulse: f32,
    target: f32,
    mass: f32,
}

impl PointConstraint {
    pub fn new(point: PointJacobian, target: f32, bodies: &BodyColumns<'_>) -> Self {
        Self { point, impulse: 0.0, target, mass: point.mass_along(point.normal, bodies) }
    }
}

/// Projected Gauss-Seidel: seeks the least impulses that meet each target, and applies them to
/// `bodies`.
pub(super) fn solve_points(
    rows: &mut [PointConstraint],
    bodies: &mut BodyColumns<'_>,
    sweeps: usize,
) {
    for _ in 0..sweeps {
        let (mut moved, mut total) = (0.0, 0.0);
        for row in rows.iter_mut() {
            let shortfall = row.target - row.point.normal_motion(bodies.velocity);
            let change = (shortfall * row.mass).max(-row.impulse);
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
