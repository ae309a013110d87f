//! How the peak utilisation responds to a change of each block.

use kuzure_core::progress::{Cancelled, Progress};
use kuzure_sparse::Vec6;
use kuzure_voxel::Cell;

use super::{Analysis, solve_frame};
use crate::frame::{Bond, GRAVITY, LooseSupport, Node};
use crate::tuning::PEAK_NORM;

/// The derivatives of [`Sensitivities::peak`] at one block. They are all zero for a block that is
/// fixed, attached or floating.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sensitivity {
    /// By the logarithm of its Young's modulus. It is negative where a stiffer block would help.
    pub stiffness: f64,
    /// By the logarithm of its density.
    pub density: f64,
    /// By a force on its centre along x, y and z, per newton. A prop helps most where y is lowest.
    pub force: [f64; 3],
}

/// The gradient of a smooth measure of the peak utilisation, from one adjoint solve.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sensitivities {
    /// The 16-norm of the bonds' utilisations. It lies a little above the highest, and unlike
    /// that has a gradient where several are equal.
    pub peak: f64,
    /// For each voxel, in input order.
    pub voxels: Vec<Sensitivity>,
}

impl Analysis<'_> {
    /// The sensitivities under the worst wind, unless a solve does not converge.
    pub fn sensitivities(
        &self,
        progress: &dyn Progress,
    ) -> Result<Option<Sensitivities>, Cancelled> {
        let (model, frame, highest) = (self.model, &self.worst.standing.frame, self.worst.peak);
        if highest.is_nan() {
            return Ok(None);
        }
        let loaded = || frame.stresses().filter(|(_, stress)| stress.utilisation() > 0.0);
        let powers = loaded().map(|(_, it)| libm::pow(it.utilisation() / highest, PEAK_NORM));
        let peak = highest * libm::pow(powers.sum(), PEAK_NORM.recip());
        let derivative = |bond: Bond| {
            let weight = libm::pow(frame.stress(bond).utilisation() / peak, PEAK_NORM - 1.0);
            frame.section(bond).utilisation_gradient(Vec6(frame.force(bond))) * weight
        };
        let mut adjoint = frame.adjoint(loaded().map(|(bond, _)| (bond, derivative(bond))));
        if !solve_frame(&mut adjoint, progress)? {
            return Ok(None);
        }

        // A bond's six compliances are sums over its two halves, by Young's or the shear modulus.
        let compliances = |node: Node| {
            let id = model.grid.get(frame.cell(node)).expect("a voxel of the model");
            let material = model.material(id);
            let shear = 2.0 + 2.0 * material.poisson_ratio;
            Vec6([1.0, shear, shear, shear, 1.0, 1.0]) * material.youngs_modulus.recip()
        };
        let mut stiffness = vec![0.0; frame.index_bound()];
        for (bond, _) in loaded() {
            let by_spring = (derivative(bond) - adjoint.deformation(bond))
                .mul_elements(Vec6(frame.force(bond)));
            let ends = || [Some(bond.node), frame.other(bond)].into_iter().flatten();
            let total = ends().map(compliances).fold(Vec6::ZERO, |sum, half| sum + half);
            for node in ends() {
                let shares = compliances(node).mul_elements(Vec6(total.0.map(f64::recip)));
                stiffness[node.index()] += by_spring.dot(shares);
            }
        }

        let [x, z] = self.worst.wind;
        let gravity = Vec6::new([x * GRAVITY, -GRAVITY, z * GRAVITY], [0.0; 3]);
        // A loose voxel moves rigidly with the block that it rests on.
        let carried = |node: Node, height: f64, mass: f64| {
            let motion =
                crate::spring::displacement_at(adjoint.displacement(node), [0.0, height, 0.0]);
            Sensitivity {
                stiffness: 0.0,
                density: motion.dot(gravity) * mass,
                force: motion.linear(),
            }
        };
        let loose = &self.worst.standing.loose_voxels;
        let at = |cell @ [x, y, z]: Cell| {
            if let Some(node) = frame.node_at(cell) {
                let stiffness = stiffness[node.index()];
                return Sensitivity { stiffness, ..carried(node, 0.0, frame.mass(node)) };
            }
            let found = loose.binary_search_by_key(&[x, z, y], |it| [0, 2, 1].map(|a| it.cell[a]));
            match found.map(|index| (loose[index].support, loose[index].mass)) {
                Ok((LooseSupport::On(node), mass)) => {
                    carried(node, f64::from(y - frame.cell(node)[1]) * model.voxel_size, mass)
                }
                _ => Sensitivity::default(),
            }
        };
        let voxels = model.voxels().into_iter().map(|(cell, _)| at(cell)).collect();
        Ok(Some(Sensitivities { peak, voxels }))
    }
}
