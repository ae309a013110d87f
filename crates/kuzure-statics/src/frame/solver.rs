//! What a frame remembers between solves, and what it tells of them.

use kuzure_voxel::Cell;

use super::Frame;
use super::direct::Direct;
use super::iterative::Iterative;

/// The residual that ends a solve, as a share of the load, each as a root of summed squares.
const TOLERANCE: f64 = 1e-6;
/// With more edited cells than this, no factor is worth updating.
const MAX_TOUCHED: usize = 512;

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
    /// Conjugate gradients with multigrid.
    Multigrid,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Engine {
    #[default]
    None,
    Direct(Box<Direct>),
    Iterative(Iterative),
}

/// What a solve has come to so far. An edit or a new load starts it afresh.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Attempt {
    /// The size of the loads, of which the residuals below are shares.
    pub load: Option<f64>,
    /// The true residual, when it was last measured.
    pub error: Option<f64>,
    /// What multigrid takes the residual to be now, and the most since that measurement.
    pub estimate: f64,
    pub peak: f64,
    pub steps: u32,
    pub stalls: u32,
    pub outcome: Option<Status>,
}

impl Attempt {
    /// Records a true residual, and says whether it has stopped falling.
    pub fn stalls_at(&mut self, error: f64) -> bool {
        self.estimate = error;
        let falls = self.error.replace(error).is_none_or(|last| error < 0.7 * last);
        !(falls && error.is_finite())
    }
}

#[derive(Clone, Debug)]
pub(super) struct Solver {
    pub engine: Engine,
    /// The cells whose bonds the engine does not know yet.
    pub touched: Vec<Cell>,
    /// If only the voxels in some cells are out of balance, those cells.
    pub unbalanced: Option<Vec<Cell>>,
    pub attempt: Attempt,
    pub method: Option<Method>,
    pub tolerance: f64,
    pub work: u64,
}

impl Default for Solver {
    fn default() -> Self {
        let (engine, touched, unbalanced, attempt, method) = Default::default();
        Self { engine, touched, unbalanced, attempt, method, tolerance: TOLERANCE, work: 0 }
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
    /// How the last solve ended. After an edit it is [`Status::Unfinished`].
    pub fn status(&self) -> Status {
        self.solver.attempt.outcome.filter(|_| self.support_known).unwrap_or(Status::Unfinished)
    }

    /// All the work of solving so far.
    pub fn work(&self) -> u64 {
        self.solver.work
    }

    /// The share of the load that is still out of balance, as far as the solver knows.
    pub fn imbalance(&self) -> f64 {
        let attempt = self.solver.attempt;
        if attempt.error.is_none() && attempt.outcome != Some(Status::Converged) {
            1.0
        } else {
            attempt.estimate
        }
    }

    /// Sets the share of the load that may stay out of balance. It starts at 10⁻⁶.
    pub fn set_tolerance(&mut self, tolerance: f64) {
        if std::mem::replace(&mut self.solver.tolerance, tolerance) > tolerance {
            self.solver.reload();
        }
    }

    /// Prefers one method whatever the size, or with `None` lets the frame choose again.
    pub fn set_method(&mut self, method: Option<Method>) {
        self.solver.method = method;
        self.solver.forget();
    }

    /// The method in use, and the steps of multigrid in this solve.
    pub fn method(&self) -> Option<(Method, u32)> {
        match self.solver.engine {
            Engine::None => None,
            Engine::Direct(_) => Some((Method::Direct, 0)),
            Engine::Iterative(_) => Some((Method::Multigrid, self.solver.attempt.steps)),
        }
    }
}
