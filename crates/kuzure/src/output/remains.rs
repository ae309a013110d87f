//! Outputs that are voxel models.

use std::io::{self, Write};
use std::path::Path;

use kuzure_files::FileError;
use kuzure_files::model::{write_schem, write_vox};
use kuzure_files::staged::Staged;

use super::Outputs;
use crate::JobError;

type Writer = fn(&kuzure_voxel::Model, &mut dyn Write) -> io::Result<()>;

/// The `.vox` and `.schem` outputs of a job, checked and waiting for their model.
pub(crate) struct Remains(Vec<(Writer, Staged)>);

fn writer(path: &Path) -> Option<Writer> {
    match path.extension().filter(|_| !path.to_string_lossy().ends_with(std::path::is_separator))? {
        vox if vox.eq_ignore_ascii_case("vox") => Some(write_vox),
        schem if schem.eq_ignore_ascii_case("schem") => Some(write_schem),
        _ => None,
    }
}

impl Remains {
    /// Takes the models out of some outputs.
    pub fn take(outputs: &mut Outputs, input: Option<&Path>) -> Result<Self, JobError> {
        let input = input.and_then(|input| input.canonicalize().ok());
        let mut remains = Vec::new();
        for (path, write) in outputs.paths.iter().filter_map(|path| Some((path, writer(path)?))) {
            if input.is_some() && path.canonicalize().ok() == input {
                let error = FileError::new(path.display(), "the output would replace the input");
                return Err(JobError::file(error));
            }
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
