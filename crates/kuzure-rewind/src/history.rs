//! Chooses a solver, fits its result to the time asked for, and reports on it.

use kuzure_core::frames::Actor;
use kuzure_core::math::Vec3;
use kuzure_core::progress::Progress;
use kuzure_core::shape::BodyKind;

use crate::body::resized;
use crate::error::Error;
use crate::options::{Ending, Options, Piece};
use crate::plan::{Corridors, Pace, plan_rest};
use crate::scene::{Past, ScaledScene};
use crate::stepper::step_backward;
use crate::timing::{Peaks, Timing};
use crate::tuning::SURFACE;

/// One possible past of a target, ready to [play](Self::play).
pub struct History {
    pub(crate) scene: ScaledScene,
    pub(crate) past: Past,
    pub(crate) timing: Timing,
    pub(crate) options: Options,
    /// The actor of each piece, at its size on screen.
    pub(crate) actors: Vec<Actor>,
    order: Vec<usize>,
    report: Report,
}

/// Statistics of a [`History`], up to the formed target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The frame in which every piece is in its place. Frame 0 is empty.
    pub formed_frame: usize,
    /// Seconds between frames: 1/60, or as near to it as puts `land_at` on a frame. It is a half to
    /// a quarter of that where a piece spins too fast for it, or impacts come in quick chains.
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
    /// How many of them departed from the nominal restitution, or used a support that would have
    /// rocked.
    pub adjusted_impacts: usize,
    /// Whether time was too short for the pieces to come into view, so that some start there.
    pub opens_in_flight: bool,
}

/// Computes a past in which the pieces come from outside the view and form the target.
pub fn solve(
    pieces: &[Piece],
    options: &Options,
    progress: &dyn Progress,
) -> Result<History, Error> {
    options.check()?;
    let scene = ScaledScene::new(pieces, options)?;
    let attempt = |fastest| {
        let past = past(&scene, options, fastest, progress)?;
        let peaks = Peaks::of(&past);
        Ok::<_, Error>((Timing::fit(&scene, &peaks, options), peaks, past))
    };
    let (timing, peaks, past) = match attempt(false)? {
        (timing, ..) if timing.opens_in_flight && has_faster_past(&scene, options) => {
            attempt(true)?
        }
        in_time => in_time,
    };
    let (time_scale, length_scale) =
        (timing.time_scale as f32, (timing.time_scale * timing.time_scale) as f32);
    let actors = pieces.iter().zip(&scene.bodies).map(|(piece, body)| Actor {
        shape: resized(&body.shape, length_scale, 0.0, None),
        kind: BodyKind::Dynamic,
        mass: body.mass * length_scale * length_scale * length_scale,
        surface: SURFACE,
        color: piece.color,
        name: piece.name.clone(),
        skin: piece
            .skin
            .as_ref()
            .map(|skin| skin.transformed(length_scale / scene.size, Vec3::ZERO).into()),
    });
    let mut order: Vec<usize> = (0..pieces.len()).collect();
    order.sort_by_key(|&piece| timing.first_frame(past.ends[piece]));
    let report = Report {
        formed_frame: timing.formed_frame,
        dt: timing.dt as f32,
        scale: length_scale / scene.size,
        peak_speed: peaks.speed * time_scale,
        median_peak_spin: peaks.spin / time_scale,
        impacts: past.impacts,
        adjusted_impacts: past.adjusted,
        opens_in_flight: timing.opens_in_flight,
    };
    let (actors, options) = (actors.collect(), options.clone());
    Ok(History { scene, past, timing, options, actors, order, report })
}

/// A past from the solver that suits the ending. The `fastest` one has the fewest bounces.
fn past(
    scene: &ScaledScene,
    options: &Options,
    fastest: bool,
    progress: &dyn Progress,
) -> Result<Past, Error> {
    let seconds = options.land_at.map(|seconds| f64::from(seconds / scene.size.sqrt()));
    let corridors = (options.ending == Ending::Instant && !scene.has_hulls())
        .then(|| Corridors::find(scene, options.seed));
    if let Some(corridors) = corridors.flatten() {
        corridors.plan(fastest, progress)
    } else if options.ending == Ending::Rest {
        plan_rest(
            scene,
            options,
            if fastest { Pace::FASTEST } else { Pace::of(scene, seconds, options.stagger) },
            progress,
        )
    } else {
        step_backward(scene, options.seed, progress)
    }
}

/// Whether [`past`] uses a planner, which can hurry. The stepper cannot.
fn has_faster_past(scene: &ScaledScene, options: &Options) -> bool {
    options.ending == Ending::Rest || options.ending == Ending::Instant && !scene.has_hulls()
}

impl History {
    /// The statistics of the past.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The index of each actor's piece. A sink numbers actors as they spawn.
    pub fn order(&self) -> &[usize] {
        &self.order
    }
}

impl std::fmt::Debug for History {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("History").field("report", &self.report).finish_non_exhaustive()
    }
}
