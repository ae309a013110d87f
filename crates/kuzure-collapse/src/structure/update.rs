//! The results of solving a structure.

use kuzure_statics::cracking;
use kuzure_statics::frame::Status;
use kuzure_statics::live::{LiveStructure, Update};

use super::Block;

/// Blocks that broke off together.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece(cracking::Piece);

impl Piece {
    /// Its blocks, by the cells in which they stood.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = ([i32; 3], Block)> {
        self.0.voxels.iter().map(|&(cell, voxel)| (cell, Block(voxel)))
    }
}

/// The result of solving a `Structure`, or the predicted result of an edit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StructureUpdate {
    /// Whether every edit is solved for. Until it is, nothing is known to be safe, and the penalty
    /// may still rise. It stays `false` while the solver fails to converge for some building.
    pub solved: bool,
    /// What broke off, and has left the structure.
    pub pieces: Vec<Piece>,
    /// Each move of a block of sand, in order. It goes to `None` if there is nothing to land on.
    pub moves: Vec<([i32; 3], Option<[i32; 3]>)>,
    /// The blocks that were found with no path to the ground.
    pub unsupported: usize,
    /// The bonds that cracked.
    pub cracked_bonds: usize,
    /// The highest utilisation in the buildings that were solved, before cracks relieved it.
    pub max_utilisation: f64,
    /// The rise of the structure's penalty.
    pub penalty: f64,
    /// The work that was done. A unit takes about 5 ns.
    pub work: u64,
}

impl StructureUpdate {
    pub(super) fn new(status: Status, update: Update) -> Self {
        Self {
            solved: status == Status::Converged,
            pieces: update.pieces.into_iter().map(Piece).collect(),
            moves: update.moves,
            unsupported: update.loose,
            cracked_bonds: update.cracked,
            max_utilisation: update.peak,
            penalty: update.penalty,
            work: update.work,
        }
    }

    /// Whether all is solved, and nothing cracked or lost its support.
    pub fn holds(&self) -> bool {
        self.solved && self.cracked_bonds == 0 && self.unsupported == 0
    }
}

/// The public form of a structure's latest update. It counts as solved only once all sand is at rest.
pub fn report(structure: &LiveStructure, update: Update) -> StructureUpdate {
    let status = if structure.is_still() { structure.status() } else { Status::Unfinished };
    StructureUpdate::new(status, update)
}
