//! A sparse grid of voxels with a palette.

use std::num::NonZeroU16;

use crate::block::Block;
use crate::chunks::{Chunks, Slab};
use crate::region::{Cell, Region};

/// An entry of one grid's palette.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(NonZeroU16);

impl BlockId {
    /// Its index in the palette, counted from 0.
    pub fn index(self) -> usize {
        usize::from(self.0.get()) - 1
    }
}

/// Voxels anywhere within [`Grid::REACH`] of the origin. Empty space costs nothing.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    palette: Vec<Block>,
    cells: Chunks<Option<BlockId>>,
    len: usize,
}

impl Grid {
    /// The largest coordinate, in either direction, that readers may give a voxel. Sums of
    /// a few coordinates then fit in an `i32`.
    pub const REACH: i32 = 1 << 26;

    /// Adds a kind of voxel to the palette, unless that already holds 65,535.
    pub fn define(&mut self, block: Block) -> Option<BlockId> {
        let id = NonZeroU16::new(u16::try_from(self.palette.len() + 1).ok()?)?;
        self.palette.push(block);
        Some(BlockId(id))
    }

    /// The palette entry of an id.
    pub fn block(&self, id: BlockId) -> &Block {
        &self.palette[id.index()]
    }

    /// Every kind of voxel, in the order of [`BlockId::index`]. Some may be unused.
    pub fn palette(&self) -> &[Block] {
        &self.palette
    }

    /// The id of every entry of the palette, in order.
    pub fn ids(&self) -> impl Iterator<Item = BlockId> + use<> {
        (1..=self.palette.len() as u16).filter_map(NonZeroU16::new).map(BlockId)
    }

    /// The id of an entry that equals a block, which is added if there is none and there is room.
    pub fn intern(&mut self, block: Block) -> Option<BlockId> {
        self.ids().find(|&id| *self.block(id) == block).or_else(|| self.define(block))
    }

    /// The palette, for editing.
    pub fn palette_mut(&mut self) -> &mut [Block] {
        &mut self.palette
    }

    /// The number of voxels of each palette entry.
    pub fn census(&self) -> Vec<usize> {
        let mut counts = vec![0; self.palette.len()];
        self.voxels().for_each(|(_, id)| counts[id.index()] += 1);
        counts
    }

    /// The number of allocated chunks of 8³ cells, of 1 KiB each.
    pub fn chunk_count(&self) -> usize {
        self.cells.chunk_count()
    }

    /// The block in a cell.
    pub fn get(&self, cell: Cell) -> Option<BlockId> {
        self.cells.get(cell)
    }

    /// Fills or empties a cell.
    pub fn set(&mut self, cell: Cell, block: Option<BlockId>) {
        let before = self.cells.set(cell, block);
        self.len = self.len + usize::from(block.is_some()) - usize::from(before.is_some());
    }

    /// Fills or empties every cell of a region.
    pub fn fill(&mut self, region: Region, block: Option<BlockId>) {
        region.cells().for_each(|cell| self.set(cell, block));
    }

    /// The number of voxels.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no voxels.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Every voxel, in an order that depends only on where the voxels are.
    pub fn voxels(&self) -> impl Iterator<Item = (Cell, BlockId)> {
        self.cells.iter().filter_map(|(cell, block)| Some((cell, block?)))
    }

    /// Every voxel, in slabs of ascending x.
    pub fn slabs(&self) -> Vec<Slab<'_, Option<BlockId>>> {
        self.cells.slabs()
    }

    /// The smallest region that contains every voxel, unless there are none.
    pub fn bounds(&self) -> Option<Region> {
        self.voxels().map(|(cell, _)| Region::of(cell)).reduce(Region::union)
    }
}
