//! Flexible conjugate gradients: the outer iteration, and the inner ones of the K-cycle.

use kuzure_sparse::Vec6;

use super::packed::PackedVec;
use super::vector::StepProducts;
use super::{Grid, Multigrid, SolveContext};
use crate::partition;

/// The state of conjugate gradients on one level. Each vector ends with a zero for the ground.
#[derive(Clone, Debug, Default)]
struct Vectors {
    residual: Vec<PackedVec>,
    preconditioned: Vec<PackedVec>,
    direction: Vec<PackedVec>,
    /// The matrix times `direction`.
    product: Vec<PackedVec>,
    /// `direction` times `product`, or 0 before the first iteration.
    curvature: f64,
    /// Empty on the finest level.
    solution: Vec<PackedVec>,
}

/// A solve in progress.
#[derive(Clone, Debug)]
pub struct ConjugateGradients {
    levels: Vec<Vectors>,
    /// The force by which all loads are divided, to keep them within single precision.
    load_scale: f64,
}

impl ConjugateGradients {
    /// Starts a solve for loads whose norm is about `load_scale`.
    pub fn new(context: SolveContext<'_>, multigrid: &Multigrid, load_scale: f64) -> Self {
        let zeros = |len: usize| partition::collect(context.scope, len + 1, |_| PackedVec::ZERO);
        let sizes = multigrid.grids.iter().map(|grid| grid.level.len());
        let vectors = |(depth, len)| Vectors {
            residual: zeros(len),
            preconditioned: zeros(len),
            direction: zeros(len),
            product: zeros(len),
            curvature: 0.0,
            solution: if depth == 0 { Vec::new() } else { zeros(len) },
        };
        let levels = sizes.chain([multigrid.coarsest.nodes()]).enumerate().map(vectors).collect();
        Self { levels, load_scale }
    }

    /// Replaces the residual with each body's true one, and returns its squared norm.
    #[inline(always)]
    pub fn set_residual(
        &mut self,
        context: SolveContext<'_>,
        multigrid: &Multigrid,
        residual: impl Fn(usize) -> Vec6 + Sync,
    ) -> f64 {
        let scale = self.load_scale.recip();
        let squares = multigrid.grids[0].level.axpby(
            context,
            1.0,
            #[inline(always)]
            |body| PackedVec::narrow(residual(body) * scale),
            0.0,
            &mut self.levels[0].residual,
        );
        squares * self.load_scale * self.load_scale
    }

    /// One iteration. Calls `displace` exactly once for each body with the increment of its
    /// displacement, and returns the squared norm of the recurrence residual.
    #[inline(always)]
    pub fn iterate(
        &mut self,
        context: SolveContext<'_>,
        multigrid: &Multigrid,
        displace: impl Fn(usize, Vec6) + Sync,
    ) -> f64 {
        let step_length = multigrid.next_direction(context, &multigrid.grids, &mut self.levels);
        let Vectors { residual, direction, product, .. } = &mut self.levels[0];
        let scale = f64::from(step_length) * self.load_scale / multigrid.stiffness;
        let (direction, product) = (&direction[..], &product[..]);
        let squares = multigrid.grids[0].level.axpby(
            context,
            -step_length,
            #[inline(always)]
            |body| {
                displace(body, direction[body].widen() * scale);
                product[body]
            },
            1.0,
            residual,
        );
        squares * self.load_scale * self.load_scale
    }
}

impl Multigrid {
    /// Finds the next search direction on the first of `grids`, and returns the step length.
    fn next_direction(
        &self,
        context: SolveContext<'_>,
        grids: &[Grid],
        levels: &mut [Vectors],
    ) -> f32 {
        let (Grid { level, transfer, .. }, (own, coarser)) = (&grids[0], levels.split_at_mut(1));
        let Vectors { residual, preconditioned, direction, product, curvature, .. } = &mut own[0];
        level.smooth::<true>(context, residual, preconditioned);
        transfer.restrict(context, level, preconditioned, &mut coarser[0].residual);
        self.solve_coarse(context, &grids[1..], coarser);
        transfer.prolong(context, level, &coarser[0].solution, preconditioned);
        level.smooth::<false>(context, residual, preconditioned);

        if *curvature > 0.0 {
            let beta = (level.dot(context, preconditioned, product) / *curvature) as f32;
            level.axpby_slice(context, 1.0, preconditioned, -beta, direction);
        } else {
            std::mem::swap(direction, preconditioned);
        }
        let slope;
        StepProducts { curvature: *curvature, slope } =
            level.multiply(context, direction, residual, product);
        if *curvature > 0.0 { (slope / *curvature) as f32 } else { 0.0 }
    }

    /// Solves the first of `levels` for its residual: directly if it is the coarsest, and else by
    /// its inner iterations.
    fn solve_coarse(&self, context: SolveContext<'_>, grids: &[Grid], levels: &mut [Vectors]) {
        let Some(Grid { level, inner_iterations, .. }) = grids.first() else {
            let Vectors { residual, solution, .. } = &mut levels[0];
            let loads = &residual[..self.coarsest.nodes()];
            let mut values: Vec<_> = loads.iter().map(|load| load.widen()).collect();
            self.coarsest.solve(context.simd_level, &mut values, &mut Vec::new());
            solution
                .iter_mut()
                .zip(values)
                .for_each(|(out, value)| *out = PackedVec::narrow(value));
            return;
        };
        levels[0].curvature = 0.0;
        for iteration in 0..*inner_iterations {
            let step_length = self.next_direction(context, grids, levels);
            let Vectors { residual, direction, product, solution, .. } = &mut levels[0];
            level.axpby_slice(context, step_length, direction, f32::from(iteration > 0), solution);
            if iteration + 1 < *inner_iterations {
                level.axpby_slice(context, -step_length, product, 1.0, residual);
            }
        }
    }
}
