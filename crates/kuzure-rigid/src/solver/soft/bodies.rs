//! The bodies of a task, as the threads of `soft` share them.

#![allow(unsafe_code)]

use std::ops::Range;

use kuzure_core::executor::DisjointSlice;
use kuzure_core::lanes::{LaneSlice, Lanes, MAX_WIDTH};
use kuzure_core::with_lanes;

use super::passes::Springs;
use crate::dynamics::body::{MassMatrix, SpatialVec};
use crate::solver::set::SolverContext;

/// The two bodies of each lane of a batch.
type Slots = [[u32; MAX_WIDTH]; 2];

/// The bodies, as the passes see them.
#[derive(Clone, Copy)]
pub(super) struct SolverBodies<'a> {
    pub velocity: DisjointSlice<'a, SpatialVec>,
    /// Each velocity as it was before the constraints of this substep acted.
    pub free_velocity: DisjointSlice<'a, SpatialVec>,
    pub delta: DisjointSlice<'a, SpatialVec>,
    pub inv_mass: &'a [MassMatrix],
    /// Slots below this are shared among batches, and are never written.
    pub first_dynamic: usize,
    /// The substep in seconds.
    pub h: f32,
    pub springs: Springs,
    pub context: SolverContext<'a>,
}

impl SolverBodies<'_> {
    #[inline(always)]
    pub fn gather<L: Lanes>(
        at: LaneSlice<L>,
        slots: &Slots,
        column: DisjointSlice<'_, SpatialVec>,
    ) -> [SpatialVec<L::F>; 2] {
        let row = |side: usize, lane| *column.get(slots[side][at.item(lane)] as usize);
        [at.lanes.gather(|lane| row(0, lane)), at.lanes.gather(|lane| row(1, lane))]
    }

    #[inline(always)]
    pub fn inv_masses<L: Lanes>(&self, at: LaneSlice<L>, [a, b]: &Slots) -> [MassMatrix<L::F>; 2] {
        [
            at.lanes.gather(|lane| self.inv_mass[a[at.item(lane)] as usize]),
            at.lanes.gather(|lane| self.inv_mass[b[at.item(lane)] as usize]),
        ]
    }

    #[inline(always)]
    pub fn scatter<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        slots: &Slots,
        [a, b]: [SpatialVec<L::F>; 2],
    ) {
        let put = |side: usize, lane, row: SpatialVec| {
            let slot = slots[side][at.item(lane)] as usize;
            if slot >= self.first_dynamic {
                self.set_velocity(slot, row);
            }
        };
        at.lanes.scatter(a, |lane, row| put(0, lane, row));
        at.lanes.scatter(b, |lane, row| put(1, lane, row));
    }

    /// Sets the velocity of a dynamic body that the caller's constraint or island has.
    #[inline(always)]
    pub fn set_velocity(&self, slot: usize, velocity: SpatialVec) {
        // SAFETY: the batches of a parallel stage share no dynamic body, which `SoftSolver::check_colouring`
        // and `JointSolver::check_levels` assert. The energy clamp runs on one thread, between such stages.
        unsafe { *self.velocity.get_mut(slot) = velocity };
    }

    /// Applies gravity to a range of slots, and the last substep's impulses again as a warm start. Their
    /// sum on a body is just what its velocity gained from them, so no pass over the contacts is needed.
    pub fn integrate_velocities(&self, slots: Range<usize>, acceleration: &[SpatialVec]) {
        let Self { velocity, free_velocity, h, .. } = *self;
        with_lanes!(self.context.step.simd_level, _lanes => {
            for slot in slots {
                // SAFETY: each slot is in one range of the stage.
                let (velocity, free_velocity) = unsafe { (velocity.get_mut(slot), free_velocity.get_mut(slot)) };
                let free = *velocity + acceleration[slot] * h;
                *velocity = free + (*velocity - std::mem::replace(free_velocity, free));
            }
        });
    }

    /// Moves a range of slots through a substep.
    pub fn integrate_positions(&self, slots: Range<usize>) {
        let Self { velocity, delta, h, .. } = *self;
        with_lanes!(self.context.step.simd_level, _lanes => {
            for slot in slots {
                // SAFETY: each slot is in one range of the stage.
                let delta = unsafe { delta.get_mut(slot) };
                *delta = *delta + *velocity.get(slot) * h;
            }
        });
    }
}
