//! The bricks laid so far, and the rules of statics and bond that all stages share.

use std::num::NonZeroU32;

use super::solid::Solid;
use crate::chunks::Chunks;
use crate::region::{Cell, Region, shifted};

/// A solid, part of which is already bricks.
pub(super) struct Site<'a> {
    pub solid: &'a Solid<'a>,
    /// Every brick that was laid. A later one takes over the cells of an earlier one.
    pub laid: Vec<Region>,
    owners: Chunks<Option<NonZeroU32>>,
}

impl<'a> Site<'a> {
    pub fn new(solid: &'a Solid<'a>) -> Self {
        Self { solid, laid: Vec::new(), owners: Chunks::default() }
    }

    pub fn lay(&mut self, brick: Region) {
        self.laid.push(brick);
        let id = NonZeroU32::new(self.laid.len() as u32);
        brick.cells().for_each(|cell| *self.owners.get_mut(cell) = id);
    }

    pub fn brick_at(&self, cell: Cell) -> Option<NonZeroU32> {
        self.owners.get(cell)
    }

    /// Whether a cell is filled and in no brick yet.
    pub fn is_free(&self, cell: Cell) -> bool {
        self.solid.is_filled(cell) && self.brick_at(cell).is_none()
    }

    pub fn fits(&self, region: Region) -> bool {
        region.cells().all(|cell| self.is_free(cell))
    }

    /// The share of a joint across a brick, `at` a place on a level axis, that is in line with a
    /// joint of the course below (`side` -1) or above (1). Joints in line make separate columns.
    pub fn joint_share(&self, brick: Region, axis: usize, at: i32, side: i32) -> f64 {
        let layer = if side < 0 { brick.min[1] } else { brick.max[1] - 1 };
        let edge = brick.slab(1, layer).slab(axis, at);
        let in_line = edge.cells().filter(|&cell| {
            let pair = [cell, shifted(cell, axis, -1)];
            let [one, other] = pair.map(|cell| self.brick_at(shifted(cell, 1, side)));
            one != other && pair.into_iter().all(|cell| self.solid.is_filled(cell))
        });
        in_line.count() as f64 / edge.volume() as f64
    }
}

/// Whether a brick has something that `carries` it under each quarter, so that it cannot tip
/// under its own weight.
pub(super) fn balances(brick: Region, carries: impl Fn(Cell) -> bool) -> bool {
    let under = brick.slab(1, brick.min[1] - 1);
    [(false, false), (false, true), (true, false), (true, true)].into_iter().all(
        |(far_x, far_z)| {
            let mut quarter = under;
            for (axis, far) in [(0, far_x), (2, far_z)] {
                // The middle cell of an odd length lies in both halves.
                let other_half = under.size()[axis] / 2;
                if far {
                    quarter.min[axis] += other_half;
                } else {
                    quarter.max[axis] -= other_half;
                }
            }
            quarter.cells().any(&carries)
        },
    )
}
