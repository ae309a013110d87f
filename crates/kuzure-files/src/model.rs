//! Voxel models, told apart by their content.

use kuzure_voxel::Grid;

use crate::{FileError, vox};

/// Whether a file is meant as a voxel model and not as a scene. The name counts too, so that a
/// damaged model is reported as one.
pub fn is_model(name: &str, bytes: &[u8]) -> bool {
    bytes.starts_with(vox::MAGIC)
        || bytes.starts_with(GZIP)
        || name.to_lowercase().ends_with(".vox")
}

const GZIP: &[u8] = &[0x1f, 0x8b];

/// Reads a model that has at least one voxel. Errors carry the file's `name`.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Grid, FileError> {
    let grid = match bytes {
        [] => Err("the file is empty".into()),
        _ if bytes.starts_with(GZIP) => {
            Err("the file is compressed; Kuzure reads plain MagicaVoxel .vox models".into())
        }
        _ => vox::parse(bytes),
    };
    match grid {
        Ok(grid) if grid.is_empty() => Err(FileError::new(name, "the model has no visible voxels")),
        grid => grid.map_err(|cause| FileError::new(name, cause)),
    }
}
