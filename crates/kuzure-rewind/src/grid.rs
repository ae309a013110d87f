//! Finds the boxes that overlap a box.

use kuzure_core::math::{Aabb, Vec3};

const NONE: u32 = u32::MAX;

/// A hashed grid of numbered boxes. Its answers depend only on the order of insertion.
#[derive(Clone)]
pub(crate) struct Grid {
    per_metre: f32,
    /// The newest link of each bucket.
    heads: Vec<u32>,
    links: Vec<Link>,
    boxes: Vec<(Aabb, u32)>,
}

/// One box in one cell.
#[derive(Clone, Copy)]
struct Link {
    cell: u32,
    entry: u32,
    next: u32,
}

impl Grid {
    /// A grid with cells of `side` metres that is quick for about `boxes` boxes.
    pub fn new(side: f32, boxes: usize) -> Self {
        let heads = vec![NONE; (4 * boxes).next_power_of_two()];
        Self { per_metre: 1.0 / side, heads, links: Vec::new(), boxes: Vec::new() }
    }

    pub fn clear(&mut self) {
        self.heads.fill(NONE);
        self.links.clear();
        self.boxes.clear();
    }

    pub fn insert(&mut self, id: usize, bounds: Aabb) {
        let entry = self.boxes.len() as u32;
        self.boxes.push((bounds, id as u32));
        all_cells(self.cell(bounds.min), self.cell(bounds.max), |cell| {
            let bucket = self.bucket(cell);
            let next = std::mem::replace(&mut self.heads[bucket], self.links.len() as u32);
            self.links.push(Link { cell, entry, next });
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
            while let Some(link) = self.links.get(next as usize) {
                next = link.next;
                let (other, id) = &self.boxes[link.entry as usize];
                // Of the cells that two boxes share, only one holds the corner of their overlap.
                if link.cell == cell
                    && other.overlaps(bounds)
                    && name(self.cell(other.min.max(bounds.min))) == cell
                    && !passes(*id as usize)
                {
                    return false;
                }
            }
            true
        })
    }

    fn cell(&self, point: Vec3) -> [i32; 3] {
        // The offset makes a cast round down, which is much quicker than `floor`.
        point.to_array().map(|value| (value * self.per_metre + 4096.0) as i32)
    }

    fn bucket(&self, cell: u32) -> usize {
        (cell.wrapping_mul(0x9e37_79b1) >> 10) as usize & (self.heads.len() - 1)
    }
}

/// Cells that share a name are over a thousand cells apart.
fn name([x, y, z]: [i32; 3]) -> u32 {
    (x as u32 & 0x7ff) | (y as u32 & 0x3ff) << 11 | (z as u32) << 21
}

fn all_cells(low: [i32; 3], high: [i32; 3], mut passes: impl FnMut(u32) -> bool) -> bool {
    for z in low[2]..high[2] + 1 {
        for y in low[1]..high[1] + 1 {
            for x in low[0]..high[0] + 1 {
                if !passes(name([x, y, z])) {
                    return false;
                }
            }
        }
    }
    true
}
