//! Bricks for the cells that have nothing beneath them: lintels over gaps, and corbels that are
//! tailed far enough into the wall not to tip.

use super::Mould;
use super::site::{Site, balances};
use crate::region::{Cell, Region, shifted};

/// The furthest, in cells, that a brick reaches from a hanging cell to something that carries it.
const REACH: i32 = 16;

/// The furthest, in cells, that a slab juts out over the corner of a wall.
const CORNER_REACH: i32 = 3;

/// Gives as many hanging cells as it can a brick that balances.
pub(super) fn lay(site: &mut Site, mould: Mould) {
    let solid = site.solid;
    let mut hanging: Vec<Cell> =
        solid.cells().iter().copied().filter(|&cell| hangs(site, cell)).collect();
    // Cells far from a wall have the fewest ways to reach it, so they choose first.
    hanging.sort_by_cached_key(|&cell| {
        let sides = [(0, -1), (0, 1), (2, -1), (2, 1)].map(|(axis, by)| shifted(cell, axis, by));
        sides.into_iter().any(|side| solid.is_filled(side) && !hangs(site, side))
    });
    for cell in hanging {
        if !site.is_free(cell) {
            continue;
        }
        let mut choices: Vec<Region> =
            [0, 2].iter().flat_map(|&axis| beams(site, cell, axis)).collect();
        choices.sort_by_key(Region::volume);
        if let Some(brick) =
            choices.into_iter().chain(corners(cell)).find(|&brick| stands(site, brick))
        {
            site.lay(widened(site, brick, mould));
        }
    }
}

fn hangs(site: &Site, cell: Cell) -> bool {
    !site.solid.is_firm(shifted(cell, 1, -1))
}

fn stands(site: &Site, brick: Region) -> bool {
    site.fits(brick) && balances(brick, |below| site.solid.is_firm(below))
}

/// The lintel and the corbels, one cell wide, that could carry a cell along an axis.
fn beams(site: &Site, cell: Cell, axis: usize) -> Vec<Region> {
    // For each direction: how many more cells hang, and whether a carried one follows them.
    let [(back, back_carried), (ahead, ahead_carried)] = [-1, 1].map(|sign| {
        let at = |steps: i32| shifted(cell, axis, sign * steps);
        let run = (1..REACH).take_while(|&n| site.is_free(at(n)) && hangs(site, at(n))).count();
        let end = at(run as i32 + 1);
        (run as i32, site.is_free(end) && !hangs(site, end))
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
        [overhang + 2, overhang + 1].map(beam).into_iter().find(|&brick| site.fits(brick))
    };
    match (back_carried, ahead_carried) {
        (true, true) => vec![beam(1, 1)],
        (true, false) => corbel(&|tail| beam(tail, 0)).into_iter().collect(),
        (false, true) => corbel(&|tail| beam(0, tail)).into_iter().collect(),
        (false, false) => Vec::new(),
    }
}

/// Square slabs that have the cell as a corner, smallest first.
fn corners(cell: Cell) -> impl Iterator<Item = Region> {
    (1..=CORNER_REACH).flat_map(move |jut| {
        [(-2, -2), (-2, 2), (2, -2), (2, 2)].map(|(x, z)| {
            Region::of(cell).union(Region::of([cell[0] + x * jut, cell[1], cell[2] + z * jut]))
        })
    })
}

/// Takes in neighbouring rows that hang too, up to the size of the mould.
fn widened(site: &Site, mut brick: Region, mould: Mould) -> Region {
    for (axis, across) in [(0, 2), (2, 0)] {
        for forward in [true, false] {
            let long_across = brick.size()[across] > mould.width;
            while brick.size()[axis] < if long_across { mould.width } else { mould.length } {
                let at = if forward { brick.max[axis] } else { brick.min[axis] - 1 };
                let row = brick.slab(axis, at);
                if !(row.cells().any(|cell| hangs(site, cell)) && stands(site, brick.union(row))) {
                    break;
                }
                brick = brick.union(row);
            }
        }
    }
    brick
}
