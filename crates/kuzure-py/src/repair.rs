//! `kuzure.repair`.

use kuzure::{Change, RepairOptions};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::check::{frame_summary, to_dict};
use crate::model::Model;
use crate::support::interruptible;

/// A cell, the name of the block that it held, and that of its new one.
type Row = ([i32; 3], Option<String>, String);

#[pyfunction]
pub fn repair<'py>(
    py: Python<'py>,
    model: &Model,
    means: [bool; 2],
    wind: f64,
    threads: Option<usize>,
) -> PyResult<(Model, Vec<Row>, Bound<'py, PyDict>)> {
    let [props, materials] = means;
    let options = RepairOptions::default().props(props).materials(materials).wind(wind);
    let options = threads.into_iter().fold(options, RepairOptions::threads);
    let report = interruptible(py, |progress| kuzure::repair(&model.0, &options, progress))?;
    let row = |Change { voxel, before, after, .. }| (voxel, before, after);
    let check = to_dict(py, frame_summary(&report.model, report.check))?;
    Ok((Model(report.model), report.changes.into_iter().map(row).collect(), check))
}
