//! Filling a block from its manifolds, and handing the impulses back.

use kuzure_core::lanes::{LaneArray, LaneSlice, Lanes};
use kuzure_core::math::{Real, Sym3, Vec3};

use super::block::Block;
use super::passes::Rows;
use crate::body::Mass;
use crate::contact::{Axes, Forces, Manifold};

impl Rows<'_> {
    /// Also applies the last step's forces, as a warm start.
    #[inline(always)]
    pub fn prepare<L: Lanes>(&self, at: LaneSlice<L>, block: &mut Block) {
        let (lanes, manifolds, planar) = (at.lanes, self.shared.manifolds, self.shared.step.planar);
        let contact = |lane: usize| block.contacts[at.item(lane).min(block.count - 1)] as usize;
        let Manifold { plane, arms, spots, forces } = Manifold {
            plane: lanes.gather(|lane| manifolds.read(contact(lane), |manifold| manifold.plane)),
            arms: lanes.gather(|lane| manifolds.read(contact(lane), |manifold| manifold.arms)),
            spots: lanes.gather(|lane| manifolds.read(contact(lane), |manifold| manifold.spots)),
            forces: lanes.gather(|lane| manifolds.read(contact(lane), |manifold| manifold.forces)),
        };
        let mobility = self.mobilities(at, &block.slots);
        let axes = Axes::new(plane.normal, arms);
        at.set(&mut block.normal, axes.normal);
        at.set(&mut block.tangent, axes.first);
        for side in 0..2 {
            at.set(&mut block.arms[side], [arms.a, arms.b][side]);
            at.set(&mut block.inverse_mass[side], mobility[side].mass);
            at.set(&mut block.inverse_inertia[side], mobility[side].inertia);
        }

        let response = Response::new(&axes, mobility, planar);
        at.set(&mut block.response, response.opening);
        at.set(&mut block.slip_mass, response.slip.inverse_or_zero());
        at.set(&mut block.twist_mass, response.twist.inverse_or_zero());
        at.set(&mut block.friction, plane.friction);

        let [drift_a, drift_b] = Self::gather(at, &block.slots, self.drift);
        let (drifted, h, zero) =
            (axes.opening(drift_a, drift_b), lanes.splat(self.h), lanes.splat(0.0));
        // A point that the bodies can hardly move, such as one that faces out of a planar world.
        let least = (mobility[0].mass + mobility[1].mass).times(1e-4);
        let mut sum = Vec3::splat(zero);
        for index in 0..4 {
            let (point, u, v) = (&mut block.points[index], spots.u[index], spots.v[index]);
            let (lever, impulse) = (Vec3::new(lanes.splat(1.0), u, v), forces.normal[index] * h);
            let give = spots.along(index, response.opening * lever);
            at.set(&mut point.u, u);
            at.set(&mut point.v, v);
            at.set(&mut point.gap, plane.gaps[index] + spots.along(index, drifted));
            at.set(
                &mut point.mass,
                L::F::select(give.simd_gt(least), lanes.splat(1.0) / give, zero),
            );
            at.set(&mut point.impulse, impulse);
            at.set(&mut block.base_gaps[index], plane.gaps[index]);
            sum += lever * impulse;
        }
        let grip = forces.grip(&axes) * h;
        at.set(&mut block.grip, grip);

        let mut velocities = Self::gather(at, &block.slots, self.velocity);
        block.apply(at, &axes, axes.pressing(sum) + axes.gripping(grip), &mut velocities, planar);
        self.scatter(at, &block.slots, velocities);
    }

    #[inline(always)]
    pub fn store<L: Lanes>(&self, at: LaneSlice<L>, block: &Block) {
        let (axes, per_second) = (block.axes(at), at.lanes.splat(1.0 / self.h));
        let mut normal = [per_second; 4];
        for point in 0..4 {
            normal[point] = at.get(&block.points[point].impulse) * per_second;
        }
        let forces = Forces::new(normal, at.get(&block.grip) * per_second, &axes);
        at.lanes.scatter(forces, |lane, row| {
            if at.item(lane) < block.count {
                let contact = block.contacts[at.item(lane)] as usize;
                self.shared.manifolds.update(contact, |manifold| manifold.forces = row);
            }
        });
    }

    pub fn tally(&self, block: &Block, factor: f32) {
        let Some(surplus) = self.shared.surplus else { return };
        for lane in 0..block.count {
            let read = |cells: &Vec3<LaneArray>| {
                Vec3::new(cells.x.0[lane], cells.y.0[lane], cells.z.0[lane])
            };
            let (normal, first, grip) =
                (read(&block.normal), read(&block.tangent), read(&block.grip));
            let impulses = Forces {
                normal: [0, 1, 2, 3].map(|point| block.points[point].impulse.0[lane]),
                friction: first * grip.x + normal.cross(first) * grip.y,
                twist: grip.z,
            };
            surplus.update(block.contacts[lane] as usize, |sum| *sum = sum.plus(&impulses, factor));
        }
    }
}

/// How much relative velocity a unit impulse makes, in the contact's frame.
struct Response<T> {
    opening: Sym3<T>,
    /// The most in any direction of the plane. One mass for all directions makes sliding friction
    /// come out exactly against the slip.
    slip: T,
    twist: T,
}

impl<T: Real> Response<T> {
    #[inline(always)]
    fn new(axes: &Axes<T>, [a, b]: [Mass<T>; 2], planar: bool) -> Self {
        let Axes { normal, first, second, arm_a, arm_b } = *axes;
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
        let opening = Sym3 {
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
        Self { opening, slip, twist: normal.dot(inertia * normal) }
    }
}
