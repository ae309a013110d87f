//! Symbolic analysis: a fill-reducing elimination order, by minimum degree.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{CostLimit, FactorCost};

/// The order in which to eliminate the nodes of a graph, with the fill that results.
///
/// Among nodes of equal degree, the one whose neighbours changed longest ago goes first. That
/// keeps the elimination tree low, and an update costs one path of the tree.
#[derive(Clone, Debug, Default)]
pub struct EliminationOrder {
    /// The nodes, first eliminated first. Empty after an analysis that gave up.
    order: Vec<u32>,
    /// Each node's neighbours in the elimination graph, frozen when the node is eliminated.
    adjacency: Vec<Vec<u32>>,
    /// Each node's [`priority`], with outdated entries left in.
    queue: BinaryHeap<Reverse<(u64, u32)>>,
    /// Each node's current priority.
    priorities: Vec<u64>,
    /// Marks the members of the adjacency list that is being merged.
    marks: Vec<u64>,
}

/// The lowest goes first. `changed_at` counts the eliminations up to the last change of neighbours.
fn priority(stage: u8, degree: usize, changed_at: usize) -> u64 {
    u64::from(stage) << 56 | (degree as u64) << 28 | changed_at as u64
}

impl EliminationOrder {
    /// Orders `nodes` nodes, and returns the cost of one factorisation unless that exceeds `limit`.
    /// The order of the edges, repeated edges and loops do not matter.
    pub fn analyse(
        &mut self,
        nodes: usize,
        edges: impl IntoIterator<Item = [u32; 2]>,
        limit: CostLimit,
    ) -> Option<FactorCost> {
        self.set_graph(nodes, edges);
        self.eliminate_all(nodes, &[], limit)
    }

    /// As [`EliminationOrder::analyse`], with a stage for each node, as nested dissection gives.
    /// All nodes of a lower stage are eliminated before any of a higher one.
    pub fn analyse_in_stages(
        &mut self,
        stages: &[u8],
        edges: impl IntoIterator<Item = [u32; 2]>,
        limit: CostLimit,
    ) -> Option<FactorCost> {
        self.set_graph(stages.len(), edges);
        self.eliminate_all(stages.len(), stages, limit)
    }

    /// Each node in order of elimination, with the later nodes that its column of the factor holds.
    pub(crate) fn columns(
        &self,
    ) -> impl DoubleEndedIterator<Item = (u32, &[u32])> + ExactSizeIterator {
        self.order.iter().map(|&node| (node, &self.adjacency[node as usize][..]))
    }

    fn set_graph(&mut self, nodes: usize, edges: impl IntoIterator<Item = [u32; 2]>) {
        self.adjacency.resize_with(self.adjacency.len().max(nodes), || Vec::with_capacity(8));
        let adjacency = &mut self.adjacency[..nodes];
        adjacency.iter_mut().for_each(Vec::clear);
        for [a, b] in edges.into_iter().filter(|[a, b]| a != b) {
            adjacency[a as usize].push(b);
            adjacency[b as usize].push(a);
        }
    }

    fn eliminate_all(
        &mut self,
        nodes: usize,
        stages: &[u8],
        limit: CostLimit,
    ) -> Option<FactorCost> {
        let Self { order, adjacency, queue, priorities, marks } = self;
        let stage = |node: u32| stages.get(node as usize).copied().unwrap_or(0);
        order.clear();
        queue.clear();
        priorities.clear();
        marks.clear();
        marks.resize(nodes, 0);
        for (node, neighbours) in (0..).zip(&mut adjacency[..nodes]) {
            neighbours.sort_unstable();
            neighbours.dedup();
            priorities.push(priority(stage(node), neighbours.len(), 0));
            queue.push(Reverse((priorities[node as usize], node)));
        }
        let (mut cost, mut mark) = (FactorCost::default(), 0);
        while order.len() < nodes
            && let Some(Reverse((queued, node))) = queue.pop()
        {
            if queued != priorities[node as usize] {
                continue;
            }
            cost.add_column(adjacency[node as usize].len());
            if cost.exceeds(limit) {
                order.clear();
                return None;
            }
            order.push(node);
            let clique = std::mem::take(&mut adjacency[node as usize]);
            for &member in &clique {
                let neighbours = &mut adjacency[member as usize];
                mark += 1;
                neighbours.retain(|&other| other != node);
                neighbours.iter().chain([&member]).for_each(|&other| marks[other as usize] = mark);
                neighbours.extend(clique.iter().filter(|&&other| marks[other as usize] != mark));
                priorities[member as usize] =
                    priority(stage(member), neighbours.len(), order.len());
                queue.push(Reverse((priorities[member as usize], member)));
            }
            adjacency[node as usize] = clique;
        }
        Some(cost)
    }
}
