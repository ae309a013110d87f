//! The stacking lab: why stacks sink, and how engines stop it.

mod experiment;
mod files;
mod lesson;
mod picture;

use std::path::PathBuf;

use kuzure_core::progress::{Progress, report_progress};
use kuzure_files::staged::Staged;

use crate::{Classic, JobError, Mistake, Settings, Solver};
use experiment::Trial;

/// The sweeps that the three boxes are given, one run each.
const SWEEPS: [u32; 3] = [1, 4, 10];

/// The heights from which the five boxes fall, in metres, and the steps that they are given.
const STARTS: [f32; 5] = [2.5, 4.1, 5.7, 7.3, 8.9];
const STEPS: usize = 900;

/// A classic mistake in a solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LabMistake {
    /// The correction also changes velocities.
    Velocity,
    /// No overlap is left alone.
    NoSlop,
    /// The stages of a step are out of order.
    Order,
}

/// How to run the [`lab`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LabOptions {
    slop: Option<f32>,
    percent: Option<f32>,
    iterations: Option<u32>,
    mistake: Option<LabMistake>,
    settings: Settings,
    folders: Vec<PathBuf>,
}

impl LabOptions {
    /// The overlap, in metres, that the correction leaves alone. The default is 0.01.
    pub fn slop(self, slop: f32) -> Self {
        Self { slop: Some(slop), ..self }
    }

    /// The share of the remaining overlap that a step removes. The default is 0.2.
    pub fn percent(self, percent: f32) -> Self {
        Self { percent: Some(percent), ..self }
    }

    /// The sweeps over the contacts of the five boxes. The default is 15.
    pub fn iterations(self, iterations: u32) -> Self {
        Self { iterations: Some(iterations), ..self }
    }

    /// Makes a mistake, and changes the defaults to ones under which it shows.
    pub fn mistake(self, mistake: LabMistake) -> Self {
        Self { mistake: Some(mistake), ..self }
    }

    crate::machine::machine_options!();

    /// Writes the lab's files into a folder. It may be called again for a copy.
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(folder.into());
        self
    }
}

/// What the [`lab`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LabReport {
    /// The slop that was used, in metres.
    pub slop: f32,
    /// The share of overlap that a step removed.
    pub percent: f32,
    /// The sweeps that the five boxes had.
    pub iterations: u32,
    /// The experiments under the classic solver.
    pub classic: LabResults,
    /// The same under the default solver, which has neither a correction nor sweeps to choose.
    pub default: LabResults,
}

/// The experiments under one solver. Lengths are in metres.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LabResults {
    /// How deep one box ends in the ground with no correction.
    pub sink: f32,
    /// The same with the correction.
    pub fixed: f32,
    /// The deepest final overlap of three boxes with 1, 4 and 10 sweeps.
    pub sweeps: [f32; 3],
    /// The final heights of the five boxes, from the lowest.
    pub heights: Vec<f32>,
    /// Their deepest final overlap.
    pub max_depth: f32,
    /// The furthest that one of them moved between the last two frames.
    pub last_move: f32,
    /// The pixels that differ between the pictures of those two frames.
    pub last_pixels: usize,
    /// The widest range over which one of them moved in the last second.
    pub shake: f32,
    /// The highest that one of them rose again after it had fallen.
    pub rebound: f32,
}

/// Runs the stacking experiments on the classic and the default solver, and writes their files.
pub fn lab(options: &LabOptions, progress: &dyn Progress) -> Result<LabReport, JobError> {
    let (slop, percent, iterations, mistake) = match options.mistake {
        None => (0.01, 0.2, 15, None),
        Some(LabMistake::Velocity) => (0.01, 0.2, 1, Some(Mistake::Velocity)),
        Some(LabMistake::NoSlop) => (0.0, 1.0, 15, None),
        Some(LabMistake::Order) => (0.01, 0.2, 15, Some(Mistake::Order)),
    };
    let (slop, percent) = (options.slop.unwrap_or(slop), options.percent.unwrap_or(percent));
    let iterations = options.iterations.unwrap_or(iterations);
    let folders = options.folders.iter().map(|folder| Staged::folder(folder));
    let folders = folders.collect::<Result<Vec<_>, _>>().map_err(JobError::file)?;

    let base = mistake.into_iter().fold(Classic::default().slop(slop), Classic::mistake);
    let classic = |sweeps, corrected: bool| {
        Solver::Classic(base.iterations(sweeps).percent(if corrected { percent } else { 0.0 }))
    };
    let bare = options.settings.clone().solver(classic(iterations, false));
    let (classic, stack) = experiments(options, iterations, &classic, progress)?;
    let (default, firm) = experiments(options, iterations, &|_, _| Solver::default(), progress)?;
    let report = LabReport { slop, percent, iterations, classic, default };
    if folders.is_empty() {
        return Ok(report);
    }
    let stacks = [&Trial::run(bare, &STARTS, STEPS)?, &stack, &firm];
    let page = lesson::page(&report, options.mistake, stacks);
    for folder in folders {
        files::write(folder.draft(), &report.classic, &stack, &page)
            .map_err(|error| JobError::file(folder.failure(&error)))?;
        folder.commit().map_err(JobError::file)?;
    }
    Ok(report)
}

/// Runs each experiment with the `solver` for its sweeps and for whether it is corrected.
fn experiments(
    options: &LabOptions,
    iterations: u32,
    solver: &dyn Fn(u32, bool) -> Solver,
    progress: &dyn Progress,
) -> Result<(LabResults, Trial), JobError> {
    const RUNS: usize = 3 + SWEEPS.len();
    let mut done = 0;
    let mut trial = |starts: &[f32], steps, sweeps, corrected| {
        report_progress(progress, "stacking", done, RUNS).map_err(JobError::cancelled)?;
        done += 1;
        let settings = options.settings.clone().solver(solver(sweeps, corrected));
        Trial::run(settings, starts, steps).map_err(JobError::from)
    };
    let stack = trial(&STARTS, STEPS, iterations, true)?;
    let sink = trial(&[1.5], 600, 10, false)?.depth();
    let fixed = trial(&[1.5], 600, 10, true)?.depth();
    let mut sweeps = [0.0; 3];
    for (depth, count) in sweeps.iter_mut().zip(SWEEPS) {
        *depth = trial(&[1.5, 2.5, 3.5], 600, count, true)?.depth();
    }
    let [before, last] = [1, 0].map(|back| picture::stack(stack.before_end(back)));
    let results = LabResults {
        sink,
        fixed,
        sweeps,
        heights: stack.before_end(0).into(),
        max_depth: stack.depth(),
        last_move: stack.range(1),
        last_pixels: before.differences(&last),
        shake: stack.range(60),
        rebound: stack.rebound(),
    };
    Ok((results, stack))
}
