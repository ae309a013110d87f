//! The heat map of a check.

use kuzure_core::executor::Executor;
use kuzure_core::progress::Progress;
use kuzure_render::{Camera, Error, Heat, HeatMap};
use kuzure_statics::check::Verdict;
use kuzure_voxel::{Cell, Chunks};

use super::{Axis, CheckOptions, CheckReport};
use crate::output::Pending;
use crate::{JobError, Model};

/// The azimuth and elevation, in radians, that face a cut across each axis.
const FACING: [(f32, f32); 3] = [(1.15, 0.3), (0.5, 0.95), (0.42, 0.3)];

impl CheckOptions {
    /// The axis and the layer of the slice, if there is one. It must cut the model.
    pub(crate) fn plane(&self, model: &Model) -> Result<Option<(usize, i32)>, JobError> {
        let Some((axis, layer)) = self.slice else { return Ok(None) };
        let at = axis as usize;
        if let Some(bounds) =
            model.inner.solid_bounds().filter(|b| !(b.min[at]..b.max[at]).contains(&layer))
        {
            let (name, from, to) = (name(axis), bounds.min[at], bounds.max[at] - 1);
            return Err(JobError::new(format!(
                "the slice {name}={layer} misses the model, whose {name} runs from {from} to {to}"
            )));
        }
        Ok(Some((at, layer)))
    }
}

/// Refuses, before any work, a slice that misses the model and outputs that cannot be written.
pub(super) fn prepare(model: &Model, options: &CheckOptions) -> Result<Pending, JobError> {
    let mut pending = options.outputs.prepare_for(model.name(), model.inputs())?;
    pending.only_stills("a heat map")?;
    let Some((at, _)) = options.plane(model)? else { return Ok(pending) };
    if pending.look.camera == Camera::default() {
        pending.look.camera =
            Camera::orbit(FACING[at].0, FACING[at].1, 1.0).map_err(JobError::new)?;
    }
    Ok(pending)
}

pub(super) fn write(
    pending: Pending,
    model: &Model,
    verdicts: &Chunks<Verdict>,
    report: &CheckReport,
    options: &CheckOptions,
    executor: &Executor,
    progress: &dyn Progress,
) -> Result<(), JobError> {
    if options.outputs.is_empty() {
        return Ok(());
    }
    let kept = |cell: Cell| options.slice.is_none_or(|(axis, layer)| cell[axis as usize] <= layer);
    let open = |mut cell: Cell, face: usize| {
        cell[face / 2] += if face.is_multiple_of(2) { -1 } else { 1 };
        !kept(cell) || verdicts.get(cell) == Verdict::Absent
    };
    let shown =
        verdicts.iter().filter(|&(cell, _)| kept(cell) && (0..6).any(|face| open(cell, face)));
    let heat = |verdict| match verdict {
        Verdict::Loaded(share) if report.converged => Heat::Share(share as f32),
        Verdict::Floating => Heat::Floating,
        _ => Heat::Fixed,
    };
    let (verdict, why) = report.verdict();
    let cut = options.slice.map(|(axis, layer)| format!(", cut at {} = {layer}", name(axis)));
    let map = HeatMap {
        voxels: shown.map(|(cell, verdict)| (cell, heat(verdict))).collect(),
        ground: model.inner.ground_level,
        stands: report.stands,
        verdict: verdict.into(),
        why,
        subject: format!("{}{}", pending.look.title, cut.unwrap_or_default()),
        mark: report.weakest.first().map(|bond| bond.voxel).filter(|&cell| kept(cell)),
    };
    pending.write_stills(|look, outputs| -> Result<(), Error> {
        map.render(look, outputs, executor, progress)
    })
}

fn name(axis: Axis) -> char {
    ['x', 'y', 'z'][axis as usize]
}
