//! The search for forces that balance every held body.
//!
//! Gauss-Seidel carries weight one contact a sweep. [Routing](super::route) the bodies from the top
//! down carries it to the ground in one pass. Where supports cannot take a load, as under an overhang,
//! it is shared with the bodies above. If that stalls, a [patch](super::patch) of the bodies around is
//! solved exactly, which either moves the load elsewhere or shows which bodies must be released.

use fixedbitset::FixedBitSet;

use super::constraint::FIXED;
use super::network::{Network, Node, Origin};
use super::patch::Patch;
use super::route::Router;
use crate::solver::set::SolverContext;
use crate::tuning::{
    LARGE_PATCH, MAX_ROUTING_VISITS, ROUTING_WORK, SHARING_PROGRESS, SHARING_ROUNDS, SMALL_PATCH,
};

/// What a pass of routing does about a body whose supports fail.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// It lists the body.
    Plain,
    /// If the body is struck hard, it may not wait.
    Impact,
    /// It shares the load.
    Sharing,
}

#[derive(Debug, Default)]
pub(super) struct Search {
    /// The nodes that are out of balance and cannot be routed.
    pub unbalanced: Vec<u32>,
    /// What may still be spent on patches in this step, in the units of the budget.
    pub work_left: u64,
    /// Whether candidates get patches too. While their island moves, they can as well try again later.
    pub repairs_candidates: bool,
    router: Router,
    patch: Patch,
    moving: Vec<u32>,
    carried: Vec<u32>,
    round: u32,
    /// The bodies that the last search found [rammed](Node::is_rammed).
    pub rammed: Vec<u32>,
    is_reached: FixedBitSet,
}

impl Search {
    /// Balances the network, and releases the bodies that cannot be balanced. If the work runs out,
    /// those that may wait are left in `unbalanced`, and the others are released. After an impact,
    /// a body that it strikes hard may not wait.
    pub fn run(&mut self, network: &mut Network, is_impact: bool, context: SolverContext<'_>) {
        self.unbalanced.clear();
        self.rammed.clear();
        self.route_all(network, if is_impact { Pass::Impact } else { Pass::Plain }, context);
        self.share(network, context);
        let mut is_repeat = false;
        loop {
            let urgent =
                self.unbalanced.iter().find(|&&node| !network.nodes[node as usize].may_wait);
            let releases = network.released.len();
            match urgent.or(self.unbalanced.first()) {
                Some(&seed) if self.is_worth_repair(&network.nodes[seed as usize]) => {
                    self.repair(network, seed, is_repeat && urgent.is_none(), context)
                }
                Some(&seed) if urgent.is_some() => network.release(seed, context),
                _ => return,
            }
            is_repeat = network.released.len() == releases;
            self.route_all(network, Pass::Plain, context);
        }
    }

    /// Releases the bodies within `reach` contacts of those that were rammed and gave way. The blow
    /// would otherwise cross one body in each solve, and stop at the next as at a wall.
    pub fn clear_the_way(&mut self, network: &mut Network, reach: u32, context: SolverContext<'_>) {
        self.is_reached.clear();
        self.is_reached.grow(network.nodes.len());
        self.is_reached.extend(self.rammed.iter().map(|&node| node as usize));
        let mut start = 0;
        for _ in 0..reach {
            let ring = start..self.rammed.len();
            start = ring.end;
            for node in ring {
                for (at, side) in network.constraints_of(self.rammed[node]) {
                    let other = network.constraints[at].nodes[1 - side];
                    if other != FIXED && !self.is_reached.put(other as usize) {
                        self.rammed.push(other);
                    }
                }
            }
        }
        self.rammed.iter().for_each(|&node| network.release(node, context));
    }

    /// Shares loads for as long as that reduces the imbalance, unless some body cannot wait for it.
    fn share(&mut self, network: &mut Network, context: SolverContext<'_>) {
        let mut last = f32::MAX;
        for round in 0.. {
            let nodes = self.unbalanced.iter().map(|&node| &network.nodes[node as usize]);
            let imbalance: f32 = nodes.clone().map(Node::imbalance).sum();
            if imbalance == 0.0
                || self.work_left == 0
                || nodes.into_iter().any(|node| !node.may_wait)
                || round % SHARING_ROUNDS == 1
                    && imbalance > SHARING_PROGRESS * std::mem::replace(&mut last, imbalance)
            {
                return;
            }
            self.unbalanced.drain(..).for_each(|node| network.enqueue(node));
            self.route_all(network, Pass::Sharing, context);
        }
    }

    fn is_worth_repair(&self, node: &Node) -> bool {
        self.work_left > 0 && (node.origin == Origin::Held || self.repairs_candidates)
    }

    /// Routes the queue from the top down, and lists the nodes that stay unbalanced.
    fn route_all(&mut self, network: &mut Network, pass: Pass, context: SolverContext<'_>) {
        self.round = self.round.wrapping_add(1).max(1);
        for &index in &self.unbalanced {
            let node = &network.nodes[index as usize];
            if node.is_unbalanced() && !node.may_wait && !self.is_worth_repair(node) {
                network.release(index, context);
            }
        }
        while let Some(key) = network.queue.pop() {
            let (index, node) = (key as u32, &mut network.nodes[key as u32 as usize]);
            node.is_queued = false;
            if !node.is_unbalanced() {
                continue;
            }
            // Supports can form a cycle.
            node.visits =
                (self.round, if node.visits.0 == self.round { node.visits.1 + 1 } else { 1 });
            let is_routed = node.visits.1 <= MAX_ROUTING_VISITS;
            let has_support = !is_routed || self.router.route(network, index);
            if pass == Pass::Sharing && is_routed {
                self.work_left = self.work_left.saturating_sub(ROUTING_WORK);
                if has_support && network.nodes[index as usize].is_unbalanced() {
                    self.router.share(network, index);
                }
            }
            let node = &mut network.nodes[index as usize];
            if pass == Pass::Impact && node.is_held && node.is_struck() {
                node.may_wait = false;
                self.rammed.extend(node.is_rammed().then_some(index));
            }
            if !node.is_unbalanced() {
                continue;
            }
            node.was_unsupported = !has_support;
            if !has_support
                || !node.may_wait && !self.is_worth_repair(node)
                || is_routed && self.is_determinate(network, index)
            {
                network.release(index, context);
            } else {
                self.unbalanced.push(index);
            }
        }
        self.unbalanced.sort_unstable();
        self.unbalanced.dedup();
        self.unbalanced.retain(|&node| network.nodes[node as usize].is_unbalanced());
    }

    /// Whether a node, and every body that it carries, has just one support and touches nothing else. No
    /// other forces than the routed ones are then possible.
    fn is_determinate(&mut self, network: &Network, root: u32) -> bool {
        self.carried.clear();
        self.carried.push(root);
        let mut next = 0;
        while let Some(&node) = self.carried.get(next).filter(|_| next < network.nodes.len()) {
            let mut others = 0;
            for (at, side) in network.constraints_of(node) {
                let constraint = &network.constraints[at];
                if constraint.rows != 0 && network.is_internal(constraint) {
                    let is_load = constraint.carried == Some(1 - side as u8)
                        && !constraint.is_support_of(side);
                    self.carried.extend(is_load.then_some(constraint.nodes[1 - side]));
                    others += usize::from(!is_load);
                }
            }
            if others != 1 {
                return false;
            }
            next += 1;
        }
        true
    }

    /// Solves a patch around a node, and releases what it shows to move.
    fn repair(
        &mut self,
        network: &mut Network,
        seed: u32,
        is_large: bool,
        context: SolverContext<'_>,
    ) {
        let is_whole =
            self.patch.grow(network, seed, if is_large { LARGE_PATCH } else { SMALL_PATCH });
        let work = self.patch.solve(network, context);
        self.work_left = self.work_left.saturating_sub(work.max(1));
        // Near its edge a patch is too constrained to judge by, and a small one is all edge.
        let judged = match (is_whole, is_large || !network.nodes[seed as usize].may_wait) {
            (true, _) => self.patch.nodes.len(),
            (false, true) => self.patch.nodes.len() / 2,
            (false, false) => 0,
        };
        self.moving.extend(self.patch.moving(judged, network, context.step.dt));
        self.moving.drain(..).for_each(|node| network.release(node, context));
    }
}
