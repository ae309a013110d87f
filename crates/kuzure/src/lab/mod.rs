//! The job `lab`: why stacks sink, and how engines stop it.

mod files;

use std::path::PathBuf;

use kuzure_core::progress::Progress;
use kuzure_files::staged::{FolderKind, Staged};
use kuzure_scenes::lab::{Lab, Outcome, Parameters};

use crate::{JobError, Settings};
pub use kuzure_scenes::lab::{LabMistake, LabReport, LabResults};

/// How to run the [`lab`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LabOptions {
    parameters: Parameters,
    settings: Settings,
    folders: Vec<PathBuf>,
}

impl LabOptions {
    /// The overlap, in metres, that the position correction allows. The default is 0.01.
    pub fn slop(self, slop: f32) -> Self {
        Self { parameters: Parameters { slop: Some(slop), ..self.parameters }, ..self }
    }

    /// The fraction of the remaining overlap that a step removes. The default is 0.2.
    pub fn percent(self, percent: f32) -> Self {
        Self { parameters: Parameters { percent: Some(percent), ..self.parameters }, ..self }
    }

    /// The solver iterations for the five boxes. The default is 15.
    pub fn iterations(self, iterations: u32) -> Self {
        Self { parameters: Parameters { iterations: Some(iterations), ..self.parameters }, ..self }
    }

    /// Makes a mistake, and changes the defaults to ones under which it shows.
    pub fn mistake(self, mistake: LabMistake) -> Self {
        Self { parameters: Parameters { mistake: Some(mistake), ..self.parameters }, ..self }
    }

    crate::machine::machine_options!();

    /// Writes the lab's files into a folder. It may be called again for a copy.
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(folder.into());
        self
    }
}

/// Runs the stacking experiments on the classic and the default solver, and writes their files.
pub fn lab(options: &LabOptions, progress: &dyn Progress) -> Result<LabReport, JobError> {
    let folders = options.folders.iter().map(|folder| Staged::folder(folder, FolderKind::Lab));
    let folders = folders.collect::<Result<Vec<_>, _>>().map_err(JobError::file)?;

    let lab = Lab::new(options.parameters, &options.settings);
    let pixel_difference =
        |a: &[f32], b: &[f32]| files::stack_picture(a).differences(&files::stack_picture(b));
    let Outcome { report, classic_stack, default_stack } =
        lab.run(pixel_difference, progress).map_err(JobError::new)?;
    if folders.is_empty() {
        return Ok(report);
    }
    let stacks = [&lab.uncorrected_stack()?, &classic_stack, &default_stack];
    let page = files::lesson(&report, options.parameters.mistake, stacks);
    for folder in folders {
        files::write(folder.draft(), &report.classic, &classic_stack, &page)
            .map_err(|error| JobError::file(folder.failure(&error)))?;
        folder.commit().map_err(JobError::file)?;
    }
    Ok(report)
}
