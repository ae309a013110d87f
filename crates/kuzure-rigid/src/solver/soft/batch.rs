//! Sixteen contacts of one colour, laid out for lanes.

use kuzure_core::lanes::{LaneArray, LaneSlice, Lanes, MAX_WIDTH, Scalar};
use kuzure_core::math::{Real, Sym3, Vec3};

use crate::dynamics::body::{MassMatrix, SpatialVec};
use crate::dynamics::contact::{ContactFrame, Forces};
use crate::dynamics::island::IslandContact;

/// The fields are in the order in which a pass reads them.
#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct ContactBatch {
    pub count: usize,
    /// Whether the contacts may share bodies, and so must be solved one by one.
    pub is_serial: bool,
    /// A spare lane joins slot 0 to itself, and so can move nothing.
    pub slots: [[u32; MAX_WIDTH]; 2],
    pub normal: Vec3<LaneArray>,
    pub tangent: Vec3<LaneArray>,
    pub arms: [Vec3<LaneArray>; 2],
    /// The inverse effective mass of the [normal motion](ContactFrame::normal_motion).
    pub response: Sym3<LaneArray>,
    /// The speed, for each metre of overlap, at which the points are pushed apart.
    pub push_rate: LaneArray,
    /// See [`Spring::impulse_scale`](super::passes::Spring::impulse_scale).
    pub impulse_scale: LaneArray,
    pub points: [BatchPoint; 4],
    pub inverse_mass: [LaneArray; 2],
    pub inverse_inertia: [Sym3<LaneArray>; 2],
    pub friction: LaneArray,
    pub slip_mass: LaneArray,
    pub twist_mass: LaneArray,
    /// The twist that a unit impulse along each tangent makes.
    pub twist_coupling: [LaneArray; 2],
    /// The impulses of friction along the two tangents and about the normal.
    pub friction_impulse: Vec3<LaneArray>,
    /// Each point's gap at the bodies' reference poses.
    pub base_gaps: [LaneArray; 4],
    pub contacts: [u32; MAX_WIDTH],
}

#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct BatchPoint {
    pub u: LaneArray,
    pub v: LaneArray,
    pub gap: LaneArray,
    pub mass: LaneArray,
    pub impulse: LaneArray,
}

/// The entry of `fractions` for a lane's dynamic body, which has the higher slot.
pub(super) fn fraction(
    [a, b]: &[[u32; MAX_WIDTH]; 2],
    at: LaneSlice<Scalar>,
    fractions: &[f32],
) -> f32 {
    fractions[a[at.item(0)].max(b[at.item(0)]) as usize]
}

impl ContactBatch {
    pub fn clear(&mut self, count: usize, is_serial: bool) {
        (self.count, self.is_serial) = (count, is_serial);
        if count < MAX_WIDTH {
            self.slots = Default::default();
        }
    }

    pub fn set_lane(&mut self, lane: usize, entry: &IslandContact) {
        [self.slots[0][lane], self.slots[1][lane]] = entry.slots;
        self.contacts[lane] = entry.contact;
    }

    /// The impulses of one lane's contact in this substep.
    pub fn impulses(&self, lane: usize) -> Forces {
        let read = |arrays: &Vec3<LaneArray>| {
            Vec3::new(arrays.x.0[lane], arrays.y.0[lane], arrays.z.0[lane])
        };
        let (normal, tangent, friction) =
            (read(&self.normal), read(&self.tangent), read(&self.friction_impulse));
        Forces {
            normal: [0, 1, 2, 3].map(|point| self.points[point].impulse.0[lane]),
            friction: tangent * friction.x + normal.cross(tangent) * friction.y,
            twist: friction.z,
        }
    }

    /// Adds a multiple of each contact's impulses to the entry of its lower slot, if there is one.
    pub fn add_impulses_by_slot(&self, sums: &mut [Forces], factor: f32) {
        for lane in 0..self.count {
            let slot = self.slots[0][lane].min(self.slots[1][lane]) as usize;
            if (1..sums.len()).contains(&slot) {
                sums[slot] = sums[slot].plus(&self.impulses(lane), factor);
            }
        }
    }

    /// Scales each contact's impulses by its body's entry in `fractions`.
    pub fn scale(&mut self, fractions: &[f32]) {
        for at in LaneSlice::each(Scalar, self.count) {
            let fraction = fraction(&self.slots, at, fractions);
            self.points.iter_mut().for_each(|point| point.impulse.0[at.item(0)] *= fraction);
            let local_friction = at.get(&self.friction_impulse) * fraction;
            at.set(&mut self.friction_impulse, local_friction);
        }
    }

    #[inline(always)]
    pub fn frame<L: Lanes>(&self, at: LaneSlice<L>) -> ContactFrame<L::F> {
        let (normal, first) = (at.get(&self.normal), at.get(&self.tangent));
        let (arm_a, arm_b) = (at.get(&self.arms[0]), at.get(&self.arms[1]));
        ContactFrame { normal, tangent1: first, tangent2: normal.cross(first), arm_a, arm_b }
    }

    /// Gives the second body an impulse at the contact's centre, and the first its opposite.
    #[inline(always)]
    pub fn apply<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        axes: &ContactFrame<L::F>,
        impulse: SpatialVec<L::F>,
        [a, b]: &mut [SpatialVec<L::F>; 2],
        planar: bool,
    ) {
        let on_a = self.mass_matrix(at, 0).response(impulse.at_arm(axes.arm_a), planar);
        let on_b = self.mass_matrix(at, 1).response(impulse.at_arm(axes.arm_b), planar);
        *a = SpatialVec::new(a.linear - on_a.linear, a.angular - on_a.angular);
        *b = SpatialVec::new(b.linear + on_b.linear, b.angular + on_b.angular);
    }

    #[inline(always)]
    fn mass_matrix<L: Lanes>(&self, at: LaneSlice<L>, side: usize) -> MassMatrix<L::F> {
        let mass = at.get(&self.inverse_mass[side]);
        MassMatrix { inertia: at.get(&self.inverse_inertia[side]), mass, damping: mass.splat(0.0) }
    }
}
