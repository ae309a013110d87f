//! The direct solver: a factorisation of a frame's stiffness matrix that is updated after edits.
//!
//! A voxel that is removed or loses its support stays in the matrix as an unloaded leaf, held by
//! one of its bonds: its tether. That changes no force, keeps the matrix positive definite and
//! saves one update.

use std::cmp::Ordering;
use std::collections::VecDeque;

use kuzure_core::executor::ParallelScope;
use kuzure_sparse::{CostLimit, EliminationOrder, Ldlt, Mat6, NotPositiveDefinite, Vec6};
use kuzure_voxel::Cell;
use rustc_hash::FxHashMap;

use super::offset::{self, beyond};
use super::{Frame, Node, dissection};
use crate::spring::{GROUND, force_transfer};
use crate::tuning;

const NONE: u32 = u32::MAX;

/// The kind of bond along each offset, or [`NONE`].
type KindsByOffset = [u32; 27];

/// A node of the factorisation.
#[derive(Clone, Copy, Debug)]
struct FactorNode {
    /// Its voxel, or `None` if it is an unloaded leaf.
    node: Option<Node>,
    /// The kind of the bond that holds an unloaded leaf, or [`NONE`].
    tether: u32,
    bonds: KindsByOffset,
}

/// A change in the stiffness between two nodes of the factorisation, or one and the ground.
#[derive(Clone, Copy, Debug)]
struct StiffnessUpdate {
    ends: [u32; 2],
    arm: [f64; 3],
    change: Mat6,
}

/// The factorisation cannot be updated, or a new one would be cheaper.
pub(super) struct NeedsRefactor;

impl From<NotPositiveDefinite> for NeedsRefactor {
    fn from(_: NotPositiveDefinite) -> Self {
        Self
    }
}

#[derive(Clone, Debug)]
pub(super) struct Direct {
    factor: Ldlt,
    factor_nodes: Vec<FactorNode>,
    index_of_cell: FxHashMap<Cell, u32>,
    pending: VecDeque<StiffnessUpdate>,
    /// The work of ordering, assembly and factoring.
    initial_factor_work: u64,
    /// The work of one solve before any update.
    initial_solve_work: u64,
    /// The work spent on fill from updates, which a new ordering would have avoided.
    fill_overhead: u64,
    /// Whether updates have added their rounding errors to the factors.
    pub is_updated: bool,
}

/// A bond that is added or removed, by the cell and the kind of its canonical end.
#[derive(Clone, Copy)]
struct Change {
    cell: Cell,
    kind: u32,
    /// 1 if it is added, and -1 if it is removed.
    count: i32,
}

/// A node that is to be held by one bond.
struct Leaf {
    cell: Cell,
    factor_node: FactorNode,
    kind: u32,
    /// The index at the bond's other end, or [`GROUND`].
    parent: u32,
}

impl Direct {
    /// Assembles the matrix of the supported voxels, unless factoring it would exceed `max_work`.
    pub fn new(frame: &Frame, max_work: u64) -> Option<Self> {
        let supported = frame.supported_in_order(&ParallelScope::serial());
        let mut index_of_node = vec![NONE; frame.index_bound()];
        (0..).zip(&supported).for_each(|(index, node)| index_of_node[node.index()] = index);
        let edges = (0..).zip(&supported).flat_map(|(index, &node)| {
            let others = frame
                .neighbours_of(node)
                .iter()
                .filter_map(|neighbour| index_of_node.get(neighbour.other as usize));
            others.filter(move |&&other| other < index).map(move |&other| [index, other])
        });
        let mut order = EliminationOrder::default();
        order.analyse_in_stages(
            &dissection::stages(frame, &supported),
            edges,
            CostLimit::Work(max_work),
        )?;
        let mut factor = Ldlt::new(&order);
        drop(order);
        for (index, &node) in (0..).zip(&supported) {
            for neighbour in frame.neighbours_of(node) {
                let other = index_of_node.get(neighbour.other as usize).copied().unwrap_or(GROUND);
                frame.kinds[neighbour.kind].spring.add_to(&mut factor, index, other);
            }
        }
        let factor_node =
            |&node| FactorNode { node: Some(node), tether: NONE, bonds: bonds(frame, Some(node)) };
        let factor_work = factor.factor_work() + tuning::DIRECT_SETUP_WORK * supported.len() as u64;
        Some(Self {
            initial_factor_work: factor_work,
            initial_solve_work: factor.solve_work(),
            factor,
            factor_nodes: supported.iter().map(factor_node).collect(),
            index_of_cell: supported.iter().map(|&node| frame.cell(node)).zip(0..).collect(),
            pending: VecDeque::new(),
            fill_overhead: 0,
            is_updated: false,
        })
    }

    /// Whether the factorisation is complete and no update is queued.
    pub fn is_ready(&self) -> bool {
        self.factor.is_factored() && self.pending.is_empty()
    }

    /// Does some factoring or one update, and returns the work.
    pub fn advance(&mut self, frame: &Frame, budget: u64) -> Result<u64, NotPositiveDefinite> {
        let Some(StiffnessUpdate { ends: [own, other], arm, change }) = self.pending.pop_front()
        else {
            return self.factor.factor(frame.simd_level, budget);
        };
        let w =
            [(own, -force_transfer(arm)), (other, force_transfer(arm.map(|component| -component)))];
        self.is_updated = true;
        self.factor.update(frame.simd_level, &w[..if other == GROUND { 1 } else { 2 }], &change)
    }

    /// Queues the updates for the changed bonds of some distinct cells.
    pub fn queue_updates(&mut self, frame: &Frame, cells: &[Cell]) -> Result<(), NeedsRefactor> {
        let (mut changes, mut added, mut removed) = (Vec::new(), Vec::new(), Vec::new());
        for &cell in cells {
            let node = frame.node_at(cell).filter(|&node| frame.is_supported(node));
            let current = FactorNode { node, tether: NONE, bonds: bonds(frame, node) };
            let mut before = [NONE; 27];
            match self.index_of_cell.get(&cell).map(|&index| &mut self.factor_nodes[index as usize])
            {
                None if node.is_none() => continue,
                None => added.push((cell, current)),
                Some(factor_node) if factor_node.node.is_none() && node.is_none() => continue,
                Some(factor_node) => {
                    if factor_node.tether != NONE {
                        changes.push(change(frame, cell, factor_node.tether, -1));
                    }
                    before = std::mem::replace(factor_node, current).bonds;
                    if node.is_none() {
                        removed.push((cell, FactorNode { bonds: before, ..current }));
                    }
                }
            }
            for (old, new) in before.into_iter().zip(current.bonds).filter(|(old, new)| old != new)
            {
                let is_listed =
                    |&(kind, _): &(u32, i32)| kind != NONE && frame.kinds[kind].is_canonical;
                let changed = [(old, -1), (new, 1)].into_iter().filter(is_listed);
                changes.extend(changed.map(|(kind, count)| Change { cell, kind, count }));
            }
        }
        while let Some(Leaf { cell, factor_node, kind, parent }) =
            self.take_next_leaf(frame, &mut added)
        {
            let tether = &frame.kinds[kind];
            let transfer = force_transfer(tether.spring.arm.map(|component| -2.0 * component));
            let parent = (parent != GROUND).then_some((parent, &transfer));
            self.index_of_cell.insert(cell, self.factor.push_leaf(&tether.diagonal_block, parent)?);
            self.factor_nodes.push(factor_node);
            changes.push(change(frame, cell, kind, -1));
        }
        while let Some(Leaf { cell, kind, .. }) = self.take_next_leaf(frame, &mut removed) {
            self.factor_nodes[self.index_of_cell[&cell] as usize].tether = kind;
            changes.push(change(frame, cell, kind, 1));
        }
        if added.is_empty() && removed.is_empty() {
            self.queue_net_changes(frame, changes)
        } else {
            Err(NeedsRefactor)
        }
    }

    /// Removes from `list` a voxel that has a bond to the ground or to a node that is already
    /// attached.
    fn take_next_leaf(&self, frame: &Frame, list: &mut Vec<(Cell, FactorNode)>) -> Option<Leaf> {
        let attachment = |cell, kind| match self.other_end(frame, cell, kind)? {
            GROUND => Some((kind, GROUND)),
            index => {
                let factor_node = &self.factor_nodes[index as usize];
                (factor_node.node.is_some() || factor_node.tether != NONE).then_some((kind, index))
            }
        };
        let (index, (kind, parent)) =
            list.iter().enumerate().find_map(|(index, (cell, factor_node))| {
                let kinds = factor_node.bonds.into_iter().filter(|&kind| kind != NONE);
                // A crack that is nearly a hinge would make a poor tether.
                let found = kinds.filter_map(|kind| attachment(*cell, kind));
                Some((index, found.min_by_key(|&(kind, _)| !frame.kinds[kind].is_intact)?))
            })?;
        let (cell, factor_node) = list.swap_remove(index);
        Some(Leaf { cell, factor_node, kind, parent })
    }

    fn other_end(&self, frame: &Frame, cell: Cell, kind: u32) -> Option<u32> {
        let kind = &frame.kinds[kind];
        if kind.is_grounded {
            Some(GROUND)
        } else {
            self.index_of_cell.get(&beyond(cell, kind.offset)).copied()
        }
    }

    /// Sums the changes of each bond. Stiffening goes first, so that the matrix stays positive
    /// definite.
    fn queue_net_changes(
        &mut self,
        frame: &Frame,
        mut changes: Vec<Change>,
    ) -> Result<(), NeedsRefactor> {
        let bond = |&Change { cell, kind, .. }: &Change| {
            (cell, frame.kinds[kind].offset, frame.kinds[kind].is_grounded)
        };
        changes.sort_unstable_by_key(|change| (bond(change), change.kind, change.count));
        let (mut updates, mut work) = (Vec::new(), 0);
        for same in changes.chunk_by(|a, b| bond(a) == bond(b)) {
            let mut sum = Mat6::ZERO;
            for &Change { kind, count, .. } in same {
                sum.add_scaled(&frame.kinds[kind].spring.stiffness, count.into());
            }
            if sum != Mat6::ZERO {
                let Change { cell, kind, .. } = same[0];
                let ends = [
                    self.index_of_cell[&cell],
                    self.other_end(frame, cell, kind).ok_or(NeedsRefactor)?,
                ];
                work += self.factor.update_work(ends[0]);
                let net: i32 = same.iter().map(|change| change.count).sum();
                updates.push((
                    net.cmp(&0),
                    StiffnessUpdate { ends, arm: frame.kinds[kind].spring.arm, change: sum },
                ));
            }
        }
        let (factor_work, solve_work) = (self.initial_factor_work, self.initial_solve_work);
        let excess = self.factor.solve_work().saturating_sub(solve_work);
        self.fill_overhead +=
            (work + self.factor.solve_work()) * excess / (excess + solve_work).max(1);
        if work + self.fill_overhead > factor_work {
            return Err(NeedsRefactor);
        }
        for net in [Ordering::Greater, Ordering::Equal, Ordering::Less] {
            self.pending
                .extend(updates.iter().filter(|update| update.0 == net).map(|update| update.1));
        }
        Ok(())
    }

    /// The residual of every node of the factorisation.
    pub fn residuals(&self, frame: &Frame) -> Vec<Vec6> {
        let mut residuals = vec![Vec6::ZERO; self.factor_nodes.len()];
        for (value, factor_node) in residuals.iter_mut().zip(&self.factor_nodes) {
            if let Some(node) = factor_node.node {
                *value = frame.residual(node);
            }
        }
        residuals
    }

    /// The residuals in some cells, and zero elsewhere.
    pub fn residuals_at(&self, frame: &Frame, cells: &[Cell]) -> Vec<Vec6> {
        let mut residuals = vec![Vec6::ZERO; self.factor_nodes.len()];
        for &index in cells.iter().filter_map(|cell| self.index_of_cell.get(cell)) {
            if let Some(node) = self.factor_nodes[index as usize].node {
                residuals[index as usize] = frame.residual(node);
            }
        }
        residuals
    }

    /// One step of iterative refinement from these residuals. Returns the work.
    pub fn correct(&self, frame: &mut Frame, mut residuals: Vec<Vec6>) -> u64 {
        self.factor.solve(frame.simd_level, &mut residuals, &mut Vec::new());
        for (factor_node, correction) in self.factor_nodes.iter().zip(&residuals) {
            if let Some(node) = factor_node.node {
                frame.displacements[node.index()] += *correction;
            }
        }
        self.factor.solve_work()
    }
}

fn bonds(frame: &Frame, node: Option<Node>) -> KindsByOffset {
    let mut bonds = [NONE; 27];
    for neighbour in node.map_or(&[][..], |node| frame.neighbours_of(node)) {
        bonds[offset::index(frame.kinds[neighbour.kind].offset)] = neighbour.kind;
    }
    bonds
}

fn change(frame: &Frame, cell: Cell, kind: u32, count: i32) -> Change {
    match &frame.kinds[kind] {
        own if own.is_canonical => Change { cell, kind, count },
        own => Change { cell: beyond(cell, own.offset), kind: kind ^ 1, count },
    }
}
