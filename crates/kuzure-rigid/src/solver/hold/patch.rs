//! Repair: solving a patch of the network exactly, where routing has failed.
//!
//! A patch is the bodies nearest to one that is out of balance. What they rest on counts as fixed, and
//! takes whatever load results. The forces from all other bodies, and those of joints, stay as they
//! are. The residuals that the solve leaves are those of the bodies that would really accelerate.

use super::constraint::FIXED;
use super::network::Network;
use crate::dynamics::body::{GROUND, SpatialVec};
use crate::dynamics::contact::Manifold;
use crate::dynamics::island::IslandContact;
use crate::solver::exact::ExactSolver;
use crate::solver::set::{SolverContext, SolverSet};
use crate::tuning::{FAR, PATCH_TOLERANCE};

#[derive(Debug, Default)]
pub(super) struct Patch {
    /// In order of their distance from the first, in contacts.
    pub nodes: Vec<u32>,
    /// For each node of the network, its slot in `set`. It is 0 outside the patch.
    slots: Vec<u32>,
    /// The patch as a problem for `exact`. A contact's index is that of its constraint.
    set: SolverSet,
    manifolds: Vec<Manifold>,
    exact: ExactSolver,
}

impl Patch {
    /// Becomes the `size` held bodies nearest to `seed`. Returns whether those are all that it touches.
    pub fn grow(&mut self, network: &Network, seed: u32, size: usize) -> bool {
        self.nodes.drain(..).for_each(|node| self.slots[node as usize] = 0);
        self.slots.resize(self.slots.len().max(network.nodes.len()), 0);
        self.nodes.push(seed);
        self.slots[seed as usize] = 1;
        let mut next = 0;
        while let Some(&node) = self.nodes.get(next) {
            next += 1;
            for (at, side) in network.constraints_of(node) {
                let (constraint, other) =
                    (&network.constraints[at], network.constraints[at].nodes[1 - side]);
                if other != FIXED
                    && constraint.rows != 0
                    && network.is_at_rest(other)
                    && self.slots[other as usize] == 0
                {
                    if self.nodes.len() == size {
                        return false;
                    }
                    self.nodes.push(other);
                    self.slots[other as usize] = self.nodes.len() as u32;
                }
            }
        }
        true
    }

    /// Gives the patch's contacts their exact forces, unless the solve fails. Returns its work.
    pub fn solve(&mut self, network: &mut Network, context: SolverContext<'_>) -> u64 {
        self.list_contacts(network, context);
        let set = &mut self.set;
        set.first_dynamic = 1;
        set.bodies.clear();
        set.bodies.push(GROUND);
        set.bodies.extend(self.nodes.iter().map(|&node| network.nodes[node as usize].body));
        set.inv_mass.clear();
        set.inv_mass.extend(
            set.bodies
                .iter()
                .map(|&body| context.states.get(body as usize).world_inv_mass(context.step.planar)),
        );
        for column in [&mut set.velocity, &mut set.delta, &mut set.acceleration] {
            column.clear();
            column.resize(set.bodies.len(), SpatialVec::default());
        }
        // The load on each body is its residual without the forces that are to be found.
        for (load, &node) in set.acceleration[1..].iter_mut().zip(&self.nodes) {
            *load = network.nodes[node as usize].residual;
        }
        for entry in &set.contacts {
            let constraint = &network.constraints[entry.contact as usize];
            for (slot, wrench) in
                entry.slots.into_iter().zip(constraint.wrenches(&constraint.forces))
            {
                set.acceleration[slot as usize] = set.acceleration[slot as usize] - wrench;
            }
        }
        for (load, inv_mass) in set.acceleration.iter_mut().zip(&set.inv_mass) {
            *load = inv_mass.response(*load, context.step.planar);
        }

        let work = self.exact.solve_at_rest(set, &mut self.manifolds, context);
        for (entry, manifold) in set.contacts.iter().zip(&self.manifolds) {
            let at = entry.contact as usize;
            let mut forces = network.constraints[at].rows_of(&manifold.forces);
            network.constraints[at].project(&mut forces);
            network.set_forces(at, forces);
        }
        for entry in &set.contacts {
            network.constraints[entry.contact as usize]
                .nodes
                .into_iter()
                .for_each(|node| network.enqueue(node));
        }
        work
    }

    /// Those of the first so many nodes that the solve has set in motion. A tall column that barely tips
    /// leaves each of its bodies within the tolerance of holding, so their speeds are judged too.
    pub fn moving<'a>(
        &'a self,
        count: usize,
        network: &'a Network,
        dt: f32,
    ) -> impl Iterator<Item = u32> {
        let load = self.set.acceleration.iter().map(|it| it.linear.length()).fold(0.0, f32::max);
        let is_moving = move |&(&index, velocity): &(&u32, &SpatialVec)| {
            let node = &network.nodes[index as usize];
            node.is_unbalanced()
                || velocity.max_point_motion(node.radius) > PATCH_TOLERANCE * load * dt
        };
        self.nodes[..count]
            .iter()
            .zip(&self.set.velocity[1..])
            .filter(is_moving)
            .map(|(&index, _)| index)
    }

    fn list_contacts(&mut self, network: &Network, context: SolverContext<'_>) {
        self.set.contacts.clear();
        self.manifolds.clear();
        for (at, side) in self.nodes.iter().flat_map(|&node| network.constraints_of(node)) {
            let constraint = &network.constraints[at];
            let slots = constraint
                .nodes
                .map(|node| if node == FIXED { 0 } else { self.slots[node as usize] });
            let is_unknown = match slots[1 - side] {
                0 => constraint.is_support_of(side),
                // It is listed once, from its first side.
                _ => side == 0,
            };
            if is_unknown
                && constraint.rows != 0
                && !constraint.is_joint()
                && network.is_internal(constraint)
            {
                let mut manifold = *context.manifolds.get(constraint.index as usize);
                manifold.plane.gaps = [0, 1, 2, 3]
                    .map(|point| if constraint.rows >> point & 1 == 1 { 0.0 } else { FAR });
                manifold.forces = constraint.contact_forces();
                self.manifolds.push(manifold);
                self.set.contacts.push(IslandContact { contact: at as u32, slots, colour: 0 });
            }
        }
    }
}
