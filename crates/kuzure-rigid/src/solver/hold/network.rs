//! The force network of an island: its held bodies, their constraints, and what is out of balance.

use std::collections::BinaryHeap;
use std::ops::Range;

use kuzure_core::math::{Real, Vec3};

use super::constraint::{Constraint, FIXED, RowForces};
use crate::dynamics::body::SpatialVec;
use crate::solver::set::SolverContext;
use crate::tuning::{
    DRAGGING_FRACTION, HOLD_LOAD_TOLERANCE, HOLD_WEIGHT_TOLERANCE, LEANING_FRACTION,
    RAMMED_WEIGHTS, STRUCK_FRACTION,
};

/// Why a body is in the network.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Origin {
    /// It is not: it moves too fast, or waits after a failed attempt.
    #[default]
    Absent,
    /// It has moved until now. If it cannot be held, its contacts keep the solver's forces.
    Candidate,
    /// It was held in the last step, or has just been added and has no forces to keep.
    Held,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    pub body: u32,
    pub origin: Origin,
    pub is_held: bool,
    /// Whether it may stay held through this step while the search for its forces goes on.
    pub may_wait: bool,
    /// Whether it does wait.
    pub is_undecided: bool,
    /// The net force and torque on it, about its centre of mass.
    pub residual: SpatialVec,
    /// In newtons: its weight, and the summed magnitudes of its constraints' forces.
    pub weight: f32,
    pub load: f32,
    /// Its height against gravity, half of its thickness, and its radius, in metres.
    pub height: f32,
    pub lever: f32,
    pub radius: f32,
    /// The [`Node::imbalance`] up to which it counts as balanced.
    pub allowance: f32,
    /// 1 for each component of a force and a torque that can move it, else 0.
    pub freedom: SpatialVec,
    /// Its part of [`Network::adjacent`].
    pub constraints: Range<u32>,
    pub is_queued: bool,
    /// Whether it was released for want of a held support, which costs no search to find.
    pub was_unsupported: bool,
    /// A free body that it rested on.
    pub lost_support: Option<u32>,
    /// The round in which it was last routed, and how often in that round.
    pub visits: (u32, u32),
}

#[derive(Debug, Default)]
pub(super) struct Network {
    /// One for each of the island's bodies, in order.
    pub nodes: Vec<Node>,
    /// Those with a body that is in the network.
    pub constraints: Vec<Constraint>,
    /// Each node's constraints, as `2 * constraint + side`.
    pub adjacent: Vec<u32>,
    /// The nodes to route, highest first.
    pub queue: BinaryHeap<u64>,
    /// The nodes that have been released in this step, in order.
    pub released: Vec<u32>,
    /// How many bodies move too fast to be held.
    pub moving: usize,
    to_release: Vec<u32>,
}

impl Node {
    /// The part of a force and a torque that can move it.
    #[inline]
    pub fn free_part(&self, wrench: SpatialVec) -> SpatialVec {
        let SpatialVec { linear, angular, .. } = self.freedom;
        SpatialVec::new(wrench.linear.component_mul(linear), wrench.angular.component_mul(angular))
    }

    /// Its residual, as a multiple of the tolerance.
    #[inline]
    pub fn imbalance(&self) -> f32 {
        let tolerance = HOLD_WEIGHT_TOLERANCE * self.weight + HOLD_LOAD_TOLERANCE * self.load.abs();
        // Dividing first keeps the squares within range.
        let SpatialVec { linear, angular, .. } = self.free_part(self.residual) * (1.0 / tolerance);
        let torque: Vec3 = angular * (1.0 / self.lever);
        (linear.dot(linear) + torque.dot(torque)).sqrt().simd_min(f32::MAX)
    }

    /// Whether its residual force is more than a shift of the loads that it carries could explain.
    pub fn is_struck(&self) -> bool {
        let force = self.free_part(self.residual).linear * (1.0 / (self.weight + self.load.abs()));
        force.length() > STRUCK_FRACTION
    }

    /// Whether it was struck by something fast or much heavier, which it could not have stopped.
    pub fn is_rammed(&self) -> bool {
        self.free_part(self.residual).linear.length() > RAMMED_WEIGHTS * self.weight
    }

    /// Whether it is held, and its forces do not yet account for that.
    #[inline]
    pub fn is_unbalanced(&self) -> bool {
        // Imbalance is relative to the load, so an allowance could cover a blow of any size.
        self.is_held
            && (self.imbalance() > self.allowance
                || self.allowance > 1.0 && self.is_rammed() && self.is_struck())
    }
}

impl Network {
    /// The constraints of a node, each with the side that the node is on.
    pub fn constraints_of(&self, node: u32) -> impl Iterator<Item = (usize, usize)> {
        let range = self.nodes[node as usize].constraints.clone();
        self.adjacent[range.start as usize..range.end as usize]
            .iter()
            .map(|&end| (end as usize / 2, end as usize % 2))
    }

    /// Whether a node is held, static or kinematic.
    #[inline]
    pub fn is_at_rest(&self, node: u32) -> bool {
        node == FIXED || self.nodes[node as usize].is_held
    }

    /// Whether the search may choose a constraint's forces. Otherwise they are a load from a free body.
    #[inline]
    pub fn is_internal(&self, constraint: &Constraint) -> bool {
        constraint.nodes.into_iter().all(|node| self.is_at_rest(node))
    }

    /// The held body that a contact with a free body carries, if it carries one.
    pub fn held_on_free(&self, constraint: &Constraint) -> Option<u32> {
        let side = usize::from(constraint.carried?);
        let [upper, lower] = [constraint.nodes[side], constraint.nodes[1 - side]];
        (upper != FIXED && self.is_at_rest(upper) && !self.is_at_rest(lower)).then_some(upper)
    }

    /// Whether a node is a candidate, and a constraint's forces are a large part of those on it. It is then
    /// not worth a search.
    fn leans_on(&self, node: u32, constraint: &Constraint) -> bool {
        let Node { origin, weight, load, .. } = self.nodes[node as usize];
        origin == Origin::Candidate
            && constraint.magnitude(&constraint.forces) > LEANING_FRACTION * (weight + load)
    }

    /// Whether a node is a candidate, and most of the forces on it come through one constraint. It then
    /// moves with the body beyond, and to stop it would brake that body.
    fn is_dragged(&self, node: u32, constraint: usize) -> bool {
        let constraint = &self.constraints[constraint];
        self.nodes.get(node as usize).is_some_and(|it| {
            it.is_held
                && it.origin == Origin::Candidate
                && constraint.magnitude(&constraint.forces)
                    > DRAGGING_FRACTION * (it.weight + it.load)
        })
    }

    /// Notes that the other body of a node's constraint is free, and returns the node.
    fn lose_support(&mut self, node: u32, constraint: usize) -> &mut Node {
        let [a, b] = self.constraints[constraint].nodes;
        let upper = &mut self.nodes[node as usize];
        upper.lost_support = Some(if a == node { b } else { a });
        upper
    }

    /// Has a node routed, if it is out of balance.
    #[inline]
    pub fn enqueue(&mut self, index: u32) {
        let Some(node) = self.nodes.get_mut(index as usize) else { return };
        if !node.is_queued && node.is_unbalanced() {
            node.is_queued = true;
            // The bits of a float, flipped so that they sort as it does.
            let bits = node.height.to_bits();
            let order = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
            self.queue.push(u64::from(order) << 32 | u64::from(index));
        }
    }

    /// Changes a constraint's forces, and the residuals of its bodies with them.
    #[inline]
    pub fn set_forces(&mut self, index: usize, forces: RowForces) {
        let constraint = &mut self.constraints[index];
        let old = std::mem::replace(&mut constraint.forces, forces);
        let change = std::array::from_fn(|row| forces[row] - old[row]);
        let load = constraint.magnitude(&forces) - constraint.magnitude(&old);
        for (node, wrench) in constraint.nodes.into_iter().zip(constraint.wrenches(&change)) {
            if let Some(node) = self.nodes.get_mut(node as usize) {
                (node.residual, node.load) = (node.residual + wrench, node.load + load);
            }
        }
    }

    /// Releases each candidate that a free body carries, and queues all nodes that are out of
    /// balance.
    pub fn release_leaning(&mut self, context: SolverContext<'_>) {
        for index in 0..self.constraints.len() {
            let constraint = &self.constraints[index];
            if let Some(upper) =
                self.held_on_free(constraint).filter(|&it| self.leans_on(it, constraint))
            {
                self.lose_support(upper, index).was_unsupported = true;
                self.release(upper, context);
            }
        }
        (0..self.nodes.len() as u32).for_each(|node| self.enqueue(node));
    }

    /// Frees a body, and every body that is jointed to it. A held body that rested on it must
    /// balance without it.
    pub fn release(&mut self, node: u32, context: SolverContext<'_>) {
        self.to_release.push(node);

        while let Some(node) = self.to_release.pop() {
            if !std::mem::take(&mut self.nodes[node as usize].is_held) {
                continue;
            }
            self.released.push(node);
            let Node { origin, constraints, .. } = self.nodes[node as usize].clone();
            for position in constraints {
                let end = self.adjacent[position as usize] as usize;
                let (index, other) = (end / 2, self.constraints[end / 2].nodes[1 - end % 2]);
                if self.constraints[index].is_joint() {
                    self.to_release.extend((other != FIXED).then_some(other));
                    continue;
                }
                if origin == Origin::Candidate {
                    let contact = &self.constraints[index];
                    let solved =
                        contact.rows_of(&context.manifolds.get(contact.index as usize).forces);
                    self.set_forces(index, solved);
                    if self.is_dragged(other, index) {
                        self.lose_support(other, index).was_unsupported = true;
                        self.to_release.push(other);
                    }
                }
                if let Some(upper) = self.held_on_free(&self.constraints[index]) {
                    if self.leans_on(upper, &self.constraints[index]) {
                        self.lose_support(upper, index).was_unsupported = true;
                        self.to_release.push(upper);
                    } else if self.constraints[index].forces != [0.0; 7] {
                        self.lose_support(upper, index);
                        self.set_forces(index, [0.0; 7]);
                    }
                }
                self.enqueue(other);
            }
        }
    }
}
