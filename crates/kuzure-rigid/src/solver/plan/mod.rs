//! Choosing each island's solver, and packing islands into tasks.

mod auto;
mod joint_substeps;
mod sag;

use fixedbitset::FixedBitSet;

use super::exact::EquilibriumCheck;
use super::view::IslandView;
use crate::dynamics::Tables;
use crate::dynamics::body::{Bodies, SpatialVec};
use crate::dynamics::contact::{ContactGraph, Forces};
use crate::dynamics::island::{IslandContact, IslandRange, Islands};
use crate::dynamics::joint::Joints;
use crate::settings::IslandSolver;
use crate::settings::{Classic, Solver};
use crate::step::StepContext;
use crate::tuning::{MAX_JOINT_FACTOR, TASK_SIZE};
use auto::AutoPlanner;
pub(crate) use auto::AutoState;

/// What is done with an island in one step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Method {
    Classic(Classic),
    Soft {
        substeps: u16,
    },
    /// `exact`, with at most this much work.
    Exact {
        work: u64,
    },
    /// `exact` has found it in equilibrium, so it does not move.
    Hold,
}

/// Islands that are solved together. Islands do not affect each other, so no result depends on
/// how they are packed.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub range: IslandRange,
    pub method: Method,
    /// Whether some body is new, so that its contacts have no warm start.
    pub is_cold: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Planner {
    pub tasks: Vec<Task>,
    /// One an island.
    methods: Vec<Method>,
    auto: AutoPlanner,
    viewer: IslandViewer,
    equilibrium: EquilibriumCheck,
    /// For `check_tasks`: the bodies, contacts and joints so far.
    seen: [FixedBitSet; 3],
}

/// Makes an [`IslandView`] of a range.
#[derive(Clone, Debug, Default)]
struct IslandViewer {
    contacts: Vec<IslandContact>,
}

/// What planning reads.
#[derive(Clone, Copy)]
struct PlanContext<'a> {
    islands: &'a Islands,
    bodies: &'a Bodies,
    graph: &'a ContactGraph,
    joints: &'a Joints,
    step: &'a StepContext,
}

impl Method {
    fn solver(self) -> IslandSolver {
        match self {
            Self::Classic(_) => IslandSolver::Classic,
            Self::Soft { substeps } => IslandSolver::Soft { substeps },
            Self::Exact { .. } | Self::Hold => IslandSolver::Exact,
        }
    }
}

impl Task {
    /// Whether several threads can work on it at once, and would gain by it.
    pub fn can_be_shared(&self) -> bool {
        matches!(self.method, Method::Soft { .. }) && self.range.work() > TASK_SIZE
    }
}

impl IslandViewer {
    fn view<'a>(
        &'a mut self,
        island_range: &IslandRange,
        context: PlanContext<'a>,
    ) -> IslandView<'a> {
        let PlanContext { islands, bodies, graph, step, .. } = context;
        self.contacts.clear();
        self.contacts.extend_from_slice(&islands.contacts[island_range.contacts.clone()]);
        // They are in order but for the few of each slot, so this moves little.
        let slot = |entry: &IslandContact| entry.slots[0].min(entry.slots[1]);
        for run in self.contacts.chunk_by_mut(|a, b| slot(a) == slot(b)) {
            run.sort_unstable_by_key(|entry| graph.edges[entry.contact as usize].colliders);
        }
        let (members, first) =
            (&islands.bodies[island_range.bodies.clone()], island_range.bodies.start as u32);
        IslandView {
            bodies: members,
            contacts: &self.contacts,
            first,
            all_states: &bodies.states,
            graph,
            step,
        }
    }
}

impl Planner {
    pub fn cache(&self) -> AutoState {
        self.auto.state.clone()
    }

    pub fn set_cache(&mut self, state: AutoState) {
        self.auto.state = state;
    }

    pub fn plan(
        &mut self,
        islands: &Islands,
        Tables { bodies, graph, joints, .. }: Tables<'_>,
        step: &StepContext,
    ) {
        self.choose(PlanContext { islands, bodies, graph, joints, step });
        self.tasks.clear();
        for (index, (island_range, &method)) in islands.list.iter().zip(&self.methods).enumerate() {
            let members = &islands.bodies[island_range.bodies.clone()];
            let had = |solver| members.iter().any(|&body| bodies.solvers[body as usize] == solver);
            let (is_cold, had_exact) = (had(None), had(Some(IslandSolver::Exact)));
            if had_exact && matches!(method, Method::Soft { .. }) && !self.auto.is_steady(index) {
                drop_exact_forces(&islands.contacts[island_range.contacts.clone()], bodies, graph);
            }
            for &body in members {
                bodies.solvers[body as usize] = Some(method.solver());
            }
            if method == Method::Hold {
                members.iter().for_each(|&body| hold(bodies, body));
            } else {
                pack(&mut self.tasks, Task { range: island_range.clone(), method, is_cold });
            }
        }
        if cfg!(debug_assertions) {
            self.check_tasks(islands, bodies, graph, joints);
        }
    }

    /// Asserts what the threads of a solve rely on: no body, contact or joint is in two tasks, and a
    /// task's constraints move only its own bodies.
    fn check_tasks(
        &mut self,
        islands: &Islands,
        bodies: &Bodies,
        graph: &ContactGraph,
        joints: &Joints,
    ) {
        let counts = [bodies.states.len(), graph.edges.len(), joints.states.len()];
        for (seen, count) in self.seen.iter_mut().zip(counts) {
            seen.clear();
            seen.grow(count);
        }
        let [seen_bodies, seen_contacts, seen_joints] = &mut self.seen;
        for island_range in self.tasks.iter().map(|task| &task.range).chain([&islands.kinematic]) {
            let check_ends = |ends: [u32; 2], slots: [u32; 2]| {
                for (body, slot) in ends.into_iter().zip(slots.map(|slot| slot as usize)) {
                    let is_own =
                        island_range.bodies.contains(&slot) && islands.bodies[slot] == body;
                    assert_eq!(
                        is_own,
                        bodies.is_dynamic(body),
                        "a constraint reaches out of its task"
                    );
                }
            };
            for &body in &islands.bodies[island_range.bodies.clone()] {
                assert!(!seen_bodies.put(body as usize), "a body is in two tasks");
            }
            for entry in &islands.contacts[island_range.contacts.clone()] {
                assert!(!seen_contacts.put(entry.contact as usize), "a contact is in two tasks");
                check_ends(graph.edges[entry.contact as usize].bodies, entry.slots);
            }
            for entry in &islands.joints[island_range.joints.clone()] {
                assert!(!seen_joints.put(entry.joint as usize), "a joint is in two tasks");
                check_ends(joints.states[entry.joint as usize].bodies, entry.slots);
            }
        }
    }

    fn choose(&mut self, context: PlanContext<'_>) {
        let soft = Method::Soft { substeps: context.step.base_substeps() };
        let usual = if let Solver::Classic(classic) = context.step.solver {
            Method::Classic(classic)
        } else {
            soft
        };
        self.methods.clear();
        self.methods.resize(context.islands.list.len(), usual);
        match context.step.solver {
            Solver::Auto(settings) => {
                self.auto.choose(&mut self.methods, settings.budget.into(), context)
            }
            Solver::Exact => {
                for (island_range, method) in context.islands.list.iter().zip(&mut self.methods) {
                    *method = if !island_range.joints.is_empty() {
                        Method::Soft { substeps: context.step.base_substeps() * MAX_JOINT_FACTOR }
                    } else if self.equilibrium.holds(&self.viewer.view(island_range, context)) {
                        Method::Hold
                    } else {
                        Method::Exact { work: u64::MAX }
                    };
                }
            }
            Solver::Soft | Solver::Classic(_) => {}
        }
    }
}

/// The forces of `exact` may include an impact, or a load that has gone. No spring is compressed to
/// match them, so as a warm start for `soft` they would throw bodies.
fn drop_exact_forces(contacts: &[IslandContact], bodies: &Bodies, graph: &mut ContactGraph) {
    for contact in contacts.iter().map(|entry| entry.contact as usize) {
        let had_exact = |body: u32| bodies.solvers[body as usize] == Some(IslandSolver::Exact);
        if graph.edges[contact].dynamic_bodies().any(had_exact) {
            graph.manifolds[contact].forces = Forces::default();
        }
    }
}

/// Ends the step of a body that does not move in it.
fn hold(bodies: &mut Bodies, body: u32) {
    let state = &mut bodies.states[body as usize];
    (state.velocity, state.external) = (SpatialVec::default(), state.external.cleared());
    (state.activity.stale, state.activity.fast) = (state.activity.fast, 0.0);
}

fn pack(tasks: &mut Vec<Task>, task: Task) {
    let fits = |last: &&mut Task| {
        (last.method, last.is_cold, last.range.bodies.end)
            == (task.method, task.is_cold, task.range.bodies.start)
            && !matches!(task.method, Method::Exact { .. })
            && last.range.work() + task.range.work() <= TASK_SIZE
    };
    match tasks.last_mut().filter(fits) {
        Some(Task { range: island_range, .. }) => {
            (island_range.bodies.end, island_range.contacts.end) =
                (task.range.bodies.end, task.range.contacts.end);
            island_range.joints.end = task.range.joints.end;
        }
        None => tasks.push(task),
    }
}
