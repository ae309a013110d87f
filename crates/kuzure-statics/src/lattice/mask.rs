//! Sets of the 4 × 4 × 4 cells of a tile, a bit for each.

use kuzure_voxel::Cell;

use crate::frame::Offset;

/// The cells along the edge of a tile.
pub(crate) const SIDE: i32 = 4;

/// How many bits apart neighbours lie, along each axis.
const STRIDES: [u32; 3] = [1, 16, 4];

/// The lowest layer across each axis.
const FIRST_LAYERS: [u64; 3] = [0x1111_1111_1111_1111, 0xffff, 0x000f_000f_000f_000f];

/// A cell's tile, and its bit there.
pub(crate) fn address(cell: Cell) -> (Cell, u64) {
    let bit: u32 = (0..3).map(|axis| (cell[axis] & (SIDE - 1)) as u32 * STRIDES[axis]).sum();
    (cell.map(|coordinate| coordinate >> SIDE.ilog2()), 1 << bit)
}

/// The cell of the lowest bit of a mask.
pub(crate) fn first_cell(tile: Cell, mask: u64) -> Cell {
    let bit = mask.trailing_zeros();
    [0, 1, 2].map(|axis| SIDE * tile[axis] + (bit / STRIDES[axis]) as i32 % SIDE)
}

/// Each bit of a mask by itself, the lowest first.
pub(crate) fn bits(mask: u64) -> impl Iterator<Item = u64> + Clone {
    std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)))
        .take_while(|&rest| rest != 0)
        .map(|rest| rest & rest.wrapping_neg())
}

pub(crate) fn cells(tile: Cell, mask: u64) -> impl Iterator<Item = Cell> + Clone {
    bits(mask).map(move |bit| first_cell(tile, bit))
}

/// The layer across an axis at a depth from 0 to 3.
pub(crate) fn layer(axis: usize, depth: i32) -> u64 {
    FIRST_LAYERS[axis] << (STRIDES[axis] * depth as u32)
}

/// The cells of a tile whose coordinate along an axis is less than `plane`.
pub(crate) fn below(tile: Cell, axis: usize, plane: i32) -> u64 {
    let depth = plane.saturating_sub(SIDE * tile[axis]).clamp(0, SIDE);
    (0..depth).fold(0, |mask, depth| mask | layer(axis, depth))
}

/// The square across an axis that has `width` cells a side and `corner` as its lowest bit, if it
/// lies at a multiple of its width.
pub(crate) fn square(corner: u64, axis: usize, width: u32) -> Option<u64> {
    [(axis + 1) % 3, (axis + 2) % 3].into_iter().try_fold(corner, |mask, along| {
        let stride = STRIDES[along];
        let is_aligned = (corner.trailing_zeros() / stride).is_multiple_of(width);
        is_aligned.then(|| (0..width).fold(0, |all, step| all | mask << (step * stride)))
    })
}

/// Moves cells a step along an axis. Returns those that stay in the tile, and those in the next.
fn step(mask: u64, axis: usize, sign: i8) -> [u64; 2] {
    let (stride, wrap) = (STRIDES[axis], STRIDES[axis] * (SIDE as u32 - 1));
    let (first, last) = (layer(axis, 0), layer(axis, SIDE - 1));
    match sign {
        0 => [mask, 0],
        1 => [(mask & !last) << stride, (mask & last) >> wrap],
        _ => [(mask & !first) >> stride, (mask & first) << wrap],
    }
}

/// Those of some cells that are still in their tile after a move by an offset.
pub(super) fn moved_within(mask: u64, offset: Offset) -> u64 {
    (0..3).fold(mask, |mask, axis| step(mask, axis, offset[axis])[0])
}

/// Moves cells by an offset, and visits each tile that they end in.
pub(crate) fn for_each_moved(
    tile: Cell,
    mask: u64,
    offset: Offset,
    visit: &mut impl FnMut(Cell, u64),
) {
    if mask == 0 {
        return;
    }
    let Some(axis) = (0..3).find(|&axis| offset[axis] != 0) else { return visit(tile, mask) };
    let [stayed, crossed] = step(mask, axis, offset[axis]);
    let (mut next, mut rest) = (tile, offset);
    (next[axis], rest[axis]) = (tile[axis] + i32::from(offset[axis]), 0);
    for_each_moved(tile, stayed, rest, visit);
    for_each_moved(next, crossed, rest, visit);
}

/// From the masks of a tile and its 26 neighbours, the cells of that tile which have a neighbour
/// at each offset. Both are in the order of offsets.
pub(super) fn neighbours(mut masks: [u64; 27]) -> [u64; 27] {
    for (axis, apart) in [9, 3, 1].into_iter().enumerate() {
        for middle in (0..27).filter(|index| index / apart % 3 == 1) {
            let own = masks[middle];
            for (index, back) in [(middle - apart, 1), (middle + apart, -1)] {
                masks[index] = step(own, axis, back)[0] | step(masks[index], axis, back)[1];
            }
        }
    }
    masks
}
