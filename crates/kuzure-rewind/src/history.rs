//! The job from end to end, and its result.

use kuzure_core::frames::Actor;
use kuzure_core::progress::Progress;
use kuzure_core::shape::BodyKind;

use crate::error::Error;
use crate::model::{Model, Past};
use crate::options::{Ending, Options, Piece};
use crate::plan::{Lanes, Pace, land};
use crate::solid::resized;
use crate::sweep::sweep;
use crate::timing::{Peaks, Timing};
use crate::tuning::SURFACE;

/// One possible past of a target, ready to [play](Self::play).
pub struct History {
    pub(crate) model: Model,
    pub(crate) past: Past,
    pub(crate) timing: Timing,
    pub(crate) options: Options,
    /// For each piece, what the sink is told about it.
    pub(crate) actors: Vec<Actor>,
    order: Vec<usize>,
    report: Report,
}

/// Figures of a [`History`], up to the formed target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The frame in which every piece is in its place. Frame 0 is empty.
    pub formed_frame: usize,
    /// Seconds between frames: 1/60, or as near to it as puts `land_at` on a frame. It is a half
    /// to a quarter of that where some piece spins or rattles too fast for it.
    pub dt: f32,
    /// The factor by which the pieces and the view were enlarged about the origin, at the same
    /// density. The camera must follow.
    pub scale: f32,
    /// The highest speed of any piece, in m/s.
    pub peak_speed: f32,
    /// The median over the pieces of their highest spin, in rad/s.
    pub median_peak_spin: f32,
    /// The number of impacts.
    pub impacts: usize,
    /// How many of them were bouncier than the material, or leant on a support that a rigid
    /// stack would not give.
    pub bent_impacts: usize,
}

/// Computes a past in which the pieces come from outside the view and form the target.
pub fn solve(
    pieces: &[Piece],
    options: &Options,
    progress: &dyn Progress,
) -> Result<History, Error> {
    options.check()?;
    let model = Model::new(pieces, options)?;
    let attempt = |hasty| {
        let past = past(&model, options, hasty, progress)?;
        let peaks = Peaks::of(&past);
        Ok((Timing::fit(&model, &peaks, options)?, peaks, past))
    };
    let (timing, peaks, past) = match attempt(false) {
        Err(Error::TooEarly { .. }) if options.ending != Ending::Passing => attempt(true)?,
        other => other?,
    };

    let (stretch, length) = (timing.stretch as f32, (timing.stretch * timing.stretch) as f32);
    let actors = pieces.iter().zip(&model.solids).map(|(piece, solid)| Actor {
        shape: resized(&solid.shape, length, 0.0, None),
        kind: BodyKind::Dynamic,
        mass: solid.mass * length * length * length,
        surface: SURFACE,
        color: piece.color,
        name: piece.name.clone(),
    });
    let mut order: Vec<usize> = (0..pieces.len()).collect();
    order.sort_by_key(|&piece| timing.first_frame(past.ends[piece]));
    let report = Report {
        formed_frame: timing.formed_frame,
        dt: timing.dt as f32,
        scale: length / model.size,
        peak_speed: peaks.speed * stretch,
        median_peak_spin: peaks.spin / stretch,
        impacts: past.impacts,
        bent_impacts: past.bent,
    };
    let (actors, options) = (actors.collect(), options.clone());
    Ok(History { model, past, timing, options, actors, order, report })
}

/// A past from the solver that suits the ending. A hasty one does not depend on `land_at`, so the
/// earliest time that it allows is sure to work when it is asked for.
fn past(
    model: &Model,
    options: &Options,
    hasty: bool,
    progress: &dyn Progress,
) -> Result<Past, Error> {
    let seconds = options.land_at.map(|seconds| f64::from(seconds / model.size.sqrt()));
    let lanes = (options.ending == Ending::Instant).then(|| Lanes::find(model, options.seed));
    if let Some(lanes) = lanes.flatten() {
        lanes.plan(hasty, progress)
    } else if options.ending == Ending::Rest {
        land(model, options, if hasty { Pace::HASTY } else { Pace::of(model, seconds) }, progress)
    } else {
        sweep(model, options.seed, progress)
    }
}

impl History {
    /// Its figures.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The index of the piece that each actor plays. A sink numbers actors as they enter.
    pub fn order(&self) -> &[usize] {
        &self.order
    }
}

impl std::fmt::Debug for History {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("History").field("report", &self.report).finish_non_exhaustive()
    }
}
