//! Outputs that are voxel models.

use kuzure_files::model::{Writer, writer};
use kuzure_files::staged::{Staged, spare};

use super::Outputs;
use crate::JobError;

/// The `.vox` and `.schem` outputs of a job, checked and waiting for their model.
pub(crate) struct Remains(Vec<(Writer, Staged)>);

impl Remains {
    /// Takes the models out of some outputs.
    pub fn take(outputs: &mut Outputs, model: &crate::Model) -> Result<Self, JobError> {
        let mut remains = Vec::new();
        for (path, write) in outputs.paths.iter().filter_map(|path| Some((path, writer(path)?))) {
            spare(path, model.inputs()).map_err(JobError::file)?;
            remains.push((write, Staged::file(path).map_err(JobError::file)?));
        }
        outputs.paths.retain(|path| writer(path).is_none());
        Ok(Self(remains))
    }

    /// Writes the drafts. The model is made only if there are any.
    pub fn draft(&self, model: impl FnOnce() -> kuzure_voxel::Model) -> Result<(), JobError> {
        let Some(model) = (!self.0.is_empty()).then(model) else { return Ok(()) };
        self.0.iter().try_for_each(|(write, staged)| {
            let written = staged.write(|out| write(&model, out));
            written.map_err(|error| JobError::file(staged.failure(&error)))
        })
    }

    pub fn commit(self) -> Result<(), JobError> {
        self.0.into_iter().try_for_each(|(_, staged)| staged.commit().map_err(JobError::file))
    }
}
