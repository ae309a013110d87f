//! An upper bound on every bond's utilisation, for a fraction of the cost of a solve.
//!
//! The internal forces of any displacement field are compatible. Carrying each voxel's residual to
//! the ground along a spanning tree makes a second set, which is in equilibrium. In the energy
//! norm, the true forces lie on the sphere that has the two sets as its poles (the hypercircle of
//! Prager and Synge, 1947). Its radius bounds the error of every stress, and successive
//! over-relaxation shrinks it.

use kuzure_core::lanes::FixedLanes;
use kuzure_core::with_fixed_lanes;
use kuzure_sparse::{Mat6, SimdMat6, SimdVec6, Vec6};

use super::{Frame, Node};
use crate::spring::{GROUND, Neighbour, force_about_centre};
use crate::tuning;

impl Frame {
    /// Whether every utilisation is proved to be under `limit`. `false` is inconclusive. All bonds
    /// must be intact. The frame is left unsolved.
    pub fn proves_under(&mut self, limit: f64) -> bool {
        self.find_floating();
        if !self.base_displacements.is_empty() {
            return false;
        }
        let tree = self.spanning_tree();
        let Some(edited) = self.update_compliances(&tree) else { return false };
        self.relax(&edited, tuning::LOCAL_SWEEPS);
        let mut swept = 0;
        loop {
            self.solver.work += tuning::BOUND_WORK * tree.len() as u64;
            let (peak, error_bound) = self.bound_utilisation(&tree);
            if peak + error_bound < limit
                || swept >= tuning::MAX_BOUND_SWEEPS
                || error_bound < tuning::TIGHT_BOUND_RATIO * peak
            {
                return peak + error_bound < limit;
            }
            let sweeps = swept.max(tuning::MIN_BOUND_SWEEPS);
            self.relax(&tree, sweeps);
            swept += sweeps;
        }
    }

    /// A breadth-first spanning tree: each supported voxel with its neighbour toward the ground.
    fn spanning_tree(&self) -> Vec<(Node, Neighbour)> {
        // Branchless: every candidate is written, and `len` advances only past new nodes. The last
        // flag of `reached` is the ground's.
        let (index_bound, mut len, mut next) = (self.index_bound(), 0, 0);
        let mut tree = vec![(Node(0), Neighbour::default()); index_bound + 1];
        let mut reached = vec![false; index_bound + 1];
        reached[index_bound] = true;
        for node in self.supported() {
            for &neighbour in self.neighbours_of(node) {
                let is_new = (neighbour.other == GROUND) & !reached[node.index()];
                reached[node.index()] |= is_new;
                tree[len] = (node, neighbour);
                len += usize::from(is_new);
            }
        }
        while next < len {
            let node = tree[next].0;
            for neighbour in self.neighbours_of(node) {
                tree[len] =
                    (Node(neighbour.other), Neighbour { other: node.0, kind: neighbour.kind ^ 1 });
                len += usize::from(!std::mem::replace(
                    &mut reached[index_bound.min(neighbour.other as usize)],
                    true,
                ));
            }
            next += 1;
        }
        tree.truncate(len);
        tree
    }

    /// The highest utilisation under the current displacements, and a bound on its error.
    fn bound_utilisation(&self, tree: &[(Node, Neighbour)]) -> (f64, f64) {
        let (mut tree_forces, mut peak): (Vec<Vec6>, _) =
            (vec![Vec6::ZERO; self.index_bound()], 0.0);
        for &(node, _) in tree {
            let mut own = tree_forces[node.index()] + self.load(node);
            for &neighbour in self.neighbours_of(node) {
                let kind = &self.kinds[neighbour.kind];
                if kind.is_canonical {
                    let (force_on_centre, stress) = self.force_and_stress(node, neighbour);
                    let utilisation = stress.utilisation();
                    own += force_on_centre;
                    peak = if utilisation > peak { utilisation } else { peak };
                    if let Some(other) = tree_forces.get_mut(neighbour.other as usize) {
                        *other -= force_about_centre(
                            force_on_centre,
                            kind.spring.arm.map(|component| -2.0 * component),
                        );
                    }
                }
            }
            tree_forces[node.index()] = own;
        }
        let (mut energy, mut max_bond_energy) = (0.0, 0.0);
        for &(node, neighbour) in tree.iter().rev() {
            let kind = &self.kinds[neighbour.kind];
            let reverse_arm = kind.spring.arm.map(|component| -component);
            let tree_force = force_about_centre(tree_forces[node.index()], reverse_arm);
            let bond_energy = kind.section.energy(kind.to_local(tree_force, self.setup.voxel_size));
            energy += bond_energy;
            if bond_energy > max_bond_energy {
                max_bond_energy = bond_energy;
            }
            if let Some(parent) = tree_forces.get_mut(neighbour.other as usize) {
                *parent += force_about_centre(tree_force, reverse_arm);
            }
        }
        // The sphere's centre adds half of a bond's tree force, and its radius half of the norm of
        // all.
        (
            peak,
            0.5 * self.kinds.unit_energy_utilisation() * (max_bond_energy.sqrt() + energy.sqrt()),
        )
    }

    /// Recomputes outdated compliances, and returns their voxels, or `None` if one is singular.
    fn update_compliances(&mut self, tree: &[(Node, Neighbour)]) -> Option<Vec<(Node, Neighbour)>> {
        self.compliances.resize(self.index_bound(), None);
        let stale = tree.iter().filter(|(node, _)| self.compliances[node.index()].is_none());
        let edited: Vec<_> = stale.copied().collect();
        for &(node, _) in &edited {
            self.compliances[node.index()] = Some(self.compliance(node)?);
        }
        Some(edited)
    }

    fn relax(&mut self, voxels: &[(Node, Neighbour)], sweeps: u32) {
        self.solver.mark_loads_dirty();
        self.solver.work += tuning::SWEEP_WORK * u64::from(sweeps) * voxels.len() as u64;
        for remaining in (0..sweeps).rev() {
            let is_smoothing = remaining < tuning::SMOOTHING_SWEEPS;
            let relaxation = if is_smoothing { 1.0 } else { tuning::SOR_FACTOR };
            with_fixed_lanes!(self.simd_level, lanes => self.sweep(lanes, voxels, relaxation));
        }
    }

    /// From a voxel's load to its displacement, with its neighbours fixed.
    fn compliance(&self, node: Node) -> Option<Mat6> {
        let mut stiffness = Mat6::ZERO;
        for neighbour in self.neighbours_of(node) {
            stiffness.add_scaled(&self.kinds[neighbour.kind].diagonal_block, 1.0);
        }
        stiffness.inverse()
    }

    #[inline(always)]
    fn sweep<L: FixedLanes>(&mut self, lanes: L, voxels: &[(Node, Neighbour)], relaxation: f64) {
        for &(node, _) in voxels {
            let Some(compliance) = &self.compliances[node.index()] else { continue };
            let mut load = SimdVec6::load(lanes, &self.load(node));
            for neighbour in self.neighbours_of(node) {
                if let Some(other) = self.displacements.get(neighbour.other as usize) {
                    let coupling = SimdMat6::load(lanes, &self.kinds[neighbour.kind].coupling);
                    load = load + coupling.mul_vec(other);
                }
            }
            let old = SimdVec6::load(lanes, &self.displacements[node.index()]);
            let correction = SimdMat6::load(lanes, compliance).mul_vec(&load.to_vec6()) - old;
            self.displacements[node.index()] =
                (old + correction.scaled(lanes, relaxation)).to_vec6();
        }
    }
}
