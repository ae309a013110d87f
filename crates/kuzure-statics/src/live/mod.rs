//! A world of voxels that is edited while it runs, and breaks where it is overloaded.
//!
//! Edits are only recorded. [`LiveStructure::solve`] processes them within a budget of work.

mod chunks;
mod component;
mod components;
mod falling;
mod preview;
mod sand;
mod saved;
mod state;
mod surveyor;

use std::sync::Arc;

use kuzure_voxel::Cell;

pub use crate::tuning::IMPACT_TIME;
pub use sand::Move;
use sand::Reach;
pub use saved::StateLists;
pub use state::{CHUNK, REACH, State};
pub use surveyor::{SavedSurveyor, SurveyBudget};

use crate::cracking::{BondFailure, FrameFactory, Link, Load, Piece, Voxel};
use crate::frame::Status;
use crate::penalty::UNSUPPORTED;
use crate::tuning;
use components::Components;
use state::{CellRecord, CellRole, DirtyFlags};
use surveyor::Surveyor;

/// The resolution at which cracking is simulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CrackResolution {
    /// The most voxels in a building that cracks bond by bond. A larger one is solved in full after
    /// each edit, but uses rigid clusters of voxels for cracking and for changing loads.
    pub max_voxels: usize,
    /// The approximate number of those clusters.
    pub clusters: usize,
    /// The approximate minimum of voxels in a cluster.
    pub min_cluster_voxels: usize,
    /// Whether to skip the solve of a building if a stress bound proves that it takes no damage.
    /// The same things fall and the penalty is the same, but utilisations are not kept up to date.
    pub skips_safe_solves: bool,
}

impl Default for CrackResolution {
    fn default() -> Self {
        Self {
            max_voxels: tuning::MAX_FULL_RESOLUTION_VOXELS,
            clusters: tuning::DEFAULT_CLUSTERS,
            min_cluster_voxels: 1,
            skips_safe_solves: false,
        }
    }
}

/// What happened during some calls of the solver.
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

/// Voxels that can be placed and removed, and that break off where they are overloaded.
#[derive(Clone)]
pub struct LiveStructure {
    state: State,
    components: Components,
    /// What stands in for the components during play.
    surveyor: Option<Box<Surveyor>>,
    resolution: CrackResolution,
    /// The cells that have changed, once [`LiveStructure::take_changes`] has been called.
    changed_cells: Option<Vec<Cell>>,
}

impl From<State> for LiveStructure {
    fn from(state: State) -> Self {
        Self {
            state,
            components: Components::default(),
            surveyor: None,
            resolution: CrackResolution::default(),
            changed_cells: None,
        }
    }
}

impl LiveStructure {
    /// An empty world. An `endless` one starts with no chunk loaded. Unless it `falls`, nothing in
    /// it breaks or moves, and it only records damage.
    pub fn new(factory: Arc<FrameFactory>, endless: bool, falls: bool) -> Self {
        State::new(factory, endless, falls).into()
    }

    /// The persistent state, from which [`LiveStructure::from`] continues to the same results within
    /// rounding.
    pub fn state(&self) -> State {
        let mut state = self.state.clone();
        for (cell, is_charged) in
            self.components.unfinished().chain(self.surveyor.iter().flat_map(|it| it.unfinished()))
        {
            state.mark_dirty(cell, DirtyFlags { is_edited: true, is_charged });
        }
        state
    }

    /// Returns to an earlier state. Keeps the resolution, and records the cells that change.
    pub fn restore(&mut self, state: State) {
        if let Some(changed_cells) = &mut self.changed_cells {
            changed_cells.extend(self.state.differences(&state));
        }
        (self.state, self.components, self.surveyor) = (state, Components::default(), None);
    }

    /// The structure's configuration.
    pub fn factory(&self) -> &Arc<FrameFactory> {
        &self.state.factory
    }

    /// Whether overloaded and unsupported voxels break off.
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
            if let CellRole::Solid(_) = state.role(cell) {
                state.mark_dirty(cell, DirtyFlags { is_edited: true, is_charged: false });
            }
        }
        (self.state, self.components, self.surveyor) = (state, Components::default(), None);
    }

    /// Sets the resolution of later cracking.
    pub fn set_resolution(&mut self, resolution: CrackResolution) {
        self.resolution = resolution;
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
        self.state.records.get(cell).voxel
    }

    /// Whether a cell is loaded, above the ground and empty.
    pub fn is_air(&self, cell: Cell) -> bool {
        self.state.role(cell) == CellRole::Air
    }

    /// Every voxel, in an order that depends only on where they are.
    pub fn voxels(&self) -> impl Iterator<Item = (Cell, Voxel)> {
        self.state.records.iter().filter_map(|(cell, record)| Some((cell, record.voxel?)))
    }

    /// A voxel's utilisation at its last full-resolution solve. Beside a crack it may be above 1.
    pub fn utilisation(&self, cell: Cell) -> f32 {
        self.state.records.get(cell).utilisation
    }

    /// A voxel's damage, from 0 to 2.
    pub fn damage(&self, cell: Cell) -> f32 {
        self.state.records.get(cell).damage
    }

    /// All the damage that has been charged, in cubic metres.
    pub fn penalty(&self) -> f64 {
        self.state.penalty
    }

    /// The bonds that are cracked or cut.
    pub fn broken_bonds(&self) -> impl Iterator<Item = (Link, BondFailure)> {
        self.state.broken_bonds.iter()
    }

    /// Fills or empties a cell, which must be loaded, and returns what it held. A new voxel has
    /// intact bonds and no damage.
    pub fn set(&mut self, cell: Cell, voxel: Option<Voxel>) -> Option<Voxel> {
        self.edit(cell, CellRecord { voxel, ..CellRecord::default() }, true)
    }

    /// Places a voxel that was there from the start. Damage to its building is not charged until an
    /// edit reaches that building.
    pub fn inherit(&mut self, cell: Cell, voxel: Voxel) {
        self.edit(cell, CellRecord { voxel: Some(voxel), ..CellRecord::default() }, false);
    }

    /// Places a voxel that has fallen, and has been charged for that already.
    pub fn land(&mut self, cell: Cell, voxel: Voxel) {
        self.edit(
            cell,
            CellRecord { voxel: Some(voxel), damage: UNSUPPORTED, utilisation: 0.0 },
            true,
        );
    }

    /// Gives a voxel that is about to be knocked loose the damage of having no support.
    pub fn charge_fall(&mut self, cell: Cell, update: &mut Update) {
        let penalty = self.penalty();
        self.state.raise_damage(cell, UNSUPPORTED, true);
        update.penalty += self.penalty() - penalty;
        update.loose += 1;
    }

    fn edit(&mut self, cell: Cell, record: CellRecord, is_charged: bool) -> Option<Voxel> {
        debug_assert!(self.state.is_loaded(cell));
        if record.voxel.is_none() && self.get(cell).is_none() {
            return None;
        }
        self.state.mark_dirty(cell, DirtyFlags { is_edited: true, is_charged });
        self.changed_cells.iter_mut().for_each(|changed_cells| changed_cells.push(cell));
        self.state.replace_record(cell, record, is_charged).voxel
    }

    /// Cracks the bond between two neighbouring cells, unless it is broken already.
    pub fn crack(&mut self, cells: Link) {
        if self.state.broken_bonds.get(cells).is_none() {
            self.state.broken_bonds.set(cells, BondFailure::Cracked);
            for cell in cells {
                self.state.mark_dirty(cell, DirtyFlags { is_edited: true, is_charged: true });
            }
        }
    }

    /// Replaces a voxel's external load, which lasts until the cell changes.
    pub fn set_load(&mut self, cell: Cell, load: Load) {
        if !matches!(self.state.role(cell), CellRole::Solid(_) | CellRole::Sand(_)) {
            return;
        }
        let before = match load == Load::default() {
            true => self.state.loads.remove(&cell),
            false => self.state.loads.insert(cell, load),
        };
        if before.unwrap_or_default() != load {
            self.state.mark_load_dirty(cell, true);
        }
    }

    /// The cells that changed since the last call, perhaps with repeats. The first call returns
    /// every voxel.
    pub fn take_changes(&mut self) -> Vec<Cell> {
        let changes = self.changed_cells.replace(Vec::new());
        changes.unwrap_or_else(|| self.voxels().map(|(cell, _)| cell).collect())
    }

    /// The changes that [`LiveStructure::take_changes`] would return, once it has been called.
    pub fn pending_changes(&self) -> Option<&[Cell]> {
        self.changed_cells.as_deref()
    }

    /// Replaces those.
    pub fn set_pending_changes(&mut self, cells: Option<Vec<Cell>>) {
        self.changed_cells = cells;
    }

    /// The cells in which another structure has another voxel. Where one is a clone of the other,
    /// it costs only what has changed since.
    pub fn differences(&self, other: &Self) -> Vec<Cell> {
        self.state.differences(&other.state)
    }

    /// Whether the solvers have caught up with every edit. Sand may still be moving.
    pub fn status(&self) -> Status {
        let surveyor = self.surveyor.as_ref();
        if !self.state.dirty.is_empty()
            || self.components.is_busy()
            || surveyor.is_some_and(|it| it.is_busy())
        {
            Status::Unfinished
        } else if self.components.has_failed() || surveyor.is_some_and(|it| it.has_failed()) {
            Status::Failed
        } else {
            Status::Converged
        }
    }

    /// Whether nothing is left to solve or to move.
    pub fn is_still(&self) -> bool {
        self.status() != Status::Unfinished && self.state.active_sand.is_empty()
    }

    /// Solves and cracks until it has caught up or spent `budget`, which it may overrun by a step.
    pub fn solve(&mut self, budget: u64, update: &mut Update) {
        if self.surveyor.is_some() {
            (self.state, self.surveyor) = (self.state(), None);
        }
        let (penalty, old_pieces) = (self.penalty(), update.pieces.len());
        let end = update.work.saturating_add(budget.max(1));
        while update.work < end && self.status() == Status::Unfinished {
            self.components.advance(&mut self.state, self.resolution, end - update.work, update);
        }
        update.penalty += self.penalty() - penalty;
        let detached = update.pieces[old_pieces..].iter().flat_map(|piece| &piece.voxels);
        self.changed_cells
            .iter_mut()
            .for_each(|cells| cells.extend(detached.clone().map(|voxel| voxel.0)));
    }

    /// Moves sand by one cell.
    pub fn slump(&mut self, update: &mut Update) {
        self.move_sand(Reach::Cell, update);
    }

    fn move_sand(&mut self, reach: Reach, update: &mut Update) {
        let (penalty, moves) = (self.penalty(), self.state.move_sand(reach));
        update.penalty += self.penalty() - penalty;
        update.work += tuning::SAND_MOVE_WORK * moves.len() as u64;
        let ends = moves.iter().flat_map(|&(from, to)| [Some(from), to]).flatten();
        self.changed_cells.iter_mut().for_each(|changed_cells| changed_cells.extend(ends.clone()));
        update.moves.extend(moves);
    }

    /// Solves and moves sand until nothing is left to do.
    pub fn settle(&mut self) -> Update {
        self.settle_with(Reach::Cell)
    }

    /// [Settles](Self::settle), with one move for each voxel of sand, however far it goes.
    pub fn settle_at_once(&mut self) -> Update {
        self.settle_with(Reach::Rest)
    }

    fn settle_with(&mut self, reach: Reach) -> Update {
        let mut update = Update::default();
        while !self.is_still() {
            self.solve(u64::MAX, &mut update);
            self.move_sand(reach, &mut update);
        }
        update
    }
}
