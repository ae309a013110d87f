//! Trying an edit on a copy of only the buildings that it touches.

use kuzure_voxel::{Cell, Joins};
use rustc_hash::FxHashSet;

use super::state::{Dirt, Fill, State, above, around};
use super::{Live, Update};
use crate::cracking::Voxel;
use crate::frame::Status;

impl Live {
    /// What filling or emptying a cell would do, as far as `budget` goes. Sand that is placed is
    /// followed to where it would rest; other sand that would start to move is not.
    pub fn preview(&self, cell: Cell, voxel: Option<Voxel>, budget: u64) -> (Status, Update) {
        let loose = |it: Voxel| !it.anchor && self.rules().materials()[it.material].loose;
        let mut rest = cell;
        if voxel.is_some_and(loose) && self.state.falls {
            let way = |&at: &Cell| self.state.way_down(at).filter(|&to| !self.state.is_lost(to));
            rest = std::iter::successors(Some(cell), way).last().unwrap_or(cell);
        }
        let (mut trial, mut update) = (self.excerpt([cell, rest]), Update::default());
        trial.set(cell, None);
        trial.set(rest, voxel);
        if voxel.is_some_and(loose) && self.is_air(above(cell, -1)) {
            trial.state.strand_sand(above(rest, -1), true);
        } else if voxel.is_none() {
            trial.state.strand_sand(cell, true);
        }
        update.penalty = trial.penalty();
        trial.solve(budget, &mut update);
        (trial.status(), update)
    }

    /// All that is connected to some cells, with the anchors that hold it.
    fn excerpt(&self, cells: [Cell; 2]) -> Self {
        let (from, joins) = (&self.state, self.rules().setup().joins);
        let mut state = State::new(from.rules.clone(), false, from.falls);
        (state.loaded, state.gravity) = (from.loaded.clone(), from.gravity);
        let (mut seen, mut frontier) = (FxHashSet::from_iter(cells), cells.to_vec());
        let mut solids = Vec::new();
        while let Some(cell) = frontier.pop() {
            let (slot, fill) = (from.slots.get(cell), from.fill(cell));
            state.len += usize::from(state.slots.set(cell, slot).voxel != slot.voxel);
            state.loads.extend(from.loads.get(&cell).map(|&load| (cell, load)));
            from.scars.of(cell).for_each(|(link, scar)| state.scars.set(link, scar));
            from.dirty.get(&cell).into_iter().for_each(|&dirt| state.soil(cell, dirt));
            let near: Vec<_> = match fill {
                _ if cells.contains(&cell) => around(cell, Joins::Touching).collect(),
                Fill::Solid(_) => around(cell, joins).collect(),
                Fill::Sand(_) => vec![above(cell, -1), above(cell, 1)],
                _ => Vec::new(),
            };
            solids.extend(matches!(fill, Fill::Solid(_)).then_some(cell));
            frontier.extend(near.into_iter().filter(|&cell| seen.insert(cell)));
        }
        let mut trial = Self { detail: self.detail, ..state.into() };
        if self.status() == Status::Converged {
            trial.parts = self.parts.excerpt(solids.into_iter(), &trial.state);
        } else {
            let dirt = Dirt { refilled: true, blamed: false };
            solids.into_iter().for_each(|cell| trial.state.soil(cell, dirt));
        }
        trial
    }
}
