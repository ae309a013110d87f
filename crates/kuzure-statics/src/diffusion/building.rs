//! The diffusion model as the judge of a builder's blocks.

use kuzure_core::progress::{Cancelled, Progress};
use kuzure_voxel::{Cell, MaterialId, Model, face_neighbours};

use super::{Field, Params};

impl Field {
    /// The fields of some blocks, and of the anchors that touch them. Other anchors are left out,
    /// so neither the result nor its cost depends on how much terrain is known.
    pub fn of_blocks(
        blocks: impl Iterator<Item = Cell>,
        is_anchor: impl Fn(Cell) -> bool,
        ground: Option<i32>,
        params: Params,
    ) -> Self {
        let blocks: Vec<_> = blocks.collect();
        let neighbours = blocks.iter().flat_map(|&cell| face_neighbours(cell));
        let mut anchors: Vec<_> = neighbours.filter(|&cell| is_anchor(cell)).collect();
        anchors.sort_unstable();
        anchors.dedup();
        let model = Model::of(blocks.iter().chain(&anchors).map(|&cell| (cell, MaterialId::STONE)));
        Self::new(&Model { anchors, ground_level: ground.unwrap_or(i32::MIN), ..model }, params)
    }

    /// [Erodes](Self::erode), and returns the voxels that vanished or are left with no path to a
    /// sink, sorted.
    pub fn collapse(&mut self, progress: &dyn Progress) -> Result<Vec<Cell>, Cancelled> {
        let removed = self.erode(progress, |_, _| ())?.removed;
        let mut lost = self.trapped();
        lost.extend(removed.into_iter().map(|(_, cell)| cell));
        lost.sort_unstable();
        Ok(lost)
    }
}
