//! A primal-dual interior-point method for a [`Problem`], with Mehrotra's predictor and corrector.
//!
//! It seeks unknowns q, and for each point an impulse x and a slack z in the cone, such that
//!
//! ```text
//! q = Σ Jᵀ x        z = J q + free + (allowance + glide, 0, 0) + compliance (x − carried)        x ∘ z = 0
//! ```
//!
//! Left alone, the cone would make a sliding point lift off at μ times its slip. `glide` cancels
//! that (De Saxcé's correction), and is taken from the iterates until it has settled.

use kuzure_core::math::Sym3;

use super::block::{self, Six, ZERO};
use super::cholesky::Cholesky;
use super::cone::{self, Cone, Scaling};
use super::problem::Problem;
use crate::tuning::{GLIDE_ITERATIONS, STICKING_SPEED};

/// How near a solve came.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Outcome {
    Converged,
    /// No speed is off by more than gravity adds in a step.
    Rough,
    Failed,
}

#[derive(Debug, Default)]
pub(super) struct Interior {
    /// By turn.
    pub unknowns: Vec<Six>,
    points: Vec<Point>,
    matrix: Cholesky,
    /// What the impulses give each unknown, less the unknown.
    imbalance: Vec<Six>,
    step: Vec<Six>,
    /// The fastest that any point moved at the start, in m/s.
    pace: f64,
    /// The speed against which errors are measured.
    speed: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Point {
    x: Cone,
    z: Cone,
    glide: f64,
    /// The point's own scale of `x · z`, so that light and heavy contacts converge together.
    weight: f64,
    /// What z should be, less what it is.
    error: Cone,
    scaling: Scaling,
    stiffness: Sym3<f64>,
    /// The wanted `W⁻¹ dx + W dz`.
    aim: Cone,
    /// `dx` if no body's unknown changed.
    blind: Cone,
    dx: Cone,
    dz: Cone,
    /// `W⁻¹ dx` and `W dz`.
    scaled: [Cone; 2],
}

impl Interior {
    pub fn impulse(&self, point: usize) -> Cone {
        self.points[point].x
    }

    /// Makes at most `limit` factorisations.
    #[inline(always)]
    pub fn solve(&mut self, problem: &Problem, limit: u32) -> Outcome {
        self.start(problem);
        // A resting island is solved finely enough for the next step to find it in balance.
        let calm = (self.pace / self.speed).powi(2);
        let mut outcome = Outcome::Failed;
        let (goal, mut length) = ((1e-4 * calm).clamp(1e-10, 1e-5), 1.0);
        for iteration in 0..=limit {
            let (gap, error) = self.measure(problem, iteration <= GLIDE_ITERATIONS);
            outcome = if gap + error < 1.0 { Outcome::Rough } else { Outcome::Failed };
            if gap <= goal && error <= 100.0 * goal {
                return Outcome::Converged;
            } else if iteration == limit || !(gap + error).is_finite() {
                break;
            }
            self.factor(problem);
            let predicted = self.direction(problem).min(1.0);
            let shrink = self.gap_after(predicted) / gap;
            // The gap must not close long before the residuals do, and a short step calls for centring.
            let floor = if length < 0.2 { 0.5 * gap } else { 0.0 };
            let floor = floor.max((0.01 * error).min(gap)).max(0.3 * goal);
            let centre = (shrink * shrink * shrink * gap).max(floor);
            for point in &mut self.points {
                let curve = cone::product(point.scaled[0], point.scaled[1]) * predicted;
                point.aim +=
                    point.scaling.divide(Cone::new(centre * point.weight, 0.0, 0.0) - curve);
            }
            // The shorter the way to the cone's surface, the further from it a step stops.
            let reach = self.direction(problem);
            length = ((0.7 + 0.29 * reach.min(1.0)) * reach).min(1.0);
            if !self.advance(length) {
                break;
            }
        }
        outcome
    }

    /// Starts from the old velocities, with each point well inside its cones.
    fn start(&mut self, problem: &Problem) {
        self.unknowns.clear();
        self.unknowns.extend(problem.kicks.iter().map(|kick| kick.map(|part| -part)));
        self.points.clear();
        self.pace = 0.0;
        let (mut closing, mut momentum) = (0.0_f64, 0.0_f64);
        for link in &problem.links {
            let motion = link.motion(link.free, &self.unknowns);
            for spot in &problem.spots[link.spots.clone()] {
                let velocity = spot.velocity(&motion);
                self.pace = self.pace.max(velocity.x.abs()).max(spot.slip(&motion));
                closing = closing.max(-velocity.x - spot.allowance);
                momentum = momentum.max((-velocity.x - spot.allowance) * link.heavier);
                let z = Cone::new((velocity.x + spot.allowance).max(0.0), 0.0, 0.0);
                self.points.push(Point { z, ..Point::default() });
            }
        }
        self.speed = problem.law.kick.max(1e-2 * self.pace).max(closing.min(1e-2)).max(1e-6);
        let reach = self.speed + closing;
        // The hardest blow may pass through any contact, and an impulse that starts far too low stalls the method.
        let blow = momentum * self.speed / reach;
        for (point, spot) in self.points.iter_mut().zip(&problem.spots) {
            point.weight = (spot.load + spot.mass * self.speed + blow) * self.speed;
            point.z.x += reach;
            point.x.x = point.weight * (reach / self.speed).powi(2) / point.z.x;
        }
    }

    /// Finds the residuals. Returns the mean weighted `x · z`, and the worst relative residual.
    #[inline(always)]
    fn measure(&mut self, problem: &Problem, refresh_glide: bool) -> (f64, f64) {
        self.imbalance.clear();
        self.imbalance.extend(self.unknowns.iter().map(|unknown| unknown.map(|part| -part)));
        let (mut gap, mut worst) = (0.0, 0.0_f64);
        for link in &problem.links {
            let (motion, mut impulse) = (link.motion(link.free, &self.unknowns), [0.0; 6]);
            for (point, spot) in
                self.points[link.spots.clone()].iter_mut().zip(&problem.spots[link.spots.clone()])
            {
                let slip = spot.slip(&motion).min(2.0 * (self.pace + self.speed));
                let glide = spot.friction * (slip - STICKING_SPEED).max(0.0);
                if refresh_glide {
                    point.glide = glide;
                } else if point.glide > 1.05 * glide {
                    // Too much would let the point sink in for ever. Too little only lifts it.
                    point.glide = 0.0;
                }
                point.error = spot.velocity(&motion)
                    + (point.x - spot.carried) * problem.law.compliance
                    - point.z;
                point.error.x += spot.allowance + point.glide;
                block::add_scaled(&mut impulse, 1.0, &spot.spread(point.x));
                point.weight = point.weight.max(0.3 * point.x.x * self.speed);
                gap += point.x.dot(point.z) / point.weight;
                worst = worst.max(point.error.abs().max_element());
            }
            link.push(&impulse, &mut self.imbalance);
        }
        for (imbalance, per_root) in self.imbalance.iter().zip(problem.per_root_mass()) {
            worst = worst.max(block::dot(imbalance, imbalance).sqrt() * per_root * 1e-2);
        }
        (gap / self.points.len().max(1) as f64, worst / self.speed)
    }

    /// Factors `I + Jᵀ G J`, and aims each point straight at `x ∘ z = 0`.
    #[inline(always)]
    fn factor(&mut self, problem: &Problem) {
        self.matrix.reset(&problem.ordering);
        for link in &problem.links {
            let mut stiffness = ZERO;
            for (point, spot) in
                self.points[link.spots.clone()].iter_mut().zip(&problem.spots[link.spots.clone()])
            {
                point.scaling = Scaling::new(point.x, point.z);
                point.stiffness = point.scaling.stiffness(problem.law.compliance);
                point.aim = -point.scaling.middle;
                spot.add_stiffness(&point.stiffness, &mut stiffness);
            }
            for (side, (turn, map)) in link.sides().iter().enumerate() {
                let mut pushed = ZERO;
                block::add_product(&mut pushed, 1.0, &stiffness, map);
                block::add_product(&mut self.matrix.diagonal[*turn], 1.0, map, &pushed);
                if side == 1 {
                    block::add_product(
                        &mut self.matrix.upper[link.coupling],
                        1.0,
                        &link.sides()[0].1,
                        &pushed,
                    );
                }
            }
        }
        self.matrix.factor(&problem.ordering);
    }

    /// Finds the Newton step for the points' aims, and returns how far it can go within the cones.
    #[inline(always)]
    fn direction(&mut self, problem: &Problem) -> f64 {
        self.step.clone_from(&self.imbalance);
        for link in &problem.links {
            let mut impulse = [0.0; 6];
            for (point, spot) in
                self.points[link.spots.clone()].iter_mut().zip(&problem.spots[link.spots.clone()])
            {
                point.blind = point.stiffness * (point.scaling.unscale(point.aim) - point.error);
                block::add_scaled(&mut impulse, 1.0, &spot.spread(point.blind));
            }
            link.push(&impulse, &mut self.step);
        }
        self.matrix.solve(&problem.ordering, &mut self.step);
        let mut steepest = 0.0_f64;
        for link in &problem.links {
            let motion = link.motion([0.0; 6], &self.step);
            for (point, spot) in
                self.points[link.spots.clone()].iter_mut().zip(&problem.spots[link.spots.clone()])
            {
                let velocity = spot.velocity(&motion);
                point.dx = point.blind - point.stiffness * velocity;
                point.dz = velocity + point.dx * problem.law.compliance + point.error;
                point.scaled = [point.scaling.unscale(point.dx), point.scaling.scale(point.dz)];
                let [by_x, by_z] = point.scaled;
                steepest =
                    steepest.max(point.scaling.steepness(by_x)).max(point.scaling.steepness(by_z));
            }
        }
        1.0 / steepest
    }

    #[inline(always)]
    fn gap_after(&self, length: f64) -> f64 {
        let gap = |point: &Point| {
            (point.x + point.dx * length).dot(point.z + point.dz * length) / point.weight
        };
        self.points.iter().map(gap).sum::<f64>().max(0.0) / self.points.len() as f64
    }

    /// Takes the step, unless rounding has ruined it.
    #[inline(always)]
    fn advance(&mut self, length: f64) -> bool {
        if !self.step.iter().map(|step| block::dot(step, step)).sum::<f64>().is_finite() {
            return false;
        }
        for (unknown, step) in self.unknowns.iter_mut().zip(&self.step) {
            block::add_scaled(unknown, length, step);
        }
        for point in &mut self.points {
            (point.x, point.z) = (point.x + point.dx * length, point.z + point.dz * length);
        }
        true
    }
}
