//! Attached blocks, such as torches, which carry no load and move with their support.

use std::collections::BTreeMap;

use kuzure_voxel::{Cell, Model};

/// The cells of a model's attached blocks, keyed by the cell of the voxel that supports them.
#[derive(Clone, Debug)]
pub struct Attachments {
    /// Those whose support is in place. A block with no support is keyed by its own cell.
    pub standing: BTreeMap<Cell, Vec<Cell>>,
    /// Those whose support has left its cell.
    pub fallen: BTreeMap<Cell, Vec<Cell>>,
}

impl Attachments {
    pub(super) fn new(model: &Model) -> Self {
        let mut standing = BTreeMap::<_, Vec<_>>::new();
        for (cell, support) in model.holders() {
            standing.entry(support.unwrap_or(cell)).or_default().push(cell);
        }
        Self { standing, fallen: BTreeMap::new() }
    }

    /// Removes the standing blocks whose cells pass `test`, and returns their number.
    pub(super) fn remove_if(&mut self, test: impl Fn(Cell) -> bool) -> usize {
        let remove = |cells: &mut Vec<Cell>| cells.extract_if(.., |cell| test(*cell)).count();
        self.standing.values_mut().map(remove).sum()
    }

    /// Removes the blocks on a support, and returns their number.
    pub(super) fn remove_supported_by(&mut self, support: Cell) -> usize {
        self.standing.remove(&support).map_or(0, |cells| cells.len())
    }

    pub(super) fn mark_fallen(&mut self, support: Cell) {
        self.fallen.extend(self.standing.remove_entry(&support));
    }

    pub(super) fn standing_cells(&self) -> impl Iterator<Item = Cell> {
        self.standing.values().flatten().copied()
    }

    pub(super) fn fallen_count(&self) -> usize {
        self.fallen.values().map(Vec::len).sum()
    }
}
