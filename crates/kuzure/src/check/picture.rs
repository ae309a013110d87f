//! The heat map of a check.

use kuzure_core::executor::Executor;
use kuzure_core::progress::Progress;
use kuzure_render::{Heat, HeatMap, OutputFiles, SlicePlane};
use kuzure_statics::check::CellState;
use kuzure_voxel::Chunks;

use super::{CheckOptions, CheckReport};
use crate::{JobError, Model};

impl CheckOptions {
    /// The plane of the slice, if there is one. It must cut the model.
    pub(crate) fn plane(&self, model: &Model) -> Result<Option<SlicePlane>, JobError> {
        let Some((axis, layer)) = self.slice else { return Ok(None) };
        let plane = SlicePlane { axis: axis as usize, layer };
        let at = plane.axis;
        if let Some(bounds) =
            model.inner.solid_bounds().filter(|b| !(b.min[at]..b.max[at]).contains(&layer))
        {
            let (name, from, to) = (plane.axis_name(), bounds.min[at], bounds.max[at] - 1);
            return Err(JobError::new(format!(
                "the slice {name}={layer} misses the model, whose {name} runs from {from} to {to}"
            )));
        }
        Ok(Some(plane))
    }
}

/// Refuses, before any work, a slice that misses the model and outputs that cannot be written.
pub(crate) fn prepare(model: &Model, options: &CheckOptions) -> Result<OutputFiles, JobError> {
    let mut files = options.outputs.stage(OutputFiles::HEAT_MAP, model.name(), model.inputs())?;
    files.options.simd = options.machine()?.1.simd();
    options.plane(model)?;
    Ok(files)
}

pub(super) fn write(
    files: OutputFiles,
    model: &Model,
    cell_states: &Chunks<CellState>,
    report: &CheckReport,
    options: &CheckOptions,
    executor: &Executor,
    progress: &dyn Progress,
) -> Result<(), JobError> {
    if options.outputs.is_empty() {
        return Ok(());
    }
    let slice = options.plane(model)?;
    let falls = |cell| report.falling.binary_search(&cell).is_ok();
    let heat = |cell, state| match state {
        CellState::Loaded(utilisation) if utilisation <= 1.0 && falls(cell) => Heat::Falling,
        CellState::Loaded(utilisation) if report.converged => Heat::Utilisation(utilisation as f32),
        CellState::Floating => Heat::Floating,
        _ => Heat::Fixed,
    };
    let is_solid = |cell| cell_states.get(cell) != CellState::Absent;
    let visible =
        cell_states.iter().filter(|&(cell, _)| HeatMap::is_visible(cell, slice, is_solid));
    let weakest = report.weakest.first().map(|bond| bond.voxel);
    let section = cell_states.iter().filter(|&(cell, _)| {
        weakest.is_some_and(|it| it[2] == cell[2]) && !HeatMap::is_visible(cell, slice, is_solid)
    });
    let (verdict, reason) = report.verdict();
    let map = HeatMap {
        voxels: visible.map(|(cell, state)| (cell, heat(cell, state))).collect(),
        ground: model.inner.ground_level,
        stands: report.stands,
        verdict: verdict.into(),
        reason,
        slice,
        weakest,
        section: section.map(|(cell, state)| (cell, heat(cell, state))).collect(),
    };
    files.write_heat_map(&map, executor, progress).map_err(JobError::new)
}
