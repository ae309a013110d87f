//! Merges voxels into a limited number of bricks.
//!
//! Bricks are first laid by shape alone: lintels and corbels where the model overhangs, then
//! staggered courses. The rest of the budget goes into splitting the bricks with the largest colour
//! error. The model is downsampled only if even the largest bricks are too many.

use std::array;

use kuzure_core::progress::{Cancelled, Progress, report_progress};
use kuzure_voxel::{BlockId, Grid, Region};

use super::coarse::CoarseGrid;
use super::partition::{BrickSize, Partition, is_balanced};
use super::{courses, lintels, split};
use crate::tuning::{BRICK_SIZES, COARSER_ERROR_RATIO, MAX_VOLUME_RATIO};

/// One box of a merged model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Brick {
    /// The voxels that it takes up.
    pub region: Region,
    /// Its most visible kind of voxel.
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

/// Merges a model into at most `budget` bricks, and at least one unless it is empty. A model
/// within the budget keeps its voxels.
pub fn merge(grid: &Grid, budget: usize, progress: &dyn Progress) -> Result<Masonry, Cancelled> {
    let Some(bounds) = grid.bounds() else {
        return Ok(Masonry { bricks: Vec::new(), coarseness: 1 });
    };
    let (budget, mut coarseness) = (budget.max(1), 1);
    loop {
        let coarse = CoarseGrid::new(grid, bounds.min, coarseness);
        if let Some(mut regions) = best_fit(&coarse, budget, progress)? {
            regions.sort_unstable_by_key(|region| (region.min[1], *region));
            return Ok(Masonry {
                bricks: to_bricks(&coarse, &regions, bounds, coarseness),
                coarseness,
            });
        }
        coarseness += 1 + coarseness / 4;
    }
}

/// The bricks with the least colour error within the budget, if any brick size allows that.
fn best_fit(
    coarse: &CoarseGrid,
    budget: usize,
    progress: &dyn Progress,
) -> Result<Option<Vec<Region>>, Cancelled> {
    let cells = coarse.cells();
    if cells.len() <= budget {
        return Ok(Some(cells.iter().copied().map(Region::of).collect()));
    }
    let average = cells.len().div_ceil(budget);
    let useful = average..=average * MAX_VOLUME_RATIO;
    let mut best: Option<split::SplitBricks> = None;
    for (done, max_size) in BRICK_SIZES.into_iter().map(BrickSize::new).enumerate() {
        report_progress(progress, "laying bricks", done, BRICK_SIZES.len())?;
        if !useful.contains(&max_size.volume()) {
            continue;
        }
        let mut partition = Partition::new(coarse);
        lintels::lay(&mut partition, max_size);
        if !courses::lay(&mut partition, max_size, budget) {
            continue;
        }
        let candidate = split::split_to_budget(partition, budget);
        if best.as_ref().is_some_and(|best| candidate.error >= COARSER_ERROR_RATIO * best.error) {
            break;
        }
        best = Some(candidate);
    }
    Ok(best.map(|best| best.regions))
}

/// Gives each region its block, and converts it to the model's coordinates. Regions must be sorted
/// by height.
fn to_bricks(
    coarse: &CoarseGrid,
    regions: &[Region],
    bounds: Region,
    coarseness: i32,
) -> Vec<Brick> {
    let in_model = |cell: [i32; 3]| {
        array::from_fn(|axis| (bounds.min[axis] + cell[axis] * coarseness).min(bounds.max[axis]))
    };
    let mut standing = Partition::new(coarse);
    let brick = |&region: &Region| {
        let supported = is_balanced(region, |below| {
            below[1] < coarse.floor() || standing.brick_at(below).is_some()
        });
        if supported {
            standing.lay(region);
        }
        let block = coarse.dominant_block(region)?;
        let region = Region { min: in_model(region.min), max: in_model(region.max) };
        Some(Brick { region, block, supported })
    };
    regions.iter().filter_map(brick).collect()
}
