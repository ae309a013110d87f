//! Grouping the voxels of a frame into clusters, and its bonds into interfaces.

use kuzure_core::math::{Mat3, Sym3, Vec3};
use kuzure_core::union_find::UnionFind;
use kuzure_sparse::Vec6;
use kuzure_voxel::Cell;
use rustc_hash::{FxHashMap, FxHashSet};

use super::interface::{Interface, InterfaceBond};
use super::{Cluster, bisect};
use crate::cracking::contact::ClosedCorners;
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

pub(super) fn centre(cell: Cell) -> Vec3<f64> {
    let [x, y, z] = cell.map(f64::from);
    Vec3::new(x, y, z)
}

/// The clusters, and the index of each node's cluster.
pub(super) fn clusters(frame: &Frame, plan: &ClusterPlan) -> (Vec<Cluster>, Vec<u32>) {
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
    (members.into_iter().map(|nodes| mass_properties(frame, nodes)).collect(), cluster_of)
}

fn mass_properties(frame: &Frame, nodes: Vec<Node>) -> Cluster {
    let voxel_size = frame.setup().voxel_size;
    let voxels = || nodes.iter().map(|&node| (frame.mass(node), centre(frame.cell(node))));
    let mass: f64 = voxels().map(|(mass, _)| mass).sum();
    let centroid = voxels()
        .fold(Vec3::splat(0.0), |sum, (voxel_mass, position)| sum + position * (voxel_mass / mass));
    let second_moment = voxels()
        .fold(Sym3::from_diagonal(Vec3::splat(mass / 12.0)), |sum, (voxel_mass, position)| {
            sum + Sym3::outer(position - centroid).scaled(voxel_mass)
        });
    let Vec3 { x, y, z } = second_moment.diagonal;
    let inertia = Sym3 {
        diagonal: Vec3::new(y + z, x + z, x + y),
        off_diagonal: -second_moment.off_diagonal,
    };
    Cluster {
        nodes,
        centre: centroid,
        mass,
        inertia: inertia.scaled(voxel_size * voxel_size),
        load: Vec6::ZERO,
    }
}

pub(super) fn interfaces(
    frame: &Frame,
    plan: &ClusterPlan,
    clusters: &[Cluster],
    cluster_of: &[u32],
) -> Vec<Interface> {
    let (mut interfaces, mut index_of_pair) = (Vec::new(), FxHashMap::default());
    for bond in frame.bonds() {
        let own = cluster_of[bond.node.index()];
        let other = frame.other(bond).map_or(GROUND, |other| cluster_of[other.index()]);
        if own == other {
            continue;
        }
        let pair = [own.min(other), own.max(other)];
        let index = *index_of_pair.entry(pair).or_insert_with(|| {
            interfaces.push(Interface { clusters: pair, ..Interface::default() });
            interfaces.len() - 1
        });
        let offset = centre(bond.step.map(i32::from));
        let [normal, y, z] = bond.axes().map(|[x, y, z]| Vec3::new(x, y, z));
        let sign = if (normal.dot(offset) > 0.0) == (own < other) { 1.0 } else { -1.0 };
        let crack = plan.cracks.contains(&bond).then_some(ClosedCorners::ALL);
        interfaces[index].has_cracks |= crack.is_some();
        interfaces[index].members.push(InterfaceBond {
            bond,
            section: *frame.section(bond),
            axes: Mat3 { x: normal * sign, y: y * sign, z },
            position: centre(frame.cell(bond.node)) + offset * 0.5,
            crack,
        });
    }
    interfaces
        .iter_mut()
        .for_each(|interface| set_geometry(interface, clusters, frame.setup().voxel_size));
    interfaces
}

/// Finds an interface's centroid, and converts its bonds' positions from cells to metres from
/// there.
fn set_geometry(interface: &mut Interface, clusters: &[Cluster], voxel_size: f64) {
    let sum = interface.members.iter().fold(Vec3::splat(0.0), |sum, member| sum + member.position);
    let centroid = sum * (1.0 / interface.members.len() as f64);
    interface
        .members
        .iter_mut()
        .for_each(|member| member.position = (member.position - centroid) * voxel_size);
    let clusters = interface.clusters.map(|cluster| clusters.get(cluster as usize));
    let arms = clusters
        .map(|cluster| cluster.map_or(Vec3::splat(0.0), |cluster| centroid - cluster.centre));
    interface.arms = arms.map(|arm| (arm * voxel_size).to_array());
    let half_bond = 0.5 * centre(interface.members[0].bond.step.map(i32::from)).length();
    let bond_length = half_bond * clusters.iter().flatten().count() as f64;
    interface.strain_fraction = bond_length / bond_length.max(arms[0].length() + arms[1].length());
}
