//! Sixteen joints that have the same rows and share no body, laid out for lanes.

use kuzure_core::lane_record;
use kuzure_core::lanes::{LaneArray, LaneSlice, Lanes, MAX_WIDTH, Scalar};
use kuzure_core::math::{Quat, Real, Sym3, Vec3};
use kuzure_geometry::contact::PackedPose;

use super::drives::Drives;
use super::locks::LockMass;
use super::matrix::{SpatialArray, zero_vector};
use super::tree::TreeRows;
use crate::dynamics::body::{MassMatrix, SpatialVec};
use crate::dynamics::joint::{JointKind, JointRows, Reaction};
use crate::solver::set::SolverContext;
use crate::solver::soft::bodies::SolverBodies;
use crate::solver::soft::passes::Spring;
use crate::tuning::{
    MAX_DEPENETRATION_SPEED, MAX_JOINT_CORRECTION_RATE, MAX_TREE_CORRECTION, TREE_BIAS,
};

lane_record! {
    struct BodyOffsets {
        /// The centre of mass, in the frame of the body's shape.
        centre: Vec3<T>,
        pad: T,
        /// The rotation from the reference pose.
        turn: Vec3<T>,
        more_pad: T,
    }
}

/// What joints need of a body at the start of the step, in one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct JointedPose {
    /// Its reference position, with its rotation now.
    reference: PackedPose,
    offsets: BodyOffsets,
}

impl JointedPose {
    #[inline]
    pub fn of(body: u32, context: SolverContext<'_>) -> Self {
        let (state, centre) =
            (context.states.get(body as usize), context.infos[body as usize].centre);
        Self {
            reference: PackedPose { position: state.activity.reference_position, ..state.pose },
            offsets: BodyOffsets { centre, turn: state.delta.angular, ..BodyOffsets::default() },
        }
    }
}

/// A joint's anchor and frame on one body at the start of the step, in world space.
#[derive(Debug, Default)]
pub(super) struct JointAnchor {
    pub arm: Vec3<LaneArray>,
    /// The body's rotation from its reference pose.
    pub delta: Vec3<LaneArray>,
    pub frame: Quat<LaneArray>,
}

/// Impulses and relative velocities are those of the second body, at its anchor.
#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct JointBatch {
    pub count: usize,
    pub rows: JointRows,
    /// For joints of a tree, the side that is nearer to the leaves.
    pub child: Option<usize>,
    pub is_in_net: bool,
    /// These two are allocated when a batch first needs them.
    pub drives: Option<Box<Drives>>,
    pub tree: Option<Box<TreeRows>>,
    /// A spare lane joins slot 0 to itself, and so can move nothing.
    pub slots: [[u32; MAX_WIDTH]; 2],
    /// From each centre of mass to where the joint's force acts now.
    pub arms: [Vec3<LaneArray>; 2],
    pub inverse_mass: [LaneArray; 2],
    pub inverse_inertia: [Sym3<LaneArray>; 2],
    /// The impulse of all its rows in this substep, and the sum of that over the earlier ones.
    pub impulse: SpatialArray,
    pub sum: SpatialArray,
    /// The change of the bodies' velocities that the warm start has yet to apply.
    pub pending_velocity: [SpatialArray; 2],
    /// What the biased pass adds to the relative velocity before it stops the locked part.
    pub bias: SpatialArray,
    pub lock_mass: LockMass,
    pub anchors: [JointAnchor; 2],
    /// From the first centre of mass to the second, at their reference poses.
    pub centre_offset: Vec3<LaneArray>,
    /// The largest errors that the bias acts on, in metres and in radians.
    pub max_errors: [LaneArray; 2],
    /// How far the gap is over the first of those.
    pub excess_gap: LaneArray,
    /// The length that a distance joint locks.
    pub length: LaneArray,
    /// Spare lanes repeat the last joint.
    pub joints: [u32; MAX_WIDTH],
}

impl JointBatch {
    #[inline(always)]
    pub fn mass_matrix<L: Lanes>(&self, at: LaneSlice<L>, side: usize) -> MassMatrix<L::F> {
        let mass = at.get(&self.inverse_mass[side]);
        MassMatrix { inertia: at.get(&self.inverse_inertia[side]), mass, damping: mass.splat(0.0) }
    }

    #[inline(always)]
    pub fn relative<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        [a, b]: [SpatialVec<L::F>; 2],
    ) -> SpatialVec<L::F> {
        let linear = b.at_point(at.get(&self.arms[1])) - a.at_point(at.get(&self.arms[0]));
        SpatialVec::new(linear, b.angular - a.angular)
    }

    /// Adds to the joint's impulse, and to the velocities of its bodies.
    #[inline(always)]
    pub fn apply<L: Lanes>(
        &mut self,
        at: LaneSlice<L>,
        impulse: SpatialVec<L::F>,
        [a, b]: [SpatialVec<L::F>; 2],
        bodies: &SolverBodies<'_>,
    ) {
        let (total, planar) = (at.get(&self.impulse) + impulse, bodies.context.step.planar);
        at.set(&mut self.impulse, total);
        let on_a = self.mass_matrix(at, 0).response(impulse.at_arm(at.get(&self.arms[0])), planar);
        let on_b = self.mass_matrix(at, 1).response(impulse.at_arm(at.get(&self.arms[1])), planar);
        bodies.scatter(at, &self.slots, [a - on_a, b + on_b]);
    }

    #[inline(always)]
    pub fn spring(&self, bodies: &SolverBodies<'_>) -> Spring {
        if self.is_in_net { bodies.springs.net } else { bodies.springs.joint }
    }

    /// The fraction of an error that a substep corrects.
    #[inline(always)]
    pub fn bias_rate(&self, bodies: &SolverBodies<'_>) -> f32 {
        if self.child.is_some() { bodies.springs.tree_bias } else { self.spring(bodies).bias_rate }
    }

    /// Fills the batch from its joints, with the forces of the last step.
    #[inline(always)]
    pub fn load<L: Lanes>(
        &mut self,
        at: LaneSlice<L>,
        bodies: &SolverBodies<'_>,
        jointed: &[JointedPose],
    ) {
        let (context, lanes) = (bodies.context, at.lanes);
        let mut joints = [context.joints.get(self.joints[0] as usize); MAX_WIDTH];
        for lane in 0..L::WIDTH {
            joints[lane] = context.joints.get(self.joints[at.item(lane)] as usize);
        }
        let (inv_mass, zero) = (bodies.inv_masses(at, &self.slots), lanes.splat(0.0));
        let (mut centres, mut size) = ([Vec3::splat(zero); 2], lanes.splat(1e9));
        for side in 0..2 {
            let slot = |lane: usize| self.slots[side][at.item(lane)] as usize;
            let frame = lanes.gather(|lane| PackedPose::new(&joints[lane].frames[side], 0.0));
            // Slot 0 stands for every static body, so those are read from the world.
            let jointed = |lane: usize| match slot(lane) {
                0 => JointedPose::of(joints[lane].bodies[side], context),
                slot => jointed[slot],
            };
            let (pose, offsets) = (
                lanes.gather(|lane| jointed(lane).reference),
                lanes.gather(|lane| jointed(lane).offsets),
            );
            let (arm, anchor) = (frame.position - offsets.centre, &mut self.anchors[side]);
            at.set(&mut anchor.arm, pose.rotation.rotate(arm));
            if self.rows.has_frames() {
                at.set(&mut anchor.frame, pose.rotation * frame.rotation);
            }
            at.set(&mut anchor.delta, offsets.turn);
            at.set(&mut self.inverse_mass[side], inv_mass[side].mass);
            at.set(&mut self.inverse_inertia[side], inv_mass[side].inertia);
            centres[side] = pose.position;
            let own = arm.length().simd_max(pose.radius);
            size = L::F::select(inv_mass[side].mass.simd_gt(zero), size.simd_min(own), size);
        }
        at.set(&mut self.centre_offset, centres[1] - centres[0]);
        at.set(
            &mut self.impulse,
            lanes.gather(|lane| joints[lane].reaction.last) * lanes.splat(bodies.h),
        );
        at.set(&mut self.sum, zero_vector(at));

        let time = bodies.h / self.bias_rate(bodies);
        let mut max_gap = size
            .times(MAX_JOINT_CORRECTION_RATE)
            .simd_max(lanes.splat(MAX_DEPENETRATION_SPEED))
            .times(time);
        if self.child.is_some() {
            max_gap = max_gap.simd_min(size.times(MAX_TREE_CORRECTION / TREE_BIAS));
        }
        at.set(&mut self.max_errors[0], max_gap);
        at.set(&mut self.max_errors[1], lanes.splat(MAX_JOINT_CORRECTION_RATE * time));
        if self.rows.kind() == JointKind::Distance {
            for lane in 0..L::WIDTH {
                let [a, b] = joints[lane].joint.anchors;
                self.length.0[at.item(lane)] = (Vec3::from(b) - a.into()).length();
            }
        }
        if self.rows.has_drives() {
            let drives = self.drives.get_or_insert_default();
            (0..L::WIDTH).for_each(|lane| drives.load(at.item(lane), joints[lane], bodies.h));
        }
    }

    /// Scales each joint's impulses by its body's entry in `fractions`.
    pub fn scale(&mut self, fractions: &[f32]) {
        for at in LaneSlice::each(Scalar, self.count) {
            let fraction = crate::solver::soft::batch::fraction(&self.slots, at, fractions);
            if fraction == 1.0 {
                continue;
            }
            for vector in self.pending_velocity.iter_mut().chain([&mut self.impulse]) {
                let retained = at.get(vector) * fraction;
                at.set(vector, retained);
            }
            for impulse in self.drives.iter_mut().flat_map(|drives| &mut drives.impulses) {
                impulse.0[at.item(0)] *= fraction;
            }
        }
    }

    /// Stores the forces for the next step.
    pub fn store(&self, bodies: &SolverBodies<'_>) {
        let (per_substep, per_step) = (1.0 / bodies.h, 1.0 / bodies.context.step.dt);
        let fraction = bodies.context.step.substep_fraction();
        for at in LaneSlice::each(Scalar, self.count) {
            let (joint, impulse) = (self.joints[at.item(0)], at.get(&self.impulse));
            let mut reaction = Reaction {
                last: impulse * per_substep,
                mean: (at.get(&self.sum) + impulse) * per_step,
                is_torn: at.get(&self.excess_gap) > 0.0,
                ..Reaction::default()
            };
            if let Some(drives) = self.drives.as_ref().filter(|_| self.rows.has_drives()) {
                drives.store(at, per_substep, &mut reaction);
            }
            // As for the contacts of a short step.
            if fraction < 1.0 {
                let old = &bodies.context.joints.get(joint as usize).reaction;
                reaction.last = old.last + (reaction.last - old.last) * fraction;
                for (force, old) in reaction.drive_forces.iter_mut().zip(old.drive_forces) {
                    *force = old + (*force - old) * fraction;
                }
            }
            let sum = reaction.last.linear + reaction.last.angular + reaction.mean.linear;
            bodies
                .context
                .set_reaction(joint, if sum.is_finite() { reaction } else { Reaction::default() });
        }
    }
}
