//! A spanning forest of an island's joints, ordered from the leaves for elimination.

use kuzure_core::union_find::UnionFind;

use super::IslandJoint;
use crate::dynamics::joint::{JointKind, Joints};

/// The arrays are indexed by node: 0 for all bodies that are not dynamic, and then an island's
/// slots.
#[derive(Clone, Debug, Default)]
pub(crate) struct JointForest {
    sets: UnionFind,
    /// How many joints of a tree each still has, and the exclusive or of their indices.
    branches: Vec<(u32, usize)>,
    sorted: Vec<IslandJoint>,
}

impl JointForest {
    /// Sets `child` for an island's joints. Those outside the forest come first, and every other
    /// after its whole subtree.
    pub fn sort(
        &mut self,
        entries: &mut [IslandJoint],
        slots: std::ops::Range<usize>,
        joints: &Joints,
    ) {
        let nodes = |entry: &IslandJoint| {
            let node = |slot: u32| slot + 1 - slots.start as u32;
            entry.slots.map(|slot| if slots.contains(&(slot as usize)) { node(slot) } else { 0 })
        };
        self.sets.reset(slots.len() + 1, 0..=slots.len());
        self.branches.clear();
        self.branches.resize(slots.len() + 1, (0, 0));
        self.sorted.clear();
        for (index, entry) in entries.iter().enumerate() {
            let joint = &joints.states[entry.joint as usize].joint;
            let has_locks =
                joint.kind != JointKind::Distance || !joint.parameters.has_limit_or_drive();
            if has_locks && self.sets.union(nodes(entry)[0] as usize, nodes(entry)[1] as usize) {
                for node in nodes(entry) {
                    let (count, indices) = &mut self.branches[node as usize];
                    (*count, *indices) = (*count + 1, *indices ^ index);
                }
            } else {
                self.sorted.push(*entry);
            }
        }
        for mut leaf in 1..=slots.len() {
            while let (1.., (1, index)) = (leaf, self.branches[leaf]) {
                let (entry, ends) = (entries[index], nodes(&entries[index]));
                let side = usize::from(ends[1] as usize == leaf);
                self.sorted.push(IslandJoint { child: Some(side as u8), ..entry });
                (self.branches[leaf].0, leaf) = (0, ends[1 - side] as usize);
                self.branches[leaf] = (self.branches[leaf].0 - 1, self.branches[leaf].1 ^ index);
            }
        }
        entries.copy_from_slice(&self.sorted);
    }
}
