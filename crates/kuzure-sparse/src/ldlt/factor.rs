//! Right-looking numeric factorisation.

use kuzure_core::lanes::{FixedLanes, SimdLevel};
use kuzure_core::with_fixed_lanes;

use super::{Ldlt, NotPositiveDefinite};
use crate::simd::inverse_cholesky;
use crate::{Mat6, SimdMat6, cost};

impl Ldlt {
    /// Eliminates columns until none is left or `max_work` is spent, and returns the work. Another
    /// call resumes. After an error, the matrix must be cleared.
    pub fn factor(&mut self, level: SimdLevel, max_work: u64) -> Result<u64, NotPositiveDefinite> {
        let mut work = 0;
        while self.unfactored > 0 && work < max_work {
            let column = self.unfactored - 1;
            with_fixed_lanes!(level, lanes => self.eliminate(lanes, column))?;
            work += cost::elimination_work(self.columns[column].len as usize);
            self.unfactored = column;
        }
        Ok(work)
    }

    /// Stores the inverse of a column's pivot block, and returns its triangular square root.
    #[inline(always)]
    pub(super) fn invert_pivot<L: FixedLanes>(
        &mut self,
        lanes: L,
        column: usize,
    ) -> Result<Mat6, NotPositiveDefinite> {
        let floor = self.pivot_floor.unwrap_or(f64::NEG_INFINITY);
        let root =
            inverse_cholesky(lanes, &self.pivots[column], floor).ok_or(NotPositiveDefinite)?;
        self.inverse_pivots[column] = SimdMat6::load(lanes, &root).mul_mat_transpose(&root);
        Ok(root)
    }

    /// Forms the Schur complement from the square root of the inverse pivot. The inverse itself
    /// would lose twice as many digits where the pivot is nearly singular.
    #[inline(always)]
    fn eliminate<L: FixedLanes>(
        &mut self,
        lanes: L,
        column: usize,
    ) -> Result<(), NotPositiveDefinite> {
        let root = self.invert_pivot(lanes, column)?;
        let range = self.columns[column].range();
        let (blocks, cholesky) = (&mut self.blocks[..], &mut self.scratch.cholesky_column);
        cholesky.clear();
        for block in &mut blocks[range.clone()] {
            let scaled = SimdMat6::load(lanes, block).mul_mat(&root);
            *block = SimdMat6::load(lanes, &scaled).mul_mat_transpose(&root);
            cholesky.push(scaled);
        }
        let (all_rows, cholesky) = (&self.rows[..], &cholesky[..]);
        let rows = &all_rows[range];
        for (index, (&target, right)) in rows.iter().zip(cholesky).enumerate() {
            let pivot = &mut self.pivots[target as usize];
            SimdMat6::load(lanes, right).sub_mul_mat_transpose(right, pivot);
            let mut cursor = self.columns[target as usize].start as usize;
            for (&row, left) in rows[index + 1..].iter().zip(&cholesky[index + 1..]) {
                while all_rows[cursor] != row {
                    cursor += 1;
                }
                SimdMat6::load(lanes, left).sub_mul_mat_transpose(right, &mut blocks[cursor]);
            }
        }
        Ok(())
    }
}
