//! The job `check`: whether a building stands, and where it is weakest.

mod options;
#[cfg(feature = "render")]
pub(crate) mod picture;

use kuzure_collapse::simulation::falling;
use kuzure_core::progress::Progress;
use kuzure_statics::check::{Analysis, ReportLists, record_falling, wind_cases};
use web_time::Instant;

use crate::{JobError, Model};
pub use kuzure_statics::check::{
    BondReport, Cause, CheckReport, FloatingPart, Sensitivities, Sensitivity, Verdict,
};
pub use options::{Axis, CheckOptions};

/// Finds the stress in every bond of a model under its own weight, by the frame model. If it is not
/// sound, it is then left to crack, to find what would fall.
///
/// ```
/// use kuzure::{Cause, CheckOptions, Model, ModelOptions, check};
///
/// let file = br#"{"voxels": [[0,0,0,"stone"], [0,1,0,"stone"], [1,1,0,"dirt"], [2,1,0,"dirt"]]}"#;
/// let model = Model::parse("ledge.json", file, &ModelOptions::default())?;
/// let report = check(&model, &CheckOptions::default(), &())?;
/// assert!(!report.stands);
/// assert_eq!((report.weakest[0].voxel, report.weakest[0].cause), ([1, 1, 0], Cause::Tension));
/// # Ok::<(), kuzure::JobError>(())
/// ```
pub fn check(
    model: &Model,
    options: &CheckOptions,
    progress: &dyn Progress,
) -> Result<CheckReport, JobError> {
    let (executor, level) = options.machine()?;
    let winds = wind_cases(options.wind, options.wind_toward).map_err(JobError::new)?;
    #[cfg(feature = "render")]
    let pending = picture::prepare(model, options)?;

    let started = Instant::now();
    let analysis = Analysis::solve(&model.inner, &winds, &executor, level, progress)
        .map_err(JobError::cancelled)?;
    let solve_ms = started.elapsed().as_secs_f64() * 1e3;

    let cell_states = analysis.cell_states();
    let lists = ReportLists { per_voxel: options.per_voxel, per_bond: options.per_bond };
    let mut report = analysis.report(&cell_states, lists, solve_ms);
    if options.sensitivities {
        report.sensitivities = analysis.sensitivities(progress).map_err(JobError::cancelled)?;
    }
    drop(analysis);
    if report.converged && !report.stands && !options.skips_settling {
        let falling = falling(&model.inner, report.wind, &executor, level, progress);
        if let Some(falling) = falling.map_err(JobError::cancelled)? {
            record_falling(&mut report, falling, model.inner.joins);
        }
    }
    #[cfg(feature = "render")]
    picture::write(pending, model, &cell_states, &report, options, &executor, progress)?;
    Ok(report)
}
