//! A sparse `L D Lᵀ` factorisation in 6×6 blocks, which can be updated in place.
//!
//! Columns are eliminated from the last to the first, so that a new node can be appended as a
//! leaf of the elimination tree.

mod factor;
mod solve;
mod update;

use std::ops::Range;

use crate::{EliminationOrder, Mat6, cost};

/// The matrix is not positive definite, or rounding makes it seem so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotPositiveDefinite;

/// A column's range in `rows` and `blocks`. Its rows descend, so the first is its parent in the
/// elimination tree.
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

/// Where an off-diagonal block is stored. Valid until the pattern is set again or updated.
#[derive(Clone, Copy, Debug, Default)]
pub struct BlockIndex {
    index: u32,
    is_transposed: bool,
}

/// A symmetric matrix with one block row a node, and then its factors.
///
/// Call [`set_pattern`](Ldlt::set_pattern) once for a graph. For each matrix on that graph,
/// [`clear`](Ldlt::clear), [`add`](Ldlt::add), [`factor`](Ldlt::factor) and [`solve`](Ldlt::solve).
#[derive(Clone, Debug, Default)]
pub struct Ldlt {
    column_of_node: Vec<u32>,
    columns: Vec<Column>,
    /// The row of each off-diagonal block.
    rows: Vec<u32>,
    /// The off-diagonal blocks of the matrix, and then of `L`.
    blocks: Vec<Mat6>,
    /// The diagonal blocks of the matrix, and then of `D`.
    pivots: Vec<Mat6>,
    inverse_pivots: Vec<Mat6>,
    /// The columns below this are not yet eliminated.
    unfactored: usize,
    /// The number of blocks in use. A column that grows moves to the end and leaves a gap.
    nonzero_blocks: usize,
    pivot_floor: Option<f64>,
    scratch: Scratch,
}

/// Buffers that are kept between calls only for their capacity.
#[derive(Debug, Default)]
struct Scratch {
    /// The column of the Cholesky factor `L D^½` that is being eliminated.
    cholesky_column: Vec<Mat6>,
    /// The blocks of an update's `W`, by ascending row.
    update_column: Vec<(u32, Mat6)>,
    /// Each column's start in the high half and its index in the low half.
    columns_by_start: Vec<u64>,
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Ldlt {
    /// A zero matrix with the pattern of a successful analysis.
    pub fn new(order: &EliminationOrder) -> Self {
        let mut ldlt = Self::default();
        ldlt.set_pattern(order);
        ldlt
    }

    /// Becomes a zero matrix with the pattern of a successful analysis. Keeps the pivot floor.
    pub fn set_pattern(&mut self, order: &EliminationOrder) {
        self.column_of_node.resize(order.columns().len(), 0);
        self.columns.clear();
        self.rows.clear();
        for (column, (node, neighbours)) in (0..).zip(order.columns().rev()) {
            self.column_of_node[node as usize] = column;
            let start = self.rows.len();
            self.rows.extend(neighbours.iter().map(|&other| self.column_of_node[other as usize]));
            self.rows[start..].sort_unstable();
            self.rows[start..].reverse();
            self.columns.push(Column { start: start as u32, len: neighbours.len() as u32 });
        }
        self.nonzero_blocks = self.rows.len();
        self.clear();
    }

    /// Raises every scalar pivot below `floor` to it. If the matrix is known to be at least `2 floor`
    /// times the identity, a lower pivot is rounding, and only a non-finite one is then an error.
    pub fn set_pivot_floor(&mut self, floor: f64) {
        self.pivot_floor = Some(floor);
    }

    /// Becomes a zero matrix of the same pattern.
    pub fn clear(&mut self) {
        let nodes = self.nodes();
        self.blocks.clear();
        self.blocks.resize(self.rows.len(), Mat6::ZERO);
        self.pivots.clear();
        self.pivots.resize(nodes, Mat6::ZERO);
        self.inverse_pivots.resize(nodes, Mat6::ZERO);
        self.unfactored = nodes;
    }

    /// Adds `scale` times a block at the rows of one node and the columns of another, and, off the
    /// diagonal, its transpose opposite. Panics if the pattern has no such block.
    pub fn add(&mut self, row_node: u32, column_node: u32, block: &Mat6, scale: f64) {
        if row_node == column_node {
            self.diagonal_mut(row_node).add_scaled(block, scale);
        } else {
            self.add_at(self.block_index(row_node, column_node), block, scale);
        }
    }

    /// A node's diagonal block, to assemble in place before factoring.
    #[inline]
    pub fn diagonal_mut(&mut self, node: u32) -> &mut Mat6 {
        &mut self.pivots[self.column_of_node[node as usize] as usize]
    }

    /// Finds the block of two different nodes, for repeated assembly with [`Ldlt::add_at`]. Panics
    /// if the pattern has no such block.
    pub fn block_index(&self, row_node: u32, column_node: u32) -> BlockIndex {
        let row = self.column_of_node[row_node as usize];
        let column = self.column_of_node[column_node as usize];
        let range = self.columns[row.max(column) as usize].range();
        let found = self.rows[range.clone()].binary_search_by(|other| row.min(column).cmp(other));
        let index = range.start + found.expect("the two nodes were given as an edge");
        BlockIndex { index: index as u32, is_transposed: row > column }
    }

    /// As [`Ldlt::add`], for a block that has been looked up.
    #[inline(always)]
    pub fn add_at(&mut self, at: BlockIndex, block: &Mat6, scale: f64) {
        let block = if at.is_transposed { &block.transposed() } else { block };
        self.blocks[at.index as usize].add_scaled(block, scale);
    }

    /// The number of nodes.
    #[inline]
    pub fn nodes(&self) -> usize {
        self.columns.len()
    }

    /// Whether [`Ldlt::factor`] has eliminated every column.
    #[inline]
    pub fn is_factored(&self) -> bool {
        self.unfactored == 0
    }

    /// The work of one [`Ldlt::solve`].
    pub fn solve_work(&self) -> u64 {
        (2 * self.nonzero_blocks + 2 * self.nodes()) as u64
    }

    /// The work of a whole [`Ldlt::factor`].
    pub fn factor_work(&self) -> u64 {
        self.columns.iter().map(|column| cost::elimination_work(column.len as usize)).sum()
    }
}
