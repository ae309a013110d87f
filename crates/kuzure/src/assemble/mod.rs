//! The job of landing debris as a target.

mod camera;
mod options;
mod report;
mod scene;
mod target;

use kuzure_core::progress::Progress;
use kuzure_rigid::executor_of;
use kuzure_targets::assemble::{Context, pour};

use crate::{JobError, World};
pub use options::{AssembleOptions, Ending};
pub use report::{AssembleReport, Impact};
pub use target::Target;

/// Computes how debris comes from outside the picture and lands as a target, and writes the
/// outputs. They are checked first, and after an error none of them is left half written.
///
/// Except with [`Ending::Pile`], the result is one possible past, played back: a forward
/// simulation from its first frames would not land.
///
/// ```
/// use kuzure::{AssembleOptions, Ending, Target, assemble};
///
/// let options = AssembleOptions::default().ending(Ending::Instant).pieces(80).land_at(4.0);
/// let report = assemble(&Target::text("Hi"), &options, &())?;
/// assert_eq!(report.formed_frame, 240);
/// # Ok::<(), kuzure::JobError>(())
/// ```
pub fn assemble(
    target: &Target,
    options: &AssembleOptions,
    progress: &dyn Progress,
) -> Result<AssembleReport, JobError> {
    let ending = options.ending.unwrap_or(target.default_ending());
    options.check(ending)?;
    let executor = executor_of(&World::new(options.settings.clone())?).clone();
    let mut outputs = options.outputs.prepare_for(&target.name, target.file.as_deref())?;
    let request = options.request();
    let context = Context {
        frustum: &|framing, scale| {
            camera::frustum(&outputs.look, framing, scale).map_err(|error| error.to_string())
        },
        new_recording: kuzure_files::recording,
        progress,
    };
    let mut notes = target.notes.clone();
    let take = match ending {
        Ending::Pile => pour(&*target.artwork(options, &mut notes, progress)?, &request, &context),
        _ => target.formation(ending, options, &request, &mut notes, progress)?.unfall(&context),
    };
    let take = take.map_err(JobError::new)?;
    let mut look =
        camera::framed(&outputs.look, &take.framing, take.camera_scale).map_err(JobError::new)?;
    look.is_printed = target.is_artwork();
    look.poster = take.formed_frame as f64 * f64::from(take.recording.header().dt);
    outputs.look = look.clone();
    outputs.write(&take.recording, &executor, progress)?;
    Ok(AssembleReport::new(ending, take, look, &notes))
}
