//! The job `check`: will a building stand, and where is it weakest?

mod options;
#[cfg(feature = "render")]
mod picture;
mod places;
mod report;

use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;
use kuzure_core::progress::{Progress, report_progress};
use kuzure_statics::frame::{Bed, Frame, GRAVITY, Method, Standing, Status, TIE};
use kuzure_statics::penalty;
use kuzure_voxel::{Cell, Chunks, Role};
use web_time::Instant;

use crate::{JobError, Model};
pub use options::{Axis, CheckOptions};
pub use report::{BondReport, Cause, CheckReport, FloatingPart};

/// The work between two reports of progress: about a twentieth of a second.
const STRIDE: u64 = 10_000_000;
/// Up to this many voxels, a few more steps cost nothing, and keep equal stresses equal.
const MAX_EXACT: usize = 20_000;

/// What a voxel with weight comes to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Verdict {
    #[default]
    Absent,
    Fixed,
    Floating,
    Loaded(f64),
}

/// Finds the stress in every bond of a model under its own weight, by the frame model.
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
    let (executor, path) = options.machine()?;
    let winds = options.winds()?;
    #[cfg(feature = "render")]
    let pending = picture::prepare(model, options)?;

    let started = Instant::now();
    let solved = Solved::under(&model.inner, &winds, (&executor, path), progress)?;
    let solve_ms = started.elapsed().as_secs_f64() * 1e3;

    let verdicts = solved.verdicts();
    let report = solved.report(&model.inner, &verdicts, options);
    let report = CheckReport { solve_ms, threads: executor.threads(), simd: path.simd(), ..report };
    #[cfg(feature = "render")]
    picture::write(pending, model, &verdicts, &report, options, &executor, progress)?;
    Ok(report)
}

/// A model under its worst wind.
struct Solved {
    standing: Standing,
    wind: [f64; 2],
    /// The utilisations under that wind, and each voxel's highest under any, by node.
    shares: Vec<f64>,
    envelope: Vec<f64>,
    peak: f64,
}

impl Solved {
    fn under(
        model: &kuzure_voxel::Model,
        winds: &[[f64; 2]],
        (executor, path): (&Executor, SimdLevel),
        progress: &dyn Progress,
    ) -> Result<Self, JobError> {
        let one = |wind| -> Result<Self, JobError> {
            let (mut standing, mut shares) =
                (Standing::of(model, wind, executor, path), Vec::new());
            let converged = solve(&mut standing.frame, progress)?;
            standing.frame.utilisations(&mut shares);
            if !converged {
                shares.fill(f64::NAN);
            }
            let peak =
                if converged { shares.iter().copied().fold(0.0, f64::max) } else { f64::NAN };
            Ok(Self { standing, wind, envelope: shares.clone(), shares, peak })
        };
        let mut worst = one(winds[0])?;
        for &wind in &winds[1..] {
            if worst.peak.is_nan() {
                break;
            }
            let mut next = one(wind)?;
            if next.peak.is_nan() {
                return Ok(next);
            }
            if next.peak * (1.0 - TIE) > worst.peak {
                std::mem::swap(&mut worst, &mut next);
            }
            worst.envelope.iter_mut().zip(next.envelope).for_each(|(a, b)| *a = a.max(b));
        }
        Ok(worst)
    }

    fn verdicts(&self) -> Chunks<Verdict> {
        let (Standing { frame, grains, .. }, mut all) = (&self.standing, Chunks::default());
        for node in frame.nodes() {
            *all.get_mut(frame.cell(node)) = match frame.is_floating(node) {
                true => Verdict::Floating,
                false if frame.mass(node) == 0.0 => Verdict::Fixed,
                false => Verdict::Loaded(self.envelope[node.index()]),
            };
        }
        for grain in grains {
            let held =
                grain.bed != Bed::Air && !matches!(grain.bed, Bed::On(n) if frame.is_floating(n));
            *all.get_mut(grain.cell) = if held { Verdict::Loaded(0.0) } else { Verdict::Floating };
        }
        all
    }

    fn report(
        &self,
        model: &kuzure_voxel::Model,
        verdicts: &Chunks<Verdict>,
        options: &CheckOptions,
    ) -> CheckReport {
        let Standing { frame, grains, fixed_mass } = &self.standing;
        let (mut mass, mut supported_mass, mut floating) = (*fixed_mass, *fixed_mass, Vec::new());
        let bearing = frame.nodes().map(|node| (frame.cell(node), frame.mass(node), false));
        let mut unborne = *fixed_mass;
        for (cell, own, grounded) in
            bearing.chain(grains.iter().map(|g| (g.cell, g.mass, g.bed == Bed::Ground)))
        {
            mass += own;
            unborne += if grounded { own } else { 0.0 };
            match verdicts.get(cell) {
                Verdict::Floating => floating.push(cell),
                _ => supported_mass += own,
            }
        }
        let loaded =
            frame.nodes().filter(|&node| !frame.is_floating(node) && frame.mass(node) > 0.0);
        let shares = loaded.map(|node| self.envelope[node.index()]);
        let penalty = penalty::of(shares, floating.len(), model.voxel_size);
        // A torch goes with the block that holds it.
        let attached = model.grid.palette().iter().any(|block| block.role == Role::Attached);
        let holders = if attached { model.holders() } else { Vec::new() };
        let adrift = |held: &&(Cell, Option<Cell>)| {
            held.1.is_some_and(|by| verdicts.get(by) == Verdict::Floating)
        };
        floating.extend(holders.iter().filter(adrift).map(|held| held.0));
        floating.sort_unstable();

        let share = |(cell, _)| match verdicts.get(cell) {
            Verdict::Loaded(share) => Some(share),
            _ => floating.binary_search(&cell).is_err().then_some(0.0),
        };
        let converged = !self.peak.is_nan();
        let ([x, y, z], weight) = (frame.reaction(), unborne * GRAVITY);
        let listed = options.per_bond && converged;
        CheckReport {
            stands: converged && self.peak <= 1.0 && floating.is_empty(),
            converged,
            voxel_count: frame.len() + grains.len() + holders.len(),
            floating_count: floating.len(),
            overloaded_count: self.envelope.iter().filter(|&&share| share > 1.0).count(),
            voxel_size: model.voxel_size,
            mass,
            supported_mass,
            ground_reaction: [x - self.wind[0] * weight, y + weight, z - self.wind[1] * weight],
            wind: self.wind,
            max_utilisation: self.peak,
            penalty,
            weakest: places::weakest(frame, &self.shares),
            floating_parts: places::parts(&floating, model.joins),
            utilisation: options.per_voxel.then(|| model.voxels().into_iter().map(share).collect()),
            bonds: listed
                .then(|| frame.stresses().map(|(bond, _)| places::describe(frame, bond)).collect()),
            multigrid_steps: frame
                .method()
                .filter(|used| used.0 == Method::Multigrid)
                .map(|used| used.1),
            solve_ms: 0.0,
            threads: 1,
            simd: crate::Simd::Auto,
        }
    }
}

/// Solves to the end, and says whether that converged. Progress is in digits of balance.
fn solve(frame: &mut Frame, progress: &dyn Progress) -> Result<bool, JobError> {
    if frame.len() <= MAX_EXACT {
        frame.set_tolerance(1e-8);
    }
    let mut done = 0;
    loop {
        match frame.solve(STRIDE) {
            Status::Unfinished => {
                done = done.max((-10.0 * libm::log10(frame.imbalance())) as usize)
            }
            status => return Ok(status == Status::Converged),
        }
        report_progress(progress, "solving", done.min(60), 60).map_err(JobError::cancelled)?;
    }
}
