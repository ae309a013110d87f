//! The cells that must stay empty so that people can pass.

use kuzure_voxel::{BlockUses, Cell, Model, shifted};

use crate::tuning::{DOORWAY_HEIGHTS, MAX_DOORWAY_WIDTH};

/// The two level axes.
const LEVEL: [usize; 2] = [0, 2];

/// Whether a block in an empty cell would be in a doorway, or right before a doorway or a door.
pub(super) fn obstructs(model: &Model, uses: &[BlockUses], cell: Cell) -> bool {
    let is_door = |cell| model.grid.get(cell).is_some_and(|id| uses[id.index()].is_door);
    LEVEL.into_iter().any(|through| {
        (-1..=1)
            .map(|by| shifted(cell, through, by))
            .any(|it| is_door(it) || is_doorway(model, it, through))
    })
}

/// Whether a cell is in an opening with a floor, a lintel and two jambs, which leads along an axis.
fn is_doorway(model: &Model, cell: Cell, through: usize) -> bool {
    let is_solid = |cell: Cell| cell[1] < model.ground_level || model.is_structural(cell);
    // A model with no scale of its own may be drawn with doors of one by two voxels.
    let cells = |metres: f64| (metres / model.voxel_size.min(1.0)).ceil() as i32;
    let (max_width, max_height) = (cells(MAX_DOORWAY_WIDTH), cells(DOORWAY_HEIGHTS[1]));
    // The empty cells on each side of one, if both runs end within a total length.
    let gap = |cell: Cell, axis: usize, max: i32| {
        let run = |sign: i32| (0..max).find(|run| is_solid(shifted(cell, axis, sign * (run + 1))));
        run(-1).zip(run(1)).filter(|(low, high)| low + high < max)
    };
    let Some((below, above)) = gap(cell, 1, max_height).filter(|_| !is_solid(cell)) else {
        return false;
    };
    let min_height = if model.voxel_size >= 1.0 { 2 } else { cells(DOORWAY_HEIGHTS[0]).min(3) };
    let foot = shifted(cell, 1, -below);
    let is_framed = |up| gap(shifted(foot, 1, up), 2 - through, max_width).is_some();
    let is_open = |side| !is_solid(shifted(shifted(foot, 1, 1), through, side));
    below + above + 1 >= min_height && is_framed(0) && is_framed(1) && is_open(-1) && is_open(1)
}
