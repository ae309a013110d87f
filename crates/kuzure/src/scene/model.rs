//! A voxel model as loose bricks on the ground.

use kuzure_core::progress::Progress;
use kuzure_files::scene::{BodySpec, SceneSpec, Weight};
use kuzure_targets::Brick;
use kuzure_voxel::{Model, Region};

use super::{Draft, SceneOptions};
use crate::{JobError, Shape};

/// Enough bricks for windows and trim, and few enough to simulate in real time.
const PIECES: usize = 3000;

/// Of brickwork, in kg/m³.
const DENSITY: f32 = 2000.0;

/// Seconds in which a building of the default size falls and comes to rest.
const SECONDS: f32 = 7.0;

/// How a voxel model became bricks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelReport {
    /// The voxels in the model, without liquids and attached blocks such as torches.
    pub voxel_count: usize,
    /// The edge of a voxel, in metres.
    pub voxel_size: f64,
    /// The bricks that they became.
    pub pieces: usize,
    /// The edge, in voxels, of the smallest detail that was kept. At 1 the shape is exact.
    pub coarseness: u32,
    /// The bricks that nothing below can carry, such as those of ceilings and floating parts.
    pub unsupported: usize,
}

pub(super) fn bricks(
    model: &Model,
    options: &SceneOptions,
    progress: &dyn Progress,
) -> Result<Draft, JobError> {
    let grid = &model.solid_grid();
    let masonry = kuzure_targets::merge(grid, options.pieces.unwrap_or(PIECES), progress)
        .map_err(JobError::cancelled)?;
    let bounds = masonry.bricks.iter().map(|brick| brick.region).reduce(Region::union);
    let bounds = bounds.ok_or_else(|| JobError::new("the model has no blocks that carry load"))?;
    let voxel_size = options.voxel_size.unwrap_or(model.voxel_size);

    // Counted in half voxels, the middle of the model's foot is a whole number.
    let foot = [bounds.min[0] + bounds.max[0], 2 * bounds.min[1], bounds.min[2] + bounds.max[2]];
    let metres = |half_voxels: i32| half_voxels as f32 * 0.5 * voxel_size as f32;
    let body = |&Brick { region, block, .. }: &Brick| {
        let centre = [0, 1, 2].map(|axis| metres(region.min[axis] + region.max[axis] - foot[axis]));
        BodySpec {
            weight: Weight::Density(DENSITY),
            color: Some(grid.block(block).color),
            ..BodySpec::new(Shape::cuboid(region.size().map(metres)), centre)
        }
    };
    let bodies: Vec<_> = masonry.bricks.iter().map(body).collect();
    let model = ModelReport {
        voxel_count: grid.len(),
        voxel_size,
        pieces: bodies.len(),
        coarseness: masonry.coarseness as u32,
        unsupported: masonry.bricks.iter().filter(|brick| !brick.supported).count(),
    };
    let spec = SceneSpec { bodies, seconds: SECONDS, ..SceneSpec::default() };
    Ok(Draft { model: Some(model), counted: true, ..spec.into() })
}
