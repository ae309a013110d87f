//! The penalty of a builder in a world where nothing falls.

use std::collections::{BTreeMap, BTreeSet};

use kuzure_core::progress::{Cancelled, Progress};
use kuzure_voxel::Cell;

use super::{UNSUPPORTED, damage};
use crate::cracking::{Voxel, is_overloaded};
use crate::diffusion::{Field, Params};
use crate::frame::Status;
use crate::live::{LiveStructure, Update};

/// The model that says what stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoadModel {
    /// The [frame model](crate::frame).
    Frame,
    /// The [diffusion model](crate::diffusion).
    Diffusion(Params),
}

/// What the penalty counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Charge {
    /// The rise of each voxel's [`damage`].
    Damage,
    /// Each voxel, the first time that it would break off or slump if things could fall.
    Fall,
}

/// A cell, and what it now holds.
pub type Change = (Cell, Option<Voxel>);

/// What has been counted for one voxel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LedgerEntry {
    /// Its worst damage, or 1 once it would have fallen.
    pub level: f32,
    /// Whether the builder was charged for it.
    pub is_charged: bool,
    /// Whether it would fall now, and was charged.
    pub is_falling: bool,
}

/// Who made a change.
#[derive(Clone, Copy, PartialEq)]
enum Author {
    Builder,
    World,
}

/// A structure in which nothing falls, and what its builder has been charged for.
#[derive(Clone)]
pub struct Ledger {
    structure: LiveStructure,
    model: LoadModel,
    charge: Charge,
    /// The voxels that are not anchors.
    free: BTreeSet<Cell>,
    accounts: Accounts,
}

/// What a [`Ledger`] knows beside its structure.
#[derive(Clone, Debug, Default)]
pub struct Accounts {
    /// The voxels that the builder placed.
    pub placed: BTreeSet<Cell>,
    /// The voxels that have been counted. Empty for damage by the frame model, which the structure
    /// itself records.
    pub entries: BTreeMap<Cell, LedgerEntry>,
}

impl Ledger {
    /// Starts from an empty structure, or continues from the [`structure`](Self::structure) and the
    /// [`accounts`](Self::accounts) of another ledger.
    pub fn new(
        structure: LiveStructure,
        model: LoadModel,
        charge: Charge,
        accounts: Accounts,
    ) -> Self {
        debug_assert!(!structure.falls());
        let free = structure.voxels().filter(|(_, voxel)| !voxel.anchor).map(|it| it.0).collect();
        Self { structure, model, charge, free, accounts }
    }

    /// The voxels.
    pub fn structure(&self) -> &LiveStructure {
        &self.structure
    }

    /// Who placed each voxel, and what has been counted.
    pub fn accounts(&self) -> &Accounts {
        &self.accounts
    }

    /// Whether a cell holds a voxel that the builder placed.
    pub fn is_placed(&self, cell: Cell) -> bool {
        self.accounts.placed.contains(&cell)
    }

    /// Under [`Charge::Fall`], the voxels that would fall now and have been charged, sorted.
    pub fn falling(&self) -> impl Iterator<Item = Cell> {
        self.accounts.entries.iter().filter(|(_, entry)| entry.is_falling).map(|(&cell, _)| cell)
    }

    /// Makes the builder's edits, and returns the penalty in m³ for all that follows from them.
    pub fn edit(&mut self, changes: &[Change], progress: &dyn Progress) -> Result<f64, Cancelled> {
        self.apply(changes, Author::Builder, progress)
    }

    /// Makes changes that are not the builder's, and returns the penalty in m³ for what they do to
    /// the builder's own voxels.
    pub fn reveal(
        &mut self,
        changes: &[Change],
        progress: &dyn Progress,
    ) -> Result<f64, Cancelled> {
        self.apply(changes, Author::World, progress)
    }

    fn apply(
        &mut self,
        changes: &[Change],
        author: Author,
        progress: &dyn Progress,
    ) -> Result<f64, Cancelled> {
        if changes.is_empty() {
            return Ok(0.0);
        }
        for &(cell, voxel) in changes {
            self.structure.set(cell, voxel);
            match voxel {
                Some(_) if author == Author::Builder => self.accounts.placed.insert(cell),
                _ => self.accounts.placed.remove(&cell),
            };
            self.accounts.entries.remove(&cell);
            match voxel {
                Some(voxel) if !voxel.anchor => self.free.insert(cell),
                _ => self.free.remove(&cell),
            };
        }
        let levels = match (self.charge, self.model) {
            (Charge::Damage, LoadModel::Frame) => return self.frame_damage(author, progress),
            (Charge::Damage, LoadModel::Diffusion(params)) => {
                self.diffusion_damage(params, progress)?
            }
            (Charge::Fall, model) => {
                let falling = match model {
                    LoadModel::Frame => self.frame_falling(changes, progress)?,
                    LoadModel::Diffusion(params) => self.field(params).collapse(progress)?,
                };
                falling.into_iter().map(|cell| (cell, 1.0)).collect()
            }
        };
        Ok(self.record(levels, author))
    }

    /// Raises entries to these levels, and returns the penalty.
    fn record(&mut self, levels: Vec<(Cell, f32)>, author: Author) -> f64 {
        self.accounts.entries.values_mut().for_each(|entry| entry.is_falling = false);
        let mut total = 0.0;
        for (cell, level) in levels.into_iter().filter(|&(_, level)| level > 0.0) {
            let is_liable = author == Author::Builder || self.is_placed(cell);
            let entry = self.accounts.entries.entry(cell).or_default();
            if level > entry.level && is_liable {
                total += f64::from(level - entry.level);
                entry.is_charged = true;
            }
            entry.level = entry.level.max(level);
            entry.is_falling = entry.is_charged && self.charge == Charge::Fall;
        }
        total * self.structure.factory().volume()
    }

    fn frame_damage(&mut self, author: Author, progress: &dyn Progress) -> Result<f64, Cancelled> {
        let own_damage = |ledger: &Self| {
            let placed = ledger.accounts.placed.iter();
            placed.fold(0.0, |sum, &cell| sum + f64::from(ledger.structure.damage(cell)))
        };
        let before = (author == Author::World).then(|| own_damage(self));
        let mut update = Update::default();
        self.structure.catch_up(progress, &mut update)?;
        self.structure.slump(&mut update);
        let volume = self.structure.factory().volume();
        Ok(before.map_or(update.penalty, |before| (own_damage(self) - before) * volume))
    }

    /// Collapses a copy, unless the solve shows that nothing would start to move.
    fn frame_falling(
        &mut self,
        changes: &[Change],
        progress: &dyn Progress,
    ) -> Result<Vec<Cell>, Cancelled> {
        let mut update = Update::default();
        self.structure.catch_up(progress, &mut update)?;
        let has_woken_sand = !self.structure.is_still();
        self.structure.slump(&mut update);
        let is_sound = !has_woken_sand
            && update.loose == 0
            && !is_overloaded(update.peak)
            && self.structure.status() == Status::Converged;
        if is_sound && self.falling().next().is_none() {
            return Ok(Vec::new());
        }
        let changed = || changes.iter().map(|&(cell, _)| cell);
        let mut copy = self.structure.released(changed().chain(self.falling()));
        let mut falling = copy.collapse(progress)?;
        // With no equilibrium, nothing shows that the new voxels stand.
        if copy.status() == Status::Failed {
            falling.extend(changed().filter(|cell| self.free.contains(cell)));
        }
        Ok(falling)
    }

    fn diffusion_damage(
        &self,
        params: Params,
        progress: &dyn Progress,
    ) -> Result<Vec<(Cell, f32)>, Cancelled> {
        let mut field = self.field(params);
        let trapped = field.settle(progress, |_| ())?.trapped;
        let loaded = field.voxels().map(|(cell, it)| (cell, damage(params.utilisation(it))));
        Ok(loaded.chain(trapped.into_iter().map(|cell| (cell, UNSUPPORTED))).collect())
    }

    fn field(&self, params: Params) -> Field {
        let is_anchor = |cell| self.structure.get(cell).is_some_and(|voxel| voxel.anchor);
        let ground = self.structure.factory().setup().ground;
        Field::of_blocks(self.free.iter().copied(), is_anchor, ground, params)
    }
}
