//! The `soft` solver: substeps, in each of which contacts act as stiff, heavily damped springs.
//!
//! The scheme is Erin Catto's "soft step": a biased pass with springs moves the bodies, and a relax
//! pass without bias then removes the speed that the springs added. Each manifold is solved in its
//! own frame.

mod batch;
mod bodies;
mod energy_clamp;
mod joints;
mod limbs;
mod moving_arms;
mod passes;
mod prepare;
mod short_step;

use std::ops::Range;

use kuzure_core::executor::{DisjointSlice, ParallelScope};
use kuzure_core::lanes::MAX_WIDTH;

use super::set::{SolverContext, SolverSet};
use crate::dynamics::body::SpatialVec;
use crate::dynamics::contact::COLOURS;
use crate::dynamics::island::IslandContact;
use crate::tuning::{COLD_PASSES, MAX_COMPACTED_CONTACTS};
use batch::ContactBatch;
use bodies::SolverBodies;
use passes::{Pass, Springs};

/// Batches in a colour from which it pays to share them among threads.
const MIN_PARALLEL_BATCHES: usize = 6;

#[derive(Debug, Default)]
pub(super) struct SoftSolver {
    batches: Vec<ContactBatch>,
    /// Ranges of batches that run one after another, and whether threads may share each.
    stages: Vec<(Range<usize>, bool)>,
    /// The contacts that have no colour.
    overflow: Vec<IslandContact>,
    energy_clamp: energy_clamp::EnergyClamp,
    compacted: CompactedColouring,
    joints: joints::JointSolver,
    limbs: limbs::Limbs,
    moving_arms: moving_arms::MovingArms,
    short_step: short_step::ShortStep,
    /// Each velocity as it was before the contacts of this substep acted.
    free_velocity: Vec<SpatialVec>,
    /// For `check_colouring`: the last stage that used each slot.
    last_stage: Vec<usize>,
}

/// Contacts recoloured with the earliest colours that keep each body's own contacts in order, which
/// changes no result.
#[derive(Debug, Default)]
struct CompactedColouring {
    contacts: Vec<IslandContact>,
    /// For each slot, the first colour that comes after its contacts so far.
    free: Vec<u8>,
}

impl CompactedColouring {
    fn of(&mut self, set: &SolverSet) -> &[IslandContact] {
        self.contacts.clone_from(&set.contacts);
        self.contacts.sort_unstable_by_key(|entry| entry.colour);
        self.free.clear();
        self.free.resize(set.bodies.len(), 0);
        for entry in self.contacts.iter_mut().filter(|entry| usize::from(entry.colour) < COLOURS) {
            let [a, b] = entry.slots.map(|slot| slot as usize);
            entry.colour = self.free[a].max(self.free[b]);
            (self.free[a], self.free[b], self.free[0]) = (entry.colour + 1, entry.colour + 1, 0);
        }
        &self.contacts
    }
}

impl SoftSolver {
    pub fn solve(
        &mut self,
        set: &mut SolverSet,
        substeps: u32,
        is_cold: bool,
        context: SolverContext<'_>,
        scope: &ParallelScope<'_>,
    ) {
        let mut compacted = std::mem::take(&mut self.compacted);
        let is_small = set.contacts.len() <= MAX_COMPACTED_CONTACTS;
        let contacts = if is_small { compacted.of(set) } else { &set.contacts };
        self.pack(contacts, context, scope.wants_tasks());
        self.compacted = compacted;
        if cfg!(debug_assertions) {
            self.check_colouring(set);
        }
        self.energy_clamp.select_islands(set, substeps, context);
        self.short_step.keep_forces(set, context);
        self.limbs.resist_rolling(set, context);
        let h = context.step.dt / substeps as f32;
        self.free_velocity.clone_from(&set.velocity);

        let [velocity, delta, free_velocity] =
            [&mut set.velocity, &mut set.delta, &mut self.free_velocity]
                .map(|column| DisjointSlice::new(column));
        let bodies = SolverBodies {
            velocity,
            free_velocity,
            delta,
            inv_mass: &set.inv_mass,
            first_dynamic: set.first_dynamic,
            h,
            springs: Springs::new(context.step),
            context,
        };
        let (count, acceleration) = (set.bodies.len(), &set.acceleration[..]);
        let used = self.stages.last().map_or(0, |stage| stage.0.end);
        let (joints, batches) = (&mut self.joints, &mut self.batches[..used]);
        let run = |all: &mut [ContactBatch], pass: Pass| {
            for (range, is_parallel) in &self.stages {
                let (batches, serial) = (&mut all[range.clone()], ParallelScope::serial());
                let scope = if *is_parallel { scope } else { &serial };
                scope.for_chunks(batches, 1, |_, batches| bodies.run(pass, batches));
            }
        };

        for substep in 0..substeps {
            scope.for_ranges(count, MAX_WIDTH, |_, slots| {
                bodies.integrate_velocities(slots, acceleration)
            });
            if substep == 0 {
                run(batches, Pass::Prepare);
                joints.prepare(&set.bodies, &set.joints, &bodies, scope);
                self.moving_arms.prepare(&set.bodies, &set.joints, batches, &bodies);
                for _ in 0..if is_cold { COLD_PASSES } else { 0 } {
                    joints.relax(false, &bodies, scope);
                    run(batches, Pass::Relax);
                }
            }
            self.moving_arms.advance(batches, if substep == 0 { 0.5 * h } else { h });
            joints.solve_biased(substep == 0, &bodies, scope);
            run(batches, Pass::Biased);
            scope.for_ranges(count, MAX_WIDTH, |_, slots| bodies.integrate_positions(slots));
            joints.relax(true, &bodies, scope);
            let is_last = substep + 1 == substeps;
            run(batches, if is_last { Pass::RelaxAndStore } else { Pass::Relax });
            if let Some(fractions) = self.energy_clamp.apply(&bodies) {
                batches.iter_mut().for_each(|batch| batch.scale(fractions));
                joints.scale(fractions);
                if is_last {
                    run(batches, Pass::Store);
                }
            }
            if set.mean_forces.len() > 1 {
                let per_step = 1.0 / context.step.dt;
                batches
                    .iter()
                    .for_each(|batch| batch.add_impulses_by_slot(&mut set.mean_forces, per_step));
            }
            if context.extra_impulses.is_some() {
                run(batches, Pass::Accumulate(if is_last { 1.0 - substeps as f32 } else { 1.0 }));
            }
        }
        joints.store(&bodies, scope);
        self.short_step.blend_forces(set, context);
    }

    /// Asserts that no two lanes of a batch, and no two batches of a parallel stage, share a dynamic body.
    fn check_colouring(&mut self, set: &SolverSet) {
        self.last_stage.clear();
        self.last_stage.resize(set.bodies.len(), usize::MAX);
        for (range, is_parallel) in &self.stages {
            for index in range.clone().filter(|&index| !self.batches[index].is_serial) {
                let (batch, stage) =
                    (&self.batches[index], if *is_parallel { range.start } else { index });
                for &slot in
                    batch.slots.iter().flatten().filter(|&&slot| slot as usize >= set.first_dynamic)
                {
                    let last = std::mem::replace(&mut self.last_stage[slot as usize], stage);
                    assert_ne!(last, stage, "two contacts of one colour share a dynamic body");
                }
            }
        }
    }

    /// Packs the contacts into batches, colour by colour.
    fn pack(&mut self, contacts: &[IslandContact], context: SolverContext<'_>, has_helpers: bool) {
        let mut counts = [0_usize; COLOURS + 1];
        for entry in contacts {
            counts[usize::from(entry.colour)] += 1;
        }
        self.stages.clear();
        let (mut cursors, mut end) = ([0; COLOURS + 1], 0);
        for (colour, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            let batches = end..end + count.div_ceil(MAX_WIDTH);
            (cursors[colour], end) = (batches.start * MAX_WIDTH, batches.end);
            self.batches.resize_with(self.batches.len().max(end), ContactBatch::default);
            for (batch, done) in
                self.batches[batches.clone()].iter_mut().zip((0..).step_by(MAX_WIDTH))
            {
                batch.clear((count - done).min(MAX_WIDTH), colour == COLOURS);
            }
            let is_parallel =
                has_helpers && colour < COLOURS && batches.len() >= MIN_PARALLEL_BATCHES;
            match self.stages.last_mut() {
                Some((last, false)) if !is_parallel => last.end = end,
                _ => self.stages.push((batches, is_parallel)),
            }
        }

        let mut assign_lane = |entry: &IslandContact| {
            let cursor = &mut cursors[usize::from(entry.colour)];
            self.batches[*cursor / MAX_WIDTH].set_lane(*cursor % MAX_WIDTH, entry);
            *cursor += 1;
        };
        self.overflow.clear();
        for entry in contacts {
            if usize::from(entry.colour) < COLOURS {
                assign_lane(entry)
            } else {
                self.overflow.push(*entry)
            }
        }
        self.overflow.sort_unstable_by_key(|entry| context.edges[entry.contact as usize].key());
        self.overflow.iter().for_each(assign_lane);
    }
}
