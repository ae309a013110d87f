//! Changing the factors in place: new leaf nodes, and rank-six updates and downdates.

use std::hint::black_box;

use kuzure_core::lanes::{FixedLanes, SimdLevel};
use kuzure_core::with_fixed_lanes;

use super::{Column, Ldlt, NotPositiveDefinite};
use crate::{Mat6, SimdMat6, cost};

impl Ldlt {
    /// Appends a node that one spring holds, which leaves the other columns unchanged, and returns
    /// its number.
    ///
    /// `pivot` is its diagonal block. Unless the spring's other end is fixed, `parent` is the node
    /// there, with the matrix that transfers the leaf's load to that node.
    pub fn push_leaf(
        &mut self,
        pivot: &Mat6,
        parent: Option<(u32, &Mat6)>,
    ) -> Result<u32, NotPositiveDefinite> {
        debug_assert!(self.is_factored());
        self.inverse_pivots.push(pivot.inverse().ok_or(NotPositiveDefinite)?);
        self.pivots.push(*pivot);
        let node = self.nodes() as u32;
        self.columns.push(Column { start: self.rows.len() as u32, len: parent.is_some().into() });
        self.column_of_node.push(node);
        if let Some((parent, transfer)) = parent {
            self.rows.push(self.column_of_node[parent as usize]);
            self.blocks.push(-*transfer);
            self.nonzero_blocks += 1;
        }
        Ok(node)
    }

    /// An estimate of the work of an [`Ldlt::update`] at this node.
    pub fn update_work(&self, node: u32) -> u64 {
        let parent = |column: &Column| {
            self.rows[column.range()].first().map(|&row| self.columns[row as usize])
        };
        let first = self.columns[self.column_of_node[node as usize] as usize];
        let path_to_root = std::iter::successors(Some(first), parent);
        path_to_root.map(|column| cost::update_work(column.len as usize)).sum()
    }

    /// Adds `W C Wᵀ` to the factored matrix, and returns the work. `W` has a block at each of some
    /// distinct nodes, which need not be adjacent yet. `C` is symmetric, and may be indefinite.
    ///
    /// This is method C1 of Gill, Golub, Murray and Saunders (1974), in blocks. After an error, the
    /// factors are invalid.
    pub fn update(
        &mut self,
        level: SimdLevel,
        w: &[(u32, Mat6)],
        c: &Mat6,
    ) -> Result<u64, NotPositiveDefinite> {
        debug_assert!(self.is_factored());
        let mut sorted = std::mem::take(&mut self.scratch.update_column);
        sorted.clear();
        for &(node, block) in w {
            let row = self.column_of_node[node as usize];
            sorted.insert(sorted.partition_point(|entry| entry.0 < row), (row, block));
        }
        let work = with_fixed_lanes!(level, lanes => self.update_path(lanes, &mut sorted, *c));
        self.scratch.update_column = sorted;
        if self.rows.len() > 2 * self.nonzero_blocks + 64 {
            self.compact();
        }
        work
    }

    /// Updates the columns on the path from `W`'s last row to the root of the elimination tree.
    #[inline(always)]
    fn update_path<L: FixedLanes>(
        &mut self,
        lanes: L,
        w: &mut Vec<(u32, Mat6)>,
        mut c: Mat6,
    ) -> Result<u64, NotPositiveDefinite> {
        let mut work = 0;
        while let Some((index, p)) = w.pop() {
            let index = index as usize;
            let c_pt = SimdMat6::load(lanes, &c).mul_mat_transpose(&p);
            SimdMat6::load(lanes, &p).add_mul_mat(&c_pt, &mut self.pivots[index]);
            self.invert_pivot(lanes, index)?;
            let gain = SimdMat6::load(lanes, &c_pt).mul_mat(&self.inverse_pivots[index]);
            SimdMat6::load(lanes, &gain).sub_mul_mat_transpose(&c_pt, &mut c);

            self.merge_patterns(index, w);
            let column = self.columns[index];
            let blocks = &mut self.blocks[column.range()];
            // `black_box` keeps each right operand in memory, from where a broadcast is free.
            for (block, (_, w_block)) in blocks.iter().rev().zip(&mut *w) {
                SimdMat6::load(lanes, block).sub_mul_mat(black_box(&p), w_block);
            }
            for (block, (_, w_block)) in blocks.iter_mut().rev().zip(&*w) {
                SimdMat6::load(lanes, w_block).add_mul_mat(black_box(&gain), block);
            }
            work += cost::update_work(column.len as usize);
        }
        Ok(work)
    }

    /// Gives a column and `W` the union of their rows.
    #[inline(never)]
    fn merge_patterns(&mut self, column: usize, w: &mut Vec<(u32, Mat6)>) {
        let old = self.columns[column].range();
        for (merged, &row) in self.rows[old.clone()].iter().rev().enumerate() {
            let index = merged + w[merged..].iter().take_while(|entry| entry.0 < row).count();
            if w.get(index).is_none_or(|entry| entry.0 != row) {
                w.insert(index, (row, Mat6::ZERO));
            }
        }
        if w.len() == old.len() {
            return;
        }
        self.columns[column] = Column { start: self.rows.len() as u32, len: w.len() as u32 };
        self.nonzero_blocks += w.len() - old.len();
        let mut old = old.peekable();
        for &(row, _) in w.iter().rev() {
            let kept = old.next_if(|&index| self.rows[index] == row);
            self.blocks.push(kept.map_or(Mat6::ZERO, |index| self.blocks[index]));
            self.rows.push(row);
        }
    }

    /// Closes the gaps that grown columns left.
    fn compact(&mut self) {
        let by_start = &mut self.scratch.columns_by_start;
        by_start.clear();
        by_start
            .extend((0..).zip(&self.columns).map(|(i, column)| u64::from(column.start) << 32 | i));
        by_start.sort_unstable();
        let mut end = 0;
        for &key in &*by_start {
            let column = &mut self.columns[key as u32 as usize];
            self.rows.copy_within(column.range(), end as usize);
            self.blocks.copy_within(column.range(), end as usize);
            column.start = end;
            end += column.len;
        }
        self.rows.truncate(end as usize);
        self.blocks.truncate(end as usize);
    }
}
