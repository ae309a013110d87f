//! The locks of a tree of joints, solved exactly in one pass from its leaves and one back.
//!
//! This is a sparse LDLᵀ factorisation, as in Featherstone's articulated bodies: from the leaves
//! inward, each body's inverse mass becomes that of the body with its whole subtree.

use std::cell::Cell;

use kuzure_core::lanes::{LaneSlice, Lanes};
use kuzure_core::math::{Real, Vec3};

use super::batch::{JointBatch, JointRow};
use super::rows::{dot, get, zero_vector};
use crate::dynamics::body::SpatialVec;
use crate::solver::soft::bodies::SolverBodies;

/// The arrays are indexed by slot.
#[derive(Debug, Default)]
pub(super) struct TreeFactor {
    /// The velocity that a unit impulse along each of the six axes makes.
    inv_mass: [Vec<SpatialVec>; 6],
    /// In forward substitution, the change of a body's velocity from its subtree. In back
    /// substitution, the impulse that it gets from the joints that come later.
    propagated: Vec<SpatialVec>,
}

#[derive(Clone, Copy)]
pub(super) struct TreeColumns<'a> {
    inv_mass: [&'a [Cell<SpatialVec>]; 6],
    propagated: &'a [Cell<SpatialVec>],
}

/// What a pass over one batch of a tree's joints works on.
#[derive(Clone, Copy)]
pub(super) struct TreePass<'a> {
    pub bodies: &'a SolverBodies<'a>,
    pub tree: TreeColumns<'a>,
    /// The side of each joint that is nearer to the leaves.
    pub child: usize,
}

impl TreeFactor {
    /// Before a factorisation: each body has only its own inverse mass.
    pub fn reset(&mut self, bodies: &SolverBodies<'_>) -> TreeColumns<'_> {
        for (axis, column) in self.inv_mass.iter_mut().enumerate() {
            let unit = |first: usize| Vec3::from([0, 1, 2].map(|it| f32::from(first + it == axis)));
            let (impulse, planar) = (SpatialVec::new(unit(0), unit(3)), bodies.context.step.planar);
            column.clear();
            column.extend(bodies.inv_mass.iter().map(|mass| mass.response(impulse, planar)));
        }
        self.columns()
    }

    /// Before a forward or a back substitution.
    pub fn begin_solve(&mut self, bodies: &SolverBodies<'_>) -> TreeColumns<'_> {
        self.propagated.clear();
        self.propagated.resize(bodies.inv_mass.len(), SpatialVec::default());
        self.columns()
    }

    fn columns(&mut self) -> TreeColumns<'_> {
        fn arrays(column: &mut [SpatialVec]) -> &[Cell<SpatialVec>] {
            Cell::from_mut(column).as_slice_of_cells()
        }
        TreeColumns {
            inv_mass: self.inv_mass.each_mut().map(|column| arrays(column)),
            propagated: arrays(&mut self.propagated),
        }
    }
}

impl JointBatch {
    #[inline(always)]
    fn gather<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        side: usize,
        from: &[Cell<SpatialVec>],
    ) -> SpatialVec<L::F> {
        at.lanes.gather(|lane| from[self.slots[side][at.item(lane)] as usize].get())
    }

    #[inline(always)]
    fn scatter<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        side: usize,
        bodies: &SolverBodies<'_>,
        to: &[Cell<SpatialVec>],
        value: SpatialVec<L::F>,
    ) {
        at.lanes.scatter(value, |lane, row: SpatialVec| {
            let slot = self.slots[side][at.item(lane)] as usize;
            if slot >= bodies.first_dynamic {
                to[slot].set(row);
            }
        });
    }

    /// Makes the `locks` of the tree from the joint's own rows, and eliminates the child into its
    /// parent.
    #[inline(always)]
    pub fn factor<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        rows: &[JointRow],
        locks: &mut [JointRow],
        TreePass { bodies, tree, child }: TreePass<'_>,
    ) {
        let mut inv_mass = [[zero_vector(at); 6]; 2];
        for side in 0..2 {
            for axis in 0..6 {
                inv_mass[side][axis] = self.gather(at, side, tree.inv_mass[axis]);
            }
        }
        for index in 0..locks.len() {
            let ((earlier, [lock, ..]), row) = (locks.split_at_mut(index), &rows[index]) else {
                break;
            };
            let (jacobian, mut responses) = (get(at, &row.jacobian), [zero_vector(at); 2]);
            for side in 0..2 {
                for axis in 0..6 {
                    responses[side] =
                        responses[side] + inv_mass[side][axis] * component(jacobian[side], axis);
                }
            }
            let full_inv_mass = dot(jacobian, responses);
            let is_possible = at.get(&row.mass).simd_gt(full_inv_mass.splat(0.0));
            let full_inv_mass =
                L::F::select(is_possible, full_inv_mass.abs(), full_inv_mass.splat(f32::MAX));
            lock.orthogonalise(at, jacobian, responses, at.get(&row.error), full_inv_mass, earlier);
        }
        for axis in 0..6 {
            let mut column = inv_mass[1 - child][axis];
            for lock in &*locks {
                let responses = at.get(&lock.responses[1 - child]);
                column = column - responses * (component(responses, axis) * at.get(&lock.mass));
            }
            self.scatter(at, 1 - child, bodies, tree.inv_mass[axis], column);
        }
    }

    /// From the leaves inward. Each error is to shrink by `rate` a second.
    #[inline(always)]
    pub fn forward_substitute<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        _: &[JointRow],
        locks: &mut [JointRow],
        TreePass { bodies, tree, child }: TreePass<'_>,
        rate: f32,
    ) {
        let now = SolverBodies::gather(at, &self.slots, bodies.velocity);
        let changes = [self.gather(at, 0, tree.propagated), self.gather(at, 1, tree.propagated)];
        let (velocities, mut change) =
            ([now[0] + changes[0], now[1] + changes[1]], changes[1 - child]);
        for lock in locks {
            let excess = dot(get(at, &lock.jacobian), velocities) + at.get(&lock.error).times(rate);
            let impulse = -excess * at.get(&lock.mass);
            at.set(&mut lock.impulse, impulse);
            change = change + at.get(&lock.responses[1 - child]) * impulse;
        }
        self.scatter(at, 1 - child, bodies, tree.propagated, change);
    }

    /// From the root outward. It applies the impulses to the bodies, and records them in the
    /// joint's own rows.
    #[inline(always)]
    pub fn back_substitute<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        rows: &mut [JointRow],
        locks: &mut [JointRow],
        TreePass { bodies, tree, child }: TreePass<'_>,
    ) {
        let (later, mut impulses) =
            (self.gather(at, 1 - child, tree.propagated), [zero_vector(at); 2]);
        for lock in &*locks {
            let correction = at.get(&lock.responses[1 - child]).dot(later) * at.get(&lock.mass);
            let (impulse, jacobian) = (at.get(&lock.impulse) - correction, get(at, &lock.jacobian));
            impulses = [impulses[0] + jacobian[0] * impulse, impulses[1] + jacobian[1] * impulse];
        }
        self.scatter(at, child, bodies, tree.propagated, impulses[child]);
        self.scatter(at, 1 - child, bodies, tree.propagated, later + impulses[1 - child]);
        let mut velocities = SolverBodies::gather(at, &self.slots, bodies.velocity);
        for row in &mut rows[..locks.len()] {
            let responses = get(at, &row.responses);
            let change = dot(impulses, responses) * at.get(&row.mass);
            let impulse = at.get(&row.impulse) + change;
            at.set(&mut row.impulse, impulse);
            velocities =
                [velocities[0] + responses[0] * change, velocities[1] + responses[1] * change];
        }
        bodies.scatter(at, &self.slots, velocities);
    }
}

#[inline(always)]
fn component<T: Copy>(twist: SpatialVec<T>, axis: usize) -> T {
    let (Vec3 { x, y, z }, turn) = (twist.linear, twist.angular);
    [x, y, z, turn.x, turn.y, turn.z][axis]
}
