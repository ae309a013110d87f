//! Changing a factor in place: new leaves, and changes of rank six.

use std::hint::black_box;

use kuzure_core::lanes::SimdLevel;

use super::{Cholesky, Column, Indefinite};
use crate::solve::block::{self, Block, PRODUCT, ZERO};
use crate::solve::products::{Left, inverse_root};
use crate::solve::registers::{Registers, with_registers};

/// The work of updating a column of `len` blocks.
fn column_work(len: u32) -> u64 {
    PRODUCT * u64::from(2 * len + 8)
}

impl Cholesky {
    /// Adds a node that hangs on one spring, which leaves the rest of the factor as it is.
    ///
    /// `pivot` is its diagonal block. `parent` is the node at the spring's other end, unless that
    /// is fixed, with the matrix that carries the leaf's loads over to it.
    pub fn push_leaf(
        &mut self,
        pivot: &Block,
        parent: Option<(u32, &Block)>,
    ) -> Result<u32, Indefinite> {
        debug_assert!(self.is_factored());
        self.inverses.push(block::inverse(pivot).ok_or(Indefinite)?);
        self.pivots.push(*pivot);
        let node = self.nodes() as u32;
        self.columns.push(Column { start: self.rows.len() as u32, len: parent.is_some().into() });
        self.column_of.push(node);
        if let Some((parent, carry)) = parent {
            self.rows.push(self.column_of[parent as usize]);
            self.blocks.push(block::negated(carry));
            self.fill += 1;
        }
        Ok(node)
    }

    /// About the work of an update at this node.
    pub fn update_work(&self, node: u32) -> u64 {
        let parent = |column: &Column| {
            self.rows[column.range()].first().map(|&row| self.columns[row as usize])
        };
        let first = self.columns[self.column_of[node as usize] as usize];
        std::iter::successors(Some(first), parent).map(|column| column_work(column.len)).sum()
    }

    /// Adds `W C Wᵀ` to the matrix, and returns the work. `W` has a block at each of some distinct
    /// nodes, which need not be coupled yet, and `C` is symmetric, of any sign.
    ///
    /// This is method C1 of Gill, Golub, Murray and Saunders (1974), in blocks. After an error the
    /// factor is useless.
    pub fn update(
        &mut self,
        path: SimdLevel,
        w: &[(u32, Block)],
        c: &Block,
    ) -> Result<u64, Indefinite> {
        debug_assert!(self.is_factored());
        let mut carried = Vec::with_capacity(32);
        carried.extend(w.iter().map(|&(node, value)| (self.column_of[node as usize], value)));
        carried.sort_unstable_by_key(|entry| entry.0);
        let work = with_registers!(path, on => self.climb(on, &mut carried, *c));
        if self.rows.len() > 2 * self.fill + 64 {
            self.compact();
        }
        work
    }

    /// Carries `W`, sorted by column, up the elimination tree.
    #[inline(always)]
    fn climb<R: Registers>(
        &mut self,
        on: R,
        w: &mut Vec<(u32, Block)>,
        mut c: Block,
    ) -> Result<u64, Indefinite> {
        let mut work = 0;
        while let Some((index, p)) = w.pop() {
            let index = index as usize;
            let cp = Left::new(on, &c).times_t(&p);
            Left::new(on, &p).add(&mut self.pivots[index], &cp);
            let root = inverse_root(on, &self.pivots[index]).ok_or(Indefinite)?;
            self.inverses[index] = Left::new(on, &root).times_t(&root);
            let gain = Left::new(on, &cp).times(&self.inverses[index]);
            Left::new(on, &gain).subtract_t(&mut c, &cp);

            self.align(index, w);
            let column = self.columns[index];
            let values = &mut self.blocks[column.range()];
            // `black_box` keeps each right side in memory, from where a broadcast costs nothing.
            for (value, (_, carried)) in values.iter().rev().zip(&mut *w) {
                Left::new(on, value).subtract(carried, black_box(&p));
            }
            for (value, (_, carried)) in values.iter_mut().rev().zip(&*w) {
                Left::new(on, carried).add(value, black_box(&gain));
            }
            work += column_work(column.len);
        }
        Ok(work)
    }

    /// Gives a column and `W` the same rows.
    fn align(&mut self, index: usize, w: &mut Vec<(u32, Block)>) {
        let old = self.columns[index].range();
        for (place, &row) in self.rows[old.clone()].iter().rev().enumerate() {
            let at = place + w[place..].iter().take_while(|entry| entry.0 < row).count();
            if w.get(at).is_none_or(|entry| entry.0 != row) {
                w.insert(at, (row, ZERO));
            }
        }
        if w.len() == old.len() {
            return;
        }
        self.columns[index] = Column { start: self.rows.len() as u32, len: w.len() as u32 };
        self.fill += w.len() - old.len();
        let mut old = old.peekable();
        for &(row, _) in w.iter().rev() {
            let kept = old.next_if(|&at| self.rows[at] == row);
            self.blocks.push(kept.map_or(ZERO, |at| self.blocks[at]));
            self.rows.push(row);
        }
    }

    /// Closes the gaps that grown columns left.
    fn compact(&mut self) {
        let mut columns: Vec<_> = self.columns.iter_mut().collect();
        columns.sort_unstable_by_key(|column| column.start);
        let mut end = 0;
        for column in columns {
            self.rows.copy_within(column.range(), end as usize);
            self.blocks.copy_within(column.range(), end as usize);
            column.start = end;
            end += column.len;
        }
        self.rows.truncate(end as usize);
        self.blocks.truncate(end as usize);
    }
}
