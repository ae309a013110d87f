//! Ordinary bricks, laid in level courses with their joints staggered.

use kuzure_voxel::{Cell, Region, shifted};

use super::partition::{BrickSize, Partition};
use crate::tuning::{DIRECTION_BONUS, JOINT_PENALTY, MAX_HEIGHT_RATIO, MAX_LENGTH_RATIO};

/// Fills all free cells with bricks. Gives up, with `false`, once they exceed the budget.
pub(super) fn lay(partition: &mut Partition, max_size: BrickSize, budget: usize) -> bool {
    for layer in partition.coarse.cells().chunk_by(|a, b| a[1] == b[1]) {
        // Start at the corners and work inward. Corners laid last would be stacks of small bricks
        // that are not tied to the wall.
        let corners = layer.iter().filter_map(|&cell| Some((cell, inward(partition, cell)?)));
        let mut corners: Vec<_> = corners.collect();
        // The first corner gets the longest brick, so the order rotates from course to course.
        let course = (layer[0][1] / max_size.height) as usize;
        corners.sort_by_key(|&([x, _, z], _)| [(z, x), (-x, -z), (-z, x), (x, -z)][course % 4]);
        for (cell, toward) in corners.into_iter().chain(layer.iter().map(|&cell| (cell, [1; 3]))) {
            if partition.is_free(cell) {
                partition.lay(best_brick(partition, cell, toward, max_size));
            }
        }
        if partition.bricks.len() > budget {
            return false;
        }
    }
    true
}

/// The inward sign along each axis, if the cell is at a convex corner of the model.
fn inward(partition: &Partition, cell: Cell) -> Option<[i32; 3]> {
    let along = |axis| {
        [1, -1].into_iter().find(|&sign| !partition.coarse.is_filled(shifted(cell, axis, -sign)))
    };
    Some([along(0)?, 1, along(2)?])
}

/// The highest-scoring brick that starts at `corner` and extends by the signs in `toward`.
fn best_brick(
    partition: &Partition,
    corner: Cell,
    toward: [i32; 3],
    max_size: BrickSize,
) -> Region {
    let course = corner[1] / max_size.height;
    let headroom = (course + 1) * max_size.height - corner[1];
    let cell =
        |size: [i32; 3]| [0, 1, 2].map(|axis| corner[axis] + toward[axis] * (size[axis] - 1));
    let mut best = (0.0, Region::of(corner));
    // The free height over the rectangle of each length, for the rows seen so far.
    let mut clear = vec![headroom; max_size.length as usize];
    for depth in 1..=max_size.length {
        let mut height = headroom;
        for (length, clear) in (1..).zip(&mut clear) {
            let (thin, long) = (depth.min(length), depth.max(length));
            let free = (1..=height.min(*clear))
                .take_while(|&up| partition.is_free(cell([length, up, depth])));
            height = free.count() as i32;
            *clear = height;
            if thin > max_size.width || long > MAX_LENGTH_RATIO * thin.min(height) {
                continue;
            }
            let far = cell([length, height.min(MAX_HEIGHT_RATIO * thin), depth]);
            let brick = Region::of(corner).union(Region::of(far));
            let along_course = (length > depth) == (course % 2 == 0);
            let score = brick.volume() as f64 * if along_course { DIRECTION_BONUS } else { 1.0 };
            if score > best.0 {
                let [x, z] = [0, 2].map(|axis| {
                    let end = far[axis] + toward[axis].max(0);
                    1.0 - JOINT_PENALTY * partition.aligned_joint_fraction(brick, axis, end, -1)
                });
                if score * x * z > best.0 {
                    best = (score * x * z, brick);
                }
            }
        }
    }
    best.1
}
