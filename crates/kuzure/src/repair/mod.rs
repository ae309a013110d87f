//! The job `repair`: few changes that make a building sound.

mod options;
#[cfg(feature = "render")]
mod picture;

use kuzure_core::progress::Progress;
use kuzure_statics::check::wind_cases;
use kuzure_statics::repair::{Edit, RepairRules};

use crate::{CheckOptions, CheckReport, JobError, Model, check};
pub use options::RepairOptions;

/// A block that a repair added or replaced.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// Its cell.
    pub voxel: [i32; 3],
    /// The name of the block that it replaces, unless the cell was empty.
    pub before: Option<String>,
    /// Its name: a block state, a material, or the index of a `.vox` colour.
    pub after: String,
}

/// The result of a [`repair`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RepairReport {
    /// The model with the changes.
    pub model: Model,
    /// The changes, sorted by cell.
    pub changes: Vec<Change>,
    /// The check of the changed model. Unless it `stands`, this names what could not be mended.
    pub check: CheckReport,
}

impl RepairReport {
    /// The number of blocks that fill empty cells.
    pub fn added(&self) -> usize {
        self.changes.iter().filter(|change| change.before.is_none()).count()
    }

    /// The number of blocks that took another's place.
    pub fn replaced(&self) -> usize {
        self.changes.len() - self.added()
    }

    /// The result in a few words, and a sentence or two on the changes and on what remains.
    pub fn summary(&self) -> (&'static str, String) {
        let changes = format!("{} added and {} replaced.", self.added(), self.replaced());
        match (self.check.stands, self.changes.is_empty()) {
            (true, true) => ("It stands already", "Nothing was changed.".into()),
            (true, false) => ("Repaired", changes),
            (false, true) => ("No repair was found", self.check.verdict().1),
            (false, false) => ("Partly repaired", format!("{changes} {}", self.check.verdict().1)),
        }
    }
}

/// Makes a model sound with props of its own blocks, and with stronger blocks of a like colour. It
/// removes no block, and fills no doorway.
///
/// ```
/// use kuzure::{Model, ModelOptions, RepairOptions, repair};
///
/// let file = br#"{"voxels": [[0,0,0,"stone"], [0,1,0,"stone"], [0,3,0,"stone"]]}"#;
/// let post = Model::parse("post.json", file, &ModelOptions::default())?;
/// let report = repair(&post, &RepairOptions::default(), &())?;
/// assert!(report.check.stands);
/// assert_eq!((report.added(), report.changes[0].voxel), (1, [0, 2, 0]));
/// # Ok::<(), kuzure::JobError>(())
/// ```
pub fn repair(
    model: &Model,
    options: &RepairOptions,
    progress: &dyn Progress,
) -> Result<RepairReport, JobError> {
    let (executor, level) = options.check.machine()?;
    let winds = wind_cases(options.check.wind, options.check.wind_toward).map_err(JobError::new)?;
    #[cfg(feature = "render")]
    let outputs = picture::RepairOutputs::prepare(model, &options.check)?;

    let mut stocked = model.inner.clone();
    let uses = kuzure_files::stock(&mut stocked);
    let (props, materials) = (!options.forbids_props, !options.forbids_materials);
    let rules = RepairRules { props, materials, uses: &uses, winds: &winds };
    let (mended, edits) =
        kuzure_statics::repair::repair(&stocked, rules, &executor, level, progress)
            .map_err(JobError::cancelled)?;
    let name = |id| mended.grid.block(id).name.clone();
    let change = |Edit { cell, before, after }| Change {
        voxel: cell,
        before: before.map(name),
        after: name(after),
    };
    let changes = edits.into_iter().map(change).collect();

    let mut changed = model.clone();
    changed.inner = mended;
    let (wind, wind_toward) = (options.check.wind, options.check.wind_toward);
    let (threads, simd) = (options.check.threads, options.check.simd);
    let plain = CheckOptions { wind, wind_toward, threads, simd, ..CheckOptions::default() };
    let plain = plain.per_voxel(true);
    let mut report =
        RepairReport { check: check(&changed, &plain, progress)?, model: changed, changes };
    // A part that is tied on but cannot be held up may bring down more than it did by floating.
    if !report.check.stands && !report.changes.is_empty() {
        let before = check(model, &plain, progress)?;
        if before.falling_count < report.check.falling_count {
            report = RepairReport { model: model.clone(), changes: Vec::new(), check: before };
        }
    }
    #[cfg(feature = "render")]
    outputs.write(&report, &options.check, &executor, progress)?;
    Ok(report)
}
