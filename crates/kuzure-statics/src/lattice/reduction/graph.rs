//! The clusters of a lattice that has been cut into boxes, and the bonds between them.

use kuzure_core::union_find::UnionFind;
use kuzure_voxel::Cell;
use rustc_hash::FxHashMap;

use super::Patch;
use crate::cracking::Link;
use crate::frame::{Offset, offset};
use crate::lattice::tile::BondSet;
use crate::lattice::{Lattice, Part, mask};
use crate::spring::GROUND;
use crate::tuning;

/// The connected parts of each box, where neither a crack nor a weak bond connects anything.
pub(super) struct Graph {
    pub clusters: Vec<Vec<Part>>,
    /// Sorted by the pair of clusters that they join.
    pub patches: Vec<Patch>,
    /// The cells of each tile, by cluster.
    owners: FxHashMap<Cell, Vec<(u64, u32)>>,
}

/// For a tile and an offset, the weak bonds that leave it.
fn weak_masks(weak: &[Link]) -> FxHashMap<(Cell, Offset), u64> {
    let mut masks = FxHashMap::<_, u64>::default();
    for [from, to] in weak.iter().flat_map(|&[a, b]| [[a, b], [b, a]]) {
        let (key, bit) = mask::address(from);
        let offset = [0, 1, 2].map(|axis| to[axis].wrapping_sub(from[axis]) as i8);
        *masks.entry((key, offset)).or_default() |= bit;
    }
    masks
}

impl Graph {
    pub fn new(lattice: &Lattice, boxes: &[Vec<Part>], weak: &[Link], work: &mut u64) -> Self {
        let weak = weak_masks(weak);
        let holding = |key: Cell, set: &BondSet| {
            set.joining() & !set.cracked & !weak.get(&(key, set.offset)).copied().unwrap_or(0)
        };

        // A node is a connected part of a tile within a box.
        let (mut nodes, mut owners) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for (index, parts) in boxes.iter().enumerate() {
            for &(key, mut left) in parts {
                while let Some(seed) = mask::bits(left).next() {
                    let cells = lattice.tiles[&key].flood(seed, left, |set| holding(key, set));
                    owners.entry(key).or_default().push((cells, nodes.len() as u32));
                    nodes.push((index, key, cells));
                    left &= !cells;
                }
            }
        }
        *work += tuning::GRAPH_NODE_WORK * nodes.len() as u64;

        let (mut sets, mut patches) = (UnionFind::new(nodes.len()), Vec::new());
        for (own, &(own_box, key, cells)) in (0..).zip(&nodes) {
            for set in &lattice.tiles[&key].bonds {
                let (offset, fixed) = (set.offset, cells & set.grounding());
                let grounded = Patch { clusters: [own, GROUND], key, cells: fixed, offset };
                patches.extend((fixed != 0).then_some(grounded));
                if offset < [0; 3] {
                    continue;
                }
                let firm = cells & holding(key, set);
                for (bonds, is_firm) in [(firm, true), (cells & set.joining() & !firm, false)] {
                    mask::for_each_moved(key, bonds, offset, &mut |key, ends| {
                        for &(cells, other) in owners.get(&key).into_iter().flatten() {
                            let (cells, offset) = (cells & ends, offset::reversed(offset));
                            if cells != 0 && is_firm && nodes[other as usize].0 == own_box {
                                sets.union(own as usize, other as usize);
                            } else if cells != 0 {
                                patches.push(Patch { clusters: [other, own], key, cells, offset });
                            }
                        }
                    });
                }
            }
        }

        let (mut clusters, mut cluster_of_root) = (Vec::new(), vec![GROUND; nodes.len()]);
        let mut cluster_of = Vec::with_capacity(nodes.len());
        for (node, &(_, key, cells)) in nodes.iter().enumerate() {
            let cluster = &mut cluster_of_root[sets.find(node)];
            if *cluster == GROUND {
                *cluster = clusters.len() as u32;
                clusters.push(Vec::new());
            }
            clusters[*cluster as usize].push((key, cells));
            cluster_of.push(*cluster);
        }
        let cluster = |node: u32| cluster_of.get(node as usize).copied().unwrap_or(GROUND);
        owners.values_mut().flatten().for_each(|(_, node)| *node = cluster(*node));
        patches.iter_mut().for_each(|patch| patch.clusters = patch.clusters.map(cluster));
        patches.retain(|patch| patch.clusters[0] != patch.clusters[1]);
        patches.sort_by_key(Patch::pair);
        Self { clusters, patches, owners }
    }

    /// The cluster that holds a cell.
    pub fn cluster_at(&self, cell: Cell) -> Option<u32> {
        let (key, bit) = mask::address(cell);
        Some(self.owners.get(&key)?.iter().find(|(cells, _)| cells & bit != 0)?.1)
    }
}
