//! The `soft` solver: substeps, in each of which contacts act as stiff, heavily damped springs.
//!
//! The scheme is Erin Catto's "soft step": a pass with springs moves the bodies, and a rigid pass
//! then takes back the speed that the springs gave. Each manifold is solved in its own frame.

#![allow(unsafe_code)]

mod block;
mod guard;
mod joints;
mod passes;
mod prepare;

use std::ops::Range;

use kuzure_core::executor::{DisjointSlice, ParallelScope};
use kuzure_core::lanes::{MAX_WIDTH, SimdLevel};
use kuzure_core::with_lanes;

use super::sheet::{Shared, Sheet};
use crate::body::Twist;
use crate::contact::COLOURS;
use crate::islands::Tie;
use crate::tuning::{COLD_PASSES, REPACKED_UP_TO};
use block::Block;
use passes::{Pass, Rows};

/// Blocks in a colour from which it pays to share them among threads.
const SHARED_FROM: usize = 6;

#[derive(Debug, Default)]
pub(super) struct Soft {
    blocks: Vec<Block>,
    /// Ranges of blocks that run one after another, and whether threads may share each.
    stages: Vec<(Range<usize>, bool)>,
    /// The contacts that have no colour.
    overflow: Vec<Tie>,
    guard: guard::Guard,
    hastened: Hastened,
    joints: joints::Joints,
    /// Each velocity as it was before the contacts of this substep acted.
    unchecked: Vec<Twist>,
}

/// Contacts with the earliest colours that keep the order of each body's own, and so every result.
#[derive(Debug, Default)]
struct Hastened {
    ties: Vec<Tie>,
    /// For each slot, the first colour that comes after its contacts so far.
    free: Vec<u8>,
}

impl Hastened {
    fn of(&mut self, sheet: &Sheet) -> &[Tie] {
        self.ties.clone_from(&sheet.ties);
        self.ties.sort_unstable_by_key(|tie| tie.colour);
        self.free.clear();
        self.free.resize(sheet.bodies.len(), 0);
        for tie in self.ties.iter_mut().filter(|tie| usize::from(tie.colour) < COLOURS) {
            let [a, b] = tie.slots.map(|slot| slot as usize);
            tie.colour = self.free[a].max(self.free[b]);
            (self.free[a], self.free[b], self.free[0]) = (tie.colour + 1, tie.colour + 1, 0);
        }
        &self.ties
    }
}

impl Soft {
    pub fn solve(
        &mut self,
        sheet: &mut Sheet,
        (substeps, is_cold): (u32, bool),
        shared: Shared<'_>,
        scope: &ParallelScope<'_>,
    ) {
        let mut hastened = std::mem::take(&mut self.hastened);
        let is_small = sheet.ties.len() <= REPACKED_UP_TO;
        let ties = if is_small { hastened.of(sheet) } else { &sheet.ties };
        self.pack(ties, shared, scope.workers() > 1);
        self.hastened = hastened;
        self.guard.watch(sheet, substeps, shared);
        let (h, path) = (shared.step.dt / substeps as f32, shared.step.path);
        self.unchecked.clone_from(&sheet.velocity);
        // SAFETY: within a stage, no two blocks share a dynamic body, and only those are written.
        // The other stages give each slot to one range.
        let [velocity, drift, unchecked] =
            [&mut sheet.velocity, &mut sheet.drift, &mut self.unchecked]
                .map(|column| unsafe { DisjointSlice::new(column) });
        let rows =
            Rows { velocity, drift, mobility: &sheet.mobility, fixed: sheet.fixed, h, shared };
        let (count, acceleration) = (sheet.bodies.len(), &sheet.acceleration[..]);
        let (joints, blocks) = (&mut self.joints, &mut self.blocks[..]);
        let run = |all: &mut [Block], pass: Pass| {
            for (range, is_shared) in &self.stages {
                let (blocks, solo) = (&mut all[range.clone()], ParallelScope::serial());
                let scope = if *is_shared { scope } else { &solo };
                scope.for_chunks(blocks, 1, |_, blocks| rows.run(pass, blocks));
            }
        };

        for substep in 0..substeps {
            scope.for_ranges(count, MAX_WIDTH, |_, slots| {
                kick(path, slots, [velocity, unchecked], acceleration, h)
            });
            if substep == 0 {
                run(blocks, Pass::Prepare);
                joints.prepare(&sheet.joints, &rows);
                for _ in 0..if is_cold { COLD_PASSES } else { 0 } {
                    joints.relax(&rows);
                    run(blocks, Pass::Relax);
                }
            }
            joints.push(&rows);
            run(blocks, Pass::Push);
            scope.for_ranges(count, MAX_WIDTH, |_, slots| {
                advance(path, slots, [velocity, drift], h)
            });
            joints.follow(&rows);
            joints.relax(&rows);
            let is_last = substep + 1 == substeps;
            run(blocks, if is_last { Pass::RelaxAndStore } else { Pass::Relax });
            if let Some(shares) = self.guard.restrain(&rows, unchecked) {
                let used = self.stages.last().map_or(0, |stage| stage.0.end);
                blocks[..used].iter_mut().for_each(|block| block.scale(shares));
                joints.scale(shares);
                if is_last {
                    run(blocks, Pass::Store);
                }
            }
            joints.tally(&rows);
            if shared.surplus.is_some() {
                run(blocks, Pass::Tally(if is_last { 1.0 - substeps as f32 } else { 1.0 }));
            }
        }
        joints.store(&rows);
    }

    /// Deals the contacts into blocks, colour by colour.
    fn pack(&mut self, ties: &[Tie], shared: Shared<'_>, has_helpers: bool) {
        let mut counts = [0_usize; COLOURS + 1];
        for tie in ties {
            counts[usize::from(tie.colour)] += 1;
        }
        self.stages.clear();
        let (mut cursors, mut end) = ([0; COLOURS + 1], 0);
        for (colour, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
            let blocks = end..end + count.div_ceil(MAX_WIDTH);
            (cursors[colour], end) = (blocks.start * MAX_WIDTH, blocks.end);
            self.blocks.resize_with(self.blocks.len().max(end), Block::default);
            for (block, done) in
                self.blocks[blocks.clone()].iter_mut().zip((0..).step_by(MAX_WIDTH))
            {
                block.clear((count - done).min(MAX_WIDTH), colour == COLOURS);
            }
            let is_shared = has_helpers && colour < COLOURS && blocks.len() >= SHARED_FROM;
            match self.stages.last_mut() {
                Some((last, false)) if !is_shared => last.end = end,
                _ => self.stages.push((blocks, is_shared)),
            }
        }

        let mut seat = |tie: &Tie| {
            let cursor = &mut cursors[usize::from(tie.colour)];
            self.blocks[*cursor / MAX_WIDTH].seat(*cursor % MAX_WIDTH, tie);
            *cursor += 1;
        };
        self.overflow.clear();
        for tie in ties {
            if usize::from(tie.colour) < COLOURS { seat(tie) } else { self.overflow.push(*tie) }
        }
        self.overflow.sort_unstable_by_key(|tie| shared.edges[tie.contact as usize].colliders);
        self.overflow.iter().for_each(seat);
    }
}

/// Applies gravity, and the last substep's contact impulses again as a warm start. Their sum on a
/// body is just what its velocity gained from them, so no pass over the contacts is needed.
fn kick(
    path: SimdLevel,
    slots: Range<usize>,
    [velocity, unchecked]: [DisjointSlice<'_, Twist>; 2],
    acceleration: &[Twist],
    h: f32,
) {
    with_lanes!(path, _lanes => {
        for slot in slots {
            let now = velocity.read(slot, |row| *row);
            let free = now + acceleration[slot] * h;
            let before = unchecked.update(slot, |row| std::mem::replace(row, free));
            velocity.update(slot, |row| *row = free + (now - before));
        }
    });
}

fn advance(
    path: SimdLevel,
    slots: Range<usize>,
    [velocity, drift]: [DisjointSlice<'_, Twist>; 2],
    h: f32,
) {
    with_lanes!(path, _lanes => {
        for slot in slots {
            drift.update(slot, |row| *row = *row + velocity.read(slot, |row| *row) * h);
        }
    });
}
