//! The structural penalty in a host's world, which an agent observes through a moving window.
//!
//! A cell that changes while it is in view is the agent's edit, and is charged. A block that comes
//! into view was found there: its own damage is free, but not the damage that it does to the
//! agent's blocks.

use kuzure_voxel::{Cell, Region};

/// The tag of a block that was there when its cell came into view.
const FOUND: u32 = 0;

/// The tag of a block that the agent placed.
const PLACED: u32 = 1;

/// A block of the structure that mirrors the host's world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaggedBlock {
    /// The index of its material.
    pub material: usize,
    /// Whether it is fixed and unbreakable.
    pub is_anchor: bool,
    /// Whether it was found or placed.
    pub tag: u32,
}

/// The structure that mirrors the host's world. Nothing in it falls.
pub trait Mirror {
    /// Why an edit or a solve failed.
    type Error;

    /// The block in a cell.
    fn get(&self, cell: Cell) -> Option<TaggedBlock>;

    /// The damage of the block in a cell.
    fn damage(&self, cell: Cell) -> f32;

    /// Fills or empties cells, solves, and returns the rise of the penalty in m³.
    fn apply(&mut self, changes: &[(Cell, Option<TaggedBlock>)]) -> Result<f64, Self::Error>;
}

/// What the agent sees in one step. The slices have an entry for each cell, in C order.
pub struct Observation<'a> {
    /// The cells in view.
    pub window: Region,
    /// The index of each cell's material, or a negative number for air.
    pub materials: &'a [i32],
    /// Whether each cell's block is of a kind that is fixed wherever it is found.
    pub is_terrain: &'a [bool],
    /// Whether the world beyond the window holds the blocks that are found on its faces.
    pub fixed_boundary: bool,
}

/// What one observation costs the agent.
#[derive(Debug, Default)]
pub struct Charge {
    /// The rise in damage of each of the agent's blocks that the change of view caused.
    pub revealed_damage: Vec<f32>,
    /// The penalty of the agent's edits, in m³.
    pub edit_penalty: f64,
}

/// What is remembered from one observation to the next.
pub struct WindowTracker {
    /// The cells that were last in view.
    pub window: Region,
    /// The cells of the agent's blocks, sorted.
    pub placed: Vec<Cell>,
}

impl WindowTracker {
    /// Updates the mirror to match an observation.
    pub fn observe<M: Mirror>(
        &mut self,
        mirror: &mut M,
        observation: &Observation,
    ) -> Result<Charge, M::Error> {
        let window = observation.window;
        let previous = std::mem::replace(&mut self.window, window);
        let interior =
            Region { min: window.min.map(|low| low + 1), max: window.max.map(|high| high - 1) };
        let (mut revealed, mut edits) = (Vec::new(), Vec::new());
        for (index, cell) in c_order(window).enumerate() {
            let (old, material) =
                (mirror.get(cell), usize::try_from(observation.materials[index]).ok());
            let is_changed = material != old.map(|block| block.material);
            let is_edit = is_changed && previous.contains(cell);
            let tag = match old {
                _ if is_edit => PLACED,
                Some(block) if !is_changed => block.tag,
                _ => FOUND,
            };
            let on_fixed_face = observation.fixed_boundary && !interior.contains(cell);
            let is_anchor = tag == FOUND && (on_fixed_face || observation.is_terrain[index]);
            let new = material.map(|material| TaggedBlock { material, is_anchor, tag });
            if is_edit {
                edits.push((cell, new));
            } else if new != old {
                revealed.push((cell, new));
            }
        }
        // Found blocks that leave the view become anchors, so that a long walk stays cheap to solve.
        for cell in c_order(previous).filter(|&cell| !window.contains(cell)) {
            if let Some(block @ TaggedBlock { is_anchor: false, tag: FOUND, .. }) = mirror.get(cell)
            {
                revealed.push((cell, Some(TaggedBlock { is_anchor: true, ..block })));
            }
        }

        let mut charge = Charge::default();
        if !revealed.is_empty() {
            let before: Vec<_> = self.placed.iter().map(|&cell| mirror.damage(cell)).collect();
            mirror.apply(&revealed)?;
            let rise = |(&cell, before): (&Cell, f32)| (mirror.damage(cell) - before).max(0.0);
            charge.revealed_damage = self.placed.iter().zip(before).map(rise).collect();
        }
        if !edits.is_empty() {
            charge.edit_penalty = mirror.apply(&edits)?;
            self.placed.extend(edits.iter().map(|&(cell, _)| cell));
            self.placed.sort_unstable();
            self.placed.dedup();
            self.placed.retain(|&cell| mirror.get(cell).is_some_and(|block| block.tag == PLACED));
        }
        Ok(charge)
    }
}

/// The cells of a region, with z varying fastest.
fn c_order(Region { min, max }: Region) -> impl Iterator<Item = Cell> {
    (min[0]..max[0]).flat_map(move |x| {
        (min[1]..max[1]).flat_map(move |y| (min[2]..max[2]).map(move |z| [x, y, z]))
    })
}
