//! The warm start that a short step leaves.
//!
//! The impulse that stops a given speed is the same in a substep of any length, so in a short one it
//! is a large force. A long step that started from that force would apply the impulse many times
//! over. So the stored force changes only by the impulse's change divided by the longest substep.

use crate::dynamics::contact::Forces;
use crate::solver::set::{SolverContext, SolverSet};

#[derive(Debug, Default)]
pub(super) struct ShortStep {
    /// The forces of each contact before the step. Empty unless the step is short.
    forces: Vec<Forces>,
}

impl ShortStep {
    pub fn keep_forces(&mut self, set: &SolverSet, context: SolverContext<'_>) {
        self.forces.clear();
        if context.step.substep_fraction() < 1.0 {
            let manifolds =
                set.contacts.iter().map(|it| context.manifolds.get(it.contact as usize));
            self.forces.extend(manifolds.map(|manifold| manifold.forces));
        }
    }

    /// Blends the kept forces with those that the step has stored. Reported impulses stay the same.
    pub fn blend_forces(&self, set: &SolverSet, context: SolverContext<'_>) {
        let fraction = context.step.substep_fraction();
        for (entry, old) in set.contacts.iter().zip(&self.forces) {
            let manifold = context.manifold(entry);
            let [a, b] = entry.slots.map(|slot| set.delta[slot as usize]);
            let has_parted = manifold.normal_force() == 0.0
                && manifold.gaps(&manifold.frame(), a, b).iter().all(|&gap| gap > 0.0);
            if !has_parted {
                let change = manifold.forces.plus(old, -1.0);
                context.set_forces(entry.contact, old.plus(&change, fraction));
                let withheld = (1.0 - fraction) * context.step.dt;
                context
                    .update_extra_impulses(entry.contact, |sum| *sum = sum.plus(&change, withheld));
            }
        }
    }
}
