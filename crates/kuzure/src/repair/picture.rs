//! The files of a repair: the model, and a picture of what changed.

use std::collections::BTreeMap;

use kuzure_core::executor::Executor;
use kuzure_core::progress::Progress;
use kuzure_render::{Heat, HeatMap, OutputFiles, SlicePlane};
use kuzure_voxel::{Cell, shifted};

use super::{Change, RepairReport};
use crate::output::Remains;
use crate::{CheckOptions, JobError, Model};

pub(super) struct RepairOutputs {
    models: Remains,
    pictures: Option<OutputFiles>,
}

impl RepairOutputs {
    /// Refuses, before any work, outputs that cannot be written.
    pub fn prepare(model: &Model, options: &CheckOptions) -> Result<Self, JobError> {
        let mut options = options.clone();
        let models = Remains::take(&mut options.outputs, model)?;
        let pictures = crate::check::picture::prepare(model, &options)?;
        Ok(Self { models, pictures: (!options.outputs.is_empty()).then_some(pictures) })
    }

    /// No file gets its final name until all have been made.
    pub fn write(
        self,
        report: &RepairReport,
        options: &CheckOptions,
        executor: &Executor,
        progress: &dyn Progress,
    ) -> Result<(), JobError> {
        self.models.draft(|| report.model.inner.clone())?;
        if let Some(files) = self.pictures {
            let slice = options.plane(&report.model)?.or_else(|| revealing_slice(report));
            files.write_heat_map(&map(report, slice), executor, progress).map_err(JobError::new)?;
        }
        self.models.commit()
    }
}

/// A cut in front of most changes, unless half of them can be seen from the front or from above.
fn revealing_slice(report: &RepairReport) -> Option<SlicePlane> {
    let (grid, bounds) = (&report.model.inner.grid, report.model.inner.solid_bounds()?);
    let is_open = |cell: Cell, axis: usize| {
        (1..bounds.max[axis] - cell[axis]).all(|by| grid.get(shifted(cell, axis, by)).is_none())
    };
    let cells = report.changes.iter().map(|change| change.voxel);
    let hidden = cells.filter(|&cell| !is_open(cell, 1) && !is_open(cell, 2));
    let mut depths: Vec<_> = hidden.map(|[_, _, z]| z).collect();
    depths.sort_unstable();
    (2 * depths.len() > report.changes.len())
        .then(|| SlicePlane { axis: 2, layer: depths[depths.len() / 4] })
}

/// The stress after the repair. Changed blocks are marked, and drawn even beyond the cut.
fn map(report: &RepairReport, slice: Option<SlicePlane>) -> HeatMap {
    let (model, check) = (&report.model.inner, &report.check);
    let mark = |it: &Change| (it.voxel, it.before.as_ref().map_or(Heat::Added, |_| Heat::Replaced));
    let marks: BTreeMap<_, _> = report.changes.iter().map(mark).collect();
    let is_solid = |cell| model.is_structural(cell);
    let heat = |((cell, _), utilisation): ((Cell, _), &Option<f64>)| {
        let stress = utilisation.map_or(Heat::Floating, |it| Heat::Utilisation(it as f32));
        (cell, marks.get(&cell).copied().unwrap_or(stress))
    };
    let all = model.voxels().into_iter().zip(check.utilisation.iter().flatten()).map(heat);
    let (voxels, mut section): (_, Vec<_>) =
        all.filter(|&(cell, _)| is_solid(cell)).partition(|&(cell, _)| {
            marks.contains_key(&cell) || HeatMap::is_visible(cell, slice, is_solid)
        });
    let weakest = check.weakest.first().filter(|_| !check.stands).map(|bond| bond.voxel);
    section.retain(|(cell, _)| weakest.is_some_and(|it| it[2] == cell[2]));
    let (verdict, reason) = report.summary();
    HeatMap {
        voxels,
        ground: model.ground_level,
        stands: check.stands,
        verdict: verdict.into(),
        reason,
        slice,
        weakest,
        section,
    }
}
