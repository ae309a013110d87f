//! Trying an edit on a copy of only the buildings that it touches.

use kuzure_voxel::{Cell, Joins};
use rustc_hash::FxHashSet;

use super::state::{CellRole, DirtyFlags, State, above, neighbour_cells};
use super::{LiveStructure, Update};
use crate::cracking::Voxel;
use crate::frame::Status;

impl LiveStructure {
    /// The effect of filling or emptying a cell, within `budget`. Sand that is placed is followed
    /// to where it would rest; other sand that would start to move is not.
    pub fn preview(&self, cell: Cell, voxel: Option<Voxel>, budget: u64) -> (Status, Update) {
        let loose =
            |voxel: Voxel| !voxel.anchor && self.factory().materials()[voxel.material].loose;
        let mut resting_cell = cell;
        if voxel.is_some_and(loose) && self.state.falls {
            let next_cell = |&cell: &Cell| {
                self.state.sand_destination(cell).filter(|&to| !self.state.is_below_world(to))
            };
            resting_cell = std::iter::successors(Some(cell), next_cell).last().unwrap_or(cell);
        }
        let (mut trial, mut update) = (self.extract([cell, resting_cell]), Update::default());
        trial.set(cell, None);
        trial.set(resting_cell, voxel);
        if voxel.is_some_and(loose) && self.is_air(above(cell, -1)) {
            trial.state.damage_unsupported_sand(above(resting_cell, -1), true);
        } else if voxel.is_none() {
            trial.state.damage_unsupported_sand(cell, true);
        }
        update.penalty = trial.penalty();
        trial.solve(budget, &mut update);
        (trial.status(), update)
    }

    /// A copy of everything that is connected to some cells, with the anchors that hold it.
    fn extract(&self, cells: [Cell; 2]) -> Self {
        let (from, joins) = (&self.state, self.factory().setup().joins);
        let mut state = State::new(from.factory.clone(), false, from.falls);
        (state.loaded, state.gravity) = (from.loaded.clone(), from.gravity);
        let (mut seen, mut frontier) = (FxHashSet::from_iter(cells), cells.to_vec());
        let mut solids = Vec::new();
        while let Some(cell) = frontier.pop() {
            let (record, role) = (from.records.get(cell), from.role(cell));
            state.len += usize::from(state.records.set(cell, record).voxel != record.voxel);
            state.loads.extend(from.loads.get(&cell).map(|&load| (cell, load)));
            from.broken_bonds
                .at_cell(cell)
                .for_each(|(cells, failure)| state.broken_bonds.set(cells, failure));
            from.dirty.get(&cell).into_iter().for_each(|&flags| state.mark_dirty(cell, flags));
            let near: Vec<_> = match role {
                _ if cells.contains(&cell) => neighbour_cells(cell, Joins::Touching).collect(),
                CellRole::Solid(_) => neighbour_cells(cell, joins).collect(),
                CellRole::Sand(_) => vec![above(cell, -1), above(cell, 1)],
                _ => Vec::new(),
            };
            solids.extend(matches!(role, CellRole::Solid(_)).then_some(cell));
            frontier.extend(near.into_iter().filter(|&cell| seen.insert(cell)));
        }
        let mut trial = Self { resolution: self.resolution, ..state.into() };
        if self.status() == Status::Converged {
            trial.components = self.components.extract(solids.into_iter(), &trial.state);
        } else {
            let flags = DirtyFlags { is_edited: true, is_charged: false };
            solids.into_iter().for_each(|cell| trial.state.mark_dirty(cell, flags));
        }
        trial
    }
}
