//! Sixteen joints that have the same rows and share no body, laid out for lanes.

use std::ops::Range;

use kuzure_core::lanes::{LaneArray, LaneSlice, LaneStorage, Lanes, MAX_WIDTH, Scalar};
use kuzure_core::math::{Quat, Vec3};

use crate::dynamics::body::SpatialVec;
use crate::dynamics::island::IslandJoint;
use crate::dynamics::joint::{Joint, JointKind, JointState, Reaction};
use crate::solver::soft::bodies::SolverBodies;

/// What one row of a joint constrains.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum RowKind {
    /// These three are locks, which hold their error at 0.
    Linear(usize),
    Angular(usize),
    Length,
    Motor,
    /// Its error is counted from the spring's rest.
    Spring,
    /// These three keep their error from going under 0.
    LowerLimit,
    UpperLimit,
    Cone,
}

/// In the order in which they are solved.
const ROW_KINDS: [RowKind; 12] = {
    use RowKind::*;
    [
        Linear(0),
        Linear(1),
        Linear(2),
        Angular(0),
        Angular(1),
        Angular(2),
        Length,
        Motor,
        Spring,
        LowerLimit,
        UpperLimit,
        Cone,
    ]
};

impl RowKind {
    /// For all but locks, its index in [`Reaction::drive_forces`].
    #[inline(always)]
    pub fn drive_index(self) -> Option<usize> {
        [Self::LowerLimit, Self::UpperLimit, Self::Cone, Self::Motor, Self::Spring]
            .into_iter()
            .position(|kind| kind == self)
    }
}

/// The rows that a joint has, one bit for each of [`ROW_KINDS`]. They also tell its kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RowMask(u16);

impl RowMask {
    pub fn of(Joint { kind, parameters, .. }: &Joint) -> Self {
        let locks = match kind {
            JointKind::Fixed => 0b111_111,
            JointKind::Hinge => 0b110_111,
            JointKind::Ball => 0b000_111,
            JointKind::Slider => 0b111_110,
            JointKind::Distance => u16::from(!parameters.has_limit_or_drive()) << 6,
        };
        // The ends of a slack rope may pass each other.
        let low =
            parameters.limits.is_some_and(|[low, _]| *kind != JointKind::Distance || low > 0.0);
        let (high, cone) = (parameters.limits.is_some(), parameters.cone.is_some());
        let drive_impulses =
            [parameters.motor.is_some(), parameters.spring.is_some(), low, high, cone];
        Self((7..).zip(drive_impulses).fold(locks, |bits, (at, has)| bits | u16::from(has) << at))
    }

    pub fn kinds(self) -> impl Iterator<Item = RowKind> {
        ROW_KINDS.into_iter().zip(0..).filter(move |(_, at)| self.0 >> at & 1 == 1).map(|it| it.0)
    }
}

/// A [`SpatialVec`] for each joint.
#[derive(Debug, Default)]
pub(super) struct SpatialArray([Vec3<LaneArray>; 2]);

impl LaneStorage for SpatialArray {
    type Wide<T> = SpatialVec<T>;

    #[inline(always)]
    fn get<L: Lanes>(&self, at: LaneSlice<L>) -> SpatialVec<L::F> {
        SpatialVec::new(at.get(&self.0[0]), at.get(&self.0[1]))
    }
    #[inline(always)]
    fn set<L: Lanes>(&mut self, at: LaneSlice<L>, value: SpatialVec<L::F>) {
        at.set(&mut self.0[0], value.linear);
        at.set(&mut self.0[1], value.angular);
    }
}

#[derive(Debug)]
pub(super) struct JointRow {
    pub kind: RowKind,
    /// Its Jacobian for each body, and the inverse mass times that Jacobian.
    pub jacobian: [SpatialArray; 2],
    pub responses: [SpatialArray; 2],
    /// It is 0 for a motion that the bodies cannot make.
    pub mass: LaneArray,
    pub error: LaneArray,
    pub impulse: LaneArray,
}

impl JointRow {
    pub fn new() -> Self {
        let (jacobian, responses, mass, error, impulse) = Default::default();
        Self { kind: RowKind::Length, jacobian, responses, mass, error, impulse }
    }
}

/// A joint's anchor and frame on one body at the start of the step, in world space.
#[derive(Debug, Default)]
pub(super) struct JointAnchor {
    pub arm: Vec3<LaneArray>,
    pub frame: Quat<LaneArray>,
    /// The body's rotation from its reference pose.
    pub delta: Vec3<LaneArray>,
}

#[derive(Debug, Default)]
pub(super) struct JointBatch {
    pub count: usize,
    pub kind: Option<JointKind>,
    /// For joints of a tree, the side that is nearer to the leaves.
    pub child: Option<usize>,
    pub rows: Range<usize>,
    /// Its rows in the factor of its tree.
    pub locks: Range<usize>,
    /// A spare lane joins slot 0 to itself, and so can move nothing.
    pub slots: [[u32; MAX_WIDTH]; 2],
    pub anchors: [JointAnchor; 2],
    /// From the first centre of mass to the second, at their reference poses.
    pub centre_offset: Vec3<LaneArray>,
    /// From the second centre of mass to its anchor, as the rows have it.
    pub arm: Vec3<LaneArray>,
    /// The [`Reaction`], as impulses in a substep. `mean` is their sum so far.
    pub last: SpatialArray,
    pub mean: SpatialArray,
    /// The change of the bodies' velocities that the warm start has yet to apply.
    pub pending_velocity: [SpatialArray; 2],
    pub drive_impulses: [LaneArray; 5],
    /// The position that a length or a spring holds.
    pub rest: LaneArray,
    pub limits: [LaneArray; 2],
    pub cone: LaneArray,
    /// Speed and strength.
    pub motor: [LaneArray; 2],
    /// Stiffness and damping.
    pub spring: [LaneArray; 2],
    joints: [u32; MAX_WIDTH],
}

impl JointBatch {
    /// Puts a joint in a lane, with the forces of the last step.
    pub fn set_lane(
        &mut self,
        at: LaneSlice<Scalar>,
        entry: &IslandJoint,
        joint_state: &JointState,
        bodies: &SolverBodies<'_>,
    ) {
        let (context, lane) = (bodies.context, at.item(0));
        let mut centres = [Vec3::ZERO; 2];
        for side in 0..2 {
            let (body, frame) = (joint_state.bodies[side] as usize, joint_state.frames[side]);
            let state = context.states.get(body);
            let (rotation, delta, centre) =
                (state.pose.rotation, state.delta, state.activity.reference_position);
            let anchor = &mut self.anchors[side];
            at.set(&mut anchor.arm, rotation.rotate(frame.position - context.infos[body].centre));
            at.set(&mut anchor.frame, rotation * frame.rotation);
            at.set(&mut anchor.delta, delta.angular);
            (self.slots[side][lane], centres[side]) = (entry.slots[side], centre);
        }
        at.set(&mut self.centre_offset, centres[1] - centres[0]);
        at.set(&mut self.last, joint_state.reaction.last * bodies.h);
        at.set(&mut self.mean, SpatialVec::default());
        (self.joints[lane], self.kind) = (entry.joint, Some(joint_state.joint.kind));

        let Joint { parameters, anchors: [a, b], kind, .. } = joint_state.joint;
        let set = |arrays: &mut [LaneArray], values: &[f32]| {
            arrays.iter_mut().zip(values).for_each(|(array, &value)| array.0[lane] = value);
        };
        if let Some(limits) = parameters.limits {
            set(&mut self.limits, &limits);
        }
        if let Some(motor) = parameters.motor {
            set(&mut self.motor, &[motor.speed, motor.strength]);
        }
        if let Some(spring) = parameters.spring {
            set(&mut self.spring, &[spring.stiffness, spring.damping]);
            self.rest.0[lane] = spring.rest;
        } else if kind == JointKind::Distance {
            self.rest.0[lane] = (Vec3::from(b) - a.into()).length();
        }
        if let Some(cone) = parameters.cone {
            self.cone.0[lane] = cone;
        }
        set(
            &mut self.drive_impulses,
            &joint_state.reaction.drive_forces.map(|force| force * bodies.h),
        );
    }

    /// Stores the forces for the next step.
    pub fn store(&self, bodies: &SolverBodies<'_>) {
        let (per_substep, per_step) = (1.0 / bodies.h, 1.0 / bodies.context.step.dt);
        for at in LaneSlice::each(Scalar, self.count) {
            let reaction = Reaction {
                last: at.get(&self.last) * per_substep,
                drive_forces: self
                    .drive_impulses
                    .each_ref()
                    .map(|impulse| at.get(impulse) * per_substep),
                mean: at.get(&self.mean) * per_step,
            };
            let sum = reaction.last.linear + reaction.last.angular + reaction.mean.linear;
            let reaction = if sum.is_finite() { reaction } else { Reaction::default() };
            bodies.context.set_reaction(self.joints[at.item(0)], reaction);
        }
    }
}
