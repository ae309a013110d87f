//! The stacking lab: why stacks sink, and how engines stop it.

mod report;
mod trial;

use kuzure_core::progress::{Progress, report_progress};
use kuzure_rigid::{Classic, Mistake, Settings, Solver};

use crate::Error;
use report::ITERATION_COUNTS;
pub use report::{LabReport, LabResults};
pub use trial::{DT, HALF, Trial};

/// The heights from which the five boxes fall, in metres.
const START_HEIGHTS: [f32; 5] = [2.5, 4.1, 5.7, 7.3, 8.9];

/// The steps of the five-box experiment.
pub const STEPS: usize = 900;

/// The steps of the other experiments.
const SHORT_STEPS: usize = 600;

/// A classic mistake in a solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LabMistake {
    /// The position correction also changes velocities.
    Velocity,
    /// The slop is 0, so all overlap is corrected.
    NoSlop,
    /// The stages of a step are out of order.
    Order,
}

/// One sentence on a mistake, for the lesson.
pub fn explanation(mistake: LabMistake) -> &'static str {
    match mistake {
        LabMistake::Velocity => "The correction also changes velocities, which adds energy.",
        LabMistake::NoSlop => "No overlap is left alone, so contacts come and go.",
        LabMistake::Order => "The boxes move before the contacts have stopped them.",
    }
}

/// The user's settings for the classic solver. `None` takes a default that depends on `mistake`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parameters {
    /// The overlap that is left uncorrected, in metres.
    pub slop: Option<f32>,
    /// The fraction of the remaining overlap that a step removes.
    pub percent: Option<f32>,
    /// The solver iterations for the five boxes.
    pub iterations: Option<u32>,
    /// A mistake to demonstrate.
    pub mistake: Option<LabMistake>,
}

/// Counts the pixels that differ between the pictures of two stacks, given as heights.
pub type PixelDifference = fn(&[f32], &[f32]) -> usize;

/// The lab's report, and the five-box trials that its pictures show.
pub struct Outcome {
    /// The measurements.
    pub report: LabReport,
    /// The stack under the classic solver.
    pub classic_stack: Trial,
    /// The stack under the default solver.
    pub default_stack: Trial,
}

/// The experiments, with every default filled in.
pub struct Lab<'a> {
    settings: &'a Settings,
    classic: Classic,
    slop: f32,
    percent: f32,
    iterations: u32,
}

impl<'a> Lab<'a> {
    /// `settings` gives the threads and the SIMD path.
    pub fn new(parameters: Parameters, settings: &'a Settings) -> Self {
        let (slop, percent, iterations, mistake) = match parameters.mistake {
            None => (0.01, 0.2, 15, None),
            Some(LabMistake::Velocity) => (0.01, 0.2, 1, Some(Mistake::Velocity)),
            Some(LabMistake::NoSlop) => (0.0, 1.0, 15, None),
            Some(LabMistake::Order) => (0.01, 0.2, 15, Some(Mistake::Order)),
        };
        let slop = parameters.slop.unwrap_or(slop);
        Self {
            settings,
            classic: mistake.into_iter().fold(Classic::default().slop(slop), Classic::mistake),
            slop,
            percent: parameters.percent.unwrap_or(percent),
            iterations: parameters.iterations.unwrap_or(iterations),
        }
    }

    /// Runs every experiment under the classic and the default solver.
    pub fn run(&self, pixels: PixelDifference, progress: &dyn Progress) -> Result<Outcome, Error> {
        let classic_solver = |iterations, corrected| self.classic_solver(iterations, corrected);
        let (classic, classic_stack) = self.experiments(&classic_solver, pixels, progress)?;
        let (default, default_stack) =
            self.experiments(&|_, _| Solver::default(), pixels, progress)?;
        let &Self { slop, percent, iterations, .. } = self;
        let report = LabReport { slop, percent, iterations, classic, default };
        Ok(Outcome { report, classic_stack, default_stack })
    }

    /// The five boxes under the classic solver with no position correction.
    pub fn uncorrected_stack(&self) -> Result<Trial, kuzure_rigid::Error> {
        let solver = self.classic_solver(self.iterations, false);
        Trial::run(self.settings.clone().solver(solver), &START_HEIGHTS, STEPS)
    }

    fn classic_solver(&self, iterations: u32, corrected: bool) -> Solver {
        let percent = if corrected { self.percent } else { 0.0 };
        Solver::Classic(self.classic.iterations(iterations).percent(percent))
    }

    /// `solver` takes the iterations, and whether positions are corrected.
    fn experiments(
        &self,
        solver: &dyn Fn(u32, bool) -> Solver,
        pixels: PixelDifference,
        progress: &dyn Progress,
    ) -> Result<(LabResults, Trial), Error> {
        const TRIALS: usize = 3 + ITERATION_COUNTS.len();
        let mut done = 0;
        let mut trial = |starts: &[f32], steps, iterations, corrected| -> Result<Trial, Error> {
            report_progress(progress, "stacking", done, TRIALS)?;
            done += 1;
            let settings = self.settings.clone().solver(solver(iterations, corrected));
            Ok(Trial::run(settings, starts, steps)?)
        };
        let stack = trial(&START_HEIGHTS, STEPS, self.iterations, true)?;
        let sink = trial(&[1.5], SHORT_STEPS, 10, false)?.depth();
        let fixed = trial(&[1.5], SHORT_STEPS, 10, true)?.depth();
        let mut sweeps = [0.0; 3];
        for (depth, count) in sweeps.iter_mut().zip(ITERATION_COUNTS) {
            *depth = trial(&[1.5, 2.5, 3.5], SHORT_STEPS, count, true)?.depth();
        }
        let results = LabResults {
            sink,
            fixed,
            sweeps,
            heights: stack.before_end(0).into(),
            max_depth: stack.depth(),
            last_move: stack.range(1),
            last_pixels: pixels(stack.before_end(1), stack.before_end(0)),
            shake: stack.range(60),
            rebound: stack.rebound(),
        };
        Ok((results, stack))
    }
}
