//! The persistent state as plain lists, for snapshots.

use std::sync::Arc;

use kuzure_voxel::Cell;

use super::state::{CellRecord, DirtyFlags, State};
use crate::cracking::{BondFailure, FrameFactory, Link, Load, Voxel};

/// All of a [`State`] but its configuration.
#[derive(Clone, Debug)]
pub struct StateLists {
    /// Whether overloaded and unsupported voxels break off.
    pub falls: bool,
    /// The magnitude of gravity, in m/s².
    pub gravity: f64,
    /// Each voxel, with its damage and its utilisation.
    pub voxels: Vec<(Cell, Voxel, [f32; 2])>,
    /// The bonds that are cracked or cut.
    pub broken_bonds: Vec<(Link, BondFailure)>,
    /// The external loads.
    pub loads: Vec<(Cell, Load)>,
    /// In an endless world, the chunks that are loaded.
    pub chunks: Option<Vec<Cell>>,
    /// The cells that wait for a solve, and whether their damage is charged.
    pub edits: Vec<(Cell, bool)>,
    /// The same for sand that may move.
    pub restless: Vec<(Cell, bool)>,
    /// The sideways moves of sand so far.
    pub turn: u64,
    /// The lowest layer that ever held a voxel.
    pub floor: i32,
    /// The damage that has been charged.
    pub penalty: f64,
}

impl State {
    /// The state as plain lists.
    pub fn lists(&self) -> StateLists {
        let voxel = |(cell, record): (Cell, CellRecord)| {
            Some((cell, record.voxel?, [record.damage, record.utilisation]))
        };
        let mut chunks =
            self.loaded.as_ref().map(|loaded| loaded.iter().copied().collect::<Vec<_>>());
        chunks.iter_mut().for_each(|chunks| chunks.sort_unstable());
        StateLists {
            falls: self.falls,
            gravity: self.gravity,
            voxels: self.records.iter().filter_map(voxel).collect(),
            broken_bonds: self.broken_bonds.iter().collect(),
            loads: self.loads.iter().map(|(&cell, &load)| (cell, load)).collect(),
            chunks,
            edits: self.dirty.iter().map(|(&cell, flags)| (cell, flags.is_charged)).collect(),
            restless: self
                .active_sand
                .iter()
                .map(|(&(_, cell), &is_charged)| (cell, is_charged))
                .collect(),
            turn: self.slide_count as u64,
            floor: self.lowest_layer,
            penalty: self.penalty,
        }
    }

    /// Undoes [`State::lists`].
    pub fn from_lists(factory: Arc<FrameFactory>, lists: StateLists) -> Self {
        let mut state = Self::new(factory, false, lists.falls);
        state.gravity = lists.gravity;
        for (cell, voxel, [damage, utilisation]) in lists.voxels {
            let before =
                state.records.set(cell, CellRecord { voxel: Some(voxel), damage, utilisation });
            state.len += usize::from(before.voxel.is_none());
        }
        lists
            .broken_bonds
            .into_iter()
            .for_each(|(cells, failure)| state.broken_bonds.set(cells, failure));
        for (cell, is_charged) in lists.edits {
            state.mark_dirty(cell, DirtyFlags { is_edited: true, is_charged });
        }
        state.loads.extend(lists.loads);
        state.active_sand.extend(
            lists.restless.into_iter().map(|(cell, is_charged)| ((cell[1], cell), is_charged)),
        );
        state.loaded = lists.chunks.map(|chunks| Arc::new(chunks.into_iter().collect()));
        Self {
            slide_count: lists.turn as usize,
            lowest_layer: lists.floor,
            penalty: lists.penalty,
            ..state
        }
    }
}
