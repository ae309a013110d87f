//! Grouping the voxels of a frame into clusters, and its bonds into interfaces.

use kuzure_core::union_find::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cluster, Interface, InterfaceBond, bisect, cell_centre};
use crate::frame::{Bond, Frame, FrameMaterial, Node};
use crate::spring::GROUND;

/// How to partition a frame into clusters.
#[derive(Default)]
pub(crate) struct ClusterPlan {
    /// The number of boxes. Each connected component within a box becomes a cluster.
    pub boxes: usize,
    /// The fewest voxels worth a box.
    pub min_voxels: usize,
    /// The voxels around which clusters should be small.
    pub focus: Vec<Node>,
    /// Bonds that may break, and so must not be what holds a cluster together.
    pub weak: FxHashSet<Bond>,
    /// Bonds that are cracked already.
    pub cracks: FxHashSet<Bond>,
}

/// The clusters, and the index of each node's cluster.
pub(super) fn clusters(frame: &Frame, plan: &ClusterPlan) -> (Vec<Cluster<Node>>, Vec<u32>) {
    let mut focused = vec![false; frame.index_bound()];
    let boundary_bonds = || plan.weak.iter().chain(&plan.cracks);
    let marked = plan.focus.iter().copied().chain(boundary_bonds().map(|bond| bond.node));
    marked.for_each(|node| focused[node.index()] = true);
    let free = || frame.nodes().filter(|&node| frame.frame_material(node) != FrameMaterial::ANCHOR);
    let mut items: Vec<_> = free()
        .map(|node| bisect::Item { cell: frame.cell(node), node, is_focus: focused[node.index()] })
        .collect();

    let mut box_of = vec![0; frame.index_bound()];
    for range in bisect::boxes(&mut items, plan.boxes, plan.min_voxels) {
        items[range.clone()].iter().for_each(|item| box_of[item.node.index()] = range.start);
    }
    let mut sets = UnionFind::new(frame.index_bound());
    for bond in frame.bonds() {
        let (own, Some(other)) = (bond.node.index(), frame.other(bond)) else { continue };
        let is_boundary = || plan.weak.contains(&bond) || plan.cracks.contains(&bond);
        if box_of[own] == box_of[other.index()] && !(focused[own] && is_boundary()) {
            sets.union(own, other.index());
        }
    }

    let (mut members, mut cluster_of) = (Vec::new(), vec![GROUND; frame.index_bound()]);
    for node in free() {
        let first = sets.find(node.index());
        if first == node.index() {
            cluster_of[first] = members.len() as u32;
            members.push(Vec::new());
        }
        cluster_of[node.index()] = cluster_of[first];
        members[cluster_of[first] as usize].push(node);
    }
    let cluster = |nodes: Vec<Node>| {
        let voxels = nodes.iter().map(|&node| (frame.mass(node), cell_centre(frame.cell(node))));
        Cluster::new(nodes.clone(), voxels, frame.setup().voxel_size)
    };
    (members.into_iter().map(cluster).collect(), cluster_of)
}

pub(super) fn interfaces(
    frame: &Frame,
    plan: &ClusterPlan,
    clusters: &[Cluster<Node>],
    cluster_of: &[u32],
) -> Vec<Interface<Bond>> {
    let (mut groups, mut index_of_pair) = (Vec::new(), FxHashMap::default());
    for bond in frame.bonds() {
        let own = cluster_of[bond.node.index()];
        let other = frame.other(bond).map_or(GROUND, |other| cluster_of[other.index()]);
        if own == other {
            continue;
        }
        let pair = [own.min(other), own.max(other)];
        let index = *index_of_pair.entry(pair).or_insert_with(|| {
            groups.push((pair, Vec::new(), bond.step));
            groups.len() - 1
        });
        let (section, place) =
            (*frame.section(bond), (cell_centre(frame.cell(bond.node)), bond.step));
        let is_cracked = plan.cracks.contains(&bond);
        groups[index].1.push(InterfaceBond::new(bond, section, place, own < other, is_cracked));
    }
    let voxel_size = frame.setup().voxel_size;
    let interface =
        |(pair, members, step)| Interface::new(pair, members, step, clusters, voxel_size);
    groups.into_iter().map(interface).collect()
}
