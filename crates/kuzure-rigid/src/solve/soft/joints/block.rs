//! Sixteen joints that have the same rows and share no body, laid out for lanes.

use std::ops::Range;

use kuzure_core::lanes::{LaneArray, LaneSlice, LaneStorage, Lanes, MAX_WIDTH, Scalar};
use kuzure_core::math::{Quat, Vec3};

use super::super::passes::Rows;
use crate::body::Twist;
use crate::islands::Tie;
use crate::joint::{Joint, JointKind, Link, Reaction};

/// One motion that a joint resists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// These three are locks, which hold their error at 0.
    Slide(usize),
    Turn(usize),
    Length,
    Motor,
    /// Its error is counted from the spring's rest.
    Spring,
    /// These three keep their error from going under 0.
    Low,
    High,
    Cone,
}

/// In the order in which they are solved.
const ROLES: [Role; 12] = {
    use Role::*;
    [
        Slide(0),
        Slide(1),
        Slide(2),
        Turn(0),
        Turn(1),
        Turn(2),
        Length,
        Motor,
        Spring,
        Low,
        High,
        Cone,
    ]
};

impl Role {
    /// For all but locks, its place in [`Reaction::extras`].
    #[inline(always)]
    pub fn extra(self) -> Option<usize> {
        [Self::Low, Self::High, Self::Cone, Self::Motor, Self::Spring]
            .into_iter()
            .position(|role| role == self)
    }
}

/// The rows that a joint has, one bit for each of [`ROLES`]. They also tell its kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pattern(u16);

impl Pattern {
    pub fn of(Joint { kind, terms, .. }: &Joint) -> Self {
        let locks = match kind {
            JointKind::Fixed => 0b111_111,
            JointKind::Hinge => 0b110_111,
            JointKind::Ball => 0b000_111,
            JointKind::Slider => 0b111_110,
            JointKind::Distance => u16::from(!terms.is_free()) << 6,
        };
        // The ends of a slack rope may pass each other.
        let low = terms.limits.is_some_and(|[low, _]| *kind != JointKind::Distance || low > 0.0);
        let (high, cone) = (terms.limits.is_some(), terms.cone.is_some());
        let extras = [terms.motor.is_some(), terms.spring.is_some(), low, high, cone];
        Self((7..).zip(extras).fold(locks, |bits, (at, has)| bits | u16::from(has) << at))
    }

    pub fn roles(self) -> impl Iterator<Item = Role> {
        ROLES.into_iter().zip(0..).filter(move |(_, at)| self.0 >> at & 1 == 1).map(|it| it.0)
    }
}

/// A [`Twist`] for each joint.
#[derive(Debug, Default)]
pub(super) struct Twists([Vec3<LaneArray>; 2]);

impl LaneStorage for Twists {
    type Wide<T> = Twist<T>;

    #[inline(always)]
    fn get<L: Lanes>(&self, at: LaneSlice<L>) -> Twist<L::F> {
        Twist::new(at.get(&self.0[0]), at.get(&self.0[1]))
    }
    #[inline(always)]
    fn set<L: Lanes>(&mut self, at: LaneSlice<L>, value: Twist<L::F>) {
        at.set(&mut self.0[0], value.linear);
        at.set(&mut self.0[1], value.angular);
    }
}

#[derive(Debug)]
pub(super) struct Row {
    pub role: Role,
    /// What a unit of its impulse gives each body, and the velocity that this makes.
    pub pushes: [Twists; 2],
    pub moves: [Twists; 2],
    /// It is 0 for a motion that the bodies cannot make.
    pub mass: LaneArray,
    pub error: LaneArray,
    pub impulse: LaneArray,
}

impl Row {
    pub fn new() -> Self {
        let (pushes, moves, mass, error, impulse) = Default::default();
        Self { role: Role::Length, pushes, moves, mass, error, impulse }
    }
}

/// One half of a joint at the start of the step, along the world's axes.
#[derive(Debug, Default)]
pub(super) struct Half {
    pub arm: Vec3<LaneArray>,
    pub frame: Quat<LaneArray>,
    /// The body's angular drift.
    pub drift: Vec3<LaneArray>,
}

#[derive(Debug, Default)]
pub(super) struct Block {
    pub count: usize,
    pub kind: Option<JointKind>,
    /// For joints of a tree, the side that is nearer to the leaves.
    pub child: Option<usize>,
    pub rows: Range<usize>,
    /// Its rows in the factor of its tree.
    pub locks: Range<usize>,
    /// A spare lane ties slot 0 to itself, and so can move nothing.
    pub slots: [[u32; MAX_WIDTH]; 2],
    pub halves: [Half; 2],
    /// From the first centre of mass to the second, were neither adrift.
    pub apart: Vec3<LaneArray>,
    /// From the second centre of mass to its anchor, as the rows have it.
    pub arm: Vec3<LaneArray>,
    /// The [`Reaction`], as impulses in a substep. `mean` is their sum so far.
    pub last: Twists,
    pub mean: Twists,
    /// The velocities that the bodies still lack for the rows' impulses to have been applied.
    pub owed: [Twists; 2],
    pub extras: [LaneArray; 5],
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

impl Block {
    /// Puts a joint in a lane, with the forces of the last step.
    pub fn seat(&mut self, at: LaneSlice<Scalar>, (tie, link): (&Tie, &Link), bodies: &Rows<'_>) {
        let (shared, lane) = (bodies.shared, at.item(0));
        let mut centres = [Vec3::ZERO; 2];
        for side in 0..2 {
            let (body, frame) = (link.ends[side] as usize, link.frames[side]);
            let (rotation, drift, anchor) =
                shared.states.read(body, |it| (it.place.rotation, it.drift, it.rest.anchor));
            let half = &mut self.halves[side];
            at.set(&mut half.arm, rotation.rotate(frame.position - shared.infos[body].centre));
            at.set(&mut half.frame, rotation * frame.rotation);
            at.set(&mut half.drift, drift.angular);
            (self.slots[side][lane], centres[side]) = (tie.slots[side], anchor);
        }
        at.set(&mut self.apart, centres[1] - centres[0]);
        at.set(&mut self.last, link.reaction.last * bodies.h);
        at.set(&mut self.mean, Twist::default());
        (self.joints[lane], self.kind) = (tie.contact, Some(link.joint.kind));

        let Joint { terms, anchors: [a, b], kind, .. } = link.joint;
        let set = |cells: &mut [LaneArray], values: &[f32]| {
            cells.iter_mut().zip(values).for_each(|(cell, &value)| cell.0[lane] = value);
        };
        if let Some(limits) = terms.limits {
            set(&mut self.limits, &limits);
        }
        if let Some(motor) = terms.motor {
            set(&mut self.motor, &[motor.speed, motor.strength]);
        }
        if let Some(spring) = terms.spring {
            set(&mut self.spring, &[spring.stiffness, spring.damping]);
            self.rest.0[lane] = spring.rest;
        } else if kind == JointKind::Distance {
            self.rest.0[lane] = (Vec3::from(b) - a.into()).length();
        }
        if let Some(cone) = terms.cone {
            self.cone.0[lane] = cone;
        }
        set(&mut self.extras, &link.reaction.extras.map(|force| force * bodies.h));
    }

    /// Hands the forces back.
    pub fn store(&self, bodies: &Rows<'_>) {
        let (per_substep, per_step) = (1.0 / bodies.h, 1.0 / bodies.shared.step.dt);
        for at in LaneSlice::each(Scalar, self.count) {
            let reaction = Reaction {
                last: at.get(&self.last) * per_substep,
                extras: self.extras.each_ref().map(|impulse| at.get(impulse) * per_substep),
                mean: at.get(&self.mean) * per_step,
            };
            let sum = reaction.last.linear + reaction.last.angular + reaction.mean.linear;
            bodies.shared.links.update(self.joints[at.item(0)] as usize, |link| {
                link.reaction = if sum.is_finite() { reaction } else { Reaction::default() }
            });
        }
    }
}
