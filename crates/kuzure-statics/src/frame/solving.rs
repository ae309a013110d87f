//! Choosing a solver, and driving it until the loads are in balance.
//!
//! Whichever solver moves the voxels, only the frame's own residual says when they are done.

use super::direct::Direct;
use super::iterative::Iterative;
use super::solver::{Attempt, Engine, Method, Status};
use super::{Frame, Node, with_scope};
use crate::solve::block::{self, Six};
use crate::solve::multigrid::Machine;
use crate::solve::parts;

/// A factor gains many digits a step, so it aims lower, and edits leave no trace of their order.
const DIRECT_AIM: f64 = 1e-9;
/// Up to this many voxels, quick edits repay a factor that costs a few multigrid solves.
const MAX_SMALL: usize = 2500;
/// The most work for each voxel that a factor may take in a small frame, and in a large one.
const FACTOR_WORK: [u64; 2] = [6000, 400];
/// No factor may take more work than this: about a minute, and two gigabytes.
const MAX_FACTOR_WORK: u64 = 4_000_000_000;
/// After this many multigrid steps, and after each doubling, a factor is considered again.
const PATIENCE: u32 = 64;
/// Multigrid gives up after this many steps.
const MAX_STEPS: u32 = 4096;
/// Single precision follows the true residual until that has fallen to this share.
const DRIFT: f64 = 1e-4;
/// The work of one voxel's residual.
const RESIDUAL_WORK: u64 = 10;

impl Frame {
    /// Moves the voxels until their loads are in balance, or until `budget` units of work are
    /// spent. A unit takes about 5 ns. It always takes one step, and never stops within one.
    pub fn solve(&mut self, budget: u64) -> Status {
        let end = self.solver.work.saturating_add(budget);
        self.find_floating();
        let (executor, path) = (self.executor.clone(), self.path);
        with_scope(&executor, self.len(), |scope| {
            let on = Machine { scope, path };
            while self.solver.attempt.outcome.is_none() {
                self.solver.engine = match std::mem::take(&mut self.solver.engine) {
                    Engine::None => self.choose(on),
                    Engine::Direct(direct) => self.step_direct(direct, on, end),
                    Engine::Iterative(iterative) => self.step_iterative(iterative, on),
                };
                if self.solver.work >= end {
                    break;
                }
            }
        });
        self.status()
    }

    fn choose(&mut self, on: Machine<'_>) -> Engine {
        self.solver.forget();
        let voxels = self.len() as u64;
        // A large frame can have a cheap factor only if it is mostly beams.
        let allowed = match self.solver.method {
            Some(Method::Direct) => MAX_FACTOR_WORK,
            Some(Method::Multigrid) => 0,
            None if self.len() <= MAX_SMALL => FACTOR_WORK[0] * voxels,
            None if self.links.len() < 3 * self.len() => FACTOR_WORK[1] * voxels,
            None => 0,
        };
        if let Some(direct) = self.try_direct(allowed) {
            return direct;
        }
        match Iterative::new(self, on) {
            Some((iterative, work)) => {
                self.solver.work += work;
                Engine::Iterative(iterative)
            }
            None => self.try_direct(MAX_FACTOR_WORK).unwrap_or_else(|| self.fail()),
        }
    }

    fn try_direct(&mut self, max_work: u64) -> Option<Engine> {
        if max_work == 0 {
            return None;
        }
        self.solver.work += Direct::SETUP_WORK * self.len() as u64;
        let direct = Direct::new(self, max_work.min(MAX_FACTOR_WORK))?;
        self.solver.attempt = Attempt::default();
        Some(Engine::Direct(direct.into()))
    }

    fn step_direct(&mut self, mut direct: Box<Direct>, on: Machine<'_>, end: u64) -> Engine {
        if !direct.is_ready() {
            match direct.advance(self, end.saturating_sub(self.solver.work).max(1)) {
                Ok(work) => self.solver.work += work,
                Err(_) if direct.worn => return Engine::None,
                Err(_) => return self.fail(),
            }
        } else if !self.solver.touched.is_empty() {
            let mut cells = std::mem::take(&mut self.solver.touched);
            cells.sort_unstable();
            cells.dedup();
            self.solver.work += 40 * cells.len() as u64;
            if direct.follow(self, &cells).is_err() {
                return Engine::None;
            }
            self.solver.unbalanced.iter_mut().for_each(|known| known.extend(&cells));
        } else if let Some(cells) = self.solver.unbalanced.take() {
            self.solver.work += direct.correct(self, direct.residuals_at(self, &cells));
        } else if let Some(load) = self.load_size(on) {
            let residuals: Vec<Six> = direct.residuals(self);
            self.solver.work += RESIDUAL_WORK * residuals.len() as u64;
            let error = residuals.iter().map(|r| block::dot(r, r)).sum::<f64>().sqrt() / load;
            let stalled = self.solver.attempt.stalls_at(error);
            let tolerance = self.solver.tolerance;
            if error <= if stalled { tolerance } else { tolerance.min(DIRECT_AIM) } {
                self.solver.attempt.outcome = Some(Status::Converged);
                self.solver.unbalanced = Some(Vec::new());
            } else if !stalled {
                self.solver.work += direct.correct(self, residuals);
            } else if direct.worn {
                self.reset_motion();
                return Engine::None;
            } else if !self.settle() {
                return self.fail();
            }
        }
        Engine::Direct(direct)
    }

    fn step_iterative(&mut self, mut iterative: Iterative, on: Machine<'_>) -> Engine {
        let Some(load) = self.load_size(on) else { return Engine::Iterative(iterative) };
        let Attempt { error: measured, estimate, peak, steps, .. } = self.solver.attempt;
        if measured.is_none() || estimate <= self.solver.tolerance.max(DRIFT * peak) {
            if measured.is_none() {
                iterative.rest();
            }
            self.solver.work += RESIDUAL_WORK * self.len() as u64;
            let error = iterative.measure(self, on, load).sqrt() / load;
            let attempt = &mut self.solver.attempt;
            (attempt.error, attempt.estimate, attempt.peak) = (Some(error), error, error);
            if error <= self.solver.tolerance {
                attempt.outcome = Some(Status::Converged);
                iterative.rest();
            } else if measured.is_some_and(|last| error > 10.0 * estimate && error > 0.5 * last) {
                self.settle();
            }
            return Engine::Iterative(iterative);
        }
        self.solver.work += iterative.step_work();
        let estimate = iterative.step(self, on).sqrt() / load;
        let attempt = &mut self.solver.attempt;
        (attempt.estimate, attempt.peak, attempt.steps) = (estimate, peak.max(estimate), steps + 1);
        if !estimate.is_finite() || steps == MAX_STEPS {
            self.reset_motion();
            return self.try_direct(MAX_FACTOR_WORK).unwrap_or_else(|| self.fail());
        }
        let slow = steps >= PATIENCE && steps.is_power_of_two() && self.solver.method.is_none();
        let allowed = if slow { u64::from(steps) * iterative.step_work() } else { 0 };
        self.try_direct(allowed).unwrap_or(Engine::Iterative(iterative))
    }

    /// The root of the loads' summed squares. If that is zero or not finite, the solve is over.
    fn load_size(&mut self, on: Machine<'_>) -> Option<f64> {
        let size = self.solver.attempt.load.unwrap_or_else(|| {
            let sums = parts::map(on.scope, &parts::even_bounds(self.slots()), |_, range| {
                let held = range.map(|index| Node(index as u32)).filter(|&node| self.is_held(node));
                held.map(|node| self.load(node)).map(|load| block::dot(&load, &load)).sum::<f64>()
            });
            sums.into_iter().sum::<f64>().sqrt()
        });
        if size == 0.0 || !size.is_finite() {
            self.reset_motion();
            let outcome = if size == 0.0 { Status::Converged } else { Status::Failed };
            self.solver.attempt.outcome = Some(outcome);
            return None;
        }
        self.solver.attempt.load = Some(size);
        Some(size)
    }

    /// The tip of a slender part moves so far that rounding its motion unbalances its bonds. This
    /// sets the motion so far apart, and says whether that is still worth trying.
    fn settle(&mut self) -> bool {
        self.settled.resize(self.motion.len(), [0.0; 6]);
        for (settled, motion) in self.settled.iter_mut().zip(&mut self.motion) {
            *settled = block::plus(*settled, &std::mem::take(motion));
        }
        let attempt = &mut self.solver.attempt;
        (attempt.error, attempt.stalls) = (None, attempt.stalls + 1);
        attempt.stalls <= 3
    }

    fn reset_motion(&mut self) {
        self.motion.fill([0.0; 6]);
        self.settled.clear();
    }

    fn fail(&mut self) -> Engine {
        self.reset_motion();
        self.solver.attempt.outcome = Some(Status::Failed);
        Engine::None
    }
}
