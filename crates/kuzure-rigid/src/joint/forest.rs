//! Which joints form trees, and the order in which those are taken apart from their leaves.

use super::{JointKind, Joints};
use crate::islands::{Tie, unite};

/// The colour of a joint that closes a loop or locks nothing. For one in a tree, the colour is the
/// side that is nearer to the leaves.
pub(crate) const LOOSE: u8 = 2;

/// Columns that are indexed by node: 0 for all that is not dynamic, and then an island's slots.
#[derive(Clone, Debug, Default)]
pub(crate) struct Forest {
    parents: Vec<u32>,
    /// How many joints of a tree each still has, and the exclusive or of their places.
    branches: Vec<(u32, usize)>,
    sorted: Vec<Tie>,
}

impl Forest {
    /// Colours an island's joints, and puts the loose ones first and every other after all that hang
    /// from it.
    pub fn sort(&mut self, ties: &mut [Tie], slots: std::ops::Range<usize>, joints: &Joints) {
        let nodes = |tie: &Tie| {
            let node = |slot: u32| slot + 1 - slots.start as u32;
            tie.slots.map(|slot| if slots.contains(&(slot as usize)) { node(slot) } else { 0 })
        };
        self.parents.clear();
        self.parents.extend(0..=slots.len() as u32);
        self.branches.clear();
        self.branches.resize(slots.len() + 1, (0, 0));
        self.sorted.clear();
        for (place, tie) in ties.iter().enumerate() {
            let joint = &joints.links[tie.contact as usize].joint;
            let has_locks = joint.kind != JointKind::Distance || !joint.terms.is_free();
            if has_locks && unite(&mut self.parents, nodes(tie)) {
                for node in nodes(tie) {
                    let (count, places) = &mut self.branches[node as usize];
                    (*count, *places) = (*count + 1, *places ^ place);
                }
            } else {
                self.sorted.push(Tie { colour: LOOSE, ..*tie });
            }
        }
        for mut leaf in 1..=slots.len() {
            while let (1.., (1, place)) = (leaf, self.branches[leaf]) {
                let (tie, ends) = (ties[place], nodes(&ties[place]));
                let side = usize::from(ends[1] as usize == leaf);
                self.sorted.push(Tie { colour: side as u8, ..tie });
                (self.branches[leaf].0, leaf) = (0, ends[1 - side] as usize);
                self.branches[leaf] = (self.branches[leaf].0 - 1, self.branches[leaf].1 ^ place);
            }
        }
        ties.copy_from_slice(&self.sorted);
    }
}
