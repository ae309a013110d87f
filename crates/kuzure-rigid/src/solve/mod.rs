//! Solving: from contacts to each body's new velocity and place.

mod classic;
mod exact;
mod finish;
mod impact;
mod plan;
mod point;
mod sheet;
mod soft;
mod survey;

use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use kuzure_core::executor::{ParallelScope, PerWorker};
use kuzure_core::lanes::SimdLevel;
use kuzure_core::math::Vec3;

pub use classic::correct;
pub(crate) use impact::{Impacts, Undone};
pub(crate) use plan::{Memory, Planner};

use crate::body::Bodies;
use crate::contact::Graph;
use crate::islands::Islands;
use crate::joint::Joints;
use crate::settings::Solver;
use plan::{Method, Task};
use sheet::{Shared, Sheet};

/// What holds throughout one step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub dt: f32,
    /// It has no z in a planar world.
    pub gravity: Vec3,
    pub planar: bool,
    pub path: SimdLevel,
    pub solver: Solver,
}

/// The solver that an island had in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum IslandSolver {
    /// See [`Solver::Classic`].
    Classic,
    /// See [`Solver::Soft`].
    #[non_exhaustive]
    Soft {
        /// How many substeps it took. Contact stiffness grows with their square.
        substeps: u16,
    },
    /// See [`Solver::Exact`].
    Exact,
}

impl fmt::Display for IslandSolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Classic => "classic",
            Self::Soft { .. } => "soft",
            Self::Exact => "exact",
        })
    }
}

/// What a solve has noticed that calls for more work.
#[derive(Debug, Default)]
pub(crate) struct Alarms {
    /// Whether some body went far enough to have passed through another.
    pub has_leapt: AtomicBool,
    /// Each body whose motion overflowed, and how fast it was before, in no fixed order.
    pub diverged: Mutex<Vec<(u32, f32)>>,
}

/// The solvers' scratch space. It carries nothing from one step to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct Solvers {
    desks: PerWorker<Desk>,
}

#[derive(Debug, Default)]
struct Desk {
    sheet: Sheet,
    soft: soft::Soft,
    exact: exact::Exact,
    classic: classic::Sweeps,
}

impl Solvers {
    /// Moves every awake body through the step.
    pub fn run(
        &mut self,
        (tasks, islands): (&[Task], &Islands),
        (bodies, graph, joints): (&mut Bodies, &mut Graph, &mut Joints),
        (step, scope): (&Step, &ParallelScope<'_>),
    ) -> Alarms {
        let alarms = Alarms::default();
        let shared = Shared::new(step, islands, (bodies, graph, joints), &alarms);
        self.desks.reserve(scope);
        // A task that would keep one thread busy after the others ran dry is shared among them.
        let share =
            tasks.iter().map(|task| task.span.size()).sum::<usize>() / (2 * scope.workers());
        let is_shared = |task: &Task| task.can_be_shared() && task.span.size() > share;
        for task in tasks.iter().filter(|task| is_shared(task)) {
            self.desks.get(0).solve(task, shared, scope);
        }
        scope.run(tasks.len(), |worker, task| {
            if !is_shared(&tasks[task]) {
                self.desks.get(worker).solve(&tasks[task], shared, &ParallelScope::serial());
            }
        });
        // Islands have read where the kinematic bodies were, so these move last.
        if !islands.kinematic.bodies.is_empty() {
            let task = Task {
                span: islands.kinematic.clone(),
                method: Method::Soft { substeps: 1 },
                is_cold: false,
            };
            self.desks.get(0).solve(&task, shared, scope);
        }
        alarms
    }
}

impl Desk {
    fn solve(&mut self, task: &Task, shared: Shared<'_>, scope: &ParallelScope<'_>) {
        let (sheet, step) = (&mut self.sheet, shared.step);
        sheet.load(&task.span, shared, scope);
        let stride = match task.method {
            Method::Soft { substeps } => {
                self.soft.solve(sheet, (substeps.into(), task.is_cold), shared, scope);
                step.dt / f32::from(substeps)
            }
            Method::Classic(settings) => {
                self.classic.solve(sheet, &settings, shared);
                // The textbook's error in free flight is a part of the lesson.
                0.0
            }
            Method::Exact { work } => {
                self.exact.solve(sheet, work, &mut self.soft, shared);
                step.dt
            }
            Method::Hold => return,
        };
        finish::store(sheet, stride, shared, scope);
    }
}
