//! Merging voxels into a limited number of bricks that stand as dry masonry.
//!
//! Bricks are first laid by shape alone: lintels and corbels where the model overhangs, then
//! staggered courses. What is left of the budget goes into cutting the bricks that hide the most
//! colour. Only when even large bricks are too many is the model itself coarsened.

mod courses;
mod lintels;
mod refine;
mod site;
mod solid;

use std::array;

use kuzure_core::progress::{Cancelled, Progress, report_progress};

use crate::grid::{BlockId, Grid};
use crate::region::Region;
use site::Site;
use solid::Solid;

/// One box of a merged model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Brick {
    /// The voxels that it takes up.
    pub region: Region,
    /// The kind of voxel that shows most in it.
    pub block: BlockId,
    /// Whether its centre is over the lowest layer, or over bricks that are supported in turn.
    pub supported: bool,
}

/// A model as bricks that do not overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Masonry {
    /// The bricks, from the bottom up.
    pub bricks: Vec<Brick>,
    /// The edge, in voxels, of the smallest detail. At 1 the bricks fill exactly the model.
    pub coarseness: i32,
}

/// The largest brick of one attempt, in cells.
#[derive(Clone, Copy)]
struct Mould {
    length: i32,
    height: i32,
    width: i32,
}

impl Mould {
    const fn new(length: i32, height: i32, width: i32) -> Self {
        Self { length, height, width }
    }

    fn volume(self) -> usize {
        (self.length * self.height * self.width) as usize
    }
}

/// From fine to coarse. Courses grow tall early, because a stack sags with the square of their
/// number.
const MOULDS: [Mould; 12] = [
    Mould::new(2, 1, 1),
    Mould::new(3, 1, 1),
    Mould::new(2, 1, 2),
    Mould::new(3, 1, 2),
    Mould::new(3, 2, 2),
    Mould::new(4, 2, 2),
    Mould::new(4, 2, 3),
    Mould::new(6, 2, 3),
    Mould::new(6, 3, 4),
    Mould::new(8, 4, 4),
    Mould::new(10, 4, 6),
    Mould::new(12, 6, 8),
];

/// No mould is tried that holds more than this many times the cells of an average brick: the
/// rubble would be a few boulders among crumbs.
const LARGEST_OVER_AVERAGE: usize = 24;

/// Larger bricks are worth having when the cuts that they pay for leave at most this share of
/// the colour error.
const WORTHWHILE_ERROR: f64 = 0.7;

/// Merges a model into at most `budget` bricks, and at least one unless it is empty. A model
/// within the budget keeps its voxels.
pub fn merge(grid: &Grid, budget: usize, progress: &dyn Progress) -> Result<Masonry, Cancelled> {
    let Some(bounds) = grid.bounds() else {
        return Ok(Masonry { bricks: Vec::new(), coarseness: 1 });
    };
    let (budget, mut coarseness) = (budget.max(1), 1);
    loop {
        let solid = Solid::new(grid, bounds.min, coarseness);
        if let Some(mut regions) = best_fit(&solid, budget, progress)? {
            regions.sort_unstable_by_key(|region| (region.min[1], *region));
            return Ok(Masonry {
                bricks: finish(&solid, &regions, bounds, coarseness),
                coarseness,
            });
        }
        coarseness += 1 + coarseness / 4;
    }
}

/// The bricks that show the solid best within the budget, if any mould allows it.
fn best_fit(
    solid: &Solid,
    budget: usize,
    progress: &dyn Progress,
) -> Result<Option<Vec<Region>>, Cancelled> {
    let cells = solid.cells();
    if cells.len() <= budget {
        return Ok(Some(cells.iter().copied().map(Region::of).collect()));
    }
    let average = cells.len().div_ceil(budget);
    let useful = average..=average * LARGEST_OVER_AVERAGE;
    let mut best: Option<refine::Refined> = None;
    for (done, mould) in MOULDS.into_iter().enumerate() {
        report_progress(progress, "laying bricks", done, MOULDS.len())?;
        if !useful.contains(&mould.volume()) {
            continue;
        }
        let mut site = Site::new(solid);
        lintels::lay(&mut site, mould);
        if !courses::lay(&mut site, mould, budget) {
            continue;
        }
        let refined = refine::cut_up(site, budget);
        if best.as_ref().is_some_and(|best| refined.error >= WORTHWHILE_ERROR * best.error) {
            break;
        }
        best = Some(refined);
    }
    Ok(best.map(|best| best.regions))
}

/// Colours regions that are sorted by height, and takes them back to the model's coordinates.
fn finish(solid: &Solid, regions: &[Region], bounds: Region, coarseness: i32) -> Vec<Brick> {
    let in_model = |cell: [i32; 3]| {
        array::from_fn(|axis| (bounds.min[axis] + cell[axis] * coarseness).min(bounds.max[axis]))
    };
    let mut standing = Site::new(solid);
    let brick = |&region: &Region| {
        let supported = site::balances(region, |below| {
            below[1] < solid.floor() || standing.brick_at(below).is_some()
        });
        if supported {
            standing.lay(region);
        }
        let block = solid.main_block(region)?;
        let region = Region { min: in_model(region.min), max: in_model(region.max) };
        Some(Brick { region, block, supported })
    };
    regions.iter().filter_map(brick).collect()
}
