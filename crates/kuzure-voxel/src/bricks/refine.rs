//! Spends the rest of the budget on cutting bricks in two, where that shows the most colour.

use std::collections::BinaryHeap;
use std::ops::{Add, Sub};

use super::site::{Site, balances};
use crate::region::Region;

/// What a squared cell of a brick's length costs, for each of its cells, in units of colour
/// error. It is small, so that size decides only where colour does not.
const SIZE_COST: f64 = 20.0;

/// Bricks after cutting.
pub(super) struct Refined {
    pub regions: Vec<Region>,
    /// The weighted squared distance of all cells' colours from the mean of their bricks.
    pub error: f64,
}

/// Cuts bricks, the worst first, until there are `budget` or no cut is a gain.
pub(super) fn cut_up(mut site: Site, budget: usize) -> Refined {
    let ranked =
        |site: &Site, brick| ((Tally::of(site, brick).error() + bulk(brick)) as u64, brick);
    let mut waiting: BinaryHeap<_> = site.laid.iter().map(|&brick| ranked(&site, brick)).collect();
    let mut regions = Vec::new();
    while regions.len() + waiting.len() < budget {
        let Some((_, brick)) = waiting.pop() else { break };
        let Some(halves) = best_cut(&site, brick) else {
            regions.push(brick);
            continue;
        };
        for half in halves {
            site.lay(half);
            waiting.push(ranked(&site, half));
        }
    }
    regions.extend(waiting.into_iter().map(|(_, brick)| brick));
    let error = regions.iter().map(|&brick| Tally::of(&site, brick).error()).sum();
    Refined { regions, error }
}

/// The cost of a brick's size. Height is free, so that no course is added without need.
fn bulk(brick: Region) -> f64 {
    let [x, _, z] = brick.size().map(f64::from);
    SIZE_COST * brick.volume() as f64 * (x * x + z * z)
}

/// The halves that cost least, if less than the whole. If the whole balances they must too,
/// and a half that overhangs must keep its whole tail, since it may carry a load.
fn best_cut(site: &Site, brick: Region) -> Option<[Region; 2]> {
    let rests = |part: Region| balances(part, |below| site.solid.is_firm(below));
    let bed = |part: Region| {
        let under = part.slab(1, part.min[1] - 1);
        under.cells().filter(|&cell| site.solid.is_firm(cell)).count() as f64
            / under.volume() as f64
    };
    let (whole, must_rest, whole_bed) = (Tally::of(site, brick), rests(brick), bed(brick));
    let safe = |half: Region| rests(half) && bed(half) >= whole_bed;
    let mut best = None;
    let mut least = whole.error() + bulk(brick);
    for axis in [0, 2, 1] {
        let mut low = Tally::default();
        for at in brick.min[axis] + 1..brick.max[axis] {
            low = low + Tally::of(site, brick.slab(axis, at - 1));
            let halves = brick.cut(axis, at);
            let in_line = if axis == 1 {
                0.0
            } else {
                site.joint_share(brick, axis, at, -1).max(site.joint_share(brick, axis, at, 1))
            };
            let size = bulk(halves[0]) + bulk(halves[1]) + in_line * bulk(brick);
            let cost = low.error() + (whole - low).error() + size;
            if cost < least && (!must_rest || halves.into_iter().all(safe)) {
                (best, least) = (Some(halves), cost);
            }
        }
    }
    best
}

/// Weighted sums over cells: of 1, of red, green and blue, and of their squares.
#[derive(Clone, Copy, Default)]
struct Tally([f64; 5]);

impl Tally {
    fn of(site: &Site, region: Region) -> Self {
        let colors = region.cells().filter_map(|cell| site.solid.color(cell));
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

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|term| self.0[term] + other.0[term]))
    }
}

impl Sub for Tally {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|term| self.0[term] - other.0[term]))
    }
}
