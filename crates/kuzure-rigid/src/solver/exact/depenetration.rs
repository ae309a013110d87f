//! Depenetration: deeply overlapping bodies are moved apart, with no change of velocity.
//!
//! Were the solve itself to push them apart, friction could lock a wedged body, and the push would
//! fire it out at any speed. Here there is no friction, and every body counts as equally heavy, so
//! that a light one is not just passed back and forth between two heavy ones.

use crate::dynamics::body::{MassMatrix, SpatialVec};
use crate::solver::point::{BodyColumns, PointConstraint, PointJacobian, solve_points};
use crate::solver::set::{SolverContext, SolverSet};
use crate::tuning::{EXACT_BIAS, MAX_DEPENETRATION_SPEED};

/// Gauss-Seidel sweeps a step. What they leave undone, later steps do.
const SWEEPS: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Depenetration {
    rows: Vec<PointConstraint>,
    inv_mass: Vec<MassMatrix>,
    moves: Vec<SpatialVec>,
}

/// Whether an overlap is left to [`Depenetration`] rather than to the springs.
pub(super) fn is_deep(gap: f32, slop: f32) -> bool {
    gap < -slop
}

impl Depenetration {
    pub fn run(&mut self, set: &mut SolverSet, context: SolverContext<'_>) {
        self.inv_mass.clear();
        self.inv_mass.extend(set.inv_mass.iter().map(|&real| match real.mass {
            0.0 => real,
            mass => MassMatrix { inertia: real.inertia.scaled(1.0 / mass), mass: 1.0, ..real },
        }));
        self.moves.clear();
        self.moves.resize(set.bodies.len(), SpatialVec::default());
        let bodies = &mut BodyColumns {
            velocity: &mut self.moves,
            inv_mass: &self.inv_mass,
            planar: context.step.planar,
        };

        self.rows.clear();
        let mut any_deep = false;
        for entry in &set.contacts {
            let (manifold, slots) =
                (context.manifold(entry), entry.slots.map(|slot| slot as usize));
            let (axes, slop) = (manifold.frame(), manifold.arms.slop);
            let gaps = manifold.gaps(&axes, set.delta[slots[0]], set.delta[slots[1]]);
            for index in manifold.points() {
                // A deep point heads for half of the slop, so that it gets past the whole of it.
                let (gap, excess) = (gaps[index], -gaps[index] - 0.5 * slop);
                let deep_need =
                    (EXACT_BIAS as f32 * excess).min(MAX_DEPENETRATION_SPEED * context.step.dt);
                let target = if is_deep(gap, slop) { deep_need } else { excess.min(0.0) };
                self.rows.push(PointConstraint::new(
                    PointJacobian::new(slots, &axes, &manifold.offsets, index),
                    target,
                    bodies,
                ));
                any_deep |= is_deep(gap, slop);
            }
        }
        if any_deep {
            solve_points(&mut self.rows, bodies, SWEEPS);
            for (delta, &moved) in set.delta.iter_mut().zip(&self.moves) {
                *delta = *delta + moved;
            }
        }
    }
}
