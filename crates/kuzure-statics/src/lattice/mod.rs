//! Voxels and their bonds as bit masks, in tiles of 4 × 4 × 4 cells.
//!
//! An edit costs a few tiles, a search for support visits tiles in place of voxels, and a clone
//! shares every tile with its original.

pub(crate) mod mask;
mod reduction;
mod saved;
mod search;
mod shatter;
mod tile;

use std::sync::Arc;

use kuzure_voxel::{Cell, Joins};
use rustc_hash::FxHashMap;

pub(crate) use reduction::{Patch, ReducedModel, Reduction, ReductionPlan};
pub use saved::SavedLattice;
pub use shatter::Shattering;
pub(crate) use tile::Tile;

use crate::cracking::{BondFailure, Link, Piece, Voxel};
use crate::frame::{beyond, offset};

/// Some cells of a tile: its coordinates, and a mask.
pub(crate) type Part = (Cell, u64);

/// Voxels, and the state of the bonds between them.
#[derive(Clone, Debug, PartialEq)]
pub struct Lattice {
    joins: Joins,
    tiles: FxHashMap<Cell, Arc<Tile>>,
    len: usize,
}

/// Some cells as one part for each tile, sorted.
pub(crate) fn parts_of(cells: impl IntoIterator<Item = Cell>) -> Vec<Part> {
    merged(cells.into_iter().map(mask::address))
}

/// One part for each tile, sorted.
pub(crate) fn merged(parts: impl IntoIterator<Item = Part>) -> Vec<Part> {
    let join = |(key, cells): &mut Part, (kept_key, kept): &mut Part| {
        let is_same = key == kept_key;
        *kept |= if is_same { *cells } else { 0 };
        is_same
    };
    let mut parts: Vec<_> = parts.into_iter().collect();
    parts.dedup_by(join);
    parts.sort_unstable();
    parts.dedup_by(join);
    parts
}

/// Some cells with all of their 26 neighbours.
pub(crate) fn dilated(parts: &[Part]) -> Vec<Part> {
    (0..3).fold(parts.to_vec(), |parts, axis| {
        let mut wider = parts.clone();
        for (&(key, cells), sign) in parts.iter().flat_map(|part| [(part, -1), (part, 1)]) {
            let offset = std::array::from_fn(|along| if along == axis { sign } else { 0 });
            mask::for_each_moved(key, cells, offset, &mut |key, cells| wider.push((key, cells)));
        }
        merged(wider)
    })
}

impl Lattice {
    /// Voxels in distinct cells, with intact bonds and nothing to hold them.
    pub fn new(joins: Joins, voxels: impl IntoIterator<Item = (Cell, Voxel)>) -> Self {
        let mut lattice = Self { joins, tiles: FxHashMap::default(), len: 0 };
        lattice.insert(voxels);
        lattice.rebond(&lattice.parts(), |_| 0);
        lattice
    }

    /// The voxels and the cuts of a piece.
    pub fn of_piece(joins: Joins, piece: &Piece) -> Self {
        let mut lattice = Self::new(joins, piece.voxels.iter().copied());
        piece.cuts.iter().for_each(|&link| _ = lattice.break_bond(link, BondFailure::Cut));
        lattice
    }

    /// The number of voxels.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no voxels.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// What a cell holds.
    pub fn get(&self, cell: Cell) -> Option<Voxel> {
        let (key, bit) = mask::address(cell);
        self.tiles.get(&key)?.get(bit)
    }

    /// Every voxel, in an order that depends only on where they are.
    pub fn voxels(&self) -> impl Iterator<Item = (Cell, Voxel)> {
        self.parts().into_iter().flat_map(|(key, cells)| self.tiles[&key].voxels_in(key, cells))
    }

    /// Removes the voxels of some cells, and returns the connected pieces of the rest.
    pub fn without(mut self, cells: impl IntoIterator<Item = Cell>) -> Vec<Self> {
        let parts = parts_of(cells);
        self.take(&parts);
        self.rebond(&dilated(&parts), |_| 0);
        self.into_pieces()
    }

    /// The filled cells of every tile, sorted.
    pub(crate) fn parts(&self) -> Vec<Part> {
        merged(self.tiles.iter().map(|(&key, tile)| (key, tile.filled)))
    }

    pub(crate) fn tile(&self, key: Cell) -> Option<&Tile> {
        self.tiles.get(&key).map(|tile| &**tile)
    }

    /// Fills those of some cells that are empty. They have no bonds until [`Self::rebond`].
    pub(crate) fn insert(&mut self, voxels: impl IntoIterator<Item = (Cell, Voxel)>) {
        let voxels: Vec<_> =
            voxels.into_iter().map(|(cell, voxel)| (mask::address(cell), voxel)).collect();
        for run in voxels.chunk_by(|a, b| a.0.0 == b.0.0) {
            let tile = Arc::make_mut(self.tiles.entry(run[0].0.0).or_default());
            for &((_, bit), voxel) in run {
                if tile.filled & bit == 0 {
                    tile.insert(bit, voxel);
                    self.len += 1;
                }
            }
        }
    }

    /// A copy of some parts, one for each tile.
    pub(crate) fn copy(&self, parts: &[Part]) -> Self {
        let copy = |&(key, cells): &Part| {
            let tile = self.tiles.get(&key).filter(|tile| tile.filled & cells != 0)?;
            Some((
                key,
                if tile.filled & !cells == 0 { tile.clone() } else { tile.part(cells).into() },
            ))
        };
        let tiles: FxHashMap<_, _> = parts.iter().filter_map(copy).collect();
        Self { joins: self.joins, len: tiles.values().map(|tile| tile.voxels.len()).sum(), tiles }
    }

    /// Moves some parts, one for each tile, into a lattice of their own. Bonds between the two are
    /// left dangling, which is harmless if they are cut.
    pub(crate) fn take(&mut self, parts: &[Part]) -> Self {
        let taken = self.copy(parts);
        for (key, gone) in &taken.tiles {
            match self.tiles.get_mut(key) {
                Some(tile) if tile.filled != gone.filled => *tile = tile.part(!gone.filled).into(),
                _ => _ = self.tiles.remove(key),
            }
        }
        self.len -= taken.len;
        taken
    }

    /// Brings the bonds of some tiles up to date. `fixed` gives a tile's ground and anchors.
    pub(crate) fn rebond(&mut self, parts: &[Part], fixed: impl Fn(Cell) -> u64) {
        for &(key, _) in parts {
            let Some(tile) = self.tiles.get(&key) else { continue };
            let around = std::array::from_fn(|index| beyond(key, offset::from_index(index)));
            let solid = around.map(|key| self.tiles.get(&key).map_or(0, |tile| tile.filled));
            let bonds = tile.bonds_among(solid, around.map(&fixed), self.joins);
            if let Some(tile) = self.tiles.get_mut(&key).filter(|tile| tile.bonds != bonds) {
                Arc::make_mut(tile).bonds = bonds;
            }
        }
    }

    /// Cracks or cuts a bond, and returns whether there was one to break further.
    pub(crate) fn break_bond(&mut self, [a, b]: Link, failure: BondFailure) -> bool {
        let mut has_broken = false;
        for (from, to) in [(a, b), (b, a)] {
            let (key, bit) = mask::address(from);
            let Some(tile) = self.tiles.get_mut(&key) else { continue };
            let is_whole = |set: &tile::BondSet| {
                let cracked = if failure == BondFailure::Cracked { set.cracked } else { 0 };
                beyond(from, set.offset) == to && set.all & !set.cut & !cracked & bit != 0
            };
            if let Some(index) = tile.bonds.iter().position(is_whole) {
                let set = &mut Arc::make_mut(tile).bonds[index];
                set.cracked |= bit;
                set.cut |= if failure == BondFailure::Cut { bit } else { 0 };
                has_broken = true;
            }
        }
        has_broken
    }
}
