//! Choosing each island's solver, and packing islands into tasks.

mod auto;
mod census;
mod joint_substeps;
mod sag;

use fixedbitset::FixedBitSet;
use kuzure_core::executor::ParallelScope;
use kuzure_core::lanes::MAX_WIDTH;

use super::exact::EquilibriumCheck;
use super::view::IslandView;
use crate::dynamics::Tables;
use crate::dynamics::body::Bodies;
use crate::dynamics::contact::{ContactGraph, Forces};
use crate::dynamics::island::{IslandContact, IslandRange, Islands, KINEMATIC, STATIC};
use crate::dynamics::joint::Joints;
use crate::settings::IslandSolver;
use crate::settings::{Classic, Solver};
use crate::step::StepContext;
use crate::tuning::{MAX_JOINT_FACTOR, TASK_SIZE};
use auto::AutoPlanner;
pub(crate) use auto::AutoState;

/// How bodies are solved in one step.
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
}

/// What happens to an island in one step.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Action {
    /// Its forces from the last step still hold it, so it does not move.
    Rest,
    /// All its bodies are solved.
    Solve(Method),
    /// Statics holds the bodies that it can, and the others are solved.
    Hold(Method),
}

/// Islands that are solved together. Islands do not affect each other, so no result depends on
/// how they are packed.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub range: IslandRange,
    pub method: Method,
    /// Whether some body is new, so that its contacts have no warm start.
    pub is_cold: bool,
    /// Whether it is one island, of which `method` solves only the bodies that cannot be held.
    pub is_holding: bool,
    /// About how many trees of joints it has.
    pub trees: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Planner {
    pub tasks: Vec<Task>,
    /// One an island.
    actions: Vec<Action>,
    auto: AutoPlanner,
    viewer: IslandViewer,
    equilibrium: EquilibriumCheck,
    /// For `check_tasks`: the bodies, contacts and joints so far.
    seen: [FixedBitSet; 3],
}

/// Makes an [`IslandView`] of a range.
#[derive(Clone, Debug, Default)]
struct IslandViewer {
    bodies: Vec<u32>,
    /// For each body of the island, its index in `bodies`.
    indices: Vec<u32>,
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
            Self::Exact { .. } => IslandSolver::Exact,
        }
    }
}

impl Task {
    /// Whether several threads can work on it at once, and would gain by it.
    pub fn can_be_shared(&self) -> bool {
        matches!(self.method, Method::Soft { .. }) && self.range.work() > TASK_SIZE
    }

    /// Whether it has a tree of joints for every lane, and no room for another round of them. A
    /// tree's joints are solved one after another, so lanes are filled from different trees.
    fn fills_lanes(&self) -> bool {
        self.trees > 0
            && self.trees.is_multiple_of(MAX_WIDTH)
            && self.range.work() * (self.trees + MAX_WIDTH) > TASK_SIZE * self.trees
    }
}

impl IslandViewer {
    /// The whole island.
    fn view<'a>(&'a mut self, range: &IslandRange, context: PlanContext<'a>) -> IslandView<'a> {
        self.view_where(range, context, |_| true)
    }

    /// The island with its held bodies taken for static ones.
    fn view_free<'a>(
        &'a mut self,
        range: &IslandRange,
        context: PlanContext<'a>,
    ) -> IslandView<'a> {
        self.view_where(range, context, |body| !context.bodies.holds[body as usize].state.is_held())
    }

    fn view_where<'a>(
        &'a mut self,
        range: &IslandRange,
        context: PlanContext<'a>,
        is_kept: impl Fn(u32) -> bool,
    ) -> IslandView<'a> {
        let PlanContext { islands, bodies, graph, step, .. } = context;
        self.bodies.clear();
        self.indices.clear();
        for &body in &islands.bodies[range.bodies.clone()] {
            self.indices.push(if is_kept(body) { self.bodies.len() as u32 } else { STATIC });
            self.bodies.extend(is_kept(body).then_some(body));
        }
        let index = |slot: u32| {
            if slot < KINEMATIC { self.indices[slot as usize - range.bodies.start] } else { slot }
        };
        let all = islands.contacts[range.contacts.clone()].iter();
        self.contacts.clear();
        self.contacts.extend(
            all.filter(|entry| entry.slots.into_iter().any(|slot| index(slot) < KINEMATIC)),
        );
        IslandContact::sort(&mut self.contacts, &graph.edges);
        self.contacts.iter_mut().for_each(|entry| entry.slots = entry.slots.map(index));
        IslandView {
            bodies: &self.bodies,
            contacts: &self.contacts,
            all_states: &bodies.states,
            all_infos: &bodies.infos,
            graph,
            step,
        }
    }
}

impl Planner {
    /// The bodies that are debris. It is empty between steps.
    pub fn debris(&mut self) -> &mut fixedbitset::FixedBitSet {
        &mut self.auto.debris
    }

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
        scope: &ParallelScope<'_>,
    ) {
        self.choose(PlanContext { islands, bodies, graph, joints, step }, scope);
        self.auto.update_holds(islands, bodies, step.count);
        self.tasks.clear();
        for (range, &action) in islands.list.iter().zip(&self.actions) {
            let members = &islands.bodies[range.bodies.clone()];
            let (Action::Solve(method) | Action::Hold(method)) = action else {
                members.iter().for_each(|&body| bodies.states[body as usize].stand_still());
                if step.solver == Solver::Exact {
                    members.iter().for_each(|&body| {
                        bodies.solvers[body as usize] = Some(IslandSolver::Exact)
                    });
                }
                continue;
            };
            let had = |solver| members.iter().any(|&body| bodies.solvers[body as usize] == solver);
            let (is_cold, is_holding) = (had(None), matches!(action, Action::Hold(_)));
            if matches!(method, Method::Soft { .. }) && had(Some(IslandSolver::Exact)) {
                drop_exact_forces(&islands.contacts[range.contacts.clone()], bodies, graph);
            }
            members.iter().for_each(|&body| bodies.solvers[body as usize] = Some(method.solver()));
            let trees = match range.joints.len() {
                0 => 0,
                joints => members.len().saturating_sub(joints).max(1),
            };
            pack(
                &mut self.tasks,
                Task { range: range.clone(), method, is_cold, is_holding, trees },
            );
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

    fn choose(&mut self, context: PlanContext<'_>, scope: &ParallelScope<'_>) {
        let soft = Method::Soft { substeps: context.step.base_substeps() };
        let usual = if let Solver::Classic(classic) = context.step.solver {
            Method::Classic(classic)
        } else {
            soft
        };
        self.actions.clear();
        self.actions.resize(context.islands.list.len(), Action::Solve(usual));
        match context.step.solver {
            Solver::Auto(settings) if settings.budget > 0 => {
                self.auto.choose(&mut self.actions, settings.budget.into(), context, scope)
            }
            Solver::Exact => {
                for (range, action) in context.islands.list.iter().zip(&mut self.actions) {
                    *action = if !range.joints.is_empty() {
                        Action::Solve(Method::Soft {
                            substeps: context.step.base_substeps() * MAX_JOINT_FACTOR,
                        })
                    } else if self.equilibrium.holds(&self.viewer.view(range, context)) {
                        Action::Rest
                    } else {
                        Action::Solve(Method::Exact { work: u64::MAX })
                    };
                }
            }
            _ => {}
        }
    }
}

/// The forces of `exact` may include an impact, or a load that has gone. No spring is compressed to
/// match them, so as a warm start for `soft` they would throw bodies.
fn drop_exact_forces(contacts: &[IslandContact], bodies: &Bodies, graph: &mut ContactGraph) {
    for contact in contacts.iter().map(|entry| entry.contact as usize) {
        let had_exact = |body: u32| {
            bodies.solvers[body as usize] == Some(IslandSolver::Exact)
                && !bodies.holds[body as usize].state.is_held()
        };
        if graph.edges[contact].dynamic_bodies().any(had_exact) {
            graph.manifolds[contact].forces = Forces::default();
        }
    }
}

fn pack(tasks: &mut Vec<Task>, task: Task) {
    let fits = |last: &&mut Task| {
        (last.method, last.is_cold, last.range.bodies.end)
            == (task.method, task.is_cold, task.range.bodies.start)
            && !(matches!(task.method, Method::Exact { .. }) || task.is_holding || last.is_holding)
            && last.range.work() + task.range.work() <= TASK_SIZE
            && !last.fills_lanes()
    };
    match tasks.last_mut().filter(fits) {
        Some(Task { range: island_range, trees, .. }) => {
            *trees += task.trees;
            (island_range.bodies.end, island_range.contacts.end) =
                (task.range.bodies.end, task.range.contacts.end);
            island_range.joints.end = task.range.joints.end;
        }
        None => tasks.push(task),
    }
}
