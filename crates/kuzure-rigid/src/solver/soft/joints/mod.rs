//! Joints within the substeps of `soft`. Like contacts, they have a biased pass and a relax pass.
//! Unlike contacts, their rows are rebuilt in each substep, since their frames rotate.
//!
//! A *lock* is a row for a locked axis, and a *drive* is any other. The locks of joints that form
//! trees are solved exactly. All other rows are solved by Gauss-Seidel in the order of the joints, so
//! that tension runs the whole length of a rope in one pass. A joint's *level* is above that of every
//! earlier joint of its bodies, and lanes and threads share the joints of one level. A net is
//! ordered by colour, and so has few levels.

mod batch;
mod drives;
mod locks;
mod matrix;
mod passes;
mod tree;

use std::ops::Range;

use kuzure_core::executor::ParallelScope;
use kuzure_core::lanes::{LaneSlice, MAX_WIDTH, SimdLevel};
use kuzure_core::with_lanes;

use super::MIN_PARALLEL_BATCHES;
use super::bodies::SolverBodies;
use crate::dynamics::island::IslandJoint;
use crate::dynamics::joint::JointRows;
use batch::{JointBatch, JointedPose};
use passes::JointPass;
use tree::TreeFactor;

/// What the joints of a batch have in common.
type BatchKey = (JointRows, Option<u8>, bool);

/// Joints in a batch from which lanes are faster than taking them one by one.
const MIN_WIDE_JOINTS: usize = 2;

/// Slots that a thread fills at a time.
const SLOT_GRAIN: usize = 512;

#[derive(Debug, Default)]
pub(super) struct JointSolver {
    schedule: Schedule,
    tree: TreeFactor,
    has_trees: bool,
    /// The joints that `schedule` was packed for, and whether threads were to share it.
    packed: (Vec<IslandJoint>, bool),
    /// By slot.
    poses: Vec<JointedPose>,
    /// For each slot, the level above its joints so far.
    levels: Vec<u32>,
    /// Each joint's level, what it shares with its batch, and its index.
    order: Vec<(u32, BatchKey, u32)>,
}

#[derive(Debug, Default)]
struct Schedule {
    batches: Vec<JointBatch>,
    /// Ranges of batches that run one after another, and whether threads may share each.
    stages: Vec<(Range<usize>, bool)>,
}

/// Runs a kernel on all lanes of a batch.
macro_rules! run {
    ($batch:ident . $kernel:ident($bodies:ident $(, $argument:expr)*)) => {
        with_lanes!($batch.simd_level($bodies), lanes => for at in LaneSlice::each(lanes, $batch.count) {
            $batch.$kernel(at, $bodies $(, $argument)*);
        })
    };
}

impl Schedule {
    /// Visits the batches level by level, upward or downward.
    fn run(
        &mut self,
        is_upward: bool,
        scope: &ParallelScope<'_>,
        visit: impl Fn(&mut JointBatch) + Sync,
    ) {
        for stage in 0..self.stages.len() {
            let (range, is_parallel) =
                &self.stages[if is_upward { stage } else { self.stages.len() - 1 - stage }];
            let batches = &mut self.batches[range.clone()];
            match (is_parallel, is_upward) {
                (true, _) => {
                    scope.for_chunks(batches, 1, |_, batches| batches.iter_mut().for_each(&visit))
                }
                (false, true) => batches.iter_mut().for_each(&visit),
                (false, false) => batches.iter_mut().rev().for_each(&visit),
            }
        }
    }

    fn used(&mut self) -> &mut [JointBatch] {
        &mut self.batches[..self.stages.last().map_or(0, |stage| stage.0.end)]
    }
}

impl JointSolver {
    /// Packs the joints and warm-starts them with the forces of the last step. `ids` holds the body of
    /// each slot.
    pub fn prepare(
        &mut self,
        ids: &[u32],
        entries: &[IslandJoint],
        bodies: &SolverBodies<'_>,
        scope: &ParallelScope<'_>,
    ) {
        if self.packed.0 != entries || self.packed.1 != scope.wants_tasks() {
            entries.clone_into(&mut self.packed.0);
            self.packed.1 = scope.wants_tasks();
            self.has_trees = entries.iter().any(|entry| entry.child.is_some());
            self.assign_levels(entries, bodies);
            self.pack(entries, scope.wants_tasks());
        }
        if entries.is_empty() {
            return;
        }
        if cfg!(debug_assertions) {
            self.check_levels(bodies);
        }
        self.poses.resize(ids.len(), JointedPose::default());
        scope.for_chunks(&mut self.poses, SLOT_GRAIN, |start, poses| {
            poses
                .iter_mut()
                .zip(&ids[start..])
                .for_each(|(pose, &body)| *pose = JointedPose::of(body, bodies.context));
        });
        self.schedule.run(true, scope, |batch| {
            run!(batch.load(bodies, &self.poses));
            batch.update(bodies, true);
            batch.iterate(bodies, JointPass::WarmStart);
        });
        self.factor_trees(bodies, scope);
    }

    fn assign_levels(&mut self, entries: &[IslandJoint], bodies: &SolverBodies<'_>) {
        self.levels.clear();
        self.levels.resize(bodies.inv_mass.len(), 0);
        self.order.clear();
        self.order.extend(entries.iter().zip(0..).map(|(entry, index)| {
            let [a, b] = entry.slots.map(|slot| slot as usize);
            let level = self.levels[a].max(self.levels[b]).max(entry.colour.unwrap_or(0).into());
            (self.levels[a], self.levels[b], self.levels[0]) = (level + 1, level + 1, 0);
            (level, (entry.rows, entry.child, entry.colour.is_some()), index)
        }));
        self.order.sort_unstable();
    }

    fn pack(&mut self, entries: &[IslandJoint], has_helpers: bool) {
        let (Schedule { batches, stages }, mut end) = (&mut self.schedule, 0);
        stages.clear();
        for level in self.order.chunk_by(|a, b| a.0 == b.0) {
            let start = end;
            for members in
                level.chunk_by(|a, b| a.1 == b.1).flat_map(|alike| alike.chunks(MAX_WIDTH))
            {
                end += 1;
                batches.resize_with(batches.len().max(end), JointBatch::default);
                let (batch, (rows, child, is_in_net)) = (&mut batches[end - 1], members[0].1);
                (batch.count, batch.rows, batch.child) =
                    (members.len(), rows, child.map(usize::from));
                batch.is_in_net = is_in_net;
                if child.is_some() {
                    batch.tree.get_or_insert_default();
                }
                for lane in 0..MAX_WIDTH {
                    let entry = &entries[members[lane.min(members.len() - 1)].2 as usize];
                    batch.joints[lane] = entry.joint;
                    [batch.slots[0][lane], batch.slots[1][lane]] =
                        if lane < members.len() { entry.slots } else { [0; 2] };
                }
            }
            let is_parallel = has_helpers && end - start >= MIN_PARALLEL_BATCHES;
            match stages.last_mut() {
                Some((last, false)) if !is_parallel => last.end = end,
                _ => stages.push((start..end, is_parallel)),
            }
        }
    }

    /// Asserts that no two lanes of a batch, and no two batches of a parallel stage, share a dynamic body.
    fn check_levels(&mut self, bodies: &SolverBodies<'_>) {
        self.levels.clear();
        self.levels.resize(bodies.inv_mass.len(), u32::MAX);
        for (range, is_parallel) in &self.schedule.stages {
            for index in range.clone() {
                let stage = if *is_parallel { range.start } else { index } as u32;
                let slots =
                    self.schedule.batches[index].slots.iter().flatten().map(|&slot| slot as usize);
                for slot in slots.filter(|&slot| slot >= bodies.first_dynamic) {
                    let last = std::mem::replace(&mut self.levels[slot], stage);
                    assert_ne!(last, stage, "two joints of one level share a dynamic body");
                }
            }
        }
    }

    fn factor_trees(&mut self, bodies: &SolverBodies<'_>, scope: &ParallelScope<'_>) {
        if self.has_trees {
            let inv_mass = self.tree.begin_factor(bodies, scope);
            self.schedule.run(true, scope, |batch| run!(batch.factor(bodies, inv_mass)));
        }
    }

    fn solve_trees(
        &mut self,
        is_biased: bool,
        bodies: &SolverBodies<'_>,
        scope: &ParallelScope<'_>,
    ) {
        if self.has_trees {
            let velocities = self.tree.begin_solve(true, bodies, scope);
            self.schedule.run(true, scope, |batch| {
                run!(batch.forward_substitute(bodies, velocities, is_biased))
            });
            let impulses = self.tree.begin_solve(false, bodies, scope);
            self.schedule.run(false, scope, |batch| run!(batch.back_substitute(bodies, impulses)));
        }
    }

    /// The biased pass. It runs in the opposite order from the relax pass, so that tension travels
    /// both ways along a chain.
    pub fn solve_biased(
        &mut self,
        is_first: bool,
        bodies: &SolverBodies<'_>,
        scope: &ParallelScope<'_>,
    ) {
        self.schedule.run(true, scope, |batch| {
            if !is_first || batch.has_iterated_rows() {
                batch.iterate(bodies, JointPass::Biased { is_first });
            }
        });
        self.solve_trees(true, bodies, scope);
    }

    /// The relax pass. If the bodies have moved, it first rebuilds the rows.
    pub fn relax(
        &mut self,
        have_moved: bool,
        bodies: &SolverBodies<'_>,
        scope: &ParallelScope<'_>,
    ) {
        self.schedule.run(false, scope, |batch| {
            if have_moved {
                batch.update(bodies, false);
            }
            if batch.has_iterated_rows() {
                batch.iterate(bodies, JointPass::Relax);
            }
        });
        if have_moved {
            self.factor_trees(bodies, scope);
        }
        self.solve_trees(false, bodies, scope);
    }

    /// Scales each joint's impulses by its body's entry in `fractions`.
    pub fn scale(&mut self, fractions: &[f32]) {
        self.schedule.used().iter_mut().for_each(|batch| batch.scale(fractions));
    }

    pub fn store(&mut self, bodies: &SolverBodies<'_>, scope: &ParallelScope<'_>) {
        scope.for_chunks(self.schedule.used(), MIN_PARALLEL_BATCHES, |_, batches| {
            batches.iter().for_each(|batch| batch.store(bodies))
        });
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

    fn update(&mut self, bodies: &SolverBodies<'_>, is_first: bool) {
        let batch = self;
        run!(batch.update_rows(bodies, is_first));
    }

    fn iterate(&mut self, bodies: &SolverBodies<'_>, pass: JointPass) {
        let batch = self;
        run!(batch.solve(bodies, pass));
    }
}
