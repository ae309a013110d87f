//! Loading and unloading the chunks of an endless world.

use std::sync::Arc;

use kuzure_voxel::{Cell, Joins, Region};

use super::LiveStructure;
use super::state::{CHUNK, CellRecord, CellRole, DirtyFlags, neighbour_cells};
use crate::cracking::Voxel;

fn region(chunk: Cell) -> Region {
    Region::new(chunk.map(|component| component * CHUNK), [CHUNK; 3])
}

impl LiveStructure {
    /// Whether the world consists of chunks that load and unload.
    pub fn is_endless(&self) -> bool {
        self.state.loaded.is_some()
    }

    /// Whether a cell can be edited. One that is not loaded is an anchor to its neighbours.
    pub fn is_loaded(&self, cell: Cell) -> bool {
        self.state.is_loaded(cell)
    }

    /// Loads a chunk that is not loaded, with voxels that lie in it. Damage that this reveals is
    /// not charged.
    pub fn load_chunk(&mut self, chunk: Cell, voxels: impl IntoIterator<Item = (Cell, Voxel)>) {
        self.state.loaded.iter_mut().for_each(|loaded| _ = Arc::make_mut(loaded).insert(chunk));
        voxels.into_iter().for_each(|(cell, voxel)| self.inherit(cell, voxel));
        self.mark_border_dirty(chunk);
    }

    /// Unloads a chunk and returns its voxels. Its cracks and damage are discarded.
    pub fn unload_chunk(&mut self, chunk: Cell) -> Vec<(Cell, Voxel)> {
        let clear = |cell| {
            Some((
                cell,
                self.get(cell).and_then(|_| self.edit(cell, CellRecord::default(), false))?,
            ))
        };
        let voxels = region(chunk).cells().filter_map(clear).collect();
        self.state.loaded.iter_mut().for_each(|loaded| _ = Arc::make_mut(loaded).remove(&chunk));
        self.mark_border_dirty(chunk);
        voxels
    }

    /// Marks the voxels around a chunk, which have just lost or gained their anchors.
    fn mark_border_dirty(&mut self, chunk: Cell) {
        let Region { min, max } = region(chunk);
        let shell = |other: Cell| {
            let other = region(other);
            let min = [0, 1, 2].map(|axis| other.min[axis].max(min[axis] - 1));
            Region { min, max: [0, 1, 2].map(|axis| other.max[axis].min(max[axis] + 1)) }.cells()
        };
        let near = neighbour_cells(chunk, Joins::Touching)
            .filter(|&other| self.is_loaded(region(other).min));
        for cell in near.collect::<Vec<_>>().into_iter().flat_map(shell) {
            match self.state.role(cell) {
                CellRole::Solid(_) => {
                    self.state.mark_dirty(cell, DirtyFlags { is_edited: true, is_charged: false })
                }
                CellRole::Sand(_) => self.state.wake_sand(cell, false),
                _ => {}
            }
        }
    }
}
