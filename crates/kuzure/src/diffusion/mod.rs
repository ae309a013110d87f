//! The diffusion model's part of the `check` job.

#[cfg(feature = "render")]
mod pictures;
mod settings;

use kuzure_core::progress::Progress;
use kuzure_statics::check::diffusion_report;
use kuzure_statics::diffusion::Field;
use web_time::Instant;

use crate::{CheckOptions, JobError, Model};
pub use kuzure_statics::check::{DiffusionPeak, DiffusionReport};
pub use settings::Diffusion;

/// Checks a model by the diffusion model, and removes nothing.
///
/// The pictures are 2D. A `.png` shows both fields on the slice of the options, or else on one
/// through the worst voxel; a single row is plotted beside the frame model's forces. A `.gif`,
/// `.mp4`, `.html` or folder shows the fields as they converge and the voxels as they fail.
///
/// ```
/// use kuzure::{CheckOptions, Diffusion, Model, ModelOptions, check_diffusion};
///
/// let file = br#"{"voxels": [[0, 0, 0, "stone"], [0, 1, 0, "stone"], [0, 2, 0, "stone"]]}"#;
/// let post = Model::parse("post.json", file, &ModelOptions::default())?;
/// let report = check_diffusion(&post, &Diffusion::default(), &CheckOptions::default(), &())?;
/// assert!(report.stands && report.max_g.is_some_and(|peak| peak.value == 3.0));
/// # Ok::<(), kuzure::JobError>(())
/// ```
pub fn check_diffusion(
    model: &Model,
    diffusion: &Diffusion,
    options: &CheckOptions,
    progress: &dyn Progress,
) -> Result<DiffusionReport, JobError> {
    let (params, (executor, level)) = (diffusion.params()?, options.machine()?);
    if options.wind != 0.0 || options.per_bond {
        return Err(JobError::new(
            "the diffusion model has no wind and no forces in bonds; the frame model has",
        ));
    }
    let fresh = || Field::new(&model.inner, params).on(executor.clone(), level);
    #[cfg(feature = "render")]
    let mut output = pictures::DiffusionOutput::new(model, options)?;
    #[cfg(feature = "render")]
    let watch = |field: &Field| output.record_sweep(field);
    #[cfg(not(feature = "render"))]
    let watch = |_: &Field| ();

    let (started, mut field) = (Instant::now(), fresh());
    let outcome = field.settle(progress, watch).map_err(JobError::cancelled)?;
    let solve_ms = started.elapsed().as_secs_f64() * 1e3;
    let report = diffusion_report(&model.inner, &field, &outcome, options.per_voxel, solve_ms);
    #[cfg(feature = "render")]
    output.write(field, &report, &fresh, &executor, progress)?;
    Ok(report)
}
