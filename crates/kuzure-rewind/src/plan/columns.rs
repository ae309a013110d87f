//! Finds the moving pieces near a box, within one time slice.
//!
//! With an `AabbTree` (AVX2) in its place, planning 500 cubes that form in the air takes 121
//! million instructions instead of 103 million. Planning them at rest takes the same, within 1%.

use kuzure_core::math::Aabb;

/// A 2D grid of vertical columns. Debris is spread wide and moves up and down, so a box is in few
/// columns, and each column is contiguous in memory.
#[derive(Clone)]
pub(super) struct ColumnGrid {
    columns_per_metre: f32,
    /// The columns wrap around, this many along x and z. Both are powers of two.
    counts: [usize; 2],
    columns: Vec<Vec<(Aabb, u32)>>,
}

impl ColumnGrid {
    /// Columns that are `side` metres wide, and enough of them to cover `area`.
    pub fn new(side: f32, area: Aabb) -> Self {
        let count = |length: f32| ((length / side) as usize + 4).next_power_of_two().min(64);
        let counts = [count(area.size().x), count(area.size().z.max(area.size().y))];
        Self {
            columns_per_metre: 1.0 / side,
            counts,
            columns: vec![Vec::new(); counts[0] * counts[1]],
        }
    }

    pub fn insert(&mut self, id: usize, bounds: Aabb) {
        for cell in self.cells(&bounds) {
            let index = self.index(cell);
            self.columns[index].push((bounds, id as u32));
        }
    }

    /// Takes out a box that was inserted with these bounds.
    pub fn remove(&mut self, id: usize, bounds: Aabb) {
        for cell in self.cells(&bounds) {
            let index = self.index(cell);
            self.columns[index].retain(|entry| entry.1 != id as u32);
        }
    }

    /// Whether every box that overlaps `bounds` passes a test.
    pub fn all(&self, bounds: &Aabb, mut passes: impl FnMut(usize) -> bool) -> bool {
        self.cells(bounds).all(|cell| {
            self.columns[self.index(cell)].iter().all(|(other, id)| {
                let (low, high) = (other.min.max(bounds.min), other.max.min(bounds.max));
                (high - low).min_element() < 0.0
                    || [self.column_of(low.x), self.column_of(low.z)] != cell
                    || passes(*id as usize)
            })
        })
    }

    fn column_of(&self, metres: f32) -> usize {
        (metres * self.columns_per_metre + 4096.0) as u32 as usize
    }

    fn cells(&self, bounds: &Aabb) -> impl Iterator<Item = [usize; 2]> + use<> {
        let span = |low, high| self.column_of(low)..self.column_of(high) + 1;
        let (xs, zs) = (span(bounds.min.x, bounds.max.x), span(bounds.min.z, bounds.max.z));
        zs.flat_map(move |z| xs.clone().map(move |x| [x, z]))
    }

    fn index(&self, [x, z]: [usize; 2]) -> usize {
        (x & (self.counts[0] - 1)) + (z & (self.counts[1] - 1)) * self.counts[0]
    }
}
