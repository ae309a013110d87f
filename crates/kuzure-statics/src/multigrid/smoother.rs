//! Block Gauss-Seidel, with the bands of a level in red-black order.

#![allow(unsafe_code)]

use std::ops::Range;

use kuzure_core::executor::DisjointSlice;
use kuzure_core::lanes::FixedLanes;
use kuzure_core::with_fixed_lanes;

use super::SolveContext;
use super::level::Level;
use super::packed::{PackedVec, ProductSum};
use crate::partition;

impl Level {
    /// One sweep: forward from a zero guess, or else backward from `solution`.
    pub fn smooth<const FORWARD: bool>(
        &self,
        context: SolveContext<'_>,
        rhs: &[PackedVec],
        solution: &mut [PackedVec],
    ) {
        let solution = DisjointSlice::new(solution);
        let simd_level = context.simd_level;
        for parity in if FORWARD { [0, 1] } else { [1, 0] } {
            partition::run(context.scope, (self.bands.len() - parity) / 2, &|task| {
                let band = partition::range(&self.bands, 2 * task + parity);
                // SAFETY: the tasks of one stage have distinct bands of one parity, so none is
                // adjacent to another.
                with_fixed_lanes!(simd_level, lanes => unsafe {
                    self.smooth_band::<FORWARD>(lanes, band, rhs, &solution);
                });
            });
        }
    }

    /// # Safety
    /// No other thread may smooth this band or one adjacent to it at the same time.
    #[inline(always)]
    unsafe fn smooth_band<const FORWARD: bool>(
        &self,
        lanes: impl FixedLanes,
        band: Range<usize>,
        rhs: &[PackedVec],
        solution: &DisjointSlice<'_, PackedVec>,
    ) {
        let (couplings, inverses) = (&self.couplings[..], &self.inverses[..]);
        let (neighbours, solution) = (&self.neighbours[..], *solution);
        let (rows, rhs) = (&self.rows[band.clone()], &rhs[band.clone()]);
        for count in 0..rows.len() {
            let index = if FORWARD { count } else { rows.len() - 1 - count };
            let (row, mut force) = (&rows[index], ProductSum::new(lanes, &rhs[index]));
            for neighbour in &neighbours[if FORWARD { row.earlier() } else { row.all() }] {
                let other = solution.get(neighbour.other as usize).load(lanes);
                force.add(&couplings[neighbour.kind as usize], other);
            }
            let displacement = inverses[row.inverse_index as usize].apply(lanes, force.finish());
            // SAFETY: only the tasks of this band and the adjacent ones reach this body, as
            // `Level::new` asserts, and by the caller's promise only this task is running.
            *unsafe { solution.get_mut(band.start + index) } = PackedVec::store(displacement);
        }
    }
}
