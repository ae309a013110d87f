//! Which voxels have a load path to the ground.

use kuzure_core::executor::ParallelScope;

use super::{Frame, Node, NodeState, build};
use crate::partition;
use crate::spring::GROUND;
use crate::tuning;

impl Frame {
    /// Finds the voxels with no chain of bonds to the ground or an anchor. [`Frame::solve`] does
    /// so too, and leaves them out.
    pub fn find_floating(&mut self) {
        if std::mem::replace(&mut self.is_support_known, true) {
            return;
        }
        // One pass in index order decides nearly all voxels. A flood fill revisits only lower
        // indices.
        let (mut supported, mut stack) = (vec![false; self.voxels.len()], Vec::new());
        for cursor in 0..self.voxels.len() as u32 {
            let is_support = |other: u32| other == GROUND || supported[other as usize];
            if !self.neighbours_of(Node(cursor)).iter().any(|neighbour| is_support(neighbour.other))
            {
                continue;
            }
            supported[cursor as usize] = true;
            stack.push(cursor);
            while let Some(node) = stack.pop() {
                for neighbour in self
                    .neighbours_of(Node(node))
                    .iter()
                    .filter(|neighbour| neighbour.other < cursor)
                {
                    if !std::mem::replace(&mut supported[neighbour.other as usize], true) {
                        stack.push(neighbour.other);
                    }
                }
            }
        }
        for (voxel, supported) in self.voxels.iter_mut().zip(supported) {
            let (from, to) = if supported {
                (NodeState::Floating, NodeState::Supported)
            } else {
                (NodeState::Supported, NodeState::Floating)
            };
            if voxel.state == from {
                voxel.state = to;
                self.solver.mark_dirty(voxel.cell);
            }
        }
        self.solver.work += self.voxels.len() as u64 * tuning::SUPPORT_WORK;
    }

    /// Whether a voxel had no path to the ground at the last [`Frame::find_floating`].
    pub fn is_floating(&self, node: Node) -> bool {
        self.voxels[node.index()].state == NodeState::Floating
    }

    /// Every voxel that [is floating](Frame::is_floating).
    pub fn floating(&self) -> impl Iterator<Item = Node> {
        self.nodes().filter(|&node| self.is_floating(node))
    }

    #[inline(always)]
    pub(super) fn is_supported(&self, node: Node) -> bool {
        self.voxels[node.index()].state == NodeState::Supported
    }

    /// The voxels that have degrees of freedom.
    pub(super) fn supported(&self) -> impl Iterator<Item = Node> {
        (0..self.voxels.len() as u32).map(Node).filter(|&node| self.is_supported(node))
    }

    /// The voxels that have degrees of freedom, sorted by cell.
    pub(super) fn supported_in_order(&self, scope: &ParallelScope<'_>) -> Vec<Node> {
        let sort_key = |node: &Node| build::sort_key(self.cell(*node));
        let mut chunks =
            partition::map(scope, &partition::even_bounds(self.index_bound()), &|_, range| {
                let mut supported = Vec::with_capacity(range.len());
                supported.extend(
                    range.map(|index| Node(index as u32)).filter(|&node| self.is_supported(node)),
                );
                (supported.is_sorted_by_key(sort_key), supported)
            });
        let ends = chunks
            .iter()
            .flat_map(|(_, supported)| supported.first().into_iter().chain(supported.last()));
        let sorted = chunks.iter().all(|chunk| chunk.0) && ends.is_sorted_by_key(sort_key);
        let mut supported = Vec::with_capacity(self.len());
        chunks.iter_mut().for_each(|chunk| supported.append(&mut chunk.1));
        if !sorted {
            supported.sort_by_key(sort_key);
        }
        supported
    }
}
