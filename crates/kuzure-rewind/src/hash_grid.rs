//! A uniform spatial hash, for boxes of similar size that are all inserted anew every few steps.
//!
//! [`AabbTree`](crate::tree::AabbTree) suits boxes of any size that last.

use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::random::hash;

const NONE: u32 = u32::MAX;

/// A hashed grid of numbered boxes. Its answers depend only on the order of insertion.
#[derive(Clone)]
pub struct HashGrid {
    cells_per_metre: f32,
    /// The newest node of each bucket's chain.
    heads: Vec<u32>,
    nodes: Vec<ChainNode>,
    boxes: Vec<(Aabb, u32)>,
}

/// One box in one cell.
#[derive(Clone, Copy)]
struct ChainNode {
    cell: u32,
    entry: u32,
    next: u32,
}

impl HashGrid {
    /// A grid with cells of `side` metres, and buckets for about `boxes` boxes.
    pub fn new(side: f32, boxes: usize) -> Self {
        let heads = vec![NONE; (4 * boxes).next_power_of_two()];
        Self { cells_per_metre: 1.0 / side, heads, nodes: Vec::new(), boxes: Vec::new() }
    }

    /// Removes all boxes, and keeps the memory.
    pub fn clear(&mut self) {
        self.heads.fill(NONE);
        self.nodes.clear();
        self.boxes.clear();
    }

    /// Adds a box. Several may share an id.
    #[inline]
    pub fn insert(&mut self, id: usize, bounds: Aabb) {
        let entry = self.boxes.len() as u32;
        self.boxes.push((bounds, id as u32));
        all_cells(self.cell(bounds.min), self.cell(bounds.max), |cell| {
            let bucket = self.bucket(cell);
            let next = std::mem::replace(&mut self.heads[bucket], self.nodes.len() as u32);
            self.nodes.push(ChainNode { cell, entry, next });
            true
        });
    }

    /// Calls `visit` once with the id of each box that overlaps `bounds`.
    pub fn query(&self, bounds: &Aabb, mut visit: impl FnMut(usize)) {
        self.all(bounds, |id| {
            visit(id);
            true
        });
    }

    /// Whether every box that overlaps `bounds` passes a test.
    pub fn all(&self, bounds: &Aabb, mut passes: impl FnMut(usize) -> bool) -> bool {
        all_cells(self.cell(bounds.min), self.cell(bounds.max), |cell| {
            let mut next = self.heads[self.bucket(cell)];
            while let Some(node) = self.nodes.get(next as usize) {
                next = node.next;
                let (other, id) = &self.boxes[node.entry as usize];
                // To report a pair once, only the cell with the least corner of their overlap does.
                if node.cell == cell
                    && other.overlaps(bounds)
                    && cell_key(self.cell(other.min.max(bounds.min))) == cell
                    && !passes(*id as usize)
                {
                    return false;
                }
            }
            true
        })
    }

    #[inline]
    fn cell(&self, point: Vec3) -> [i32; 3] {
        // The offset makes a cast round down, which is much quicker than `floor`.
        point.to_array().map(|value| (value * self.cells_per_metre + 4096.0) as i32)
    }

    #[inline]
    fn bucket(&self, cell: u32) -> usize {
        (hash(0, [cell.into()]) >> 40) as usize & (self.heads.len() - 1)
    }
}

/// Packs a cell's coordinates. Cells that share a key are over a thousand cells apart.
#[inline]
fn cell_key([x, y, z]: [i32; 3]) -> u32 {
    (x as u32 & 0x7ff) | (y as u32 & 0x3ff) << 11 | (z as u32) << 21
}

fn all_cells(low: [i32; 3], high: [i32; 3], mut passes: impl FnMut(u32) -> bool) -> bool {
    for z in low[2]..high[2] + 1 {
        for y in low[1]..high[1] + 1 {
            for x in low[0]..high[0] + 1 {
                if !passes(cell_key([x, y, z])) {
                    return false;
                }
            }
        }
    }
    true
}
