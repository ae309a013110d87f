//! A state as plain lists, to be saved.

use std::sync::Arc;

use kuzure_voxel::Cell;

use super::state::{Dirt, Slot, State};
use crate::cracking::{Link, Load, Rules, Scar, Voxel};

/// All of a [`State`] but its rules.
#[derive(Clone, Debug)]
pub struct Lists {
    /// Whether what is overloaded or loose gives way.
    pub falls: bool,
    /// The magnitude of gravity, in m/s².
    pub gravity: f64,
    /// Each voxel, with its damage and its utilisation.
    pub voxels: Vec<(Cell, Voxel, [f32; 2])>,
    /// The bonds that are no longer whole.
    pub scars: Vec<(Link, Scar)>,
    /// What pushes from outside.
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
    /// Its contents.
    pub fn lists(&self) -> Lists {
        let voxel =
            |(cell, slot): (Cell, Slot)| Some((cell, slot.voxel?, [slot.damage, slot.utilisation]));
        let mut chunks = self.loaded.as_ref().map(|it| it.iter().copied().collect::<Vec<_>>());
        chunks.iter_mut().for_each(|chunks| chunks.sort_unstable());
        Lists {
            falls: self.falls,
            gravity: self.gravity,
            voxels: self.slots.iter().filter_map(voxel).collect(),
            scars: self.scars.iter().collect(),
            loads: self.loads.iter().map(|(&cell, &load)| (cell, load)).collect(),
            chunks,
            edits: self.dirty.iter().map(|(&cell, dirt)| (cell, dirt.blamed)).collect(),
            restless: self.restless.iter().map(|(&(_, cell), &blamed)| (cell, blamed)).collect(),
            turn: self.turn as u64,
            floor: self.floor,
            penalty: self.penalty,
        }
    }

    /// Undoes [`State::lists`].
    pub fn from_lists(rules: Arc<Rules>, lists: Lists) -> Self {
        let mut state = Self::new(rules, false, lists.falls);
        state.gravity = lists.gravity;
        for (cell, voxel, [damage, utilisation]) in lists.voxels {
            let before = state.slots.set(cell, Slot { voxel: Some(voxel), damage, utilisation });
            state.len += usize::from(before.voxel.is_none());
        }
        lists.scars.into_iter().for_each(|(link, scar)| state.scars.set(link, scar));
        for (cell, blamed) in lists.edits {
            state.soil(cell, Dirt { refilled: true, blamed });
        }
        state.loads.extend(lists.loads);
        state.restless.extend(lists.restless.into_iter().map(|(cell, it)| ((cell[1], cell), it)));
        state.loaded = lists.chunks.map(|chunks| Arc::new(chunks.into_iter().collect()));
        Self { turn: lists.turn as usize, floor: lists.floor, penalty: lists.penalty, ..state }
    }
}
