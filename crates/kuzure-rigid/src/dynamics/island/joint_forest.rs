//! A spanning forest of an island's joints, ordered from the leaves for elimination; or, if they
//! form a net, a colouring of them.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use kuzure_core::union_find::UnionFind;

use super::IslandJoint;
use super::{KINEMATIC, lower};
use crate::tuning::{MIN_NET_JOINTS, NET_JOINTS_PER_BODY};

/// The arrays are indexed by node: 0 for all bodies that are not dynamic, and then an island's
/// slots.
#[derive(Clone, Debug, Default)]
pub(crate) struct JointForest {
    sets: UnionFind,
    /// How many joints of a tree each still has, and the exclusive or of their indices.
    branches: Vec<(u32, usize)>,
    sorted: Vec<IslandJoint>,
    /// One bit for each colour that one of its joints has.
    used_colours: Vec<u32>,
    is_jointed: FixedBitSet,
}

impl JointForest {
    /// Sets `child` for an island's joints. Those outside the forest come first, and every other
    /// after its whole subtree.
    pub fn sort(&mut self, entries: &mut [IslandJoint], slots: Range<usize>) {
        if self.is_net(entries, &slots) {
            return self.colour(entries, slots);
        }
        let nodes = |entry: &IslandJoint| {
            let node = |slot: u32| slot + 1 - slots.start as u32;
            entry.slots.map(|slot| if slots.contains(&(slot as usize)) { node(slot) } else { 0 })
        };
        self.sets.reset(slots.len() + 1, 0..=slots.len());
        self.branches.clear();
        self.branches.resize(slots.len() + 1, (0, 0));
        self.sorted.clear();
        for (index, entry) in entries.iter().enumerate() {
            if entry.rows.has_locks()
                && self.sets.union(nodes(entry)[0] as usize, nodes(entry)[1] as usize)
            {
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

    /// A joint for which no colour is free gets the number after the last.
    fn colour(&mut self, entries: &mut [IslandJoint], slots: Range<usize>) {
        self.used_colours.clear();
        self.used_colours.resize(slots.len(), 0);
        for entry in &mut *entries {
            let ends = entry
                .slots
                .into_iter()
                .filter(|&slot| slot < KINEMATIC)
                .map(|slot| slot as usize - slots.start);
            let colour =
                ends.clone().fold(0, |used, end| used | self.used_colours[end]).trailing_ones();
            ends.for_each(|end| self.used_colours[end] |= 1_u32.unbounded_shl(colour));
            entry.colour = Some(colour as u8);
        }
        entries.sort_unstable_by_key(|entry| {
            (entry.colour, entry.rows, lower(entry.slots), entry.joint)
        });
    }

    /// Whether joints, in the order of their lower slots, close so many loops that solving a tree of
    /// them exactly would gain nothing. Consecutive joints between the same bodies count as one.
    fn is_net(&mut self, entries: &[IslandJoint], slots: &Range<usize>) -> bool {
        if entries.len() < MIN_NET_JOINTS {
            return false;
        }
        self.is_jointed.clear();
        self.is_jointed.grow(slots.len());
        let inner = |entry: &&IslandJoint| entry.slots.iter().all(|&slot| slot < KINEMATIC);
        let links = entries.chunk_by(|a, b| a.slots == b.slots).map(|same| &same[0]).filter(inner);
        let ends = links.clone().flat_map(|entry| entry.slots);
        self.is_jointed.extend(ends.map(|slot| slot as usize - slots.start));
        links.count() as f32 > NET_JOINTS_PER_BODY * self.is_jointed.count_ones(..) as f32
    }
}
