//! A world of voxels that is edited while it runs, and breaks where it is overloaded.
//!
//! Edits are only noted. [`Live::solve`] catches up with them within a budget of work.

mod chunks;
mod lists;
mod part;
mod parts;
mod preview;
mod sand;
mod state;

use std::sync::Arc;

use kuzure_voxel::Cell;

pub use lists::Lists;
pub use sand::Move;
pub use state::{CHUNK, State};

use crate::cracking::{Link, Load, Piece, Rules, Scar, Voxel};
use crate::frame::Status;
use crate::penalty::UNSUPPORTED;
use parts::Parts;
use state::{Dirt, Fill, Slot};

/// How finely cracks are followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Detail {
    /// The most voxels in a building that cracks bond by bond. A larger one is solved exactly
    /// after each edit, but cracks, and bears changing loads, as rigid grains.
    pub exact: usize,
    /// About how many grains that is.
    pub blocks: usize,
    /// About the fewest voxels in a grain.
    pub least: usize,
    /// Whether to leave a building unsolved if it is proved to take no damage. The same things fall
    /// and the penalty is the same, but utilisations are not kept up to date.
    pub screens: bool,
}

impl Default for Detail {
    fn default() -> Self {
        Self { exact: 2000, blocks: 600, least: 1, screens: false }
    }
}

/// What came of some solving.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Update {
    /// What broke off, and is no longer in the structure.
    pub pieces: Vec<Piece>,
    /// The moves of sand, in order.
    pub moves: Vec<Move>,
    /// The voxels that were found with no path to the ground.
    pub loose: usize,
    /// The bonds that cracked.
    pub cracked: usize,
    /// The highest utilisation that was met, before any cracking relieved it.
    pub peak: f64,
    /// The rise of the penalty, in cubic metres of damage.
    pub penalty: f64,
    /// In the units of [`Frame::solve`](crate::frame::Frame::solve).
    pub work: u64,
}

/// Voxels that can be placed and removed, and that give way where they must.
#[derive(Clone)]
pub struct Live {
    state: State,
    parts: Parts,
    detail: Detail,
    /// The cells that have changed, if anyone is watching.
    journal: Option<Vec<Cell>>,
}

impl From<State> for Live {
    fn from(state: State) -> Self {
        Self { state, parts: Parts::default(), detail: Detail::default(), journal: None }
    }
}

impl Live {
    /// An empty world. An `endless` one starts with no chunk loaded. Unless it `falls`, nothing in
    /// it breaks or moves, and it only keeps the record of the damage.
    pub fn new(rules: Arc<Rules>, endless: bool, falls: bool) -> Self {
        State::new(rules, endless, falls).into()
    }

    /// The logical state, from which [`Live::from`] goes on to the same results but for rounding.
    pub fn state(&self) -> State {
        let mut state = self.state.clone();
        for (cell, blamed) in self.parts.unfinished() {
            state.soil(cell, Dirt { refilled: true, blamed });
        }
        state
    }

    /// Goes back to an earlier state, and keeps the detail and the watch.
    pub fn restore(&mut self, state: State) {
        if let Some(journal) = &mut self.journal {
            let held = self.state.slots.iter().chain(state.slots.iter()).map(|(cell, _)| cell);
            let voxel = |state: &State, cell| state.slots.get(cell).voxel;
            journal.extend(held.filter(|&cell| voxel(&self.state, cell) != voxel(&state, cell)));
        }
        (self.state, self.parts) = (state, Parts::default());
    }

    /// What it was made with.
    pub fn rules(&self) -> &Arc<Rules> {
        &self.state.rules
    }

    /// Whether what is overloaded or loose gives way.
    pub fn falls(&self) -> bool {
        self.state.falls
    }

    /// The magnitude of gravity, in m/s². It starts at [`GRAVITY`](crate::frame::GRAVITY).
    pub fn gravity(&self) -> f64 {
        self.state.gravity
    }

    /// Sets the magnitude of gravity, which acts along −y, in m/s².
    ///
    /// A new value makes every building solve again from scratch, and the damage that it causes is
    /// not charged. Setting the current value costs nothing.
    pub fn set_gravity(&mut self, gravity: f64) {
        debug_assert!(gravity >= 0.0, "gravity is a magnitude");
        if gravity == self.state.gravity {
            return;
        }
        let mut state = self.state();
        state.gravity = gravity;
        for (cell, _) in self.voxels() {
            if let Fill::Solid(_) = state.fill(cell) {
                state.soil(cell, Dirt { refilled: true, blamed: false });
            }
        }
        (self.state, self.parts) = (state, Parts::default());
    }

    /// Sets how finely cracks are followed from now on.
    pub fn set_detail(&mut self, detail: Detail) {
        self.detail = detail;
    }

    /// The number of voxels.
    pub fn len(&self) -> usize {
        self.state.len
    }

    /// Whether there are no voxels.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// What a cell holds.
    pub fn get(&self, cell: Cell) -> Option<Voxel> {
        self.state.slots.get(cell).voxel
    }

    /// Whether a cell is loaded, above the ground and empty.
    pub fn is_air(&self, cell: Cell) -> bool {
        self.state.fill(cell) == Fill::Air
    }

    /// Every voxel, in an order that depends only on where they are.
    pub fn voxels(&self) -> impl Iterator<Item = (Cell, Voxel)> {
        self.state.slots.iter().filter_map(|(cell, slot)| Some((cell, slot.voxel?)))
    }

    /// A voxel's utilisation when it was last solved exactly. Beside a crack it may be above 1.
    pub fn utilisation(&self, cell: Cell) -> f32 {
        self.state.slots.get(cell).utilisation
    }

    /// A voxel's damage record, from 0 to 2.
    pub fn damage(&self, cell: Cell) -> f32 {
        self.state.slots.get(cell).damage
    }

    /// All the damage that has been charged, in cubic metres.
    pub fn penalty(&self) -> f64 {
        self.state.penalty
    }

    /// The bonds that are no longer whole.
    pub fn scars(&self) -> impl Iterator<Item = (Link, Scar)> {
        self.state.scars.iter()
    }

    /// Fills or empties a cell, which must be loaded, and gives what it held. A voxel that is
    /// placed has whole bonds and a clean record.
    pub fn set(&mut self, cell: Cell, voxel: Option<Voxel>) -> Option<Voxel> {
        self.edit(cell, Slot { voxel, ..Slot::default() }, true)
    }

    /// Places a voxel that was there from the start. Until an edit reaches its building, the
    /// damage in that is free.
    pub fn inherit(&mut self, cell: Cell, voxel: Voxel) {
        self.edit(cell, Slot { voxel: Some(voxel), ..Slot::default() }, false);
    }

    /// Places a voxel that has fallen, and has been charged for that already.
    pub fn land(&mut self, cell: Cell, voxel: Voxel) {
        self.edit(cell, Slot { voxel: Some(voxel), damage: UNSUPPORTED, utilisation: 0.0 }, true);
    }

    fn edit(&mut self, cell: Cell, slot: Slot, blamed: bool) -> Option<Voxel> {
        debug_assert!(self.state.is_loaded(cell));
        if slot.voxel.is_none() && self.get(cell).is_none() {
            return None;
        }
        self.state.soil(cell, Dirt { refilled: true, blamed });
        self.journal.iter_mut().for_each(|journal| journal.push(cell));
        self.state.put(cell, slot, blamed).voxel
    }

    /// Cracks the bond between two neighbouring cells, unless it is broken already.
    pub fn crack(&mut self, link: Link) {
        if self.state.scars.get(link).is_none() {
            self.state.scars.set(link, Scar::Cracked);
            for cell in link {
                self.state.soil(cell, Dirt { refilled: true, blamed: true });
            }
        }
    }

    /// Replaces what pushes on a voxel from outside. It lasts until the cell changes.
    pub fn set_load(&mut self, cell: Cell, load: Load) {
        if !matches!(self.state.fill(cell), Fill::Solid(_) | Fill::Sand(_)) {
            return;
        }
        let before = match load == Load::default() {
            true => self.state.loads.remove(&cell),
            false => self.state.loads.insert(cell, load),
        };
        if before.unwrap_or_default() != load {
            self.state.reweigh(cell, true);
        }
    }

    /// The cells that changed since the last call, perhaps with repeats. The first call starts the
    /// watch, and gives every voxel.
    pub fn take_changes(&mut self) -> Vec<Cell> {
        let changes = self.journal.replace(Vec::new());
        changes.unwrap_or_else(|| self.voxels().map(|(cell, _)| cell).collect())
    }

    /// Whether the solvers have caught up with every edit. Sand may still be moving.
    pub fn status(&self) -> Status {
        if !self.state.dirty.is_empty() || self.parts.is_busy() {
            Status::Unfinished
        } else if self.parts.has_failed() {
            Status::Failed
        } else {
            Status::Converged
        }
    }

    /// Whether nothing is left to solve or to move.
    pub fn is_still(&self) -> bool {
        self.status() != Status::Unfinished && self.state.restless.is_empty()
    }

    /// Solves and cracks until it has caught up or spent `budget`, which it may overrun by a step.
    pub fn solve(&mut self, budget: u64, update: &mut Update) {
        let (penalty, known) = (self.penalty(), update.pieces.len());
        let end = update.work.saturating_add(budget.max(1));
        while update.work < end && self.status() == Status::Unfinished {
            self.parts.advance(&mut self.state, self.detail, end - update.work, update);
        }
        update.penalty += self.penalty() - penalty;
        let gone = update.pieces[known..].iter().flat_map(|piece| &piece.voxels);
        self.journal.iter_mut().for_each(|all| all.extend(gone.clone().map(|voxel| voxel.0)));
    }

    /// Moves sand by one cell.
    pub fn slump(&mut self, update: &mut Update) {
        let (penalty, moves) = (self.penalty(), self.state.slump());
        update.penalty += self.penalty() - penalty;
        update.work += sand::MOVE_WORK * moves.len() as u64;
        let ends = moves.iter().flat_map(|&(from, to)| [Some(from), to]).flatten();
        self.journal.iter_mut().for_each(|journal| journal.extend(ends.clone()));
        update.moves.extend(moves);
    }

    /// Solves and slumps until all is still.
    pub fn settle(&mut self) -> Update {
        let mut update = Update::default();
        while !self.is_still() {
            self.solve(u64::MAX, &mut update);
            self.slump(&mut update);
        }
        update
    }
}
