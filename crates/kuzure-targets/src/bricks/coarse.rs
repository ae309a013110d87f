//! A downsampled model: cells of one or more voxels, each weighted by its visibility.

use std::array;

use kuzure_voxel::{BlockId, Cell, Chunks, Grid, Region, shifted};

use crate::tuning::FACE_WEIGHT;

#[derive(Clone, Copy, PartialEq)]
struct WeightedBlock {
    block: BlockId,
    weight: u32,
}

/// The filled cells of a model, counted from its lowest corner.
pub(super) struct CoarseGrid<'a> {
    grid: &'a Grid,
    blocks: Chunks<Option<WeightedBlock>>,
    /// Sorted by y, then z, then x.
    cells: Vec<Cell>,
}

impl<'a> CoarseGrid<'a> {
    /// Downsamples to cubes of `edge` voxels, starting at `origin`.
    pub fn new(grid: &'a Grid, origin: Cell, edge: i32) -> Self {
        let place = |(voxel, block): (Cell, BlockId)| {
            let [x, y, z] = array::from_fn(|axis| (voxel[axis] - origin[axis]) / edge);
            // Undersides are seldom seen.
            let open = [(0, -1), (0, 1), (1, 1), (2, -1), (2, 1)]
                .into_iter()
                .filter(|&(axis, by)| grid.get(shifted(voxel, axis, by)).is_none());
            ([y, z, x], WeightedBlock { block, weight: 1 + FACE_WEIGHT * open.count() as u32 })
        };
        let mut voxels: Vec<_> = grid.voxels().map(place).collect();
        voxels.sort_unstable_by_key(|&(cell, _)| cell);
        let groups = || voxels.chunk_by(|a, b| a.0 == b.0);

        // The threshold is under half of a cell, so that a wall one voxel thick survives.
        let wall_voxels = (edge as usize).saturating_pow(2).saturating_mul(3).div_ceil(4);
        let threshold = wall_voxels.min(groups().map(<[_]>::len).max().unwrap_or(0));
        let mut coarse = Self { grid, blocks: Chunks::default(), cells: Vec::new() };
        for group in groups().filter(|group| group.len() >= threshold) {
            let [y, z, x] = group[0].0;
            *coarse.blocks.get_mut([x, y, z]) =
                dominant(group.iter().map(|&(_, weighted)| weighted));
            coarse.cells.push([x, y, z]);
        }
        coarse
    }

    /// The filled cells, lowest layer first.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The height of the lowest layer, which stands on the ground.
    pub fn floor(&self) -> i32 {
        self.cells.first().map_or(0, |cell| cell[1])
    }

    pub fn is_filled(&self, cell: Cell) -> bool {
        self.blocks.get(cell).is_some()
    }

    /// Whether a cell is filled or in the ground.
    pub fn is_filled_or_ground(&self, cell: Cell) -> bool {
        cell[1] < self.floor() || self.is_filled(cell)
    }

    /// The colour of a filled cell, and its weight.
    pub fn color(&self, cell: Cell) -> Option<([u8; 3], u32)> {
        self.blocks
            .get(cell)
            .map(|weighted| (self.grid.block(weighted.block).color, weighted.weight))
    }

    /// The most visible kind of voxel in a region.
    pub fn dominant_block(&self, region: Region) -> Option<BlockId> {
        dominant(region.cells().filter_map(|cell| self.blocks.get(cell)))
            .map(|weighted| weighted.block)
    }
}

/// The block with the most weight, and that weight. A mean would invent colours.
fn dominant(blocks: impl Iterator<Item = WeightedBlock>) -> Option<WeightedBlock> {
    let mut totals: Vec<WeightedBlock> = Vec::new();
    for weighted in blocks {
        match totals.iter_mut().find(|total| total.block == weighted.block) {
            Some(total) => total.weight = total.weight.saturating_add(weighted.weight),
            None => totals.push(weighted),
        }
    }
    totals.into_iter().max_by_key(|total| (total.weight, total.block))
}
