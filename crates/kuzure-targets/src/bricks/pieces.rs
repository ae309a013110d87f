//! The bricks of a voxel model as pieces, with gaps between them.

use kuzure_core::math::Vec3;
use kuzure_core::progress::{Progress, report_progress};
use kuzure_voxel::Grid;

use super::merge::{Brick, Masonry, merge};
use super::stack::{Stack, StackedBrick};
use super::{bridge, prop};
use crate::error::Error;
use crate::piece::{Group, Piece, centred};
use crate::tuning::{BRICK_CLEARANCE, MAX_BRICK_CLEARANCE, MIN_BRICKS};

/// At most `budget` pieces that do not touch, lowest first. They need not stand.
pub fn loose_model(
    grid: &Grid,
    budget: usize,
    progress: &dyn Progress,
) -> Result<Vec<Piece>, Error> {
    let minimum = MIN_BRICKS.min(grid.len());
    if budget < minimum {
        return Err(Error::TooFew { budget, minimum });
    }
    let masonry = merge(grid, budget, progress)?;
    let gap = Vec3::splat(clearance(&masonry));
    let piece = |brick: &Brick| {
        Piece::filling(brick.region, gap, grid.block(brick.block).color, Group::Artwork)
    };
    Ok(centred(masonry.bricks.iter().map(piece).collect()))
}

/// At most `budget` pieces, props included, that stand at every stage of being built from the
/// bottom up, lowest first.
pub fn standing_model(
    grid: &Grid,
    budget: usize,
    progress: &dyn Progress,
) -> Result<Vec<Piece>, Error> {
    let min_bricks = MIN_BRICKS.min(grid.len());
    let mut bricks = budget.min(grid.len()).max(min_bricks);
    loop {
        let pieces = stabilise(grid, &merge(grid, bricks, progress)?, progress)?;
        if pieces.len() <= budget {
            return Ok(pieces);
        }
        if bricks == min_bricks {
            return Err(Error::TooFew { budget, minimum: pieces.len() });
        }
        // A little fewer than in proportion, since the props will not be quite the same.
        bricks = (bricks as u64 * budget as u64 * 49 / 50 / pieces.len() as u64) as usize;
        bricks = bricks.max(min_bricks);
    }
}

fn stabilise(grid: &Grid, masonry: &Masonry, progress: &dyn Progress) -> Result<Vec<Piece>, Error> {
    let (bricks, gap) = (&masonry.bricks, clearance(masonry));
    let mut stack = Stack::new(bricks.first().map_or(0, |brick| brick.region.min[1]), gap.into());
    for brick in bricks {
        stack.add(brick.region, grid.block(brick.block).color, Group::Artwork);
    }
    for (index, brick) in bricks.iter().enumerate() {
        report_progress(progress, "shoring", index, bricks.len())?;
        let joined = stack.bricks[index].is_none();
        if !(joined || stack.is_stable(brick.region) || bridge::bridge(&mut stack, brick.region)) {
            prop::prop(&mut stack, brick.region);
        }
        stack.update_support(index);
    }
    let mut laid: Vec<_> = stack.bricks.into_iter().flatten().collect();
    laid.sort_unstable_by_key(|brick| (brick.region.min[1], brick.region));
    let piece = |brick: StackedBrick| {
        Piece::filling(brick.region, Vec3::new(gap, 0.0, gap), brick.color, brick.group)
    };
    Ok(centred(laid.into_iter().map(piece).collect()))
}

fn clearance(masonry: &Masonry) -> f32 {
    let thickness = |brick: &Brick| brick.region.size().into_iter().min();
    let total: i32 = masonry.bricks.iter().filter_map(thickness).sum();
    (BRICK_CLEARANCE * total as f32 / masonry.bricks.len().max(1) as f32).min(MAX_BRICK_CLEARANCE)
}
