//! Filling a batch from its manifolds, and storing the impulses back.

use kuzure_core::lanes::{LaneSlice, Lanes};
use kuzure_core::math::{Real, Sym3, Vec3};

use super::batch::ContactBatch;
use super::bodies::SolverBodies;
use super::passes::Springs;
use crate::dynamics::body::MassMatrix;
use crate::dynamics::contact::{ContactFrame, Forces, Manifold};
use crate::tuning::{FAR, MAX_POINT_STIFFENING};

impl SolverBodies<'_> {
    /// Also applies the last step's forces, as a warm start.
    #[inline(always)]
    pub fn prepare<L: Lanes>(&self, at: LaneSlice<L>, batch: &mut ContactBatch) {
        let (lanes, manifolds, planar) =
            (at.lanes, self.context.manifolds, self.context.step.planar);
        let contact = |lane: usize| batch.contacts[at.item(lane).min(batch.count - 1)] as usize;
        let Manifold { plane, arms, offsets, forces } = Manifold {
            plane: lanes.gather(|lane| manifolds.get(contact(lane)).plane),
            arms: lanes.gather(|lane| manifolds.get(contact(lane)).arms),
            offsets: lanes.gather(|lane| manifolds.get(contact(lane)).offsets),
            forces: lanes.gather(|lane| manifolds.get(contact(lane)).forces),
        };
        let inv_mass = self.inv_masses(at, &batch.slots);
        let axes = ContactFrame::new(plane.normal, arms);
        at.set(&mut batch.normal, axes.normal);
        at.set(&mut batch.tangent, axes.tangent1);
        for side in 0..2 {
            at.set(&mut batch.arms[side], [arms.a, arms.b][side]);
            at.set(&mut batch.inverse_mass[side], inv_mass[side].mass);
            at.set(&mut batch.inverse_inertia[side], inv_mass[side].inertia);
        }

        let response = InvEffectiveMass::new(&axes, inv_mass, planar);
        at.set(&mut batch.response, response.normal_motion);
        at.set(&mut batch.slip_mass, response.slip.inverse_or_zero());
        at.set(&mut batch.twist_mass, response.twist.inverse_or_zero());
        at.set(&mut batch.twist_coupling[0], response.twist_coupling[0]);
        at.set(&mut batch.twist_coupling[1], response.twist_coupling[1]);
        at.set(&mut batch.friction, plane.friction);

        let [delta_a, delta_b] = Self::gather(at, &batch.slots, self.delta);
        let (delta_gap, h, zero) =
            (axes.normal_motion(delta_a, delta_b), lanes.splat(self.h), lanes.splat(0.0));
        // A point that the bodies can hardly move, such as one that faces out of a planar world.
        let least = (inv_mass[0].mass + inv_mass[1].mass).times(1e-4);
        let (mut sum, mut sprung_mass) = (Vec3::splat(zero), zero);
        for index in 0..4 {
            let (point, u, v) = (&mut batch.points[index], offsets.u[index], offsets.v[index]);
            let (lever, impulse) = (Vec3::new(lanes.splat(1.0), u, v), forces.normal[index] * h);
            let inv_mass = offsets.at_point(index, response.normal_motion * lever);
            at.set(&mut point.u, u);
            at.set(&mut point.v, v);
            at.set(&mut point.gap, plane.gaps[index] + offsets.at_point(index, delta_gap));
            let mass = L::F::select(inv_mass.simd_gt(least), lanes.splat(1.0) / inv_mass, zero);
            at.set(&mut point.mass, mass);
            sprung_mass = sprung_mass
                + L::F::select(plane.gaps[index].simd_lt(lanes.splat(0.5 * FAR)), mass, zero);
            at.set(&mut point.impulse, impulse);
            at.set(&mut batch.base_gaps[index], plane.gaps[index]);
            sum += lever * impulse;
        }
        self.set_springs(at, batch, sprung_mass * response.normal_motion.diagonal.x);
        let local_friction = forces.local_friction(&axes) * h;
        at.set(&mut batch.friction_impulse, local_friction);

        let mut velocities = Self::gather(at, &batch.slots, self.velocity);
        batch.apply(
            at,
            &axes,
            axes.normal_wrench(sum) + axes.friction_wrench(local_friction),
            &mut velocities,
            planar,
        );
        self.scatter(at, &batch.slots, velocities);
    }

    /// Each point's spring is sized for that point's effective mass. Side by side, they are
    /// `stiffening` times as stiff as one spring for the whole contact.
    #[inline(always)]
    fn set_springs<L: Lanes>(&self, at: LaneSlice<L>, batch: &mut ContactBatch, stiffening: L::F) {
        let (lanes, Springs { moving, fixed, .. }) = (at.lanes, self.springs);
        let [a, b] = &batch.inverse_mass;
        let both_move = at.get(a).simd_min(at.get(b)).simd_gt(lanes.splat(0.0));
        let most = lanes.splat(MAX_POINT_STIFFENING);
        let eased = (most / stiffening.simd_max(most)).times(moving.bias_rate);
        let rate = L::F::select(both_move, eased, lanes.splat(fixed.bias_rate));
        at.set(&mut batch.push_rate, rate.times(1.0 / self.h));
        let scale = L::F::select(
            both_move,
            lanes.splat(moving.impulse_scale),
            lanes.splat(fixed.impulse_scale),
        );
        at.set(&mut batch.impulse_scale, scale);
    }

    #[inline(always)]
    pub fn store<L: Lanes>(&self, at: LaneSlice<L>, batch: &ContactBatch) {
        let (axes, per_second) = (batch.frame(at), at.lanes.splat(1.0 / self.h));
        let mut normal = [per_second; 4];
        for point in 0..4 {
            normal[point] = at.get(&batch.points[point].impulse) * per_second;
        }
        let forces = Forces::new(normal, at.get(&batch.friction_impulse) * per_second, &axes);
        at.lanes.scatter(forces, |lane, row| {
            if at.item(lane) < batch.count {
                self.context.set_forces(batch.contacts[at.item(lane)], row);
            }
        });
    }

    pub fn accumulate_impulses(&self, batch: &ContactBatch, factor: f32) {
        for lane in 0..batch.count {
            let impulses = batch.impulses(lane);
            self.context.update_extra_impulses(batch.contacts[lane], |sum| {
                *sum = sum.plus(&impulses, factor)
            });
        }
    }
}

/// How much relative velocity a unit impulse makes, in the contact's frame.
struct InvEffectiveMass<T> {
    normal_motion: Sym3<T>,
    /// The most in any direction of the plane. One mass for all directions makes sliding friction
    /// come out exactly against the slip.
    slip: T,
    twist: T,
    twist_coupling: [T; 2],
}

impl<T: Real> InvEffectiveMass<T> {
    #[inline(always)]
    fn new(axes: &ContactFrame<T>, [a, b]: [MassMatrix<T>; 2], planar: bool) -> Self {
        let ContactFrame { normal, tangent1: first, tangent2: second, arm_a, arm_b } = *axes;
        let (mass, inertia) = (a.mass + b.mass, a.inertia + b.inertia);
        let directions = [normal, first, second];
        let (mut levers, mut turns, mut direct) = ([[normal; 2]; 3], [[normal; 2]; 3], [mass; 3]);
        for axis in 0..3 {
            let direction = directions[axis];
            levers[axis] = [arm_a.cross(direction), arm_b.cross(direction)];
            turns[axis] = [a.inertia * levers[axis][0], b.inertia * levers[axis][1]];
            let linear = if planar { mass - mass * direction.z * direction.z } else { mass };
            direct[axis] = linear
                + (levers[axis][0].dot(turns[axis][0]) + levers[axis][1].dot(turns[axis][1]));
        }
        let (tilt, about_first) = (turns[0][0] + turns[0][1], inertia * first);
        let normal_motion = Sym3 {
            diagonal: Vec3::new(direct[0], second.dot(inertia * second), first.dot(about_first)),
            off_diagonal: Vec3::new(-second.dot(about_first), first.dot(tilt), -second.dot(tilt)),
        };

        let mut coupling = levers[1][0].dot(turns[2][0]) + levers[1][1].dot(turns[2][1]);
        if planar {
            coupling = coupling - mass * first.z * second.z;
        }
        let (mean, spread) =
            ((direct[1] + direct[2]).times(0.5), (direct[1] - direct[2]).times(0.5));
        // Scaled by the mean, since the squares of inverse masses can leave the range of `f32`.
        let (spread, coupling) =
            (spread * mean.inverse_or_zero(), coupling * mean.inverse_or_zero());
        let slip = mean + mean * (spread * spread + coupling * coupling).sqrt();
        let twist_coupling =
            [normal.dot(turns[1][0] + turns[1][1]), normal.dot(turns[2][0] + turns[2][1])];
        Self { normal_motion, slip, twist: normal.dot(inertia * normal), twist_coupling }
    }
}
