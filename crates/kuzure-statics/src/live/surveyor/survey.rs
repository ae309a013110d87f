//! Cracking a building on rigid clusters: under its steady loads, and then under a shock.

use kuzure_core::math::Vec3;

use super::job::{Building, Finding, Solver, Step};
use crate::cracking::{
    BondFailure, ClusterMode, CrackModel, EquilibriumStep, FrameFactory, Link, Load,
    step_equilibrium,
};
use crate::frame::Status;
use crate::lattice::{Part, Patch, ReducedModel, Reduction, ReductionPlan, mask};
use crate::penalty::ONSET;
use crate::tuning;

pub(super) struct Survey {
    reduction: Reduction,
    model: Option<ReducedModel>,
    contact_iterations: u32,
    /// The rounds of cracking and cutting so far.
    rounds: u32,
    shock: Option<Shock>,
}

/// What a shock has done. It is a force only for an instant, so nothing of it counts unless a part
/// comes off, and is light enough for the impulse to move it.
#[derive(Default)]
struct Shock {
    broken: Vec<Patch>,
    peak: Option<f64>,
}

fn links(patches: impl IntoIterator<Item = Patch>) -> Vec<Link> {
    patches.into_iter().flat_map(Patch::links).collect()
}

impl Solver for Survey {
    const TAKES_SHOCK: bool = true;

    fn new(building: &Building) -> Self {
        let reduction = Reduction::new(ReductionPlan {
            boxes: building.clusters,
            min_voxels: building.min_cluster_voxels,
            focus: building.shock.iter().map(|&(cell, _)| cell).collect(),
            weak: building.weak.clone(),
            mode: ClusterMode::Grounded,
            gravity: building.gravity,
        });
        Self { reduction, model: None, contact_iterations: 0, rounds: 0, shock: None }
    }

    fn advance(&mut self, building: &Building, factory: &FrameFactory, step: &mut Step) {
        let Some(mut model) = self.model.take() else {
            self.model = self.reduction.advance(&building.lattice, factory, &mut step.work);
            self.model.iter_mut().for_each(|model| model.add_loads(building.loads.iter().copied()));
            return;
        };
        match &mut self.shock {
            Some(shock) => {
                let is_over = shock.advance(&mut model, building, factory, step);
                self.rounds += u32::from(is_over == Some(false));
                step.is_last = is_over == Some(true) || self.rounds == tuning::MAX_SHOCK_ROUNDS;
            }
            None => self.crack(&mut model, building, step),
        }
        step.work += std::mem::take(&mut model.clusters.work);
        self.model = Some(model);
    }
}

impl Survey {
    fn crack(&mut self, model: &mut ReducedModel, building: &Building, step: &mut Step) {
        let clusters = &mut model.clusters;
        match step_equilibrium(clusters, &mut self.contact_iterations, tuning::SURVEY_STEP_WORK) {
            EquilibriumStep::Searching => return,
            EquilibriumStep::Failed => {
                step.is_last = true;
                return step.findings.push(Finding::Failed);
            }
            EquilibriumStep::CracksFailed(cut) => {
                clusters.take_unsupported();
                step.findings.push(Finding::Broken(links(cut), BondFailure::Cut));
            }
            EquilibriumStep::Found => {
                let stressed = clusters.stressed(ONSET);
                step.findings.extend(stressed.iter().map(|&(interface, utilisation)| {
                    Finding::Stressed(links(clusters.bonds(interface)), utilisation)
                }));
                let haste = tuning::SURVEY_HASTE * f64::from(self.rounds);
                let cracked =
                    clusters.crack_worst(stressed, tuning::CRACK_FRACTION / (1.0 + haste));
                if cracked.is_empty() {
                    return self.begin_shock(model, building, step);
                }
                step.findings.push(Finding::Broken(links(cracked), BondFailure::Cracked));
            }
        }
        self.rounds += 1;
        if self.rounds == tuning::MAX_SURVEY_ROUNDS {
            step.findings.push(Finding::Unfinished);
            step.is_last = true;
        }
    }

    fn begin_shock(&mut self, model: &mut ReducedModel, building: &Building, step: &mut Step) {
        let rate = 1.0 / tuning::IMPACT_TIME;
        model.add_loads(building.shock.iter().map(|&(cell, Load { force, torque })| {
            (cell, Load { force: force * rate, torque: torque * rate })
        }));
        (self.shock, self.rounds) = (Some(Shock::default()), 0);
        step.is_last = building.shock.is_empty();
    }
}

impl Shock {
    /// After a whole round, returns whether it was the last.
    fn advance(
        &mut self,
        model: &mut ReducedModel,
        building: &Building,
        factory: &FrameFactory,
        step: &mut Step,
    ) -> Option<bool> {
        let clusters = &mut model.clusters;
        let stressed = match clusters.solve(tuning::SURVEY_STEP_WORK) {
            Status::Unfinished => return None,
            Status::Failed => return Some(true),
            Status::Converged => clusters.stressed(1.0),
        };
        let peak = *self.peak.get_or_insert(stressed.iter().fold(1.0, |peak, it| it.1.max(peak)));
        if clusters.crack_worst(stressed, tuning::IMPACT_CRACK_FRACTION).is_empty() {
            return Some(true);
        }
        self.broken.extend(clusters.cut_cracks());
        let parts = clusters.take_unsupported();
        if parts.is_empty() {
            return Some(false);
        }
        if !is_moved(&parts, building, factory) {
            return Some(true);
        }
        let mut loose: Vec<_> = parts.iter().filter_map(|&part| model.cluster_of(part)).collect();
        loose.sort_unstable();
        let is_loose = |cluster: &u32| loose.binary_search(cluster).is_ok();
        let around = self.broken.extract_if(.., |patch| patch.clusters.iter().any(is_loose));
        step.findings
            .extend([Finding::Shocked(peak), Finding::Broken(links(around), BondFailure::Cut)]);
        Some(false)
    }
}

/// Whether a building's shock could throw some of its parts out of their place.
fn is_moved(parts: &[Part], building: &Building, factory: &FrameFactory) -> bool {
    let cells = parts.iter().flat_map(|&(key, cells)| mask::cells(key, cells));
    let mass: f64 =
        cells.filter_map(|cell| building.lattice.get(cell)).map(|it| factory.mass(it)).sum();
    let impulse = building.shock.iter().fold(Vec3::splat(0.0), |sum, (_, load)| sum + load.force);
    let rise = tuning::MIN_SHOCK_RISE * factory.setup().voxel_size;
    impulse.length() >= mass * (2.0 * building.gravity * rise).sqrt()
}
