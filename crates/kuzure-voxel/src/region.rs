//! Boxes of whole cells.

use std::array;

/// The coordinates of a voxel, with y up.
pub type Cell = [i32; 3];

/// The cell `by` steps from `cell` along an axis.
pub fn shifted(mut cell: Cell, axis: usize, by: i32) -> Cell {
    cell[axis] += by;
    cell
}

/// The six cells that share a face with a cell: below it, beside it, and last above it.
pub fn face_neighbours([x, y, z]: Cell) -> [Cell; 6] {
    [[x, y - 1, z], [x - 1, y, z], [x + 1, y, z], [x, y, z - 1], [x, y, z + 1], [x, y + 1, z]]
}

/// The largest difference of two cells on any axis.
pub fn chebyshev_distance(a: Cell, b: Cell) -> u32 {
    (0..3).map(|axis| a[axis].abs_diff(b[axis])).fold(0, u32::max)
}

/// The cells from `min`, inclusive, to `max`, exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Region {
    /// The lowest cell.
    pub min: Cell,
    /// One past the highest cell on each axis.
    pub max: Cell,
}

impl Region {
    /// The region of `size` cells whose lowest is `min`.
    pub fn new(min: Cell, size: [i32; 3]) -> Self {
        Self { min, max: array::from_fn(|axis| min[axis] + size[axis]) }
    }

    /// One cell.
    pub fn of(cell: Cell) -> Self {
        Self::new(cell, [1; 3])
    }

    /// The number of cells along each axis.
    pub fn size(&self) -> [i32; 3] {
        array::from_fn(|axis| self.max[axis] - self.min[axis])
    }

    /// The number of cells.
    pub fn volume(&self) -> u64 {
        self.size().iter().fold(1, |product, &side| product.saturating_mul(side as u64))
    }

    /// Whether a cell is inside.
    pub fn contains(&self, cell: Cell) -> bool {
        (0..3).all(|axis| (self.min[axis]..self.max[axis]).contains(&cell[axis]))
    }

    /// The smallest region that contains both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: array::from_fn(|axis| self.min[axis].min(other.min[axis])),
            max: array::from_fn(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    /// Every cell, lowest layer first.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        let along = move |axis: usize| self.min[axis]..self.max[axis];
        along(1).flat_map(move |y| along(2).flat_map(move |z| along(0).map(move |x| [x, y, z])))
    }

    /// The slab, one cell thick, with this region's outline at `at` on an axis.
    #[must_use]
    pub fn slab(mut self, axis: usize, at: i32) -> Self {
        (self.min[axis], self.max[axis]) = (at, at + 1);
        self
    }

    /// The parts below and from `at` on an axis.
    pub fn cut(self, axis: usize, at: i32) -> [Self; 2] {
        let (mut low, mut high) = (self, self);
        (low.max[axis], high.min[axis]) = (at, at);
        [low, high]
    }
}
