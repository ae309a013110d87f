//! Joints within the substeps of `soft`. Like contacts, they are springs in one pass and rigid in the
//! next. Unlike contacts, they are set up afresh in each substep, since they turn as they pull.
//!
//! The locks of joints that form trees are solved exactly, and are never springs. All other rows are
//! solved as if one by one, so that a pull runs the whole length of a rope in a pass. A joint's *level* is above that of every earlier joint of its bodies, and lanes take one level.

mod block;
mod rows;
mod tree;

use kuzure_core::lanes::{LaneSlice, Lanes, MAX_WIDTH, Scalar, SimdLevel};
use kuzure_core::math::Real;
use kuzure_core::with_lanes;

use super::passes::{Rows, Spring};
use crate::body::Twist;
use crate::islands::Tie;
use crate::joint::LOOSE;
use crate::tuning::{JOINT_DAMPING, JOINT_PHASE, TREE_RECOVERY};
use block::{Block, Pattern, Role, Row};
use rows::{dot, get};
use tree::Tree;

const SPRING: Spring = Spring::new(JOINT_PHASE, JOINT_DAMPING);

/// Joints in a block from which lanes are faster than taking them one by one.
const WIDE_FROM: usize = 3;

#[derive(Debug, Default)]
pub(super) struct Joints {
    blocks: Vec<Block>,
    used: usize,
    rows: Vec<Row>,
    locks: Vec<Row>,
    tree: Tree,
    has_trees: bool,
    /// For each slot, the level above its joints so far.
    levels: Vec<u32>,
    order: Vec<(u32, (Pattern, u8), u32)>,
}

/// Runs a kernel on each of some blocks, with its rows.
macro_rules! each {
    ($blocks:expr, $rows:expr, $bodies:ident, $kernel:ident $(, $argument:expr)*) => {
        for block in $blocks {
            let rows = &mut $rows[block.rows.clone()];
            with_lanes!(block.path($bodies), lanes => for at in LaneSlice::each(lanes, block.count) {
                block.$kernel(at, rows, $bodies $(, $argument)*);
            });
        }
    };
}

/// The same for the blocks of trees, with their locks too.
macro_rules! each_of_tree {
    ($blocks:expr, $this:ident, $bodies:ident, $tree:ident, $kernel:ident $(, $argument:expr)*) => {
        for (block, child) in $blocks.filter_map(|block| Some((block, block.child?))) {
            let (rows, locks) =
                (&mut $this.rows[block.rows.clone()], &mut $this.locks[block.locks.clone()]);
            with_lanes!(block.path($bodies), lanes => for at in LaneSlice::each(lanes, block.count) {
                block.$kernel(at, (rows, locks), ($bodies, $tree, child) $(, $argument)*);
            });
        }
    };
}

impl Joints {
    /// Starts from the forces of the last step.
    pub fn prepare(&mut self, ties: &[Tie], bodies: &Rows<'_>) {
        (self.used, self.has_trees) = (0, ties.iter().any(|tie| tie.colour != LOOSE));
        if !ties.is_empty() {
            self.rank(ties, bodies);
            self.pack(ties, bodies);
            self.make_rows(bodies, true);
            self.settle_debts(bodies);
        }
    }

    fn rank(&mut self, ties: &[Tie], bodies: &Rows<'_>) {
        self.levels.clear();
        self.levels.resize(bodies.mobility.len(), 0);
        self.order.clear();
        for (tie, index) in ties.iter().zip(0..) {
            let [a, b] = tie.slots.map(|slot| slot as usize);
            let level = self.levels[a].max(self.levels[b]);
            (self.levels[a], self.levels[b], self.levels[0]) = (level + 1, level + 1, 0);
            let pattern =
                bodies.shared.links.read(tie.contact as usize, |it| Pattern::of(&it.joint));
            self.order.push((level, (pattern, tie.colour), index));
        }
        self.order.sort_unstable();
    }

    fn pack(&mut self, ties: &[Tie], bodies: &Rows<'_>) {
        let alike = self.order.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
        let (mut end, mut locks) = (0, 0);
        for members in alike.flat_map(|run| run.chunks(MAX_WIDTH)) {
            self.used += 1;
            self.blocks.resize_with(self.blocks.len().max(self.used), Block::default);
            let (block, start) = (&mut self.blocks[self.used - 1], end);
            let (pattern, colour) = members[0].1;
            for role in pattern.roles() {
                self.rows.resize_with(self.rows.len().max(end + 1), Row::new);
                (self.rows[end].role, end) = (role, end + 1);
            }
            block.child = (colour != LOOSE).then_some(colour.into());
            let own = pattern.roles().filter(|role| colour != LOOSE && role.extra().is_none());
            block.locks = locks..locks + own.count();
            locks = block.locks.end;
            self.locks.resize_with(self.locks.len().max(locks), Row::new);
            (block.count, block.rows, block.slots) =
                (members.len(), start..end, Default::default());
            for (at, &(.., index)) in LaneSlice::each(Scalar, members.len()).zip(members) {
                let tie = &ties[index as usize];
                bodies
                    .shared
                    .links
                    .read(tie.contact as usize, |it| block.seat(at, (tie, it), bodies));
            }
        }
    }

    /// Makes the rows for where the bodies are now, with the impulses that the old ones had.
    pub fn follow(&mut self, bodies: &Rows<'_>) {
        self.make_rows(bodies, false);
    }

    fn make_rows(&mut self, bodies: &Rows<'_>, is_first: bool) {
        each!(&mut self.blocks[..self.used], self.rows, bodies, make_rows, is_first);
        if self.has_trees {
            let tree = self.tree.loosen(bodies);
            each_of_tree!(self.blocks[..self.used].iter(), self, bodies, tree, factor);
        }
    }

    fn solve_trees(&mut self, bodies: &Rows<'_>, rate: f32) {
        if self.has_trees {
            let (blocks, tree) = (&self.blocks[..self.used], self.tree.start(bodies));
            each_of_tree!(blocks.iter(), self, bodies, tree, climb, rate);
            let tree = self.tree.start(bodies);
            each_of_tree!(blocks.iter().rev(), self, bodies, tree, descend);
        }
    }

    /// The warm start repeats each body's last impulses. This turns them to where the rows point now.
    fn settle_debts(&mut self, bodies: &Rows<'_>) {
        each!(&mut self.blocks[..self.used], self.rows, bodies, settle);
    }

    /// The pass with springs. It runs the other way from the rigid one, so a pull goes along a chain in both.
    pub fn push(&mut self, bodies: &Rows<'_>) {
        self.settle_debts(bodies);
        let blocks = self.blocks[..self.used].iter_mut().filter(|block| block.has_loose_rows());
        each!(blocks, self.rows, bodies, solve, true);
        self.solve_trees(bodies, TREE_RECOVERY / bodies.h);
    }

    pub fn relax(&mut self, bodies: &Rows<'_>) {
        let blocks = self.blocks[..self.used].iter_mut().filter(|block| block.has_loose_rows());
        each!(blocks.rev(), self.rows, bodies, solve, false);
        self.solve_trees(bodies, 0.0);
    }

    /// Keeps a share of each joint's impulses, which its bodies' slots give.
    pub fn scale(&mut self, shares: &[f32]) {
        for block in &mut self.blocks[..self.used] {
            for at in LaneSlice::each(Scalar, block.count) {
                let share = super::block::share(&block.slots, at, shares);
                let rows = &mut self.rows[block.rows.clone()];
                rows.iter_mut().for_each(|row| row.impulse.0[at.item(0)] *= share);
                for owed in &mut block.owed {
                    let kept = at.get(owed) * share;
                    at.set(owed, kept);
                }
            }
        }
    }

    /// Ends a substep.
    pub fn tally(&mut self, bodies: &Rows<'_>) {
        each!(&mut self.blocks[..self.used], self.rows, bodies, tally);
    }

    pub fn store(&self, bodies: &Rows<'_>) {
        self.blocks[..self.used].iter().for_each(|block| block.store(bodies));
    }
}

impl Block {
    fn path(&self, bodies: &Rows<'_>) -> SimdLevel {
        if self.count < WIDE_FROM { SimdLevel::Scalar } else { bodies.shared.step.path }
    }

    fn has_loose_rows(&self) -> bool {
        self.rows.len() > self.locks.len()
    }

    #[inline(always)]
    fn tally<L: Lanes>(&mut self, at: LaneSlice<L>, rows: &[Row], _: &Rows<'_>) {
        let sum = at.get(&self.mean) + self.read(at, rows);
        at.set(&mut self.mean, sum);
    }

    #[inline(always)]
    fn settle<L: Lanes>(&mut self, at: LaneSlice<L>, _: &[Row], bodies: &Rows<'_>) {
        let ([a, b], owed) = (Rows::gather(at, &self.slots, bodies.velocity), get(at, &self.owed));
        bodies.scatter(at, &self.slots, [a + owed[0], b + owed[1]]);
        for side in 0..2 {
            at.set(&mut self.owed[side], rows::nothing(at));
        }
    }

    #[inline(always)]
    fn solve<L: Lanes>(
        &mut self,
        at: LaneSlice<L>,
        rows: &mut [Row],
        bodies: &Rows<'_>,
        has_springs: bool,
    ) {
        let mut velocities: [Twist<L::F>; 2] = Rows::gather(at, &self.slots, bodies.velocity);
        let (h, zero) = (bodies.h, at.lanes.splat(0.0));
        let (rate, kept) =
            if has_springs { (SPRING.recovery / h, 1.0 - SPRING.leak) } else { (0.0, 1.0) };
        for row in &mut rows[self.locks.len()..] {
            let speed = dot(get(at, &row.pushes), velocities);
            let (mass, error, old) = (at.get(&row.mass), at.get(&row.error), at.get(&row.impulse));
            let held = (old - (error.times(rate) + speed) * mass).times(kept);
            let impulse = match row.role {
                Role::Slide(_) | Role::Turn(_) | Role::Length => held,
                Role::Low | Role::High | Role::Cone => {
                    let arriving = old - (error.times(1.0 / h) + speed) * mass;
                    L::F::select(error.simd_gt(zero), arriving, held).simd_max(zero)
                }
                Role::Motor => (old + (at.get(&self.motor[0]) - speed) * mass)
                    .clamp_abs(at.get(&self.motor[1]).times(h)),
                Role::Spring if has_springs => {
                    // Implicit, so that no stiffness is too high for the substep.
                    let stiffness = at.get(&self.spring[0]).times(h);
                    let drag = (at.get(&self.spring[1]) + stiffness).times(h);
                    let pull = -stiffness * error - drag * speed;
                    old + (pull - old) * mass * (mass + drag).inverse_or_zero()
                }
                Role::Spring => continue,
            };
            at.set(&mut row.impulse, impulse);
            for side in 0..2 {
                velocities[side] = velocities[side] + at.get(&row.moves[side]) * (impulse - old);
            }
        }
        bodies.scatter(at, &self.slots, velocities);
    }
}
