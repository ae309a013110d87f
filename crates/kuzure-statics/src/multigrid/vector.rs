//! The matrix and vector operations of conjugate gradients. Each sums band by band, so no result
//! depends on the number of threads.

use kuzure_core::lanes::FixedLanes;
use kuzure_core::with_fixed_lanes;

use super::SolveContext;
use super::level::Level;
use super::packed::{PackedVec, ProductSum};
use crate::partition::{self, TaskChunks};

/// The inner products that give the step length along a direction `p`.
pub struct StepProducts {
    /// `pᵀ A p`.
    pub curvature: f64,
    /// `pᵀ r`, for the residual `r`.
    pub slope: f64,
}

impl Level {
    /// Sets `product` to the stiffness matrix times `direction`.
    ///
    /// It multiplies the deformation of each spring. Assembled blocks in single precision would
    /// resist rigid motions more than a slender member resists bending.
    pub fn multiply(
        &self,
        context: SolveContext<'_>,
        direction: &[PackedVec],
        residual: &[PackedVec],
        product: &mut [PackedVec],
    ) -> StepProducts {
        let (chunks, simd_level) = (TaskChunks::new(product, &self.bands), context.simd_level);
        let sums = partition::map(context.scope, &self.bands, &|task, band| {
            let product = chunks.take(task);
            with_fixed_lanes!(simd_level, lanes => {
                let (springs, neighbours) = (&self.centre_stiffnesses[..], &self.neighbours[..]);
                let [mut curvature, mut slope] = [PackedVec::ZERO.load(lanes); 2];
                let rows = self.rows[band.clone()].iter();
                let bodies = rows.zip(&direction[band.clone()]).zip(&residual[band]);
                for (product, ((row, own), residual)) in product.iter_mut().zip(bodies) {
                    let (own, rotation) = (own.load(lanes), own.rotation(lanes));
                    let mut force = ProductSum::new(lanes, &PackedVec::ZERO);
                    for neighbour in &neighbours[row.all()] {
                        let other = &direction[neighbour.other as usize];
                        let spring = &springs[neighbour.kind as usize];
                        let rotations = rotation + other.rotation(lanes);
                        let from_rotation = spring.arm.tip_displacement(lanes, rotations);
                        force.add(&spring.matrix, own - other.load(lanes) + from_rotation);
                    }
                    let force = force.finish();
                    *product = PackedVec::store(force);
                    let residual = residual.load(lanes);
                    (curvature, slope) = (curvature + own * force, slope + own * residual);
                }
                [PackedVec::store(curvature), PackedVec::store(slope)]
            })
        });
        let total = |index: usize| sums.iter().map(|band| band[index].sum()).sum();
        StepProducts { curvature: total(0), slope: total(1) }
    }

    /// `y = a x + b y`, where `x` is called exactly once for each body. Returns `yᵀ y`.
    #[inline(always)]
    pub fn axpby(
        &self,
        context: SolveContext<'_>,
        a: f32,
        x: impl Fn(usize) -> PackedVec + Sync,
        b: f32,
        y: &mut [PackedVec],
    ) -> f64 {
        let (chunks, simd_level) = (TaskChunks::new(y, &self.bands), context.simd_level);
        let sums = partition::map(context.scope, &self.bands, &|task, band| {
            let y = chunks.take(task);
            with_fixed_lanes!(simd_level, lanes => {
                let (a, b) = (lanes.f32x8([a; 8]), lanes.f32x8([b; 8]));
                let mut squares = PackedVec::ZERO.load(lanes);
                for (y, body) in y.iter_mut().zip(band) {
                    let sum = b * y.load(lanes) + a * x(body).load(lanes);
                    (*y, squares) = (PackedVec::store(sum), squares + sum * sum);
                }
                PackedVec::store(squares)
            })
        });
        sums.into_iter().map(PackedVec::sum).sum()
    }

    /// [`Level::axpby`] for an `x` that is in memory.
    pub fn axpby_slice(
        &self,
        context: SolveContext<'_>,
        a: f32,
        x: &[PackedVec],
        b: f32,
        y: &mut [PackedVec],
    ) {
        self.axpby(context, a, move |body| x[body], b, y);
    }

    /// `xᵀ y`.
    pub fn dot(&self, context: SolveContext<'_>, x: &[PackedVec], y: &[PackedVec]) -> f64 {
        let simd_level = context.simd_level;
        let sums = partition::map(context.scope, &self.bands, &|_, band| {
            let (x, y) = (&x[band.clone()], &y[band]);
            with_fixed_lanes!(simd_level, lanes => {
                let mut sum = PackedVec::ZERO.load(lanes);
                for (x, y) in x.iter().zip(y) {
                    sum = x.load(lanes) * y.load(lanes) + sum;
                }
                PackedVec::store(sum)
            })
        });
        sums.into_iter().map(PackedVec::sum).sum()
    }
}
