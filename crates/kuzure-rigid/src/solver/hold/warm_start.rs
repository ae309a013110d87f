//! The forces from which the solver of the free bodies starts.
//!
//! A body that has just been released may have forces that carried a load or an impact which has
//! gone. No spring is compressed to match them, so as a warm start they would throw it.

use kuzure_core::math::Real;

use super::build::Transient;
use super::constraint::RowForces;
use super::network::{Network, Origin};
use crate::solver::set::SolverContext;

#[derive(Debug, Default)]
pub(super) struct WarmStarts {
    /// For each constraint of the network.
    forces: Vec<RowForces>,
    released: Vec<u32>,
}

impl WarmStarts {
    /// Keeps the network's forces, or after an impact those from before it.
    pub fn record(&mut self, network: &Network, transient: Transient, context: SolverContext<'_>) {
        self.forces.clear();
        self.forces.extend(network.constraints.iter().map(|it| match transient {
            Transient::Impact if !it.is_joint() => {
                it.rows_of(&context.manifolds.get(it.index as usize).forces)
            }
            _ => it.forces,
        }));
    }

    /// Stores the forces of every contact with a free body.
    pub fn apply(&mut self, network: &Network, context: SolverContext<'_>) {
        self.relieve(network, context);
        for (constraint, forces) in network.constraints.iter().zip(&self.forces) {
            if !constraint.is_joint() && !network.is_internal(constraint) {
                context.set_forces(constraint.index, constraint.as_contact_forces(forces));
            }
        }
    }

    /// The forces of one constraint.
    pub fn get(&self, constraint: usize) -> &RowForces {
        &self.forces[constraint]
    }

    /// From the top down, scales each released body's supports until they no longer lift it.
    pub fn relieve(&mut self, network: &Network, context: SolverContext<'_>) {
        for (constraint, forces) in network.constraints.iter().zip(&mut self.forces) {
            if constraint.forces == [0.0; 7] && network.held_on_free(constraint).is_some() {
                *forces = constraint.forces;
            }
        }
        self.released.clone_from(&network.released);
        self.released.retain(|&node| network.nodes[node as usize].origin == Origin::Held);
        let height = |node: &u32| network.nodes[*node as usize].height;
        self.released.sort_unstable_by(|a, b| height(b).total_cmp(&height(a)).then(a.cmp(b)));
        for &node in &self.released {
            let state = context.states.get(network.nodes[node as usize].body as usize);
            let [mut load, mut support] = [state.weight(context.step.gravity), Default::default()];
            let is_support = |&(at, side): &(usize, usize)| {
                network.constraints[at].is_support_of(side) && !network.constraints[at].is_joint()
            };
            for end @ (at, side) in network.constraints_of(node) {
                let sum = if is_support(&end) { &mut support } else { &mut load };
                *sum += network.constraints[at].wrenches(&self.forces[at])[side].linear;
            }
            let needed = -load.dot(support) * support.dot(support).inverse_or_zero();
            let fraction = needed.simd_max(0.0).simd_min(1.0);
            for (at, _) in network.constraints_of(node).filter(is_support) {
                self.forces[at] = self.forces[at].map(|force| force * fraction);
            }
        }
    }
}
