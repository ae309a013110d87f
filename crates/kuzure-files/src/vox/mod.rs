//! MagicaVoxel `.vox` files, versions 150 and 200.

mod graph;
mod outline;

use dot_vox::{DEFAULT_PALETTE, DotVoxData};
use kuzure_voxel::{Block, Grid};

use graph::Instance;
use outline::Outline;

pub(crate) const MAGIC: &[u8] = b"VOX ";

/// The most voxels that a file may place, counting each use of a model.
const MAX_VOXELS: usize = 1 << 26;

/// The most cells along a model's side: its coordinates are bytes.
const MAX_SIDE: u32 = 256;

/// The visible voxels of the first animation frame, with y up.
pub(crate) fn parse(bytes: &[u8]) -> Result<Grid, String> {
    let outline = Outline::of(bytes)?;
    let file = dot_vox::load_bytes(bytes).map_err(|_| "the file is damaged")?;
    outline.confirm(&file)?;
    let instances = graph::instances(&file, &outline)?;
    let total: u64 = instances.iter().map(|used| used.model.voxels.len() as u64).sum();
    if total > MAX_VOXELS as u64 {
        return Err(format!("the scene has {total} voxels; the limit is {MAX_VOXELS}"));
    }
    place(&file, &instances)
}

fn place(file: &DotVoxData, instances: &[Instance]) -> Result<Grid, String> {
    let mut grid = Grid::default();
    let colors =
        DEFAULT_PALETTE.iter().enumerate().map(|(i, usual)| file.palette.get(i).unwrap_or(usual));
    let blocks: Vec<_> = colors.map(|c| grid.define(Block::colored([c.r, c.g, c.b]))).collect();
    for Instance { model, transform } in instances {
        let size = [model.size.x, model.size.y, model.size.z];
        for voxel in &model.voxels {
            let cell = [voxel.x, voxel.y, voxel.z].map(u32::from);
            if (0..3).any(|axis| cell[axis] >= size[axis] || size[axis] > MAX_SIDE) {
                return Err(format!(
                    "the file is damaged: a model of size {size:?} has a voxel at {cell:?}"
                ));
            }
            let from_pivot =
                [0, 1, 2].map(|axis| i64::from(cell[axis]) - i64::from(size[axis] / 2));
            let [x, y, z] = transform.cell(from_pivot);
            // From z up to y up by a turn: swapping two axes would mirror the model.
            let cell = [x, z, -1 - y];
            if cell.iter().any(|part| part.abs() > Grid::REACH.into()) {
                return Err(format!("a model lies over {} voxels from the origin", Grid::REACH));
            }
            grid.set(cell.map(|part| part as i32), blocks[usize::from(voxel.i)]);
        }
    }
    Ok(grid)
}
