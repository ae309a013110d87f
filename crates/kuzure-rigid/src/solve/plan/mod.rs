//! Choosing each island's solver, and packing islands into tasks.

mod auto;
mod stretch;

use super::exact::Balance;
use super::survey::Island;
use super::{IslandSolver, Step};
use crate::body::{Bodies, Twist};
use crate::contact::{Forces, Graph};
use crate::islands::{Islands, Span, Tie};
use crate::joint::Joints;
use crate::settings::{Classic, Solver};
use crate::tuning::{GROUP_SIZE, MAX_JOINT_FACTOR, MIN_SUBSTEPS, SUBSTEP_RATE};
use auto::Chooser;
pub(crate) use auto::Memory;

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
    /// `exact` has found it in balance, so it stays where it is.
    Hold,
}

/// Islands that are solved together. Islands do not affect each other, so no result depends on
/// how they are packed.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub span: Span,
    pub method: Method,
    /// Whether some body is new, so that its contacts have no forces to start from.
    pub is_cold: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Planner {
    pub tasks: Vec<Task>,
    /// One an island.
    methods: Vec<Method>,
    chooser: Chooser,
    lens: Lens,
    balance: Balance,
}

/// Makes an [`Island`] of a span.
#[derive(Clone, Debug, Default)]
struct Lens {
    ties: Vec<Tie>,
}

/// The world, as planning sees it.
#[derive(Clone, Copy)]
struct Scene<'a> {
    islands: &'a Islands,
    bodies: &'a Bodies,
    graph: &'a Graph,
    joints: &'a Joints,
    step: &'a Step,
}

impl Method {
    /// The substeps of `soft` unless it is given more.
    pub fn plain_substeps(dt: f32) -> u16 {
        // A step that is a whole number of substeps but for rounding gets no extra one.
        ((dt * SUBSTEP_RATE - 0.05).ceil() as u32).max(MIN_SUBSTEPS) as u16
    }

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
        matches!(self.method, Method::Soft { .. }) && self.span.size() > GROUP_SIZE
    }
}

impl Lens {
    fn look<'a>(&'a mut self, span: &Span, scene: Scene<'a>) -> Island<'a> {
        let Scene { islands, bodies, graph, step, .. } = scene;
        self.ties.clear();
        self.ties.extend_from_slice(&islands.ties[span.ties.clone()]);
        // They are in order but for the few of each slot, so this moves little.
        let slot = |tie: &Tie| tie.slots[0].min(tie.slots[1]);
        for run in self.ties.chunk_by_mut(|a, b| slot(a) == slot(b)) {
            run.sort_unstable_by_key(|tie| graph.edges[tie.contact as usize].colliders);
        }
        let (members, first) = (&islands.bodies[span.bodies.clone()], span.bodies.start as u32);
        Island { bodies: members, ties: &self.ties, first, all_states: &bodies.states, graph, step }
    }
}

impl Planner {
    pub fn memory(&self) -> Memory {
        self.chooser.memory.clone()
    }

    pub fn recall(&mut self, memory: Memory) {
        self.chooser.memory = memory;
    }

    pub fn plan(
        &mut self,
        islands: &Islands,
        (bodies, graph, joints): (&mut Bodies, &mut Graph, &Joints),
        step: &Step,
    ) {
        self.choose(Scene { islands, bodies, graph, joints, step });
        self.tasks.clear();
        for (index, (span, &method)) in islands.list.iter().zip(&self.methods).enumerate() {
            let members = &islands.bodies[span.bodies.clone()];
            let had = |solver| members.iter().any(|&body| bodies.solvers[body as usize] == solver);
            let (is_cold, had_exact) = (had(None), had(Some(IslandSolver::Exact)));
            if had_exact && matches!(method, Method::Soft { .. }) && !self.chooser.is_steady(index)
            {
                drop_exact_forces(&islands.ties[span.ties.clone()], bodies, graph);
            }
            for &body in members {
                bodies.solvers[body as usize] = Some(method.solver());
            }
            if method == Method::Hold {
                members.iter().for_each(|&body| hold(bodies, body));
            } else {
                pack(&mut self.tasks, Task { span: span.clone(), method, is_cold });
            }
        }
    }

    fn choose(&mut self, scene: Scene<'_>) {
        let soft = Method::Soft { substeps: Method::plain_substeps(scene.step.dt) };
        let usual = if let Solver::Classic(classic) = scene.step.solver {
            Method::Classic(classic)
        } else {
            soft
        };
        self.methods.clear();
        self.methods.resize(scene.islands.list.len(), usual);
        match scene.step.solver {
            Solver::Auto(auto) => self.chooser.choose(&mut self.methods, auto.budget.into(), scene),
            Solver::Exact => {
                for (span, method) in scene.islands.list.iter().zip(&mut self.methods) {
                    *method = if !span.joints.is_empty() {
                        Method::Soft {
                            substeps: Method::plain_substeps(scene.step.dt) * MAX_JOINT_FACTOR,
                        }
                    } else if self.balance.holds(&self.lens.look(span, scene)) {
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

/// The forces of `exact` may hold an impact, or a load that has gone. No spring is compressed to
/// match them, and `soft` could not take them back before they threw something.
fn drop_exact_forces(ties: &[Tie], bodies: &Bodies, graph: &mut Graph) {
    for contact in ties.iter().map(|tie| tie.contact as usize) {
        let had_exact = |body: u32| bodies.solvers[body as usize] == Some(IslandSolver::Exact);
        if graph.edges[contact].dynamic_bodies().any(had_exact) {
            graph.manifolds[contact].forces = Forces::default();
        }
    }
}

/// Ends the step of a body that does not move in it.
fn hold(bodies: &mut Bodies, body: u32) {
    let state = &mut bodies.states[body as usize];
    (state.velocity, state.load) = (Twist::default(), state.load.spent());
    (state.rest.stale, state.rest.fast) = (state.rest.fast, 0.0);
}

fn pack(tasks: &mut Vec<Task>, task: Task) {
    let fits = |last: &&mut Task| {
        (last.method, last.is_cold, last.span.bodies.end)
            == (task.method, task.is_cold, task.span.bodies.start)
            && !matches!(task.method, Method::Exact { .. })
            && last.span.size() + task.span.size() <= GROUP_SIZE
    };
    match tasks.last_mut().filter(fits) {
        Some(Task { span, .. }) => {
            (span.bodies.end, span.ties.end) = (task.span.bodies.end, task.span.ties.end);
            span.joints.end = task.span.joints.end;
        }
        None => tasks.push(task),
    }
}
