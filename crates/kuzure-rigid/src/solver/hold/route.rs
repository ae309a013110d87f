//! Routing: giving one body's residual to its supports, by the least change of their forces.

use kuzure_sparse::{Mat6, Vec6};

use super::constraint::RowForces;
use super::network::Network;
use crate::tuning::{
    EVEN_LOAD_RATIO, MAX_ROUTING_ITERATIONS, MIN_ROUTING_SHARE, ROUTING_REGULARISATION,
    SHARING_WEIGHT,
};

#[derive(Debug, Default)]
pub(super) struct Router {
    rows: Vec<SupportRow>,
    /// Each support of the node, with its forces before routing.
    supports: Vec<(usize, RowForces)>,
}

/// A row of a support of the node that is being routed.
#[derive(Clone, Copy, Debug)]
struct SupportRow {
    constraint: usize,
    row: usize,
    jacobian: Vec6,
    weight: f64,
}

impl Router {
    /// Gives a node's residual to its supports, and queues them. If they cannot take all of it,
    /// nothing changes. Returns whether it has any.
    pub fn route(&mut self, network: &mut Network, index: u32) -> bool {
        self.list_support_rows(network, index);
        self.route_rows(network, index, true)
    }

    /// Like [`Router::route`], but what the supports cannot take goes to the node's other contacts.
    /// The bodies that it carries then shift their load to their other supports.
    pub fn share(&mut self, network: &mut Network, index: u32) {
        self.list_support_rows(network, index);
        let node = &network.nodes[index as usize];
        for (at, side) in network.constraints_of(index) {
            let constraint = &network.constraints[at];
            if !constraint.is_joint()
                && !constraint.is_support_of(side)
                && network.is_internal(constraint)
            {
                self.rows.extend(constraint.usable_rows().filter(|&row| row < 4).map(|row| {
                    SupportRow {
                        constraint: at,
                        row,
                        jacobian: node.free_part(constraint.jacobian(row, side)).to_vec6(),
                        weight: SHARING_WEIGHT,
                    }
                }));
            }
        }
        self.route_rows(network, index, false);
    }

    fn route_rows(&mut self, network: &mut Network, index: u32, are_supports: bool) -> bool {
        self.supports.clear();
        let supports =
            self.rows.chunk_by(|a, b| a.constraint == b.constraint).map(|rows| rows[0].constraint);
        self.supports.extend(supports.map(|at| (at, network.constraints[at].forces)));
        self.solve(network, index);
        if are_supports && self.is_uneven(network) {
            self.solve_in_proportion(network, index);
        }
        let has_failed = network.nodes[index as usize].is_unbalanced();
        for &(at, before) in &self.supports {
            let [a, b] = network.constraints[at].nodes;
            if has_failed {
                network.set_forces(at, before);
            } else {
                network.enqueue(if a == index { b } else { a });
            }
        }
        !self.supports.is_empty()
    }

    /// Changes the rows' forces, within their bounds, to cancel as much of a node's residual as they can.
    fn solve(&mut self, network: &mut Network, index: u32) {
        let lever = f64::from(network.nodes[index as usize].lever);
        let regularisation = Vec6::new([1.0; 3], [lever * lever; 3]) * ROUTING_REGULARISATION;
        for _ in 0..MAX_ROUTING_ITERATIONS {
            // The least change is `weight * jacobian · y`, for the y that cancels the residual.
            let mut normal_matrix = Mat6::from_diagonal(regularisation);
            for &SupportRow { jacobian, weight, .. } in &self.rows {
                let weighted = jacobian * weight;
                (0..6).for_each(|column| normal_matrix[column] += weighted * jacobian[column]);
            }
            let node = &network.nodes[index as usize];
            let Some(inverse) = normal_matrix.inverse().filter(|_| !self.rows.is_empty()) else {
                break;
            };
            let y = inverse.mul_vec(-node.free_part(node.residual).to_vec6());
            let count = self.rows.len();
            for rows in self.rows.chunk_by_mut(|a, b| a.constraint == b.constraint) {
                let (at, mut forces) =
                    (rows[0].constraint, network.constraints[rows[0].constraint].forces);
                rows.iter()
                    .for_each(|it| forces[it.row] += (it.weight * it.jacobian.dot(y)) as f32);
                let bounded = network.constraints[at].project(&mut forces);
                network.set_forces(at, forces);
                rows.iter_mut()
                    .filter(|it| bounded >> it.row & 1 == 1)
                    .for_each(|it| it.weight = 0.0);
            }
            // A row that has reached its bound stays there, and the others are solved again.
            self.rows.retain(|row| row.weight > 0.0);
            if self.rows.len() == count || !network.nodes[index as usize].is_unbalanced() {
                break;
            }
        }
    }

    /// Whether most of the supports' loads is new, and they have unequal shares of it.
    fn is_uneven(&self, network: &Network) -> bool {
        let (mut least, mut most, mut change) = (f32::MAX, 0.0_f32, 0.0);
        for (at, before) in &self.supports {
            let constraint = &network.constraints[*at];
            let load = constraint.magnitude(&constraint.forces);
            (least, most) = (least.min(load), most.max(load));
            change += (load - constraint.magnitude(before)).abs();
        }
        least < EVEN_LOAD_RATIO * most && change > most
    }

    /// Solves again, with each support as stiff as its load is large. They then share a moment as they
    /// share the load, and a lightly loaded one is not the first to tip.
    fn solve_in_proportion(&mut self, network: &mut Network, index: u32) {
        let load = |at: usize| {
            let constraint = &network.constraints[at];
            f64::from(constraint.magnitude(&constraint.forces))
        };
        let most = self.supports.iter().map(|&(at, _)| load(at)).fold(0.0, f64::max);
        self.list_support_rows(network, index);
        for row in &mut self.rows {
            row.weight *= (load(row.constraint) / most).max(MIN_ROUTING_SHARE);
        }
        self.supports.iter().for_each(|&(at, before)| network.set_forces(at, before));
        self.solve(network, index);
    }

    /// A body's supports are what it rests on and what is fixed. With neither, it hangs from its joints.
    fn list_support_rows(&mut self, network: &Network, index: u32) {
        let node = &network.nodes[index as usize];
        self.rows.clear();
        for is_hanging in [false, true] {
            for (at, side) in network.constraints_of(index) {
                let constraint = &network.constraints[at];
                let supports =
                    if is_hanging { constraint.is_joint() } else { constraint.is_support_of(side) };
                if supports && network.is_internal(constraint) {
                    self.rows.extend(constraint.usable_rows().map(|row| SupportRow {
                        constraint: at,
                        row,
                        jacobian: node.free_part(constraint.jacobian(row, side)).to_vec6(),
                        weight: constraint.weight(row, node.radius).into(),
                    }));
                }
            }
            if !self.rows.is_empty() {
                return;
            }
        }
    }
}
