//! Sand and gravel, which have no bonds, and fall or slide from cell to cell.

use std::ops::RangeInclusive;

use kuzure_voxel::Cell;
use rustc_hash::FxHashMap;

use super::state::{CellRecord, CellRole, State, above};
use crate::penalty::UNSUPPORTED;

/// The directions in which sand can slide: four along the axes, then four diagonals. Without the
/// diagonals, a heap would be steeper than 45°.
const DIRECTIONS: [[i32; 2]; 8] =
    [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

/// A voxel of sand has gone from one cell to another, or has fallen out of a world with no ground.
pub type Move = (Cell, Option<Cell>);

/// How far sand goes in one move.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// One cell, for those who watch it.
    Cell,
    /// To where it rests, for those who want only the end.
    Rest,
}

/// For each x and z, the layers that sand last fell through, so that the next need not look again.
type Shafts = FxHashMap<[i32; 2], RangeInclusive<i32>>;

impl State {
    pub(super) fn wake_sand(&mut self, cell: Cell, is_charged: bool) {
        if let CellRole::Sand(_) = self.role(cell) {
            *self.active_sand.entry((cell[1], cell)).or_default() |= is_charged;
        }
    }

    /// Wakes the sand that could move into or through a cell.
    pub(super) fn wake_sand_around(&mut self, [x, y, z]: Cell, is_charged: bool) {
        self.wake_sand([x, y + 1, z], is_charged);
        for [i, k] in DIRECTIONS {
            self.wake_sand([x + i, y, z + k], is_charged);
            self.wake_sand([x + i, y + 1, z + k], is_charged);
        }
    }

    /// Where sand in a cell would go next, if anywhere.
    pub(super) fn sand_destination(&self, [x, y, z]: Cell) -> Option<Cell> {
        let is_free = |[i, k]: [i32; 2], down| self.role([x + i, y - down, z + k]) == CellRole::Air;
        let directions = (0..8)
            .map(|direction| DIRECTIONS[(direction & 4) + (direction + self.slide_count) % 4]);
        let is_open = |&[i, k]: &[i32; 2]| {
            is_free([i, k], 1) && is_free([i, k], 0) && (is_free([i, 0], 0) || is_free([0, k], 0))
        };
        let direction =
            if is_free([0, 0], 1) { Some([0, 0]) } else { directions.into_iter().find(is_open) };
        direction.map(|[i, k]| [x + i, y - 1, z + k])
    }

    /// Whether sand in this cell is below everything that it could land on.
    pub(super) fn is_below_world(&self, cell: Cell) -> bool {
        cell[1] < self.lowest_layer
            && self.loaded.is_none()
            && self.factory.setup().ground.is_none()
    }

    /// Gives the sand that is stacked on a cell the damage of having no support.
    pub(super) fn damage_unsupported_sand(&mut self, cell: Cell, is_charged: bool) {
        for (cell, _) in self.sand_on(cell).collect::<Vec<_>>() {
            self.raise_damage(cell, UNSUPPORTED, is_charged);
        }
    }

    /// Where sand that has entered a cell comes to rest, and whether it falls freely on the way.
    fn roll(&mut self, mut cell: Cell, shafts: &mut Shafts) -> (Cell, bool) {
        let mut falls = false;
        loop {
            let ([x, top, z], known) = (cell, shafts.remove(&[cell[0], cell[2]]));
            while !self.is_below_world(cell) && self.role(above(cell, -1)) == CellRole::Air {
                let shaft = known.as_ref().filter(|shaft| shaft.contains(&(cell[1] - 1)));
                cell[1] = shaft.map_or(cell[1] - 1, |shaft| *shaft.start());
            }
            falls |= cell[1] < top;
            shafts.insert([x, z], cell[1] + 1..=top);
            match self.sand_destination(cell).filter(|_| !self.is_below_world(cell)) {
                Some(next) => (cell, self.slide_count) = (next, self.slide_count + 1),
                None => return (cell, falls),
            }
        }
    }

    /// Moves each voxel of sand that can move, the lowest first.
    pub(super) fn move_sand(&mut self, reach: Reach) -> Vec<Move> {
        let (mut moves, mut landed) = (Vec::new(), std::collections::BTreeMap::new());
        let mut shafts = Shafts::default();
        while let Some(((_, from), is_charged)) = self.active_sand.pop_first() {
            if !matches!(self.role(from), CellRole::Sand(_))
                || landed.contains_key(&(from[1], from))
            {
                continue;
            }
            let Some(to) = self.sand_destination(from) else { continue };
            let is_vertical = to == above(from, -1);
            if !self.falls {
                is_vertical.then(|| self.damage_unsupported_sand(to, is_charged));
                continue;
            }
            self.slide_count += usize::from(!is_vertical);
            let (to, falls) =
                if reach == Reach::Rest { self.roll(to, &mut shafts) } else { (to, false) };
            self.raise_damage(
                from,
                if is_vertical || falls { UNSUPPORTED } else { 0.0 },
                is_charged,
            );
            let (record, to) =
                (self.replace_record(from, CellRecord::default(), is_charged), Some(to));
            let to = to.filter(|&to| !self.is_below_world(to));
            if let Some(to) = to {
                self.replace_record(to, record, is_charged);
                landed.insert((to[1], to), is_charged);
            }
            moves.push((from, to));
        }
        self.active_sand = landed;
        moves
    }
}
