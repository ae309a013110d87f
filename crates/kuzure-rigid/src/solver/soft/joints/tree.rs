//! The locks of a tree of joints, solved exactly in one pass from its leaves and one back.
//!
//! This is a sparse LDLᵀ factorisation, as in Featherstone's articulated bodies: from the leaves
//! inward, each body's inverse mass becomes that of the body with its whole subtree.

#![allow(unsafe_code)]

use kuzure_core::executor::{DisjointSlice, ParallelScope};
use kuzure_core::lane_record;
use kuzure_core::lanes::{LaneArray, LaneRecord, LaneSlice, Lanes};
use kuzure_core::math::{Mat3, Real, Sym3, Vec3};

use super::SLOT_GRAIN;
use super::batch::JointBatch;
use super::locks::LockBlock;
use super::matrix::{SpatialArray, SpatialMatrix, zero_vector};
use crate::dynamics::body::SpatialVec;
use crate::dynamics::joint::JointKind;
use crate::solver::soft::bodies::SolverBodies;

lane_record! {
    /// A third of a [`SpatialMatrix`].
    pub(super) struct PackedSym3 { matrix: Sym3<T>, first: T, second: T }
}

/// What a batch of a tree's joints keeps between the passes.
#[derive(Debug, Default)]
pub(super) struct TreeRows {
    /// The inverse mass of the parent, with those of its subtrees that come before this one.
    parent_inv_mass: SpatialMatrix<LaneArray>,
    /// The impulse that forward substitution found.
    impulse: SpatialArray,
    /// See [`LockBlock::new`].
    pub axes: Mat3<LaneArray>,
}

/// The arrays are indexed by slot.
#[derive(Debug, Default)]
pub(super) struct TreeFactor {
    /// A [`SpatialMatrix`], as [`pack`] gives it.
    inv_mass: Vec<[PackedSym3; 3]>,
    /// In forward substitution, a body's velocity once its subtree has acted. In back substitution, the
    /// impulse that it gets from the joints that come later.
    propagated: Vec<SpatialVec>,
}

impl TreeFactor {
    /// Before a factorisation: each body has only its own inverse mass.
    pub fn begin_factor(
        &mut self,
        bodies: &SolverBodies<'_>,
        scope: &ParallelScope<'_>,
    ) -> DisjointSlice<'_, [PackedSym3; 3]> {
        self.inv_mass.resize(bodies.inv_mass.len(), Default::default());
        scope.for_chunks(&mut self.inv_mass, SLOT_GRAIN, |start, part| {
            for (packed, own) in part.iter_mut().zip(&bodies.inv_mass[start..]) {
                let linear = Vec3::new(
                    own.mass,
                    own.mass,
                    if bodies.context.step.planar { 0.0 } else { own.mass },
                );
                *packed = pack(SpatialMatrix {
                    linear: Sym3::from_diagonal(linear),
                    coupling: Mat3::default(),
                    angular: own.inertia,
                });
            }
        });
        DisjointSlice::new(&mut self.inv_mass)
    }

    /// Before a forward substitution or a back one.
    pub fn begin_solve(
        &mut self,
        is_forward: bool,
        bodies: &SolverBodies<'_>,
        scope: &ParallelScope<'_>,
    ) -> DisjointSlice<'_, SpatialVec> {
        self.propagated.resize(bodies.inv_mass.len(), SpatialVec::default());
        scope.for_chunks(&mut self.propagated, SLOT_GRAIN, |start, part| {
            for (slot, value) in (start..).zip(part) {
                *value =
                    if is_forward { *bodies.velocity.get(slot) } else { SpatialVec::default() };
            }
        });
        DisjointSlice::new(&mut self.propagated)
    }
}

#[inline(always)]
fn pack<T: Real>(
    SpatialMatrix { linear, coupling: Mat3 { x, y, z }, angular }: SpatialMatrix<T>,
) -> [PackedSym3<T>; 3] {
    [
        PackedSym3 { matrix: linear, first: z.x, second: z.y },
        PackedSym3 { matrix: angular, first: z.z, second: z.z },
        PackedSym3 { matrix: Sym3 { diagonal: x, off_diagonal: y }, first: z.z, second: z.z },
    ]
}

#[inline(always)]
fn unpack<T: Real>([linear, angular, columns]: [PackedSym3<T>; 3]) -> SpatialMatrix<T> {
    let (Sym3 { diagonal: x, off_diagonal: y }, z) =
        (columns.matrix, Vec3::new(linear.first, linear.second, angular.first));
    SpatialMatrix { linear: linear.matrix, coupling: Mat3 { x, y, z }, angular: angular.matrix }
}

impl JointBatch {
    /// Writes one record of each lane's body on a side, if that is dynamic.
    #[inline(always)]
    fn scatter<L: Lanes, Row, R: LaneRecord>(
        &self,
        at: LaneSlice<L>,
        (side, bodies): (usize, &SolverBodies<'_>),
        (column, field): (DisjointSlice<'_, Row>, impl Fn(&mut Row) -> &mut R),
        value: R::Wide<L::F>,
    ) {
        at.lanes.scatter(value, |lane, row: R| {
            let slot = self.slots[side][at.item(lane)] as usize;
            if slot >= bodies.first_dynamic {
                // SAFETY: the batches of a level share no dynamic body, as `JointSolver::check_levels` asserts.
                *field(unsafe { column.get_mut(slot) }) = row;
            }
        });
    }

    #[inline(always)]
    fn gather_inv_mass<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        side: usize,
        all: DisjointSlice<'_, [PackedSym3; 3]>,
    ) -> SpatialMatrix<L::F> {
        let (lanes, of) =
            (at.lanes, |lane: usize| all.get(self.slots[side][at.item(lane)] as usize));
        unpack([
            lanes.gather(|lane| of(lane)[0]),
            lanes.gather(|lane| of(lane)[1]),
            lanes.gather(|lane| of(lane)[2]),
        ])
    }

    /// Finds the effective mass of the locks with the child's subtree, and eliminates the child into its
    /// parent.
    #[inline(always)]
    pub fn factor<L: Lanes>(
        &mut self,
        at: LaneSlice<L>,
        bodies: &SolverBodies<'_>,
        all: DisjointSlice<'_, [PackedSym3; 3]>,
    ) {
        let (Some(child), rows) = (self.child, self.rows) else { return };
        let (of_child, parent) =
            (self.gather_inv_mass(at, child, all), self.gather_inv_mass(at, 1 - child, all));
        let (arm, Some(tree)) = (at.get(&self.arms[1 - child]), &mut self.tree) else { return };
        at.set(&mut tree.parent_inv_mass, parent);
        let (of_child, of_parent) =
            (of_child.at_arm(at.get(&self.arms[child])), parent.at_arm(arm));
        if rows.kind() == JointKind::Ball {
            self.lock_mass.set_point(at, of_child.linear + of_parent.linear);
        } else {
            let block = LockBlock::new(
                &of_child.plus(&of_parent),
                rows,
                at.get(&tree.axes),
                bodies.context.step.planar,
            );
            self.lock_mass.set(at, &block);
        }

        // The parent loses B M Bᵀ, where B is its response to an impulse at the anchor.
        let (mass, [linear, angular]) = (self.lock_mass.get(at), parent.force_response(arm));
        let (mut upper, mut lower) =
            (linear * mass.linear.matrix(), angular * mass.linear.matrix());
        let mut left = parent;
        if rows.locks_rotation() {
            let (coupling, inertia, turned) =
                (parent.coupling, parent.angular.matrix(), mass.coupling.transposed());
            (upper, lower) = (upper + coupling * turned, lower + inertia * turned);
            let upper = linear * mass.coupling + coupling * mass.angular.matrix();
            let lower = angular * mass.coupling + inertia * mass.angular.matrix();
            left.linear = left.linear - (upper * coupling.transposed()).upper();
            left.coupling = left.coupling - upper * inertia;
            left.angular = left.angular - (lower * inertia).upper();
        }
        left.linear = left.linear - (upper * linear.transposed()).upper();
        left.coupling = left.coupling - upper * angular.transposed();
        left.angular = left.angular - (lower * angular.transposed()).upper();
        let packed = pack(left);
        for index in 0..3 {
            self.scatter::<L, _, PackedSym3>(
                at,
                (1 - child, bodies),
                (all, |row| &mut row[index]),
                packed[index],
            );
        }
    }

    /// From the leaves inward.
    #[inline(always)]
    pub fn forward_substitute<L: Lanes>(
        &mut self,
        at: LaneSlice<L>,
        bodies: &SolverBodies<'_>,
        velocities: DisjointSlice<'_, SpatialVec>,
        is_biased: bool,
    ) {
        let (Some(child), now) = (self.child, SolverBodies::gather(at, &self.slots, velocities))
        else {
            return;
        };
        let mut excess = self.relative(at, now);
        if is_biased {
            excess = excess + at.get(&self.bias);
        }
        let (impulse, Some(tree)) =
            (zero_vector(at) - self.lock_mass.times(at, self.rows, excess), &mut self.tree)
        else {
            return;
        };
        at.set(&mut tree.impulse, impulse);
        let change =
            at.get(&tree.parent_inv_mass).times(impulse.at_arm(at.get(&self.arms[1 - child])));
        let velocity = if child == 0 { now[1] + change } else { now[0] - change };
        self.scatter::<L, _, SpatialVec>(
            at,
            (1 - child, bodies),
            (velocities, |row| row),
            velocity,
        );
    }

    /// From the root outward. It applies the impulses to the bodies.
    #[inline(always)]
    pub fn back_substitute<L: Lanes>(
        &mut self,
        at: LaneSlice<L>,
        bodies: &SolverBodies<'_>,
        impulses: DisjointSlice<'_, SpatialVec>,
    ) {
        let (Some(child), Some(tree)) = (self.child, &self.tree) else { return };
        let later =
            at.lanes.gather(|lane| *impulses.get(self.slots[1 - child][at.item(lane)] as usize));
        let (change, arm) =
            (at.get(&tree.parent_inv_mass).times(later), at.get(&self.arms[1 - child]));
        let correction = self.lock_mass.times(
            at,
            self.rows,
            SpatialVec::new(change.at_point(arm), change.angular),
        );
        let (found, zero) = (at.get(&tree.impulse), zero_vector(at));
        let (impulse, on_parent) = if child == 0 {
            (found - correction, found - correction)
        } else {
            (found + correction, zero - found - correction)
        };
        let on_child = zero - on_parent.at_arm(at.get(&self.arms[child]));
        self.scatter::<L, _, SpatialVec>(at, (child, bodies), (impulses, |row| row), on_child);
        self.scatter::<L, _, SpatialVec>(
            at,
            (1 - child, bodies),
            (impulses, |row| row),
            later + on_parent.at_arm(arm),
        );
        self.apply(at, impulse, SolverBodies::gather(at, &self.slots, bodies.velocity), bodies);
    }
}
