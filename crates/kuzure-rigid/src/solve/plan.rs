//! Choosing each island's solver, and packing islands into tasks.

use super::{IslandSolver, Step};
use crate::body::Bodies;
use crate::contact::Graph;
use crate::islands::{Islands, Span};
use crate::settings::Solver;
use crate::tuning::{GROUP_SIZE, MIN_SUBSTEPS, SUBSTEP_RATE};

/// Islands that are solved together. Islands do not affect each other, so no result depends on
/// how they are packed.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub span: Span,
    pub solver: IslandSolver,
    /// Whether some body is new, so that its contacts have no forces to start from.
    pub is_cold: bool,
}

impl Task {
    /// Whether several threads can work on it at once, and would gain by it.
    pub fn can_be_shared(&self) -> bool {
        matches!(self.solver, IslandSolver::Soft { .. }) && self.span.size() > GROUP_SIZE
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Planner {
    pub tasks: Vec<Task>,
}

impl Planner {
    pub fn plan(&mut self, islands: &Islands, bodies: &mut Bodies, _graph: &Graph, step: &Step) {
        self.tasks.clear();
        for island in &islands.list {
            let solver = match step.solver {
                Solver::Classic(_) => IslandSolver::Classic,
                _ => IslandSolver::Soft { substeps: substeps(step.dt) },
            };
            let mut is_cold = false;
            for &body in &islands.bodies[island.bodies.clone()] {
                is_cold |= bodies.solvers[body as usize].replace(solver).is_none();
            }
            self.pack(Task { span: island.clone(), solver, is_cold });
        }
    }

    fn pack(&mut self, task: Task) {
        let fits = |last: &&mut Task| {
            (last.solver, last.is_cold) == (task.solver, task.is_cold)
                && task.solver != IslandSolver::Exact
                && last.span.size() + task.span.size() <= GROUP_SIZE
        };
        match self.tasks.last_mut().filter(fits) {
            Some(Task { span, .. }) => {
                (span.bodies.end, span.ties.end) = (task.span.bodies.end, task.span.ties.end)
            }
            None => self.tasks.push(task),
        }
    }
}

/// The substeps that `soft` takes unless it is given more.
pub(super) fn substeps(dt: f32) -> u16 {
    // A step that is a whole number of substeps but for rounding gets no extra one.
    ((dt * SUBSTEP_RATE - 0.05).ceil() as u32).max(MIN_SUBSTEPS) as u16
}
