//! The `exact` solver: one island's step, solved to convergence in double precision.

mod cone;
mod contact_law;
mod depenetration;
mod equilibrium;
mod interior;

mod problem;

use kuzure_core::executor::ParallelScope;
use kuzure_core::with_lanes;

pub(super) use equilibrium::EquilibriumCheck;

use super::set::{SolverContext, SolverSet};
use super::soft::SoftSolver;
use crate::dynamics::body::SpatialVec;
use crate::dynamics::contact::Forces;
use crate::tuning::{FALLBACK_SUBSTEPS, MAX_ITERATIONS, WORK_PER_POINT};
use depenetration::Depenetration;
use interior::{InteriorPoint, Outcome};
use kuzure_sparse::Vec6;
use problem::Problem;

#[derive(Debug, Default)]
pub(super) struct ExactSolver {
    problem: Problem,
    interior: InteriorPoint,
    depenetration: Depenetration,
    velocities: Vec<Vec6>,
    deltas: Vec<SpatialVec>,
}

/// The work of one iteration, in the units of the budget.
pub(super) fn iteration_work(products: u64, points: usize) -> u64 {
    products + WORK_PER_POINT * points as u64
}

impl ExactSolver {
    /// Solves one island with at most this much `work`. If that is far too little, it falls back to
    /// `soft`.
    pub fn solve(
        &mut self,
        set: &mut SolverSet,
        work: u64,
        soft: &mut SoftSolver,
        context: SolverContext<'_>,
    ) {
        set.contacts.sort_unstable_by_key(|entry| context.edges[entry.contact as usize].colliders);
        let Self { problem, interior, depenetration, velocities, deltas } = self;
        let products = problem.build(set, context);
        let limit =
            (work / iteration_work(products, problem.points.len())).min(MAX_ITERATIONS) as u32;
        let outcome = with_lanes!(context.step.simd_level, _lanes => interior.solve(problem, limit, context.step.simd_level));
        if outcome == Outcome::Failed {
            fall_back_to_soft(set, soft, deltas, context);
            problem.read_velocities(set, velocities);
        } else {
            velocities.clone_from(&interior.unknowns);
            for ((velocity, start), load_velocity) in
                velocities.iter_mut().zip(&problem.start).zip(&problem.load_velocities)
            {
                *velocity += *load_velocity + *start;
            }
            problem.store_forces(|point| interior.impulse(point), set, context);
        }
        // A kinematic body that moves is a source of energy, so there is no bound to hold it to.
        let is_driven = set.velocity[..set.first_dynamic]
            .iter()
            .any(|&kinematic| kinematic != SpatialVec::default());
        if outcome != Outcome::Converged && !is_driven {
            clamp_energy(velocities, problem);
        }
        problem.store_motion(velocities, set, context.step.dt);
        depenetration.run(set, context);
    }
}

/// Leaves the velocities and forces that `soft` finds from scratch, and moves nothing.
fn fall_back_to_soft(
    set: &mut SolverSet,
    soft: &mut SoftSolver,
    deltas: &mut Vec<SpatialVec>,
    context: SolverContext<'_>,
) {
    for entry in &set.contacts {
        context.set_forces(entry.contact, Forces::default());
    }
    deltas.clone_from(&set.delta);
    soft.solve(set, FALLBACK_SUBSTEPS, true, context, &ParallelScope::serial());
    std::mem::swap(&mut set.delta, deltas);
}

/// Slows all bodies alike until the island has no more energy after the step than before it.
fn clamp_energy(velocities: &mut [Vec6], problem: &Problem) {
    let sum = |a: &[Vec6], b: &[Vec6]| a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum::<f64>();
    // Each is twice a kinetic energy, but `work`, which is what the loads do over the step.
    let (before, after) = (sum(&problem.start, &problem.start), sum(velocities, velocities));
    let work = sum(&problem.load_velocities, velocities);
    if after - 2.0 * work > before {
        let fraction = (work + (work * work + after * before).sqrt()) / after;
        velocities.iter_mut().for_each(|velocity| *velocity = *velocity * fraction);
    }
}
