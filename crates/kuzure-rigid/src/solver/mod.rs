//! The solvers: from contacts and joints to each body's new velocity and pose.

mod classic;
mod exact;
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
            };
            self.scratch.get(0).solve(&task, context, scope);
        }
        flags
    }
}

impl SolverScratch {
    fn solve(&mut self, task: &Task, context: SolverContext<'_>, scope: &ParallelScope<'_>) {
        let (set, step) = (&mut self.set, context.step);
        set.load(&task.range, context, scope);
        let stride = match task.method {
            Method::Soft { substeps } => {
                self.soft.solve(set, substeps.into(), task.is_cold, context, scope);
                step.dt / f32::from(substeps)
            }
            Method::Classic(settings) => {
                self.classic.solve(set, &settings, context);
                // Free flight keeps the error of semi-implicit Euler, which is part of the lesson.
                0.0
            }
            Method::Exact { work } => {
                self.exact.solve(set, work, &mut self.soft, context);
                step.dt
            }
            Method::Hold => return,
        };
        integrate::store(set, stride, context, scope);
    }
}
