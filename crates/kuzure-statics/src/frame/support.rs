//! Which voxels have a path to the ground.

use kuzure_core::executor::ParallelScope;

use super::{Frame, Node, State, build};
use crate::solve::parts;
use crate::solve::spring::GROUND;

impl Frame {
    /// Finds the voxels with no chain of bonds to the ground or an anchor. [`Frame::solve`] does
    /// so too, and leaves them out.
    pub fn find_floating(&mut self) {
        if std::mem::replace(&mut self.support_known, true) {
            return;
        }
        // One sweep in order of memory settles nearly all voxels. Only those behind it are flooded.
        let (mut held, mut behind) = (vec![false; self.voxels.len()], Vec::new());
        for sweep in 0..self.voxels.len() as u32 {
            let holds = |other: u32| other == GROUND || held[other as usize];
            if !self.links_of(Node(sweep)).iter().any(|link| holds(link.other)) {
                continue;
            }
            held[sweep as usize] = true;
            behind.push(sweep);
            while let Some(node) = behind.pop() {
                for link in self.links_of(Node(node)).iter().filter(|link| link.other < sweep) {
                    if !std::mem::replace(&mut held[link.other as usize], true) {
                        behind.push(link.other);
                    }
                }
            }
        }
        for (voxel, held) in self.voxels.iter_mut().zip(held) {
            let (from, to) =
                if held { (State::Floating, State::Held) } else { (State::Held, State::Floating) };
            if voxel.state == from {
                voxel.state = to;
                self.solver.touch(voxel.cell);
            }
        }
        self.solver.work += self.voxels.len() as u64 * 2;
    }

    /// Whether a voxel had no path to the ground at the last [`Frame::find_floating`].
    pub fn is_floating(&self, node: Node) -> bool {
        self.voxels[node.index()].state == State::Floating
    }

    /// Every voxel that [is floating](Frame::is_floating).
    pub fn floating(&self) -> impl Iterator<Item = Node> {
        self.nodes().filter(|&node| self.is_floating(node))
    }

    #[inline(always)]
    pub(super) fn is_held(&self, node: Node) -> bool {
        self.voxels[node.index()].state == State::Held
    }

    /// The voxels that have unknowns.
    pub(super) fn held(&self) -> impl Iterator<Item = Node> {
        (0..self.voxels.len() as u32).map(Node).filter(|&node| self.is_held(node))
    }

    /// The voxels that have unknowns, in the order of their cells.
    pub(super) fn held_in_order(&self, scope: &ParallelScope<'_>) -> Vec<Node> {
        let place = |node: &Node| build::key(self.cell(*node));
        let mut lists = parts::map(scope, &parts::even_bounds(self.slots()), |_, range| {
            let mut held = Vec::with_capacity(range.len());
            held.extend(range.map(|index| Node(index as u32)).filter(|&node| self.is_held(node)));
            (held.is_sorted_by_key(place), held)
        });
        let ends = lists.iter().flat_map(|(_, held)| held.first().into_iter().chain(held.last()));
        let sorted = lists.iter().all(|list| list.0) && ends.is_sorted_by_key(place);
        let mut held = Vec::with_capacity(self.len());
        lists.iter_mut().for_each(|list| held.append(&mut list.1));
        if !sorted {
            held.sort_by_key(place);
        }
        held
    }
}
