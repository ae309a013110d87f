//! Ordinary bricks, laid in level courses with their joints staggered.

use super::Mould;
use super::site::Site;
use crate::region::{Cell, Region, shifted};

/// The share of its worth that a brick loses for each end that lies over a joint. Above one half,
/// a half brick that breaks the joint beats a whole one that does not.
const JOINT_PENALTY: f64 = 0.6;

/// What a brick gains by lying along its course. Courses cross, which ties a thick wall together.
const GRAIN_BONUS: f64 = 1.1;

/// A brick is at most this many times as long as it is thin.
const SLENDERNESS: i32 = 6;

/// A brick is at most this many times as tall as it is thin.
const UPRIGHTNESS: i32 = 3;

/// Fills all free cells with bricks. Gives up, with `false`, once they exceed the budget.
pub(super) fn lay(site: &mut Site, mould: Mould, budget: usize) -> bool {
    for layer in site.solid.cells().chunk_by(|a, b| a[1] == b[1]) {
        // As a mason does, start at the corners and work inward. Left to the last, they would
        // be stacks of scraps that nothing ties to the wall.
        let quoins = layer.iter().filter_map(|&cell| Some((cell, inward(site, cell)?)));
        let mut quoins: Vec<_> = quoins.collect();
        // The first to choose reach furthest into the wall, so the sides take turns at it.
        let course = (layer[0][1] / mould.height) as usize;
        quoins.sort_by_key(|&([x, _, z], _)| [(z, x), (-x, -z), (-z, x), (x, -z)][course % 4]);
        for (cell, toward) in quoins.into_iter().chain(layer.iter().map(|&cell| (cell, [1; 3]))) {
            if site.is_free(cell) {
                site.lay(best_brick(site, cell, toward, mould));
            }
        }
        if site.laid.len() > budget {
            return false;
        }
    }
    true
}

/// The way into the solid along each axis, if the cell is at an outer corner of it.
fn inward(site: &Site, cell: Cell) -> Option<[i32; 3]> {
    let along =
        |axis| [1, -1].into_iter().find(|&way| !site.solid.is_filled(shifted(cell, axis, -way)));
    Some([along(0)?, 1, along(2)?])
}

/// The best brick that starts at `corner` and reaches `toward` one side on each axis.
fn best_brick(site: &Site, corner: Cell, toward: [i32; 3], mould: Mould) -> Region {
    let course = corner[1] / mould.height;
    let headroom = (course + 1) * mould.height - corner[1];
    let cell =
        |size: [i32; 3]| [0, 1, 2].map(|axis| corner[axis] + toward[axis] * (size[axis] - 1));
    let mut best = (0.0, Region::of(corner));
    // The free height over the rectangle of each length, for the rows seen so far.
    let mut clear = vec![headroom; mould.length as usize];
    for depth in 1..=mould.length {
        let mut height = headroom;
        for (length, clear) in (1..).zip(&mut clear) {
            let (thin, long) = (depth.min(length), depth.max(length));
            let free =
                (1..=height.min(*clear)).take_while(|&up| site.is_free(cell([length, up, depth])));
            height = free.count() as i32;
            *clear = height;
            if thin > mould.width || long > SLENDERNESS * thin.min(height) {
                continue;
            }
            let far = cell([length, height.min(UPRIGHTNESS * thin), depth]);
            let brick = Region::of(corner).union(Region::of(far));
            let along_grain = (length > depth) == (course % 2 == 0);
            let most = brick.volume() as f64 * if along_grain { GRAIN_BONUS } else { 1.0 };
            if most > best.0 {
                let [x, z] = [0, 2].map(|axis| {
                    let end = far[axis] + toward[axis].max(0);
                    1.0 - JOINT_PENALTY * site.joint_share(brick, axis, end, -1)
                });
                if most * x * z > best.0 {
                    best = (most * x * z, brick);
                }
            }
        }
    }
    best.1
}
