//! The `exact` solver: one island's step, solved to convergence in double precision.

mod cone;
mod contact_law;
mod depenetration;
mod equilibrium;
mod interior;

mod problem;

use kuzure_core::executor::ParallelScope;

pub(super) use equilibrium::EquilibriumCheck;

use super::set::{SolverContext, SolverSet};
use super::soft::SoftSolver;
use crate::dynamics::body::SpatialVec;
use crate::dynamics::contact::{Forces, Manifold};
use crate::tuning::{
    EXTREME_MASS_RATIO, FALLBACK_SUBSTEPS, MAX_ITERATIONS, MAX_SQUEEZE_FACTOR, WORK_PER_POINT,
};
use contact_law::ContactLaw;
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
    /// Solves rigid contacts between bodies that start at rest, and changes nothing in the world.
    /// `manifolds` has one for each of the set's contacts, and keeps its forces if the solve fails.
    /// The set gets its velocities only if the solve converges. Returns the work.
    pub fn solve_at_rest(
        &mut self,
        set: &mut SolverSet,
        manifolds: &mut [Manifold],
        context: SolverContext<'_>,
    ) -> u64 {
        let Self { problem, interior, velocities, .. } = self;
        let law = ContactLaw::rigid(set, context.step);
        let products = problem.build(set, law, manifolds.iter().copied(), context);
        let outcome = interior.solve(problem, MAX_ITERATIONS as u32, context.step.simd_level);
        if outcome == Outcome::Converged {
            velocities.clear();
            velocities.extend(
                interior.unknowns.iter().zip(&problem.load_velocities).map(|(&a, &b)| a + b),
            );
            problem.store_motion(velocities, set, context.step.dt);
        }
        if outcome != Outcome::Failed {
            for (index, manifold) in manifolds.iter_mut().enumerate() {
                manifold.forces = problem.forces(
                    index,
                    manifold,
                    |point| interior.impulse(point),
                    context.step.dt,
                );
            }
        }
        u64::from(interior.iterations) * iteration_work(products, problem.points.len())
    }

    /// Solves one island with at most this much `work`. If that is far too little, it falls back to
    /// `soft`.
    pub fn solve(
        &mut self,
        set: &mut SolverSet,
        work: u64,
        soft: &mut SoftSolver,
        context: SolverContext<'_>,
    ) {
        set.contacts.sort_unstable_by_key(|entry| context.edges[entry.contact as usize].key());
        let Self { problem, interior, depenetration, velocities, deltas } = self;
        let states =
            set.bodies[set.first_dynamic..].iter().map(|&body| *context.states.get(body as usize));
        let manifolds = set.contacts.iter().map(|entry| context.manifold(entry));
        let products =
            problem.build(set, ContactLaw::new(states, context.step), manifolds, context);
        let limit =
            (work / iteration_work(products, problem.points.len())).min(MAX_ITERATIONS) as u32;
        let outcome = interior.solve(problem, limit, context.step.simd_level);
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
            for (index, entry) in set.contacts.iter().enumerate() {
                let forces = problem.forces(
                    index,
                    &context.manifold(entry),
                    |point| interior.impulse(point),
                    context.step.dt,
                );
                context.set_forces(entry.contact, forces);
            }
        }
        // A kinematic body that moves is a source of energy, so there is no bound to hold it to.
        let is_driven = set.velocity[..set.first_dynamic]
            .iter()
            .any(|&kinematic| kinematic != SpatialVec::default());
        if outcome != Outcome::Converged && !is_driven {
            clamp_energy(velocities, problem);
        }
        if !is_driven {
            limit_squeezing(velocities, problem, set);
        }
        problem.store_motion(velocities, set, context.step.dt);
        depenetration.run(set, context);
        for entry in &set.contacts {
            if let Some(mean) = set.mean_forces.get_mut(entry.slots[0].min(entry.slots[1]) as usize)
            {
                *mean = context.manifold(entry).forces;
            }
        }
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

/// Bounds the speed of very light bodies. A rigid chip between two boulders would be squeezed out at
/// any speed, where a real one is crushed.
fn limit_squeezing(velocities: &mut [Vec6], problem: &Problem, set: &SolverSet) {
    let inv_masses = &set.inv_mass[set.first_dynamic..];
    let least = inv_masses.iter().map(|it| it.mass).fold(f32::MAX, f32::min);
    let is_light = |body: usize| inv_masses[body].mass > EXTREME_MASS_RATIO * least;
    // The root mean square of the speed of a body's mass.
    let speed = |body: usize, it: Vec6| (it.dot(it) * f64::from(inv_masses[body].mass)).sqrt();
    let unhindered = |body: usize| speed(body, problem.start[body] + problem.load_velocities[body]);
    let heavy = (0..velocities.len()).filter(|&body| !is_light(body));
    let most = MAX_SQUEEZE_FACTOR * heavy.map(unhindered).fold(0.0, f64::max);
    // One light body may pass its speed on to another.
    let most = (0..velocities.len()).map(unhindered).fold(most, f64::max);
    for (body, velocity) in velocities.iter_mut().enumerate() {
        let reached = speed(body, *velocity);
        if is_light(body) && reached > most {
            *velocity = *velocity * (most / reached);
        }
    }
}
