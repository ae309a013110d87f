//! Choosing a solver, and driving it until the loads are in balance.
//!
//! Whichever solver moves the voxels, only the frame's own residual says when they are done.

use kuzure_core::with_lanes;
use kuzure_voxel::Cell;

use super::Frame;
use super::direct::Direct;
use crate::solve::block::{self, Six};

/// The residual that ends a solve, as a share of the load, each as a root of summed squares.
const TOLERANCE: f64 = 1e-6;
/// A factor gains many digits a step, so it aims lower, and edits leave no trace of their order.
const DIRECT_AIM: f64 = 1e-9;
/// With more edited cells than this, no factor is worth updating.
const MAX_TOUCHED: usize = 512;
/// The work of one voxel's residual.
const RESIDUAL_WORK: u64 = 8;

/// How a solve ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The loads are in balance.
    Converged,
    /// The budget ran out. The next solve goes on from here.
    Unfinished,
    /// No balance was found: a stiffness is not positive definite, or the numbers are too extreme.
    Failed,
}

/// A way to solve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// A sparse factor, which edits update.
    Direct,
}

#[derive(Clone, Debug, Default)]
enum Engine {
    #[default]
    None,
    Direct(Box<Direct>),
}

/// What a solve has come to so far. An edit or a new load starts it afresh.
#[derive(Clone, Copy, Debug, Default)]
struct Attempt {
    /// The last residual, as a share of the load.
    error: Option<f64>,
    steps: u32,
    stalls: u32,
    outcome: Option<Status>,
}

#[derive(Clone, Debug)]
pub(super) struct Solver {
    engine: Engine,
    /// The cells whose bonds the engine does not know yet.
    touched: Vec<Cell>,
    /// If only the voxels in some cells are out of balance, those cells.
    unbalanced: Option<Vec<Cell>>,
    attempt: Attempt,
    tolerance: f64,
    pub work: u64,
}

impl Default for Solver {
    fn default() -> Self {
        let (engine, touched, unbalanced, attempt) = Default::default();
        Self { engine, touched, unbalanced, attempt, tolerance: TOLERANCE, work: 0 }
    }
}

impl Solver {
    /// Notes that the bonds of a cell have changed.
    #[inline]
    pub fn touch(&mut self, cell: Cell) {
        self.attempt = Attempt::default();
        match self.engine {
            Engine::None => {}
            Engine::Direct(_) if self.touched.len() < MAX_TOUCHED => self.touched.push(cell),
            _ => self.forget(),
        }
    }

    /// Notes that loads have changed.
    pub fn reload(&mut self) {
        (self.attempt, self.unbalanced) = Default::default();
    }

    /// Drops all that was prepared for the bonds as they were.
    pub fn forget(&mut self) {
        self.engine = Engine::None;
        self.touched.clear();
        self.reload();
    }
}

impl Frame {
    /// Moves the voxels until their loads are in balance, or until `budget` units of work are
    /// spent. A unit takes about 5 ns. It always takes one step, and never stops within one.
    pub fn solve(&mut self, budget: u64) -> Status {
        let end = self.solver.work.saturating_add(budget);
        self.find_floating();
        while self.solver.attempt.outcome.is_none() {
            self.solver.engine = match std::mem::take(&mut self.solver.engine) {
                Engine::None => self.choose(),
                Engine::Direct(direct) => self.step_direct(direct, end),
            };
            if self.solver.work >= end {
                break;
            }
        }
        self.status()
    }

    /// How the last solve ended. After an edit it is [`Status::Unfinished`].
    pub fn status(&self) -> Status {
        self.solver.attempt.outcome.filter(|_| self.support_known).unwrap_or(Status::Unfinished)
    }

    /// All the work of solving so far.
    pub fn work(&self) -> u64 {
        self.solver.work
    }

    /// Sets the share of the load that may stay out of balance. It starts at 10⁻⁶.
    pub fn set_tolerance(&mut self, tolerance: f64) {
        if std::mem::replace(&mut self.solver.tolerance, tolerance) > tolerance {
            self.solver.reload();
        }
    }

    fn choose(&mut self) -> Engine {
        self.solver.touched.clear();
        self.solver.unbalanced = None;
        self.solver.work += Direct::SETUP_WORK * self.len() as u64;
        Direct::new(self, u64::MAX).map_or(Engine::None, |direct| Engine::Direct(direct.into()))
    }

    fn step_direct(&mut self, mut direct: Box<Direct>, end: u64) -> Engine {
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
        } else {
            let residuals: Vec<Six> = with_lanes!(self.path, _lanes => direct.residuals(self));
            self.solver.work += RESIDUAL_WORK * residuals.len() as u64;
            let error = self.share_of_load(residuals.iter().map(|r| block::dot(r, r)).sum());
            let stalled = self.note(error);
            let tolerance = self.solver.tolerance;
            if error <= if stalled { tolerance } else { tolerance.min(DIRECT_AIM) } {
                self.solver.attempt.outcome = Some(Status::Converged);
                self.solver.unbalanced = Some(Vec::new());
            } else if stalled && direct.worn {
                self.solver.attempt = Attempt::default();
                self.reset_motion();
                return Engine::None;
            } else if stalled && !self.settle() {
                return self.fail();
            } else if !stalled {
                self.solver.work += direct.correct(self, residuals);
            }
        }
        Engine::Direct(direct)
    }

    /// The size of a residual, from its summed squares. With no load at all, nothing moves.
    fn share_of_load(&mut self, squares: f64) -> f64 {
        let load: f64 = self.held().map(|node| self.load(node)).map(|l| block::dot(&l, &l)).sum();
        if load == 0.0 {
            self.reset_motion();
            return 0.0;
        }
        if load.is_finite() { (squares / load).sqrt() } else { f64::NAN }
    }

    /// Records a residual, and says whether it has stopped falling.
    fn note(&mut self, error: f64) -> bool {
        let attempt = &mut self.solver.attempt;
        attempt.steps += 1;
        let falls = attempt.error.replace(error).is_none_or(|last| error < 0.5 * last);
        !(falls && error.is_finite())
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
