//! Finding cells of the structure for fragments at rest.

use kuzure_core::math::Vec3;
use kuzure_statics::cracking::Voxel;
use kuzure_statics::lattice::Lattice;
use kuzure_statics::live::LiveStructure;
use kuzure_voxel::{Cell, Region, shifted};
use rustc_hash::FxHashSet;

use super::fragment::MovingGrid;
use crate::tuning::MAX_LANDING_SHIFT;

/// Whether a voxel on top of a cell would be held: by the ground, or by a voxel that is no sand.
pub(super) fn is_support(structure: &LiveStructure, cell: Cell) -> bool {
    let is_firm =
        |voxel: Voxel| voxel.anchor || !structure.factory().materials()[voxel.material].loose;
    structure.get(cell).map_or_else(|| !structure.is_air(cell), is_firm)
}

/// The voxels of a heap, in the cells that they would take.
pub(super) struct Landing<'a> {
    structure: &'a LiveStructure,
    grid: MovingGrid,
    taken: FxHashSet<Cell>,
    pub voxels: Vec<(Cell, Voxel)>,
}

impl<'a> Landing<'a> {
    pub fn new(structure: &'a LiveStructure, grid: MovingGrid) -> Self {
        Self { structure, grid, taken: FxHashSet::default(), voxels: Vec::new() }
    }

    fn is_free(&self, cell: Cell) -> bool {
        self.structure.is_air(cell) && !self.taken.contains(&cell)
    }

    fn supports(&self, cell: Cell) -> bool {
        self.taken.contains(&cell) || is_support(self.structure, cell)
    }

    /// Adds a piece, turned square and moved to the nearest cells where it has room and support.
    /// Returns `None` if that would move any of it far.
    pub fn add(&mut self, piece: &Lattice, from: MovingGrid) -> Option<()> {
        let voxels: Vec<_> = piece.voxels().collect();
        let (first, size) = (voxels.first()?.0, self.grid.placement.voxel_size);
        let axes = [0, 1, 2]
            .map(|axis| self.grid.nearest_axis(from.pose.rotation.rotate(Vec3::unit(axis))));
        let start = self.grid.cell_at(from.centre(first));
        let place = |cell: Cell, start: Cell| {
            (0..3).fold(start, |at, axis| {
                shifted(at, axes[axis].0, axes[axis].1 * (cell[axis] - first[axis]))
            })
        };
        let shift = |cell: Cell, start| self.grid.centre(place(cell, start)) - from.centre(cell);
        let mean = voxels.iter().fold(Vec3::ZERO, |sum, it| sum + shift(it.0, start))
            * (1.0 / voxels.len() as f32);
        let mut starts: Vec<_> = Region::new(start.map(|at| at - 1), [3; 3]).cells().collect();
        let distance =
            |other: &Cell| (mean + self.grid.centre(*other) - self.grid.centre(start)).length();
        starts.sort_by(|a, b| distance(a).total_cmp(&distance(b)));

        let limit = MAX_LANDING_SHIFT[usize::from(voxels.len() > 1)] * size;
        let fits = |&start: &Cell| {
            voxels
                .iter()
                .all(|it| shift(it.0, start).length() <= limit && self.is_free(place(it.0, start)))
                && voxels.iter().any(|it| self.supports(shifted(place(it.0, start), 1, -1)))
        };
        let start = starts.into_iter().find(fits)?;
        for (cell, voxel) in voxels {
            self.taken.insert(place(cell, start)).then_some(())?;
            self.voxels.push((place(cell, start), voxel));
        }
        Some(())
    }
}
