//! Sand and gravel, which have no bonds and move a cell at a time.

use kuzure_voxel::Cell;

use super::state::{Fill, Slot, State, above};
use crate::penalty::UNSUPPORTED;

/// The ways off the side of a heap: four straight, then four slanting. Without the slanting ones,
/// its faces would be steeper than 45°.
const WAYS: [[i32; 2]; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

/// The work of moving one voxel.
pub(super) const MOVE_WORK: u64 = 150;

/// A voxel of sand has gone from one cell to another, or has fallen out of a world with no ground.
pub type Move = (Cell, Option<Cell>);

impl State {
    pub(super) fn stir(&mut self, cell: Cell, blamed: bool) {
        if let Fill::Sand(_) = self.fill(cell) {
            *self.restless.entry((cell[1], cell)).or_default() |= blamed;
        }
    }

    /// Wakes the sand that could move into or through a cell.
    pub(super) fn stir_around(&mut self, [x, y, z]: Cell, blamed: bool) {
        self.stir([x, y + 1, z], blamed);
        for [i, k] in WAYS {
            self.stir([x + i, y, z + k], blamed);
            self.stir([x + i, y + 1, z + k], blamed);
        }
    }

    /// Where sand in a cell would go next, if anywhere.
    pub(super) fn way_down(&self, [x, y, z]: Cell) -> Option<Cell> {
        let free = |[i, k]: [i32; 2], down| self.fill([x + i, y - down, z + k]) == Fill::Air;
        let in_turn = (0..8).map(|way| WAYS[(way & 4) + (way + self.turn) % 4]);
        let open = |&[i, k]: &[i32; 2]| {
            free([i, k], 1) && free([i, k], 0) && (free([i, 0], 0) || free([0, k], 0))
        };
        let way = if free([0, 0], 1) { Some([0, 0]) } else { in_turn.into_iter().find(open) };
        way.map(|[i, k]| [x + i, y - 1, z + k])
    }

    /// Whether sand that has got to a cell has nothing left to land on.
    pub(super) fn is_lost(&self, cell: Cell) -> bool {
        cell[1] < self.floor && self.loaded.is_none() && self.rules.setup().ground.is_none()
    }

    /// Gives the sand that is stacked on a cell the record of having no support.
    pub(super) fn strand_sand(&mut self, cell: Cell, blamed: bool) {
        for (cell, _) in self.sand_on(cell).collect::<Vec<_>>() {
            self.harm(cell, UNSUPPORTED, blamed);
        }
    }

    /// Moves each voxel of sand that can move by one cell, the lowest first.
    pub(super) fn slump(&mut self) -> Vec<Move> {
        let (mut moves, mut landed) = (Vec::new(), std::collections::BTreeMap::new());
        while let Some(((_, from), blamed)) = self.restless.pop_first() {
            if !matches!(self.fill(from), Fill::Sand(_)) || landed.contains_key(&(from[1], from)) {
                continue;
            }
            let Some(to) = self.way_down(from) else { continue };
            let straight = to == above(from, -1);
            if !self.falls {
                straight.then(|| self.strand_sand(to, blamed));
                continue;
            }
            self.harm(from, if straight { UNSUPPORTED } else { 0.0 }, blamed);
            self.turn += usize::from(!straight);
            let (slot, to) = (self.put(from, Slot::default(), blamed), Some(to));
            let to = to.filter(|&to| !self.is_lost(to));
            if let Some(to) = to {
                self.put(to, slot, blamed);
                landed.insert((to[1], to), blamed);
            }
            moves.push((from, to));
        }
        self.restless = landed;
        moves
    }
}
