//! The order in which to eliminate bodies, and the blocks that this fills in.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The pattern of a sparse Cholesky factor, by minimum degree.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ordering {
    /// Each body's turn.
    pub positions: Vec<u32>,
    /// For each turn, where its row starts in `columns`; and then the end of the last.
    starts: Vec<u32>,
    /// The later turns that each row couples to, ascending.
    columns: Vec<u32>,
    neighbours: Vec<Vec<u32>>,
    queue: BinaryHeap<Reverse<(u32, u32)>>,
    merged: Vec<u32>,
}

const WAITING: u32 = u32::MAX;

impl Ordering {
    /// Orders `count` bodies, and returns the number of block products in one factorisation. It gives
    /// up once that passes `limit`. The order of `blocks` does not matter.
    pub fn analyse(
        &mut self,
        count: usize,
        blocks: impl Iterator<Item = [u32; 2]>,
        limit: u64,
    ) -> Option<u64> {
        self.connect(count, blocks);
        self.starts.clear();
        self.columns.clear();
        let mut products = 0;
        while let Some(Reverse((degree, body))) = self.queue.pop() {
            if self.positions[body as usize] != WAITING
                || degree as usize != self.neighbours[body as usize].len()
            {
                continue;
            }
            products += (u64::from(degree) + 1) * (u64::from(degree) + 2) / 2;
            if products > limit {
                return None;
            }
            self.positions[body as usize] = self.starts.len() as u32;
            self.starts.push(self.columns.len() as u32);
            self.eliminate(body);
        }
        self.starts.push(self.columns.len() as u32);
        for column in &mut self.columns {
            *column = self.positions[*column as usize];
        }
        for row in self.starts.windows(2) {
            self.columns[row[0] as usize..row[1] as usize].sort_unstable();
        }
        Some(products)
    }

    /// The index of a row's first block, and the turns of all its blocks.
    #[inline(always)]
    pub fn row(&self, position: usize) -> (usize, &[u32]) {
        let start = self.starts[position] as usize;
        (start, &self.columns[start..self.starts[position + 1] as usize])
    }

    /// The number of blocks off the diagonal.
    pub fn blocks(&self) -> usize {
        self.columns.len()
    }

    /// The index of the block that couples two linked turns, the earlier first.
    pub fn block(&self, earlier: u32, later: u32) -> usize {
        let (start, columns) = self.row(earlier as usize);
        start + columns.partition_point(|&column| column < later)
    }

    fn connect(&mut self, count: usize, blocks: impl Iterator<Item = [u32; 2]>) {
        self.neighbours.resize_with(self.neighbours.len().max(count), Vec::new);
        self.neighbours[..count].iter_mut().for_each(Vec::clear);
        for [a, b] in blocks {
            self.neighbours[a as usize].push(b);
            self.neighbours[b as usize].push(a);
        }
        self.queue.clear();
        for (body, list) in (0..).zip(&mut self.neighbours[..count]) {
            list.sort_unstable();
            list.dedup();
            self.queue.push(Reverse((list.len() as u32, body)));
        }
        self.positions.clear();
        self.positions.resize(count, WAITING);
    }

    /// Records a body's row, and links all its neighbours to each other.
    fn eliminate(&mut self, body: u32) {
        let start = self.columns.len();
        self.columns.extend_from_slice(&self.neighbours[body as usize]);
        let row = &self.columns[start..];
        for &other in row {
            let list = &mut self.neighbours[other as usize];
            self.merged.clear();
            let mut added = row.iter().copied().filter(|&next| next != other).peekable();
            for &known in list.iter().filter(|&&known| known != body) {
                self.merged.extend(std::iter::from_fn(|| added.next_if(|&next| next < known)));
                added.next_if_eq(&known);
                self.merged.push(known);
            }
            self.merged.extend(added);
            list.clone_from(&self.merged);
            self.queue.push(Reverse((list.len() as u32, other)));
        }
    }
}
