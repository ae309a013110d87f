//! The persistent state of a live structure, from which all solver state can be rebuilt.

use std::collections::BTreeMap;
use std::sync::Arc;

use kuzure_core::math::Vec3;
use kuzure_voxel::{Cell, Chunks, Joins, MaterialId};
use rustc_hash::FxHashSet;

use crate::cracking::{BrokenBonds, FrameFactory, Load, Voxel};
use crate::frame::GRAVITY;

/// The edge, in cells, of the chunks that an endless world loads and unloads.
pub const CHUNK: i32 = 16;

/// How far from the origin a cell may lie, along each axis.
pub const REACH: i32 = kuzure_voxel::Grid::REACH;

/// The anchor that stands in for a cell that is not loaded.
const UNLOADED: Voxel = Voxel { material: MaterialId::STONE, anchor: true, tag: 0 };

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct CellRecord {
    pub voxel: Option<Voxel>,
    pub damage: f32,
    pub utilisation: f32,
}

/// Why a cell must be processed again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct DirtyFlags {
    /// Whether its contents or bonds changed, and not only its load.
    pub is_edited: bool,
    /// Whether the damage that follows is added to the penalty.
    pub is_charged: bool,
}

/// The structural role of a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum CellRole {
    Air,
    /// Below the ground, which has bonds of its own.
    Underground,
    Fixed(Voxel),
    Sand(Voxel),
    Solid(Voxel),
}

/// The persistent state of a [`LiveStructure`](super::LiveStructure): plain data, with no solver in it.
#[derive(Clone, Debug)]
pub struct State {
    pub(super) factory: Arc<FrameFactory>,
    /// Whether overloaded and unsupported voxels break off, or only take damage.
    pub(super) falls: bool,
    /// The magnitude of gravity, in m/s².
    pub(super) gravity: f64,
    pub(super) records: Chunks<CellRecord>,
    pub(super) len: usize,
    pub(super) broken_bonds: BrokenBonds,
    pub(super) loads: BTreeMap<Cell, Load>,
    /// In an endless world, the chunks that are loaded.
    pub(super) loaded: Option<Arc<FxHashSet<Cell>>>,
    pub(super) dirty: BTreeMap<Cell, DirtyFlags>,
    /// Sand that may move, by height and then cell, and whether its damage is charged.
    pub(super) active_sand: BTreeMap<(i32, Cell), bool>,
    /// Counts sideways moves of sand, so that they go each way in turn.
    pub(super) slide_count: usize,
    /// The lowest layer that ever held a voxel.
    pub(super) lowest_layer: i32,
    pub(super) penalty: f64,
}

pub(super) fn chunk_of(cell: Cell) -> Cell {
    cell.map(|component| component.div_euclid(CHUNK))
}

pub(super) fn above([x, y, z]: Cell, by: i32) -> Cell {
    [x, y + by, z]
}

/// The offsets to all 26 neighbours, those across a face first.
const OFFSETS: [Cell; 26] = {
    let (mut offsets, mut next, mut index) = ([[0; 3]; 26], [0, 6], 0_i32);
    while index < 27 {
        let offset = [index / 9 - 1, index / 3 % 3 - 1, index % 3 - 1];
        let axes_crossed = offset[0].abs() + offset[1].abs() + offset[2].abs();
        if axes_crossed > 0 {
            offsets[next[(axes_crossed > 1) as usize]] = offset;
            next[(axes_crossed > 1) as usize] += 1;
        }
        index += 1;
    }
    offsets
};

/// The cells to which a cell may have a bond.
pub(super) fn neighbour_cells(
    [x, y, z]: Cell,
    joins: Joins,
) -> impl ExactSizeIterator<Item = Cell> {
    let count = if joins == Joins::Faces { 6 } else { 26 };
    OFFSETS[..count].iter().map(move |[i, j, k]| [x + i, y + j, z + k])
}

impl State {
    pub(super) fn new(factory: Arc<FrameFactory>, endless: bool, falls: bool) -> Self {
        let (records, broken_bonds, loads, dirty, active_sand) = Default::default();
        let (loaded, lowest_layer) = (endless.then(Arc::default), i32::MAX);
        let (len, slide_count, penalty) = (0, 0, 0.0);
        Self {
            factory,
            falls,
            gravity: GRAVITY,
            records,
            len,
            broken_bonds,
            loads,
            loaded,
            dirty,
            active_sand,
            slide_count,
            lowest_layer,
            penalty,
        }
    }

    /// The cells in which another state has another voxel.
    pub(super) fn differences(&self, other: &Self) -> Vec<Cell> {
        self.records.differences(&other.records, |a, b| a.voxel != b.voxel)
    }

    pub(super) fn is_loaded(&self, cell: Cell) -> bool {
        self.loaded.as_ref().is_none_or(|loaded| loaded.contains(&chunk_of(cell)))
    }

    pub(super) fn role(&self, cell: Cell) -> CellRole {
        match self.records.get(cell).voxel {
            _ if self.factory.setup().ground.is_some_and(|ground| cell[1] < ground) => {
                CellRole::Underground
            }
            None if self.is_loaded(cell) => CellRole::Air,
            None => CellRole::Fixed(UNLOADED),
            Some(voxel) if voxel.anchor => CellRole::Fixed(voxel),
            Some(voxel) if self.factory.materials()[voxel.material].loose => CellRole::Sand(voxel),
            Some(voxel) => CellRole::Solid(voxel),
        }
    }

    /// The sand that is stacked on a cell, from the bottom up.
    pub(super) fn sand_on(&self, cell: Cell) -> impl Iterator<Item = (Cell, Voxel)> {
        (1..).map_while(move |up| match self.role(above(cell, up)) {
            CellRole::Sand(voxel) => Some((above(cell, up), voxel)),
            _ => None,
        })
    }

    /// The external load on a solid voxel, with the weight and the loads of the sand on it.
    pub(super) fn load_on(&self, cell: Cell) -> Load {
        let mut load = self.loads.get(&cell).copied().unwrap_or_default();
        for (cell, sand) in self.sand_on(cell) {
            load.force += Vec3::new(0.0, -self.gravity * self.factory.mass(sand), 0.0);
            load += self.loads.get(&cell).copied().unwrap_or_default();
        }
        load
    }

    pub(super) fn mark_dirty(&mut self, cell: Cell, flags: DirtyFlags) {
        let entry = self.dirty.entry(cell).or_default();
        entry.is_edited |= flags.is_edited;
        entry.is_charged |= flags.is_charged;
    }

    /// Marks the load as changed on the voxel that carries a cell, through any sand between.
    pub(super) fn mark_load_dirty(&mut self, mut cell: Cell, is_charged: bool) {
        while let CellRole::Sand(_) = self.role(cell) {
            cell = above(cell, -1);
        }
        if let CellRole::Solid(_) = self.role(cell) {
            self.mark_dirty(cell, DirtyFlags { is_edited: false, is_charged });
        }
    }

    /// Replaces a cell's record, drops its broken bonds and its load, and wakes the sand nearby.
    pub(super) fn replace_record(
        &mut self,
        cell: Cell,
        record: CellRecord,
        is_charged: bool,
    ) -> CellRecord {
        let has_sand = |state: &Self| {
            [cell, above(cell, 1)]
                .into_iter()
                .any(|cell| matches!(state.role(cell), CellRole::Sand(_)))
        };
        let had_sand = has_sand(self);
        let before = self.records.set(cell, record);
        self.len += usize::from(record.voxel.is_some());
        self.len -= usize::from(before.voxel.is_some());
        self.lowest_layer = self.lowest_layer.min(cell[1]);
        self.broken_bonds.remove_at(cell);
        self.loads.remove(&cell);
        if had_sand || has_sand(self) {
            self.mark_load_dirty(above(cell, -1), is_charged);
        }
        if record.voxel.is_none() {
            self.records.trim(cell);
            self.wake_sand_around(cell, is_charged);
        } else {
            self.wake_sand(cell, is_charged);
        }
        before
    }

    /// Empties cells that hold voxels, as [`Self::replace_record`] would where there is no sand.
    pub(super) fn clear_without_sand(&mut self, cells: &[Cell]) {
        self.records.clear(cells);
        self.len -= cells.len();
        if cells.len() < self.broken_bonds.len() + self.loads.len() {
            for cell in cells {
                self.broken_bonds.remove_at(*cell);
                self.loads.remove(cell);
            }
        } else {
            let cells: FxHashSet<_> = cells.iter().collect();
            self.broken_bonds.retain(|link| !link.iter().any(|cell| cells.contains(cell)));
            self.loads.retain(|cell, _| !cells.contains(cell));
        }
    }

    /// Raises a voxel's damage to at least `damage`.
    pub(super) fn raise_damage(&mut self, cell: Cell, damage: f32, is_charged: bool) {
        if damage > 0.0 {
            let current = &mut self.records.get_mut(cell).damage;
            let increase = f64::from(damage) - f64::from(*current);
            if increase > 0.0 {
                *current = damage;
                self.penalty += if is_charged { increase * self.factory.volume() } else { 0.0 };
            }
        }
    }
}
