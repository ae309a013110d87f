//! A model under repair, with the changes that have been made to it.

use std::collections::BTreeMap;

use kuzure_voxel::{BlockId, Cell, Model, Region, Substitute, face_neighbours};

use super::{Edit, RepairRules, doorways};

/// The blocks that were added together, and are taken back together.
pub(super) type PropId = usize;

#[derive(Clone, Copy, Debug)]
pub(super) struct Change {
    /// The block whose look a substitute must match: the original, or that of the prop.
    pub base: BlockId,
    pub block: BlockId,
    /// The prop that it is part of, if any.
    pub prop: Option<PropId>,
}

pub(super) type Changes = BTreeMap<Cell, Change>;

pub(super) struct Draft<'a> {
    pub original: &'a Model,
    pub rules: RepairRules<'a>,
    model: Model,
    changes: Changes,
    /// The cells that may change.
    bounds: Region,
    /// The commonest plain block of each material, the best for props first.
    prop_blocks: Vec<BlockId>,
    next_prop: PropId,
}

impl<'a> Draft<'a> {
    pub fn new(original: &'a Model, rules: RepairRules<'a>) -> Self {
        let census = original.grid.census();
        let is_plain = |id: &BlockId| rules.uses[id.index()].is_plain;
        let mut prop_blocks: Vec<_> = original.grid.ids().filter(is_plain).collect();
        let merit = |id: BlockId| {
            original.material(id).tensile_strength * (census[id.index()] as f64).sqrt()
        };
        prop_blocks.sort_by(|&a, &b| merit(b).total_cmp(&merit(a)));
        let mut seen = std::collections::BTreeSet::new();
        prop_blocks.retain(|&id| seen.insert(original.grid.block(id).material));

        let mut bounds = original.grid.bounds().unwrap_or(Region::new([0; 3], [0; 3]));
        bounds.min[1] = original.ground_level;
        let (model, changes) = (original.clone(), Changes::new());
        Self { original, rules, model, changes, bounds, prop_blocks, next_prop: 0 }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    fn may_change(&self, cell: Cell) -> bool {
        self.bounds.contains(cell)
    }

    /// Whether a prop could pass through a cell, were it no doorway.
    pub fn is_vacant(&self, cell: Cell) -> bool {
        self.model.grid.get(cell).is_none() && self.may_change(cell)
    }

    /// Whether a block may be added in a cell.
    pub fn may_fill(&self, cell: Cell) -> bool {
        let has_blocks = self.rules.props && !self.prop_blocks.is_empty();
        has_blocks
            && self.is_vacant(cell)
            && !doorways::obstructs(self.original, self.rules.uses, cell)
    }

    /// Whether a cell holds sand or gravel that could move.
    pub fn is_loose(&self, cell: Cell) -> bool {
        self.model.is_structural(cell)
            && self.model.grid.get(cell).is_some_and(|id| self.model.material(id).loose)
            && cell[1] >= self.model.ground_level
            && self.model.anchors.binary_search(&cell).is_err()
    }

    /// The blocks that may replace the one in a cell.
    pub fn substitutes(&self, cell: Cell) -> impl Iterator<Item = Substitute> {
        let base = self.changes.get(&cell).map(|it| it.base).or(self.model.grid.get(cell));
        let base = base.filter(|_| self.rules.materials && self.may_change(cell));
        let alike = base.into_iter().flat_map(|id| &self.rules.uses[id.index()].substitutes);
        let is_added = self.original.grid.get(cell).is_none();
        let own = self.prop_blocks.iter().filter(move |_| is_added);
        own.map(|&block| Substitute { block, mismatch: 0 }).chain(alike.copied())
    }

    /// The solid block that looks most like the sand in a cell.
    pub fn hardened(&self, cell: Cell) -> Option<BlockId> {
        self.substitutes(cell).min_by_key(|it| it.mismatch).map(|it| it.block)
    }

    /// The block for a prop that starts in a cell: one beside it, if that is plain and no weaker
    /// than the building's best.
    pub fn prop_block(&self, start: Cell) -> Option<BlockId> {
        let best = *self.prop_blocks.first()?;
        let strength = |id| self.model.material(id).tensile_strength;
        let is_fit =
            |&id: &BlockId| self.rules.uses[id.index()].is_plain && strength(id) >= strength(best);
        let beside =
            face_neighbours(start).into_iter().filter_map(|cell| self.original.grid.get(cell));
        Some(beside.rev().find(is_fit).unwrap_or(best))
    }

    /// Fills cells that [may be filled](Self::may_fill), and hardens those that hold sand.
    pub fn add_prop(&mut self, cells: &[Cell]) -> PropId {
        let (prop, own) = (Some(self.next_prop), self.prop_block(cells[0]));
        for &cell in cells {
            let sand = self.model.grid.get(cell);
            if let Some(block) = if sand.is_some() { self.hardened(cell) } else { own } {
                self.set(cell, Some(Change { base: sand.unwrap_or(block), block, prop }));
            }
        }
        self.next_prop += 1;
        self.next_prop - 1
    }

    pub fn remove_prop(&mut self, prop: PropId) {
        let cells = self.changes.iter().filter(|(_, change)| change.prop == Some(prop));
        Vec::from_iter(cells.map(|(&cell, _)| cell))
            .into_iter()
            .for_each(|cell| self.set(cell, None));
    }

    pub fn replace(&mut self, cell: Cell, block: BlockId) {
        let base = self.model.grid.get(cell).expect("a filled cell");
        let earlier = self.changes.get(&cell).copied();
        self.set(
            cell,
            Some(Change { block, ..earlier.unwrap_or(Change { base, block, prop: None }) }),
        );
    }

    /// Makes a change, or with `None` gives a cell its original content.
    pub fn set(&mut self, cell: Cell, change: Option<Change>) {
        self.model.grid.set(cell, change.map(|it| it.block).or(self.original.grid.get(cell)));
        _ = match change {
            Some(change) => self.changes.insert(cell, change),
            None => self.changes.remove(&cell),
        };
    }

    /// Returns to an earlier set of changes.
    pub fn restore(&mut self, changes: Changes) {
        std::mem::take(&mut self.changes).into_keys().for_each(|cell| self.set(cell, None));
        changes.into_iter().for_each(|(cell, change)| self.set(cell, Some(change)));
    }

    pub fn finish(mut self) -> (Model, Vec<Edit>) {
        let edit = |(cell, change): (Cell, Change)| Edit {
            cell,
            before: self.original.grid.get(cell),
            after: change.block,
        };
        let edits = self.changes.into_iter().map(edit);
        let edits: Vec<_> = edits.filter(|edit| edit.before != Some(edit.after)).collect();
        if let Some(order) = &mut self.model.order {
            order.extend(edits.iter().filter(|edit| edit.before.is_none()).map(|edit| edit.cell));
        }
        (self.model, edits)
    }
}
