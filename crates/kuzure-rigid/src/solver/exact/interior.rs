//! A primal-dual interior-point method for a [`Problem`], with Mehrotra's predictor and corrector.
//!
//! It seeks unknowns q, and for each point an impulse x and a slack z in the cone, such that
//!
//! ```text
//! q = Σ Jᵀ x        z = J q + free + (allowance + glide, 0, 0) + compliance (x − carried)        x ∘ z = 0
//! ```
//!
//! Left alone, the cone would make a sliding point lift off at μ times its slip. `slip_correction` cancels
//! that (De Saxcé's correction), and is taken from the iterates until it has settled.

use kuzure_core::math::Sym3;
use kuzure_core::with_fixed_lanes;

use super::cone::{self, Cone, Scaling};
use super::problem::Problem;
use crate::tuning::{SLIP_CORRECTION_ITERATIONS, STICKING_SPEED};
use kuzure_core::lanes::SimdLevel;
use kuzure_sparse::{Ldlt, Mat6, Vec6};

/// How near a solve came.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Outcome {
    Converged,
    /// No speed is off by more than gravity adds in a step.
    Rough,
    Failed,
}

#[derive(Debug, Default)]
pub(super) struct InteriorPoint {
    /// The velocity change of each body.
    pub unknowns: Vec<Vec6>,
    points: Vec<Iterate>,
    /// How many factorisations the last solve made.
    pub iterations: u32,
    matrix: Ldlt,
    solve_scratch: Vec<Vec6>,
    /// What the impulses give each unknown, less the unknown.
    imbalance: Vec<Vec6>,
    step: Vec<Vec6>,
    /// The fastest that any point moved at the start, in m/s.
    max_speed: f64,
    /// The speed against which errors are measured.
    speed: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Iterate {
    x: Cone,
    z: Cone,
    slip_correction: f64,
    /// The point's own scale of `x · z`, so that light and heavy contacts converge together.
    weight: f64,
    /// What z should be, less what it is.
    error: Cone,
    scaling: Scaling,
    stiffness: Sym3<f64>,
    /// The wanted `W⁻¹ dx + W dz`.
    target: Cone,
    /// `dx` if no body's unknown changed.
    free_dx: Cone,
    dx: Cone,
    dz: Cone,
    /// `W⁻¹ dx` and `W dz`.
    scaled: [Cone; 2],
}

impl InteriorPoint {
    pub fn impulse(&self, point: usize) -> Cone {
        self.points[point].x
    }

    /// Makes at most `limit` factorisations.
    pub fn solve(&mut self, problem: &Problem, limit: u32, simd_level: SimdLevel) -> Outcome {
        with_fixed_lanes!(simd_level, _lanes => self.iterate(problem, limit, simd_level))
    }

    #[inline(always)]
    fn iterate(&mut self, problem: &Problem, limit: u32, simd_level: SimdLevel) -> Outcome {
        self.start(problem);
        // A resting island is solved finely enough for the next step to find it in equilibrium.
        let stillness = (self.max_speed / self.speed).powi(2);
        let mut outcome = Outcome::Failed;
        let (goal, mut length) = ((1e-4 * stillness).clamp(1e-10, 1e-5), 1.0);
        for iteration in 0..=limit {
            self.iterations = iteration;
            let (gap, error) = self.measure(problem, iteration <= SLIP_CORRECTION_ITERATIONS);
            outcome = if gap + error < 1.0 { Outcome::Rough } else { Outcome::Failed };
            if gap <= goal && error <= 100.0 * goal {
                return Outcome::Converged;
            } else if iteration == limit || !(gap + error).is_finite() {
                break;
            }
            if !self.factor(problem, simd_level) {
                break;
            }
            let predicted = self.direction(problem, simd_level).min(1.0);
            let shrink = self.gap_after(predicted) / gap;
            // The gap must not close long before the residuals do, and a short step calls for centring.
            let floor = if length < 0.2 { 0.5 * gap } else { 0.0 };
            let floor = floor.max((0.01 * error).min(gap)).max(0.3 * goal);
            let centre = (shrink * shrink * shrink * gap).max(floor);
            for point in &mut self.points {
                let curve = cone::product(point.scaled[0], point.scaled[1]) * predicted;
                point.target +=
                    point.scaling.divide(Cone::new(centre * point.weight, 0.0, 0.0) - curve);
            }
            // The shorter the way to the cone's surface, the further from it a step stops.
            let reach = self.direction(problem, simd_level);
            length = ((0.7 + 0.29 * reach.min(1.0)) * reach).min(1.0);
            if !self.advance(length) {
                break;
            }
        }
        outcome
    }

    /// Starts from the old velocities, with each point well inside its cones.
    fn start(&mut self, problem: &Problem) {
        self.matrix.set_pattern(&problem.order);
        // The matrix is at least the identity, so a lower pivot is rounding.
        self.matrix.set_pivot_floor(0.5);
        self.unknowns.clear();
        self.unknowns.extend(problem.load_velocities.iter().map(|&velocity| -velocity));
        self.points.clear();
        self.max_speed = 0.0;
        let (mut closing, mut momentum) = (0.0_f64, 0.0_f64);
        for contact in &problem.blocks {
            let motion = contact.motion(contact.free, &self.unknowns);
            for cone_point in &problem.points[contact.points.clone()] {
                let velocity = cone_point.velocity(&motion);
                self.max_speed = self.max_speed.max(velocity.x.abs()).max(cone_point.slip(&motion));
                closing = closing.max(-velocity.x - cone_point.max_closing);
                momentum = momentum.max((-velocity.x - cone_point.max_closing) * contact.heavier);
                let z = Cone::new((velocity.x + cone_point.max_closing).max(0.0), 0.0, 0.0);
                self.points.push(Iterate { z, ..Iterate::default() });
            }
        }
        self.speed =
            problem.law.load_velocity.max(1e-2 * self.max_speed).max(closing.min(1e-2)).max(1e-6);
        let reach = self.speed + closing;
        // The hardest impact may pass through any contact, and an impulse that starts far too low
        // stalls the method.
        let impact = momentum * self.speed / reach;
        for (point, cone_point) in self.points.iter_mut().zip(&problem.points) {
            point.weight = (cone_point.load + cone_point.mass * self.speed + impact) * self.speed;
            point.z.x += reach;
            point.x.x = point.weight * (reach / self.speed).powi(2) / point.z.x;
        }
    }

    /// Finds the residuals. Returns the mean weighted `x · z`, and the worst relative residual.
    #[inline(always)]
    fn measure(&mut self, problem: &Problem, refresh_slip_correction: bool) -> (f64, f64) {
        self.imbalance.clear();
        self.imbalance.extend(self.unknowns.iter().map(|&unknown| -unknown));
        let (mut gap, mut worst) = (0.0, 0.0_f64);
        for contact in &problem.blocks {
            let (motion, mut impulse) = (contact.motion(contact.free, &self.unknowns), Vec6::ZERO);
            for (point, cone_point) in self.points[contact.points.clone()]
                .iter_mut()
                .zip(&problem.points[contact.points.clone()])
            {
                let slip = cone_point.slip(&motion).min(2.0 * (self.max_speed + self.speed));
                let slip_correction = cone_point.friction * (slip - STICKING_SPEED).max(0.0);
                if refresh_slip_correction {
                    point.slip_correction = slip_correction;
                } else if point.slip_correction > 1.05 * slip_correction {
                    // Too much would let the point sink in for ever. Too little only lifts it.
                    point.slip_correction = 0.0;
                }
                point.error = cone_point.velocity(&motion)
                    + (point.x - cone_point.last_friction) * problem.law.compliance
                    - point.z;
                point.error.x += cone_point.max_closing + point.slip_correction;
                impulse += cone_point.wrench(point.x);
                point.weight = point.weight.max(0.3 * point.x.x * self.speed);
                gap += point.x.dot(point.z) / point.weight;
                worst = worst.max(point.error.abs().max_element());
            }
            contact.apply_impulse(&impulse, &mut self.imbalance);
        }
        for (imbalance, per_root) in self.imbalance.iter().zip(problem.per_root_mass()) {
            worst = worst.max(imbalance.length_squared().sqrt() * per_root * 1e-2);
        }
        (gap / self.points.len().max(1) as f64, worst / self.speed)
    }

    /// Factors `I + Jᵀ G J`, and sets each point's target for the predictor. Returns whether the
    /// matrix was finite.
    #[inline(always)]
    fn factor(&mut self, problem: &Problem, simd_level: SimdLevel) -> bool {
        self.matrix.clear();
        for body in 0..self.unknowns.len() {
            *self.matrix.diagonal_mut(body as u32) = Mat6::IDENTITY;
        }
        for contact in &problem.blocks {
            let mut stiffness = Mat6::ZERO;
            for (point, cone_point) in self.points[contact.points.clone()]
                .iter_mut()
                .zip(&problem.points[contact.points.clone()])
            {
                point.scaling = Scaling::new(point.x, point.z);
                point.stiffness = point.scaling.stiffness(problem.law.compliance);
                point.target = -point.scaling.lambda;
                cone_point.add_stiffness(&point.stiffness, &mut stiffness);
            }
            let sides = contact.sides();
            for (side, (column, jacobian)) in sides.iter().enumerate() {
                let weighted = stiffness.mul_mat(jacobian);
                for (row, other) in &sides[..=side] {
                    self.matrix.add(
                        *row as u32,
                        *column as u32,
                        &other.transpose_mul_mat(&weighted),
                        1.0,
                    );
                }
            }
        }
        self.matrix.factor(simd_level, u64::MAX).is_ok()
    }

    /// Finds the Newton step for the points' targets, and returns how far it can go within the
    /// cones.
    #[inline(always)]
    fn direction(&mut self, problem: &Problem, simd_level: SimdLevel) -> f64 {
        self.step.clone_from(&self.imbalance);
        for contact in &problem.blocks {
            let mut impulse = Vec6::ZERO;
            for (point, cone_point) in self.points[contact.points.clone()]
                .iter_mut()
                .zip(&problem.points[contact.points.clone()])
            {
                point.free_dx =
                    point.stiffness * (point.scaling.unscale(point.target) - point.error);
                impulse += cone_point.wrench(point.free_dx);
            }
            contact.apply_impulse(&impulse, &mut self.step);
        }
        self.matrix.solve(simd_level, &mut self.step, &mut self.solve_scratch);
        let mut steepest = 0.0_f64;
        for contact in &problem.blocks {
            let motion = contact.motion(Vec6::ZERO, &self.step);
            for (point, cone_point) in self.points[contact.points.clone()]
                .iter_mut()
                .zip(&problem.points[contact.points.clone()])
            {
                let velocity = cone_point.velocity(&motion);
                point.dx = point.free_dx - point.stiffness * velocity;
                point.dz = velocity + point.dx * problem.law.compliance + point.error;
                point.scaled = [point.scaling.unscale(point.dx), point.scaling.scale(point.dz)];
                let [by_x, by_z] = point.scaled;
                steepest = steepest
                    .max(point.scaling.inv_max_step(by_x))
                    .max(point.scaling.inv_max_step(by_z));
            }
        }
        1.0 / steepest
    }

    #[inline(always)]
    fn gap_after(&self, length: f64) -> f64 {
        let gap = |point: &Iterate| {
            (point.x + point.dx * length).dot(point.z + point.dz * length) / point.weight
        };
        self.points.iter().map(gap).sum::<f64>().max(0.0) / self.points.len() as f64
    }

    /// Takes the step, unless rounding has ruined it.
    #[inline(always)]
    fn advance(&mut self, length: f64) -> bool {
        if !self.step.iter().map(|step| step.length_squared()).sum::<f64>().is_finite() {
            return false;
        }
        for (unknown, step) in self.unknowns.iter_mut().zip(&self.step) {
            *unknown += *step * length;
        }
        for point in &mut self.points {
            (point.x, point.z) = (point.x + point.dx * length, point.z + point.dz * length);
        }
        true
    }
}
