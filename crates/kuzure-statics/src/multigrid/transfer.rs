//! Restriction and prolongation between a level and the next coarser one.

use kuzure_core::with_fixed_lanes;
use kuzure_sparse::Mat6;

use super::SolveContext;
use super::aggregate::{Parent, octant_centre};
use super::coarsen::coarse_force;
use super::level::Level;
use super::packed::{PackedMat, PackedVec, ProductSum};
use crate::partition::{self, TaskChunks};

/// The rigid-body interpolation from aggregates to their members, and its transpose.
#[derive(Debug)]
pub struct Transfer {
    parents: Vec<Parent>,
    /// The first aggregate of each band.
    bounds: Vec<usize>,
    /// By octant, from a body's force to its aggregate's.
    restrictions: Vec<PackedMat>,
    /// By octant, from an aggregate's displacement to a body's.
    prolongations: Vec<PackedMat>,
}

impl Transfer {
    pub fn new(parents: Vec<Parent>, bounds: Vec<usize>) -> Self {
        let (mut restrictions, mut prolongations) = (Vec::new(), Vec::new());
        for octant in 0..8 {
            let matrix = Mat6::from_linear_map(|force| coarse_force(force, octant_centre(octant)));
            restrictions.push(PackedMat::narrow(&matrix));
            prolongations.push(PackedMat::narrow(&matrix.transposed()));
        }
        Self { parents, bounds, restrictions, prolongations }
    }

    /// Sums over each aggregate the residual that a forward sweep has left in `solution`.
    pub fn restrict(
        &self,
        context: SolveContext<'_>,
        level: &Level,
        solution: &[PackedVec],
        coarse_rhs: &mut [PackedVec],
    ) {
        let (chunks, simd_level) = (TaskChunks::new(coarse_rhs, &self.bounds), context.simd_level);
        partition::run(context.scope, level.bands.len() - 1, &|task| {
            let (sums, first) = (chunks.take(task), self.bounds[task]);
            let band = partition::range(&level.bands, task);
            sums.fill(PackedVec::ZERO);
            with_fixed_lanes!(simd_level, lanes => {
                let (couplings, neighbours) = (&level.couplings[..], &level.neighbours[..]);
                let restrictions = &self.restrictions[..8];
                for (row, parent) in level.rows[band.clone()].iter().zip(&self.parents[band]) {
                    let mut residual = ProductSum::new(lanes, &PackedVec::ZERO);
                    for neighbour in &neighbours[row.later()] {
                        let other = solution[neighbour.other as usize].load(lanes);
                        residual.add(&couplings[neighbour.kind as usize], other);
                    }
                    if let Some(sum) = sums.get_mut(parent.body() - first) {
                        let term = restrictions[parent.octant()].apply(lanes, residual.finish());
                        *sum = PackedVec::store(sum.load(lanes) + term);
                    }
                }
            });
        });
    }

    /// Adds each aggregate's rigid displacement to its members.
    pub fn prolong(
        &self,
        context: SolveContext<'_>,
        level: &Level,
        coarse_solution: &[PackedVec],
        solution: &mut [PackedVec],
    ) {
        let (chunks, simd_level) = (TaskChunks::new(solution, &level.bands), context.simd_level);
        partition::run(context.scope, level.bands.len() - 1, &|task| {
            let (solution, band) = (chunks.take(task), partition::range(&level.bands, task));
            with_fixed_lanes!(simd_level, lanes => {
                let prolongations = &self.prolongations[..8];
                for (fine, parent) in solution.iter_mut().zip(&self.parents[band]) {
                    if let Some(coarse) = coarse_solution.get(parent.body()) {
                        let term = prolongations[parent.octant()].apply(lanes, coarse.load(lanes));
                        *fine = PackedVec::store(fine.load(lanes) + term);
                    }
                }
            });
        });
    }
}
