//! Sixteen contacts of one colour, laid out for lanes.

use kuzure_core::lanes::{LaneArray, LaneSlice, Lanes, MAX_WIDTH, Scalar};
use kuzure_core::math::{Real, Sym3, Vec3};

use crate::body::{Mass, Twist};
use crate::contact::Axes;
use crate::islands::Tie;

/// The fields are in the order in which a pass reads them.
#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct Block {
    pub count: usize,
    /// Whether the contacts may share bodies, and so must be solved one by one.
    pub is_serial: bool,
    /// A spare lane ties slot 0 to itself, and so can move nothing.
    pub slots: [[u32; MAX_WIDTH]; 2],
    pub normal: Vec3<LaneArray>,
    pub tangent: Vec3<LaneArray>,
    pub arms: [Vec3<LaneArray>; 2],
    /// How an impulse and its two moments change the [opening](Axes::opening).
    pub response: Sym3<LaneArray>,
    pub points: [Point; 4],
    pub inverse_mass: [LaneArray; 2],
    pub inverse_inertia: [Sym3<LaneArray>; 2],
    pub friction: LaneArray,
    pub slip_mass: LaneArray,
    pub twist_mass: LaneArray,
    /// The impulses of friction along the two tangents and about the normal.
    pub grip: Vec3<LaneArray>,
    /// Each point's gap, were neither body adrift.
    pub base_gaps: [LaneArray; 4],
    pub contacts: [u32; MAX_WIDTH],
}

#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct Point {
    pub u: LaneArray,
    pub v: LaneArray,
    pub gap: LaneArray,
    pub mass: LaneArray,
    pub impulse: LaneArray,
}

/// The share of a lane's dynamic body, which has the higher slot.
pub(super) fn share([a, b]: &[[u32; MAX_WIDTH]; 2], at: LaneSlice<Scalar>, shares: &[f32]) -> f32 {
    shares[a[at.item(0)].max(b[at.item(0)]) as usize]
}

impl Block {
    pub fn clear(&mut self, count: usize, is_serial: bool) {
        (self.count, self.is_serial) = (count, is_serial);
        if count < MAX_WIDTH {
            self.slots = Default::default();
        }
    }

    pub fn seat(&mut self, lane: usize, tie: &Tie) {
        [self.slots[0][lane], self.slots[1][lane]] = tie.slots;
        self.contacts[lane] = tie.contact;
    }

    /// Keeps a share of each contact's impulses, which its bodies' slots give.
    pub fn scale(&mut self, shares: &[f32]) {
        for at in LaneSlice::each(Scalar, self.count) {
            let share = share(&self.slots, at, shares);
            self.points.iter_mut().for_each(|point| point.impulse.0[at.item(0)] *= share);
            let grip = at.get(&self.grip) * share;
            at.set(&mut self.grip, grip);
        }
    }

    #[inline(always)]
    pub fn axes<L: Lanes>(&self, at: LaneSlice<L>) -> Axes<L::F> {
        let (normal, first) = (at.get(&self.normal), at.get(&self.tangent));
        let (arm_a, arm_b) = (at.get(&self.arms[0]), at.get(&self.arms[1]));
        Axes { normal, first, second: normal.cross(first), arm_a, arm_b }
    }

    /// Gives the second body an impulse at the contact's middle, and the first its opposite.
    #[inline(always)]
    pub fn apply<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        axes: &Axes<L::F>,
        impulse: Twist<L::F>,
        [a, b]: &mut [Twist<L::F>; 2],
        planar: bool,
    ) {
        let on_a = self.mobility(at, 0).respond(impulse.moved(axes.arm_a), planar);
        let on_b = self.mobility(at, 1).respond(impulse.moved(axes.arm_b), planar);
        *a = Twist::new(a.linear - on_a.linear, a.angular - on_a.angular);
        *b = Twist::new(b.linear + on_b.linear, b.angular + on_b.angular);
    }

    #[inline(always)]
    fn mobility<L: Lanes>(&self, at: LaneSlice<L>, side: usize) -> Mass<L::F> {
        let mass = at.get(&self.inverse_mass[side]);
        Mass { inertia: at.get(&self.inverse_inertia[side]), mass, damping: mass.splat(0.0) }
    }
}
