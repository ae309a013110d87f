//! The solvers of a live structure: one part for each building that an edit has woken.
//!
//! All of it can be made again from the state. Nothing here visits a cell that an edit has not
//! reached through bonds, which is why the size of the world costs nothing.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use kuzure_voxel::{Cell, Chunks};

use super::part::{Part, Stage};
use super::state::{Dirt, Fill, State, around};
use super::{Detail, Update};
use crate::frame::Substance;

/// Settled parts that keep their solvers, for the next edit. Older ones are forgotten.
const KEPT: usize = 64;

/// A part takes new voxels one by one while they are under this share of it, and is else rebuilt.
const GROWTH: f64 = 0.25;

/// The work of looking at a cell, and of adding a voxel to a frame.
const LOOK_WORK: u64 = 4;
const BUILD_WORK: u64 = 60;

/// The owner of a cell that has none, and of one that the flood has reached.
const NOBODY: u32 = 0;
const FLOODED: u32 = u32::MAX;

/// A search for the connected voxels that no part holds.
#[derive(Clone, Default)]
struct Flood {
    frontier: Vec<Cell>,
    found: Vec<Cell>,
    /// The parts that it has run into.
    met: BTreeSet<u32>,
    blamed: bool,
}

#[derive(Clone, Default)]
pub(super) struct Parts {
    parts: BTreeMap<u32, Part>,
    owners: Chunks<u32>,
    /// Voxels whose buildings must be woken, and whether the damage is charged.
    seeds: Vec<(Cell, bool)>,
    flood: Option<Flood>,
    /// The busy parts, which take turns.
    busy: VecDeque<u32>,
    /// The settled parts, oldest first.
    idle: VecDeque<u32>,
    last_id: u32,
}

impl Parts {
    pub fn is_busy(&self) -> bool {
        !self.seeds.is_empty() || self.flood.is_some() || !self.busy.is_empty()
    }

    pub fn has_failed(&self) -> bool {
        self.parts.len() > self.busy.len() + self.idle.len()
    }

    /// Takes one step of whatever comes first. Edits go before floods, and floods before solves.
    pub fn advance(&mut self, state: &mut State, detail: Detail, budget: u64, update: &mut Update) {
        if let Some((cell, dirt)) = state.dirty.pop_first() {
            update.work += self.touch(state, cell, dirt);
        } else if let Some(mut flood) = self.flood.take() {
            update.work += self.spread(state, &mut flood, budget);
            match flood.frontier.is_empty() {
                true => update.work += self.unite(state, flood),
                false => self.flood = Some(flood),
            }
        } else if let Some((cell, blamed)) = self.seeds.pop() {
            update.work += LOOK_WORK;
            self.sow(state, cell, blamed);
        } else if let Some(id) = self.busy.pop_front() {
            self.solve(id, state, (detail, budget), update);
        }
    }

    fn solve(&mut self, id: u32, state: &mut State, limits: (Detail, u64), update: &mut Update) {
        let (Some(part), known) = (self.parts.get_mut(&id), update.pieces.len()) else { return };
        part.advance(state, limits.0, limits.1, update);
        let stage = part.stage;
        part.blamed &= part.is_busy();
        for &(cell, _) in update.pieces[known..].iter().flat_map(|piece| &piece.voxels) {
            self.disown(cell);
        }
        match stage {
            Stage::Settled => self.idle.push_back(id),
            Stage::Failed if self.parts[&id].cells().next().is_none() => self.idle.push_back(id),
            Stage::Failed => {}
            _ => self.busy.push_back(id),
        }
        while self.idle.len() > KEPT {
            let part = self.idle.pop_front().and_then(|oldest| self.parts.remove(&oldest));
            part.iter().flat_map(Part::cells).for_each(|cell| self.disown(cell));
        }
    }

    fn disown(&mut self, cell: Cell) {
        self.owners.set(cell, NOBODY);
        self.owners.trim(cell);
    }

    fn wake(&mut self, id: u32, Dirt { refilled, blamed }: Dirt) -> Option<&mut Part> {
        let part = self.parts.get_mut(&id)?;
        if !part.is_busy() {
            self.idle.retain(|&other| other != id);
            self.busy.push_back(id);
        }
        part.stage = match part.stage {
            Stage::Settled if !refilled => Stage::Rounds,
            stage if !refilled && stage != Stage::Failed => stage,
            _ => Stage::Edited,
        };
        part.blamed |= blamed;
        Some(part)
    }

    /// Tells the parts in and around a cell that it has changed.
    fn touch(&mut self, state: &State, cell: Cell, dirt: Dirt) -> u64 {
        let (owner, fill) = (self.owners.get(cell), state.fill(cell));
        if let Some(part) = self.wake(owner, dirt) {
            if !dirt.refilled {
                part.reweigh(cell, state.load_on(cell));
                return BUILD_WORK;
            }
            part.reweigh(cell, Default::default());
            part.frame().node_at(cell).into_iter().for_each(|node| part.exact.frame.dig(node));
        }
        if dirt.refilled && owner != NOBODY {
            self.disown(cell);
        }
        if let Fill::Solid(_) = fill {
            self.seeds.push((cell, dirt.blamed));
            return BUILD_WORK;
        }
        let near = around(cell, state.rules.setup().joins);
        let work = LOOK_WORK * near.len() as u64;
        for other in near.filter(|&it| dirt.refilled && matches!(state.fill(it), Fill::Solid(_))) {
            match self.wake(self.owners.get(other), dirt) {
                Some(part) => mirror(part, state, cell),
                None => self.seeds.push((other, dirt.blamed)),
            }
        }
        work
    }

    fn sow(&mut self, state: &State, cell: Cell, blamed: bool) {
        let unclaimed =
            self.wake(self.owners.get(cell), Dirt { refilled: false, blamed }).is_none();
        if unclaimed && matches!(state.fill(cell), Fill::Solid(_)) {
            self.owners.set(cell, FLOODED);
            self.flood = Some(Flood { frontier: vec![cell], blamed, ..Flood::default() });
        }
    }

    fn spread(&mut self, state: &State, flood: &mut Flood, budget: u64) -> u64 {
        let (joins, mut work) = (state.rules.setup().joins, 0);
        while work <= budget
            && let Some(cell) = flood.frontier.pop()
        {
            flood.found.push(cell);
            for other in around(cell, joins) {
                work += LOOK_WORK;
                match self.owners.get(other) {
                    NOBODY if matches!(state.fill(other), Fill::Solid(_)) => {
                        self.owners.set(other, FLOODED);
                        flood.frontier.push(other);
                    }
                    NOBODY | FLOODED => {}
                    part => _ = flood.met.insert(part),
                }
            }
        }
        work
    }

    /// Makes one part of what a flood found and the parts that it met.
    fn unite(&mut self, state: &State, Flood { mut found, met, mut blamed, .. }: Flood) -> u64 {
        // An edit in the course of the flood has taken its cell back.
        found.retain(|&cell| self.owners.get(cell) == FLOODED);
        let size = |id: &u32| self.parts.get(id).map_or(0, |part| part.frame().len());
        let total = found.len() + met.iter().map(size).sum::<usize>();
        let grows = |id: &u32| total as f64 <= (1.0 + GROWTH) * size(id) as f64;
        let host = met.iter().copied().find(grows);
        for id in met.into_iter().filter(|&id| Some(id) != host) {
            self.busy.retain(|&other| other != id);
            self.idle.retain(|&other| other != id);
            let Some(part) = self.parts.remove(&id) else { continue };
            blamed |= part.blamed;
            found.extend(part.cells());
        }
        found.sort_unstable();
        found.dedup();
        let id = host.unwrap_or_else(|| self.adopt(build(state, &found)));
        found.iter().for_each(|&cell| _ = self.owners.set(cell, id));
        if let Some(part) = self.wake(id, Dirt { refilled: true, blamed }) {
            for &cell in &found {
                host.inspect(|_| grow(part, state, cell));
                part.reweigh(cell, state.load_on(cell));
            }
        }
        BUILD_WORK * found.len() as u64
    }

    fn adopt(&mut self, part: Part) -> u32 {
        let mut ids = (self.last_id + 1..FLOODED).chain(1..);
        self.last_id = ids.find(|id| !self.parts.contains_key(id)).expect("few ids are in use");
        match part.stage {
            Stage::Settled => self.idle.push_back(self.last_id),
            Stage::Failed => {}
            _ => self.busy.push_back(self.last_id),
        }
        self.parts.insert(self.last_id, part);
        self.last_id
    }

    /// Copies of the settled parts that hold any of these cells, and lie wholly within a state.
    pub fn excerpt(&self, cells: impl Iterator<Item = Cell>, within: &State) -> Self {
        let ids: BTreeSet<_> = cells.map(|cell| self.owners.get(cell)).collect();
        let mut excerpt = Self::default();
        for part in ids.iter().filter_map(|id| self.parts.get(id)) {
            if part.stage == Stage::Settled
                && part.cells().all(|it| within.slots.get(it).voxel.is_some())
            {
                let id = excerpt.adopt(part.clone());
                part.cells().for_each(|cell| _ = excerpt.owners.set(cell, id));
            }
        }
        excerpt
    }

    /// The cells that must be solved again if the parts are lost, and who is to blame.
    pub fn unfinished(&self) -> impl Iterator<Item = (Cell, bool)> {
        let parts = self.parts.values().filter(|part| part.stage != Stage::Settled);
        let flooded = self.flood.iter().flat_map(|flood| {
            flood.frontier.iter().chain(&flood.found).map(|&cell| (cell, flood.blamed))
        });
        let held = parts.flat_map(|part| part.cells().map(|cell| (cell, part.blamed)));
        self.seeds.iter().copied().chain(flooded).chain(held)
    }
}

fn build(state: &State, cells: &[Cell]) -> Part {
    let near = cells.iter().flat_map(|&cell| around(cell, state.rules.setup().joins));
    let fixed = near.filter_map(|cell| match state.fill(cell) {
        Fill::Fixed(voxel) => Some((cell, voxel)),
        _ => None,
    });
    let own = cells.iter().filter_map(|&cell| Some((cell, state.slots.get(cell).voxel?)));
    let mut frame = state.rules.frame(true, own.chain(fixed));
    frame.set_gravity([0.0, -state.gravity, 0.0]);
    Part::new(frame)
}

fn grow(part: &mut Part, state: &State, cell: Cell) {
    around(cell, state.rules.setup().joins).for_each(|other| mirror(part, state, other));
    if let Fill::Solid(voxel) = state.fill(cell) {
        part.exact.frame.place(cell, state.rules.substance(voxel));
    }
}

/// Makes a part's frame hold an anchor in a cell if, and only if, the world does.
fn mirror(part: &mut Part, state: &State, cell: Cell) {
    let frame = &mut part.exact.frame;
    match (frame.node_at(cell), matches!(state.fill(cell), Fill::Fixed(_))) {
        (None, true) => _ = frame.place(cell, Substance::ANCHOR),
        (Some(node), false) if frame.substance(node) == Substance::ANCHOR => frame.dig(node),
        _ => {}
    }
}
