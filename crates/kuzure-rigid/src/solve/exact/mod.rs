//! The `exact` solver: one island's step, solved to convergence in double precision.

mod balance;
mod block;
mod cholesky;
mod cone;
mod interior;
mod law;
mod ordering;
mod problem;
mod release;

use kuzure_core::executor::ParallelScope;
use kuzure_core::with_lanes;

pub(super) use balance::Balance;
pub(super) use ordering::Ordering;

use super::sheet::{Shared, Sheet};
use super::soft::Soft;
use crate::body::Twist;
use crate::contact::Forces;
use crate::tuning::{MAX_ITERATIONS, STAND_IN_SUBSTEPS, WORK_PER_POINT};
use block::Six;
use interior::{Interior, Outcome};
use problem::Problem;
use release::Release;

#[derive(Debug, Default)]
pub(super) struct Exact {
    problem: Problem,
    interior: Interior,
    release: Release,
    velocities: Vec<Six>,
    drifts: Vec<Twist>,
}

/// The work of one iteration, in the units of the budget.
pub(super) fn iteration_work(products: u64, points: usize) -> u64 {
    products + WORK_PER_POINT * points as u64
}

impl Exact {
    /// Solves one island with at most this much `work`. If that is far too little, `soft` stands in.
    pub fn solve(&mut self, sheet: &mut Sheet, work: u64, soft: &mut Soft, shared: Shared<'_>) {
        sheet.ties.sort_unstable_by_key(|tie| shared.edges[tie.contact as usize].colliders);
        let Self { problem, interior, release, velocities, drifts } = self;
        let products = problem.pose(sheet, shared);
        let limit =
            (work / iteration_work(products, problem.spots.len())).min(MAX_ITERATIONS) as u32;
        let outcome = with_lanes!(shared.step.path, _lanes => interior.solve(problem, limit));
        if outcome == Outcome::Failed {
            stand_in(sheet, soft, drifts, shared);
            problem.read_velocities(sheet, velocities);
        } else {
            velocities.clone_from(&interior.unknowns);
            for ((velocity, start), kick) in
                velocities.iter_mut().zip(&problem.start).zip(&problem.kicks)
            {
                block::add_scaled(velocity, 1.0, kick);
                block::add_scaled(velocity, 1.0, start);
            }
            problem.store_forces(|point| interior.impulse(point), sheet, shared);
        }
        // A kinematic body that moves is a source of energy, so there is no bound to hold it to.
        let is_driven =
            sheet.velocity[..sheet.fixed].iter().any(|&guest| guest != Twist::default());
        if outcome != Outcome::Converged && !is_driven {
            tame(velocities, problem);
        }
        problem.store_motion(velocities, sheet, shared.step.dt);
        release.run(sheet, shared);
    }
}

/// Leaves the velocities and forces that `soft` finds from scratch, and moves nothing.
fn stand_in(sheet: &mut Sheet, soft: &mut Soft, drifts: &mut Vec<Twist>, shared: Shared<'_>) {
    for tie in &sheet.ties {
        shared
            .manifolds
            .update(tie.contact as usize, |manifold| manifold.forces = Forces::default());
    }
    drifts.clone_from(&sheet.drift);
    soft.solve(sheet, (STAND_IN_SUBSTEPS, true), shared, &ParallelScope::serial());
    std::mem::swap(&mut sheet.drift, drifts);
}

/// Slows all bodies alike until the island has no more energy after the step than before it.
fn tame(velocities: &mut [Six], problem: &Problem) {
    let sum = |a: &[Six], b: &[Six]| a.iter().zip(b).map(|(a, b)| block::dot(a, b)).sum::<f64>();
    // Each is twice a kinetic energy, but `work`, which is what the loads do over the step.
    let (before, after) = (sum(&problem.start, &problem.start), sum(velocities, velocities));
    let work = sum(&problem.kicks, velocities);
    if after - 2.0 * work > before {
        let share = (work + (work * work + after * before).sqrt()) / after;
        velocities.iter_mut().flatten().for_each(|part| *part *= share);
    }
}
