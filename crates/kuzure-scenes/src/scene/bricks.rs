//! A voxel model as loose bricks on the ground.

use kuzure_core::progress::Progress;
use kuzure_core::shape::Shape;
use kuzure_files::scene::{BodySpec, SceneSpec, Weight};
use kuzure_targets::Brick;
use kuzure_voxel::{Model, Region};

use crate::Error;

/// Enough bricks for windows and trim, and few enough to simulate in real time.
const DEFAULT_PIECES: usize = 3000;

/// The density of brickwork, in kg/m³.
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
    /// The number of bricks.
    pub pieces: usize,
    /// The edge, in voxels, of the smallest detail that was kept. At 1 the shape is exact.
    pub coarseness: u32,
    /// The bricks with no support from below, such as those of ceilings and floating parts.
    pub unsupported: usize,
}

/// Merges the voxels into at most `pieces` bricks, centred on the origin.
pub(super) fn build(
    model: &Model,
    pieces: Option<usize>,
    voxel_size: Option<f64>,
    progress: &dyn Progress,
) -> Result<(SceneSpec, ModelReport), Error> {
    let grid = &model.solid_grid();
    let merged = kuzure_targets::merge(grid, pieces.unwrap_or(DEFAULT_PIECES), progress)?;
    let bounds = merged.bricks.iter().map(|brick| brick.region).reduce(Region::union);
    let bounds =
        bounds.ok_or_else(|| Error::Invalid("the model has no blocks that carry load".into()))?;
    let voxel_size = voxel_size.unwrap_or(model.voxel_size);

    // In half voxels, the centre of the model's base has integer coordinates.
    let base = [bounds.min[0] + bounds.max[0], 2 * bounds.min[1], bounds.min[2] + bounds.max[2]];
    let metres = |half_voxels: i32| half_voxels as f32 * 0.5 * voxel_size as f32;
    let body = |&Brick { region, block, .. }: &Brick| {
        let centre = [0, 1, 2].map(|axis| metres(region.min[axis] + region.max[axis] - base[axis]));
        BodySpec {
            weight: Weight::Density(DENSITY),
            color: Some(grid.block(block).color),
            ..BodySpec::new(Shape::cuboid(region.size().map(metres)), centre)
        }
    };
    let bodies: Vec<_> = merged.bricks.iter().map(body).collect();
    let report = ModelReport {
        voxel_count: grid.len(),
        voxel_size,
        pieces: bodies.len(),
        coarseness: merged.coarseness as u32,
        unsupported: merged.bricks.iter().filter(|brick| !brick.supported).count(),
    };
    let spec = SceneSpec { bodies, seconds: SECONDS, ..SceneSpec::default() };
    Ok((spec, report))
}
