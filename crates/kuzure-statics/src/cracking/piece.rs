//! A part that has come loose, and how blows break it further.

use kuzure_voxel::{Cell, MaterialId};

use super::grains::{Grains, Plan};
use super::scars::{Link, link};
use super::sets::Sets;
use super::{Joints, Load, Rules};
use crate::frame::{Bond, Frame, Node, Status};

/// The blocks into which a struck piece is divided. Its shards are divided afresh when struck.
const BLOCKS: usize = 96;

/// A round of a blow cracks the seams that reach this share of the peak. It is lower than at rest,
/// because a blow is over before one crack can relieve the next.
const SHARE: f64 = 0.6;

/// The most rounds in one blow. What is left of it strikes again in the next step.
const ROUNDS: usize = 12;

/// What fills a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Voxel {
    /// What it is made of.
    pub material: MaterialId,
    /// Whether it is fixed and unbreakable.
    pub anchor: bool,
    /// The host's own name for it, which stays with it wherever it goes.
    pub tag: u32,
}

impl From<MaterialId> for Voxel {
    fn from(material: MaterialId) -> Self {
        Self { material, anchor: false, tag: 0 }
    }
}

/// Voxels that hold together, and that nothing holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Piece {
    /// In the order of the cells in which they stood.
    pub voxels: Vec<(Cell, Voxel)>,
    /// The bonds within it that are broken.
    pub cuts: Vec<Link>,
}

/// What a blow left of a piece.
#[derive(Clone, Debug)]
pub struct Shards {
    /// There may be only one, with more cuts than before.
    pub pieces: Vec<Piece>,
    /// The bonds that broke.
    pub cracked: usize,
    /// The share of the blow that the piece bore before the first did.
    pub borne: f64,
}

impl Piece {
    /// What a voxel of it is.
    pub fn get(&self, cell: Cell) -> Option<Voxel> {
        let found = self.voxels.binary_search_by_key(&cell, |voxel| voxel.0);
        found.ok().map(|at| self.voxels[at].1)
    }

    /// Sorts loose nodes into the pieces that their whole bonds make, lowest cell first.
    pub(crate) fn gather(
        frame: &Frame,
        mut nodes: Vec<Node>,
        is_whole: impl Fn(Bond) -> bool,
        cuts: impl IntoIterator<Item = Link>,
        voxel: impl Fn(Cell) -> Option<Voxel>,
    ) -> Vec<Self> {
        nodes.sort_unstable_by_key(|&node| frame.cell(node));
        let mut ranks = vec![usize::MAX; frame.slots()];
        nodes.iter().enumerate().for_each(|(rank, node)| ranks[node.index()] = rank);
        let rank = |node: Node| Some(ranks[node.index()]).filter(|&rank| rank != usize::MAX);
        let mut sets = Sets::new(nodes.len());
        for (own, &node) in nodes.iter().enumerate() {
            for bond in frame.bonds_of(node).filter(|&bond| bond.node == node && is_whole(bond)) {
                frame.other(bond).and_then(rank).into_iter().for_each(|it| sets.join(own, it));
            }
        }
        let mut pieces: Vec<Self> = Vec::new();
        let mut piece_of = Vec::with_capacity(nodes.len());
        for (own, &node) in nodes.iter().enumerate() {
            let piece = piece_of.get(sets.find(own)).copied().unwrap_or(pieces.len());
            pieces.resize_with(pieces.len().max(piece + 1), Self::default);
            pieces[piece].voxels.extend(voxel(frame.cell(node)).map(|it| (frame.cell(node), it)));
            piece_of.push(piece);
        }
        for cut in cuts {
            let ends = cut.map(|cell| frame.node_at(cell).and_then(rank).map(|it| piece_of[it]));
            if let [Some(a), Some(b)] = ends
                && a == b
            {
                pieces[a].cuts.push(cut);
            }
        }
        pieces
    }

    /// Breaks it under loads that its own inertia balances, unless it bears them all. The loads
    /// are along the axes of its cells. Blocks of under `least` voxels are not aimed for.
    ///
    /// Its cracks carry nothing: between shards, contacts take over.
    pub fn shatter(&self, rules: &Rules, loads: &[(Cell, Load)], least: usize) -> Option<Shards> {
        let mut frame = rules.frame(false, self.voxels.iter().copied());
        for &[from, to] in &self.cuts {
            let step = [0, 1, 2].map(|axis| (to[axis] - from[axis]) as i8);
            let bond = frame.node_at(from).map(|node| Bond { node, step });
            bond.filter(|&bond| frame.has(bond)).into_iter().for_each(|bond| frame.cut(bond));
        }
        let loads: Vec<_> =
            loads.iter().filter_map(|&(cell, load)| Some((frame.node_at(cell)?, load))).collect();
        let focus = loads.iter().map(|load| load.0).collect();
        let plan = Plan { blocks: BLOCKS, least, focus, ..Plan::default() };
        let mut grains = Grains::new(&frame, &plan, true, rules.path);
        grains.set_loads(&frame, loads.into_iter());

        let (mut broken, mut peak) = (Vec::new(), None);
        for _ in 0..ROUNDS {
            let solved = grains.solve(u64::MAX) == Status::Converged;
            let strained = if solved { grains.strained(1.0) } else { Vec::new() };
            peak.get_or_insert(strained.iter().fold(1.0, |peak, seam| seam.1.max(peak)));
            let cracked = grains.crack_worst(strained, SHARE);
            if cracked.is_empty() {
                break;
            }
            grains.delete_cracks();
            broken.extend(cracked);
        }
        let peak = peak.filter(|_| !broken.is_empty())?;
        broken.iter().for_each(|&bond| frame.cut(bond));
        let cuts = self.cuts.iter().copied().chain(broken.iter().map(|&bond| link(&frame, bond)));
        let pieces =
            Self::gather(&frame, frame.nodes().collect(), |_| true, cuts, |it| self.get(it));
        Some(Shards { pieces, cracked: broken.len(), borne: 1.0 / peak })
    }
}
