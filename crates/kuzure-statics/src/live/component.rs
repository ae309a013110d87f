//! One connected component of a live structure (a building), with its solvers.

use std::collections::BTreeMap;

use kuzure_voxel::Cell;

use super::state::{CellRecord, State};
use super::{CrackResolution, Update};
use crate::cracking::{
    BondFailure, ClusterPlan, Clusters, CrackedFrame, EquilibriumStep, Load, Piece, cell_pair,
    is_overloaded, step_equilibrium,
};
use crate::frame::{Bond, Frame, FrameMaterial, Node, Status};
use crate::penalty::{ONSET, OVERLOADED, UNSUPPORTED, damage};
use crate::tuning;

/// What a component must do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    /// Apply the edits to its voxels.
    Edited,
    /// Solve at full resolution with the cracks intact, to find whether and where clusters are
    /// needed.
    FullSolve,
    /// Run rounds of cracking until an equilibrium holds.
    Cracking,
    /// Nothing, until the next edit.
    Settled,
    /// Nothing: the last solve found no equilibrium.
    Failed,
}

#[derive(Clone)]
pub(super) struct Component {
    pub model: CrackedFrame,
    clusters: Option<Clusters>,
    /// Whether its rounds of cracking run on clusters.
    uses_clusters: bool,
    has_cracks: bool,
    pub loads: BTreeMap<Cell, Load>,
    /// Whether `loads` has changed since it was applied to the solvers.
    pub loads_changed: bool,
    /// Whether it may hold voxels with no load path to the ground.
    may_have_unsupported: bool,
    /// The bonds that were overloaded in the last full-resolution solve, the worst first.
    weak: Vec<Bond>,
    pub phase: Phase,
    /// Whether its damage is added to the penalty.
    pub is_charged: bool,
    contact_iterations: u32,
    /// The highest utilisation in its last solve.
    peak: f64,
}

impl Component {
    pub fn new(frame: Frame) -> Self {
        Self {
            model: CrackedFrame::new(frame),
            clusters: None,
            uses_clusters: false,
            has_cracks: false,
            loads: BTreeMap::new(),
            loads_changed: false,
            may_have_unsupported: false,
            weak: Vec::new(),
            phase: Phase::Edited,
            is_charged: false,
            contact_iterations: 0,
            peak: 0.0,
        }
    }

    pub fn frame(&self) -> &Frame {
        &self.model.frame
    }

    /// The cells of its voxels, without the anchors that hold them.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.free_nodes().map(|node| self.frame().cell(node))
    }

    fn free_nodes(&self) -> impl Iterator<Item = Node> {
        self.frame()
            .nodes()
            .filter(|&node| self.frame().frame_material(node) != FrameMaterial::ANCHOR)
    }

    pub fn is_busy(&self) -> bool {
        !matches!(self.phase, Phase::Settled | Phase::Failed)
    }

    pub fn set_load(&mut self, cell: Cell, load: Load) {
        let load = Some(load).filter(|load| *load != Load::default());
        let before = match load {
            Some(load) => self.loads.insert(cell, load),
            None => self.loads.remove(&cell),
        };
        self.loads_changed |= before != load;
    }

    /// Takes one step, which may overrun `budget`, and adds its work to the update's.
    pub fn advance(
        &mut self,
        state: &mut State,
        resolution: CrackResolution,
        budget: u64,
        update: &mut Update,
    ) {
        let spent = |component: &Self| {
            component.frame().work()
                + component.clusters.as_ref().map_or(0, |clusters| clusters.work)
        };
        let is_edited = self.phase == Phase::Edited;
        if is_edited || self.frame().len() > resolution.max_voxels && !self.uses_clusters {
            self.restart(state, resolution);
        }
        if self.may_have_unsupported {
            self.detach_unsupported(state, update);
        }
        if self.uses_clusters && self.phase == Phase::Cracking && self.clusters.is_none() {
            self.build_clusters(state, resolution);
            update.work += self.clusters.as_ref().map_or(0, |clusters| clusters.work);
        }
        self.apply_loads();
        let before = spent(self);
        let is_screened = resolution.skips_safe_solves && is_edited && self.is_proved_undamaged();
        match self.phase {
            _ if is_screened => self.phase = Phase::Settled,
            Phase::FullSolve => self.solve_uncracked(state, budget, update),
            _ => self.crack_round(state, budget, update),
        }
        update.work += 1 + spent(self) - before;
        if self.phase == Phase::Settled
            && self.clusters.as_ref().is_some_and(Clusters::needs_repartition)
        {
            self.clusters = None;
        }
    }

    fn restart(&mut self, state: &State, resolution: CrackResolution) {
        self.uses_clusters = self.frame().len() > resolution.max_voxels;
        let needs_full_solve = self.uses_clusters && self.phase == Phase::Edited;
        self.phase = if needs_full_solve { Phase::FullSolve } else { Phase::Cracking };
        self.has_cracks = self.model.apply_broken_bonds(&state.broken_bonds, self.uses_clusters);
        (self.clusters, self.weak, self.contact_iterations) = Default::default();
        self.may_have_unsupported = true;
        self.loads_changed |= !self.loads.is_empty();
    }

    fn build_clusters(&mut self, state: &State, resolution: CrackResolution) {
        let frame = &self.model.frame;
        let focus = state.loads.keys().filter_map(|&cell| frame.node_at(cell)).collect();
        let weak = self
            .weak
            .drain(..)
            .take(tuning::WEAK_BONDS_PER_CLUSTER * resolution.clusters)
            .collect();
        let plan = ClusterPlan {
            boxes: resolution.clusters,
            min_voxels: resolution.min_cluster_voxels,
            focus,
            weak,
            cracks: state.broken_bonds.in_frame(frame).into_iter().map(|(bond, _)| bond).collect(),
        };
        let mut clusters = Clusters::new(frame, &plan, state.factory.simd_level);
        // Unsupported voxels remain in the frame if nothing falls.
        clusters.take_unsupported();
        (self.clusters, self.loads_changed) = (Some(clusters), true);
    }

    fn apply_loads(&mut self) {
        if !std::mem::take(&mut self.loads_changed) {
            return;
        }
        let frame = &mut self.model.frame;
        let on_node = |(&cell, &load): (&Cell, &Load)| Some((frame.node_at(cell)?, load));
        let loads: Vec<_> = self.loads.iter().filter_map(on_node).collect();
        frame.clear_loads();
        for (node, load) in &loads {
            frame.add_load(*node, load.force.to_array(), load.torque.to_array());
        }
        self.clusters
            .iter_mut()
            .for_each(|clusters| clusters.set_loads(frame, loads.iter().copied()));
    }

    /// Damages the voxels that have no load path to the ground, and detaches them as pieces.
    fn detach_unsupported(&mut self, state: &mut State, update: &mut Update) {
        self.may_have_unsupported = false;
        let unsupported =
            self.clusters.as_mut().map(Clusters::take_unsupported).unwrap_or_else(|| {
                self.model.frame.find_floating();
                self.model.frame.floating().collect()
            });
        if self.clusters.is_none() {
            update.work += tuning::SUPPORT_WORK * self.frame().len() as u64;
        }
        update.work += tuning::DETACH_WORK * unsupported.len() as u64;
        update.loose += unsupported.len();
        let cells: Vec<_> = unsupported.iter().map(|&node| self.frame().cell(node)).collect();
        for &cell in &cells {
            state.raise_damage(cell, UNSUPPORTED, self.is_charged);
            state.damage_unsupported_sand(cell, self.is_charged);
        }
        if !state.falls || unsupported.is_empty() {
            return;
        }
        let (frame, broken_bonds) = (self.frame(), &state.broken_bonds);
        let cuts =
            cells.iter().flat_map(|&cell| broken_bonds.at_cell(cell)).map(|(cells, _)| cells);
        let is_intact = |bond| broken_bonds.get(cell_pair(frame, bond)).is_none();
        let (cuts, voxel) = (cuts.filter(|[a, b]| a < b), |cell| state.records.get(cell).voxel);
        update.pieces.extend(Piece::from_components(frame, &unsupported, is_intact, cuts, voxel));
        for (node, cell) in unsupported.into_iter().zip(cells) {
            self.model.remove(node);
            self.loads.remove(&cell);
            state.replace_record(cell, CellRecord::default(), self.is_charged);
        }
    }

    fn is_proved_undamaged(&mut self) -> bool {
        let is_worth_trying =
            !self.has_cracks && !self.uses_clusters && self.peak < tuning::MAX_SCREENED_UTILISATION;
        is_worth_trying && self.model.frame.proves_under(ONSET)
    }

    fn solve_uncracked(&mut self, state: &mut State, budget: u64, update: &mut Update) {
        match self.model.frame.solve(budget) {
            Status::Unfinished => {}
            Status::Failed => self.fail(state),
            Status::Converged => {
                let overloaded = self.record_utilisations(state, update);
                let mut weak = if overloaded { self.model.overloaded() } else { Vec::new() };
                weak.sort_by(|a, b| b.1.total_cmp(&a.1));
                self.weak = weak.into_iter().map(|(bond, _)| bond).collect();
                let may_crack = state.falls && (overloaded || self.has_cracks);
                self.phase = if may_crack { Phase::Cracking } else { Phase::Settled };
            }
        }
    }

    fn crack_round(&mut self, state: &mut State, budget: u64, update: &mut Update) {
        let outcome = match &mut self.clusters {
            Some(clusters) => step_equilibrium(clusters, &mut self.contact_iterations, budget),
            None => step_equilibrium(&mut self.model, &mut self.contact_iterations, budget),
        };
        match outcome {
            EquilibriumStep::Searching => {}
            EquilibriumStep::Failed => self.fail(state),
            EquilibriumStep::CracksFailed(bonds) => {
                for bond in bonds {
                    state.broken_bonds.set(cell_pair(self.frame(), bond), BondFailure::Cut);
                    self.model.frame.cut(bond);
                }
                self.may_have_unsupported = true;
            }
            EquilibriumStep::Found => {
                let cracked = self.crack_worst(state, update);
                for &bond in &cracked {
                    state.broken_bonds.set(cell_pair(self.frame(), bond), BondFailure::Cracked);
                }
                update.cracked += cracked.len();
                self.phase = if cracked.is_empty() { Phase::Settled } else { Phase::Cracking };
            }
        }
    }

    /// Records the damage of an equilibrium, and only then cracks.
    fn crack_worst(&mut self, state: &mut State, update: &mut Update) -> Vec<Bond> {
        let Some(clusters) = &mut self.clusters else {
            let breaks = self.record_utilisations(state, update) && state.falls;
            return if breaks { self.model.crack_worst() } else { Vec::new() };
        };
        let (frame, stressed) = (&self.model.frame, clusters.stressed(ONSET));
        for &(interface, utilisation) in &stressed {
            update.peak = update.peak.max(utilisation);
            for node in clusters
                .bonds(interface)
                .flat_map(|bond| [Some(bond.node), frame.other(bond)])
                .flatten()
            {
                state.raise_damage(frame.cell(node), damage(utilisation), self.is_charged);
            }
        }
        if state.falls {
            clusters.crack_worst(stressed, tuning::CRACK_FRACTION)
        } else {
            Vec::new()
        }
    }

    /// Stores each voxel's utilisation and damage, and returns whether any is overloaded.
    fn record_utilisations(&mut self, state: &mut State, update: &mut Update) -> bool {
        let (mut utilisations, mut peak) = (Vec::new(), 0.0_f64);
        self.frame().utilisations(&mut utilisations);
        for node in self.free_nodes() {
            let (cell, utilisation) = (self.frame().cell(node), utilisations[node.index()]);
            state.records.get_mut(cell).utilisation = utilisation as f32;
            state.raise_damage(cell, damage(utilisation), self.is_charged);
            peak = peak.max(utilisation);
        }
        update.work += tuning::RECORD_WORK * utilisations.len() as u64;
        (self.peak, update.peak) = (peak, update.peak.max(peak));
        is_overloaded(peak)
    }

    /// A failed solve counts as an overload of every voxel.
    fn fail(&mut self, state: &mut State) {
        self.cells().for_each(|cell| state.raise_damage(cell, OVERLOADED, self.is_charged));
        (self.phase, self.contact_iterations) = (Phase::Failed, 0);
    }
}
