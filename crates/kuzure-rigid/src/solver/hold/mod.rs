//! Holding: bodies that statics can keep at rest are not simulated.
//!
//! A stack at rest needs no dynamics, only some set of forces that balances every body within the
//! friction cones. Bodies that have such forces are *held*: fixed, to the solver of the island's *free*
//! bodies. What the free bodies do to them is a load. If the held bodies cannot bear it, those that
//! fail are released and the step is solved again, so that an impact moves what it should at once.

mod build;
mod constraint;
mod network;
mod patch;
mod route;
mod search;
mod warm_start;

use kuzure_core::executor::ParallelScope;

use super::set::{SolverContext, SolverSet};
use crate::dynamics::body::{Hold, HoldState};
use crate::dynamics::contact::Forces;
use crate::dynamics::island::IslandRange;
use crate::dynamics::joint::Reaction;
use crate::tuning::{
    COLLAPSE_BODIES, MAX_HOLD_SOLVES, MAX_RAMMED_SOLVES, RAMMED_REACH, REPAIR_WORK,
    REPAIR_WORK_PER_BODY,
};
use build::{NetworkBuilder, Transient};
use constraint::Constraint;
use network::{Network, Origin};
use search::Search;
use warm_start::WarmStarts;

#[derive(Debug, Default)]
pub(super) struct HoldSolver {
    builder: NetworkBuilder,
    network: Network,
    search: Search,
    warm_starts: WarmStarts,
    /// What a solve overwrites: each contact's forces and extra impulses, and each joint's reaction.
    saved_contacts: Vec<(u32, Forces, Forces)>,
    saved_joints: Vec<(u32, Reaction)>,
    /// For each node, whether the last solve had it fixed.
    was_fixed: Vec<bool>,
    /// The mean forces of the last solve on each constraint between a held and a free body.
    boundary: Vec<(usize, Forces)>,
}

impl HoldSolver {
    /// Holds what can be held of an island. `solve_free` solves the set of the other bodies, and
    /// leaves its mean boundary forces. The caller stores the set that remains.
    pub fn solve(
        &mut self,
        island: &IslandRange,
        set: &mut SolverSet,
        context: SolverContext<'_>,
        scope: &ParallelScope<'_>,
        mut solve_free: impl FnMut(&mut SolverSet),
    ) {
        let transient = self.builder.build(&mut self.network, island, context);
        // In a collapse, whatever a patch found would be out of date in the next step.
        let is_collapsing = self.network.moving > COLLAPSE_BODIES;
        self.search.work_left = if is_collapsing {
            0
        } else {
            REPAIR_WORK + REPAIR_WORK_PER_BODY * island.bodies.len() as u64
        };
        self.search.repairs_candidates = self.network.moving == 0;
        self.balance(transient == Transient::Impact, context);
        self.warm_starts.record(&self.network, transient, context);
        for solves in 1.. {
            self.was_fixed.clear();
            self.was_fixed.extend(self.network.nodes.iter().map(|node| node.is_held));
            set.load_free(island, &self.was_fixed, context, scope);
            if set.bodies.len() == set.first_dynamic {
                break;
            }
            self.save(set, context);
            self.warm_starts.apply(&self.network, context);
            solve_free(set);
            let releases = self.network.released.len();
            self.apply_loads(set, context);
            self.balance(true, context);
            if self.network.released.len() == releases {
                break;
            }
            self.search.rammed.retain(|&node| !self.network.nodes[node as usize].is_held);
            let is_rammed = !self.search.rammed.is_empty() && solves < MAX_RAMMED_SOLVES;
            if !is_rammed && (solves >= MAX_HOLD_SOLVES || is_collapsing) {
                self.warm_starts.relieve(&self.network, context);
                break;
            }
            if is_rammed && solves > 1 {
                self.search.clear_the_way(&mut self.network, RAMMED_REACH.pow(solves - 1), context);
                self.balance(false, context);
            }
            self.restore(context);
        }
        self.store(transient, context);
    }

    /// Runs the search. A body that it leaves undecided keeps its imbalance through this step.
    fn balance(&mut self, is_impact: bool, context: SolverContext<'_>) {
        self.search.run(&mut self.network, is_impact, context);
        for &index in &self.search.unbalanced {
            let node = &mut self.network.nodes[index as usize];
            (node.allowance, node.is_undecided) = (2.0 * node.imbalance(), true);
        }
    }

    fn save(&mut self, set: &SolverSet, context: SolverContext<'_>) {
        self.saved_contacts.clear();
        self.saved_contacts.extend(set.contacts.iter().map(|entry| {
            let extra = context.extra_impulses.map(|all| *all.get(entry.contact as usize));
            (
                entry.contact,
                context.manifolds.get(entry.contact as usize).forces,
                extra.unwrap_or_default(),
            )
        }));
        self.saved_joints.clear();
        self.saved_joints.extend(
            set.joints.iter().map(|it| (it.joint, context.joints.get(it.joint as usize).reaction)),
        );
    }

    fn restore(&self, context: SolverContext<'_>) {
        for &(contact, forces, extra) in &self.saved_contacts {
            context.set_forces(contact, forces);
            context.update_extra_impulses(contact, |sum| *sum = extra);
        }
        self.saved_joints
            .iter()
            .for_each(|&(joint, reaction)| context.set_reaction(joint, reaction));
    }

    /// Gives the held bodies the mean forces of the solve, and releases those that it lifts.
    fn apply_loads(&mut self, set: &SolverSet, context: SolverContext<'_>) {
        let network = &mut self.network;

        // The set's contacts are in an order that depends on threads, so they are sorted first.
        self.boundary.clear();
        self.boundary.extend(set.boundary_forces().filter_map(|(contact, node, mean)| {
            let is_it = |it: &Constraint| it.index == contact && !it.is_joint();
            network
                .constraints_of(node)
                .find(|&(at, _)| is_it(&network.constraints[at]))
                .map(|(at, _)| (at, mean))
        }));
        self.boundary.sort_unstable_by_key(|&(at, _)| at);
        for (at, mean) in &self.boundary {
            network.set_forces(*at, network.constraints[*at].rows_of(mean));
        }
        network.release_leaning(context);
    }

    /// Stores the forces among the held bodies, and each body's new state.
    fn store(&mut self, transient: Transient, context: SolverContext<'_>) {
        let was_fixed = |node: u32| self.was_fixed.get(node as usize).copied().unwrap_or(true);
        for (at, constraint) in self.network.constraints.iter().enumerate() {
            match (constraint.nodes.into_iter().all(was_fixed), constraint.is_joint()) {
                (false, _) => {}
                (true, true) => context.set_reaction(constraint.index, constraint.reaction()),
                (true, false) if self.network.is_internal(constraint) => {
                    context.set_forces(constraint.index, constraint.contact_forces());
                }
                (true, false) => {
                    let forces = constraint.as_contact_forces(self.warm_starts.get(at));
                    context.set_forces(constraint.index, forces);
                }
            }
        }
        let is_decided = self.network.nodes.iter().all(|node| !(node.is_held && node.is_undecided));
        let is_settled = is_decided
            && transient == Transient::None
            && self.network.nodes.iter().all(|node| node.is_held);
        for (node, &was_fixed) in self.network.nodes.iter().zip(&self.was_fixed) {
            if was_fixed {
                context.update_state(node.body as usize, |state| state.stand_still());
            }
            if node.is_held {
                let old = context.hold(node.body);
                let waited = if old.state.is_held() && !is_decided { old.attempts } else { 0 };
                let attempts = waited.saturating_add(node.is_undecided.into());
                let (held, settled) = (HoldState::Held, HoldState::Settled);
                let new = if is_settled {
                    Hold { state: settled, ..Hold::default() }
                } else {
                    Hold { state: held, attempts, ..old }
                };
                context.set_hold(node.body, new);
            }
        }
        for node in self.network.released.iter().map(|&node| &self.network.nodes[node as usize]) {
            let (old, now) = (context.hold(node.body), context.step.count);
            let support = node.lost_support.map(|it| self.network.nodes[it as usize].body);
            let new = match (node.was_unsupported, support) {
                // It is tried again when its support is.
                (true, Some(support)) => context.hold(support),
                // A stack that starts with small gaps is held as it lands.
                (true, None) if node.origin == Origin::Held => {
                    Hold { retry_at: now, ..Hold::default() }
                }
                (true, None) => old,
                _ if old.state.is_held() => Hold::default().deferred(now),
                _ => old.deferred(now),
            };
            context.set_hold(node.body, Hold { state: HoldState::Released, ..new });
        }
    }
}
