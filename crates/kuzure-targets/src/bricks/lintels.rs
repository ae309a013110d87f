//! Bricks for the cells that have nothing beneath them: lintels over gaps, and corbels whose tail
//! reaches far enough into the wall that they do not tip.

use kuzure_voxel::{Cell, Region, shifted};

use super::partition::{BrickSize, Partition, is_balanced};
use crate::tuning::{MAX_CORNER_OVERHANG, MAX_OVERHANG};

/// Puts as many overhanging cells as possible into balanced bricks.
pub(super) fn lay(partition: &mut Partition, max_size: BrickSize) {
    let coarse = partition.coarse;
    let mut overhanging: Vec<Cell> =
        coarse.cells().iter().copied().filter(|&cell| overhangs(partition, cell)).collect();
    // Cells far from a wall have the fewest ways to reach it, so they choose first.
    overhanging.sort_by_cached_key(|&cell| {
        let sides = [(0, -1), (0, 1), (2, -1), (2, 1)].map(|(axis, by)| shifted(cell, axis, by));
        sides.into_iter().any(|side| coarse.is_filled(side) && !overhangs(partition, side))
    });
    for cell in overhanging {
        if !partition.is_free(cell) {
            continue;
        }
        let mut choices: Vec<Region> =
            [0, 2].iter().flat_map(|&axis| beams(partition, cell, axis)).collect();
        choices.sort_by_key(Region::volume);
        if let Some(brick) =
            choices.into_iter().chain(corner_slabs(cell)).find(|&brick| can_place(partition, brick))
        {
            partition.lay(widened(partition, brick, max_size));
        }
    }
}

fn overhangs(partition: &Partition, cell: Cell) -> bool {
    !partition.coarse.is_filled_or_ground(shifted(cell, 1, -1))
}

fn can_place(partition: &Partition, brick: Region) -> bool {
    partition.fits(brick) && is_balanced(brick, |below| partition.coarse.is_filled_or_ground(below))
}

/// The lintel and the corbels, one cell wide, that could carry a cell along an axis.
fn beams(partition: &Partition, cell: Cell, axis: usize) -> Vec<Region> {
    // For each direction: how many more cells overhang, and whether a supported one follows them.
    let [(back, back_supported), (ahead, ahead_supported)] = [-1, 1].map(|sign| {
        let at = |steps: i32| shifted(cell, axis, sign * steps);
        let run = (1..MAX_OVERHANG)
            .take_while(|&n| partition.is_free(at(n)) && overhangs(partition, at(n)))
            .count();
        let end = at(run as i32 + 1);
        (run as i32, partition.is_free(end) && !overhangs(partition, end))
    });
    let beam = |tail_back: i32, tail_ahead: i32| {
        Region::of(shifted(cell, axis, -back - tail_back)).union(Region::of(shifted(
            cell,
            axis,
            ahead + tail_ahead,
        )))
    };
    // A tail one cell longer than the overhang just balances it; two leave room for a load.
    let overhang = back + 1 + ahead;
    let corbel = |beam: &dyn Fn(i32) -> Region| {
        [overhang + 2, overhang + 1].map(beam).into_iter().find(|&brick| partition.fits(brick))
    };
    match (back_supported, ahead_supported) {
        (true, true) => vec![beam(1, 1)],
        (true, false) => corbel(&|tail| beam(tail, 0)).into_iter().collect(),
        (false, true) => corbel(&|tail| beam(0, tail)).into_iter().collect(),
        (false, false) => Vec::new(),
    }
}

/// Square slabs that have the cell as a corner, smallest first.
fn corner_slabs(cell: Cell) -> impl Iterator<Item = Region> {
    (1..=MAX_CORNER_OVERHANG).flat_map(move |overhang| {
        [(-2, -2), (-2, 2), (2, -2), (2, 2)].map(|(x, z)| {
            Region::of(cell).union(Region::of([
                cell[0] + x * overhang,
                cell[1],
                cell[2] + z * overhang,
            ]))
        })
    })
}

/// Extends a brick by neighbouring rows that also overhang, up to `max_size`.
fn widened(partition: &Partition, mut brick: Region, max_size: BrickSize) -> Region {
    for (axis, across) in [(0, 2), (2, 0)] {
        for forward in [true, false] {
            let long_across = brick.size()[across] > max_size.width;
            while brick.size()[axis] < if long_across { max_size.width } else { max_size.length } {
                let at = if forward { brick.max[axis] } else { brick.min[axis] - 1 };
                let row = brick.slab(axis, at);
                if !(row.cells().any(|cell| overhangs(partition, cell))
                    && can_place(partition, brick.union(row)))
                {
                    break;
                }
                brick = brick.union(row);
            }
        }
    }
    brick
}
