//! Choosing a linear solver, and running it until the frame is in equilibrium.
//!
//! With either solver, only the true residual in double precision decides convergence.

use kuzure_sparse::Vec6;

use super::direct::Direct;
use super::iterative::Iterative;
use super::solver_state::{Backend, Method, SolveProgress, Status};
use super::{Frame, Node, with_scope};
use crate::multigrid::SolveContext;
use crate::{partition, tuning};

impl Frame {
    /// Solves for equilibrium, or stops once `budget` units of work are spent. A unit takes about 5
    /// ns. It always takes one step, and never stops within one.
    pub fn solve(&mut self, budget: u64) -> Status {
        let end_work = self.solver.work.saturating_add(budget);
        self.find_floating();
        let (executor, simd_level) = (self.executor.clone(), self.simd_level);
        with_scope(&executor, self.len(), |scope| {
            let context = SolveContext { scope, simd_level };
            while self.solver.progress.outcome.is_none() {
                self.solver.backend = match std::mem::take(&mut self.solver.backend) {
                    Backend::None => self.choose_backend(context),
                    Backend::Direct(direct) => self.step_direct(direct, context, end_work),
                    Backend::Iterative(iterative) => self.step_iterative(iterative, context),
                };
                if self.solver.work >= end_work {
                    break;
                }
            }
        });
        self.status()
    }

    fn choose_backend(&mut self, context: SolveContext<'_>) -> Backend {
        self.solver.reset_backend();
        let voxels = self.len() as u64;
        // A large frame can have a cheap factorisation only if it is mostly beams.
        let max_work = match self.solver.method {
            Some(Method::Direct) => tuning::MAX_FACTOR_WORK,
            Some(Method::Multigrid) => 0,
            None if self.len() <= tuning::MAX_SMALL_FRAME => {
                tuning::SMALL_FRAME_FACTOR_WORK * voxels
            }
            None if self.neighbours.len() < 3 * self.len() => {
                tuning::SLENDER_FRAME_FACTOR_WORK * voxels
            }
            None => 0,
        };
        if let Some(direct) = self.try_direct(max_work) {
            return direct;
        }
        match Iterative::new(self, context) {
            Some((iterative, work)) => {
                self.solver.work += work;
                Backend::Iterative(iterative)
            }
            None => self.try_direct(tuning::MAX_FACTOR_WORK).unwrap_or_else(|| self.fail()),
        }
    }

    fn try_direct(&mut self, max_work: u64) -> Option<Backend> {
        if max_work == 0 {
            return None;
        }
        self.solver.work += tuning::DIRECT_SETUP_WORK * self.len() as u64;
        let direct = Direct::new(self, max_work.min(tuning::MAX_FACTOR_WORK))?;
        self.solver.progress = SolveProgress::default();
        Some(Backend::Direct(direct.into()))
    }

    fn step_direct(
        &mut self,
        mut direct: Box<Direct>,
        context: SolveContext<'_>,
        end_work: u64,
    ) -> Backend {
        if !direct.is_ready() {
            match direct.advance(self, end_work.saturating_sub(self.solver.work).max(1)) {
                Ok(work) => self.solver.work += work,
                Err(_) if direct.is_updated => return Backend::None,
                Err(_) => return self.fail(),
            }
        } else if !self.solver.dirty_cells.is_empty() {
            let mut cells = std::mem::take(&mut self.solver.dirty_cells);
            cells.sort_unstable();
            cells.dedup();
            self.solver.work += tuning::DIRTY_CELL_WORK * cells.len() as u64;
            if direct.queue_updates(self, &cells).is_err() {
                return Backend::None;
            }
            self.solver.unbalanced.iter_mut().for_each(|unbalanced| unbalanced.extend(&cells));
        } else if let Some(cells) = self.solver.unbalanced.take() {
            self.solver.work += direct.correct(self, direct.residuals_at(self, &cells));
        } else if let Some(load_norm) = self.load_norm(context) {
            let residuals: Vec<Vec6> = direct.residuals(self);
            self.solver.work += tuning::RESIDUAL_WORK * residuals.len() as u64;
            let residual =
                residuals.iter().map(|residual| residual.length_squared()).sum::<f64>().sqrt()
                    / load_norm;
            let stalled = self.solver.progress.record_residual(residual);
            let tolerance = self.solver.tolerance;
            if residual <= if stalled { tolerance } else { tolerance.min(tuning::DIRECT_TOLERANCE) }
            {
                self.solver.progress.outcome = Some(Status::Converged);
                self.solver.unbalanced = Some(Vec::new());
            } else if !stalled {
                self.solver.work += direct.correct(self, residuals);
            } else if direct.is_updated {
                self.reset_displacements();
                return Backend::None;
            } else if !self.rebase_displacements() {
                return self.fail();
            }
        }
        Backend::Direct(direct)
    }

    fn step_iterative(&mut self, mut iterative: Iterative, context: SolveContext<'_>) -> Backend {
        let Some(load_norm) = self.load_norm(context) else { return Backend::Iterative(iterative) };
        let SolveProgress { residual: measured, estimate, peak, iterations, .. } =
            self.solver.progress;
        if measured.is_none()
            || estimate <= self.solver.tolerance.max(tuning::RESIDUAL_REPLACEMENT_RATIO * peak)
        {
            if measured.is_none() {
                iterative.free_vectors();
            }
            self.solver.work += tuning::RESIDUAL_WORK * self.len() as u64;
            let residual = iterative.replace_residual(self, context, load_norm).sqrt() / load_norm;
            let progress = &mut self.solver.progress;
            (progress.residual, progress.estimate, progress.peak) =
                (Some(residual), residual, residual);
            if residual <= self.solver.tolerance {
                progress.outcome = Some(Status::Converged);
                iterative.free_vectors();
            } else if measured.is_some_and(|last| {
                residual > tuning::RESIDUAL_GAP_RATIO * estimate
                    && residual > tuning::MULTIGRID_STALL_RATIO * last
            }) {
                self.rebase_displacements();
            }
            return Backend::Iterative(iterative);
        }
        self.solver.work += iterative.iteration_work();
        let estimate = iterative.iterate(self, context).sqrt() / load_norm;
        let progress = &mut self.solver.progress;
        (progress.estimate, progress.peak, progress.iterations) =
            (estimate, peak.max(estimate), iterations + 1);
        progress.highest = progress.highest.max(estimate);
        if !estimate.is_finite() || iterations == tuning::MAX_ITERATIONS {
            self.reset_displacements();
            return self.try_direct(tuning::MAX_FACTOR_WORK).unwrap_or_else(|| self.fail());
        }
        // Past halfway to the tolerance, in digits, going on costs less than it has so far.
        let is_far = estimate * estimate > self.solver.tolerance * self.solver.progress.highest;
        let is_slow = is_far
            && iterations >= tuning::SLOW_ITERATIONS
            && iterations.is_power_of_two()
            && self.solver.method.is_none();
        let max_work = if is_slow { u64::from(iterations) * iterative.iteration_work() } else { 0 };
        self.try_direct(max_work).unwrap_or(Backend::Iterative(iterative))
    }

    /// The 2-norm of the loads. If that is zero or not finite, ends the solve and returns `None`.
    fn load_norm(&mut self, context: SolveContext<'_>) -> Option<f64> {
        let norm = self.solver.progress.load_norm.unwrap_or_else(|| {
            let sums = partition::map(
                context.scope,
                &partition::even_bounds(self.index_bound()),
                &|_, range| {
                    let supported = range
                        .map(|index| Node(index as u32))
                        .filter(|&node| self.is_supported(node));
                    supported.map(|node| self.load(node).length_squared()).sum::<f64>()
                },
            );
            sums.into_iter().sum::<f64>().sqrt()
        });
        if norm == 0.0 || !norm.is_finite() {
            self.reset_displacements();
            let outcome = if norm == 0.0 { Status::Converged } else { Status::Failed };
            self.solver.progress.outcome = Some(outcome);
            return None;
        }
        self.solver.progress.load_norm = Some(norm);
        Some(norm)
    }

    /// Moves the displacements into `base_displacements`, and returns whether to keep trying. The
    /// tip of a slender member moves so far that rounding its displacement alone leaves a large
    /// residual.
    fn rebase_displacements(&mut self) -> bool {
        self.base_displacements.resize(self.displacements.len(), Vec6::ZERO);
        for (base, displacement) in self.base_displacements.iter_mut().zip(&mut self.displacements)
        {
            *base += std::mem::take(displacement);
        }
        let progress = &mut self.solver.progress;
        (progress.residual, progress.rebases) = (None, progress.rebases + 1);
        progress.rebases <= tuning::MAX_REBASES
    }

    pub(super) fn reset_displacements(&mut self) {
        self.displacements.fill(Vec6::ZERO);
        self.base_displacements.clear();
    }

    fn fail(&mut self) -> Backend {
        self.reset_displacements();
        self.solver.progress.outcome = Some(Status::Failed);
        Backend::None
    }
}
