//! The bonds that are cracked or cut, identified by their cells.

use std::collections::BTreeMap;

use kuzure_voxel::Cell;

use crate::frame::{Bond, Frame, Node, beyond};

/// The two cells that a bond joins. One may be ground.
pub type Link = [Cell; 2];

/// How a bond has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BondFailure {
    /// It carries compression and friction only.
    Cracked,
    /// It carries nothing.
    Cut,
}

pub(crate) fn cell_pair(frame: &Frame, bond: Bond) -> Link {
    let cell = frame.cell(bond.node);
    [cell, beyond(cell, bond.step)]
}

/// Each broken bond is stored from both of its ends.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct BrokenBonds(BTreeMap<Link, BondFailure>);

impl BrokenBonds {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each counts twice.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// `keep` must not depend on the order of a bond's ends.
    pub fn retain(&mut self, keep: impl Fn(&Link) -> bool) {
        self.0.retain(|link, _| keep(link));
    }

    pub fn get(&self, cells: Link) -> Option<BondFailure> {
        self.0.get(&cells).copied()
    }

    pub fn set(&mut self, [a, b]: Link, failure: BondFailure) {
        self.0.extend([([a, b], failure), ([b, a], failure)]);
    }

    pub fn at_cell(&self, cell: Cell) -> impl Iterator<Item = (Link, BondFailure)> {
        let ends = [cell, [i32::MIN; 3]]..=[cell, [i32::MAX; 3]];
        self.0.range(ends).map(|(&cells, &failure)| (cells, failure))
    }

    pub fn remove_at(&mut self, cell: Cell) {
        for ([a, b], _) in self.at_cell(cell).collect::<Vec<_>>() {
            self.0.remove(&[a, b]);
            self.0.remove(&[b, a]);
        }
    }

    /// Each broken bond once.
    pub fn iter(&self) -> impl Iterator<Item = (Link, BondFailure)> {
        self.0.iter().filter(|([a, b], _)| a < b).map(|(&cells, &failure)| (cells, failure))
    }

    /// The broken bonds of a frame, sorted.
    pub fn in_frame(&self, frame: &Frame) -> Vec<(Bond, BondFailure)> {
        if self.is_empty() {
            return Vec::new();
        }
        let has_broken_bond = |&node: &Node| self.at_cell(frame.cell(node)).next().is_some();
        let bonds = frame.nodes().filter(has_broken_bond).flat_map(|node| frame.bonds_of(node));
        let mut broken: Vec<_> =
            bonds.filter_map(|bond| Some((bond, self.get(cell_pair(frame, bond))?))).collect();
        broken.sort_unstable_by_key(|&(bond, _)| bond);
        broken.dedup();
        broken
    }
}
