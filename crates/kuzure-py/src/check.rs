//! Checking models, by the frame model or the diffusion model.

use kuzure::{
    BondReport, CheckOptions, CheckReport, Diffusion, JobError, Progress, Sensitivities,
    Sensitivity,
};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::diffusion::{self, DiffusionArguments};
use crate::model::Model;
use crate::support::{executor, interruptible, interruptible_parallel, table};

/// What the reports of both models have in common.
pub struct Summary {
    stands: bool,
    converged: bool,
    max_utilisation: f64,
    floating_count: usize,
    overloaded_count: usize,
    penalty: f64,
    mass: f64,
    weakest: Option<([i32; 3], String)>,
    utilisation: Option<Vec<Option<f64>>>,
    /// `g` and `m` of each voxel, in the diffusion model.
    energies: Option<Vec<Option<[f64; 2]>>>,
    frame: Option<FrameDetails>,
}

/// What only the frame model finds.
struct FrameDetails {
    verdict: Option<String>,
    falling_count: Option<usize>,
    /// For each voxel, if there is a verdict.
    falling: Option<Vec<bool>>,
    bonds: Option<Vec<BondReport>>,
    sensitivities: Option<Sensitivities>,
}

/// `wind` is `None` for the diffusion model. `extras` says whether to settle, to list the bonds and
/// to find the sensitivities.
#[pyfunction]
pub fn check<'py>(
    py: Python<'py>,
    models: Vec<Py<Model>>,
    wind: Option<f64>,
    diffusion: Option<DiffusionArguments>,
    extras: [bool; 3],
    threads: Option<usize>,
) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let [settle, bonds, sensitivities] = extras;
    let diffusion = &diffusion::diffusion(diffusion);
    let executor = executor(threads)?;
    let options = CheckOptions::default().per_voxel(true).settle(settle);
    let options = options.per_bond(bonds).sensitivities(sensitivities);
    let summaries = if let [model] = &models[..] {
        let options = threads.into_iter().fold(options, CheckOptions::threads);
        vec![interruptible(py, |progress| {
            check_model(&model.get().0, wind, diffusion, &options, progress)
        })?]
    } else {
        let options = options.threads(1);
        interruptible_parallel(py, |progress| {
            let check_index = |index: usize| {
                progress.report("", 0, 0).then(|| {
                    check_model(&models[index].get().0, wind, diffusion, &options, progress)
                })
            };
            executor.map(models.len(), check_index).into_iter().flatten().collect::<Result<_, _>>()
        })?
    };
    summaries.into_iter().map(|summary| to_dict(py, summary)).collect()
}

fn check_model(
    model: &kuzure::Model,
    wind: Option<f64>,
    diffusion: &Diffusion,
    options: &CheckOptions,
    progress: &dyn Progress,
) -> Result<Summary, JobError> {
    let Some(wind) = wind else {
        let report = kuzure::check_diffusion(model, diffusion, options, progress)?;
        return Ok(Summary {
            stands: report.stands,
            converged: report.settled,
            max_utilisation: report.worst().map_or(0.0, |peak| peak.utilisation()),
            floating_count: report.trapped_count,
            overloaded_count: report.overloaded_count,
            penalty: report.penalty,
            mass: report.mass,
            weakest: report.worst().map(|peak| (peak.voxel, "energy".into())),
            utilisation: report.utilisation,
            energies: report.per_voxel,
            frame: None,
        });
    };
    Ok(frame_summary(model, kuzure::check(model, &options.clone().wind(wind), progress)?))
}

pub fn frame_summary(model: &kuzure::Model, report: CheckReport) -> Summary {
    let falling = report.falling_count.map(|count| match count {
        0 => vec![false; report.voxel_count],
        _ => model.voxels().iter().map(|it| report.falling.binary_search(&it.0).is_ok()).collect(),
    });
    let frame = FrameDetails {
        verdict: report.verdict.map(|verdict| verdict.to_string()),
        falling_count: report.falling_count,
        falling,
        bonds: report.bonds,
        sensitivities: report.sensitivities,
    };
    Summary {
        stands: report.stands,
        converged: report.converged,
        max_utilisation: report.max_utilisation,
        floating_count: report.floating_count,
        overloaded_count: report.overloaded_count,
        penalty: report.penalty,
        mass: report.mass,
        weakest: report.weakest.first().map(|bond| (bond.voxel, bond.cause.to_string())),
        utilisation: report.utilisation,
        energies: None,
        frame: Some(frame),
    }
}

pub fn to_dict(py: Python<'_>, summary: Summary) -> PyResult<Bound<'_, PyDict>> {
    let (dict, utilisations) = (PyDict::new(py), summary.utilisation.unwrap_or_default());
    dict.set_item("stands", summary.stands)?;
    dict.set_item("converged", summary.converged)?;
    dict.set_item("max_utilisation", summary.max_utilisation)?;
    dict.set_item("floating_count", summary.floating_count)?;
    dict.set_item("overloaded_count", summary.overloaded_count)?;
    dict.set_item("penalty", summary.penalty)?;
    dict.set_item("mass", summary.mass)?;
    dict.set_item("weakest", summary.weakest)?;
    dict.set_item("floating", PyArray1::from_iter(py, utilisations.iter().map(Option::is_none)))?;
    dict.set_item(
        "utilisation",
        PyArray1::from_iter(py, utilisations.iter().map(|value| value.unwrap_or(f64::NAN))),
    )?;
    for (field, key) in ["g", "m"].into_iter().enumerate() {
        if let Some(energies) = &summary.energies {
            let values = energies.iter().map(|energy| energy.map_or(0.0, |energy| energy[field]));
            dict.set_item(key, PyArray1::from_iter(py, values))?;
        }
    }
    summary.frame.map_or(Ok(()), |frame| frame.add_to(&dict))?;
    Ok(dict)
}

impl FrameDetails {
    fn add_to(self, dict: &Bound<'_, PyDict>) -> PyResult<()> {
        let py = dict.py();
        dict.set_item("verdict", self.verdict)?;
        dict.set_item("falling_count", self.falling_count)?;
        if let Some(falling) = self.falling {
            dict.set_item("falling", PyArray1::from_vec(py, falling))?;
        }
        if let Some(bonds) = self.bonds {
            let rows =
                |row: fn(&BondReport) -> [f64; 3]| table(py, bonds.iter().map(row).collect());
            let columns = (
                table(py, bonds.iter().map(|bond| bond.voxel).collect())?,
                table(py, bonds.iter().map(|bond| bond.step.map(i32::from)).collect())?,
                rows(|bond| bond.force)?,
                rows(|bond| bond.moment)?,
                PyArray1::from_iter(py, bonds.iter().map(|bond| bond.utilisation)),
            );
            dict.set_item("bonds", columns)?;
        }
        if let Some(Sensitivities { peak, voxels, .. }) = self.sensitivities {
            let row = |Sensitivity { stiffness, density, force: [x, y, z], .. }| {
                [stiffness, density, x, y, z]
            };
            dict.set_item(
                "sensitivities",
                (peak, table(py, voxels.into_iter().map(row).collect())?),
            )?;
        }
        Ok(())
    }
}
