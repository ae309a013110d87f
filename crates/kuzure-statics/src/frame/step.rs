//! The 26 steps from a cell to its neighbours.

use kuzure_voxel::{Cell, Joins};

/// From a cell to a neighbour: each part is -1, 0 or 1.
pub type Step = [i8; 3];

/// The number of the step that stays in place. Those below it lead to lower cells.
pub(super) const STAY: usize = 13;

/// Steps are numbered in the order of the cells that they lead to.
#[inline(always)]
pub(super) const fn number([x, y, z]: Step) -> usize {
    (9 * x + 3 * y + z + 13) as usize
}

#[inline(always)]
pub(super) const fn numbered(number: usize) -> Step {
    [(number / 9) as i8 - 1, (number / 3 % 3) as i8 - 1, (number % 3) as i8 - 1]
}

/// The cell at a step from another.
#[inline(always)]
pub fn beyond(cell: Cell, step: Step) -> Cell {
    [cell[0] + step[0] as i32, cell[1] + step[1] as i32, cell[2] + step[2] as i32]
}

/// For each step, the cells in the box that it spans, without its two ends.
const BETWEEN: [u32; 27] = {
    let mut between = [0; 27];
    let mut pair = 0;
    while pair < 27 * 8 {
        let (to, keep) = (pair / 8, (pair % 8) as i8);
        let [x, y, z] = numbered(to);
        let inner = number([x * (keep & 1), y * (keep >> 1 & 1), z * (keep >> 2)]);
        between[to] |= 1 << inner & !(1 << to | 1 << STAY);
        pair += 1;
    }
    between
};

const FACES: u32 = 1 << 4 | 1 << 10 | 1 << 12 | 1 << 14 | 1 << 16 | 1 << 22;

/// The numbers of the steps in a set of one bit a step.
#[inline(always)]
pub(super) fn members(mut set: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = set.trailing_zeros() as usize;
        set &= set.wrapping_sub(1);
        (first < 32).then_some(first)
    })
}

/// The steps along which there can be a bond.
pub(super) fn reach(joins: Joins) -> u32 {
    if joins == Joins::Faces { FACES } else { (1 << 27) - 1 - (1 << STAY) }
}

/// Those of the occupied neighbours that get a bond: all across a face, and those across an edge
/// or a corner with nothing between.
#[inline(always)]
pub(super) fn bonded(occupied: u32) -> u32 {
    let slanted = members(occupied & !FACES & !(1 << STAY));
    slanted.fold(occupied & FACES, |set, to| set | u32::from(occupied & BETWEEN[to] == 0) << to)
}

/// The steps along which a voxel is bonded, given whether there is a voxel at each.
pub fn bonded_steps(joins: Joins, occupied: impl Fn(Step) -> bool) -> impl Iterator<Item = Step> {
    let near = members(reach(joins)).filter(|&to| occupied(numbered(to)));
    members(bonded(near.fold(0, |set, to| set | 1 << to))).map(numbered)
}
