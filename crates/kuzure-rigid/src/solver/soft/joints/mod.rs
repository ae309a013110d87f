//! Joints within the substeps of `soft`. Like contacts, they have a biased pass and a relax pass.
//! Unlike contacts, their Jacobians are rebuilt in each substep, since their frames rotate.
//!
//! A *lock* is a row for a locked axis. The locks of joints that form trees are solved exactly. All
//! other rows are solved by Gauss-Seidel in the order of the joints, so that tension runs the whole
//! length of a rope in one pass. A joint's *level* is above that of every earlier joint of its
//! bodies, and a batch holds one level.

mod batch;
mod rows;
mod tree;

use kuzure_core::lanes::{LaneSlice, Lanes, MAX_WIDTH, Scalar, SimdLevel};
use kuzure_core::math::Real;
use kuzure_core::with_lanes;

use super::bodies::SolverBodies;
use super::passes::Spring;
use crate::dynamics::body::SpatialVec;
use crate::dynamics::island::IslandJoint;

use crate::tuning::{JOINT_DAMPING, JOINT_OMEGA_H, TREE_BIAS};
use batch::{JointBatch, JointRow, RowKind, RowMask};
use rows::{dot, get};
use tree::{TreeFactor, TreePass};

const SPRING: Spring = Spring::new(JOINT_OMEGA_H, JOINT_DAMPING);

/// Joints in a batch from which lanes are faster than taking them one by one.
const MIN_WIDE_JOINTS: usize = 3;

#[derive(Debug, Default)]
pub(super) struct JointSolver {
    batches: Vec<JointBatch>,
    used: usize,
    rows: Vec<JointRow>,
    locks: Vec<JointRow>,
    tree: TreeFactor,
    has_trees: bool,
    /// For each slot, the level above its joints so far.
    levels: Vec<u32>,
    order: Vec<(u32, (RowMask, Option<u8>), u32)>,
}

/// Runs a kernel on each of some batches, with its rows.
macro_rules! each {
    ($batches:expr, $rows:expr, $bodies:ident, $kernel:ident $(, $argument:expr)*) => {
        for batch in $batches {
            let rows = &mut $rows[batch.rows.clone()];
            with_lanes!(batch.simd_level($bodies), lanes => for at in LaneSlice::each(lanes, batch.count) {
                batch.$kernel(at, rows, $bodies $(, $argument)*);
            });
        }
    };
}

/// The same for the batches of trees, with their locks too.
macro_rules! each_of_tree {
    ($batches:expr, $this:ident, $bodies:ident, $tree:ident, $kernel:ident $(, $argument:expr)*) => {
        for (batch, child) in $batches.filter_map(|batch| Some((batch, batch.child?))) {
            let (rows, locks) =
                (&mut $this.rows[batch.rows.clone()], &mut $this.locks[batch.locks.clone()]);
            with_lanes!(batch.simd_level($bodies), lanes => for at in LaneSlice::each(lanes, batch.count) {
                batch.$kernel(at, rows, locks, TreePass { bodies: $bodies, tree: $tree, child } $(, $argument)*);
            });
        }
    };
}

impl JointSolver {
    /// Packs the joints and warm-starts them with the forces of the last step.
    pub fn prepare(&mut self, entries: &[IslandJoint], bodies: &SolverBodies<'_>) {
        (self.used, self.has_trees) = (0, entries.iter().any(|entry| entry.child.is_some()));
        if !entries.is_empty() {
            self.assign_levels(entries, bodies);
            self.pack(entries, bodies);
            self.make_rows(bodies, true);
            self.apply_warm_start(bodies);
        }
    }

    fn assign_levels(&mut self, entries: &[IslandJoint], bodies: &SolverBodies<'_>) {
        self.levels.clear();
        self.levels.resize(bodies.inv_mass.len(), 0);
        self.order.clear();
        for (entry, index) in entries.iter().zip(0..) {
            let [a, b] = entry.slots.map(|slot| slot as usize);
            let level = self.levels[a].max(self.levels[b]);
            (self.levels[a], self.levels[b], self.levels[0]) = (level + 1, level + 1, 0);
            let row_mask = RowMask::of(&bodies.context.joints.get(entry.joint as usize).joint);
            self.order.push((level, (row_mask, entry.child), index));
        }
        self.order.sort_unstable();
    }

    fn pack(&mut self, entries: &[IslandJoint], bodies: &SolverBodies<'_>) {
        let alike = self.order.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
        let (mut end, mut locks) = (0, 0);
        for members in alike.flat_map(|run| run.chunks(MAX_WIDTH)) {
            self.used += 1;
            self.batches.resize_with(self.batches.len().max(self.used), JointBatch::default);
            let (batch, start) = (&mut self.batches[self.used - 1], end);
            let (row_mask, child) = members[0].1;
            for kind in row_mask.kinds() {
                self.rows.resize_with(self.rows.len().max(end + 1), JointRow::new);
                (self.rows[end].kind, end) = (kind, end + 1);
            }
            batch.child = child.map(usize::from);
            let own =
                row_mask.kinds().filter(|kind| child.is_some() && kind.drive_index().is_none());
            batch.locks = locks..locks + own.count();
            locks = batch.locks.end;
            self.locks.resize_with(self.locks.len().max(locks), JointRow::new);
            (batch.count, batch.rows, batch.slots) =
                (members.len(), start..end, Default::default());
            for (at, &(.., index)) in LaneSlice::each(Scalar, members.len()).zip(members) {
                let entry = &entries[index as usize];
                batch.set_lane(at, entry, bodies.context.joints.get(entry.joint as usize), bodies);
            }
        }
    }

    /// Rebuilds the rows at the bodies' current poses, and keeps their impulses.
    pub fn update_rows(&mut self, bodies: &SolverBodies<'_>) {
        self.make_rows(bodies, false);
    }

    fn make_rows(&mut self, bodies: &SolverBodies<'_>, is_first: bool) {
        each!(&mut self.batches[..self.used], self.rows, bodies, make_rows, is_first);
        if self.has_trees {
            let tree = self.tree.reset(bodies);
            each_of_tree!(self.batches[..self.used].iter(), self, bodies, tree, factor);
        }
    }

    fn solve_trees(&mut self, bodies: &SolverBodies<'_>, rate: f32) {
        if self.has_trees {
            let (batches, tree) = (&self.batches[..self.used], self.tree.begin_solve(bodies));
            each_of_tree!(batches.iter(), self, bodies, tree, forward_substitute, rate);
            let tree = self.tree.begin_solve(bodies);
            each_of_tree!(batches.iter().rev(), self, bodies, tree, back_substitute);
        }
    }

    /// The warm start repeats each body's last impulses. This corrects them for the rows' new
    /// Jacobians.
    fn apply_warm_start(&mut self, bodies: &SolverBodies<'_>) {
        each!(&mut self.batches[..self.used], self.rows, bodies, apply_pending);
    }

    /// The biased pass. It runs in the opposite order from the relax pass, so that tension travels
    /// both ways along a chain.
    pub fn solve_biased(&mut self, bodies: &SolverBodies<'_>) {
        self.apply_warm_start(bodies);
        let batches =
            self.batches[..self.used].iter_mut().filter(|batch| batch.has_iterated_rows());
        each!(batches, self.rows, bodies, solve, true);
        self.solve_trees(bodies, TREE_BIAS / bodies.h);
    }

    pub fn relax(&mut self, bodies: &SolverBodies<'_>) {
        let batches =
            self.batches[..self.used].iter_mut().filter(|batch| batch.has_iterated_rows());
        each!(batches.rev(), self.rows, bodies, solve, false);
        self.solve_trees(bodies, 0.0);
    }

    /// Scales each joint's impulses by its body's entry in `fractions`.
    pub fn scale(&mut self, fractions: &[f32]) {
        for batch in &mut self.batches[..self.used] {
            for at in LaneSlice::each(Scalar, batch.count) {
                let fraction = super::batch::fraction(&batch.slots, at, fractions);
                let rows = &mut self.rows[batch.rows.clone()];
                rows.iter_mut().for_each(|row| row.impulse.0[at.item(0)] *= fraction);
                for pending_velocity in &mut batch.pending_velocity {
                    let retained = at.get(pending_velocity) * fraction;
                    at.set(pending_velocity, retained);
                }
            }
        }
    }

    /// Adds the substep's impulses to each joint's sum.
    pub fn accumulate_impulses(&mut self, bodies: &SolverBodies<'_>) {
        each!(&mut self.batches[..self.used], self.rows, bodies, accumulate_impulses);
    }

    pub fn store(&self, bodies: &SolverBodies<'_>) {
        self.batches[..self.used].iter().for_each(|batch| batch.store(bodies));
    }
}

impl JointBatch {
    fn simd_level(&self, bodies: &SolverBodies<'_>) -> SimdLevel {
        if self.count < MIN_WIDE_JOINTS {
            SimdLevel::Scalar
        } else {
            bodies.context.step.simd_level
        }
    }

    fn has_iterated_rows(&self) -> bool {
        self.rows.len() > self.locks.len()
    }

    #[inline(always)]
    fn accumulate_impulses<L: Lanes>(
        &mut self,
        at: LaneSlice<L>,
        rows: &[JointRow],
        _: &SolverBodies<'_>,
    ) {
        let sum = at.get(&self.mean) + self.sum_impulses(at, rows);
        at.set(&mut self.mean, sum);
    }

    #[inline(always)]
    fn apply_pending<L: Lanes>(
        &mut self,
        at: LaneSlice<L>,
        _: &[JointRow],
        bodies: &SolverBodies<'_>,
    ) {
        let ([a, b], pending_velocity) = (
            SolverBodies::gather(at, &self.slots, bodies.velocity),
            get(at, &self.pending_velocity),
        );
        bodies.scatter(at, &self.slots, [a + pending_velocity[0], b + pending_velocity[1]]);
        for side in 0..2 {
            at.set(&mut self.pending_velocity[side], rows::zero_vector(at));
        }
    }

    #[inline(always)]
    fn solve<L: Lanes>(
        &mut self,
        at: LaneSlice<L>,
        rows: &mut [JointRow],
        bodies: &SolverBodies<'_>,
        is_biased: bool,
    ) {
        let mut velocities: [SpatialVec<L::F>; 2] =
            SolverBodies::gather(at, &self.slots, bodies.velocity);
        let (h, zero) = (bodies.h, at.lanes.splat(0.0));
        let (rate, retained) =
            if is_biased { (SPRING.bias_rate / h, 1.0 - SPRING.impulse_scale) } else { (0.0, 1.0) };
        for row in &mut rows[self.locks.len()..] {
            let speed = dot(get(at, &row.jacobian), velocities);
            let (mass, error, old) = (at.get(&row.mass), at.get(&row.error), at.get(&row.impulse));
            let biased = (old - (error.times(rate) + speed) * mass).times(retained);
            let impulse = match row.kind {
                RowKind::Linear(_) | RowKind::Angular(_) | RowKind::Length => biased,
                RowKind::LowerLimit | RowKind::UpperLimit | RowKind::Cone => {
                    let speculative = old - (error.times(1.0 / h) + speed) * mass;
                    L::F::select(error.simd_gt(zero), speculative, biased).simd_max(zero)
                }
                RowKind::Motor => (old + (at.get(&self.motor[0]) - speed) * mass)
                    .clamp_abs(at.get(&self.motor[1]).times(h)),
                RowKind::Spring if is_biased => {
                    // Implicit, so that no stiffness is too high for the substep.
                    let stiffness = at.get(&self.spring[0]).times(h);
                    let drag = (at.get(&self.spring[1]) + stiffness).times(h);
                    let pull = -stiffness * error - drag * speed;
                    old + (pull - old) * mass * (mass + drag).inverse_or_zero()
                }
                RowKind::Spring => continue,
            };
            at.set(&mut row.impulse, impulse);
            for side in 0..2 {
                velocities[side] =
                    velocities[side] + at.get(&row.responses[side]) * (impulse - old);
            }
        }
        bodies.scatter(at, &self.slots, velocities);
    }
}
