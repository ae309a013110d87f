//! The adjoint problem, whose one solve tells how a function of the bonds' forces responds to a
//! change anywhere in the frame.

use kuzure_sparse::Vec6;

use super::{Bond, Frame};
use crate::spring::force_about_centre;

impl Frame {
    /// The same frame under the adjoint loads of a function `J`, given as its derivative by the
    /// [forces](Frame::force) of some bonds. It shares this frame's solver, and is not yet solved.
    ///
    /// Once it is, its displacement `λ` is the derivative of `J` by the load on each voxel, and a
    /// new spring `K` changes `J` by `−λᵀ K u` to first order.
    #[must_use]
    pub fn adjoint(&self, derivatives: impl IntoIterator<Item = (Bond, Vec6)>) -> Self {
        let mut adjoint = self.clone();
        adjoint.set_gravity([0.0; 3]);
        adjoint.clear_loads();
        adjoint.reset_displacements();
        adjoint.solver.mark_loads_dirty();
        for (bond, derivative) in derivatives {
            let kind = &self.kinds[self.neighbour_across(bond).kind];
            let force =
                kind.spring.stiffness.mul_vec(kind.to_world(derivative, self.setup.voxel_size));
            adjoint.add_load_in_cells(bond.node, -force_about_centre(force, kind.spring.arm));
            if let Some(other) = self.other(bond) {
                let arm = kind.spring.arm.map(|component| -component);
                adjoint.add_load_in_cells(other, force_about_centre(force, arm));
            }
        }
        adjoint
    }

    /// Twice the strain energy, in joules.
    pub fn energy(&self) -> f64 {
        self.bonds().map(|bond| self.section(bond).energy(Vec6(self.force(bond)))).sum()
    }
}
