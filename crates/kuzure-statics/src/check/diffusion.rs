//! The report of a check by the diffusion model.

use std::collections::BTreeSet;

use kuzure_voxel::{Cell, Model, Role};

use crate::diffusion::{Energy, Field, Outcome};
use crate::penalty;

/// The highest value of a field among the voxels that are not sinks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DiffusionPeak {
    /// The value.
    pub value: f64,
    /// The value above which a voxel fails.
    pub threshold: f64,
    /// The voxel that has it. Ties go to the first by y, z and x.
    pub voxel: [i32; 3],
}

/// What `check_diffusion` found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DiffusionReport {
    /// Whether every voxel has a path to a sink and stayed within both thresholds: until the fields
    /// settled, or for the number of sweeps that was asked for.
    pub stands: bool,
    /// The sweeps that were made.
    pub sweeps: u64,
    /// Whether `g` had stopped changing.
    pub settled: bool,
    /// The first sweep after which a voxel was over a threshold.
    pub first_failure: Option<u64>,
    /// Milliseconds from the loaded voxels to the final fields.
    pub solve_ms: f64,
    /// The number of voxels, without liquids.
    pub voxel_count: usize,
    /// The voxels over a threshold at the end.
    pub overloaded_count: usize,
    /// The voxels whose energy has no path to a sink: they float, or under a pushing rule they hang.
    pub trapped_count: usize,
    /// The mass of the blocks that carry load, in kilograms.
    pub mass: f64,
    /// The mass of those that are not trapped, in kilograms.
    pub supported_mass: f64,
    /// The highest `g`, unless all voxels are sinks.
    pub max_g: Option<DiffusionPeak>,
    /// The highest `|g − m|`.
    pub max_gap: Option<DiffusionPeak>,
    /// If asked for, `[g, m]` of each voxel in input order. Ground and attached blocks have none.
    pub per_voxel: Option<Vec<Option<[f64; 2]>>>,
    /// If asked for, each voxel's utilisation in input order, or none if it is trapped. That is the
    /// larger of `g` and `|g − m|`, each divided by its threshold.
    pub utilisation: Option<Vec<Option<f64>>>,
    /// The penalty of those utilisations, as in `Structure::penalty`. Trapped voxels count as floating.
    pub penalty: f64,
}

impl DiffusionPeak {
    /// The value as a fraction of its threshold.
    pub fn utilisation(&self) -> f64 {
        self.value / self.threshold
    }
}

impl DiffusionReport {
    /// The peak with the higher utilisation.
    pub fn worst(&self) -> Option<DiffusionPeak> {
        let peaks = [self.max_gap, self.max_g].into_iter().flatten();
        peaks.max_by(|a, b| a.utilisation().total_cmp(&b.utilisation()))
    }
}

/// The report of a field that has run to `outcome`.
pub fn diffusion_report(
    model: &Model,
    field: &Field,
    outcome: &Outcome,
    per_voxel: bool,
    solve_ms: f64,
) -> DiffusionReport {
    let params = field.params();
    let (mut peaks, mut overloaded_count) = ([None::<DiffusionPeak>; 2], 0);
    for (voxel, energy) in field.voxels() {
        let values = [(energy.g, params.max_g), (energy.gap(), params.max_gap)];
        for (peak, (value, threshold)) in peaks.iter_mut().zip(values) {
            if peak.is_none_or(|peak| value > peak.value) {
                *peak = Some(DiffusionPeak { value, threshold, voxel });
            }
        }
        overloaded_count += usize::from(params.is_over(energy.g, energy.gap()));
    }
    let (mut voxel_count, mut total_density) = (0, 0.0);
    for (block, count) in model.grid.palette().iter().zip(model.grid.census()) {
        voxel_count += if block.role == Role::Liquid { 0 } else { count };
        if block.role == Role::Structural {
            total_density += model.materials[block.material].density * count as f64;
        }
    }
    let density_of =
        |&cell: &Cell| model.grid.get(cell).map_or(0.0, |id| model.material(id).density);
    let (trapped_density, volume) =
        (outcome.trapped.iter().map(density_of).sum::<f64>(), model.voxel_size.powi(3));
    let trapped: BTreeSet<_> = outcome.trapped.iter().copied().collect();
    let utilisation_at = |cell: Cell| {
        let utilisation = |energy: Energy| params.utilisation(energy);
        (!trapped.contains(&cell)).then(|| field.at(cell).map_or(0.0, utilisation))
    };
    let listed = per_voxel.then(|| model.voxels());
    let fields = |&(cell, _): &(Cell, _)| field.at(cell).map(|energy| [energy.g, energy.m]);
    let utilisations = field.voxels().filter_map(|(cell, _)| utilisation_at(cell));
    DiffusionReport {
        stands: outcome.stands,
        sweeps: field.sweeps(),
        settled: outcome.settled,
        first_failure: outcome.first_failure,
        solve_ms,
        voxel_count,
        overloaded_count,
        trapped_count: outcome.trapped.len(),
        mass: total_density * volume,
        supported_mass: (total_density - trapped_density) * volume,
        max_g: peaks[0],
        max_gap: peaks[1],
        per_voxel: listed.as_ref().map(|voxels| voxels.iter().map(fields).collect()),
        utilisation: listed
            .map(|voxels| voxels.iter().map(|&(cell, _)| utilisation_at(cell)).collect()),
        penalty: penalty::of(utilisations, trapped.len(), model.voxel_size),
    }
}
