//! MagicaVoxel `.vox` files, versions 150 and 200.

mod chunk_index;
mod graph;
mod write;

use dot_vox::{DEFAULT_PALETTE, DotVoxData};
use kuzure_voxel::{Block, Grid, Joins, Model};

use super::builder::{self, MAX_VOXELS};
use super::damaged;
use chunk_index::ChunkIndex;
use graph::Instance;
pub use write::write;

pub(super) const MAGIC: &[u8] = b"VOX ";

/// The most cells along a model's side: its coordinates are bytes.
const MAX_SIDE: u32 = 256;

/// The visible voxels of the first animation frame, with y up.
pub(super) fn parse(bytes: &[u8]) -> Result<Model, String> {
    let chunk_index = ChunkIndex::of(bytes)?;
    let file = dot_vox::load_bytes(bytes).map_err(|_| "the file is damaged")?;
    chunk_index.check_all_read(&file)?;
    let mut instances = graph::instances(&file, &chunk_index)?;
    // Where instances overlap, the last wins in version 150 and the first in 200: opengametools,
    // issue 40.
    if file.version >= 200 {
        instances.reverse();
    }
    let total: u64 = instances.iter().map(|instance| instance.model.voxels.len() as u64).sum();
    if total > MAX_VOXELS as u64 {
        return Err(format!("the scene has {total} voxels; the limit is {MAX_VOXELS}"));
    }
    let model = Model::unscaled(place(&file, &instances)?);
    Ok(Model { joins: Joins::Touching, format: format!("vox {}", file.version), ..model })
}

impl Instance<'_> {
    fn size(&self) -> [u32; 3] {
        [self.model.size.x, self.model.size.y, self.model.size.z]
    }

    /// Where a cell of the model is in the scene.
    fn locate(&self, cell: [u32; 3]) -> [i64; 3] {
        let size = self.size();
        let from_pivot = [0, 1, 2].map(|axis| i64::from(cell[axis]) - i64::from(size[axis] / 2));
        let [x, y, z] = self.transform.cell(from_pivot);
        // From z up to y up by a rotation: swapping two axes would mirror the model.
        [x, z, -1 - y]
    }
}

/// Cells count from the lowest corner of the models' boxes.
fn place(file: &DotVoxData, instances: &[Instance]) -> Result<Grid, String> {
    let mut grid = Grid::default();
    let blocks: Vec<_> = (DEFAULT_PALETTE.iter().enumerate().take(255))
        .filter_map(|(at, default)| {
            let color = file.palette.get(at).unwrap_or(default);
            let block = Block::colored([color.r, color.g, color.b]);
            // `IMAP` lists the colours in the order in which MagicaVoxel shows and numbers them.
            let shown = file.index_map.iter().position(|&stored| usize::from(stored) == at + 1);
            grid.define(Block { name: (shown.unwrap_or(at) + 1).to_string(), ..block })
        })
        .collect();
    let filled = || instances.iter().filter(|instance| !instance.model.voxels.is_empty());
    let corners = filled().flat_map(|instance| {
        [[0; 3], instance.size().map(|side| side.saturating_sub(1))]
            .map(|cell| instance.locate(cell))
    });
    let origin = corners.fold([i64::MAX; 3], |low, at| [0, 1, 2].map(|a| low[a].min(at[a])));
    for instance in filled() {
        let size = instance.size();
        for voxel in &instance.model.voxels {
            let cell = [voxel.x, voxel.y, voxel.z].map(u32::from);
            if (0..3).any(|axis| cell[axis] >= size[axis] || size[axis] > MAX_SIDE) {
                return Err(damaged(format_args!(
                    "a model of size {size:?} has a voxel at {cell:?}"
                )));
            }
            let cell = instance.locate(cell);
            let cell = [0, 1, 2].map(|axis| cell[axis] - origin[axis]);
            builder::place(&mut grid, cell, blocks[usize::from(voxel.i)])?;
        }
    }
    Ok(grid)
}
