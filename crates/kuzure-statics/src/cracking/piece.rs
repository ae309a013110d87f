//! A detached piece, and how impacts break it further.

use kuzure_core::union_find::UnionFind;
use kuzure_voxel::{Cell, MaterialId};

use super::broken_bonds::{Link, cell_pair};
use super::clusters::{ClusterMode, ClusterPlan, Clusters};
use super::{CrackModel, FrameFactory, Load};
use crate::frame::{Bond, Frame, Node, Status};
use crate::tuning;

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

/// The fragments of a piece after an impact.
#[derive(Clone, Debug)]
pub struct PieceFragments {
    /// There may be only one, with more cuts than before.
    pub pieces: Vec<Piece>,
    /// The bonds that broke.
    pub cracked: usize,
    /// The fraction of the impact that the piece carried before the first bond broke.
    pub borne: f64,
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

    /// Breaks the piece under loads that its own inertia balances, or returns `None` if it carries
    /// them. The loads are along the axes of its cells. Clusters have about `min_voxels` voxels or
    /// more.
    ///
    /// Cracks carry nothing here: between fragments, rigid-body contacts take over.
    pub fn shatter(
        &self,
        factory: &FrameFactory,
        loads: &[(Cell, Load)],
        min_voxels: usize,
    ) -> Option<PieceFragments> {
        let mut frame = factory.free_frame(self.voxels.iter().copied());
        for &[from, to] in &self.cuts {
            let offset = [0, 1, 2].map(|axis| (to[axis] - from[axis]) as i8);
            let bond = frame.node_at(from).map(|node| Bond { node, step: offset });
            bond.filter(|&bond| frame.has(bond)).into_iter().for_each(|bond| frame.cut(bond));
        }
        let loads: Vec<_> =
            loads.iter().filter_map(|&(cell, load)| Some((frame.node_at(cell)?, load))).collect();
        let focus = loads.iter().map(|load| load.0).collect();
        let plan = ClusterPlan {
            boxes: tuning::IMPACT_BOXES,
            min_voxels,
            focus,
            ..ClusterPlan::default()
        };
        let mut clusters = Clusters::new(&frame, &plan, ClusterMode::FreeBody, factory.simd_level);
        clusters.set_loads(&frame, loads.into_iter());

        let (mut broken, mut peak) = (Vec::new(), None);
        for _ in 0..tuning::MAX_IMPACT_ROUNDS {
            let solved = clusters.solve(u64::MAX) == Status::Converged;
            let stressed = if solved { clusters.stressed(1.0) } else { Vec::new() };
            peak.get_or_insert(stressed.iter().fold(1.0, |peak, interface| interface.1.max(peak)));
            let cracked = clusters.crack_worst(stressed, tuning::IMPACT_CRACK_FRACTION);
            if cracked.is_empty() {
                break;
            }
            clusters.cut_cracks();
            broken.extend(cracked);
        }
        let peak = peak.filter(|_| !broken.is_empty())?;
        broken.iter().for_each(|&bond| frame.cut(bond));
        let cuts =
            self.cuts.iter().copied().chain(broken.iter().map(|&bond| cell_pair(&frame, bond)));
        let pieces = Self::from_components(
            &frame,
            &frame.nodes().collect::<Vec<_>>(),
            |_| true,
            cuts,
            |cell| self.get(cell),
        );
        Some(PieceFragments { pieces, cracked: broken.len(), borne: 1.0 / peak })
    }
}
