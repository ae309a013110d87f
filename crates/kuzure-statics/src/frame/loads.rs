//! Gravity and external loads.

use kuzure_sparse::{Mat6, Vec6};

use super::{Bond, Frame, Node, offset};
use crate::spring::{displacement_at, force_about_centre};

impl Frame {
    /// Sets the acceleration on every voxel, in m/s². Its horizontal components model wind.
    pub fn set_gravity(&mut self, gravity: [f64; 3]) {
        if std::mem::replace(&mut self.gravity, gravity) != gravity {
            self.solver.mark_loads_dirty();
        }
    }

    /// The acceleration on every voxel, in m/s².
    pub fn gravity(&self) -> [f64; 3] {
        self.gravity
    }

    /// Adds a force in N at a voxel's centre, and a torque in N·m.
    pub fn add_load(&mut self, node: Node, force: [f64; 3], torque: [f64; 3]) {
        let torque = torque.map(|component| component / self.setup.voxel_size);
        self.add_load_in_cells(node, Vec6::new(force, torque));
    }

    /// Removes every load but the voxels' weights.
    pub fn clear_loads(&mut self) {
        if !self.loads.is_empty() {
            self.loads.clear();
            self.solver.mark_loads_dirty();
        }
    }

    /// Inertia relief: treats all voxels as one free body, adds the inertial loads that balance the
    /// applied ones, and fixes `pin` by a bond that then carries nothing, which it returns.
    ///
    /// The bond takes the first of the pin's 26 offsets that has none, faces first.
    pub fn balance_by_inertia(&mut self, pin: Node) -> Option<Bond> {
        let origin = self.cell(pin);
        let arm = |frame: &Self, node| {
            [0, 1, 2].map(|axis| f64::from(frame.cell(node)[axis] - origin[axis]))
        };
        // A cube's moment of inertia is a sixth of its mass, in cells.
        let inertial_load = |frame: &Self, node, acceleration: Vec6| {
            let [mass, moment] = [frame.mass(node), frame.mass(node) / 6.0];
            displacement_at(acceleration, arm(frame, node))
                .mul_elements(Vec6::new([mass; 3], [moment; 3]))
        };
        let (mut inertia, mut net) = (Mat6::ZERO, Vec6::ZERO);
        for node in self.nodes() {
            let voxel_inertia = Mat6::from_linear_map(|unit| {
                force_about_centre(inertial_load(self, node, unit), arm(self, node))
            });
            inertia.add_scaled(&voxel_inertia, 1.0);
            net += force_about_centre(self.load(node), arm(self, node));
        }
        let deceleration = -inertia.inverse()?.mul_vec(net);
        for node in self.nodes().collect::<Vec<_>>() {
            self.add_load_in_cells(node, inertial_load(self, node, deceleration));
        }
        let bonds = (0..27)
            .filter(|&target| target != offset::ZERO_INDEX)
            .map(|target| Bond { node: pin, step: offset::from_index(target) });
        let axes_crossed =
            |bond: &Bond| bond.step.iter().filter(|&&component| component != 0).count();
        let bond = bonds.filter(|&bond| !self.has(bond)).min_by_key(axes_crossed)?;
        self.fix(bond);
        Some(bond)
    }

    pub(super) fn add_load_in_cells(&mut self, node: Node, load: Vec6) {
        if self.loads.len() <= node.index() {
            self.loads.resize(node.index() + 1, Vec6::ZERO);
        }
        self.loads[node.index()] += load;
        self.solver.mark_loads_dirty();
    }

    /// A voxel's weight plus its external load.
    #[inline(always)]
    pub(super) fn load(&self, node: Node) -> Vec6 {
        let ([x, y, z], mass) = (self.gravity, self.mass(node));
        let weight = Vec6::new([x * mass, y * mass, z * mass], [0.0; 3]);
        match self.loads.get(node.index()) {
            Some(load) => weight + *load,
            None => weight,
        }
    }
}
