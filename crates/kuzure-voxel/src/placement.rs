//! Conversion between cells and metres.

use std::array;

use kuzure_core::math::Vec3;

use crate::grid::Grid;
use crate::region::Cell;

/// Where a grid lies in a world or in a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridPlacement {
    /// The cell whose lowest corner is at the origin.
    pub origin: Cell,
    /// The edge of a cell, in metres.
    pub voxel_size: f32,
}

impl GridPlacement {
    /// A cell's coordinates relative to the origin cell.
    pub fn to_local(self, cell: Cell) -> Cell {
        array::from_fn(|axis| cell[axis] - self.origin[axis])
    }

    /// The inverse of [`GridPlacement::to_local`].
    pub fn to_grid(self, local: Cell) -> Cell {
        array::from_fn(|axis| local[axis] + self.origin[axis])
    }

    /// The lowest corner of a cell, in metres.
    pub fn corner(self, cell: Cell) -> Vec3 {
        self.to_local(cell).map(|cells| cells as f32 * self.voxel_size).into()
    }

    /// The centre of a cell, in metres.
    pub fn centre(self, cell: Cell) -> Vec3 {
        self.to_local(cell).map(|cells| (cells as f32 + 0.5) * self.voxel_size).into()
    }

    /// The cell that contains a point, clamped to [`Grid::REACH`] cells from the origin.
    pub fn cell_at(self, point: Vec3) -> Cell {
        let reach = Grid::REACH as f32;
        let cells = |metres: f32| (metres / self.voxel_size).floor().clamp(-reach, reach) as i32;
        self.to_grid(point.to_array().map(cells))
    }
}
