//! A sparse Cholesky factor in 6×6 blocks.

use super::block::{self, Block, Six, ZERO};
use super::ordering::Ordering;

/// The upper triangle of a matrix that is at least the identity, and then its factor. Rows and
/// columns are numbered by their turns in an [`Ordering`].
#[derive(Debug, Default)]
pub(super) struct Cholesky {
    pub diagonal: Vec<Block>,
    pub upper: Vec<Block>,
}

impl Cholesky {
    /// Starts from the identity.
    pub fn reset(&mut self, ordering: &Ordering) {
        let identity = std::array::from_fn(|i| std::array::from_fn(|j| f64::from(i == j)));
        self.diagonal.clear();
        self.diagonal.resize(ordering.positions.len(), identity);
        self.upper.clear();
        self.upper.resize(ordering.blocks(), ZERO);
    }

    #[inline(always)]
    pub fn factor(&mut self, ordering: &Ordering) {
        for position in 0..self.diagonal.len() {
            let (start, columns) = ordering.row(position);
            let end = start + columns.len();
            let (done, later) = self.upper.split_at_mut(end);
            let row = &mut done[start..];
            block::factor(&mut self.diagonal[position]);
            for entry in row.iter_mut() {
                block::divide(&self.diagonal[position], entry);
            }
            for (i, &target) in columns.iter().enumerate() {
                block::add_product(&mut self.diagonal[target as usize], -1.0, &row[i], &row[i]);
                let ((target_start, target_columns), mut at) = (ordering.row(target as usize), 0);
                for j in i + 1..columns.len() {
                    while target_columns[at] != columns[j] {
                        at += 1;
                    }
                    block::add_product(&mut later[target_start + at - end], -1.0, &row[i], &row[j]);
                }
            }
        }
    }

    /// Replaces a right-hand side by its solution.
    #[inline(always)]
    pub fn solve(&self, ordering: &Ordering, values: &mut [Six]) {
        for position in 0..values.len() {
            block::forward(&self.diagonal[position], &mut values[position]);
            let ((start, columns), known) = (ordering.row(position), values[position]);
            for (entry, &column) in self.upper[start..].iter().zip(columns) {
                block::add_transposed_times(&mut values[column as usize], -1.0, entry, &known);
            }
        }
        for position in (0..values.len()).rev() {
            let ((start, columns), mut value) = (ordering.row(position), values[position]);
            for (entry, &column) in self.upper[start..].iter().zip(columns) {
                block::add_times(&mut value, -1.0, entry, &values[column as usize]);
            }
            block::backward(&self.diagonal[position], &mut value);
            values[position] = value;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_solution_times_its_matrix_is_the_right_hand_side() {
        let mut rng = fastrand::Rng::with_seed(4);
        let blocks: Vec<[u32; 2]> = (0..90).map(|_| [rng.u32(..15), rng.u32(15..40)]).collect();
        let (mut ordering, mut matrix) = (Ordering::default(), Cholesky::default());
        ordering.analyse(40, blocks.iter().copied(), u64::MAX).unwrap();
        matrix.reset(&ordering);
        let mut six = || [0; 6].map(|_| rng.f64() - 0.5);
        let solution: Vec<Six> = (0..40).map(|_| six()).collect();
        let mut values = solution.clone();
        for joint_state in blocks {
            // Adds [A B]ᵀ [A B] on the link's two bodies.
            let mut positions = joint_state.map(|body| ordering.positions[body as usize] as usize);
            positions.sort_unstable();
            let (sides, mut image): ([Block; 2], Six) =
                ([0; 2].map(|_| [0; 6].map(|_| six())), [0.0; 6]);
            let coupling = ordering.block(positions[0] as u32, positions[1] as u32);
            block::add_product(&mut matrix.upper[coupling], 1.0, &sides[0], &sides[1]);
            for (side, position) in sides.iter().zip(positions) {
                block::add_product(&mut matrix.diagonal[position], 1.0, side, side);
                block::add_times(&mut image, 1.0, side, &solution[position]);
            }
            for (side, position) in sides.iter().zip(positions) {
                block::add_transposed_times(&mut values[position], 1.0, side, &image);
            }
        }
        matrix.factor(&ordering);
        matrix.solve(&ordering, &mut values);
        let pairs = values.iter().flatten().zip(solution.iter().flatten());
        assert!(pairs.into_iter().all(|(found, right)| (found - right).abs() < 1e-12));
    }
}
