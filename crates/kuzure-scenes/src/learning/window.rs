//! The structural penalty in a host's world, which an agent observes through a moving window.
//!
//! A cell that changes while it is in view is the agent's edit, and is charged. A block that comes
//! into view was found there: its own failure is free, but not what it does to the agent's blocks.

use std::collections::BTreeMap;

use kuzure_collapse::structure::{self, StructureSettings, snapshot};
use kuzure_core::progress::Progress;
use kuzure_statics::cracking::Voxel;
use kuzure_statics::live::LiveStructure;
use kuzure_statics::penalty::{Accounts, Change, Charge, Ledger, LoadModel};
use kuzure_voxel::{Cell, MaterialId, Region};

use super::grid::c_order;
use crate::Error;

/// How the host's world is read and judged.
#[derive(Clone, Debug)]
pub struct WindowRules {
    /// The index of each id's material, or a negative number for air.
    pub materials: BTreeMap<i64, i32>,
    /// The same for every other id, unless those are errors.
    pub fallback: Option<i32>,
    /// The ids that are fixed wherever they are found.
    pub terrain: Vec<i64>,
    /// Whether the world beyond the window holds the blocks that are found on its faces.
    pub fixed_boundary: bool,
    /// The model that says what stands.
    pub model: LoadModel,
    /// What the penalty counts.
    pub charge: Charge,
}

/// All that a [`WindowTracker`] needs to continue.
pub struct SavedWindow {
    /// The snapshot of the structure that mirrors the host's world.
    pub structure: Vec<u8>,
    /// The cells that were last in view.
    pub window: Region,
    /// What the agent placed, and was charged for.
    pub accounts: Accounts,
}

/// A mirror of what has been seen of the host's world, and the penalty that the agent owes there.
#[derive(Clone)]
pub struct WindowTracker {
    rules: WindowRules,
    ledger: Ledger,
    material_ids: Vec<MaterialId>,
    /// The cells that were last in view.
    window: Region,
    /// Their ids in C order, or nothing if the tracker has been restored since.
    ids: Vec<i64>,
}

fn invalid(cause: impl ToString) -> Error {
    Error::Invalid(cause.to_string())
}

impl WindowTracker {
    /// A tracker that has seen nothing.
    pub fn new(settings: StructureSettings, rules: WindowRules) -> Result<Self, Error> {
        let structure = structure::build(settings.falls(false)).map_err(invalid)?;
        Ok(Self::of(structure, rules, Region::new([0; 3], [0; 3]), Accounts::default()))
    }

    /// Continues from what [`Self::save`] returned.
    pub fn restore(saved: SavedWindow, rules: WindowRules) -> Result<Self, Error> {
        let (structure, _) =
            snapshot::decode(&saved.structure, StructureSettings::default()).map_err(invalid)?;
        Ok(Self::of(structure, rules, saved.window, saved.accounts))
    }

    fn of(
        structure: LiveStructure,
        rules: WindowRules,
        window: Region,
        accounts: Accounts,
    ) -> Self {
        let material_ids = structure.factory().materials().iter().map(|(id, _)| id).collect();
        let ledger = Ledger::new(structure, rules.model, rules.charge, accounts);
        Self { rules, ledger, material_ids, window, ids: Vec::new() }
    }

    /// The state, without the rules.
    pub fn save(&self) -> SavedWindow {
        let structure = snapshot::encode(self.ledger.structure(), &snapshot::Extras::default());
        SavedWindow { structure, window: self.window, accounts: self.ledger.accounts().clone() }
    }

    /// Under [`Charge::Fall`], the blocks that would fall now through the agent's doing.
    pub fn falling(&self) -> Vec<Cell> {
        self.ledger.falling().collect()
    }

    /// Updates the mirror to match the ids of a window, in C order. Returns the penalty in m³.
    pub fn observe(
        &mut self,
        window: Region,
        ids: &[i64],
        progress: &dyn Progress,
    ) -> Result<f64, Error> {
        assert_eq!(ids.len() as u64, window.volume(), "each cell has an id");
        if window == self.window && ids == self.ids {
            return Ok(0.0);
        }
        let [mut revealed, edits] = self.differences(window, ids)?;
        if window != self.window {
            revealed.extend(self.left_behind(window));
        }
        self.window = window;
        ids.clone_into(&mut self.ids);
        Ok(self.ledger.reveal(&revealed, progress)? + self.ledger.edit(&edits, progress)?)
    }

    /// The changes that the new view reveals, and those that are the agent's edits.
    fn differences(&self, window: Region, ids: &[i64]) -> Result<[Vec<Change>; 2], Error> {
        let (mut revealed, mut edits) = (Vec::new(), Vec::new());
        let depth = window.size()[2].max(1) as usize;
        for (start, row) in c_order(window.slab(2, window.min[2])).zip(ids.chunks(depth)) {
            if window == self.window && self.last_ids(start, depth) == Some(row) {
                continue;
            }
            for (z, &id) in (start[2]..).zip(row) {
                let cell = [start[0], start[1], z];
                let is_held = self.is_held(window, cell);
                if self.last_ids(cell, 1) == Some(&[id])
                    && is_held == self.is_held(self.window, cell)
                {
                    continue;
                }
                let (old, material) = (self.ledger.structure().get(cell), self.material(id)?);
                let is_changed = material != old.map(|voxel| voxel.material);
                if is_changed && self.window.contains(cell) {
                    edits.push((cell, material.map(Voxel::from)));
                } else if is_changed || !self.ledger.is_placed(cell) {
                    let anchor = is_held || self.rules.terrain.contains(&id);
                    let new = material.map(|material| Voxel { anchor, ..material.into() });
                    revealed.extend((new != old).then_some((cell, new)));
                }
            }
        }
        Ok([revealed, edits])
    }

    /// Found blocks that leave the view become anchors, so that a long walk stays cheap to solve.
    fn left_behind(&self, window: Region) -> impl Iterator<Item = Change> {
        c_order(self.window).filter(move |&cell| !window.contains(cell)).filter_map(|cell| {
            let voxel = self.ledger.structure().get(cell)?;
            let is_free = !voxel.anchor && !self.ledger.is_placed(cell);
            is_free.then_some((cell, Some(Voxel { anchor: true, ..voxel })))
        })
    }

    /// The ids that were last seen along z from a cell.
    fn last_ids(&self, cell: Cell, count: usize) -> Option<&[i64]> {
        let Region { min, max } = self.window;
        let index = (0..3).try_fold(0, |index, axis| {
            let offset =
                (min[axis]..max[axis]).contains(&cell[axis]).then(|| cell[axis] - min[axis]);
            Some(index * (max[axis] - min[axis]) as usize + offset? as usize)
        })?;
        self.ids.get(index..index + count)
    }

    fn is_held(&self, Region { min, max }: Region, cell: Cell) -> bool {
        self.rules.fixed_boundary
            && (0..3).any(|axis| cell[axis] == min[axis] || cell[axis] + 1 == max[axis])
    }

    fn material(&self, id: i64) -> Result<Option<MaterialId>, Error> {
        let index = self.rules.materials.get(&id).copied().or(self.rules.fallback);
        let index = index.ok_or_else(|| {
            invalid(format_args!(
                "grid holds the id {id}, which materials does not name; name it, or add a \"default\""
            ))
        })?;
        Ok(usize::try_from(index).ok().and_then(|index| self.material_ids.get(index).copied()))
    }
}
