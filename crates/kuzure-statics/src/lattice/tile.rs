//! The voxels of one tile, and their bonds.

use kuzure_voxel::{Cell, Joins};

use super::mask;
use crate::cracking::Voxel;
use crate::frame::offset::{self, BETWEEN, Offset};

/// The bonds that leave the voxels of a tile along one offset. Each field is a mask of those voxels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct BondSet {
    pub offset: Offset,
    pub all: u64,
    /// Those that lead to the ground or to an anchor.
    pub fixed: u64,
    pub cut: u64,
    pub cracked: u64,
}

impl BondSet {
    /// The bonds that carry load to another voxel.
    pub fn joining(&self) -> u64 {
        self.all & !self.cut & !self.fixed
    }

    /// The bonds that carry load to the ground or to an anchor.
    pub fn grounding(&self) -> u64 {
        self.fixed & !self.cut
    }

    fn within(self, mask: u64) -> Self {
        let Self { offset, all, fixed, cut, cracked } = self;
        let [all, fixed, cut, cracked] = [all, fixed, cut, cracked].map(|bonds| bonds & mask);
        Self { offset, all, fixed, cut, cracked }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tile {
    pub filled: u64,
    /// In the order of their bits.
    pub voxels: Vec<Voxel>,
    /// A bond between two voxels is listed from both ends.
    pub bonds: Vec<BondSet>,
}

impl Tile {
    fn rank(&self, bit: u64) -> usize {
        (self.filled & (bit - 1)).count_ones() as usize
    }

    pub fn get(&self, bit: u64) -> Option<Voxel> {
        (self.filled & bit != 0).then(|| self.voxels[self.rank(bit)])
    }

    /// The voxels under a mask of filled cells.
    pub fn voxels_in(&self, key: Cell, cells: u64) -> impl Iterator<Item = (Cell, Voxel)> + Clone {
        mask::bits(cells).map(move |bit| (mask::first_cell(key, bit), self.voxels[self.rank(bit)]))
    }

    /// Fills an empty cell, and leaves the bonds as they are.
    pub fn insert(&mut self, bit: u64, voxel: Voxel) {
        self.voxels.insert(self.rank(bit), voxel);
        self.filled |= bit;
    }

    /// A copy with only the voxels under a mask, and the bonds that leave them.
    pub fn part(&self, cells: u64) -> Self {
        let filled = self.filled & cells;
        let bonds = self.bonds.iter().map(|set| set.within(filled)).filter(|set| set.all != 0);
        let voxels = mask::bits(filled).map(|bit| self.voxels[self.rank(bit)]).collect();
        Self { filled, voxels, bonds: bonds.collect() }
    }

    /// The bonds that its surroundings call for, of which the broken ones stay broken. The masks
    /// are those of this tile and its neighbours.
    pub fn bonds_among(&self, solid: [u64; 27], fixed: [u64; 27], joins: Joins) -> Vec<BondSet> {
        let (solid, fixed) = (mask::neighbours(solid), mask::neighbours(fixed));
        let occupied = |index: usize| solid[index] | fixed[index];
        let along = |index: usize| {
            let between = offset::indices_in(BETWEEN[index]).fold(0, |all, at| all | occupied(at));
            let (offset, all) = (offset::from_index(index), occupied(index) & !between);
            let old = self.bonds.iter().find(|set| set.offset == offset).copied();
            let set = BondSet { offset, all, fixed: fixed[index], ..old.unwrap_or_default() };
            set.within(all & self.filled)
        };
        let sets = offset::indices_in(offset::candidates(joins)).map(along);
        sets.filter(|set| set.all != 0).collect()
    }

    /// The cells of `within` that the bonds of `holding` join to `seed` without leaving the tile.
    pub fn flood(&self, seed: u64, within: u64, holding: impl Fn(&BondSet) -> u64) -> u64 {
        let mut reached = seed;
        loop {
            let spread = |reached: u64, set: &BondSet| {
                reached | mask::moved_within(reached & holding(set), set.offset) & within
            };
            let next = self.bonds.iter().fold(reached, spread);
            if next == reached || next == within {
                return next;
            }
            reached = next;
        }
    }
}
