//! Reads mesh files for the jobs.

use std::io;
use std::path::Path;

use kuzure_core::progress::Progress;
use kuzure_files::FileError;
use kuzure_scenes::scene::{BaseScene, BuildOptions};
use kuzure_targets::assemble::shatter;
use kuzure_targets::{Mesh, Neighbours};

use kuzure_voxel::{Block, Grid};

use crate::JobError;

/// The voxels along the longest side of a mesh that is read as a model.
const VOXELS_ACROSS: usize = 48;

/// The voxels of a file, and notes on it, if it is a mesh. `path` is where the file lies.
pub(crate) fn as_voxels(
    name: &str,
    bytes: &[u8],
    path: Option<&Path>,
) -> Result<Option<(kuzure_voxel::Model, Vec<String>)>, JobError> {
    let Some(Mesh { skin, mut notes, .. }) = find(name, bytes, path)? else { return Ok(None) };
    let mut grid = Grid::default();
    for (cell, color) in kuzure_targets::voxels_of_mesh(&skin, VOXELS_ACROSS) {
        // Sixteen levels a channel keep the palette short.
        let block =
            grid.intern(Block::colored(color.map(|level| level.saturating_add(8) / 17 * 17)));
        grid.set(cell, block);
    }
    notes.push(format!("the mesh is read as voxels, {VOXELS_ACROSS} along its longest side"));
    Ok(Some((
        kuzure_voxel::Model { format: "mesh".into(), ..kuzure_voxel::Model::unscaled(grid) },
        notes,
    )))
}

/// The scene of a mesh in shards, and notes on it. If it is `whole`, it stands until it is hit.
pub(crate) fn as_shards(
    mesh: Mesh,
    options: &BuildOptions,
    whole: bool,
    progress: &dyn Progress,
) -> Result<(BaseScene, Vec<String>), JobError> {
    let shards =
        shatter(&mesh.skin, options.pieces, options.seed, progress).map_err(JobError::new)?;
    Ok((BaseScene::from_shards(shards, whole), mesh.notes))
}

/// The mesh in a file's bytes, if it is one. `path` is where the file lies.
pub(crate) fn find(
    name: &str,
    bytes: &[u8],
    path: Option<&Path>,
) -> Result<Option<Mesh>, JobError> {
    let read = || path.map_or_else(|| parse(name, bytes), |path| open(path, bytes));
    kuzure_targets::is_mesh(name, bytes).then(read).transpose()
}

/// The mesh at `path`, which holds `bytes`. The files that it names are read from its folder.
pub(crate) fn open(path: &Path, bytes: &[u8]) -> Result<Mesh, JobError> {
    let folder = path.parent().unwrap_or(path);
    let neighbour = |name: &str| kuzure_files::read(&folder.join(name)).map_err(io::Error::other);
    read(&path.to_string_lossy(), bytes, &neighbour)
}

/// A mesh that comes with no other files.
pub(crate) fn parse(name: &str, bytes: &[u8]) -> Result<Mesh, JobError> {
    read(name, bytes, &|_| {
        Err(io::Error::other("it is a separate file; export one .glb with everything in it"))
    })
}

fn read(name: &str, bytes: &[u8], neighbours: Neighbours) -> Result<Mesh, JobError> {
    let mesh = kuzure_targets::read_mesh(name, bytes, neighbours);
    mesh.map_err(|error| JobError::file(FileError::new(name, error)))
}
