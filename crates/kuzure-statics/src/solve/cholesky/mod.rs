//! A sparse `L D Lᵀ` factor in 6×6 blocks, which can follow changes to its matrix.
//!
//! Columns are eliminated from the last to the first, so that a new node can be appended as a
//! leaf of the elimination tree.

mod order;
mod update;

use std::ops::Range;

use kuzure_core::lanes::Path;
use kuzure_core::with_lanes;

use super::block::{self, Block, PRODUCT, Six, ZERO};

/// The matrix is not positive definite, or rounding makes it seem so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Indefinite;

/// Where a column's rows and blocks lie. Its rows fall, so the first is its parent.
#[derive(Clone, Copy, Debug, Default)]
struct Column {
    start: u32,
    len: u32,
}

impl Column {
    #[inline(always)]
    fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

/// The factor of a symmetric matrix with one row of blocks a node.
///
/// Make its pattern with [`Cholesky::ordered`], then [`add`](Cholesky::add) the matrix,
/// [`factor`](Cholesky::factor) and [`solve`](Cholesky::solve).
#[derive(Clone, Debug, Default)]
pub struct Cholesky {
    column_of: Vec<u32>,
    columns: Vec<Column>,
    rows: Vec<u32>,
    blocks: Vec<Block>,
    pivots: Vec<Block>,
    inverses: Vec<Block>,
    /// The columns below this still hold the matrix.
    unfactored: usize,
    /// The blocks in use. Columns that have grown leave others behind.
    fill: usize,
}

/// The work of eliminating a column of `len` blocks.
fn column_work(len: usize) -> u64 {
    PRODUCT * (len * (len + 7) / 2 + 6) as u64
}

impl Cholesky {
    /// A zero matrix with room for the factor, given the pairs of nodes that are coupled. There
    /// is none if factoring would take more than `max_work`.
    pub fn ordered(
        nodes: usize,
        pairs: impl IntoIterator<Item = (u32, u32)>,
        max_work: u64,
    ) -> Option<Self> {
        let eliminated = order::by_minimum_degree(nodes, pairs, max_work)?;
        let mut factor = Self { column_of: vec![0; nodes], ..Self::default() };
        for (column, (node, neighbours)) in eliminated.iter().rev().enumerate() {
            factor.column_of[*node as usize] = column as u32;
            let start = factor.rows.len();
            factor.rows.extend(neighbours.iter().map(|&other| factor.column_of[other as usize]));
            factor.rows[start..].sort_unstable_by(|a, b| b.cmp(a));
            factor.columns.push(Column { start: start as u32, len: neighbours.len() as u32 });
        }
        factor.fill = factor.rows.len();
        factor.clear();
        Some(factor)
    }

    /// Returns to a zero matrix of the same pattern.
    pub fn clear(&mut self) {
        let nodes = self.columns.len();
        for (blocks, len) in [
            (&mut self.blocks, self.rows.len()),
            (&mut self.pivots, nodes),
            (&mut self.inverses, nodes),
        ] {
            blocks.clear();
            blocks.resize(len, ZERO);
        }
        self.unfactored = nodes;
    }

    /// Adds `factor` times a block at the rows of one node and the columns of another, and, off
    /// the diagonal, its transpose opposite. Panics if the two were not given as a pair.
    pub fn add(&mut self, row: u32, column: u32, value: &Block, factor: f64) {
        let (row, column) = (self.column_of[row as usize], self.column_of[column as usize]);
        if row == column {
            return block::add_scaled(&mut self.pivots[row as usize], value, factor);
        }
        let value = if row < column { *value } else { block::transposed(value) };
        let range = self.columns[row.max(column) as usize].range();
        let found = self.rows[range.clone()].binary_search_by(|at| row.min(column).cmp(at));
        let at = range.start + found.expect("the pattern holds every pair that it was given");
        block::add_scaled(&mut self.blocks[at], &value, factor);
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.columns.len()
    }

    /// The work of one [`Cholesky::solve`].
    pub fn solve_work(&self) -> u64 {
        (2 * self.fill + 2 * self.nodes()) as u64
    }

    /// The work of a whole [`Cholesky::factor`].
    pub fn factor_work(&self) -> u64 {
        self.columns.iter().map(|column| column_work(column.len as usize)).sum()
    }

    /// Whether [`Cholesky::factor`] has come to its end.
    pub fn is_factored(&self) -> bool {
        self.unfactored == 0
    }

    /// Goes on factoring until it is done or has spent `budget`, and returns what it spent.
    pub fn factor(&mut self, path: Path, budget: u64) -> Result<u64, Indefinite> {
        let (mut work, mut scratch) = (0, Vec::new());
        while self.unfactored > 0 && work < budget {
            let column = self.unfactored - 1;
            with_lanes!(path, _lanes => self.eliminate(column, &mut scratch))?;
            work += column_work(self.columns[column].len as usize);
            self.unfactored = column;
        }
        Ok(work)
    }

    /// Goes through the pivot's root, not its inverse, which would lose twice the digits at a hinge.
    #[inline(always)]
    fn eliminate(&mut self, column: usize, halves: &mut Vec<Block>) -> Result<(), Indefinite> {
        let root = block::inverse_root(&self.pivots[column]).ok_or(Indefinite)?;
        let root_t = block::transposed(&root);
        self.inverses[column] = block::product(&root, &root_t);
        let range = self.columns[column].range();
        halves.clear();
        for value in &mut self.blocks[range.clone()] {
            let half = block::product(value, &root);
            *value = block::product(&half, &root_t);
            halves.push(half);
        }
        let rows = &self.rows[range];
        for (first, &target) in rows.iter().enumerate() {
            let right = block::negated(&block::transposed(&halves[first]));
            block::add_product(&mut self.pivots[target as usize], &halves[first], &right);
            let mut at = self.columns[target as usize].start as usize;
            for (&row, half) in rows[first + 1..].iter().zip(&halves[first + 1..]) {
                while self.rows[at] != row {
                    at += 1;
                }
                block::add_product(&mut self.blocks[at], half, &right);
            }
        }
        Ok(())
    }

    /// Replaces a right-hand side, one entry a node, with the solution. Zeros in it save work.
    pub fn solve(&self, path: Path, values: &mut [Six]) {
        debug_assert!(self.is_factored());
        let mut by_column = vec![[0.0; 6]; self.nodes()];
        for (&column, value) in self.column_of.iter().zip(&*values) {
            by_column[column as usize] = *value;
        }
        with_lanes!(path, _lanes => self.substitute(&mut by_column));
        for (&column, value) in self.column_of.iter().zip(values) {
            *value = by_column[column as usize];
        }
    }

    #[inline(always)]
    fn substitute(&self, values: &mut [Six]) {
        for (index, column) in self.columns.iter().enumerate().rev() {
            let known = values[index];
            if known == [0.0; 6] {
                continue;
            }
            for (&row, value) in self.rows[column.range()].iter().zip(&self.blocks[column.range()])
            {
                let to = &mut values[row as usize];
                *to = block::minus(*to, &block::apply(value, &known));
            }
            values[index] = block::apply(&self.inverses[index], &known);
        }
        for (index, column) in self.columns.iter().enumerate() {
            let mut sums = ZERO;
            for (&row, value) in self.rows[column.range()].iter().zip(&self.blocks[column.range()])
            {
                let known = values[row as usize];
                for (sum, entries) in sums.iter_mut().zip(value) {
                    *sum = block::plus(*sum, &block::entrywise(known, entries));
                }
            }
            for (value, sum) in values[index].iter_mut().zip(sums) {
                *value -= block::total(sum);
            }
        }
    }
}
