//! Checks of a whole model: whether it stands, and where it is weakest.

mod diffusion;
mod locations;
mod report;
mod sensitivity;
mod wind;

use kuzure_core::executor::Executor;
use kuzure_core::lanes::{Simd, SimdLevel};
use kuzure_core::progress::{Cancelled, Progress, report_progress};
use kuzure_voxel::{Cell, Chunks, Joins, Model, Role};

use crate::frame::{Frame, GRAVITY, LooseSupport, Method, ModelFrame, Status, TIE};
use crate::penalty;
pub use diffusion::{DiffusionPeak, DiffusionReport, diffusion_report};
pub use report::{BondReport, Cause, CheckReport, FloatingPart, Verdict};
pub use sensitivity::{Sensitivities, Sensitivity};
pub use wind::wind_cases;

/// Units of work between two progress reports: about 50 ms.
const WORK_PER_REPORT: u64 = 10_000_000;

/// Up to this many voxels, a tight tolerance costs little and keeps equal stresses equal.
const TIGHT_TOLERANCE_VOXELS: usize = 20_000;

/// The relative residual at which such a small model has converged.
const TIGHT_TOLERANCE: f64 = 1e-8;

/// Progress counts tenths of a decade by which the residual has fallen, up to this.
const PROGRESS_TOTAL: usize = 60;

/// The result of a check for one cell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum CellState {
    /// The cell has no voxel with weight.
    #[default]
    Absent,
    /// The voxel is an anchor.
    Fixed,
    /// The voxel has no path to the ground or an anchor.
    Floating,
    /// The voxel's highest utilisation under any wind.
    Loaded(f64),
}

/// Which optional lists a report includes.
#[derive(Clone, Copy, Debug)]
pub struct ReportLists {
    /// [`CheckReport::utilisation`].
    pub per_voxel: bool,
    /// [`CheckReport::bonds`].
    pub per_bond: bool,
}

/// A model, solved under its worst wind.
pub struct Analysis<'a> {
    model: &'a Model,
    worst: LoadCase,
    /// By node, the highest utilisation under any wind.
    envelope: Vec<f64>,
    threads: usize,
    simd: Simd,
}

/// The solution under one wind. Utilisations are NaN if it did not converge.
struct LoadCase {
    standing: ModelFrame,
    wind: [f64; 2],
    /// By node.
    utilisations: Vec<f64>,
    peak: f64,
}

impl<'a> Analysis<'a> {
    /// Solves the model under each of `winds`, of which there must be at least one. It stops at
    /// the first that does not converge.
    pub fn solve(
        model: &'a Model,
        winds: &[[f64; 2]],
        executor: &Executor,
        level: SimdLevel,
        progress: &dyn Progress,
    ) -> Result<Self, Cancelled> {
        let solve_case = |wind| -> Result<LoadCase, Cancelled> {
            let mut standing = ModelFrame::of(model, wind, executor, level);
            if standing.frame.len() <= TIGHT_TOLERANCE_VOXELS {
                standing.frame.set_tolerance(TIGHT_TOLERANCE);
            }
            let converged = solve_frame(&mut standing.frame, progress)?;
            let mut utilisations = Vec::new();
            standing.frame.utilisations(&mut utilisations);
            let mut peak = utilisations.iter().copied().fold(0.0, f64::max);
            if !converged {
                utilisations.fill(f64::NAN);
                peak = f64::NAN;
            }
            Ok(LoadCase { standing, wind, utilisations, peak })
        };
        let mut worst = solve_case(winds[0])?;
        let mut envelope = worst.utilisations.clone();
        for &wind in &winds[1..] {
            if worst.peak.is_nan() {
                break;
            }
            let case = solve_case(wind)?;
            for (highest, &value) in envelope.iter_mut().zip(&case.utilisations) {
                *highest = if case.peak.is_nan() { f64::NAN } else { highest.max(value) };
            }
            if case.peak.is_nan() || case.peak * (1.0 - TIE) > worst.peak {
                worst = case;
            }
        }
        Ok(Self { model, worst, envelope, threads: executor.threads(), simd: level.simd() })
    }

    /// The result for each cell.
    pub fn cell_states(&self) -> Chunks<CellState> {
        let ModelFrame { frame, loose_voxels, .. } = &self.worst.standing;
        let mut cell_states = Chunks::default();
        for node in frame.nodes() {
            *cell_states.get_mut(frame.cell(node)) = match frame.is_floating(node) {
                true => CellState::Floating,
                false if frame.mass(node) == 0.0 => CellState::Fixed,
                false => CellState::Loaded(self.envelope[node.index()]),
            };
        }
        for loose_voxel in loose_voxels {
            let floats = self.worst.standing.is_floating(loose_voxel);
            *cell_states.get_mut(loose_voxel.cell) =
                if floats { CellState::Floating } else { CellState::Loaded(0.0) };
        }
        cell_states
    }

    /// The report, from this analysis's [`cell_states`](Self::cell_states).
    pub fn report(
        &self,
        cell_states: &Chunks<CellState>,
        lists: ReportLists,
        solve_ms: f64,
    ) -> CheckReport {
        let (model, LoadCase { standing, wind, utilisations, peak }) = (self.model, &self.worst);
        let ModelFrame { frame, loose_voxels, fixed_mass } = standing;
        let (mut mass, mut supported_mass, mut floating) = (*fixed_mass, *fixed_mass, Vec::new());
        // Anchors, and sand on the ground, load the ground without passing through the frame.
        let mut grounded_mass = *fixed_mass;
        let nodes = frame.nodes().map(|node| (frame.cell(node), frame.mass(node), false));
        let loose = loose_voxels.iter().map(|loose_voxel| {
            (loose_voxel.cell, loose_voxel.mass, loose_voxel.support == LooseSupport::Ground)
        });
        for (cell, voxel_mass, is_grounded) in nodes.chain(loose) {
            mass += voxel_mass;
            grounded_mass += if is_grounded { voxel_mass } else { 0.0 };
            match cell_states.get(cell) {
                CellState::Floating => floating.push(cell),
                _ => supported_mass += voxel_mass,
            }
        }
        let loaded =
            frame.nodes().filter(|&node| !frame.is_floating(node) && frame.mass(node) > 0.0);
        let loaded = loaded.map(|node| self.envelope[node.index()]);
        let penalty = penalty::of(loaded, floating.len(), model.voxel_size);

        // An attached block, such as a torch, floats if the block that holds it does.
        let has_attached = model.grid.palette().iter().any(|block| block.role == Role::Attached);
        let attached = if has_attached { model.holders() } else { Vec::new() };
        for &(cell, holder) in &attached {
            if holder.is_some_and(|holder| cell_states.get(holder) == CellState::Floating) {
                floating.push(cell);
            }
        }
        floating.sort_unstable();

        let utilisation_of = |(cell, _): (Cell, _)| match cell_states.get(cell) {
            CellState::Loaded(utilisation) => Some(utilisation),
            _ => floating.binary_search(&cell).is_err().then_some(0.0),
        };
        let converged = !peak.is_nan();
        let ([x, y, z], weight) = (frame.reaction(), grounded_mass * GRAVITY);
        let slumping_count = standing.slumping(model).count();
        let stands = converged && *peak <= 1.0 && floating.is_empty() && slumping_count == 0;
        CheckReport {
            stands,
            verdict: stands.then_some(Verdict::Sound),
            falling_count: stands.then_some(0),
            falling: Vec::new(),
            falling_parts: Vec::new(),
            slumping_count,
            sensitivities: None,
            converged,
            voxel_count: frame.len() + loose_voxels.len() + attached.len(),
            floating_count: floating.len(),
            overloaded_count: self.envelope.iter().filter(|&&value| value > 1.0).count(),
            voxel_size: model.voxel_size,
            mass,
            supported_mass,
            ground_reaction: [x - wind[0] * weight, y + weight, z - wind[1] * weight],
            wind: *wind,
            max_utilisation: *peak,
            penalty,
            weakest: locations::weakest_bonds(frame, utilisations),
            floating_parts: locations::floating_parts(&floating, model.joins),
            utilisation: lists
                .per_voxel
                .then(|| model.voxels().into_iter().map(utilisation_of).collect()),
            bonds: (lists.per_bond && converged).then(|| {
                frame.stresses().map(|(bond, _)| locations::bond_report(frame, bond)).collect()
            }),
            multigrid_steps: frame
                .method()
                .and_then(|(method, steps)| (method == Method::Multigrid).then_some(steps)),
            solve_ms,
            threads: self.threads,
            simd: self.simd,
        }
    }
}

/// Completes the report of a model that is not sound, with the sorted cells that come down.
pub fn record_falling(report: &mut CheckReport, falling: Vec<Cell>, joins: Joins) {
    report.verdict = Some(if falling.is_empty() { Verdict::Cracks } else { Verdict::Falls });
    report.falling_count = Some(falling.len());
    report.falling_parts = locations::floating_parts(&falling, joins);
    report.falling = falling;
}

/// Solves to the end, and returns whether the solve converged.
pub(crate) fn solve_frame(frame: &mut Frame, progress: &dyn Progress) -> Result<bool, Cancelled> {
    let mut done = 0;
    loop {
        let status = frame.solve(WORK_PER_REPORT);
        if status != Status::Unfinished {
            return Ok(status == Status::Converged);
        }
        done = done.max((-10.0 * libm::log10(frame.imbalance())) as usize);
        report_progress(progress, "solving", done.min(PROGRESS_TOTAL), PROGRESS_TOTAL)?;
    }
}
