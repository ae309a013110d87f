//! Keeping the surveyor's lattice in step with the structure, and detaching what has come loose.

use std::sync::Arc;

use kuzure_voxel::Cell;
use rustc_hash::FxHashMap;

use super::Surveyor;
use crate::cracking::Load;
use crate::lattice::{Lattice, Part, dilated, mask, parts_of};
use crate::live::Update;
use crate::live::state::{CellRecord, CellRole, State};
use crate::penalty::UNSUPPORTED;
use crate::tuning;

/// The anchors of each tile.
pub(super) fn anchors_of(state: &State) -> Arc<FxHashMap<Cell, u64>> {
    let is_anchor = |(_, record): &(Cell, CellRecord)| record.voxel.is_some_and(|it| it.anchor);
    Arc::new(parts_of(state.records.iter().filter(is_anchor).map(|it| it.0)).into_iter().collect())
}

impl Surveyor {
    /// A surveyor that has yet to learn of the state's dirty cells, and knows all the rest.
    pub fn new(state: &State) -> Self {
        let (anchors, loads, shock, weak, to_survey, to_review) = Default::default();
        let mut surveyor = Self {
            lattice: Lattice::new(state.factory.setup().joins, []),
            anchors,
            loads,
            shock,
            weak,
            has_sand: false,
            has_failed: false,
            to_survey,
            to_review,
            survey: None,
            review: None,
        };
        let cells = state.records.iter().map(|(cell, _)| cell);
        let clean: Vec<_> =
            cells.filter(|cell| state.dirty.get(cell).is_none_or(|it| !it.is_edited)).collect();
        surveyor.insert(&clean, state);
        surveyor.rebond(&surveyor.lattice.parts(), state);
        surveyor.copy_bonds_and_loads(&clean, state);
        surveyor
    }

    /// Learns of the state's dirty cells, and returns the pieces that they leave unsupported.
    pub(super) fn apply_edits(&mut self, state: &mut State, update: &mut Update) -> Vec<Lattice> {
        let dirty = std::mem::take(&mut state.dirty);
        let edited: Vec<_> = dirty.iter().filter(|it| it.1.is_edited).map(|it| *it.0).collect();
        let (parts, is_charged) =
            (parts_of(edited.iter().copied()), dirty.values().any(|it| it.is_charged));
        let near = dilated(&parts);
        // Bonds go first, so that a new voxel inherits no crack from the last one in its cell.
        self.lattice.take(&parts);
        for (key, cells) in &parts {
            if self.anchors.get(key).is_some_and(|anchors| anchors & cells != 0) {
                Arc::make_mut(&mut self.anchors)
                    .entry(*key)
                    .and_modify(|anchors| *anchors &= !cells);
            }
        }
        self.rebond(&near, state);
        if self.insert(&edited, state) {
            self.rebond(&near, state);
        }
        let dirty: Vec<_> = dirty.into_keys().collect();
        self.copy_bonds_and_loads(&dirty, state);
        update.work +=
            tuning::EDIT_WORK * dirty.len() as u64 + tuning::REBOND_WORK * near.len() as u64;
        for places in [&near, &parts_of(dirty)] {
            self.to_survey.add(places, is_charged);
            self.to_review.add(places, is_charged);
        }
        self.detach(&near, is_charged, state, update)
    }

    /// Copies the contents of some cells, and returns whether they have any.
    fn insert(&mut self, cells: &[Cell], state: &State) -> bool {
        let (mut solid, mut has_anchors) = (Vec::new(), false);
        for &cell in cells.iter().filter(|&&cell| state.records.get(cell).voxel.is_some()) {
            match state.role(cell) {
                CellRole::Solid(voxel) => solid.push((cell, voxel)),
                CellRole::Sand(_) => self.has_sand = true,
                _ => {
                    let (key, bit) = mask::address(cell);
                    *Arc::make_mut(&mut self.anchors).entry(key).or_default() |= bit;
                    has_anchors = true;
                }
            }
        }
        let has_any = has_anchors || !solid.is_empty();
        self.lattice.insert(solid);
        has_any
    }

    fn rebond(&mut self, parts: &[Part], state: &State) {
        let ground = state.factory.setup().ground;
        self.lattice.rebond(parts, |key| match state.is_loaded(mask::first_cell(key, 1)) {
            true => {
                let underground = ground.map_or(0, |ground| mask::below(key, 1, ground));
                underground | self.anchors.get(&key).copied().unwrap_or(0)
            }
            false => u64::MAX,
        });
    }

    fn copy_bonds_and_loads(&mut self, cells: &[Cell], state: &State) {
        let may_be_loaded = self.has_sand || !state.loads.is_empty();
        for &cell in cells {
            for (link, failure) in state.broken_bonds.at_cell(cell) {
                self.lattice.break_bond(link, failure);
            }
            let is_loaded = may_be_loaded && self.lattice.get(cell).is_some();
            match is_loaded.then(|| state.load_on(cell)).filter(|load| *load != Load::default()) {
                Some(load) => _ = self.loads.insert(cell, load),
                None => _ = self.loads.remove(&cell),
            }
        }
    }

    /// Removes from the structure each piece at `seeds` that has no path to the ground.
    pub(super) fn detach(
        &mut self,
        seeds: &[Part],
        is_charged: bool,
        state: &mut State,
        update: &mut Update,
    ) -> Vec<Lattice> {
        let mut visits = 0;
        let mut pieces = self.lattice.take_unsupported(seeds, &mut visits);
        update.work += tuning::TILE_VISIT_WORK * visits;
        // Only a forged snapshot has voxels in the lattice that the structure lacks.
        pieces.retain(|piece| {
            piece.voxels().all(|(cell, _)| state.records.get(cell).voxel.is_some())
        });
        for piece in &pieces {
            let cells: Vec<_> = piece.voxels().map(|(cell, _)| cell).collect();
            update.loose += cells.len();
            update.work += tuning::CLEAR_WORK * cells.len() as u64;
            cells.iter().for_each(|&cell| state.raise_damage(cell, UNSUPPORTED, is_charged));
            if self.has_sand {
                for &cell in &cells {
                    state.damage_unsupported_sand(cell, is_charged);
                    state.replace_record(cell, CellRecord::default(), is_charged);
                }
            } else {
                state.clear_without_sand(&cells);
            }
        }
        if !pieces.is_empty() {
            self.loads.retain(|&cell, _| self.lattice.get(cell).is_some());
        }
        pieces
    }
}
