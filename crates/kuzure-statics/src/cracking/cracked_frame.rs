//! Cracking at full resolution, with every voxel a body of its own.

use std::collections::BTreeMap;

use kuzure_core::union_find::UnionFind;
use kuzure_sparse::Vec6;

use super::broken_bonds::{BondFailure, BrokenBonds};
use super::contact::{ClosedCorners, CrackContact};
use super::{CrackModel, is_overloaded, select_worst};
use crate::frame::{Bond, Frame, Node, Section, Status};
use crate::tuning;

/// A frame, and the active set of each of its cracked bonds.
#[derive(Clone)]
pub(crate) struct CrackedFrame {
    pub frame: Frame,
    cracks: BTreeMap<Bond, ClosedCorners>,
}

impl CrackedFrame {
    pub fn new(frame: Frame) -> Self {
        Self { frame, cracks: BTreeMap::new() }
    }

    /// Applies the cuts, and the cracks unless `ignores_cracks`. Returns whether any bond is
    /// cracked.
    pub fn apply_broken_bonds(&mut self, broken_bonds: &BrokenBonds, ignores_cracks: bool) -> bool {
        let (before, mut has_cracks) = (std::mem::take(&mut self.cracks), false);
        for (bond, failure) in broken_bonds.in_frame(&self.frame) {
            has_cracks |= failure == BondFailure::Cracked;
            match failure {
                BondFailure::Cut => self.frame.cut(bond),
                BondFailure::Cracked if ignores_cracks => self.frame.join(bond),
                BondFailure::Cracked => {
                    self.set_crack(bond, *before.get(&bond).unwrap_or(&ClosedCorners::ALL))
                }
            }
        }
        has_cracks
    }

    pub fn remove(&mut self, node: Node) {
        if !self.cracks.is_empty() {
            for bond in self.frame.bonds_of(node) {
                self.cracks.remove(&bond);
            }
        }
        self.frame.remove(node);
    }

    /// The intact bonds that are overloaded, with their utilisations.
    pub fn overloaded(&self) -> Vec<(Bond, f64)> {
        let utilisations = self.frame.stresses().map(|(bond, stress)| (bond, stress.utilisation()));
        utilisations
            .filter(|(bond, utilisation)| {
                is_overloaded(*utilisation) && !self.cracks.contains_key(bond)
            })
            .collect()
    }

    /// Cracks the worst bonds of each connected component.
    pub fn crack_worst(&mut self) -> Vec<Bond> {
        let overloaded = self.overloaded();
        let mut components = UnionFind::new(self.frame.index_bound());
        if overloaded.len() > 1 {
            for bond in self.frame.bonds() {
                if let Some(other) = self.frame.other(bond) {
                    components.union(bond.node.index(), other.index());
                }
            }
        }
        let chosen = select_worst(&overloaded, tuning::CRACK_FRACTION, |bond| {
            components.find(bond.node.index())
        });
        for &bond in &chosen {
            // The corners that were in compression while it was intact are a good first guess.
            let closed = ClosedCorners::from_deformation(
                self.frame.section(bond),
                &self.frame.deformation(bond),
            );
            self.cracks.insert(bond, closed);
        }
        chosen.iter().for_each(|bond| self.set_crack(*bond, self.cracks[bond]));
        chosen
    }

    fn set_crack(&mut self, bond: Bond, corners: ClosedCorners) {
        self.frame.set_stiffness(bond, &corners.stiffness(self.frame.section(bond)));
        self.cracks.insert(bond, corners);
    }

    /// The cracks between supported voxels, with their sections and deformations.
    fn crack_deformations(&self) -> impl Iterator<Item = (Bond, &Section, Vec6)> {
        let solved = self.cracks.keys().filter(|bond| !self.frame.is_floating(bond.node));
        solved.map(|&bond| (bond, self.frame.section(bond), self.frame.deformation(bond)))
    }
}

impl CrackModel for CrackedFrame {
    type Bond = Bond;

    const MAX_CONTACT_ITERATIONS: u32 = tuning::VOXEL_CONTACT_ITERATIONS;

    fn solve(&mut self, budget: u64) -> Status {
        self.frame.solve(budget)
    }

    fn update_contacts(&mut self) -> bool {
        let now = self.crack_deformations().map(|(bond, section, deformation)| {
            (bond, ClosedCorners::from_deformation(section, &deformation))
        });
        let changed: Vec<_> = now.filter(|(bond, now)| self.cracks[bond] != *now).collect();
        changed.iter().for_each(|&(bond, corners)| self.set_crack(bond, corners));
        !changed.is_empty()
    }

    fn cut_failed_cracks(&mut self) -> Vec<Bond> {
        let failed = self.crack_deformations().filter_map(|(bond, section, deformation)| {
            let mut contact = CrackContact::default();
            contact.add(section, &deformation);
            contact.fails(self.frame.setup().voxel_size).then_some(bond)
        });
        let failed: Vec<_> = failed.collect();
        self.cracks.retain(|bond, _| failed.binary_search(bond).is_err());
        failed
    }
}
