//! The solvers: from contacts and joints to each body's new velocity and pose.

mod classic;
mod exact;
mod hold;
mod impact;
mod integrate;
mod plan;
mod point;
mod set;
mod soft;
mod view;

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use kuzure_core::executor::{ParallelScope, PerWorker};

pub use classic::correct;
pub(crate) use impact::{ImpactSolver, UndoResult};
pub(crate) use plan::{AutoState, Planner};

use crate::dynamics::Tables;

use crate::dynamics::island::Islands;

use crate::step::StepContext;
use plan::{Method, Task};
use set::{SolverContext, SolverSet};

/// What a solve found that needs a later stage.
#[derive(Debug, Default)]
pub(crate) struct SolveFlags {
    /// Whether some body went far enough to have passed through another.
    pub has_fast_body: AtomicBool,
    /// Each body whose motion overflowed, and how fast it was before, in no fixed order.
    pub diverged: Mutex<Vec<(u32, f32)>>,
}

/// The solvers' scratch space. It carries nothing from one step to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct Solvers {
    scratch: PerWorker<SolverScratch>,
}

#[derive(Debug, Default)]
struct SolverScratch {
    set: SolverSet,
    hold: hold::HoldSolver,
    soft: soft::SoftSolver,
    exact: exact::ExactSolver,
    classic: classic::ClassicSolver,
}

impl Solvers {
    /// Moves every awake body through the step.
    pub fn run(
        &mut self,
        tasks: &[Task],
        islands: &Islands,
        tables: Tables<'_>,
        step: &StepContext,
        scope: &ParallelScope<'_>,
    ) -> SolveFlags {
        let flags = SolveFlags::default();
        let context = SolverContext::new(step, islands, tables, &flags);
        self.scratch.reserve(scope);
        // A task that would outlast all the others on one thread is shared among the threads.
        let threshold =
            tasks.iter().map(|task| task.range.work()).sum::<usize>() / (2 * scope.workers());
        let is_shared = |task: &Task| task.can_be_shared() && task.range.work() > threshold;
        for task in tasks.iter().filter(|task| is_shared(task)) {
            self.scratch.get(0).solve(task, context, scope);
        }
        scope.run(tasks.len(), |worker, task| {
            if !is_shared(&tasks[task]) {
                self.scratch.get(worker).solve(&tasks[task], context, &ParallelScope::serial());
            }
        });
        // Islands have read where the kinematic bodies were, so these move last.
        if !islands.kinematic.bodies.is_empty() {
            let task = Task {
                range: islands.kinematic.clone(),
                method: Method::Soft { substeps: 1 },
                is_cold: false,
                is_holding: false,
                trees: 0,
            };
            self.scratch.get(0).solve(&task, context, scope);
        }
        flags
    }
}

impl SolverScratch {
    fn solve(&mut self, task: &Task, context: SolverContext<'_>, scope: &ParallelScope<'_>) {
        let Self { set, hold, soft, exact, classic } = self;
        let mut solve = |set: &mut SolverSet| match task.method {
            Method::Soft { substeps } => {
                soft.solve(set, substeps.into(), task.is_cold, context, scope)
            }
            Method::Classic(settings) => classic.solve(set, &settings, context),
            Method::Exact { work } => exact.solve(set, work, soft, context),
        };
        if task.is_holding {
            hold.solve(&task.range, set, context, scope, solve);
        } else {
            set.load(&task.range, context, scope);
            solve(set);
        }
        let position_dt = match task.method {
            Method::Soft { substeps } => context.step.dt / f32::from(substeps),
            // Free flight keeps the error of semi-implicit Euler, which is part of the lesson.
            Method::Classic(_) => 0.0,
            Method::Exact { .. } => context.step.dt,
        };
        integrate::store(set, position_dt, context, scope);
    }
}
