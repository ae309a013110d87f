//! The job of landing debris as a target.

mod layout;
mod options;
mod pile;
mod report;
mod stage;
mod target;

use kuzure_core::executor::Executor;
use kuzure_core::frames::Recording;
use kuzure_core::progress::Progress;
use kuzure_render::Options as Look;
use web_time::Instant;

use crate::rewinding::failure;
use crate::{JobError, World};
use layout::Formation;
pub use options::{AssembleOptions, Ending};
pub use report::AssembleReport;
use stage::Angle;
pub use target::Target;

/// A target that is at most this deep for its length is a sign, and is seen nearly from the front.
const THIN: f32 = 0.2;

/// The most states of pieces in a recording. Each takes 60 bytes.
const MAX_STATES: f32 = 1e8;

/// A finished animation, and how to see it.
struct Take {
    recording: Recording,
    look: Look,
    formed_frame: usize,
    /// The factor by which the scene was enlarged.
    scale: f32,
    solve_ms: f64,
    /// The share of impacts at which the solver bent the material.
    bent_share: f32,
    notes: Vec<String>,
}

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
    options.check()?;
    let threads = World::new(options.settings.clone())?.threads();
    let mut outputs = options.outputs.prepare_for(&target.name, target.file.as_deref())?;
    let mut take = if options.ending == Ending::Pile {
        pile::pour(&*layout::artwork(target, options, progress)?, options, &outputs.look, progress)?
    } else {
        rewind(Formation::of(target, options, progress)?, options, &outputs.look, progress)?
    };
    take.look.poster = take.formed_frame as f64 * f64::from(take.recording.header().dt);
    outputs.look = take.look.clone();
    outputs.write(&take.recording, &Executor::new(threads), progress)?;
    Ok(AssembleReport::of(take, &target.notes))
}

/// Finds a past of the formation, and plays it.
fn rewind(
    formation: Formation,
    options: &AssembleOptions,
    look: &Look,
    progress: &dyn Progress,
) -> Result<Take, JobError> {
    let bounds = formation.bounds();
    let angle = match bounds.size() {
        _ if options.flat => Angle::FLOOR,
        _ if formation.planar => Angle::PLANAR,
        size if size.z <= THIN * size.max_element() => Angle::SIGN,
        _ => Angle::SOLID,
    };
    let look = stage::framing(look, bounds, angle)?;
    let camera = stage::view(&look, formation.planar)?;
    let view = kuzure_rewind::View::from_planes(camera.sides().map(|n| (n, camera.eye().into())));
    let ending = match options.ending {
        Ending::Rest => kuzure_rewind::Ending::Rest,
        _ => kuzure_rewind::Ending::Instant,
    };
    let usual = kuzure_rewind::Options::new(ending, view);
    let wishes = kuzure_rewind::Options {
        planar: formation.planar,
        seed: options.seed,
        land_at: options.land_at,
        hold: options.hold,
        clearance: if formation.has_gaps { 0.0 } else { usual.clearance },
        forward: options.settings.clone(),
        ..usual
    };
    check_length(formation.pieces.len(), options.hold)?;

    let start = Instant::now();
    let history = kuzure_rewind::solve(&formation.pieces, &wishes, progress).map_err(failure)?;
    let solve_ms = 1000.0 * start.elapsed().as_secs_f64();
    let mut recording = kuzure_files::recording();
    history.play(&mut recording, progress).map_err(failure)?;
    recording.reorder(history.order());
    let report = history.report();
    Ok(Take {
        recording,
        look: stage::scaled(&look, report.scale),
        formed_frame: report.formed_frame,
        scale: report.scale,
        solve_ms,
        bent_share: report.bent_impacts as f32 / report.impacts.max(1) as f32,
        notes: formation.notes,
    })
}

/// Refuses a forward simulation that would not fit in memory.
fn check_length(pieces: usize, seconds: f32) -> Result<(), JobError> {
    if pieces as f32 * seconds * 60.0 > MAX_STATES {
        return Err(JobError::new(format!(
            "{pieces} pieces for {seconds} s are over the limit of {MAX_STATES} recorded states; \
             use fewer pieces or less time"
        )));
    }
    Ok(())
}
