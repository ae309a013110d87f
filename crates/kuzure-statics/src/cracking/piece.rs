//! A detached piece.

use kuzure_core::union_find::UnionFind;
use kuzure_voxel::{Cell, MaterialId};

use super::Link;
use crate::frame::{Bond, Frame, Node};

/// What fills a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Voxel {
    /// What it is made of.
    pub material: MaterialId,
    /// Whether it is fixed and unbreakable.
    pub anchor: bool,
    /// The host's own identifier, which stays with the voxel when it moves.
    pub tag: u32,
}

impl From<MaterialId> for Voxel {
    fn from(material: MaterialId) -> Self {
        Self { material, anchor: false, tag: 0 }
    }
}

/// Connected voxels with no support.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Piece {
    /// Sorted by the cells in which they stood.
    pub voxels: Vec<(Cell, Voxel)>,
    /// The bonds within it that are broken.
    pub cuts: Vec<Link>,
}

impl Piece {
    /// The piece's voxel in a cell.
    pub fn get(&self, cell: Cell) -> Option<Voxel> {
        let found = self.voxels.binary_search_by_key(&cell, |voxel| voxel.0);
        found.ok().map(|index| self.voxels[index].1)
    }

    /// Groups detached nodes into the connected components of their intact bonds, lowest cell
    /// first.
    pub(crate) fn from_components(
        frame: &Frame,
        nodes: &[Node],
        is_intact: impl Fn(Bond) -> bool,
        cuts: impl IntoIterator<Item = Link>,
        voxel: impl Fn(Cell) -> Option<Voxel>,
    ) -> Vec<Self> {
        let mut order: Vec<_> =
            (0_u32..).zip(nodes).map(|(index, &node)| (frame.cell(node), index)).collect();
        order.sort_unstable();
        let nodes: Vec<_> = order.iter().map(|&(_, index)| nodes[index as usize]).collect();
        let mut ranks = vec![usize::MAX; frame.index_bound()];
        nodes.iter().enumerate().for_each(|(rank, node)| ranks[node.index()] = rank);
        let rank_of = |node: Node| Some(ranks[node.index()]).filter(|&rank| rank != usize::MAX);
        let mut sets = UnionFind::new(nodes.len());
        for (rank, &node) in nodes.iter().enumerate() {
            for bond in frame.bonds_of(node).filter(|&bond| bond.node == node && is_intact(bond)) {
                if let Some(other) = frame.other(bond).and_then(rank_of) {
                    sets.union(rank, other);
                }
            }
        }
        let mut pieces: Vec<Self> = Vec::new();
        let mut piece_of = Vec::with_capacity(nodes.len());
        for (rank, &node) in nodes.iter().enumerate() {
            let piece = piece_of.get(sets.find(rank)).copied().unwrap_or(pieces.len());
            pieces.resize_with(pieces.len().max(piece + 1), Self::default);
            pieces[piece]
                .voxels
                .extend(voxel(frame.cell(node)).map(|voxel| (frame.cell(node), voxel)));
            piece_of.push(piece);
        }
        for cut in cuts {
            let ends =
                cut.map(|cell| frame.node_at(cell).and_then(rank_of).map(|rank| piece_of[rank]));
            if let [Some(a), Some(b)] = ends
                && a == b
            {
                pieces[a].cuts.push(cut);
            }
        }
        pieces
    }
}
