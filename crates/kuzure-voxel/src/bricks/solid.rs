//! A model as the bricklayer sees it: cells of one or more voxels, and how much each shows.

use std::array;

use crate::chunks::Chunks;
use crate::grid::{BlockId, Grid};
use crate::region::{Cell, Region, shifted};

/// What an open face counts for, where a buried voxel counts 1. Buried colours matter a little,
/// since they show in the rubble.
const FACE_WEIGHT: u32 = 100;

#[derive(Clone, Copy, PartialEq)]
struct Look {
    block: BlockId,
    weight: u32,
}

/// The filled cells of a model, counted from its lowest corner.
pub(super) struct Solid<'a> {
    grid: &'a Grid,
    looks: Chunks<Option<Look>>,
    /// Sorted by y, then z, then x.
    cells: Vec<Cell>,
}

impl<'a> Solid<'a> {
    /// Gathers the voxels into cubes of `edge` voxels, from `origin` on.
    pub fn new(grid: &'a Grid, origin: Cell, edge: i32) -> Self {
        let place = |(voxel, block): (Cell, BlockId)| {
            let [x, y, z] = array::from_fn(|axis| (voxel[axis] - origin[axis]) / edge);
            // Undersides are seldom seen.
            let open = [(0, -1), (0, 1), (1, 1), (2, -1), (2, 1)]
                .into_iter()
                .filter(|&(axis, by)| grid.get(shifted(voxel, axis, by)).is_none());
            ([y, z, x], Look { block, weight: 1 + FACE_WEIGHT * open.count() as u32 })
        };
        let mut voxels: Vec<_> = grid.voxels().map(place).collect();
        voxels.sort_unstable_by_key(|&(cell, _)| cell);
        let groups = || voxels.chunk_by(|a, b| a.0 == b.0);

        // Less than half full, so that a wall one voxel thick survives and carries what it did.
        let most_of_a_wall = (edge as usize).saturating_pow(2).saturating_mul(3).div_ceil(4);
        let enough = most_of_a_wall.min(groups().map(<[_]>::len).max().unwrap_or(0));
        let mut solid = Self { grid, looks: Chunks::default(), cells: Vec::new() };
        for group in groups().filter(|group| group.len() >= enough) {
            let [y, z, x] = group[0].0;
            *solid.looks.get_mut([x, y, z]) = dominant(group.iter().map(|&(_, look)| look));
            solid.cells.push([x, y, z]);
        }
        solid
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
        self.looks.get(cell).is_some()
    }

    /// Whether a cell is filled or in the ground.
    pub fn is_firm(&self, cell: Cell) -> bool {
        cell[1] < self.floor() || self.is_filled(cell)
    }

    /// The colour of a filled cell, and how much it shows.
    pub fn color(&self, cell: Cell) -> Option<([u8; 3], u32)> {
        self.looks.get(cell).map(|look| (self.grid.block(look.block).color, look.weight))
    }

    /// The kind of voxel that shows most in a region.
    pub fn main_block(&self, region: Region) -> Option<BlockId> {
        dominant(region.cells().filter_map(|cell| self.looks.get(cell))).map(|look| look.block)
    }
}

/// The block with the most weight, and that weight. A mean would invent colours.
fn dominant(looks: impl Iterator<Item = Look>) -> Option<Look> {
    let mut totals: Vec<Look> = Vec::new();
    for look in looks {
        match totals.iter_mut().find(|total| total.block == look.block) {
            Some(total) => total.weight = total.weight.saturating_add(look.weight),
            None => totals.push(look),
        }
    }
    totals.into_iter().max_by_key(|total| (total.weight, total.block))
}
