//! A sparse `L D Lᵀ` factor in 6×6 blocks, which can follow changes to its matrix.
//!
//! Columns are eliminated from the last to the first, so that a new node can be appended as a
//! leaf of the elimination tree.

mod order;
mod update;

use std::ops::Range;

use kuzure_core::lanes::SimdLevel;

use super::block::{self, Block, PRODUCT, Six, ZERO};
use super::products::{self, Left};
use super::registers::{Registers, with_registers};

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
        Self::in_stages(&vec![0; nodes], pairs, max_work)
    }

    /// The same, with each node's stage: all of a lower stage are eliminated first.
    pub fn in_stages(
        stages: &[u8],
        pairs: impl IntoIterator<Item = (u32, u32)>,
        max_work: u64,
    ) -> Option<Self> {
        let (nodes, eliminated) =
            (stages.len(), order::by_minimum_degree(stages, pairs, max_work)?);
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
    pub fn factor(&mut self, path: SimdLevel, budget: u64) -> Result<u64, Indefinite> {
        let (mut work, mut scratch) = (0, Vec::new());
        while self.unfactored > 0 && work < budget {
            let column = self.unfactored - 1;
            with_registers!(path, on => self.eliminate(on, column, &mut scratch))?;
            work += column_work(self.columns[column].len as usize);
            self.unfactored = column;
        }
        Ok(work)
    }

    /// Goes through the pivot's root, not its inverse, which would lose twice the digits at a hinge.
    #[inline(always)]
    fn eliminate<R: Registers>(
        &mut self,
        on: R,
        column: usize,
        halves: &mut Vec<Block>,
    ) -> Result<(), Indefinite> {
        let root = products::inverse_root(on, &self.pivots[column]).ok_or(Indefinite)?;
        self.inverses[column] = Left::new(on, &root).times_t(&root);
        let range = self.columns[column].range();
        halves.clear();
        for value in &mut self.blocks[range.clone()] {
            let half = Left::new(on, value).times(&root);
            *value = Left::new(on, &half).times_t(&root);
            halves.push(half);
        }
        let rows = &self.rows[range];
        for (first, (&target, right)) in rows.iter().zip(&*halves).enumerate() {
            Left::new(on, right).subtract_t(&mut self.pivots[target as usize], right);
            let mut at = self.columns[target as usize].start as usize;
            for (&row, half) in rows[first + 1..].iter().zip(&halves[first + 1..]) {
                while self.rows[at] != row {
                    at += 1;
                }
                Left::new(on, half).subtract_t(&mut self.blocks[at], right);
            }
        }
        Ok(())
    }

    /// Replaces a right-hand side, one entry a node, with the solution. Zeros in it save work.
    pub fn solve(&self, path: SimdLevel, values: &mut [Six]) {
        debug_assert!(self.is_factored());
        let mut by_column = vec![[0.0; 6]; self.nodes()];
        for (&column, value) in self.column_of.iter().zip(&*values) {
            by_column[column as usize] = *value;
        }
        with_registers!(path, on => self.substitute(on, &mut by_column));
        for (&column, value) in self.column_of.iter().zip(values) {
            *value = by_column[column as usize];
        }
    }

    #[inline(always)]
    fn substitute<R: Registers>(&self, on: R, values: &mut [Six]) {
        let entries =
            |column: &Column| self.blocks[column.range()].iter().zip(&self.rows[column.range()]);
        for (index, column) in self.columns.iter().enumerate().rev() {
            let known = values[index];
            if known == [0.0; 6] {
                continue;
            }
            for (value, &row) in entries(column) {
                let to = &mut values[row as usize];
                *to = products::Column::new(on, to).minus(Left::new(on, value).apply(&known)).get();
            }
            values[index] = Left::new(on, &self.inverses[index]).apply(&known).get();
        }
        for (index, column) in self.columns.iter().enumerate() {
            let terms = entries(column).map(|(value, &row)| (value, &values[row as usize]));
            values[index] = block::minus(values[index], &products::sum_transposed(on, terms));
        }
    }
}
