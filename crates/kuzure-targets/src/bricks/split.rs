//! Spends the rest of the budget on splitting bricks, where that most reduces the colour error.

use std::collections::BinaryHeap;
use std::ops::{Add, Sub};

use kuzure_voxel::Region;

use super::partition::{Partition, is_balanced};
use crate::tuning::SIZE_COST;

/// Bricks after splitting.
pub(super) struct SplitBricks {
    pub regions: Vec<Region>,
    /// The weighted squared distance of all cells' colours from the mean of their bricks.
    pub error: f64,
}

/// Splits bricks, costliest first, until there are `budget` or no split lowers the cost.
pub(super) fn split_to_budget(mut partition: Partition, budget: usize) -> SplitBricks {
    let ranked = |partition: &Partition, brick| {
        ((ColorMoments::of(partition, brick).error() + size_cost(brick)) as u64, brick)
    };
    let mut queue: BinaryHeap<_> =
        partition.bricks.iter().map(|&brick| ranked(&partition, brick)).collect();
    let mut regions = Vec::new();
    while regions.len() + queue.len() < budget {
        let Some((_, brick)) = queue.pop() else { break };
        let Some(halves) = best_split(&partition, brick) else {
            regions.push(brick);
            continue;
        };
        for half in halves {
            partition.lay(half);
            queue.push(ranked(&partition, half));
        }
    }
    regions.extend(queue.into_iter().map(|(_, brick)| brick));
    let error = regions.iter().map(|&brick| ColorMoments::of(&partition, brick).error()).sum();
    SplitBricks { regions, error }
}

/// The cost of a brick's size. Height is free, so that no course is added without need.
fn size_cost(brick: Region) -> f64 {
    let [x, _, z] = brick.size().map(f64::from);
    SIZE_COST * brick.volume() as f64 * (x * x + z * z)
}

/// The cheapest two halves, if they cost less than the whole. If the whole is balanced they must be
/// too, and neither may have a smaller supported fraction, since it may carry a load.
fn best_split(partition: &Partition, brick: Region) -> Option<[Region; 2]> {
    let is_stable =
        |part: Region| is_balanced(part, |below| partition.coarse.is_filled_or_ground(below));
    let supported_fraction = |part: Region| {
        let under = part.slab(1, part.min[1] - 1);
        under.cells().filter(|&cell| partition.coarse.is_filled_or_ground(cell)).count() as f64
            / under.volume() as f64
    };
    let (whole, must_be_stable, whole_fraction) =
        (ColorMoments::of(partition, brick), is_stable(brick), supported_fraction(brick));
    let safe = |half: Region| is_stable(half) && supported_fraction(half) >= whole_fraction;
    let mut best = None;
    let mut best_cost = whole.error() + size_cost(brick);
    for axis in [0, 2, 1] {
        let mut low = ColorMoments::default();
        for at in brick.min[axis] + 1..brick.max[axis] {
            low = low + ColorMoments::of(partition, brick.slab(axis, at - 1));
            let halves = brick.cut(axis, at);
            let aligned = if axis == 1 {
                0.0
            } else {
                partition
                    .aligned_joint_fraction(brick, axis, at, -1)
                    .max(partition.aligned_joint_fraction(brick, axis, at, 1))
            };
            let size = size_cost(halves[0]) + size_cost(halves[1]) + aligned * size_cost(brick);
            let cost = low.error() + (whole - low).error() + size;
            if cost < best_cost && (!must_be_stable || halves.into_iter().all(safe)) {
                (best, best_cost) = (Some(halves), cost);
            }
        }
    }
    best
}

/// Weighted sums over cells: of 1, of red, green and blue, and of their squares.
#[derive(Clone, Copy, Default)]
struct ColorMoments([f64; 5]);

impl ColorMoments {
    fn of(partition: &Partition, region: Region) -> Self {
        let colors = region.cells().filter_map(|cell| partition.coarse.color(cell));
        colors.fold(Self::default(), |sum, (color, weight)| {
            let [r, g, b] = color.map(f64::from);
            sum + Self([1.0, r, g, b, r * r + g * g + b * b].map(|term| term * f64::from(weight)))
        })
    }

    fn error(self) -> f64 {
        let [weight, r, g, b, squares] = self.0;
        (squares - (r * r + g * g + b * b) / weight).max(0.0)
    }
}

impl Add for ColorMoments {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|term| self.0[term] + other.0[term]))
    }
}

impl Sub for ColorMoments {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|term| self.0[term] - other.0[term]))
    }
}
