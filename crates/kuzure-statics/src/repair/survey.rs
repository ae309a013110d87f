//! Solves a draft, and finds the blocks that are too weak.

use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;
use kuzure_core::progress::{Cancelled, Progress, report_progress};
use kuzure_voxel::{BlockId, Cell, Material, Model};

use super::draft::Draft;
use super::substitutes;
use crate::check::solve_frame;
use crate::frame::{Frame, ModelFrame};
use crate::tuning;

/// The highest tensile, compressive and shear stress in a block's bonds, in pascals.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Demand([f64; 3]);

impl Demand {
    /// The utilisation of a block of this material under these stresses.
    pub fn on(self, material: &Material) -> f64 {
        let [tension, compression, shear] = self.0;
        (tension / material.tensile_strength)
            .max(compression / material.compressive_strength)
            .max(shear / material.shear_strength)
    }
}

/// A block whose own material cannot bear its stresses.
#[derive(Clone, Copy, Debug)]
pub(super) struct WeakBlock {
    pub cell: Cell,
    pub utilisation: f64,
    /// A stronger block that may replace it.
    pub substitute: Option<BlockId>,
    /// Whether that is strong enough.
    pub is_mendable: bool,
    /// The changes that it is expected to take.
    pub cost: f64,
}

/// The state of a draft under all its winds.
#[derive(Clone)]
pub(super) struct Survey {
    /// Solved, under the worst wind.
    pub frame: Frame,
    /// By node.
    demands: Vec<Demand>,
    /// Sorted by cell.
    pub weak: Vec<WeakBlock>,
    /// The blocks that float or slump.
    pub unsupported: usize,
}

impl Survey {
    pub fn demand(&self, cell: Cell) -> Demand {
        self.frame.node_at(cell).map_or_else(Demand::default, |node| self.demands[node.index()])
    }

    /// The changes that the overloads are expected to take.
    pub fn cost(&self) -> f64 {
        self.weak.iter().map(|weak| weak.cost).sum()
    }

    /// How far it is from having no overload.
    pub fn excess(&self) -> f64 {
        self.weak.iter().map(|weak| weak.utilisation - tuning::REPAIR_LIMIT).sum()
    }
}

/// Runs the solves of a repair, and counts them.
pub(super) struct Surveyor<'a> {
    pub executor: &'a Executor,
    pub level: SimdLevel,
    pub progress: &'a dyn Progress,
    pub solves: usize,
}

impl Surveyor<'_> {
    /// The unsolved frame of a model, which knows what floats.
    pub fn frame(&self, model: &Model, wind: [f64; 2]) -> ModelFrame {
        let mut standing = ModelFrame::of(model, wind, self.executor, self.level);
        standing.frame.find_floating();
        standing.frame.set_tolerance(tuning::REPAIR_TOLERANCE);
        standing
    }

    pub fn report(&self) -> Result<(), Cancelled> {
        let total = tuning::OPTIONAL_SOLVES.max(self.solves + 1);
        report_progress(self.progress, "repairing", self.solves, total)
    }

    /// Solves a frame, and returns whether that converged.
    pub fn solve(&self, frame: &mut Frame) -> Result<bool, Cancelled> {
        self.report()?;
        solve_frame(frame, &|_: &str, _, _| self.report().is_ok())
    }

    /// Solves a draft, unless that does not converge.
    pub fn survey(&mut self, draft: &Draft) -> Result<Option<Survey>, Cancelled> {
        self.solves += 1;
        let (model, mut demands) = (draft.model(), Vec::new());
        let mut worst: Option<(f64, ModelFrame)> = None;
        for &wind in draft.rules.winds {
            let mut standing = self.frame(model, wind);
            if !self.solve(&mut standing.frame)? {
                return Ok(None);
            }
            let peak = raise_demands(&standing.frame, &mut demands);
            worst = worst.filter(|worst| worst.0 >= peak).or(Some((peak, standing)));
        }
        let Some((_, standing)) = worst else { return Ok(None) };
        let weak = standing.frame.nodes().filter_map(|node| {
            let (cell, demand) = (standing.frame.cell(node), demands[node.index()]);
            let utilisation = demand.on(model.material(model.grid.get(cell)?));
            (utilisation > tuning::REPAIR_LIMIT)
                .then(|| weak_block(draft, cell, demand, utilisation))
        });
        let (weak, unsupported) = (weak.collect(), unsupported(&standing, model));
        Ok(Some(Survey { frame: standing.frame, demands, weak, unsupported }))
    }
}

/// The number of blocks that float or slump.
pub(super) fn unsupported(standing: &ModelFrame, model: &Model) -> usize {
    let loose = standing.loose_voxels.iter().filter(|it| standing.is_floating(it));
    standing.frame.floating().count() + loose.count() + standing.slumping(model).count()
}

/// Raises each node's demand to its stresses in a solved frame, and returns the peak utilisation.
fn raise_demands(frame: &Frame, demands: &mut Vec<Demand>) -> f64 {
    demands.resize(frame.index_bound(), Demand::default());
    let mut peak = 0.0_f64;
    for (bond, stress) in frame.stresses() {
        let (ratios, strengths) =
            ([stress.tension, stress.compression, stress.shear], frame.section(bond).strengths);
        for node in [Some(bond.node), frame.other(bond)].into_iter().flatten() {
            let Demand(highest) = &mut demands[node.index()];
            *highest = [0, 1, 2].map(|mode| highest[mode].max(ratios[mode] * strengths[mode]));
        }
        peak = peak.max(stress.utilisation());
    }
    peak
}

fn weak_block(draft: &Draft, cell: Cell, demand: Demand, utilisation: f64) -> WeakBlock {
    let found = substitutes::best(draft, cell, demand);
    let remaining = found.map_or(utilisation, |(_, expected)| expected.min(utilisation));
    let is_mendable = found.is_some_and(|(_, expected)| expected <= tuning::SUBSTITUTE_UTILISATION);
    // Replacing a block a second time, or a block of a prop, is no further change.
    let own = f64::from(!draft.changes().contains_key(&cell));
    let rest = 1.0 + tuning::UNMENDED_COST * libm::log(remaining.max(1.0));
    let cost = if is_mendable { own } else { own + rest };
    WeakBlock { cell, utilisation, substitute: found.map(|(block, _)| block), is_mendable, cost }
}
