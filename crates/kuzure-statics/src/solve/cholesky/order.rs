//! An order of elimination that keeps the factor sparse.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::column_work;

/// Each node in order of elimination, with its neighbours at that time, unless factoring would
/// take more than `max_work`.
///
/// Within a stage, of the nodes with fewest neighbours, the one untouched for longest goes first. That keeps the
/// elimination tree low, and an update costs one path of it.
pub(super) fn by_minimum_degree(
    stages: &[u8],
    pairs: impl IntoIterator<Item = (u32, u32)>,
    max_work: u64,
) -> Option<Vec<(u32, Vec<u32>)>> {
    let nodes = stages.len();
    let mut graph: Vec<Vec<u32>> = (0..nodes).map(|_| Vec::with_capacity(8)).collect();
    for (a, b) in pairs.into_iter().filter(|(a, b)| a != b) {
        graph[a as usize].push(b);
        graph[b as usize].push(a);
    }
    for neighbours in &mut graph {
        neighbours.sort_unstable();
        neighbours.dedup();
    }
    let entry = |degree: usize, time: usize, node: u32| {
        let stage = u64::from(stages[node as usize]);
        Reverse((stage << 56 | (degree as u64) << 28 | time as u64, node))
    };
    let mut queue: BinaryHeap<_> =
        (0..).zip(&graph).map(|(node, near)| entry(near.len(), 0, node)).collect();
    let (mut touched, mut seen) = (vec![0; nodes], vec![0_u64; nodes]);
    let (mut order, mut work, mut stamp) = (Vec::with_capacity(nodes), 0, 0);
    while let Some(top @ Reverse((_, node))) = queue.pop() {
        if top != entry(graph[node as usize].len(), touched[node as usize], node) {
            continue;
        }
        let clique = std::mem::take(&mut graph[node as usize]);
        work += column_work(clique.len());
        if work > max_work {
            return None;
        }
        for &member in &clique {
            let near = &mut graph[member as usize];
            stamp += 1;
            near.retain(|&other| other != node);
            near.iter().chain([&member]).for_each(|&other| seen[other as usize] = stamp);
            near.extend(clique.iter().filter(|&&other| seen[other as usize] != stamp));
            touched[member as usize] = order.len() + 1;
            queue.push(entry(near.len(), order.len() + 1, member));
        }
        order.push((node, clique));
    }
    Some(order)
}
