//! What pushes on the voxels.

use super::{Bond, Frame, Node, step};
use crate::solve::block::{self, Six};
use crate::solve::spring::{force_from, motion_at};

impl Frame {
    /// Sets the acceleration on every voxel, in m/s². Wind is a sideways part of it.
    pub fn set_gravity(&mut self, gravity: [f64; 3]) {
        if std::mem::replace(&mut self.gravity, gravity) != gravity {
            self.solver.reload();
        }
    }

    /// The acceleration on every voxel, in m/s².
    pub fn gravity(&self) -> [f64; 3] {
        self.gravity
    }

    /// Adds a force in N at a voxel's centre, and a torque in N·m.
    pub fn add_load(&mut self, node: Node, force: [f64; 3], torque: [f64; 3]) {
        let ([x, y, z], [a, b, c]) = (force, torque.map(|part| part / self.setup.voxel_size));
        self.add_in_cells(node, [x, y, z, a, b, c]);
    }

    /// Takes away every load but the voxels' weights.
    pub fn clear_loads(&mut self) {
        if !self.loads.is_empty() {
            self.loads.clear();
            self.solver.reload();
        }
    }

    /// Treats all voxels as one free body: adds the inertial loads that balance the present ones,
    /// and fixes `pin` by a bond that then carries nothing, which it returns.
    ///
    /// The bond is across the first of the pin's 26 steps that has none, faces first.
    pub fn balance_by_inertia(&mut self, pin: Node) -> Option<Bond> {
        let origin = self.cell(pin);
        let arm =
            |frame: &Self, node| [0, 1, 2].map(|at| f64::from(frame.cell(node)[at] - origin[at]));
        // A cube's moment of inertia is a sixth of its mass, in cells.
        let momentum = |frame: &Self, node, motion: Six| {
            let [mass, spin] = [frame.mass(node), frame.mass(node) / 6.0];
            block::entrywise(
                motion_at(motion, arm(frame, node)),
                &[mass, mass, mass, spin, spin, spin],
            )
        };
        let (mut inertia, mut net) = (block::ZERO, [0.0; 6]);
        for node in self.nodes() {
            let own =
                block::matrix_of(|unit| force_from(momentum(self, node, unit), arm(self, node)));
            block::add_scaled(&mut inertia, &own, 1.0);
            net = block::plus(net, &force_from(self.load(node), arm(self, node)));
        }
        let braking = block::scaled(block::apply(&block::inverse(&inertia)?, &net), -1.0);
        for node in self.nodes().collect::<Vec<_>>() {
            self.add_in_cells(node, momentum(self, node, braking));
        }
        let bonds = (0..27)
            .filter(|&to| to != step::STAY)
            .map(|to| Bond { node: pin, step: step::numbered(to) });
        let slant = |bond: &Bond| bond.step.iter().filter(|&&part| part != 0).count();
        let bond = bonds.filter(|&bond| !self.has(bond)).min_by_key(slant)?;
        self.fix(bond);
        Some(bond)
    }

    fn add_in_cells(&mut self, node: Node, load: Six) {
        if self.loads.len() <= node.index() {
            self.loads.resize(node.index() + 1, [0.0; 6]);
        }
        self.loads[node.index()] = block::plus(self.loads[node.index()], &load);
        self.solver.reload();
    }

    /// Everything that acts on a voxel but its bonds.
    #[inline(always)]
    pub(super) fn load(&self, node: Node) -> Six {
        let ([x, y, z], mass) = (self.gravity, self.mass(node));
        let weight = [x * mass, y * mass, z * mass, 0.0, 0.0, 0.0];
        match self.loads.get(node.index()) {
            Some(load) => block::plus(weight, load),
            None => weight,
        }
    }
}
