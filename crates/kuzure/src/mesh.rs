//! Reads mesh files for the jobs.

use std::io;
use std::path::Path;

use kuzure_files::FileError;
use kuzure_targets::{Mesh, Neighbours};

use crate::JobError;

/// The mesh at `path`, which holds `bytes`. The files that it names are read from its folder.
pub(crate) fn open(path: &Path, bytes: &[u8]) -> Result<Mesh, JobError> {
    let folder = path.parent().unwrap_or(path);
    let neighbour = |name: &str| kuzure_files::read(&folder.join(name)).map_err(io::Error::other);
    read(&path.to_string_lossy(), bytes, &neighbour)
}

/// A mesh that comes with no other files.
pub(crate) fn parse(name: &str, bytes: &[u8]) -> Result<Mesh, JobError> {
    read(name, bytes, &|_| Err(io::Error::other("it is a separate file; export one .glb with everything in it")))
}

fn read(name: &str, bytes: &[u8], neighbours: Neighbours) -> Result<Mesh, JobError> {
    let mesh = kuzure_targets::read_mesh(name, bytes, neighbours);
    mesh.map_err(|error| JobError::file(FileError::new(name, error)))
}
