//! The state that a frame keeps between solves, and its status.

use kuzure_voxel::Cell;

use super::Frame;
use super::direct::Direct;
use super::iterative::Iterative;
use crate::tuning;

/// How a solve ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The frame is in equilibrium.
    Converged,
    /// The budget ran out. The next solve goes on from here.
    Unfinished,
    /// No equilibrium was found: a stiffness is not positive definite, or the numbers are too
    /// extreme.
    Failed,
}

/// A linear solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// A sparse `L D Lᵀ` factorisation, which edits update.
    Direct,
    /// Conjugate gradients with multigrid.
    Multigrid,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Backend {
    #[default]
    None,
    Direct(Box<Direct>),
    Iterative(Iterative),
}

/// The progress of the current solve. An edit or a new load resets it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SolveProgress {
    /// The 2-norm of the loads. The residuals below are relative to it.
    pub load_norm: Option<f64>,
    /// The true residual, when it was last measured.
    pub residual: Option<f64>,
    /// The recurrence residual of conjugate gradients.
    pub estimate: f64,
    /// The highest `estimate` since the true residual was measured.
    pub peak: f64,
    /// The highest `estimate` of all.
    pub highest: f64,
    pub iterations: u32,
    pub rebases: u32,
    pub outcome: Option<Status>,
}

impl SolveProgress {
    /// Records a true residual, and says whether it has stopped falling.
    pub fn record_residual(&mut self, residual: f64) -> bool {
        self.estimate = residual;
        let is_falling = self
            .residual
            .replace(residual)
            .is_none_or(|last| residual < tuning::STALL_RATIO * last);
        !(is_falling && residual.is_finite())
    }
}

#[derive(Clone, Debug)]
pub(super) struct SolverState {
    pub backend: Backend,
    /// The cells whose bonds have changed since the backend was last updated.
    pub dirty_cells: Vec<Cell>,
    /// If only the voxels in some cells are out of balance, those cells.
    pub unbalanced: Option<Vec<Cell>>,
    pub progress: SolveProgress,
    pub method: Option<Method>,
    pub tolerance: f64,
    pub work: u64,
}

impl Default for SolverState {
    fn default() -> Self {
        let (backend, dirty_cells, unbalanced, progress, method) = Default::default();
        Self {
            backend,
            dirty_cells,
            unbalanced,
            progress,
            method,
            tolerance: tuning::DEFAULT_TOLERANCE,
            work: 0,
        }
    }
}

impl SolverState {
    /// Notes that the bonds of a cell have changed.
    #[inline]
    pub fn mark_dirty(&mut self, cell: Cell) {
        self.progress = SolveProgress::default();
        match self.backend {
            Backend::None => {}
            Backend::Direct(_) if self.dirty_cells.len() < tuning::MAX_DIRTY_CELLS => {
                self.dirty_cells.push(cell)
            }
            _ => self.reset_backend(),
        }
    }

    /// Notes that loads have changed.
    pub fn mark_loads_dirty(&mut self) {
        (self.progress, self.unbalanced) = Default::default();
    }

    /// Discards the factorisation or the multigrid hierarchy.
    pub fn reset_backend(&mut self) {
        self.backend = Backend::None;
        self.dirty_cells.clear();
        self.mark_loads_dirty();
    }
}

impl Frame {
    /// How the last solve ended. After an edit it is [`Status::Unfinished`].
    pub fn status(&self) -> Status {
        self.solver.progress.outcome.filter(|_| self.is_support_known).unwrap_or(Status::Unfinished)
    }

    /// All the work of solving so far.
    pub fn work(&self) -> u64 {
        self.solver.work
    }

    /// The latest relative residual, or 1 if none is known.
    pub fn imbalance(&self) -> f64 {
        let progress = self.solver.progress;
        if progress.residual.is_none() && progress.outcome != Some(Status::Converged) {
            1.0
        } else {
            progress.estimate
        }
    }

    /// Sets the relative residual that ends a solve. The default is 10⁻⁶.
    pub fn set_tolerance(&mut self, tolerance: f64) {
        if std::mem::replace(&mut self.solver.tolerance, tolerance) > tolerance {
            self.solver.mark_loads_dirty();
        }
    }

    /// Prefers one method whatever the size, or with `None` lets the frame choose again.
    pub fn set_method(&mut self, method: Option<Method>) {
        self.solver.method = method;
        self.solver.reset_backend();
    }

    /// The method in use, and the multigrid iterations of this solve.
    pub fn method(&self) -> Option<(Method, u32)> {
        match self.solver.backend {
            Backend::None => None,
            Backend::Direct(_) => Some((Method::Direct, 0)),
            Backend::Iterative(_) => Some((Method::Multigrid, self.solver.progress.iterations)),
        }
    }
}
