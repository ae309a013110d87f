//! Checking models, by either of the two models of stress.

use kuzure::{CheckOptions, Diffusion, JobError, Progress};
use kuzure_core::executor::{Executor, MAX_THREADS};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::model::Model;
use crate::support::{refuse, supervised, watched};

struct Verdict {
    stands: bool,
    converged: bool,
    max_utilisation: f64,
    floating_count: usize,
    overloaded_count: usize,
    penalty: f64,
    mass: f64,
    weakest: Option<([i32; 3], String)>,
    utilisation: Option<Vec<Option<f64>>>,
}

/// `wind` is `None` for the diffusion model.
#[pyfunction]
pub fn check<'py>(
    py: Python<'py>,
    models: Vec<Py<Model>>,
    wind: Option<f64>,
    threads: Option<usize>,
) -> PyResult<Vec<Bound<'py, PyDict>>> {
    if threads.is_some_and(|count| !(1..=MAX_THREADS).contains(&count)) {
        return Err(refuse(format!("threads must be from 1 to {MAX_THREADS}")));
    }
    let options = CheckOptions::default().per_voxel(true);
    let verdicts = if let [model] = &models[..] {
        let options = threads.into_iter().fold(options, CheckOptions::threads);
        vec![watched(py, |progress| judge(&model.get().0, wind, &options, progress))?]
    } else {
        let (executor, options) =
            (threads.map_or_else(Executor::default, Executor::new), options.threads(1));
        supervised(py, |progress| {
            let one = |at: usize| {
                progress
                    .report("", 0, 0)
                    .then(|| judge(&models[at].get().0, wind, &options, progress))
            };
            executor.map(models.len(), one).into_iter().flatten().collect::<Result<_, _>>()
        })?
    };
    verdicts.into_iter().map(|verdict| describe(py, verdict)).collect()
}

fn judge(
    model: &kuzure::Model,
    wind: Option<f64>,
    options: &CheckOptions,
    progress: &dyn Progress,
) -> Result<Verdict, JobError> {
    let Some(wind) = wind else {
        let it = kuzure::check_diffusion(model, &Diffusion::default(), options, progress)?;
        return Ok(Verdict {
            stands: it.stands,
            converged: it.settled,
            max_utilisation: it.worst().map_or(0.0, |peak| peak.utilisation()),
            floating_count: it.trapped_count,
            overloaded_count: it.overloaded_count,
            penalty: it.penalty,
            mass: it.mass,
            weakest: it.worst().map(|peak| (peak.voxel, "energy".into())),
            utilisation: it.utilisation,
        });
    };
    let it = kuzure::check(model, &options.clone().wind(wind), progress)?;
    Ok(Verdict {
        stands: it.stands,
        converged: it.converged,
        max_utilisation: it.max_utilisation,
        floating_count: it.floating_count,
        overloaded_count: it.overloaded_count,
        penalty: it.penalty,
        mass: it.mass,
        weakest: it.weakest.first().map(|bond| (bond.voxel, bond.cause.to_string())),
        utilisation: it.utilisation,
    })
}

fn describe(py: Python<'_>, verdict: Verdict) -> PyResult<Bound<'_, PyDict>> {
    let (all, shares) = (PyDict::new(py), verdict.utilisation.unwrap_or_default());
    all.set_item("stands", verdict.stands)?;
    all.set_item("converged", verdict.converged)?;
    all.set_item("max_utilisation", verdict.max_utilisation)?;
    all.set_item("floating_count", verdict.floating_count)?;
    all.set_item("overloaded_count", verdict.overloaded_count)?;
    all.set_item("penalty", verdict.penalty)?;
    all.set_item("mass", verdict.mass)?;
    all.set_item("weakest", verdict.weakest)?;
    all.set_item("floating", PyArray1::from_iter(py, shares.iter().map(Option::is_none)))?;
    all.set_item(
        "utilisation",
        PyArray1::from_iter(py, shares.iter().map(|it| it.unwrap_or(f64::NAN))),
    )?;
    Ok(all)
}
