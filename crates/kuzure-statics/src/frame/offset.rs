//! The 26 offsets from a cell to its neighbours. A set of offsets is a mask with one bit for each.

use kuzure_voxel::{Cell, Joins};

/// From a cell to a neighbour: each component is -1, 0 or 1.
pub type Offset = [i8; 3];

/// The index of the zero offset. Lower indices lead to lower cells.
pub(crate) const ZERO_INDEX: usize = 13;

/// Offsets are indexed in the lexicographic order of the cells that they lead to.
#[inline(always)]
pub(crate) const fn index([x, y, z]: Offset) -> usize {
    (9 * x + 3 * y + z + 13) as usize
}

#[inline(always)]
pub(crate) const fn from_index(index: usize) -> Offset {
    [(index / 9) as i8 - 1, (index / 3 % 3) as i8 - 1, (index % 3) as i8 - 1]
}

/// The opposite offset.
#[inline]
pub(crate) fn reversed([x, y, z]: Offset) -> Offset {
    [-x, -y, -z]
}

/// The cell at an offset from another.
#[inline(always)]
pub fn beyond(cell: Cell, offset: Offset) -> Cell {
    [cell[0] + offset[0] as i32, cell[1] + offset[1] as i32, cell[2] + offset[2] as i32]
}

/// For each offset, the cells in the box that it spans, without its two ends.
pub(crate) const BETWEEN: [u32; 27] = {
    let mut between = [0; 27];
    let mut pair = 0;
    while pair < 27 * 8 {
        let (target, axes) = (pair / 8, (pair % 8) as i8);
        let [x, y, z] = from_index(target);
        let inner = index([x * (axes & 1), y * (axes >> 1 & 1), z * (axes >> 2)]);
        between[target] |= 1 << inner & !(1 << target | 1 << ZERO_INDEX);
        pair += 1;
    }
    between
};

const FACES: u32 = 1 << 4 | 1 << 10 | 1 << 12 | 1 << 14 | 1 << 16 | 1 << 22;

/// The indices of the offsets in a mask.
#[inline(always)]
pub(crate) fn indices_in(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = mask.trailing_zeros() as usize;
        mask &= mask.wrapping_sub(1);
        (first < 32).then_some(first)
    })
}

/// The offsets along which there can be a bond.
pub(crate) fn candidates(joins: Joins) -> u32 {
    if joins == Joins::Faces { FACES } else { (1 << 27) - 1 - (1 << ZERO_INDEX) }
}

/// Those of the occupied neighbours that get a bond: all across a face, and those across an edge
/// or a corner with nothing between.
#[inline(always)]
pub(crate) fn bonded(occupied: u32) -> u32 {
    let diagonals = indices_in(occupied & !FACES & !(1 << ZERO_INDEX));
    diagonals.fold(occupied & FACES, |mask, target| {
        mask | u32::from(occupied & BETWEEN[target] == 0) << target
    })
}

/// The offsets along which a voxel is bonded, given whether there is a voxel at each.
pub fn bonded_offsets(
    joins: Joins,
    occupied: impl Fn(Offset) -> bool,
) -> impl Iterator<Item = Offset> {
    let occupied_targets =
        indices_in(candidates(joins)).filter(|&target| occupied(from_index(target)));
    indices_in(bonded(occupied_targets.fold(0, |mask, target| mask | 1 << target))).map(from_index)
}
