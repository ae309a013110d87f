//! The dense grid that an agent observes.

use kuzure_voxel::{Cell, Region};

/// An empty cell.
pub const AIR: i8 = 0;
/// A block that the agent placed.
pub const BLOCK: i8 = 1;
/// A fixed block of the site.
pub const TERRAIN: i8 = 2;

/// The cells of a site along x, y and z. They are indexed in C order: z varies fastest.
#[derive(Clone, Copy, Debug)]
pub struct GridSize(pub [usize; 3]);

impl GridSize {
    /// The number of cells.
    pub fn volume(self) -> usize {
        self.0.iter().product()
    }

    pub(super) fn index(self, [x, y, z]: [usize; 3]) -> usize {
        (x * self.0[1] + y) * self.0[2] + z
    }

    pub(super) fn cell(self, index: usize) -> [usize; 3] {
        [index / self.0[2] / self.0[1], index / self.0[2] % self.0[1], index % self.0[2]]
    }
}

/// The cells of a region, with z varying fastest.
pub(super) fn c_order(Region { min, max }: Region) -> impl Iterator<Item = Cell> {
    (min[0]..max[0]).flat_map(move |x| {
        (min[1]..max[1]).flat_map(move |y| (min[2]..max[2]).map(move |z| [x, y, z]))
    })
}
