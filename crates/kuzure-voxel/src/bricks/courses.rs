//! Ordinary bricks, laid in level courses with their joints staggered.

use super::Mould;
use super::site::Site;
use crate::region::{Cell, Region};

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
    for &cell in site.solid.cells() {
        if site.is_free(cell) {
            site.lay(best_brick(site, cell, mould));
        }
        if site.laid.len() > budget {
            return false;
        }
    }
    true
}

/// The best brick whose lowest cell is `corner`.
fn best_brick(site: &Site, corner: Cell, mould: Mould) -> Region {
    let course = corner[1] / mould.height;
    let headroom = (course + 1) * mould.height - corner[1];
    let mut best = (0.0, Region::of(corner));
    // The free height over the rectangle that ends at each x, for the rows seen so far.
    let mut clear = vec![headroom; mould.length as usize];
    for depth in 1..=mould.length {
        let mut height = headroom;
        for (length, clear) in (1..).zip(&mut clear) {
            if length.min(depth) > mould.width {
                break;
            }
            let [x, z] = [corner[0] + length - 1, corner[2] + depth - 1];
            let free =
                (0..height.min(*clear)).take_while(|up| site.is_free([x, corner[1] + up, z]));
            height = free.count() as i32;
            *clear = height;
            let (thin, long) = (length.min(depth), length.max(depth));
            let brick = Region::new(corner, [length, height.min(UPRIGHTNESS * thin), depth]);
            let along_grain = (length > depth) == (course % 2 == 0);
            let most = brick.volume() as f64 * if along_grain { GRAIN_BONUS } else { 1.0 };
            if most > best.0 && long <= SLENDERNESS * thin.min(height) {
                let [x, z] =
                    [0, 2].map(|axis| 1.0 - JOINT_PENALTY * site.joint_share(brick, axis, -1));
                if most * x * z > best.0 {
                    best = (most * x * z, brick);
                }
            }
        }
    }
    best.1
}
