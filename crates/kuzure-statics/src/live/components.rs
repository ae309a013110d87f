//! The solver state of a live structure: one connected component for each building that an edit has
//! woken.
//!
//! All of it can be rebuilt from the persistent state. Only cells that are connected to an edit are
//! visited, so the cost does not depend on the size of the world.

use std::collections::VecDeque;

use kuzure_voxel::{Cell, Chunks};
use rustc_hash::FxHashMap;

use super::component::{Component, Phase};
use super::state::{CellRole, DirtyFlags, State, neighbour_cells};
use super::{CrackResolution, Update};
use crate::frame::FrameMaterial;
use crate::tuning;

/// The owner of a cell in no component, and of one that the current flood fill has reached.
const NO_OWNER: u32 = 0;
const IN_FLOOD_FILL: u32 = u32::MAX;

/// A search for the connected voxels that no component holds.
#[derive(Clone, Default)]
struct FloodFill {
    frontier: Vec<Cell>,
    found: Vec<Cell>,
    /// The existing components that it has reached, sorted.
    reached: Vec<u32>,
    is_charged: bool,
}

#[derive(Clone, Default)]
pub(super) struct Components {
    components: FxHashMap<u32, Box<Component>>,
    owners: Chunks<u32>,
    /// Voxels whose buildings must be woken, and whether the damage is charged.
    seeds: Vec<(Cell, bool)>,
    flood_fill: Option<FloodFill>,
    /// The components with work to do, in round-robin order.
    busy: VecDeque<u32>,
    /// The settled components, oldest first.
    idle: VecDeque<u32>,
    last_id: u32,
}

impl Components {
    pub fn is_busy(&self) -> bool {
        !self.seeds.is_empty() || self.flood_fill.is_some() || !self.busy.is_empty()
    }

    pub fn has_failed(&self) -> bool {
        self.components.len() > self.busy.len() + self.idle.len()
    }

    /// Takes one step of the most urgent job: edits, then flood fills, then solves.
    pub fn advance(
        &mut self,
        state: &mut State,
        resolution: CrackResolution,
        budget: u64,
        update: &mut Update,
    ) {
        if let Some((cell, flags)) = state.dirty.pop_first() {
            update.work += self.apply_edit(state, cell, flags);
        } else if let Some(mut flood_fill) = self.flood_fill.take() {
            update.work += self.continue_flood_fill(state, &mut flood_fill, budget);
            match flood_fill.frontier.is_empty() {
                true => update.work += self.finish_flood_fill(state, flood_fill),
                false => self.flood_fill = Some(flood_fill),
            }
        } else if let Some((cell, is_charged)) = self.seeds.pop() {
            update.work += tuning::CELL_VISIT_WORK;
            self.start_flood_fill(state, cell, is_charged);
        } else if let Some(id) = self.busy.pop_front() {
            self.solve(id, state, resolution, budget, update);
        }
    }

    fn solve(
        &mut self,
        id: u32,
        state: &mut State,
        resolution: CrackResolution,
        budget: u64,
        update: &mut Update,
    ) {
        let (Some(component), old_pieces) = (self.components.get_mut(&id), update.pieces.len())
        else {
            return;
        };
        component.advance(state, resolution, budget, update);
        let phase = component.phase;
        component.is_charged &= component.is_busy();
        for &(cell, _) in update.pieces[old_pieces..].iter().flat_map(|piece| &piece.voxels) {
            self.clear_owner(cell);
        }
        match phase {
            Phase::Settled => self.idle.push_back(id),
            Phase::Failed if self.components[&id].cells().next().is_none() => {
                self.idle.push_back(id)
            }
            Phase::Failed => {}
            _ => self.busy.push_back(id),
        }
        while self.idle.len() > tuning::MAX_IDLE_COMPONENTS {
            let component =
                self.idle.pop_front().and_then(|oldest| self.components.remove(&oldest));
            component
                .iter()
                .flat_map(|component| component.cells())
                .for_each(|cell| self.clear_owner(cell));
        }
    }

    fn clear_owner(&mut self, cell: Cell) {
        self.owners.set(cell, NO_OWNER);
        self.owners.trim(cell);
    }

    fn wake(
        &mut self,
        id: u32,
        DirtyFlags { is_edited, is_charged }: DirtyFlags,
    ) -> Option<&mut Component> {
        let component = self.components.get_mut(&id)?;
        if !component.is_busy() {
            self.idle.retain(|&other| other != id);
            self.busy.push_back(id);
        }
        component.phase = match component.phase {
            Phase::Settled if !is_edited => Phase::Cracking,
            phase if !is_edited && phase != Phase::Failed => phase,
            _ => Phase::Edited,
        };
        component.is_charged |= is_charged;
        Some(component)
    }

    /// Applies a cell's change to the components in and around it, and returns the work.
    fn apply_edit(&mut self, state: &State, cell: Cell, flags: DirtyFlags) -> u64 {
        let (owner, role) = (self.owners.get(cell), state.role(cell));
        if let Some(component) = self.wake(owner, flags) {
            if !flags.is_edited {
                component.set_load(cell, state.load_on(cell));
                return tuning::VOXEL_INSERT_WORK;
            }
            component.set_load(cell, Default::default());
            if let Some(node) = component.frame().node_at(cell) {
                component.model.frame.dig(node);
            }
        }
        if flags.is_edited && owner != NO_OWNER {
            self.clear_owner(cell);
        }
        if let CellRole::Solid(_) = role {
            self.seeds.push((cell, flags.is_charged));
            return tuning::VOXEL_INSERT_WORK;
        }
        let near = neighbour_cells(cell, state.factory.setup().joins);
        let work = tuning::CELL_VISIT_WORK * near.len() as u64;
        for other in
            near.filter(|&other| flags.is_edited && matches!(state.role(other), CellRole::Solid(_)))
        {
            match self.wake(self.owners.get(other), flags) {
                Some(component) => sync_anchor(component, state, cell),
                None => self.seeds.push((other, flags.is_charged)),
            }
        }
        work
    }

    fn start_flood_fill(&mut self, state: &State, cell: Cell, is_charged: bool) {
        let is_unowned =
            self.wake(self.owners.get(cell), DirtyFlags { is_edited: false, is_charged }).is_none();
        if is_unowned && matches!(state.role(cell), CellRole::Solid(_)) {
            self.owners.set(cell, IN_FLOOD_FILL);
            self.flood_fill =
                Some(FloodFill { frontier: vec![cell], is_charged, ..FloodFill::default() });
        }
    }

    fn continue_flood_fill(
        &mut self,
        state: &State,
        flood_fill: &mut FloodFill,
        budget: u64,
    ) -> u64 {
        let (joins, mut work) = (state.factory.setup().joins, 0);
        while work <= budget
            && let Some(cell) = flood_fill.frontier.pop()
        {
            flood_fill.found.push(cell);
            for other in neighbour_cells(cell, joins) {
                work += tuning::CELL_VISIT_WORK;
                match self.owners.get(other) {
                    NO_OWNER if matches!(state.role(other), CellRole::Solid(_)) => {
                        self.owners.set(other, IN_FLOOD_FILL);
                        flood_fill.frontier.push(other);
                    }
                    NO_OWNER | IN_FLOOD_FILL => {}
                    owner => insert_sorted(&mut flood_fill.reached, owner),
                }
            }
        }
        work
    }

    /// Merges the voxels that a flood fill found and the components that it reached into one.
    fn finish_flood_fill(
        &mut self,
        state: &State,
        FloodFill { mut found, reached, mut is_charged, .. }: FloodFill,
    ) -> u64 {
        // Drop the cells that were edited during the flood fill.
        found.retain(|&cell| self.owners.get(cell) == IN_FLOOD_FILL);
        let size =
            |id: &u32| self.components.get(id).map_or(0, |component| component.frame().len());
        let total = found.len() + reached.iter().map(size).sum::<usize>();
        let can_absorb =
            |id: &u32| total as f64 <= (1.0 + tuning::MAX_INCREMENTAL_GROWTH) * size(id) as f64;
        let absorber = reached.iter().copied().find(can_absorb);
        for id in reached.into_iter().filter(|&id| Some(id) != absorber) {
            self.busy.retain(|&other| other != id);
            self.idle.retain(|&other| other != id);
            let Some(component) = self.components.remove(&id) else { continue };
            is_charged |= component.is_charged;
            found.extend(component.cells());
        }
        found.sort_unstable();
        found.dedup();
        let id = absorber.unwrap_or_else(|| self.insert(build_component(state, &found).into()));
        found.iter().for_each(|&cell| _ = self.owners.set(cell, id));
        if let Some(component) = self.wake(id, DirtyFlags { is_edited: true, is_charged }) {
            for &cell in &found {
                if absorber.is_some() {
                    add_voxel(component, state, cell);
                }
                component.set_load(cell, state.load_on(cell));
            }
        }
        tuning::VOXEL_INSERT_WORK * found.len() as u64
    }

    fn insert(&mut self, component: Box<Component>) -> u32 {
        let mut ids = (self.last_id + 1..IN_FLOOD_FILL).chain(1..);
        self.last_id =
            ids.find(|id| !self.components.contains_key(id)).expect("few ids are in use");
        match component.phase {
            Phase::Settled => self.idle.push_back(self.last_id),
            Phase::Failed => {}
            _ => self.busy.push_back(self.last_id),
        }
        self.components.insert(self.last_id, component);
        self.last_id
    }

    /// Copies of the settled components that hold any of these cells and lie wholly within a state.
    pub fn extract(&self, cells: impl Iterator<Item = Cell>, within: &State) -> Self {
        let mut ids = Vec::new();
        cells.for_each(|cell| insert_sorted(&mut ids, self.owners.get(cell)));
        let mut extract = Self::default();
        for component in ids.iter().filter_map(|id| self.components.get(id)) {
            if component.phase == Phase::Settled
                && component.cells().all(|cell| within.records.get(cell).voxel.is_some())
            {
                let id = extract.insert(component.clone());
                component.cells().for_each(|cell| _ = extract.owners.set(cell, id));
            }
        }
        extract
    }

    /// The cells that must be solved again if the components are dropped, and whether their damage
    /// is charged.
    pub fn unfinished(&self) -> impl Iterator<Item = (Cell, bool)> {
        let components =
            self.components.values().filter(|component| component.phase != Phase::Settled);
        let flooded = self.flood_fill.iter().flat_map(|flood_fill| {
            flood_fill
                .frontier
                .iter()
                .chain(&flood_fill.found)
                .map(|&cell| (cell, flood_fill.is_charged))
        });
        let owned = components
            .flat_map(|component| component.cells().map(|cell| (cell, component.is_charged)));
        self.seeds.iter().copied().chain(flooded).chain(owned)
    }
}

/// Adds an id to a small sorted set.
fn insert_sorted(ids: &mut Vec<u32>, id: u32) {
    if let Err(index) = ids.binary_search(&id) {
        ids.insert(index, id);
    }
}

fn build_component(state: &State, cells: &[Cell]) -> Component {
    let near = cells.iter().flat_map(|&cell| neighbour_cells(cell, state.factory.setup().joins));
    let fixed = near.filter_map(|cell| match state.role(cell) {
        CellRole::Fixed(voxel) => Some((cell, voxel)),
        _ => None,
    });
    let own = cells.iter().filter_map(|&cell| Some((cell, state.records.get(cell).voxel?)));
    let mut frame = state.factory.grounded_frame(own.chain(fixed));
    frame.set_gravity([0.0, -state.gravity, 0.0]);
    Component::new(frame)
}

fn add_voxel(component: &mut Component, state: &State, cell: Cell) {
    neighbour_cells(cell, state.factory.setup().joins)
        .for_each(|other| sync_anchor(component, state, other));
    if let CellRole::Solid(voxel) = state.role(cell) {
        component.model.frame.place(cell, state.factory.frame_material(voxel));
    }
}

/// Makes a component's frame hold an anchor in a cell if, and only if, the world does.
fn sync_anchor(component: &mut Component, state: &State, cell: Cell) {
    let frame = &mut component.model.frame;
    match (frame.node_at(cell), matches!(state.role(cell), CellRole::Fixed(_))) {
        (None, true) => _ = frame.place(cell, FrameMaterial::ANCHOR),
        (Some(node), false) if frame.frame_material(node) == FrameMaterial::ANCHOR => {
            frame.dig(node)
        }
        _ => {}
    }
}
