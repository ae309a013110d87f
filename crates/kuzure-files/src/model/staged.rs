//! A job's outputs that are voxel models.

use std::path::{Path, PathBuf};

use kuzure_voxel::Model;

use super::{Writer, writer};
use crate::FileError;
use crate::staged::{Staged, spare};

/// The drafts of a job's `.vox` and `.schem` outputs.
pub struct StagedModels(Vec<(Writer, Staged)>);

impl StagedModels {
    /// Stages the paths that name models, and removes them from `paths`.
    pub fn extract(paths: &mut Vec<PathBuf>, inputs: &[&Path]) -> Result<Self, FileError> {
        let mut drafts = Vec::new();
        for (path, write) in paths.iter().filter_map(|path| Some((path, writer(path)?))) {
            spare(path, inputs.iter().copied())?;
            drafts.push((write, Staged::file(path)?));
        }
        paths.retain(|path| writer(path).is_none());
        Ok(Self(drafts))
    }

    /// Writes the drafts. `model` is called only if there are any.
    pub fn write(&self, model: impl FnOnce() -> Model) -> Result<(), FileError> {
        let Some(model) = (!self.0.is_empty()).then(model) else { return Ok(()) };
        self.0.iter().try_for_each(|(write, staged)| {
            staged.write(|out| write(&model, out)).map_err(|error| staged.failure(&error))
        })
    }

    /// Moves every draft to its target.
    pub fn commit(self) -> Result<(), FileError> {
        self.0.into_iter().try_for_each(|(_, staged)| staged.commit())
    }
}
