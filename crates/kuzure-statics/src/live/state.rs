//! All that a live structure is, as opposed to what it has worked out.

use std::collections::BTreeMap;
use std::sync::Arc;

use kuzure_core::math::Vec3;
use kuzure_voxel::{Cell, Chunks, Joins, MaterialId};
use rustc_hash::FxHashSet;

use crate::cracking::{Load, Rules, Scars, Voxel};
use crate::frame::GRAVITY;

/// The edge, in cells, of the chunks that an endless world loads and unloads.
pub const CHUNK: i32 = 16;

/// What stands in for a cell that is not loaded.
const UNKNOWN: Voxel = Voxel { material: MaterialId::STONE, anchor: true, tag: 0 };

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Slot {
    pub voxel: Option<Voxel>,
    pub damage: f32,
    pub utilisation: f32,
}

/// Why a cell must be looked at again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Dirt {
    /// Whether what is in it changed, and not only what weighs on it.
    pub refilled: bool,
    /// Whether the damage that follows is charged.
    pub blamed: bool,
}

/// What a cell is to its neighbours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fill {
    Air,
    /// Below the ground, which has bonds of its own.
    Earth,
    Fixed(Voxel),
    Sand(Voxel),
    Solid(Voxel),
}

/// The logical state of a [`Live`](super::Live): plain data, with no solver in it.
#[derive(Clone, Debug)]
pub struct State {
    pub(super) rules: Arc<Rules>,
    /// Whether what is overloaded or loose gives way, or only takes damage.
    pub(super) falls: bool,
    /// The magnitude of gravity, in m/s².
    pub(super) gravity: f64,
    pub(super) slots: Chunks<Slot>,
    pub(super) len: usize,
    pub(super) scars: Scars,
    pub(super) loads: BTreeMap<Cell, Load>,
    /// In an endless world, the chunks that are loaded.
    pub(super) loaded: Option<Arc<FxHashSet<Cell>>>,
    pub(super) dirty: BTreeMap<Cell, Dirt>,
    /// Sand that may move, by height and then cell, and whether its damage is charged.
    pub(super) restless: BTreeMap<(i32, Cell), bool>,
    /// Counts sideways moves of sand, so that they go each way in turn.
    pub(super) turn: usize,
    /// The lowest layer that ever held a voxel.
    pub(super) floor: i32,
    pub(super) penalty: f64,
}

pub(super) fn chunk_of(cell: Cell) -> Cell {
    cell.map(|part| part.div_euclid(CHUNK))
}

pub(super) fn above([x, y, z]: Cell, by: i32) -> Cell {
    [x, y + by, z]
}

/// The steps to all 26 neighbours, those across a face first.
const STEPS: [Cell; 26] = {
    let (mut steps, mut next, mut index) = ([[0; 3]; 26], [0, 6], 0_i32);
    while index < 27 {
        let step = [index / 9 - 1, index / 3 % 3 - 1, index % 3 - 1];
        let slant = step[0].abs() + step[1].abs() + step[2].abs();
        if slant > 0 {
            steps[next[(slant > 1) as usize]] = step;
            next[(slant > 1) as usize] += 1;
        }
        index += 1;
    }
    steps
};

/// The cells to which a cell may have a bond.
pub(super) fn around([x, y, z]: Cell, joins: Joins) -> impl ExactSizeIterator<Item = Cell> {
    let count = if joins == Joins::Faces { 6 } else { 26 };
    STEPS[..count].iter().map(move |[i, j, k]| [x + i, y + j, z + k])
}

impl State {
    pub(super) fn new(rules: Arc<Rules>, endless: bool, falls: bool) -> Self {
        let (slots, scars, loads, dirty, restless) = Default::default();
        let (loaded, floor) = (endless.then(Arc::default), i32::MAX);
        let (len, turn, penalty) = (0, 0, 0.0);
        Self {
            rules,
            falls,
            gravity: GRAVITY,
            slots,
            len,
            scars,
            loads,
            loaded,
            dirty,
            restless,
            turn,
            floor,
            penalty,
        }
    }

    pub(super) fn is_loaded(&self, cell: Cell) -> bool {
        self.loaded.as_ref().is_none_or(|loaded| loaded.contains(&chunk_of(cell)))
    }

    pub(super) fn fill(&self, cell: Cell) -> Fill {
        match self.slots.get(cell).voxel {
            _ if self.rules.setup().ground.is_some_and(|ground| cell[1] < ground) => Fill::Earth,
            None if self.is_loaded(cell) => Fill::Air,
            None => Fill::Fixed(UNKNOWN),
            Some(voxel) if voxel.anchor => Fill::Fixed(voxel),
            Some(voxel) if self.rules.materials()[voxel.material].loose => Fill::Sand(voxel),
            Some(voxel) => Fill::Solid(voxel),
        }
    }

    /// The sand that is stacked on a cell, from the bottom up.
    pub(super) fn sand_on(&self, cell: Cell) -> impl Iterator<Item = (Cell, Voxel)> {
        (1..).map_while(move |up| match self.fill(above(cell, up)) {
            Fill::Sand(voxel) => Some((above(cell, up), voxel)),
            _ => None,
        })
    }

    /// All that pushes on a solid voxel but its own weight and its bonds.
    pub(super) fn load_on(&self, cell: Cell) -> Load {
        let mut load = self.loads.get(&cell).copied().unwrap_or_default();
        for (cell, sand) in self.sand_on(cell) {
            load.force += Vec3::new(0.0, -self.gravity * self.rules.mass(sand), 0.0);
            load += self.loads.get(&cell).copied().unwrap_or_default();
        }
        load
    }

    pub(super) fn soil(&mut self, cell: Cell, dirt: Dirt) {
        let known = self.dirty.entry(cell).or_default();
        known.refilled |= dirt.refilled;
        known.blamed |= dirt.blamed;
    }

    /// Notes a new load on the voxel that carries a cell, through any sand between.
    pub(super) fn reweigh(&mut self, mut cell: Cell, blamed: bool) {
        while let Fill::Sand(_) = self.fill(cell) {
            cell = above(cell, -1);
        }
        if let Fill::Solid(_) = self.fill(cell) {
            self.soil(cell, Dirt { refilled: false, blamed });
        }
    }

    /// Changes a cell, with its scars and its load, and notes what that means for sand.
    pub(super) fn put(&mut self, cell: Cell, slot: Slot, blamed: bool) -> Slot {
        let sandy = |state: &Self| {
            [cell, above(cell, 1)].into_iter().any(|it| matches!(state.fill(it), Fill::Sand(_)))
        };
        let was_sandy = sandy(self);
        let before = self.slots.set(cell, slot);
        self.len += usize::from(slot.voxel.is_some());
        self.len -= usize::from(before.voxel.is_some());
        self.floor = self.floor.min(cell[1]);
        self.scars.forget(cell);
        self.loads.remove(&cell);
        if was_sandy || sandy(self) {
            self.reweigh(above(cell, -1), blamed);
        }
        if slot.voxel.is_none() {
            self.slots.trim(cell);
            self.stir_around(cell, blamed);
        } else {
            self.stir(cell, blamed);
        }
        before
    }

    /// Raises a voxel's damage record.
    pub(super) fn harm(&mut self, cell: Cell, damage: f32, blamed: bool) {
        if damage > 0.0 {
            let record = &mut self.slots.get_mut(cell).damage;
            let rise = f64::from(damage) - f64::from(*record);
            if rise > 0.0 {
                *record = damage;
                self.penalty += if blamed { rise * self.rules.volume() } else { 0.0 };
            }
        }
    }
}
