//! Forward and back substitution.

use kuzure_core::lanes::{FixedLanes, SimdLevel};
use kuzure_core::with_fixed_lanes;

use super::{Column, Ldlt};
use crate::simd::sum_transpose_mul_vec;
use crate::{SimdMat6, SimdVec6, Vec6};

impl Ldlt {
    /// Replaces a right-hand side, indexed by node, with the solution. Zeros in it save work. Only
    /// the capacity of `scratch` matters.
    pub fn solve(&self, level: SimdLevel, values: &mut [Vec6], scratch: &mut Vec<Vec6>) {
        debug_assert!(self.is_factored() && values.len() == self.nodes());
        scratch.resize(self.nodes(), Vec6::ZERO);
        let permuted = &mut scratch[..];
        for (&column, value) in self.column_of_node.iter().zip(&*values) {
            permuted[column as usize] = *value;
        }
        with_fixed_lanes!(level, lanes => self.substitute(lanes, permuted));
        for (&column, value) in self.column_of_node.iter().zip(values) {
            *value = permuted[column as usize];
        }
    }

    #[inline(always)]
    fn substitute<L: FixedLanes>(&self, lanes: L, values: &mut [Vec6]) {
        let entries =
            |column: &Column| self.blocks[column.range()].iter().zip(&self.rows[column.range()]);
        for (index, column) in self.columns.iter().enumerate().rev() {
            let known = values[index];
            if known == Vec6::ZERO {
                continue;
            }
            for (block, &row) in entries(column) {
                let value = &mut values[row as usize];
                let product = SimdMat6::load(lanes, block).mul_vec(&known);
                *value = (SimdVec6::load(lanes, value) - product).to_vec6();
            }
            let inverse_pivot = SimdMat6::load(lanes, &self.inverse_pivots[index]);
            values[index] = inverse_pivot.mul_vec(&known).to_vec6();
        }
        for (index, column) in self.columns.iter().enumerate() {
            let terms = entries(column).map(|(block, &row)| (block, &values[row as usize]));
            let sum = sum_transpose_mul_vec(lanes, terms);
            values[index] -= sum;
        }
    }
}
