//! One connected building, with the solvers that follow it.

use std::collections::BTreeMap;

use kuzure_voxel::Cell;

use super::state::{Slot, State};
use super::{Detail, Update};
use crate::cracking::{
    Balance, Exact, Grains, Load, Piece, Plan, SHARE, Scar, balance, link, overloads,
};
use crate::frame::{Bond, Frame, Node, Status, Substance};
use crate::penalty::{ONSET, OVERLOADED, UNSUPPORTED, damage};

/// The work of reading one voxel's utilisation and keeping its record.
const RECORD_WORK: u64 = 12;

/// The most overloaded bonds that get a seam of their own, for each block.
const WEAK_BONDS: usize = 2;

/// From this utilisation, a proof that the next edit does no damage fails too often to be worth trying.
const HOPEFUL: f64 = 0.55;

/// What a part must do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    /// Take in edits to its voxels.
    Edited,
    /// Solve it whole, with its cracks closed, to see whether and where it needs grains.
    Survey,
    Rounds,
    Settled,
    Failed,
}

#[derive(Clone)]
pub(super) struct Part {
    pub exact: Exact,
    grains: Option<Grains>,
    /// Whether its rounds run on grains.
    coarse: bool,
    cracked: bool,
    pub loads: BTreeMap<Cell, Load>,
    /// Whether the solver in use has yet to hear of the loads.
    pub reloaded: bool,
    /// Whether it may hold voxels with no path to the ground.
    shaken: bool,
    /// The bonds that the last survey found overloaded.
    weak: Vec<Bond>,
    pub stage: Stage,
    pub blamed: bool,
    corner_steps: u32,
    /// The highest utilisation in its last solve.
    peak: f64,
}

impl Part {
    pub fn new(frame: Frame) -> Self {
        let (grains, loads, weak, corner_steps) = Default::default();
        let [coarse, cracked, reloaded, shaken, blamed] = [false; 5];
        let (exact, stage) = (Exact::new(frame), Stage::Edited);
        Self {
            exact,
            grains,
            coarse,
            cracked,
            loads,
            reloaded,
            shaken,
            weak,
            stage,
            blamed,
            corner_steps,
            peak: 0.0,
        }
    }

    pub fn frame(&self) -> &Frame {
        &self.exact.frame
    }

    /// The cells of its voxels, without the anchors that hold them.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.free_nodes().map(|node| self.frame().cell(node))
    }

    fn free_nodes(&self) -> impl Iterator<Item = Node> {
        self.frame().nodes().filter(|&node| self.frame().substance(node) != Substance::ANCHOR)
    }

    pub fn is_busy(&self) -> bool {
        !matches!(self.stage, Stage::Settled | Stage::Failed)
    }

    pub fn reweigh(&mut self, cell: Cell, load: Load) {
        let load = Some(load).filter(|load| *load != Load::default());
        let before = match load {
            Some(load) => self.loads.insert(cell, load),
            None => self.loads.remove(&cell),
        };
        self.reloaded |= before != load;
    }

    /// Takes one step, which may overrun `budget`, and adds its work to the update's.
    pub fn advance(&mut self, state: &mut State, detail: Detail, budget: u64, update: &mut Update) {
        let spent =
            |part: &Self| part.frame().work() + part.grains.as_ref().map_or(0, |it| it.work);
        let edited = self.stage == Stage::Edited;
        if edited || self.frame().len() > detail.exact && !self.coarse {
            self.restart(state, detail);
        }
        if self.shaken {
            self.shed(state, update);
        }
        if self.coarse && self.stage == Stage::Rounds && self.grains.is_none() {
            self.divide(state, detail);
            update.work += self.grains.as_ref().map_or(0, |grains| grains.work);
        }
        self.apply_loads();
        let before = spent(self);
        let screened = detail.screens && edited && self.is_harmless();
        match self.stage {
            _ if screened => self.stage = Stage::Settled,
            Stage::Survey => self.survey(state, budget, update),
            _ => self.round(state, budget, update),
        }
        update.work += 1 + spent(self) - before;
        if self.stage == Stage::Settled && self.grains.as_ref().is_some_and(Grains::is_depleted) {
            self.grains = None;
        }
    }

    fn restart(&mut self, state: &State, detail: Detail) {
        self.coarse = self.frame().len() > detail.exact;
        let surveyed = self.coarse && self.stage == Stage::Edited;
        self.stage = if surveyed { Stage::Survey } else { Stage::Rounds };
        self.cracked = self.exact.scar(&state.scars, self.coarse);
        (self.grains, self.weak, self.corner_steps) = Default::default();
        (self.shaken, self.reloaded) = (true, self.reloaded || !self.loads.is_empty());
    }

    fn divide(&mut self, state: &State, Detail { blocks, least, .. }: Detail) {
        let frame = &self.exact.frame;
        let focus = state.loads.keys().filter_map(|&cell| frame.node_at(cell)).collect();
        let weak = self.weak.drain(..).take(WEAK_BONDS * blocks).collect();
        let plan = Plan { blocks, least, focus, weak, scars: state.scars.on(frame) };
        let mut grains = Grains::new(frame, &plan, false, state.rules.path);
        // Only where nothing falls can voxels still be loose.
        grains.take_loose();
        (self.grains, self.reloaded) = (Some(grains), true);
    }

    fn apply_loads(&mut self) {
        if !std::mem::take(&mut self.reloaded) {
            return;
        }
        let frame = &mut self.exact.frame;
        let on_node = |(&cell, &load): (&Cell, &Load)| Some((frame.node_at(cell)?, load));
        let loads: Vec<_> = self.loads.iter().filter_map(on_node).collect();
        frame.clear_loads();
        for (node, load) in &loads {
            frame.add_load(*node, load.force.to_array(), load.torque.to_array());
        }
        self.grains.iter_mut().for_each(|it| it.set_loads(frame, loads.iter().copied()));
    }

    /// Lets go of the voxels that have no path to the ground.
    fn shed(&mut self, state: &mut State, update: &mut Update) {
        self.shaken = false;
        let loose = self.grains.as_mut().map(Grains::take_loose).unwrap_or_else(|| {
            self.exact.frame.find_floating();
            self.exact.frame.floating().collect()
        });
        update.work += 2 * self.grains.as_ref().map_or(self.frame().len(), |_| 0) as u64;
        update.work += 10 * RECORD_WORK * loose.len() as u64;
        update.loose += loose.len();
        let cells: Vec<_> = loose.iter().map(|&node| self.frame().cell(node)).collect();
        for &cell in &cells {
            state.harm(cell, UNSUPPORTED, self.blamed);
            state.strand_sand(cell, self.blamed);
        }
        if !state.falls || loose.is_empty() {
            return;
        }
        let (frame, scars) = (self.frame(), &state.scars);
        let cuts = cells.iter().flat_map(|&cell| scars.of(cell)).map(|scar| scar.0);
        let is_whole = |bond| scars.get(link(frame, bond)).is_none();
        let (cuts, voxel) = (cuts.filter(|[a, b]| a < b), |cell| state.slots.get(cell).voxel);
        update.pieces.extend(Piece::gather(frame, loose.clone(), is_whole, cuts, voxel));
        for (node, cell) in loose.into_iter().zip(cells) {
            self.exact.remove(node);
            self.loads.remove(&cell);
            state.put(cell, Slot::default(), self.blamed);
        }
    }

    fn is_harmless(&mut self) -> bool {
        let hopeful = !self.cracked && !self.coarse && self.peak < HOPEFUL;
        hopeful && self.exact.frame.proves_under(ONSET)
    }

    fn survey(&mut self, state: &mut State, budget: u64, update: &mut Update) {
        match self.exact.frame.solve(budget) {
            Status::Unfinished => {}
            Status::Failed => self.fail(state),
            Status::Converged => {
                let overloaded = self.record(state, update);
                let mut weak = if overloaded { self.exact.overloaded() } else { Vec::new() };
                weak.sort_by(|a, b| b.1.total_cmp(&a.1));
                self.weak = weak.into_iter().map(|(bond, _)| bond).collect();
                let troubled = state.falls && (overloaded || self.cracked);
                self.stage = if troubled { Stage::Rounds } else { Stage::Settled };
            }
        }
    }

    fn round(&mut self, state: &mut State, budget: u64, update: &mut Update) {
        let outcome = match &mut self.grains {
            Some(grains) => balance(grains, &mut self.corner_steps, budget),
            None => balance(&mut self.exact, &mut self.corner_steps, budget),
        };
        match outcome {
            Balance::Searching => {}
            Balance::Failed => self.fail(state),
            Balance::Deleted(bonds) => {
                for bond in bonds {
                    state.scars.set(link(self.frame(), bond), Scar::Cut);
                    self.exact.frame.cut(bond);
                }
                self.shaken = true;
            }
            Balance::Found => {
                let cracked = self.crack_worst(state, update);
                for &bond in &cracked {
                    state.scars.set(link(self.frame(), bond), Scar::Cracked);
                }
                update.cracked += cracked.len();
                self.stage = if cracked.is_empty() { Stage::Settled } else { Stage::Rounds };
            }
        }
    }

    /// Records the damage of an equilibrium, and only then cracks.
    fn crack_worst(&mut self, state: &mut State, update: &mut Update) -> Vec<Bond> {
        let Some(grains) = &mut self.grains else {
            let breaks = self.record(state, update) && state.falls;
            return if breaks { self.exact.crack_worst() } else { Vec::new() };
        };
        let (frame, strained) = (&self.exact.frame, grains.strained(ONSET));
        for &(seam, utilisation) in &strained {
            update.peak = update.peak.max(utilisation);
            for node in grains.bonds(seam).flat_map(|it| [Some(it.node), frame.other(it)]).flatten()
            {
                state.harm(frame.cell(node), damage(utilisation), self.blamed);
            }
        }
        if state.falls { grains.crack_worst(strained, SHARE) } else { Vec::new() }
    }

    /// Keeps each voxel's utilisation and damage, and says whether any is overloaded.
    fn record(&mut self, state: &mut State, update: &mut Update) -> bool {
        let (mut utilisations, mut peak) = (Vec::new(), 0.0_f64);
        self.frame().utilisations(&mut utilisations);
        for node in self.free_nodes() {
            let (cell, utilisation) = (self.frame().cell(node), utilisations[node.index()]);
            state.slots.get_mut(cell).utilisation = utilisation as f32;
            state.harm(cell, damage(utilisation), self.blamed);
            peak = peak.max(utilisation);
        }
        update.work += RECORD_WORK * utilisations.len() as u64;
        (self.peak, update.peak) = (peak, update.peak.max(peak));
        overloads(peak)
    }

    /// Forces that could not be found are never taken to be safe.
    fn fail(&mut self, state: &mut State) {
        self.cells().for_each(|cell| state.harm(cell, OVERLOADED, self.blamed));
        (self.stage, self.corner_steps) = (Stage::Failed, 0);
    }
}
