//! Records the diffusion model's fields as plain data for the renderer's charts.

mod row;

use kuzure_core::progress::{Cancelled, Progress};
use kuzure_render::SlicePlane;
use kuzure_render::diffusion::{
    Curve, DiffusionChart, FieldSample, RowPlots, Slice, Subject, Voxels,
};
use kuzure_statics::diffusion::Field;
use kuzure_voxel::{Cell, Model, Role};

use row::VoxelRow;

/// The ratio of each frame's sweep number to the last one's, so that an animation shows both the
/// quick start and the slow end.
const SWEEP_RATIO: f64 = 1.05;
/// The same ratio while voxels are being removed.
const SWEEP_RATIO_WHILE_FAILING: f64 = 1.015;

/// Follows one check from its first sweep.
pub struct ChartRecorder<'a> {
    model: &'a Model,
    plane: Option<SlicePlane>,
    /// The model as a row, if it is one and no plane was asked for.
    row: Option<VoxelRow>,
    /// `g` along the row at sweeps 1, 3, 10, 30 and so on.
    growth: Vec<(u64, Curve)>,
}

impl<'a> ChartRecorder<'a> {
    /// Without a `plane`, a single row is plotted, and any other model sliced at its worst voxel.
    pub fn new(model: &'a Model, plane: Option<SlicePlane>) -> Self {
        let row = plane.is_none().then(|| VoxelRow::of(model)).flatten();
        Self { model, plane, row, growth: Vec::new() }
    }

    /// Call this after each sweep of the check.
    pub fn record_sweep(&mut self, field: &Field) {
        let (Some(row), sweep) = (&self.row, field.sweeps()) else { return };
        if [1, 3].map(|first| first * 10_u64.pow(sweep.max(1).ilog10())).contains(&sweep) {
            self.growth.push((sweep, row.curve(field, |energy| energy.g)));
        }
    }

    /// The chart of the final `field`. Given an `unswept` field, it also records the animation.
    pub fn finish(
        mut self,
        field: Field,
        verdict: String,
        worst: Option<Cell>,
        unswept: Option<&dyn Fn() -> Field>,
        progress: &dyn Progress,
    ) -> Result<DiffusionChart, Cancelled> {
        let (subject, cells) = match self.row.take() {
            Some(row) => (Subject::Row(self.row_plots(&row, &field)), row.cells),
            None => {
                let slice = self.slice(worst);
                let (cells, still) = (slice.cells.clone(), sample(&field, &slice.cells, 0));
                (Subject::Slice(slice, still), cells)
            }
        };
        let params = *field.params();
        drop(field);
        let samples = unswept.map(|unswept| record_erosion(unswept(), &cells, progress));
        Ok(DiffusionChart {
            rule: format!("{:?}", params.rule).to_lowercase(),
            thresholds: [params.max_g, params.max_gap],
            verdict,
            subject,
            samples: samples.transpose()?.unwrap_or_default(),
        })
    }

    fn row_plots(self, row: &VoxelRow, field: &Field) -> RowPlots {
        let (last, mut growth) = (row.curve(field, |energy| energy.g), self.growth);
        // Curves within 2% of the last one would be hidden by it.
        let tolerance = 0.02 * last.max();
        growth.retain(|(_, g)| {
            g.values.iter().zip(&last.values).any(|(a, b)| (a - b).abs() > tolerance)
        });
        growth.push((field.sweeps(), last));
        let gap = row.curve(field, |energy| energy.g - energy.m);
        RowPlots { axis: row.plot_axis(), growth, gap, beam: row.beam_forces(self.model) }
    }

    fn slice(&self, worst: Option<Cell>) -> Slice {
        let Model { grid, anchors, ground_level, .. } = self.model;
        let structural = grid.voxels().filter(|&(_, id)| grid.block(id).role == Role::Structural);
        let cells: Vec<_> =
            structural.map(|(cell, _)| cell).filter(|cell| cell[1] >= *ground_level).collect();
        let voxels = Voxels { cells: &cells, sinks: anchors, ground_level: *ground_level };
        match self.plane {
            Some(plane) => Slice::new(&voxels, plane),
            None => Slice::through(&voxels, worst.or(anchors.first().copied()).unwrap_or_default()),
        }
    }
}

fn sample(field: &Field, cells: &[Cell], removed: usize) -> FieldSample {
    let fractions = |&cell: &Cell| match field.at(cell) {
        Some(energy) => field.params().shares(energy).map(|fraction| fraction as f32),
        None => [f32::NAN; 2],
    };
    FieldSample { sweep: field.sweeps(), removed, values: cells.iter().map(fractions).collect() }
}

/// Sweeps and removes failed voxels to the end, with a sample for each frame of the animation.
fn record_erosion(
    mut field: Field,
    cells: &[Cell],
    progress: &dyn Progress,
) -> Result<Vec<FieldSample>, Cancelled> {
    let (mut samples, mut removed, mut sampled_at) = (vec![sample(&field, cells, 0)], 0, 0);
    field.erode(progress, |field, failed| {
        removed += failed.len();
        let Some(last) = samples.last() else { return };
        let ratio = if removed > last.removed { SWEEP_RATIO_WHILE_FAILING } else { SWEEP_RATIO };
        if field.sweeps() as f64 >= ratio * sampled_at as f64 {
            sampled_at = field.sweeps();
            let next = sample(field, cells, removed);
            samples.extend((!next.looks_like(last)).then_some(next));
        }
    })?;
    samples.push(sample(&field, cells, removed));
    Ok(samples)
}
