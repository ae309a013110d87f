//! A bounding-box tree with sixteen children a node, so that lanes test a whole node at once.
//!
//! It is an R-tree (Guttman, 1984): an item goes down the branch that it enlarges least, and a
//! full node splits in two. Nothing is ever rebuilt, so the cost follows what moves. The tree is a
//! cache: its layout has no effect on any result.

use std::collections::VecDeque;

use arrayvec::ArrayVec;
use kuzure_core::lanes::{LaneArray, LaneSlice, Lanes, MAX_WIDTH, splat_vec3};
use kuzure_core::math::{Aabb, Real, Vec3};

use crate::shape::from_block;

const FANOUT: usize = MAX_WIDTH;

/// The fewest children that either half of a split gets.
const MIN_FILL: usize = 5;

/// The size of a search's stack: fifteen nodes a level, for a billion items.
const STACK_SIZE: usize = 256;

/// The updates of an item from one search for its best leaf to the next.
const REINSERTION_PERIOD: u8 = 4;

const NO_PARENT: u32 = u32::MAX;

#[derive(Clone, Debug)]
struct Node {
    /// The children's boxes. Unused lanes hold [`Aabb::EMPTY`].
    min: Vec3<LaneArray>,
    max: Vec3<LaneArray>,
    /// Items in a leaf, and nodes elsewhere.
    children: [u32; FANOUT],
    count: usize,
    /// Where this node's own box is kept: `node * FANOUT + lane`.
    slot: u32,
    is_leaf: bool,
    /// Whether it waits in [`AabbTree::loose`].
    is_loose: bool,
}

/// A dynamic bounding volume hierarchy over numbered items.
#[derive(Clone, Debug)]
pub struct AabbTree {
    nodes: Vec<Node>,
    free: Vec<u32>,
    root: u32,
    /// Where each item's box is kept: `node * FANOUT + lane`.
    slots: Vec<u32>,
    /// How often each item was updated, modulo 256.
    moves: Vec<u8>,
    /// The nodes whose own boxes may not fit their children's.
    loose: VecDeque<u32>,
}

impl Node {
    fn new(is_leaf: bool) -> Self {
        let all = |value| Vec3::splat(LaneArray([value; FANOUT]));
        let (min, max) = (all(f32::INFINITY), all(f32::NEG_INFINITY));
        Self {
            min,
            max,
            children: [0; FANOUT],
            count: 0,
            slot: NO_PARENT,
            is_leaf,
            is_loose: false,
        }
    }

    #[inline]
    fn get(&self, lane: usize) -> Aabb {
        Aabb { min: from_block(&self.min, lane), max: from_block(&self.max, lane) }
    }

    #[inline]
    fn set(&mut self, lane: usize, bounds: &Aabb) {
        for (arrays, corner) in [(&mut self.min, bounds.min), (&mut self.max, bounds.max)] {
            [arrays.x.0[lane], arrays.y.0[lane], arrays.z.0[lane]] = corner.to_array();
        }
    }

    /// The box around all children.
    #[inline]
    fn bounds(&self) -> Aabb {
        #[inline(always)]
        fn fold(LaneArray(mut values): LaneArray, pick: impl Fn(f32, f32) -> f32) -> f32 {
            for width in [8, 4, 2, 1] {
                for lane in 0..width {
                    values[lane] = pick(values[lane], values[lane + width]);
                }
            }
            values[0]
        }
        let (least, most) = (|it| fold(it, f32::simd_min), |it| fold(it, f32::simd_max));
        Aabb {
            min: Vec3::new(least(self.min.x), least(self.min.y), least(self.min.z)),
            max: Vec3::new(most(self.max.x), most(self.max.y), most(self.max.z)),
        }
    }

    /// The children whose boxes overlap `bounds`, one bit each.
    #[inline(always)]
    fn overlapping<L: Lanes>(&self, lanes: L, bounds: &Aabb) -> u32 {
        let (low, high) = (splat_vec3(lanes, bounds.min), splat_vec3(lanes, bounds.max));
        let mut hits = 0;
        // A loop of varying length would be mispredicted, which costs more than a few empty lanes.
        for at in LaneSlice::each(lanes, if L::WIDTH > 1 { FANOUT } else { self.count }) {
            let (min, max) = (at.get(&self.min), at.get(&self.max));
            let beyond = high.x.simd_lt(min.x) | high.y.simd_lt(min.y) | high.z.simd_lt(min.z);
            let before = max.x.simd_lt(low.x) | max.y.simd_lt(low.y) | max.z.simd_lt(low.z);
            hits |= L::F::bitmask(!(beyond | before)) << at.item(0);
        }
        hits & ((1 << self.count) - 1)
    }

    /// The child that would grow least to hold `bounds`; among those that would not, the smallest.
    #[inline(always)]
    fn best_child<L: Lanes>(&self, lanes: L, bounds: &Aabb) -> usize {
        let (low, high) = (splat_vec3(lanes, bounds.min), splat_vec3(lanes, bounds.max));
        let mut costs = LaneArray::default();
        for at in LaneSlice::each(lanes, self.count) {
            let (min, max) = (at.get(&self.min), at.get(&self.max));
            at.set(&mut costs, area(max.max(high) - min.min(low)) - area(max - min).times(0.95));
        }
        let mut best = (0, costs.0[0]);
        for lane in 1..self.count {
            best = if costs.0[lane] < best.1 { (lane, costs.0[lane]) } else { best };
        }
        best.0
    }
}

/// Half of the surface of a box of this size.
#[inline(always)]
fn area<T: Real>(size: Vec3<T>) -> T {
    size.x * size.y + size.z * (size.x + size.y)
}

fn unpack(slot: u32) -> (usize, usize) {
    (slot as usize / FANOUT, slot as usize % FANOUT)
}

impl Default for AabbTree {
    fn default() -> Self {
        Self {
            nodes: vec![Node::new(true)],
            free: Vec::new(),
            root: 0,
            slots: Vec::new(),
            moves: Vec::new(),
            loose: VecDeque::new(),
        }
    }
}

impl AabbTree {
    /// Calls `found` with each item whose box overlaps `bounds`.
    #[inline(always)]
    pub fn search<L: Lanes>(&self, lanes: L, bounds: &Aabb, mut found: impl FnMut(u32)) {
        let mut stack = ArrayVec::<u32, STACK_SIZE>::new();
        stack.push(self.root);
        while let Some(index) = stack.pop() {
            let node = &self.nodes[index as usize];
            let mut hits = node.overlapping(lanes, bounds);
            while hits != 0 {
                let child = node.children[hits.trailing_zeros() as usize % FANOUT];
                hits &= hits - 1;
                if node.is_leaf {
                    found(child);
                } else {
                    stack.push(child);
                }
            }
        }
    }

    /// Calls `found` with each item whose box passes a test. Any box that contains one that passes
    /// must pass too.
    pub fn visit(&self, test: &impl Fn(&Aabb) -> bool, found: &mut impl FnMut(u32)) {
        let mut stack = ArrayVec::<u32, STACK_SIZE>::new();
        stack.push(self.root);
        while let Some(index) = stack.pop() {
            let node = &self.nodes[index as usize];
            for lane in (0..node.count).filter(|&lane| test(&node.get(lane))) {
                if node.is_leaf {
                    found(node.children[lane]);
                } else {
                    stack.push(node.children[lane]);
                }
            }
        }
    }

    /// Subtracts a vector from every box. Rounding keeps their order, so each stays within its parent's.
    pub fn shift(&mut self, origin: Vec3) {
        for node in &mut self.nodes {
            for lane in 0..node.count {
                let Aabb { min, max } = node.get(lane);
                node.set(lane, &Aabb { min: min - origin, max: max - origin });
            }
        }
    }

    /// Adds an item that is not in the tree.
    #[inline(always)]
    pub fn insert<L: Lanes>(&mut self, lanes: L, item: u32, bounds: &Aabb) {
        if self.slots.len() <= item as usize {
            self.slots.resize(item as usize + 1, 0);
            self.moves.resize(item as usize + 1, 0);
        }
        let mut index = self.root as usize;
        while !self.nodes[index].is_leaf {
            let node = &mut self.nodes[index];
            let lane = node.best_child(lanes, bounds);
            node.set(lane, &node.get(lane).union(*bounds));
            index = node.children[lane] as usize;
        }
        self.push_child(index, item, bounds);
    }

    /// Gives an item a new box. [`AabbTree::refit`] must follow before the next search.
    ///
    /// Neighbours mostly move together, so an item that has gone only a little way stays in its leaf,
    /// and looks for a better one now and then.
    #[inline(always)]
    pub fn update<L: Lanes>(&mut self, lanes: L, item: u32, bounds: &Aabb) {
        let (leaf, lane) = unpack(self.slots[item as usize]);
        let (node, moves) = (&mut self.nodes[leaf], &mut self.moves[item as usize]);
        *moves = moves.wrapping_add(1);
        let is_due = moves.wrapping_add(item as u8).is_multiple_of(REINSERTION_PERIOD);
        if is_due || !node.get(lane).overlaps(bounds) {
            self.remove(item);
            self.insert(lanes, item, bounds);
        } else {
            node.set(lane, bounds);
            self.mark_loose(leaf);
        }
    }

    /// Fits the boxes above the items that were updated or removed.
    #[inline(always)]
    pub fn refit(&mut self) {
        // Each level is queued behind the one below it.
        while let Some(index) = self.loose.pop_front() {
            let node = &mut self.nodes[index as usize];
            if std::mem::take(&mut node.is_loose) && node.slot != NO_PARENT {
                let (bounds, (parent, lane)) = (node.bounds(), unpack(node.slot));
                if self.nodes[parent].get(lane) != bounds {
                    self.nodes[parent].set(lane, &bounds);
                    self.mark_loose(parent);
                }
            }
        }
    }

    /// Removes an item that is in the tree.
    pub fn remove(&mut self, item: u32) {
        let mut slot = self.slots[item as usize];
        loop {
            let (index, lane) = unpack(slot);
            let node = &mut self.nodes[index];
            node.count -= 1;
            let last = node.count;
            let (child, bounds) = (node.children[last], node.get(last));
            self.set_child(index, lane, child, &bounds);
            let node = &mut self.nodes[index];
            node.set(last, &Aabb::EMPTY);
            if last > 0 {
                return self.mark_loose(index);
            } else if node.slot == NO_PARENT {
                node.is_leaf = true;
                return;
            }
            (slot, node.is_loose) = (node.slot, false);
            self.free.push(index as u32);
        }
    }

    /// Puts a child in a lane, and records that slot for the child.
    #[inline]
    fn set_child(&mut self, index: usize, lane: usize, child: u32, bounds: &Aabb) {
        let node = &mut self.nodes[index];
        node.children[lane] = child;
        node.set(lane, bounds);
        let slot = (index * FANOUT + lane) as u32;
        if node.is_leaf {
            self.slots[child as usize] = slot;
        } else {
            self.nodes[child as usize].slot = slot;
        }
    }

    /// Adds a child to a node whose ancestors already hold its box.
    fn push_child(&mut self, index: usize, child: u32, bounds: &Aabb) {
        let lane = self.nodes[index].count;
        self.nodes[index].count += 1;
        self.set_child(index, lane, child, bounds);
        if lane + 1 == FANOUT {
            self.split(index);
        }
    }

    #[inline]
    fn mark_loose(&mut self, index: usize) {
        if !std::mem::replace(&mut self.nodes[index].is_loose, true) {
            self.loose.push_back(index as u32);
        }
    }

    fn allocate(&mut self, is_leaf: bool) -> usize {
        let index = self.free.pop().map_or(self.nodes.len(), |index| index as usize);
        match self.nodes.get_mut(index) {
            Some(node) => *node = Node::new(is_leaf),
            None => self.nodes.push(Node::new(is_leaf)),
        }
        index
    }

    fn split(&mut self, index: usize) {
        let node = &self.nodes[index];
        let (slot, is_leaf) = (node.slot, node.is_leaf);
        let (children, cut) =
            best_split(std::array::from_fn(|lane| (node.children[lane], node.get(lane))));
        self.nodes[index] = Node { slot, ..Node::new(is_leaf) };
        let sibling = self.allocate(is_leaf);
        for (rank, (child, bounds)) in children.iter().enumerate() {
            self.push_child(if rank < cut { index } else { sibling }, *child, bounds);
        }
        let (kept, given) = (self.nodes[index].bounds(), self.nodes[sibling].bounds());
        let parent = if slot == NO_PARENT {
            self.root = self.allocate(false) as u32;
            self.push_child(self.root as usize, index as u32, &kept);
            self.root as usize
        } else {
            let (parent, lane) = unpack(slot);
            self.nodes[parent].set(lane, &kept);
            // The node may have been loose.
            self.mark_loose(parent);
            parent
        };
        self.push_child(parent, sibling as u32, &given);
    }
}

/// Sorts the children along the best axis and finds where to split them, by the surface area
/// heuristic.
fn best_split(mut children: [(u32, Aabb); FANOUT]) -> ([(u32, Aabb); FANOUT], usize) {
    let (mut best, mut least) = ((children, FANOUT / 2), f32::INFINITY);
    for axis in 0..3 {
        let centre = |(_, bounds): &(u32, Aabb)| bounds.centre().to_array()[axis];
        children.sort_unstable_by(|a, b| centre(a).total_cmp(&centre(b)));
        let (mut after, mut so_far) = ([0.0; FANOUT], Aabb::EMPTY);
        for cut in (0..FANOUT).rev() {
            so_far = so_far.union(children[cut].1);
            after[cut] = area(so_far.size()) * (FANOUT - cut) as f32;
        }
        so_far = Aabb::EMPTY;
        for cut in 1..=FANOUT - MIN_FILL {
            so_far = so_far.union(children[cut - 1].1);
            let cost = area(so_far.size()) * cut as f32 + after[cut];
            if cut >= MIN_FILL && cost < least {
                (best, least) = ((children, cut), cost);
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use kuzure_core::lanes::Scalar;

    use super::*;

    #[test]
    fn a_search_finds_what_brute_force_finds_after_any_edits() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut tree, mut boxes) = (AabbTree::default(), vec![None; 1500]);
        for round in 0..20_000 {
            let mut random = |scale: f32| Vec3::new(rng.f32(), rng.f32(), rng.f32()) * scale;
            let (far, near, half) = (random(30.0), random(2.0) - random(2.0), random(2.0));
            let item = rng.usize(..boxes.len());
            let before = boxes[item].filter(|_| rng.u8(..4) > 0);
            let bounds =
                Aabb::from_half_extents(before.map_or(far, |it: Aabb| it.centre() + near), half);
            // The second half of the rounds empties the tree.
            let keep = round < 10_000 && rng.u8(..4) > 0;
            match (boxes[item].is_some(), keep) {
                (false, true) => tree.insert(Scalar, item as u32, &bounds),
                (true, true) => tree.update(Scalar, item as u32, &bounds),
                (true, false) => tree.remove(item as u32),
                (false, false) => {}
            }
            boxes[item] = keep.then_some(bounds);

            // In some rounds, edits pile up before a refit.
            if round % 4000 < 2000 && rng.u8(..50) > 0 {
                continue;
            }
            tree.refit();
            let mut found = Vec::new();
            tree.search(Scalar, &bounds, |item| found.push(item as usize));
            found.sort_unstable();
            let hit =
                |item: &usize| boxes[*item].is_some_and(|other: Aabb| other.overlaps(&bounds));
            assert_eq!(found, (0..boxes.len()).filter(hit).collect::<Vec<_>>());
        }
    }
}
