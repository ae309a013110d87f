//! Voxel models as bricks.

mod bridge;
mod polygon;
mod prop;
mod site;

use kuzure_core::math::Vec3;
use kuzure_core::progress::{Progress, report_progress};
use kuzure_voxel::{Grid, Masonry, merge};

use crate::error::Error;
use crate::piece::{Group, Piece, centred};
use site::Site;

/// Fewer bricks than this show no model that has more voxels.
const LEAST_BRICKS: usize = 16;

/// The gap between neighbours, as a share of the thickness of a typical brick.
const CLEARANCE: f32 = 0.05;

/// The widest such gap, in voxels.
const MAX_CLEARANCE: f32 = 0.2;

/// At most `budget` pieces that do not touch, lowest first. They need not stand.
pub fn loose_model(
    grid: &Grid,
    budget: usize,
    progress: &dyn Progress,
) -> Result<Vec<Piece>, Error> {
    let least = LEAST_BRICKS.min(grid.len());
    if budget < least {
        return Err(Error::TooFew { budget, least });
    }
    let masonry = merge(grid, budget, progress)?;
    let gap = Vec3::splat(clearance(&masonry));
    let piece = |brick: &kuzure_voxel::Brick| {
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
    let fewest = LEAST_BRICKS.min(grid.len());
    let mut bricks = budget.min(grid.len()).max(fewest);
    loop {
        let pieces = build(grid, &merge(grid, bricks, progress)?, progress)?;
        if pieces.len() <= budget {
            return Ok(pieces);
        }
        if bricks == fewest {
            return Err(Error::TooFew { budget, least: pieces.len() });
        }
        // A little fewer than in proportion, since the props will not be quite the same.
        bricks = (bricks as u64 * budget as u64 * 49 / 50 / pieces.len() as u64) as usize;
        bricks = bricks.max(fewest);
    }
}

fn build(grid: &Grid, masonry: &Masonry, progress: &dyn Progress) -> Result<Vec<Piece>, Error> {
    let (bricks, gap) = (&masonry.bricks, clearance(masonry));
    let mut site = Site::new(bricks.first().map_or(0, |brick| brick.region.min[1]), gap.into());
    for brick in bricks {
        site.add(brick.region, grid.block(brick.block).color, Group::Artwork);
    }
    for (index, brick) in bricks.iter().enumerate() {
        report_progress(progress, "shoring", index, bricks.len())?;
        let joined = site.bricks[index].is_none();
        if !(joined || site.carries(brick.region) || bridge::bridge(&mut site, brick.region)) {
            prop::prop(&mut site, brick.region);
        }
        site.lay(index);
    }
    let mut laid: Vec<_> = site.bricks.into_iter().flatten().collect();
    laid.sort_unstable_by_key(|brick| (brick.region.min[1], brick.region));
    let piece = |brick: site::Brick| {
        Piece::filling(brick.region, Vec3::new(gap, 0.0, gap), brick.color, brick.group)
    };
    Ok(centred(laid.into_iter().map(piece).collect()))
}

fn clearance(masonry: &Masonry) -> f32 {
    let thickness = |brick: &kuzure_voxel::Brick| brick.region.size().into_iter().min();
    let total: i32 = masonry.bricks.iter().filter_map(thickness).sum();
    (CLEARANCE * total as f32 / masonry.bricks.len().max(1) as f32).min(MAX_CLEARANCE)
}
