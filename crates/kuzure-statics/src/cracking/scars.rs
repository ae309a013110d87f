//! The bonds that are no longer whole, known by their cells alone.

use std::collections::BTreeMap;

use kuzure_voxel::Cell;

use crate::frame::{Bond, Frame, Node, beyond};

/// The two cells that a bond joins. One may be ground.
pub type Link = [Cell; 2];

/// What has become of a bond.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scar {
    /// It carries compression and friction only.
    Cracked,
    /// It carries nothing.
    Cut,
}

pub(crate) fn link(frame: &Frame, bond: Bond) -> Link {
    let cell = frame.cell(bond.node);
    [cell, beyond(cell, bond.step)]
}

/// Each scar is held from both of its ends.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Scars(BTreeMap<Link, Scar>);

impl Scars {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, link: Link) -> Option<Scar> {
        self.0.get(&link).copied()
    }

    pub fn set(&mut self, [a, b]: Link, scar: Scar) {
        self.0.extend([([a, b], scar), ([b, a], scar)]);
    }

    pub fn of(&self, cell: Cell) -> impl Iterator<Item = (Link, Scar)> {
        let ends = [cell, [i32::MIN; 3]]..=[cell, [i32::MAX; 3]];
        self.0.range(ends).map(|(&link, &scar)| (link, scar))
    }

    pub fn forget(&mut self, cell: Cell) {
        for ([a, b], _) in self.of(cell).collect::<Vec<_>>() {
            self.0.remove(&[a, b]);
            self.0.remove(&[b, a]);
        }
    }

    /// Each scar once.
    pub fn iter(&self) -> impl Iterator<Item = (Link, Scar)> {
        self.0.iter().filter(|([a, b], _)| a < b).map(|(&link, &scar)| (link, scar))
    }

    /// The bonds of a frame that have a scar.
    pub fn on(&self, frame: &Frame) -> BTreeMap<Bond, Scar> {
        if self.is_empty() {
            return BTreeMap::new();
        }
        let scarred = |&node: &Node| self.of(frame.cell(node)).next().is_some();
        let bonds = frame.nodes().filter(scarred).flat_map(|node| frame.bonds_of(node));
        bonds.filter_map(|bond| Some((bond, self.get(link(frame, bond))?))).collect()
    }
}
