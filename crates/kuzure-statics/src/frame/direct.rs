//! A factor of a frame's stiffness that follows its edits.
//!
//! A voxel that is removed or comes loose stays in the factor as a weightless leaf on one of its
//! bonds, its tether. That changes no force, keeps the matrix definite and saves one update.

use std::collections::VecDeque;

use kuzure_core::executor::ParallelScope;
use kuzure_voxel::Cell;
use rustc_hash::FxHashMap;

use super::step::{self, beyond};
use super::{Frame, Node, dissect};
use crate::solve::block::{self, Block, PRODUCT, Six};
use crate::solve::cholesky::{Cholesky, Indefinite};
use crate::solve::spring::{GROUND, lever};

const NONE: u32 = u32::MAX;

/// The kind of bond along each step.
type Bonds = [u32; 27];

/// A node of the factor.
#[derive(Clone, Copy, Debug)]
struct Member {
    /// The voxel that it stands for, or none if it only hangs on its tether.
    node: Option<Node>,
    tether: u32,
    bonds: Bonds,
}

/// A change in the stiffness between two members, or between one and the ground.
#[derive(Clone, Copy, Debug)]
struct Update {
    ends: [u32; 2],
    arm: [f64; 3],
    change: Block,
}

/// The factor cannot follow, or a new one would be cheaper.
pub(super) struct Outdated;

impl From<Indefinite> for Outdated {
    fn from(_: Indefinite) -> Self {
        Self
    }
}

#[derive(Clone, Debug)]
pub(super) struct Direct {
    factor: Cholesky,
    members: Vec<Member>,
    member_at: FxHashMap<Cell, u32>,
    pending: VecDeque<Update>,
    /// The work of making it, and of one solve when it was new.
    fresh_work: [u64; 2],
    /// The work lost since then to growth that a new order would have avoided.
    waste: u64,
    /// Whether updates have added their rounding to it.
    pub worn: bool,
}

/// A bond that is added (1) or taken away (-1), by the cell and the kind of its canonical end.
type Change = (Cell, u32, i32);

impl Direct {
    /// The work for each voxel of ordering and assembly.
    pub const SETUP_WORK: u64 = 80 * PRODUCT;

    /// The matrix of the held voxels, ready to be factored, unless that would pass `max_work`.
    pub fn new(frame: &Frame, max_work: u64) -> Option<Self> {
        let held = frame.held_in_order(&ParallelScope::serial());
        let mut member_of = vec![NONE; frame.slots()];
        (0..).zip(&held).for_each(|(member, node)| member_of[node.index()] = member);
        let pairs = (0..).zip(&held).flat_map(|(member, &node)| {
            let others =
                frame.links_of(node).iter().filter_map(|l| member_of.get(l.other as usize));
            others.filter(move |&&other| other < member).map(move |&other| (member, other))
        });
        let mut factor = Cholesky::in_stages(&dissect::stages(frame, &held), pairs, max_work)?;
        for (member, &node) in (0..).zip(&held) {
            for link in frame.links_of(node) {
                let other = member_of.get(link.other as usize).copied().unwrap_or(GROUND);
                frame.kinds[link.kind].spring.add_to(&mut factor, member, other);
            }
        }
        let member =
            |&node| Member { node: Some(node), tether: NONE, bonds: bonds(frame, Some(node)) };
        let making = factor.factor_work() + Self::SETUP_WORK * held.len() as u64;
        Some(Self {
            fresh_work: [making, factor.solve_work()],
            factor,
            members: held.iter().map(member).collect(),
            member_at: held.iter().map(|&node| frame.cell(node)).zip(0..).collect(),
            pending: VecDeque::new(),
            waste: 0,
            worn: false,
        })
    }

    /// Whether the factor is that of the frame as it was last told.
    pub fn is_ready(&self) -> bool {
        self.factor.is_factored() && self.pending.is_empty()
    }

    /// Does some factoring or one update, and returns the work.
    pub fn advance(&mut self, frame: &Frame, budget: u64) -> Result<u64, Indefinite> {
        let Some(Update { ends: [own, other], arm, change }) = self.pending.pop_front() else {
            return self.factor.factor(frame.path, budget);
        };
        let w = [(own, block::negated(&lever(arm))), (other, lever(arm.map(|part| -part)))];
        self.worn = true;
        self.factor.update(frame.path, &w[..if other == GROUND { 1 } else { 2 }], &change)
    }

    /// Plans the updates that bring the bonds of some distinct cells up to date.
    pub fn follow(&mut self, frame: &Frame, cells: &[Cell]) -> Result<(), Outdated> {
        let (mut changes, mut born, mut dying) = (Vec::new(), Vec::new(), Vec::new());
        for &cell in cells {
            let node = frame.node_at(cell).filter(|&node| frame.is_held(node));
            let now = Member { node, tether: NONE, bonds: bonds(frame, node) };
            let mut before = [NONE; 27];
            match self.member_at.get(&cell).map(|&at| &mut self.members[at as usize]) {
                None if node.is_none() => continue,
                None => born.push((cell, now)),
                Some(member) if member.node.is_none() && node.is_none() => continue,
                Some(member) => {
                    if member.tether != NONE {
                        changes.push(change(frame, cell, member.tether, -1));
                    }
                    before = std::mem::replace(member, now).bonds;
                    if node.is_none() {
                        dying.push((cell, Member { bonds: before, ..now }));
                    }
                }
            }
            for (old, new) in before.into_iter().zip(now.bonds).filter(|(old, new)| old != new) {
                let counts = |&(kind, _): &(u32, i32)| kind != NONE && frame.kinds[kind].canonical;
                changes.extend(
                    [(old, -1), (new, 1)].into_iter().filter(counts).map(|(k, n)| (cell, k, n)),
                );
            }
        }
        while let Some((cell, member, kind, parent)) = self.next_to_hang(frame, &mut born) {
            let tether = &frame.kinds[kind];
            let carry = lever(tether.spring.arm.map(|part| -2.0 * part));
            let parent = (parent != GROUND).then_some((parent, &carry));
            self.member_at.insert(cell, self.factor.push_leaf(&tether.own_block, parent)?);
            self.members.push(member);
            changes.push(change(frame, cell, kind, -1));
        }
        while let Some((cell, _, kind, _)) = self.next_to_hang(frame, &mut dying) {
            self.members[self.member_at[&cell] as usize].tether = kind;
            changes.push(change(frame, cell, kind, 1));
        }
        if born.is_empty() && dying.is_empty() { self.plan(frame, changes) } else { Err(Outdated) }
    }

    /// Takes from a list a voxel with a bond to something firm: its kind, and the member there.
    fn next_to_hang(
        &self,
        frame: &Frame,
        list: &mut Vec<(Cell, Member)>,
    ) -> Option<(Cell, Member, u32, u32)> {
        let firm = |cell, kind| match self.other_end(frame, cell, kind)? {
            GROUND => Some((kind, GROUND)),
            at => {
                let member = &self.members[at as usize];
                (member.node.is_some() || member.tether != NONE).then_some((kind, at))
            }
        };
        let (at, (kind, parent)) = list.iter().enumerate().find_map(|(at, (cell, member))| {
            let kinds = member.bonds.into_iter().filter(|&kind| kind != NONE);
            // A crack that is nearly a hinge would make a poor tether.
            let found = kinds.filter_map(|kind| firm(*cell, kind));
            Some((at, found.min_by_key(|&(kind, _)| !frame.kinds[kind].intact)?))
        })?;
        let (cell, member) = list.swap_remove(at);
        Some((cell, member, kind, parent))
    }

    fn other_end(&self, frame: &Frame, cell: Cell, kind: u32) -> Option<u32> {
        let kind = &frame.kinds[kind];
        if kind.grounded {
            Some(GROUND)
        } else {
            self.member_at.get(&beyond(cell, kind.step)).copied()
        }
    }

    /// Nets the changes of each bond. What stiffens goes first, so that nothing is ever loose.
    fn plan(&mut self, frame: &Frame, mut changes: Vec<Change>) -> Result<(), Outdated> {
        let bond =
            |&(cell, kind, _): &Change| (cell, frame.kinds[kind].step, frame.kinds[kind].grounded);
        changes.sort_unstable_by_key(|change| (bond(change), change.1, change.2));
        let (mut updates, mut work) = (Vec::new(), 0);
        for same in changes.chunk_by(|a, b| bond(a) == bond(b)) {
            let mut sum = block::ZERO;
            for &(_, kind, count) in same {
                block::add_scaled(&mut sum, &frame.kinds[kind].spring.stiffness, count.into());
            }
            if sum != block::ZERO {
                let (cell, kind, _) = same[0];
                let ends =
                    [self.member_at[&cell], self.other_end(frame, cell, kind).ok_or(Outdated)?];
                work += self.factor.update_work(ends[0]);
                let net: i32 = same.iter().map(|change| change.2).sum();
                updates
                    .push((-net, Update { ends, arm: frame.kinds[kind].spring.arm, change: sum }));
            }
        }
        let [making, solving] = self.fresh_work;
        let excess = self.factor.solve_work().saturating_sub(solving);
        self.waste += (work + self.factor.solve_work()) * excess / (excess + solving).max(1);
        if work + self.waste > making {
            return Err(Outdated);
        }
        updates.sort_by_key(|update| update.0);
        self.pending.extend(updates.into_iter().map(|update| update.1));
        Ok(())
    }

    /// The residual of every member.
    pub fn residuals(&self, frame: &Frame) -> Vec<Six> {
        let mut all = vec![[0.0; 6]; self.members.len()];
        for (value, member) in all.iter_mut().zip(&self.members) {
            if let Some(node) = member.node {
                *value = frame.residual(node);
            }
        }
        all
    }

    /// The residuals in some cells, and zero elsewhere.
    pub fn residuals_at(&self, frame: &Frame, cells: &[Cell]) -> Vec<Six> {
        let mut all = vec![[0.0; 6]; self.members.len()];
        for &at in cells.iter().filter_map(|cell| self.member_at.get(cell)) {
            if let Some(node) = self.members[at as usize].node {
                all[at as usize] = frame.residual(node);
            }
        }
        all
    }

    /// Moves the voxels by what would cancel these residuals, and returns the work.
    pub fn correct(&self, frame: &mut Frame, mut residuals: Vec<Six>) -> u64 {
        self.factor.solve(frame.path, &mut residuals);
        for (member, step) in self.members.iter().zip(&residuals) {
            if let Some(node) = member.node {
                frame.motion[node.index()] = block::plus(frame.motion[node.index()], step);
            }
        }
        self.factor.solve_work()
    }
}

fn bonds(frame: &Frame, node: Option<Node>) -> Bonds {
    let mut bonds = [NONE; 27];
    for link in node.map_or(&[][..], |node| frame.links_of(node)) {
        bonds[step::number(frame.kinds[link.kind].step)] = link.kind;
    }
    bonds
}

fn change(frame: &Frame, cell: Cell, kind: u32, count: i32) -> Change {
    match &frame.kinds[kind] {
        own if own.canonical => (cell, kind, count),
        own => (beyond(cell, own.step), kind ^ 1, count),
    }
}
