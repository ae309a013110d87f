//! Cracking with every voxel free to move.

use std::collections::BTreeMap;

use super::corners::{Bearing, Corners};
use super::scars::{Scar, Scars};
use super::sets::Sets;
use super::{Joints, SHARE, overloads, worst};
use crate::frame::{Bond, Frame, Joint, Node, Status};
use crate::solve::block::Six;

/// A frame, and the bonds in it that are corner springs.
#[derive(Clone)]
pub(crate) struct Exact {
    pub frame: Frame,
    cracks: BTreeMap<Bond, Corners>,
}

impl Exact {
    pub fn new(frame: Frame) -> Self {
        Self { frame, cracks: BTreeMap::new() }
    }

    /// Gives the frame its cuts, and its cracks unless `whole`. Says whether it has any cracks.
    pub fn scar(&mut self, scars: &Scars, whole: bool) -> bool {
        let (before, mut cracked) = (std::mem::take(&mut self.cracks), false);
        for (bond, scar) in scars.on(&self.frame) {
            cracked |= scar == Scar::Cracked;
            match scar {
                Scar::Cut => self.frame.cut(bond),
                Scar::Cracked if whole => self.frame.join(bond),
                Scar::Cracked => self.press(bond, *before.get(&bond).unwrap_or(&Corners::CLOSED)),
            }
        }
        cracked
    }

    pub fn remove(&mut self, node: Node) {
        if !self.cracks.is_empty() {
            for bond in self.frame.bonds_of(node) {
                self.cracks.remove(&bond);
            }
        }
        self.frame.remove(node);
    }

    /// The whole bonds that are overloaded.
    pub fn overloaded(&self) -> Vec<(Bond, f64)> {
        let all = self.frame.stresses().map(|(bond, stress)| (bond, stress.utilisation()));
        all.filter(|(bond, share)| overloads(*share) && !self.cracks.contains_key(bond)).collect()
    }

    /// Cracks the worst bonds of each connected structure.
    pub fn crack_worst(&mut self) -> Vec<Bond> {
        let overloaded = self.overloaded();
        let mut structures = Sets::new(self.frame.slots());
        if overloaded.len() > 1 {
            for bond in self.frame.bonds() {
                if let Some(other) = self.frame.other(bond) {
                    structures.join(bond.node.index(), other.index());
                }
            }
        }
        let chosen = worst(&overloaded, SHARE, |bond| structures.find(bond.node.index()));
        for &bond in &chosen {
            // The corners that were pressed while it was whole are a good first guess.
            let pressed = Corners::pressed(self.frame.joint(bond), &self.frame.deformation(bond));
            self.cracks.insert(bond, pressed);
        }
        chosen.iter().for_each(|bond| self.press(*bond, self.cracks[bond]));
        chosen
    }

    fn press(&mut self, bond: Bond, corners: Corners) {
        self.frame.set_stiffness(bond, &corners.stiffness(self.frame.joint(bond)));
        self.cracks.insert(bond, corners);
    }

    /// The cracks that the last solve took in, with their joints and deformations.
    fn readings(&self) -> impl Iterator<Item = (Bond, &Joint, Six)> {
        let solved = self.cracks.keys().filter(|bond| !self.frame.is_floating(bond.node));
        solved.map(|&bond| (bond, self.frame.joint(bond), self.frame.deformation(bond)))
    }
}

impl Joints for Exact {
    const CORNER_STEPS: u32 = 30;

    fn solve(&mut self, budget: u64) -> Status {
        self.frame.solve(budget)
    }

    fn shift_corners(&mut self) -> bool {
        let now = self.readings().map(|(bond, it, moved)| (bond, Corners::pressed(it, &moved)));
        let shifted: Vec<_> = now.filter(|(bond, now)| self.cracks[bond] != *now).collect();
        shifted.iter().for_each(|&(bond, corners)| self.press(bond, corners));
        !shifted.is_empty()
    }

    fn delete_failed(&mut self) -> Vec<Bond> {
        let failed = self.readings().filter_map(|(bond, joint, deformation)| {
            let mut bearing = Bearing::default();
            bearing.add(joint, &deformation);
            bearing.fails(self.frame.setup().voxel_size).then_some(bond)
        });
        let failed: Vec<_> = failed.collect();
        self.cracks.retain(|bond, _| failed.binary_search(bond).is_err());
        failed
    }
}
