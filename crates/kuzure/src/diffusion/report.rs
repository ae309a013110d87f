//! What the diffusion model says of a building.

use std::collections::BTreeSet;

use kuzure_statics::diffusion::{Energy, Field, Outcome};
use kuzure_statics::penalty;
use kuzure_voxel::{Cell, Model, Role};

/// The highest value of a field among the voxels that are no sinks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DiffusionPeak {
    /// The value.
    pub value: f64,
    /// The value above which a voxel fails.
    pub threshold: f64,
    /// Where it is. Of voxels that tie, it is the first by y, z and x.
    pub voxel: [i32; 3],
}

/// What [`check_diffusion`](crate::check_diffusion) found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DiffusionReport {
    /// Whether every voxel has a way to a sink and stayed within both thresholds: until the fields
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
    /// The voxels that are no liquids.
    pub voxel_count: usize,
    /// Those over a threshold at the end.
    pub overloaded_count: usize,
    /// Those whose energy has no way to a sink: they float, or under a pushing rule they hang.
    pub trapped_count: usize,
    /// The mass of the blocks that carry load, in kilograms.
    pub mass: f64,
    /// The part of it that is not trapped.
    pub supported_mass: f64,
    /// The highest `g`, unless all voxels are sinks.
    pub max_g: Option<DiffusionPeak>,
    /// The highest `|g − m|`.
    pub max_gap: Option<DiffusionPeak>,
    /// If asked for, `[g, m]` of each voxel in input order. Ground and attached blocks have none.
    pub per_voxel: Option<Vec<Option<[f64; 2]>>>,
    /// If asked for, each voxel's nearer share of a threshold in input order, or none if it is trapped.
    pub utilisation: Option<Vec<Option<f64>>>,
    /// The [penalty](crate::Structure::penalty) of those shares, with trapped voxels as floating.
    pub penalty: f64,
}

impl DiffusionPeak {
    /// The value as a share of its threshold.
    pub fn utilisation(&self) -> f64 {
        self.value / self.threshold
    }
}

impl DiffusionReport {
    pub(super) fn new(
        model: &Model,
        field: &Field,
        outcome: &Outcome,
        per_voxel: bool,
        solve_ms: f64,
    ) -> Self {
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
        let (mut voxel_count, mut density) = (0, 0.0);
        for (block, count) in model.grid.palette().iter().zip(model.grid.census()) {
            voxel_count += if block.role == Role::Liquid { 0 } else { count };
            if block.role == Role::Structural {
                density += model.materials[block.material].density * count as f64;
            }
        }
        let of = |&cell: &Cell| model.grid.get(cell).map_or(0.0, |id| model.material(id).density);
        let (trapped, volume) =
            (outcome.trapped.iter().map(of).sum::<f64>(), model.voxel_size.powi(3));
        let stuck: BTreeSet<_> = outcome.trapped.iter().copied().collect();
        let share = |cell: Cell| {
            let share = |it: Energy| (it.g / params.max_g).max(it.gap() / params.max_gap);
            (!stuck.contains(&cell)).then(|| field.at(cell).map_or(0.0, share))
        };
        let listed = per_voxel.then(|| model.voxels());
        let fields = |&(cell, _): &(Cell, _)| field.at(cell).map(|energy| [energy.g, energy.m]);
        let shares = field.voxels().filter_map(|(cell, _)| share(cell));
        Self {
            stands: outcome.stands,
            sweeps: field.sweeps(),
            settled: outcome.settled,
            first_failure: outcome.first_failure,
            solve_ms,
            voxel_count,
            overloaded_count,
            trapped_count: outcome.trapped.len(),
            mass: density * volume,
            supported_mass: (density - trapped) * volume,
            max_g: peaks[0],
            max_gap: peaks[1],
            per_voxel: listed.as_ref().map(|voxels| voxels.iter().map(fields).collect()),
            utilisation: listed.map(|voxels| voxels.iter().map(|it| share(it.0)).collect()),
            penalty: penalty::of(shares, stuck.len(), model.voxel_size),
        }
    }

    /// The one of the two peaks that is nearer to its threshold, or further beyond it.
    pub fn worst(&self) -> Option<DiffusionPeak> {
        let peaks = [self.max_gap, self.max_g].into_iter().flatten();
        peaks.max_by(|a, b| a.utilisation().total_cmp(&b.utilisation()))
    }
}
